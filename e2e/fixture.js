// What the browser tests share: one browser for each file, and a fresh tab for each test.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { ready, startSite } from "./site.js";

/** @typedef {import("playwright-core").Page} Page */

/** @type {Awaited<ReturnType<typeof startSite>>} */
let site;
before(async () => {
  site = await startSite();
});
after(() => site.close());

/**
 * The test also fails on any error in the page.
 * @param {string} name
 * @param {(tab: { page: Page, requests: string[], base: string }) => Promise<void>} body
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export function browserTest(name, body, options) {
  test(name, async () => {
    const { page, errors, requests } = await site.tab(options);
    try {
      await body({ page, requests, base: site.base });
      assert.deepEqual(errors, []);
    } finally {
      await page.close();
    }
  });
}

/**
 * @param {Page} page
 * @param {string} fragment
 */
export async function openLab(page, fragment = "") {
  await page.goto("about:blank");
  await page.goto(`index.html#${fragment}`);
  await ready(page, "lab");
}

/**
 * Waits until an element of `selector` has the text.
 * @param {Page | import("playwright-core").FrameLocator} page
 * @param {string} selector
 * @param {string | RegExp} text
 */
export function shows(page, selector, text) {
  return page.locator(selector).filter({ hasText: text }).first().waitFor();
}

/**
 * @param {Page} page
 * @param {string} name
 */
export function slider(page, name) {
  return page.getByRole("slider", { name });
}

/** @param {Page} page */
export async function exactCycles(page) {
  return Number(await page.locator('[data-time="exact"]').getAttribute("data-cycles"));
}

/** @param {Page} page */
export async function playhead(page) {
  return Number((await page.locator(".cycle").innerText()).replaceAll(",", ""));
}

/**
 * @param {Page} page
 * @param {string} figure
 */
export function canvasOf(page, figure) {
  return page.locator(`[data-figure="${figure}"] canvas`);
}

/**
 * @param {Page} page
 * @param {string} figure
 */
export function picture(page, figure) {
  return canvasOf(page, figure).evaluate((canvas) => /** @type {HTMLCanvasElement} */ (canvas).toDataURL());
}

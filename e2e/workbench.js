// What the tests of the reader's own code share.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./site.js";

/** @typedef {import("playwright-core").Page} Page */

/** @param {string} name */
export const caseFile = (name) => readFileSync(join(root, "sim-core/tests/cases", `${name}.cu`), "utf8");

/** @param {Page} page */
export const source = (page) => page.getByRole("textbox", { name: "CUDA source" });

/** @param {Page} page */
export const problems = (page) => page.getByRole("list", { name: "Problems" });

/**
 * @param {Page} page
 * @param {string} name
 */
export const field = (page, name) => page.getByRole("textbox", { name, exact: true });

/**
 * @param {Page} page
 * @param {string} state
 */
export const checked = (page, state) => page.locator(`[data-checked="${state}"]`).waitFor();

/** @param {Page} page */
export async function editorText(page) {
  await source(page).waitFor();
  return page.locator("cuda-editor").evaluate((editor) => /** @type {HTMLInputElement} */ (editor).value);
}

/**
 * Takes up the invitation, and pastes as a browser does.
 * @param {Page} page
 * @param {string} text
 */
export async function paste(page, text) {
  const done = page.getByRole("button", { name: "Done" });
  if (await done.isVisible()) await done.click();
  await page.getByRole("button", { name: "Paste your own CUDA" }).click();
  await source(page).evaluate((editor, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

/**
 * Types at the end of the line that holds `text`.
 * @param {Page} page
 * @param {string} text
 * @param {string} typed
 */
export async function typeAfter(page, text, typed) {
  await page.locator(".cm-line", { hasText: text }).click({ position: { x: 8, y: 8 } });
  await page.keyboard.press("End");
  await page.keyboard.type(typed);
}

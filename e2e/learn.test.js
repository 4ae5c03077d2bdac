// The course: every lesson reads without scripts, and every figure in it works.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { browserTest, exactCycles, shows } from "./fixture.js";
import { ready, root } from "./site.js";

const LESSONS = readdirSync(join(root, "lessons"))
  .sort()
  .map((file) => file.replace(/^\d+-|\.md$/g, ""));

/** @type {import("playwright-core").BrowserContextOptions} */
const STILL = { reducedMotion: "reduce" };

/**
 * Works the control that the figure is about: a preset, else a slider, else the picture's arrow keys.
 * @param {import("playwright-core").Locator} figure
 */
async function work(figure) {
  const [preset, slider] = [figure.locator(".presets button").nth(1), figure.locator("[type=range]:visible")];
  if (await preset.count()) await preset.click();
  else if (await slider.count()) await slider.first().press("ArrowRight");
  else if (await figure.locator("canvas").count()) await figure.locator("canvas").press("ArrowDown");
  else if (await figure.locator(".pane").count()) await figure.locator(".pane").last().press("ArrowDown");
  else await figure.getByRole("button").last().click();
}

for (const lesson of LESSONS) {
  browserTest(
    `each figure of ${lesson} starts in view and answers a control`,
    async ({ page, requests, base }) => {
      await page.goto(`learn/${lesson}/`);
      const figures = await page.locator("figure.live").all();
      assert.ok(figures.length > 1);
      assert.equal(await figures.at(-1)?.locator("[data-figure]").count(), 0);
      for (const figure of figures) {
        await figure.scrollIntoViewIfNeeded();
        await figure.locator("[data-ready]").first().waitFor();
        const address = await figure.locator(".credit a").getAttribute("href");
        await work(figure);
        await figure.locator(`.credit a:not([href="${address}"])`).waitFor();
        assert.equal(await figure.locator(".notice, .trouble").count(), 0);
      }
      assert.equal(page.workers().length, 1);
      assert.ok(requests.every((url) => url.startsWith(base)));
    },
    STILL,
  );
}

browserTest(
  "the lessons read in order without scripts, and fit a phone",
  async ({ page }) => {
    await page.goto("learn/");
    assert.equal(await page.locator(".lessons li").count(), LESSONS.length);
    await page.locator(".lessons a").first().click();
    for (const lesson of LESSONS) {
      await page.waitForURL(`**/learn/${lesson}/`);
      assert.doesNotMatch(await page.locator("main").innerText(), /\{\{|\]\(|```/);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
      if (lesson !== LESSONS.at(-1)) await page.locator("[rel=next]").click();
    }
    assert.equal(await page.locator("[rel=next]").count(), 0);
  },
  { javaScriptEnabled: false, viewport: { width: 390, height: 844 } },
);

browserTest(
  "a figure opens in the lab with its state, and the lab agrees with the prose",
  async ({ page }) => {
    await page.goto("learn/blocks-land-on-sms/");
    const stated = (await page.locator("p", { hasText: "Hardly any longer" }).innerText()).match(/\d[\d,]*/);
    const figure = page.locator("figure", { hasText: "Three SMs" });
    await figure.getByRole("button", { name: "Three SMs" }).click();
    await figure.locator('.credit a[href*="sms=3"]').click();
    await ready(page, "lab");
    assert.equal((await exactCycles(page)).toLocaleString("en"), stated?.[0]);
    await page.getByRole("link", { name: "Learn" }).click();
    await shows(page, "h1", "How a GPU works");
  },
  STILL,
);

browserTest("a lesson that was read to its end is marked", async ({ page }) => {
  await page.goto(`learn/${LESSONS[0]}/`);
  await page.locator(".onward").scrollIntoViewIfNeeded();
  await page.waitForFunction(() => localStorage.length > 0);
  await page.getByRole("link", { name: "Contents" }).click();
  await page.locator(`[data-lesson="${LESSONS[0]}"] small`).waitFor();
  assert.equal(await page.locator(".lessons small:visible").count(), 1);
});

browserTest("with storage blocked, a term explains itself and leads to the glossary", async ({ page }) => {
  await page.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("blocked", "SecurityError");
      },
    }),
  );
  await page.goto("learn/");
  await page.getByRole("link", { name: "The machine" }).click();
  await page.locator(".onward").scrollIntoViewIfNeeded();
  await page.locator("#tip").waitFor({ state: "attached" });
  const term = page.locator('[data-term="gpc"]');
  await term.scrollIntoViewIfNeeded();
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await term.hover();
  await shows(page, "#tip", "Graphics processing cluster");
  await term.click();
  await shows(page, ":target", "Graphics processing cluster");
  await page.getByRole("searchbox").fill("  FUSED off ");
  await shows(page, "output", /^\d of \d+ terms/);
  assert.ok(await page.locator("#fused").isVisible());
  assert.ok(await page.locator("#warp").isHidden());
});

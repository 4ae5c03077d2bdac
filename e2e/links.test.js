import assert from "node:assert/strict";
import { deflateSync } from "node:zlib";
import { browserTest, exactCycles, openLab, picture, shows, slider } from "./fixture.js";
import { ready, serve } from "./site.js";

/** @param {string} source */
const packed = (source) => deflateSync(source).toString("base64url");

browserTest("the address and the Share button open the same view again", async ({ page }) => {
  const seen = async () => {
    await page.locator(".lab[data-ready]:not(:has([aria-busy]))").waitFor();
    return [
      await exactCycles(page),
      await page.locator(".sentence").innerText(),
      await picture(page, "chip"),
    ];
  };
  await openLab(page);
  await page.getByLabel("Example").selectOption("brighten");
  await page.getByLabel("GPU").selectOption("rtx4090");
  await slider(page, "Threads").fill("128");
  await exactCycles(page);
  await slider(page, "Cycle").fill("700");
  const first = await seen();
  await page.waitForURL(/#v=1&device=rtx4090&example=brighten&threads=128&cycle=700$/);
  await page.getByRole("button", { name: "Share" }).click();
  const link = await page.locator("dialog[open] textarea").inputValue();
  assert.equal(link, page.url());
  await openLab(page, new URL(link).hash.slice(1));
  assert.deepEqual(await seen(), first);
});

browserTest("a bad link gives a clear message and a working page", async ({ page }) => {
  await openLab(page, "device=<img src=x>&threads=many&example=volume&source=AAAA");
  for (const text of ['no device called "<img src=x>"', "threads=many", "cut short"])
    await shows(page, ".notice", text);
  assert.equal(await page.locator(".notice img").count(), 0);
  await shows(page, '[data-figure="grid"] .status', "3 × 2 × 3 blocks");
  assert.ok((await exactCycles(page)) > 0);
});

browserTest("a cycle past the end opens at the end", async ({ page }) => {
  await openLab(page, "example=volume&cycle=4294967295");
  await shows(page, ".sentence", "Every block has finished");
  await shows(page, ".cycle", (await exactCycles(page)).toLocaleString("en"));
});

browserTest("a link carries source, whose mistakes are named by line", async ({ page }) => {
  const kernel =
    "__global__ void count_up(int* out, int n) {\n  // <b>mine</b>\n  out[threadIdx.x] = VALUE;\n}";
  await openLab(page, `example=many_blocks&source=${packed(kernel.replace("VALUE", "n"))}`);
  await shows(page, ".source", "// <b>mine</b>");
  await page.goto(`index.html#example=many_blocks&source=${packed(kernel)}`);
  await shows(page, ".trouble", /line 3.*VALUE/);
});

browserTest("the navigation leads to the calculator and back", async ({ page }) => {
  await openLab(page);
  await page.getByRole("link", { name: "Occupancy" }).click();
  await shows(page, ".calculator .share", "100%");
  await page.goBack();
  await ready(page, "lab");
});

browserTest("the Embed button's line works for each figure in a page of another origin", async ({ page }) => {
  await openLab(page, "example=volume&cycle=200");
  await page.getByRole("button", { name: "Embed" }).click();
  /** @type {Record<string, string>} */
  const posts = {};
  for (const figure of ["lab", "grid", "chip", "sm", "timeline", "occupancy"]) {
    await page.getByLabel("Figure").selectOption(figure);
    posts[figure] = await page.locator("dialog[open] textarea").inputValue();
  }
  const blog = await serve(async (path) => `<!doctype html>${posts[path.slice(1)] ?? ""}`);
  try {
    for (const figure of Object.keys(posts)) {
      await page.goto(`${blog.origin}/${figure}`);
      const frame = page.frameLocator("iframe");
      await ready(frame, figure);
      await (figure === "occupancy" ? shows(frame, ".time", "µs") : shows(frame, ".sentence", "Warp 0"));
      assert.equal(
        await frame.locator("html").evaluate((root) => root.scrollHeight - root.clientHeight),
        0,
        figure,
      );
    }
  } finally {
    blog.close();
  }
});

browserTest("an embed asks for frames only while it plays in view", async ({ page, base }) => {
  await page.addInitScript(() => {
    const request = requestAnimationFrame;
    window.requestAnimationFrame = (draw) => (performance.mark("frame"), request(draw));
  });
  const iframe = `<iframe src="${base}embed.html#figure=sm&speed=1" width="800" height="460"></iframe>`;
  const blog = await serve(async () => `<!doctype html>${iframe}<p style="height: 3000px">`);
  const frame = page.frameLocator("iframe");
  const isAnimating = async () => {
    const count = () => frame.locator("html").evaluate(() => performance.getEntriesByName("frame").length);
    await page.waitForTimeout(500);
    const before = await count();
    await page.waitForTimeout(500);
    return (await count()) > before;
  };
  try {
    await page.goto(blog.origin);
    await ready(frame, "sm");
    assert.equal(await isAnimating(), true);
    await page.evaluate(() => scrollTo(0, 2000));
    assert.equal(await isAnimating(), false);
    await page.evaluate(() => scrollTo(0, 0));
    assert.equal(await isAnimating(), true);
    await frame.getByRole("button", { name: "Pause" }).click();
    assert.equal(await isAnimating(), false);
  } finally {
    blog.close();
  }
});

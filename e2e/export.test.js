// The files that the Export dialog saves.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { deflateSync } from "node:zlib";
import { browserTest, exactCycles, openLab } from "./fixture.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * @param {Page} page
 * @param {string} name The button's.
 */
async function saved(page, name) {
  if (!(await page.getByRole("dialog").isVisible()))
    await page.getByRole("button", { name: "Export" }).click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name }).click(),
  ]);
  return readFile(await download.path());
}

/**
 * The share of an image's pixels that have the amber of a wait for memory, and its width.
 * @param {Page} page
 * @param {string} type
 * @param {Buffer} file
 */
function inspect(page, type, file) {
  const look = async (/** @type {string} */ src) => {
    const image = Object.assign(new Image(), { src });
    await image.decode();
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context?.drawImage(image, 0, 0);
    const pixels = new Uint32Array(context?.getImageData(0, 0, image.width, image.height).data.buffer ?? []);
    return {
      width: image.width,
      amber: pixels.filter((pixel) => pixel === 0xff2ba4ed).length / pixels.length,
      colours: new Set(pixels).size,
    };
  };
  return page.evaluate(look, `data:${type};base64,${file.toString("base64")}`);
}

browserTest("a figure is saved as PNG, and charts as SVG", async ({ page }) => {
  await openLab(page, "example=vec_add&cycle=1200");
  await exactCycles(page);
  const png = await inspect(page, "image/png", await saved(page, "PNG of the timeline"));
  const box = await page.locator('[data-figure="timeline"]').boundingBox();
  assert.equal(png.width, 2 * (Number(box?.width) + 24));
  assert.ok(png.amber > 0.01);
  const svg = await saved(page, "SVG of occupancy");
  assert.ok((await inspect(page, "image/svg+xml", svg)).colours > 20);
  assert.match(svg.toString(), /<polyline.*>Registers</s);
  assert.doesNotMatch(svg.toString(), /var\(--/);
});

browserTest("results are saved as JSON and CSV, in which source stays text", async ({ page }) => {
  const source = `__global__ void vec_add(const float* a, const float* b, float* sum, int n) {
  sum[threadIdx.x]
  = a[threadIdx.x] * 2; // "twice", <b>
}`;
  await openLab(page, `example=vec_add&cycle=0&source=${deflateSync(source).toString("base64url")}`);
  const cycles = await exactCycles(page);
  const results = JSON.parse(String(await saved(page, "Results as JSON")));
  assert.deepEqual([results.kernel, results.kernel_cycles, results.estimate], ["vec_add", cycles, null]);
  assert.match(String(await saved(page, "Results as CSV")), new RegExp(`^kernel_cycles,${cycles}\r$`, "m"));
  const rows = String(await saved(page, "Instructions as CSV"))
    .trim()
    .split("\r\n");
  assert.equal(rows.length, results.listing.length + 1);
  assert.ok(rows.some((row) => row.includes(`,3,"'= a[threadIdx.x] * 2; // ""twice"", <b>",`)));
});

browserTest("the trace has every issue of the launch, in slices that do not overlap", async ({ page }) => {
  await openLab(page, "example=fork&cycle=0");
  await exactCycles(page);
  const { warp_instructions } = JSON.parse(String(await saved(page, "Results as JSON")));
  /** @type {{ ph: string, pid: number, name: string, ts: number, dur: number }[]} */
  const events = JSON.parse(String(await saved(page, "Trace as JSON"))).traceEvents;
  const slices = events.filter((event) => event.ph === "X" && event.pid === 1);
  assert.equal(slices.filter((slice) => /^[@A-Z]/.test(slice.name)).length, warp_instructions);
  slices.slice(1).forEach((slice, at) => assert.equal(slice.ts, slices[at].ts + slices[at].dur));
  assert.ok(events.some((event) => event.name === "Block 0"));
});

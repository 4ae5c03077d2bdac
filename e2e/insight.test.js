// The views that explain a run: the profile with its diagnosis, the roofline, the sweep and the comparison.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { browserTest, exactCycles, openLab, shows, slider } from "./fixture.js";
import { printedNatively, ready, root, runNatively } from "./site.js";
import { checked, paste } from "./workbench.js";

/** @typedef {import("playwright-core").Page} Page */

/** @param {string} name */
const kernel = (name) => join(root, "kernels", name);

/** The first number in a text. */
const number = (/** @type {string | null} */ text) => Number(text?.replaceAll(",", "").match(/[\d.]+/)?.[0]);

/**
 * @param {Page} page
 * @param {string} name
 */
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/**
 * @param {Page} page
 * @param {string} figure
 */
const settled = (page, figure) =>
  page.locator(`[data-figure="${figure}"][data-ready]:not([aria-busy])`).waitFor({ timeout: 240_000 });

/**
 * The pinned and the present figure in a row of the comparison.
 * @param {Page} page
 * @param {string} name
 */
async function compared(page, name) {
  const row = page.getByRole("row").filter({ has: page.getByRole("rowheader", { name, exact: true }) });
  return (await row.getByRole("cell").allInnerTexts()).slice(0, 2).map(number);
}

/**
 * Each row's time in microseconds and its occupancy, by its label.
 * @param {Page} page
 */
async function swept(page) {
  const names = await page.locator(".pickers button").evaluateAll((rows) => rows.map((row) => row.ariaLabel));
  const rows = names.map((name) => name?.match(/^(.*): (.*), (.*) occupancy$/) ?? []);
  return Object.fromEntries(rows.map(([, label, time, occupancy]) => [label, [time, occupancy].map(number)]));
}

browserTest(
  "a pasted transpose is diagnosed, mended twice, and compared with the first",
  async ({ page }) => {
    const host = `
int main() {
  int n = 512;
  float *in, *out;
  cudaMalloc(&in, n * n * sizeof(float));
  cudaMalloc(&out, n * n * sizeof(float));
  transpose<<<dim3(n / 32, n / 32), dim3(32, 8)>>>(in, out, n);
}`;
    const diagnose = async (/** @type {string} */ name, /** @type {RegExp} */ expected) => {
      await paste(page, readFileSync(kernel(`${name}.cu`), "utf8") + host);
      await checked(page, "clean");
      await press(page, "Profile");
      await shows(page, ".diagnosis", expected);
      return exactCycles(page);
    };
    await openLab(page, "example=volume");
    const direct = await diagnose(
      "transpose_direct",
      /uncoalesced.*store to out\[.*line 8.* 32 sectors where 4/,
    );
    await press(page, "Pin this run");
    const staged = await diagnose(
      "transpose_staged",
      /bank conflicts.*tile\[tx\].*line 13.* 32 passes where 1/,
    );
    const padded = await diagnose("transpose_padded", /^Limited by (?!bank|uncoalesced)/);
    assert.ok(direct > 1.5 * staged && staged > 1.3 * padded, `${direct}, ${staged}, ${padded}`);

    await press(page, "Compare");
    await settled(page, "compare");
    const speedup = number(await page.locator(".compare h2").innerText());
    assert.ok(Math.abs(speedup - direct / padded) < 0.06);
    assert.deepEqual(await compared(page, "Sectors stored"), [512 * 512, (512 * 512) / 8]);
    await shows(page, ".compare pre", "tile[32][33]");
    await page.waitForURL(/view=compare.*pinned=/);
    await page.reload();
    await settled(page, "compare");
    assert.equal(number(await page.locator(".compare h2").innerText()), speedup);
  },
);

browserTest(
  "a register cap raises occupancy and time, and its spills are in the listing",
  async ({ page }) => {
    await openLab(page, "example=volume");
    await page.getByLabel("Example").selectOption("many_live");
    await press(page, "Compare");
    await settled(page, "compare");
    await slider(page, "Registers").fill("32");
    await shows(page, ".compare h2", "times as long");
    await settled(page, "compare");
    const [before, after] = await compared(page, "Kernel time");
    assert.ok(after > 2 * before);
    assert.deepEqual(await compared(page, "Theoretical occupancy"), [50, 100]);
    const spilled = await compared(page, "Spilled");
    assert.ok(spilled[0] === 0 && spilled[1] > 0);

    await press(page, "Profile");
    await shows(page, ".diagnosis", /register spills.*line 14.*without the cap/);
    await press(page, "Show the instruction");
    await shows(page, ".listing .spill", /STL/);
    await shows(page, ".listing .spill", /LDL/);
    await page.waitForURL(/instruction=\d/);
  },
);

browserTest("the profile tells what the command does, and its cure can be tried", async ({ page }) => {
  await openLab(page, "example=strided&view=profile");
  await settled(page, "profile");
  const words = (/** @type {string} */ text) => text.replaceAll("`", "").replace(/\s+/g, " ").trim();
  const printed = printedNatively(kernel("strided.json"));
  const told = words(await page.locator(".diagnosis .lede").innerText());
  assert.equal(told, words(printed.slice(printed.indexOf("Limited by"))));
  const total = await page.locator('[data-total="warp-instructions"] b').innerText();
  assert.equal(number(total), runNatively(kernel("strided.json")).warp_instructions);
  await shows(page, '[data-shares="stall"] li:first-child', /waiting for memory\s*Long Scoreboard/);
  await shows(page, '[data-shares="utilisation"] li:first-child', "DRAM Throughput");
  await page.locator('.source .picked[data-line="7"]').waitFor();
  await page.getByRole("button", { name: "int i = blockIdx.x" }).click();
  await page.locator('.source .picked[data-line="5"]').waitFor();

  await press(page, "Try the simulated change");
  await shows(page, ".altered", "perfect coalescing");
  await settled(page, "compare");
  const gained = number(await page.locator(".compare h2").innerText());
  assert.ok(Math.abs(gained - number(told.slice(told.indexOf("kernel runs")))) < 0.06);
});

browserTest("altering the device is marked, and changes what depends on it", async ({ page }) => {
  await page.goto("embed.html#figure=compare");
  await settled(page, "compare");
  await slider(page, "latency").fill("7");
  await shows(page, ".altered", "200% latency");
  await settled(page, "compare");
  const [usual, distant] = await compared(page, "Kernel time");
  assert.ok(distant > 1.7 * usual);
  await press(page, "Restore");
  await slider(page, "SMs").fill("8");
  await slider(page, "bandwidth").fill("3");
  await page.getByLabel("Scheduling policy").selectOption("round-robin");
  await page.waitForURL(/policy=round-robin&bandwidth=50&sms=8/);
  await shows(page, ".compare h2", "times as long");
  await press(page, "Swap");
  await shows(page, ".compare h2", "times as fast");
  assert.equal(await page.locator(".altered").count(), 0);
});

browserTest("the roofline places a run under its roof, and follows the GPU", async ({ page }) => {
  await page.goto("embed.html#figure=roofline");
  await ready(page, "roofline");
  await page.getByLabel("Example").selectOption("vec_add");
  await shows(page, ".lede", /of the DRAM roof.*is 0\.1[23] FP32 operations/);
  await settled(page, "roofline");
  const seconds = runNatively(kernel("vec_add.json")).kernel_cycles / 1.98e9;
  const gigaflops = number(await page.locator(".lede h2").innerText());
  assert.ok(Math.abs(gigaflops - 1e6 / seconds / 1e9) < 1);
  const height = async () => Number(await page.locator(".chart circle").getAttribute("cy"));
  const low = await height();
  await page.getByLabel("Example").selectOption("fp64");
  await shows(page, ".lede", "of the FP64 roof");
  assert.ok((await height()) < low);
  await page.getByLabel("GPU").selectOption("rtx4090");
  await shows(page, ".chart text", "FP64 1.29 TFLOP/s");
  await page.getByLabel("Example").selectOption("strided");
  await shows(page, ".lede", "No floating-point arithmetic");
});

browserTest("a sweep fills in, agrees with the run, and moves the lab to a row", async ({ page }) => {
  await page.goto("embed.html#figure=sweep&example=sum_coarse");
  await ready(page, "sweep");
  await page.getByLabel("Example").selectOption("bank_conflicts");
  await press(page, "GPU");
  await settled(page, "sweep");
  const devices = await swept(page);
  const cycles = runNatively(kernel("bank_conflicts.json")).kernel_cycles;
  const h100 = Object.entries(devices).find(([name]) => name.includes("H100"))?.[1][0];
  assert.ok(h100 && Math.abs(h100 - cycles / 1980) < 0.06 && devices["GTX 480"][0] > 5 * h100);

  await page.getByLabel("Example").selectOption("fp32");
  await shows(page, ".chart text", "≈");

  await openLab(page, "example=vec_add&view=sweep&against=shared");
  await settled(page, "sweep");
  const rows = Object.values(await swept(page));
  const [[roomy, full], [crowded, least]] = [rows[0], rows[rows.length - 1]];
  assert.deepEqual([full, least], [100, 12.5]);
  assert.ok(crowded > 2 * roomy);
  await page.locator(".pickers button").last().click();
  await shows(page, ".verdict .share", "12.5%");
  assert.ok(Math.abs((await exactCycles(page)) / 1980 - crowded) < 0.06);
  assert.equal(await page.locator(".pickers button").last().getAttribute("aria-current"), "true");
});

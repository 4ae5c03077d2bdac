import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { browserTest, shows } from "./fixture.js";
import { ready, root } from "./site.js";

/** @typedef {import("playwright-core").Page} Page */

const LOGS = readFileSync(join(root, "sim-core/tests/fixtures/compiler-logs.txt"), "utf8").split(
  /^### .*\n/m,
);
const [AMPERE_PTXAS, HOPPER_CUOBJDUMP] = [LOGS[1], LOGS[4]];

/**
 * @param {Page} page
 * @param {string} keys
 */
async function open(page, keys = "") {
  await page.goto(`index.html#figure=calculator&${keys}`);
  await ready(page, "calculator");
}

/**
 * @param {Page} page
 * @param {string} name
 */
function field(page, name) {
  return page.getByRole("spinbutton", { name });
}

/**
 * @param {Page} page
 * @param {string} log
 */
async function paste(page, log) {
  if (!(await page.getByLabel("Compiler log").isVisible()))
    await page.getByText("Paste a compiler log").click();
  await page.getByLabel("Compiler log").fill(log);
}

browserTest(
  "the arithmetic and the advice follow the figures, with no simulator",
  async ({ page, requests }) => {
    await open(page, "threads=256&registers=33&example=vec_add");
    await shows(page, ".share", "75%");
    await shows(page, ".working.binds", /Registers.*33 × 32, up to a multiple of 256\s*1,280/);
    await page.getByRole("button", { name: "32 registers (1 fewer) 8 blocks, 100%" }).click();
    await shows(page, ".share", "100%");
    assert.deepEqual(await page.locator(".sizes button").allInnerTexts(), [
      "64",
      "128",
      "256",
      "512",
      "1,024",
    ]);
    await page.locator(".sizes").getByText("512").click();
    await shows(page, ".why", "4 blocks of 16 warps");
    await page.getByRole("button", { name: "RTX 4090" }).click();
    await shows(page, ".why", "3 blocks of 16 warps");
    assert.deepEqual(
      requests.filter((url) => url.includes("worker")),
      [],
    );
  },
);

browserTest("carve-out, opt-in and barriers count, and stay in the address", async ({ page }) => {
  await open(page, "threads=64&shared=60000");
  await page.getByLabel("Carve-out").selectOption({ label: "132 KB (57%)" });
  await shows(page, ".why", "2 blocks");
  await page.getByRole("checkbox").uncheck();
  await shows(page, ".why", "No block fits");
  await field(page, "Shared memory per block").fill("0");
  await field(page, "Barriers").fill("16");
  await page.keyboard.press("Enter");
  await page.waitForURL(/barriers=16&optin=0&carveout=57/);
  await page.reload();
  await shows(page, ".why", "4 blocks of 2 warps, limited by barriers");
  assert.equal(await page.getByLabel("Carve-out").inputValue(), "57");
  assert.equal(await page.getByRole("checkbox").isChecked(), false);
});

browserTest("a kernel picked from a log sets the GPU and the figures", async ({ page }) => {
  await open(page);
  await paste(page, AMPERE_PTXAS);
  await shows(page, ".kernels button", "sm_86, 38 registers");
  assert.deepEqual(await page.locator(".kernels code").allInnerTexts(), [
    "stk(float*, int)",
    "dyn",
    "tile(float*)",
  ]);
  await page.getByRole("button", { name: "tile(float*)" }).click();
  await page.waitForURL(/device=rtx3090.*registers=9&static=4096&entry=2&log=/);
  await page.reload();
  await shows(page, '.kernels [aria-pressed="true"]', "tile(float*)");
  assert.equal(await page.getByLabel("Compiler log").inputValue(), AMPERE_PTXAS);

  await page.getByLabel("GPU", { exact: true }).selectOption("h100");
  await paste(page, HOPPER_CUOBJDUMP);
  await page.getByRole("button", { name: "tile(float*)" }).click();
  await shows(page, ".remarks", "5,120 bytes");
  assert.equal(await field(page, "Static shared memory").inputValue(), "4096");
});

browserTest("a log with no kernel says so, and names stay text", async ({ page }) => {
  await open(page, "registers=40");
  await paste(page, "make: nothing to be done");
  await shows(page, '.log [role="alert"]', "No kernel was found");
  assert.equal(await field(page, "Registers per thread").inputValue(), "40");
  await paste(page, "Compiling entry function ‘k<b>(int)’ for ‘sm_61’\nUsed 8 registers");
  await shows(page, ".kernels code", "k<b>(int)");
  await shows(page, ".remarks", "No GPU here is sm_61");
});

browserTest(
  "it fits a phone",
  async ({ page }) => {
    await open(page, "shared=60000&optin=0");
    await paste(page, AMPERE_PTXAS);
    await shows(page, ".kernels button", "tile");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  },
  { viewport: { width: 390, height: 844 } },
);

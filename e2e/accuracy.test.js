// The Accuracy page shows the published comparison, all of it, and each launch opens as it was measured.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { browserTest, exactCycles, openLab, shows } from "./fixture.js";
import { root, runNatively } from "./site.js";

/** @typedef {import("../accuracy/rows.js").Comparison} Comparison */

/** @type {Comparison[]} */
const published = JSON.parse(readFileSync(join(root, "validation/accuracy.json"), "utf8"));

/**
 * @param {import("playwright-core").Page} page
 * @param {number} column From 1.
 */
async function numbersIn(page, column) {
  const cells = await page.locator(`#launches td:nth-child(${column})`).allTextContents();
  return cells.map((text) => Number(text.replace(/[,%+−]/g, "")));
}

browserTest("it sums up, plots and lists every launch of each device", async ({ page }) => {
  await openLab(page);
  const pages = await page.locator(".masthead nav a").allTextContents();
  await page.getByRole("link", { name: "Accuracy" }).click();
  await page.locator("#launches td").first().waitFor();
  assert.deepEqual(await page.locator(".masthead nav a").allTextContents(), pages);
  for (const device of new Set(published.map((row) => row.device))) {
    const rows = published.filter((row) => row.device === device);
    await page.getByRole("link", { name: device.toUpperCase(), exact: true }).click();
    await shows(page, "#count", `${rows.length} launches on the ${device.toUpperCase()}`);
    assert.equal(await page.locator("#plots a").count(), 2 * rows.length);
    assert.equal((await numbersIn(page, 3)).length, rows.length);
    for (const suite of new Set(rows.map((row) => row.suite))) {
      const own = rows.filter((row) => row.suite === suite);
      const errors = own.map((row) => 100 * Math.abs(row.simulated_cycles / row.measured_cycles - 1));
      const card = page.locator(
        `${suite === "unseen" ? "#unseen" : "#calibration"} [data-suite="${suite}"] b`,
      );
      const [mean, ninetieth] = (await card.allTextContents()).map(parseFloat);
      assert.ok(Math.abs(mean - errors.reduce((sum, error) => sum + error) / own.length) <= 0.051, suite);
      assert.ok(errors.filter((error) => error <= ninetieth + 0.051).length >= 0.9 * own.length, suite);
      assert.ok(errors.filter((error) => error < ninetieth - 0.051).length < 0.9 * own.length, suite);
    }
  }
});

browserTest("the table starts with the worst, and sorts and filters", async ({ page }) => {
  await page.goto("accuracy.html");
  /** @param {number[]} numbers */
  const ascending = (numbers) => numbers.toSorted((a, b) => a - b);
  const errors = await numbersIn(page, 5);
  assert.deepEqual(errors, ascending(errors).reverse());
  assert.equal(
    await page.locator("#worst a").first().innerText(),
    await page.locator("#launches a").first().innerText(),
  );
  await page.getByRole("button", { name: "Measured" }).click();
  const cycles = await numbersIn(page, 3);
  assert.deepEqual(cycles, ascending(cycles));
  await page.getByRole("button", { name: "Measured" }).click();
  assert.deepEqual(await numbersIn(page, 3), cycles.toReversed());
  const wanted = await page.locator("#launches a").first().innerText();
  await page.getByRole("searchbox").fill(wanted.toUpperCase());
  const names = await page.locator("#launches a").allTextContents();
  assert.ok(names.includes(wanted) && names.length < cycles.length);
});

browserTest("a launch opens in the lab, and takes the cycles that it takes natively", async ({ page }) => {
  const isQuick = (/** @type {Comparison} */ row) => row.measured_cycles > 10_000 && !row.estimated;
  const [{ suite, name, device }] = published
    .filter(isQuick)
    .sort((a, b) => a.measured_cycles - b.measured_cycles);
  const folder = join(root, "validation", suite === "core" ? "." : suite);
  const lines = readFileSync(join(folder, "launches.jsonl"), "utf8").trim().split("\n");
  const launch = lines.map((line) => JSON.parse(line)).find((launch) => launch.name === name);
  const file = join(mkdtempSync(join(tmpdir(), "warpscope-")), "launch.json");
  writeFileSync(file, JSON.stringify({ ...launch, source: join(folder, launch.source) }));
  const expected = runNatively(file, "--device", device).kernel_cycles;
  rmSync(dirname(file), { recursive: true });

  await page.goto(`accuracy.html#device=${device}`);
  await page.getByRole("searchbox").fill(`${suite}/${name}`);
  await page.locator("#launches").getByRole("link", { name, exact: true }).click();
  assert.equal(await exactCycles(page), expected);
  await shows(page, ".source", launch.kernel.split("<")[0]);
});

// Pasted code at work: its launch, its findings, its limits and its output.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { browserTest, exactCycles, openLab, playhead, shows, slider } from "./fixture.js";
import { root } from "./site.js";
import { caseFile, checked, field, paste, problems } from "./workbench.js";

/** @typedef {import("playwright-core").Page} Page */

/** @type {Record<string, string>} */
const TITLES = {
  race: "Race",
  out_of_bounds: "Out of bounds",
  misaligned: "Misaligned access",
  divergent_barrier: "Divergent barrier",
  uninitialized: "Never written",
};

/**
 * @param {Page} page
 * @param {string} name
 * @param {string} text
 */
async function give(page, name, text) {
  await field(page, name).fill(text);
  await page.keyboard.press("Enter");
}

/**
 * @param {Page} page
 * @param {string} name
 */
const press = (page, name) => page.getByRole("button", { name }).first().click();

browserTest("each case gets the findings that a real GPU confirmed, on the right line", async ({ page }) => {
  /** @type {Record<string, { findings?: string[], lines?: number[] }>} */
  const expected = JSON.parse(readFileSync(join(root, "sim-core/tests/cases/expected.json"), "utf8"));
  await openLab(page);
  for (const [file, { findings, lines = [] }] of Object.entries(expected)) {
    await paste(page, caseFile(file.replace(".cu", "")));
    await checked(page, !findings ? "unchecked" : findings.length ? "findings" : "clean");
    if (!findings) assert.match(await problems(page).innerText(), /^Launch refused: .*grid[^]*line 9/);
    if (!findings?.length) continue;
    await page.locator('[data-time="exact"]').waitFor();
    const titles = await problems(page).locator("strong").allInnerTexts();
    assert.deepEqual([...new Set(titles.map((title) => title.trim()))], [`${TITLES[findings[0]]}:`], file);
    assert.match(await problems(page).innerText(), new RegExp(`Watch line (${lines.join("|")}) `), file);
  }
});

browserTest(
  "the form shows what was found and assumed, takes changes, and the sliders keep the job",
  async ({ page }) => {
    await openLab(page);
    await paste(page, caseFile("whole_file"));
    await checked(page, "clean");
    assert.deepEqual(
      [await field(page, "gridDim").inputValue(), await field(page, "blockDim").inputValue()],
      ["16 × 13", "16 × 8"],
    );
    await shows(page, '[data-field="m.len"]', "found on line 26");

    await slider(page, "Threads").press("ArrowRight");
    await shows(page, ".launch-form", "16 × 7 blocks of 16 × 16 threads");
    await checked(page, "clean");

    await give(page, "rows", "lots");
    await shows(page, '[data-field="rows"].wrong', "lots");
    await give(page, "rows", "101");
    await shows(page, ".problems", "Out of bounds");
    await press(page, "reset");
    await checked(page, "clean");

    await page.getByRole("combobox", { name: "Kernel" }).selectOption("never_launched");
    await shows(page, ".problems", /not supported[^]*line 8/);

    await paste(
      page,
      "template <int A, int B> __global__ void k(float* x, int n) { if (threadIdx.x < n) x[threadIdx.x] *= A + B; }",
    );
    await shows(page, '[data-field="A"]', "needed");
    await give(page, "A", "2");
    await shows(page, '[data-field="A"]', "yours");
    await give(page, "B", "3");
    await shows(page, '[data-field="x.fill"]', "assumed");
    assert.ok((await exactCycles(page)) > 0);
    assert.ok(await slider(page, "Threads").isDisabled());
  },
);

browserTest("a finding takes the animation to its moment, SM and warp", async ({ page }) => {
  await openLab(page);
  await paste(page, caseFile("unguarded_tail"));
  const watch = problems(page).getByRole("button", { name: "Watch line 2" });
  const cycle = Number((await watch.innerText()).split("cycle ")[1].replaceAll(",", ""));
  await watch.click();
  await page.waitForURL(/[#&]sm=[1-9].*&block=3&thread=2[3-5]\d/);
  await page.locator(".lab:not(:has([aria-busy]))").waitFor();
  assert.equal(await playhead(page), cycle);
  await shows(page, ".cm-line.reached", "__global__ void fill");
  await shows(page, ".sentence", /issues|stores/);
});

browserTest("a fault is shown with its line, and what was printed before it is kept", async ({ page }) => {
  await openLab(page);
  await paste(
    page,
    `__global__ void k() {\n printf("<b>%d\\n", threadIdx.x);\n assert(threadIdx.x < 1); }\nint main() { k<<<1, 2>>>(); }`,
  );
  await shows(page, ".problems", /Fault[^]*Watch line 3/);
  await checked(page, "unchecked");
  await press(page, "Output");
  assert.equal(await page.locator(".printed").textContent(), "<b>0\n<b>1\n");
});

browserTest(
  "an endless run shows progress, can be stopped, and ends at a limit that can be raised",
  async ({ page }) => {
    // Millions of instructions pass before a run counts as long, which is slow on a busy machine.
    page.setDefaultTimeout(240_000);
    await openLab(page);
    await paste(
      page,
      "__global__ void k(int* x) { for (unsigned i = 1; i != 0; i += 2) *x = i; }\nint main() { int* x; cudaMalloc(&x, 4); k<<<1, 1>>>(x); }",
    );
    await shows(page, ".long-run", /0 of 1 block done, at cycle .* The limit is/);
    await page.getByRole("button", { name: "Stop", exact: true }).click();
    await shows(page, ".problems", "you ended the run");
    await checked(page, "unchecked");
    await give(page, "Cycle limit", "5,000");
    await shows(page, ".problems", "limit of 5000 cycles");
    await page.locator(".workbench").getByRole("button", { name: "Raise the limit" }).click();
    await shows(page, ".problems", "limit of 50000 cycles");
  },
);

browserTest("a buffer is shown as numbers and as a picture", async ({ page }) => {
  await openLab(page);
  await paste(page, caseFile("whole_file"));
  await give(page, "m.fill", "index");
  await shows(page, '[data-field="m.fill"]', "yours");
  await press(page, "Output");
  await shows(page, "figcaption", "100 rows of 250: black is 0.0, white is 49998.0");
  const canvas = page.locator(".output canvas");
  const corners = await canvas.evaluate((element) => {
    const pixels = /** @type {HTMLCanvasElement} */ (element)
      .getContext("2d")
      ?.getImageData(0, 0, 250, 100).data;
    return [pixels?.at(0), pixels?.at(-4)];
  });
  assert.deepEqual(corners, [0, 254]);
  await canvas.click();
  await shows(page, ".numbers", "row 49");
  await page.getByRole("spinbutton", { name: "Go to element" }).fill("1234");
  await page.keyboard.press("Enter");
  await shows(page, ".numbers [aria-current]", "2468.0");
});

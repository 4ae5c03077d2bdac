// The views that look closely, and moving through time.

import assert from "node:assert/strict";
import { browserTest, canvasOf, exactCycles, openLab, picture, playhead, shows, slider } from "./fixture.js";
import { ready } from "./site.js";

/** @typedef {import("playwright-core").Page} Page */

/** @param {Page} page */
const settled = (page) =>
  page.locator("[data-figure][data-ready]:not([aria-busy], :has([aria-busy]))").first().waitFor();

/**
 * @param {Page} page
 * @param {string} name
 */
async function press(page, name) {
  await page.getByRole("button", { name, exact: true }).click();
  await page.locator("main:not(:has([aria-busy]))").waitFor();
}

/**
 * @param {Page} page
 * @param {string} goal
 */
async function runTo(page, goal) {
  await page.getByText("Run to", { exact: true }).click();
  await press(page, goal);
}

/** @param {Page} page */
const reading = (page) => page.locator(".reading").last().innerText();

/** @param {string} text */
const numbersIn = (text) => (text.match(/\b\d[\d,]*/g) ?? []).map((it) => Number(it.replaceAll(",", "")));

browserTest("coalescing works alone from four sliders, with no simulator", async ({ page, requests }) => {
  await page.goto("embed.html#figure=coalescing");
  await shows(page, ".reading", "need 128 bytes, and memory moves 128 in 4 sectors: 100% is used");
  const before = await picture(page, "coalescing");
  await slider(page, "Offset").fill("1");
  await shows(page, ".reading", "moves 160 in 5 sectors: 80% is used");
  await slider(page, "Stride").fill("8");
  await shows(page, ".reading", "moves 1,024 in 32 sectors");
  await slider(page, "Width").fill("4");
  await shows(page, ".reading", "need 512 bytes, and memory moves 1,024");
  await page.waitForURL(/stride=8&offset=1&width=16/);
  assert.notEqual(await picture(page, "coalescing"), before);
  assert.ok(!requests.some((url) => url.includes("worker")));
});

browserTest("padding takes a column out of one bank", async ({ page }) => {
  await page.goto("embed.html#figure=banks&stride=32");
  await shows(page, ".reading", "takes 32 passes where 1 would do");
  await slider(page, "Padding").fill("1");
  await shows(page, ".reading", "each lane has a bank to itself");
  await slider(page, "Stride").fill("0");
  await shows(page, ".reading", "want the same word share it");
});

browserTest("a kernel's own accesses show their sectors and their passes", async ({ page }) => {
  /** @type {(example: string, view: string, access: RegExp) => Promise<void>} */
  const pick = async (example, view, access) => {
    await openLab(page, `example=${example}&view=${view}&cycle=0`);
    const menu = page.getByRole("combobox", { name: "Access" });
    await menu.selectOption({ label: await menu.locator("option", { hasText: access }).first().innerText() });
    await page.locator("main:not(:has([aria-busy]))").waitFor();
  };
  await pick("transpose_direct", "coalescing", /write/);
  await shows(page, ".reading", /warp \d+ writes/);
  assert.match(await reading(page), /in 32 sectors.*fit in 4\./);
  await pick("transpose_staged", "banks", /read/);
  await shows(page, ".reading", "takes 32 passes where 1 would do");
  await pick("transpose_padded", "banks", /read/);
  await shows(page, ".reading", "No conflict");
});

browserTest("lanes split at a branch and join again, with their variables", async ({ page }) => {
  await page.goto("embed.html#figure=lanes&cycle=0");
  await ready(page, "lanes");
  await runTo(page, "Line 8");
  await shows(page, ".reading", /runs in 18 lanes of warp 0, with 14 waiting/);
  await runTo(page, "Line 10");
  await shows(page, ".reading", "All 32 lanes");
  // The last row is x, which lane 1 tripled from 2 to 18.
  const box = await canvasOf(page, "lanes").boundingBox();
  assert.ok(box);
  await page.mouse.click(box.x + 230 + ((box.width - 230) * 1.5) / 32, box.y + box.height - 12);
  await shows(page, "#tip", "x = 18");
  await page.waitForURL(/lane=1/);
});

browserTest(
  "a load is followed to DRAM and back to its issue, and the link opens the same view",
  async ({ page }) => {
    await openLab(page, "example=vec_add&cycle=0");
    await press(page, "Memory");
    await press(page, "Next wait");
    await shows(page, ".reading", "The trip to DRAM and back");
    const told = await reading(page);
    const [cycles, travelling, queuing] = numbersIn(told.split("takes")[1]);
    assert.ok(cycles > 400 && cycles === travelling + queuing, told);

    const stops = [];
    await press(page, "Back to its issue");
    const issue = await playhead(page);
    while (await page.getByRole("button", { name: "Next leg" }).isEnabled()) {
      await press(page, "Next leg");
      stops.push(await reading(page));
    }
    assert.match(stops.join(), /L1 to L2.*L2 to DRAM.*back from DRAM.*back from L2.*back from L1.*done/);
    assert.equal(await playhead(page), issue + cycles);

    await press(page, "Back to its issue");
    await shows(page, ".reading", "It issues in this cycle");
    await exactCycles(page);
    await press(page, "Share");
    const link = await page.getByRole("dialog").getByRole("textbox").inputValue();
    const other = await page.context().browser()?.newPage({ viewport: page.viewportSize() });
    assert.ok(other);
    await other.goto(link);
    await exactCycles(other);
    await settled(other);
    assert.deepEqual([await playhead(other), await reading(other)], [issue, await reading(page)]);
    assert.equal(await picture(other, "memory"), await picture(page, "memory"));
    assert.match(
      String(await canvasOf(other, "memory").getAttribute("aria-label")),
      /MB to and from DRAM, \d+% full/,
    );
    await other.close();
  },
);

browserTest("source and instructions light each other, and a cap brings spills", async ({ page }) => {
  await openLab(page, "example=vec_add&view=listing&cycle=0");
  const [source, instructions] = ["Source lines", "Instructions"].map((name) =>
    page.getByRole("region", { name }),
  );
  await instructions.getByText("FADD").click();
  await shows(page, ".reading", /nothing spills\. Line 7 became \d+ instructions, among them this FADD/);
  await source.getByText("blockIdx").click();
  await shows(page, ".reading", "Line 5 became");
  await press(page, "Run to this line");
  assert.equal(
    await source.locator(".here").getAttribute("data-row"),
    await source.locator(".picked").getAttribute("data-row"),
  );

  await openLab(page, "example=many_live&view=listing&registers=32&cycle=0");
  await shows(page, ".reading", "spills add");
  const [, live, registers, stores, loads] = numbersIn(await reading(page));
  assert.ok(live <= registers && registers <= 32);
  assert.equal(await instructions.locator(".spill").count(), stores + loads);
  await press(page, "Next spill");
  await shows(page, ".reading", /this (STL|LDL)/);
});

browserTest("the playhead runs to a stall, a barrier, an arrival and a line", async ({ page }) => {
  await openLab(page, "example=block_sum&cycle=0");
  await runTo(page, "A block’s arrival");
  const arrival = await playhead(page);
  await runTo(page, "A wait for memory");
  await shows(page, ".sentence", "from DRAM");
  const stall = await playhead(page);
  await runTo(page, "A barrier");
  await shows(page, ".sentence", "at a barrier");
  assert.ok(0 < arrival && arrival < stall && stall < (await playhead(page)));
  await runTo(page, "Line 10");
  assert.equal(await page.locator(".source .running").getAttribute("data-line"), "10");

  await openLab(page, "example=one_warp&sm=5&cycle=10");
  await runTo(page, "A block’s arrival");
  await shows(page, ".missed", "never happens on SM 5");
  assert.equal(await playhead(page), 10);
});

browserTest("the timeline zooms out to the whole launch, and a click goes there", async ({ page }) => {
  await openLab(page, "example=strided&span=8192&cycle=0");
  const total = await exactCycles(page);
  await press(page, "Zoom out");
  await shows(page, '[data-figure="timeline"] .status', /in \d+% of the whole launch/);
  const box = await canvasOf(page, "timeline").boundingBox();
  assert.ok(box);
  await page.mouse.click(box.x + 62 + (box.width - 62) * 0.75, box.y + 20);
  await page.waitForURL(/whole=1/);
  assert.ok(Math.abs((await playhead(page)) / total - 0.75) < 0.01);
});

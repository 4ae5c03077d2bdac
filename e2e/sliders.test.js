import assert from "node:assert/strict";
import { browserTest, exactCycles, openLab, shows, slider } from "./fixture.js";
import { ready } from "./site.js";

browserTest("the calculator follows each slider, and loads no simulator", async ({ page, requests }) => {
  await page.goto("embed.html#figure=occupancy&threads=256&registers=32");
  await ready(page, "occupancy");
  await shows(page, ".share", "100%");

  await slider(page, "Registers").fill("33");
  await shows(page, ".share", "75%");
  await shows(page, ".why", "6 blocks of 8 warps, limited by registers");
  await shows(page, '.binds[data-limit="registers"]', "61,440 of 65,536");
  assert.equal(await page.locator('[data-limit="registers"] .bar i').count(), 6);

  await slider(page, "Shared memory").fill("49152");
  await shows(page, ".share", "50%");
  await shows(page, ".why", "4 blocks of 8 warps, limited by shared memory");

  await slider(page, "Threads").fill("100");
  await shows(page, ".share", "25%");
  await page.getByLabel("GPU").selectOption("t4");
  await shows(page, ".share", "12.5%");

  await slider(page, "Threads").fill("1024");
  await slider(page, "Registers").fill("65");
  await shows(page, ".why", /No block fits.*65 registers/);
  assert.deepEqual(
    requests.filter((url) => url.includes("worker")),
    [],
  );
});

browserTest(
  "a drag snaps to whole warps, and an arrow key goes to the next legal block",
  async ({ page }) => {
    await openLab(page, "example=tail");
    await slider(page, "Threads").click({ position: { x: 200, y: 10 } });
    const dragged = Number(await slider(page, "Threads").inputValue());
    assert.ok(dragged > 256 && dragged % 32 === 0, `${dragged} threads`);

    await openLab(page, "example=brighten&threads=256");
    await slider(page, "Threads").press("ArrowRight");
    await shows(page, ".note", "20 × 20");
    await shows(page, '[data-figure="grid"] .status', "50 × 30 blocks");
  },
);

browserTest("more threads close a lone warp's gaps and finish the same job sooner", async ({ page }) => {
  const idleShare = async () => {
    await slider(page, "Cycle").fill("5000");
    const status = page.locator('[data-figure="timeline"] .status');
    await page.locator('[data-figure="timeline"][data-ready]:not([aria-busy])').waitFor();
    return Number(/(\d+)%/.exec(await status.innerText())?.[1]);
  };
  await openLab(page, "example=one_warp&span=4096");
  const [alone, idleAlone] = [await exactCycles(page), await idleShare()];
  await slider(page, "Threads").fill("1024");
  const [together, idleTogether] = [await exactCycles(page), await idleShare()];
  assert.ok(together * 10 < alone, `${alone} cycles, then ${together}`);
  assert.ok(idleAlone > 70 && idleTogether < 40, `${idleAlone}% idle, then ${idleTogether}%`);
});

browserTest("a register cap raises occupancy, spills and costs time", async ({ page }) => {
  await openLab(page, "example=many_live&cycle=0");
  await shows(page, ".why", "limited by registers");
  const free = await exactCycles(page);
  await slider(page, "Registers").fill("32");
  await shows(page, ".share", "100%");
  await shows(page, ".note", /needs \d+, spills/);
  assert.ok((await exactCycles(page)) > free);
});

browserTest("extra shared memory and reserved registers lower occupancy and cost time", async ({ page }) => {
  await openLab(page, "example=vec_add&cycle=0");
  await shows(page, ".share", "100%");
  const full = await exactCycles(page);
  await slider(page, "Registers").fill("128");
  await shows(page, ".share", "25%");
  const quarter = await exactCycles(page);
  await slider(page, "Shared memory").fill("204800");
  await shows(page, ".share", "12.5%");
  const eighth = await exactCycles(page);
  assert.ok(full < quarter && quarter < eighth, `${full}, ${quarter} and ${eighth} cycles`);
});

browserTest("the sliders can mend a launch that cannot run", async ({ page }) => {
  await page.goto("index.html#example=volume&threads=512&registers=200");
  await shows(page, ".trouble", "200 registers");
  await slider(page, "Registers").fill("64");
  await ready(page, "lab");
  assert.equal(await page.locator(".trouble").count(), 0);
});

browserTest("a burst of changes ends with the last one's result", async ({ page }) => {
  await openLab(page, "example=branch&threads=96&cycle=0");
  const expected = await exactCycles(page);
  for (const threads of [1024, 32, 512, 64, 800, 96]) await slider(page, "Threads").fill(String(threads));
  assert.equal(await exactCycles(page), expected);
});

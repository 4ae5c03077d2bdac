import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { browserTest, canvasOf, exactCycles, openLab, picture, playhead, shows, slider } from "./fixture.js";
import { ready, root, runNatively } from "./site.js";

const PICTURES = ["grid", "chip", "sm", "timeline"];

browserTest("it opens on a running example that fits the screen", async ({ page, requests, base }) => {
  await openLab(page);
  for (const figure of PICTURES) {
    const first = await picture(page, figure);
    await page.waitForFunction(
      ([figure, first]) =>
        document.querySelector(`[data-figure="${figure}"]`)?.querySelector("canvas")?.toDataURL() !== first,
      [figure, first],
      { polling: 200 },
    );
  }
  const size = await page.evaluate(() => [
    document.documentElement.scrollWidth,
    document.documentElement.scrollHeight,
  ]);
  assert.deepEqual(size, [1366, 768]);
  assert.deepEqual(
    requests.filter((url) => !url.startsWith(base)),
    [],
  );
});

browserTest("every example takes the same cycles in the browser as natively", async ({ page }) => {
  await openLab(page, "cycle=0");
  const files = readdirSync(join(root, "kernels")).filter((file) => file.endsWith(".json"));
  assert.equal(await page.getByLabel("Example").locator("option:not([hidden])").count(), files.length);
  for (const file of files) {
    await page.getByLabel("Example").selectOption(file.replace(".json", ""));
    assert.equal(await exactCycles(page), runNatively(join(root, "kernels", file)).kernel_cycles, file);
  }
});

browserTest("every GPU runs, and says how far it can be trusted", async ({ page }) => {
  await openLab(page, "example=volume&cycle=300");
  const options = await page.getByLabel("GPU").locator("option").all();
  assert.equal(options.length, 15);
  for (const option of options) {
    const device = (await option.getAttribute("value")) ?? "";
    await page.getByLabel("GPU").selectOption(device);
    assert.equal(
      await exactCycles(page),
      runNatively(join(root, "kernels/volume.json"), "--device", device).kernel_cycles,
    );
    await shows(page, '[data-figure="chip"] .status', /checked against hardware|made-up/);
  }
});

browserTest("next event leads to a load, skips its wait, and lights its line", async ({ page }) => {
  await openLab(page, "example=one_warp&cycle=0");
  const next = async () => {
    const before = await playhead(page);
    await page.getByRole("button", { name: "Next event" }).click();
    await page.locator(".lab:not(:has([aria-busy]))").waitFor();
    return (await playhead(page)) - before;
  };
  for (let clicks = 0; !(await page.locator(".sentence").innerText()).includes("in[i] from DRAM"); clicks++) {
    assert.ok(clicks < 60 && (await next()) > 0);
  }
  await shows(page, ".sentence", "Its scheduler has no other warp");
  const source = readFileSync(join(root, "kernels/one_warp.cu"), "utf8").split("\n");
  assert.match(source[Number(await page.locator(".running").getAttribute("data-line")) - 1], /\bx\b/);
  assert.ok((await next()) > 200);
  await shows(page, ".sentence", "Warp 0 issues");
});

browserTest("stepping and scrubbing come back to the same picture", async ({ page }) => {
  await openLab(page, "cycle=900");
  await exactCycles(page);
  const seen = async () => {
    await page.locator(".lab:not(:has([aria-busy]))").waitFor();
    return [await picture(page, "chip"), await page.locator(".sentence").innerText()];
  };
  const first = await seen();
  await page.keyboard.press(".");
  assert.equal(await playhead(page), 901);
  await page.getByRole("button", { name: "Back one cycle" }).click();
  assert.deepEqual(await seen(), first);
  await slider(page, "Cycle").fill("5000");
  assert.notDeepEqual(await seen(), first);
  await slider(page, "Cycle").fill("900");
  assert.deepEqual(await seen(), first);
});

browserTest("playback stops at the end, and play starts it again", async ({ page }) => {
  await openLab(page, "example=volume&speed=2000");
  await shows(page, ".sentence", "Every block has finished");
  assert.equal(await playhead(page), await exactCycles(page));
  await slider(page, "Speed").fill("0");
  await page.getByRole("button", { name: "Play", exact: true }).click();
  assert.ok((await playhead(page)) < 100);
});

browserTest("a pick in one figure shows in the others", async ({ page }) => {
  await openLab(page, "example=volume&cycle=200");
  await canvasOf(page, "grid").press("ArrowUp");
  await shows(page, '[data-figure="sm"] h2', "SM 17");
  await canvasOf(page, "grid").press("ArrowLeft");
  await shows(page, ".arithmetic p", "2 × 5 + 4 = 14 ✕");
  await shows(page, ".sentence", "Warp 2");
  await shows(page, '[data-figure="timeline"] .status', "Scheduler 2 of SM 17");

  await openLab(page, "device=teaching&cycle=400");
  const box = await canvasOf(page, "chip").boundingBox();
  await canvasOf(page, "chip").click({
    position: { x: (box?.width ?? 0) * 0.7, y: (box?.height ?? 0) * 0.85 },
  });
  await shows(page, '[data-figure="sm"] h2', "SM 3");
});

browserTest("the scheduling policy changes who goes first", async ({ page }) => {
  await openLab(page, "example=tail&device=teaching&cycle=0");
  await page.locator(".lab:not(:has([aria-busy]))").waitFor();
  const greedy = await picture(page, "timeline");
  await page.getByLabel("Scheduling policy").selectOption("round-robin");
  await page.locator(".lab[data-ready]:not(:has([aria-busy]))").waitFor();
  assert.notEqual(await picture(page, "timeline"), greedy);
});

browserTest("a term explains itself on hover and on focus", async ({ page }) => {
  await openLab(page, "cycle=0");
  await page.locator(".share .term").hover();
  await shows(page, "#tip", "share of an SM’s warp slots");
  await page.locator('[data-figure="grid"] h2 .term').focus();
  await shows(page, "#tip", "All the blocks of one launch");
  await page.keyboard.press("Escape");
  await page.locator("#tip").waitFor({ state: "hidden" });
});

browserTest(
  "it fits a phone, draws sharply and answers a tap",
  async ({ page }) => {
    await openLab(page, "cycle=900");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    for (const figure of PICTURES) {
      await canvasOf(page, figure).scrollIntoViewIfNeeded();
      await page.waitForFunction((figure) => {
        const canvas = document.querySelector(`[data-figure="${figure}"]`)?.querySelector("canvas");
        return canvas && canvas.clientHeight > 150 && canvas.width === 3 * canvas.clientWidth;
      }, figure);
    }
    await page.locator('[data-figure="timeline"] h2 .term').tap();
    await shows(page, "#tip", "What each warp does");
  },
  { viewport: { width: 390, height: 844 }, deviceScaleFactor: 3, hasTouch: true, isMobile: true },
);

browserTest(
  "nothing moves by itself for a reader who prefers reduced motion",
  async ({ page }) => {
    await openLab(page);
    await exactCycles(page);
    assert.equal(await playhead(page), 0);
  },
  { reducedMotion: "reduce" },
);

browserTest("a dead worker is reported, and the run can start again", async ({ page }) => {
  await page
    .context()
    .route(
      "**/warpscope-worker.js*",
      (route) => route.fulfill({ contentType: "text/javascript", body: "" }),
      { times: 1 },
    );
  await page.goto("index.html#example=volume");
  await shows(page, ".trouble", "the simulator stopped");
  await page.getByRole("button", { name: "Run again" }).click();
  await ready(page, "lab");
});

// Measures the built site in Chromium. Times are taken inside the page, and each is the median of several tries.

import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { gzippedKilobytes, ready, root, runNatively, startSite } from "./site.js";

/** @typedef {import("playwright-core").Page} Page */

const TRIES = 5;
const site = await startSite();

/** @param {number[]} values */
const quantile = (values, share = 0.5) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];

/**
 * @param {string} name
 * @param {string} figure
 */
const print = (name, figure, goal = "") =>
  console.log(name.padEnd(62) + figure.padStart(12) + (goal && `   goal: ${goal}`));

/** @param {number} time */
const ms = (time) => `${time.toFixed(1)} ms`;

/**
 * Opens a tab that marks the first time that each selector matches, and the work done for each frame.
 * @template T
 * @param {string} address
 * @param {(page: Page, requests: string[]) => Promise<T>} measure
 */
async function inTab(address, measure) {
  const { page, requests } = await site.tab();
  await page.addInitScript(() => {
    const marks = { moving: ".cycle", estimate: "[data-time]", exact: '[data-time="exact"]' };
    new MutationObserver(() => {
      for (const [name, selector] of Object.entries(marks)) {
        const found = document.querySelector(selector);
        if (found && found.textContent !== "0" && !performance.getEntriesByName(name).length)
          performance.mark(name);
      }
    }).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    // The figures draw in microtasks, which all run before a second callback of the same frame.
    const request = requestAnimationFrame;
    window.requestAnimationFrame = (draw) => {
      let start = 0;
      const id = request((time) => ((start = performance.now()), draw(time)));
      request(() => start && performance.measure("frame", { start }));
      return id;
    };
  });
  await page.goto(address);
  const result = await measure(page, requests);
  await page.close();
  return result;
}

/**
 * @param {Page} page
 * @param {string} name
 */
async function marked(page, name) {
  const found = (/** @type {string} */ name) => performance.getEntriesByName(name)[0]?.startTime;
  return Number(
    await (await page.waitForFunction(found, name, { polling: 250, timeout: 300_000 })).jsonValue(),
  );
}

/** @param {() => Promise<number>} measure */
async function median(measure) {
  const values = [];
  while (values.length < TRIES) values.push(await measure());
  return quantile(values);
}

/**
 * Moves a slider, or opens a fragment, and times each selector's next match.
 * @param {Page} page
 * @param {{ slider?: string, value: string }} change
 * @param {string[]} selectors
 * @returns {Promise<number[]>}
 */
function timeChange(page, change, selectors) {
  return page.evaluate(
    async ({ change: { slider, value }, selectors }) => {
      const start = performance.now();
      const input = document.querySelector(`input[type=range][aria-label^="${slider}"]`);
      if (input instanceof HTMLInputElement) {
        input.value = value;
        input.dispatchEvent(new Event("input", { bubbles: true }));
        await new Promise((done) => setTimeout(done));
      } else {
        location.hash = value;
        await new Promise((done) => addEventListener("hashchange", () => setTimeout(done), { once: true }));
      }
      const matched = (/** @type {string} */ selector) =>
        new Promise((done) => {
          const look = () =>
            document.querySelector(selector) && (observer.disconnect(), done(performance.now() - start));
          const observer = new MutationObserver(look);
          observer.observe(document, { subtree: true, attributes: true, childList: true });
          look();
        });
      return Promise.all(selectors.map(matched));
    },
    { change, selectors },
  );
}

/** A kernel of about 300 lines that no example resembles. `seed` makes each text a new one. */
function longSource(seed = 0) {
  const stage = (/** @type {number} */ k) => `
__device__ float stage${k}(float x, int i) {
  float y = x * ${k + seed}.5f;
  for (int j = 0; j < 3; ++j) {
    y = fmaf(y, 0.25f, x);
  }
  if (i % ${k + 2} == 0) {
    y -= x * x;
  }
  return y;
}`;
  const stages = Array.from({ length: 24 }, (_, k) => k);
  const calls = stages.map((k) => `  x = stage${k}(x, i);\n`).join("");
  const kernel = `__global__ void vec_add(const float* a, const float* b, float* sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = a[i];
${calls}  sum[i] = x + b[i];
}`;
  return `example=vec_add&source=${deflateSync(`${stages.map(stage).join("\n")}\n${kernel}\n`).toString("base64url")}`;
}

async function opening() {
  print(
    "Opening the page to a moving picture",
    ms(await median(() => inTab("index.html", (page) => marked(page, "moving")))),
    "1 s",
  );
  for (const [figure, goal] of Object.entries({ occupancy: "300 KB", sm: "600 KB" })) {
    const weigh = async (/** @type {Page} */ page, /** @type {string[]} */ requests) => (
      await ready(page, figure),
      gzippedKilobytes(requests)
    );
    print(`The ${figure} embed, gzipped`, `${await inTab(`embed.html#figure=${figure}`, weigh)} KB`, goal);
  }
}

async function sliders() {
  const jobs = ["vec_add", "many_live", "matmul_tiled", "mandelbrot", "many_blocks"].map((name) => [
    name,
    `example=${name}`,
  ]);
  for (const [name, fragment] of [...jobs, ["a pasted kernel", longSource()]]) {
    const times = await inTab(`index.html#${fragment}`, async (page) => {
      await marked(page, "estimate");
      const times = [];
      // Above 64, a block of 1,024 threads cannot run.
      for (const value of ["40", "64", "48", "56", "40"]) {
        const bar = '[data-limit="registers"] .bar';
        const redrawn = `${bar}:not([aria-label="${await page.locator(bar).getAttribute("aria-label")}"])`;
        times.push(
          await timeChange(page, { slider: "Registers", value }, [
            redrawn,
            ".lab[data-ready]",
            "[data-time]",
          ]),
        );
      }
      return times;
    });
    const goals = {
      "occupancy redrawn": "the next frame",
      "first frame": "100 ms",
      "a kernel time": "500 ms",
    };
    Object.entries(goals).forEach(([what, goal], at) => {
      print(`Slider to ${what}: ${name}`, ms(quantile(times.map((time) => time[at]))), goal);
    });
  }
}

async function frames() {
  for (const fragment of ["example=many_blocks", "example=vec_add", "example=matmul_tiled&schedulers=all"]) {
    const work = await inTab(`index.html#${fragment}&cycle=2000&play=1`, async (page) => {
      await marked(page, "exact");
      await page.evaluate(() => performance.clearMeasures());
      await page.waitForTimeout(5000);
      return page.evaluate(() => performance.getEntriesByName("frame").map((frame) => frame.duration));
    });
    print(`Work per frame, 95th percentile: ${fragment.slice(8)}`, ms(quantile(work, 0.95)), "8 ms");
  }
}

async function compiling() {
  const time = await inTab("embed.html#figure=occupancy&example=volume", async (page) => {
    await marked(page, "exact");
    let seed = 0;
    const open = () =>
      timeChange(page, { value: `figure=occupancy&${longSource(++seed)}` }, ["[data-ready]"]);
    return median(async () => (await open())[0]);
  });
  print("A link with a 300-line file to its compiled kernel", ms(time), "100 ms");
}

/**
 * The browser's time runs from the estimate to the exact result, so these launches are large enough to be
 * sampled first. The command's time includes its start and compilation.
 */
async function rates() {
  for (const example of ["many_live", "matmul_tiled", "mandelbrot"]) {
    const launch = join(root, "kernels", `${example}.json`);
    const instructions = runNatively(launch).warp_instructions;
    const native = await median(async () => {
      const start = performance.now();
      runNatively(launch);
      return performance.now() - start;
    });
    const exactRun = async (/** @type {Page} */ page) =>
      (await marked(page, "exact")) - (await marked(page, "estimate"));
    const browser = await median(() => inTab(`embed.html#figure=occupancy&example=${example}`, exactRun));
    const [here, there] = [browser, native].map((time) => (instructions / time / 1000).toFixed(1));
    print(
      `Million warp instructions a second: ${example}`,
      `${here} / ${there}`,
      `half of native (${Math.round((100 * native) / browser)}%)`,
    );
  }
}

/** A minute of dragging must leave no more memory in use than its first seconds did. */
async function dragging() {
  await inTab("index.html", async (page) => {
    await ready(page, "lab");
    const megabytes = async () => {
      const worker = await page.workers()[0].evaluate("wasm_bindgen.initSync().memory.buffer.byteLength");
      const own = await page.evaluate("wasmBindings.initSync().memory.buffer.byteLength");
      return Math.round((Number(worker) + Number(own)) / 2 ** 20);
    };
    const drag = async (/** @type {number} */ seconds) => {
      const box = await page.getByRole("slider", { name: "Threads" }).boundingBox();
      if (!box) throw new Error("The slider is not on the screen.");
      await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2);
      await page.mouse.down();
      for (const start = Date.now(); Date.now() - start < 1000 * seconds;) {
        await page.mouse.move(
          box.x + box.width * (0.55 + 0.4 * Math.sin(Date.now() / 400)),
          box.y + box.height / 2,
        );
      }
      await page.mouse.up();
      const start = Date.now();
      await page.locator("[data-time]").waitFor();
      const waited = Date.now() - start;
      await page.locator('[data-time="exact"]').waitFor();
      return [waited, await megabytes()];
    };
    const [[, early], [waited, late]] = [await drag(5), await drag(60)];
    print("WebAssembly memory after 5 s of dragging, and a minute more", `${early}, ${late} MB`, "no growth");
    print("End of that drag to a kernel time", ms(waited), "500 ms");
  });
}

/** Each view is opened on a finished run, so that only its own work is timed. */
async function insights() {
  for (const fragment of ["example=transpose_direct", "example=matmul_tiled&against=registers"]) {
    await inTab(`index.html#${fragment}&cycle=0`, async (page) => {
      await marked(page, "exact");
      for (const view of ["Profile", "Roofline", "Sweep", "Compare"]) {
        const [figure, start] = [`[data-figure="${view.toLowerCase()}"][data-ready]`, performance.now()];
        const since = async (/** @type {string} */ selector) => {
          await page.locator(selector).waitFor({ timeout: 300_000 });
          return Math.round(performance.now() - start);
        };
        await page.getByRole("button", { name: view, exact: true }).dispatchEvent("click");
        const [first, last] = [await since(figure), await since(`${figure}:not([aria-busy])`)];
        print(
          `${view} to its first and last figures: ${fragment.slice(8).split("&")[0]}`,
          `${first}, ${last} ms`,
        );
      }
    });
  }
}

/** Opening each view that looks closely, and its work for each frame of playback. */
async function closeups() {
  for (const tab of ["Instructions", "Lanes", "Memory", "Coalescing", "Banks"]) {
    const [opening, work] = await inTab("index.html#example=matmul_tiled&cycle=4000", async (page) => {
      await marked(page, "exact");
      const opening = await timeSettling(page, { button: tab });
      await page.keyboard.press("k");
      await page.waitForTimeout(3000);
      return [
        opening,
        quantile(
          await page.evaluate(() => performance.getEntriesByName("frame").map((frame) => frame.duration)),
          0.95,
        ),
      ];
    });
    print(`${tab}: tab to picture`, ms(opening));
    print(`${tab}: work per frame, 95th percentile`, ms(work), "8 ms");
  }
}

/**
 * Presses a button or scrubs to a share of the run, and times until every figure has what it needs.
 * @param {Page} page
 * @param {{ button?: string, share?: number }} change
 */
function timeSettling(page, change) {
  return page.evaluate(async ({ button, share }) => {
    const start = performance.now();
    [...document.querySelectorAll("button")].find((it) => it.textContent === button)?.click();
    const scrubber = document.querySelector('input[aria-label="Cycle"]');
    if (share !== undefined && scrubber instanceof HTMLInputElement) {
      scrubber.value = String(Math.floor(share * Number(scrubber.max)));
      scrubber.dispatchEvent(new Event("input", { bubbles: true }));
    }
    do await new Promise((done) => setTimeout(done));
    while (document.querySelector("main [aria-busy]"));
    return performance.now() - start;
  }, change);
}

/** Jumps about a run, two seconds after its totals are in. */
async function scrubbing() {
  for (const example of ["vec_add", "one_warp", "many_live", "matmul_tiled", "mandelbrot", "many_blocks"]) {
    const times = await inTab(`index.html#example=${example}&cycle=0`, async (page) => {
      await marked(page, "exact");
      await page.waitForTimeout(2000);
      const times = [];
      for (const share of [0.9, 0.1, 0.6, 0.3, 1, 0.45, 0, 0.75])
        times.push(await timeSettling(page, { share }));
      return times;
    });
    print(`Scrubber to picture, slowest of 8: ${example}`, ms(quantile(times, 1)), "200 ms");
  }
}

const parts = { closeups, scrubbing, insights, opening, sliders, frames, compiling, rates, dragging };
const chosen = process.argv.slice(2);
for (const [name, part] of Object.entries(parts)) {
  if (chosen.length === 0 || chosen.includes(name)) await part();
}
await site.close();

// Bringing one's own CUDA to the lab: the editor, drafts and links.

import assert from "node:assert/strict";
import { browserTest, exactCycles, openLab, shows } from "./fixture.js";
import { caseFile, checked, editorText, field, paste, problems, source, typeAfter } from "./workbench.js";

const KERNEL = "__global__ void mine(int* out) {\n  out[threadIdx.x] = 1;\n}\n";

/** @param {import("playwright-core").Page} page */
const drafts = (page) => page.getByRole("combobox", { name: "Your drafts" });

browserTest(
  "the editor is fetched only to edit, and an edited example keeps its launch",
  async ({ page, requests }) => {
    await openLab(page);
    await checked(page, "clean");
    const before = await exactCycles(page);
    assert.ok(!requests.some((url) => url.includes("editor.js")));
    await page.getByRole("button", { name: "Edit", exact: true }).click();
    await page.locator(".cm-line .keyword").first().waitFor();
    await shows(page, ".cm-line .cuda", "threadIdx");
    await source(page).press("Control+End");
    await page.keyboard.type("// a comment");
    await page.waitForURL(/source=/);
    await checked(page, "clean");
    assert.equal(await exactCycles(page), before);
  },
);

browserTest(
  "a race is found on its line, mended, and the mend outlives a reload and travels in a link",
  async ({ page, base }) => {
    await openLab(page);
    await paste(page, caseFile("missing_second_barrier"));
    await checked(page, "findings");
    assert.match(await problems(page).innerText(), /^Race: .*line 8.*__syncthreads/);
    await shows(page, ".cm-lintRange-error", "tile[threadIdx.x]");
    await shows(page, ".cm-lintRange-error", "tile[k]");

    await typeAfter(page, "total += tile[k];", " __syncthreads();");
    await checked(page, "clean");
    await field(page, "rounds").fill("2");
    await page.keyboard.press("Enter");
    await page.waitForURL(/arg=rounds%3D2/);
    await checked(page, "clean");
    const [mended, cycles] = [await editorText(page), await exactCycles(page)];
    await page.reload();
    await checked(page, "clean");
    assert.equal(await editorText(page), mended);

    await page.getByRole("button", { name: "Share" }).click();
    const link = await page.getByRole("dialog", { name: "Share" }).getByRole("textbox").inputValue();
    const elsewhere = await page.context().browser()?.newPage({ baseURL: base });
    assert.ok(elsewhere);
    await elsewhere.goto(link);
    await checked(elsewhere, "clean");
    assert.deepEqual([await editorText(elsewhere), await exactCycles(elsewhere)], [mended, cycles]);
    assert.equal(await field(elsewhere, "rounds").inputValue(), "2");
    await elsewhere.close();
  },
);

browserTest("an error is marked in place, and a missing include is named", async ({ page }) => {
  await openLab(page);
  await paste(page, `#include "helpers.cuh"\n/* 😀 */ __global__ void k(int* out) { *out = twice(2); }`);
  await shows(page, ".problems", /helpers\.cuh/);
  assert.equal(await page.locator(".cm-lintRange-error").innerText(), "twice");
  await checked(page, "unchecked");
});

browserTest(
  "a file is opened or dropped, whatever its line ends, and a kernel can be pasted anywhere",
  async ({ page }) => {
    await openLab(page);
    await page.evaluate((text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }, KERNEL);
    await shows(page, ".cm-content", "mine");

    const text = caseFile("unguarded_tail");
    const open = (/** @type {string} */ contents) =>
      page
        .locator("input[type=file]")
        .setInputFiles({ name: "a.cu", mimeType: "", buffer: Buffer.from(contents) });
    await open(`\ufeff${text.replaceAll("\n", "\r\n")}`);
    await shows(page, ".problems", "Watch line 2");
    assert.equal(await editorText(page), text);
    await open("\0\0");
    await shows(page, ".warning", "UTF-8");
    await open(" ".repeat(2 << 20));
    await shows(page, ".warning", "1 MB");
    assert.equal(await editorText(page), text);

    const dataTransfer = await page.evaluateHandle((contents) => {
      const data = new DataTransfer();
      data.items.add(new File([contents], "b.cu"));
      return data;
    }, KERNEL);
    await source(page).dispatchEvent("drop", { dataTransfer });
    await shows(page, ".cm-content", "mine");
    assert.equal(await editorText(page), KERNEL);
  },
);

browserTest("a draft survives another example, a link and a crash", async ({ page }) => {
  await openLab(page);
  await paste(page, caseFile("lost_update"));
  await page.waitForURL(/source=.{99}/);
  const link = page.url();
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Delete" }).click();
  await drafts(page).waitFor({ state: "hidden" });

  await source(page).fill(KERNEL);
  await typeAfter(page, "= 1;", " // kept");
  await page.getByRole("combobox", { name: "Example" }).selectOption("one_warp");
  await page.waitForURL(/example=one_warp/);
  await page.goto(link);
  await checked(page, "findings");
  await typeAfter(page, "int main() {", " // theirs");

  // As in a crash, no script runs while the page goes away.
  const session = await page.context().newCDPSession(page);
  await session.send("Emulation.setScriptExecutionDisabled", { value: true });
  await page.goto("about:blank");
  await session.send("Emulation.setScriptExecutionDisabled", { value: false });
  await openLab(page);
  assert.equal(await drafts(page).locator("option:not([hidden])").count(), 2);
  await drafts(page).selectOption({ index: 2 });
  assert.equal(await editorText(page), KERNEL.replace("= 1;", "= 1; // kept"));
});

browserTest("with storage blocked, code still runs and the reader is told", async ({ page }) => {
  await page.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("blocked", "SecurityError");
      },
    }),
  );
  await openLab(page);
  await paste(page, KERNEL);
  await checked(page, "clean");
  await shows(page, ".warning", "will not store");
  await page.getByRole("combobox", { name: "Example" }).selectOption("one_warp");
  await drafts(page).selectOption({ index: 1 });
  await shows(page, ".cm-content", "mine");
});

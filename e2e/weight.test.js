import assert from "node:assert/strict";
import { browserTest } from "./fixture.js";
import { gzippedKilobytes, ready } from "./site.js";

// The goal for an embed that simulates is 600 KB. Until it is met, this limit keeps the weight from growing.
for (const [figure, limit] of Object.entries({ occupancy: 300, sm: 1300 })) {
  browserTest(`the ${figure} embed weighs at most ${limit} KB gzipped`, async ({ page, requests }) => {
    await page.goto(`embed.html#figure=${figure}`);
    await ready(page, figure);
    const weight = await gzippedKilobytes(requests);
    assert.ok(weight <= limit, `${weight} KB`);
  });
}

// Photographs dist/: node e2e/screenshot.js [--size 390x844] [--scale 2] [--wait MS] FILE.png ADDRESS [FILE.png ADDRESS]...

import { parseArgs } from "node:util";
import { startSite } from "./site.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    size: { type: "string", default: "1366x768" },
    scale: { type: "string", default: "1" },
    wait: { type: "string", default: "500" },
  },
});
const [width, height] = values.size.split("x").map(Number);
const site = await startSite();
for (let at = 0; at < positionals.length; at += 2) {
  const { page, errors } = await site.tab({
    viewport: { width, height },
    deviceScaleFactor: Number(values.scale),
  });
  await page.goto(positionals[at + 1]);
  const settled = page.locator(
    '[data-time="exact"], .trouble, [data-ready]:not(:has([data-cycles], .time)):not(.lab *)',
  );
  await settled
    .first()
    .waitFor({ timeout: 30_000 })
    .catch(() => errors.push("The page did not settle."));
  await page.waitForTimeout(Number(values.wait));
  await page.screenshot({ path: positionals[at] });
  errors.forEach((error) => console.error(error));
  await page.close();
}
await site.close();

// Writes accuracy.html, with its data, script and styles inside it, beside the index.html that Trunk has built.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { buildSync } from "esbuild";

const PAGE = "accuracy.html";
const site = process.env.TRUNK_STAGING_DIR ?? "dist";

/** @param {string[]} path */
const read = (...path) => readFileSync(join(...path), "utf8");

/** @param {string} text Packed as a link carries it. */
const pack = (text) => deflateSync(text, { level: 9 }).toString("base64url");

/** @param {string} entry */
const bundle = (entry) =>
  buildSync({ entryPoints: [entry], bundle: true, minify: true, write: false }).outputFiles[0].text;

/** @type {import("./rows.js").Data} */
const data = {
  comparisons: JSON.parse(read("validation/accuracy.json")),
  explanations: JSON.parse(read("validation/explanations.json")),
  launches: {},
  sources: {},
};
for (const suite of new Set(data.comparisons.map((row) => row.suite))) {
  const folder = join("validation", suite === "core" ? "." : suite);
  for (const line of read(folder, "launches.jsonl").split("\n").filter(Boolean)) {
    const launch = JSON.parse(line);
    const source = `${suite}/${launch.source}`;
    data.sources[source] ??= pack(read(folder, launch.source));
    data.launches[`${suite}/${launch.name}`] = { source, launch: pack(line) };
  }
}

/** The same pages as the lab lists. */
function navigation() {
  const [pages] = read("src/app.rs").match(/const PAGES[^;]*/) ?? [""];
  const links = [...pages.matchAll(/"(.+?)", "(.+?)"/g)].map(([, title, address]) => {
    const here = address === PAGE ? ' aria-current="page"' : "";
    return `<a href="${address.replace(/^#/, "index.html#")}"${here}>${title}</a>`;
  });
  return links.join("");
}

/** @type {Record<string, string>} */
const parts = {
  navigation: navigation(),
  styles: `${read(site, "index.html")
    .match(/<link rel="stylesheet"[^>]*>/g)
    ?.join("")}<style>${bundle("style/accuracy.css")}</style>`,
  data: `<script type="application/json" id="data">${JSON.stringify(data).replaceAll("<", "\\u003c")}</script>`,
  script: `<script type="module">${bundle("accuracy/page.js")}</script>`,
};
const page = read("accuracy/page.html").replace(/<!-- (\w+) -->/g, (_, name) => parts[name]);
writeFileSync(join(site, PAGE), page);

// The built site in Chromium, served from a subfolder by a server that sends no special headers.

import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const root = fileURLToPath(new URL("..", import.meta.url));
const FOLDER = "/some/folder/";

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/**
 * Each server has a port, and so an origin, of its own.
 * @param {(path: string) => Promise<string | Buffer>} read
 */
export async function serve(read) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    try {
      const body = await read(pathname);
      response.writeHead(200, { "content-type": TYPES[extname(pathname)] ?? "text/html" }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(null)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { origin: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() };
}

/** @param {string} path As the browser asks for it. */
export async function readBuilt(path) {
  if (!path.startsWith(FOLDER)) throw new Error(`${path} is outside the site's folder`);
  return readFile(join(root, "dist", path.slice(FOLDER.length), path.endsWith("/") ? "index.html" : ""));
}

export async function startSite() {
  const server = await serve(readBuilt);
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  const base = server.origin + FOLDER;
  return {
    base,
    /**
     * A tab of a fresh browser profile, which notes every error and request.
     * @param {import("playwright-core").BrowserContextOptions} options
     */
    async tab(options = {}) {
      const page = await browser.newPage({
        viewport: { width: 1366, height: 768 },
        baseURL: base,
        ...options,
      });
      /** @type {string[]} */
      const errors = [];
      /** @type {string[]} */
      const requests = [];
      page.setDefaultTimeout(60_000);
      page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      page.context().on("request", (request) => requests.push(request.url()));
      return { page, errors, requests };
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

/**
 * @param {Page | import("playwright-core").FrameLocator} within
 * @param {string} figure
 */
export function ready(within, figure) {
  return within.locator(`[data-figure="${figure}"][data-ready]`).waitFor();
}

/**
 * What the native command prints for a launch file.
 * @param {string} launch
 * @param {string[]} options
 * @returns {{ kernel_cycles: number, warp_instructions: number }}
 */
export function runNatively(launch, ...options) {
  return JSON.parse(printedNatively(launch, "--json", ...options));
}

/**
 * The same, as people read it.
 * @param {string} launch
 * @param {string[]} options
 */
export function printedNatively(launch, ...options) {
  const command = join(root, "target/release/warpscope");
  return execFileSync(command, ["run", "--launch", launch, ...options], { encoding: "utf8" });
}

/** @param {string[]} urls Of the site's files. */
export async function gzippedKilobytes(urls) {
  const files = await Promise.all([...new Set(urls.map((url) => new URL(url).pathname))].map(readBuilt));
  return Math.ceil(files.reduce((sum, file) => sum + gzipSync(file, { level: 9 }).length, 0) / 1000);
}

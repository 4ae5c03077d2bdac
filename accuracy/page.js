// Fills the Accuracy page from its data, for the device named in the address.

import { byId, html } from "./element.js";
import { cyclesPlot, errorPlot } from "./plots.js";
import { percent, rowsOf, signed, SUITES, summary } from "./rows.js";
import { sortableTable } from "./table.js";

/** @typedef {import("./rows.js").Row} Row */

/** So many of the worst launches are listed, even where nothing explains them. */
const WORST_LISTED = 5;

/** @type {import("./rows.js").Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const devices = [...new Set(data.comparisons.map((comparison) => comparison.device))];
const filter = /** @type {HTMLInputElement} */ (byId("filter"));
const fillTable = sortableTable(byId("launches"));

/**
 * @param {string} suite
 * @param {Row[]} all
 */
function card(suite, all) {
  const rows = all.filter((row) => row.suite === suite);
  const heading = html("h3", { class: suite }, SUITES[suite].title);
  if (rows.length === 0) {
    return html("div", { "data-suite": suite }, heading, html("p", {}, "Not measured on this GPU."));
  }
  const { mean, ninetieth } = summary(rows);
  return html(
    "div",
    { "data-suite": suite },
    heading,
    html("p", { class: "mean" }, html("b", {}, percent(mean)), " mean error"),
    html("p", {}, `Of ${rows.length} launches, 9 in 10 are within `, html("b", {}, percent(ninetieth)), "."),
    html("p", { class: "about" }, SUITES[suite].about),
  );
}

/** @param {Row} row */
function miss(row) {
  const name = html("span", { class: row.suite }, html("a", { href: row.link }, row.name));
  const why = row.explanation ?? "The cause has not been found.";
  return html("li", {}, html("b", {}, signed(row.error)), html("p", {}, name, html("br"), why));
}

function show() {
  const asked = new URLSearchParams(location.hash.slice(1)).get("device")?.toLowerCase();
  const device = devices.find((known) => known === asked) ?? devices[0];
  const rows = rowsOf(data, device);
  /** @param {string} id */
  const choice = (id) =>
    html("a", { href: `#device=${id}`, "aria-current": String(id === device) }, id.toUpperCase());
  byId("devices").replaceChildren(...devices.map(choice));
  const [unseen, ...calibration] = Object.keys(SUITES).map((suite) => card(suite, rows));
  byId("unseen").replaceChildren(unseen);
  byId("calibration").replaceChildren(...calibration);
  byId("plots").replaceChildren(cyclesPlot(rows), errorPlot(rows));
  const suites = Object.entries(SUITES).filter(([suite]) => rows.some((row) => row.suite === suite));
  byId("key").replaceChildren(...suites.map(([suite, { title }]) => html("span", { class: suite }, title)));
  byId("worst").replaceChildren(
    ...rows.filter((row, rank) => rank < WORST_LISTED || row.explanation).map(miss),
  );
  filter.oninput = () => {
    const wanted = filter.value.trim().toLowerCase();
    const found = rows.filter((row) => `${row.suite}/${row.name}`.toLowerCase().includes(wanted));
    byId("count").textContent = `${found.length} of ${rows.length} launches on the ${device.toUpperCase()}`;
    fillTable(found);
  };
  filter.dispatchEvent(new Event("input"));
}

addEventListener("hashchange", show);
show();

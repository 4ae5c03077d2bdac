// The table of every launch, which sorts by any column.

import { html } from "./element.js";
import { grouped, signed, simulated, SUITES } from "./rows.js";

/** @typedef {import("./rows.js").Row} Row */
/** @typedef {{ title: string, key: (row: Row) => string | number, cell: (row: Row) => Node | string }} Column */

/** @param {string} stall As Nsight Compute's counters spell it. */
const spaced = (stall) => stall.replaceAll("_", " ");

/** @type {Column[]} */
const COLUMNS = [
  { title: "Launch", key: (row) => row.name, cell: (row) => html("a", { href: row.link }, row.name) },
  {
    title: "Suite",
    key: (row) => row.suite,
    cell: (row) => html("span", { class: row.suite }, SUITES[row.suite].title),
  },
  { title: "Measured", key: (row) => row.measured_cycles, cell: (row) => grouped(row.measured_cycles) },
  { title: "Simulated", key: (row) => row.simulated_cycles, cell: simulated },
  { title: "Error", key: (row) => Math.abs(row.error), cell: (row) => signed(row.error) },
  {
    title: "Leading stall",
    key: (row) => row.measured_stall,
    cell: ({ measured_stall: real, simulated_stall: ours }) =>
      spaced(real) + (real === ours ? "" : ` (simulated: ${spaced(ours)})`),
  },
];

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Returns the function that fills the table.
 * @param {HTMLElement} table
 * @returns {(rows: Row[]) => void}
 */
export function sortableTable(table) {
  /** @type {Row[]} */
  let shown = [];
  let [sorted, direction] = [COLUMNS.findIndex((column) => column.title === "Error"), -1];
  const body = html("tbody");
  const headings = COLUMNS.map((column, index) => {
    const button = html("button", {}, column.title);
    button.addEventListener("click", () => {
      [sorted, direction] = [index, sorted === index ? -direction : 1];
      fill(shown);
    });
    return html("th", { scope: "col" }, button);
  });
  table.append(html("thead", {}, html("tr", {}, ...headings)), body);

  /** @param {Row[]} rows */
  function fill(rows) {
    shown = rows;
    const { key } = COLUMNS[sorted];
    const ordered = rows.toSorted((first, second) => {
      const [a, b] = [key(first), key(second)];
      return direction * (typeof a === "number" ? a - Number(b) : collator.compare(a, String(b)));
    });
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[sorted].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    body.replaceChildren(
      ...ordered.map((row) => html("tr", {}, ...COLUMNS.map(({ cell }) => html("td", {}, cell(row))))),
    );
  }
  return fill;
}

// Every launch as a point: simulated against measured cycles, and the error that is too small to see there.

import { svg } from "./element.js";
import { grouped, signed, simulated } from "./rows.js";

/** @typedef {import("./rows.js").Row} Row */
/** @typedef {{ least: number, most: number, title: string, ticks: [value: number, label: string][] }} Axis */

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [440, 410, 48, 420, 28, 366];
/** Larger errors are drawn at the edge. */
const WIDEST_ERROR = 0.5;

/**
 * In powers of ten.
 * @param {Row[]} rows
 * @param {string} title
 * @returns {Axis}
 */
function cycleAxis(rows, title) {
  const powers = rows.flatMap((row) => [row.measured_cycles, row.simulated_cycles]).map(Math.log10);
  const [least, most] = [Math.floor(Math.min(...powers)), Math.floor(Math.max(...powers)) + 1];
  const label = new Intl.NumberFormat("en-US", { notation: "compact" }).format;
  const ticks = Array.from({ length: most - least + 1 }, (_, step) => least + step);
  return { least, most, title, ticks: ticks.map((power) => [power, label(10 ** power)]) };
}

/** @param {Row[]} rows */
export function cyclesPlot(rows) {
  const up = cycleAxis(rows, "Simulated cycles");
  return plot(rows, up, (row) => Math.log10(row.simulated_cycles), [up.least, up.most]);
}

/** @param {Row[]} rows */
export function errorPlot(rows) {
  /** @type {Axis["ticks"]} */
  const ticks = [
    [-WIDEST_ERROR, "≤−50%"],
    [-0.25, "−25%"],
    [-0.1, "−10%"],
    [0, "0"],
    [0.1, "+10%"],
    [0.25, "+25%"],
    [WIDEST_ERROR, "≥+50%"],
  ];
  const up = {
    least: -WIDEST_ERROR,
    most: WIDEST_ERROR,
    title: "Error (above 0: too many cycles simulated)",
    ticks,
  };
  return plot(rows, up, (row) => Math.max(-WIDEST_ERROR, Math.min(row.error, WIDEST_ERROR)), [0, 0]);
}

/**
 * @param {Row[]} rows
 * @param {Axis} up
 * @param {(row: Row) => number} height
 * @param {[number, number]} perfect The heights at which the line of no error starts and ends.
 */
function plot(rows, up, height, perfect) {
  const across = cycleAxis(rows, "Measured cycles");
  /** @type {(axis: Axis, from: number, to: number) => (value: number) => number} */
  const scale = (axis, from, to) => (value) =>
    from + ((to - from) * (value - axis.least)) / (axis.most - axis.least);
  const [x, y] = [scale(across, LEFT, RIGHT), scale(up, BOTTOM, TOP)];
  /** @param {Row} row */
  const point = (row) => {
    const [cx, cy] = [x(Math.log10(row.measured_cycles)), y(height(row))];
    const mark =
      row.suite === "unseen"
        ? svg("path", { d: `M${cx} ${cy - 5.5}l5.5 5.5-5.5 5.5-5.5-5.5z` })
        : svg("circle", { cx, cy, r: 2.8 });
    const cycles = `${grouped(row.measured_cycles)} measured, ${simulated(row)} simulated`;
    const tip = svg("title", {}, `${row.name}: ${cycles} (${signed(row.error)})`);
    // The table has the same links for the keyboard.
    return svg("a", { href: row.link, class: row.suite, tabindex: -1 }, tip, mark);
  };
  const unseenOnTop = rows.toSorted((a, b) => Number(a.suite === "unseen") - Number(b.suite === "unseen"));
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": "true" },
    ...across.ticks.flatMap(([value, label]) => [
      svg("path", { class: "rule", d: `M${x(value)} ${TOP}V${BOTTOM}` }),
      svg("text", { x: x(value), y: BOTTOM + 17, "text-anchor": "middle" }, label),
    ]),
    ...up.ticks.flatMap(([value, label]) => [
      svg("path", { class: "rule", d: `M${LEFT} ${y(value)}H${RIGHT}` }),
      svg("text", { x: LEFT - 7, y: y(value) + 4, "text-anchor": "end" }, label),
    ]),
    svg("text", { class: "axis", x: RIGHT, y: HEIGHT - 6, "text-anchor": "end" }, across.title),
    svg("text", { class: "axis", x: LEFT, y: 14 }, up.title),
    svg("path", { class: "perfect", d: `M${LEFT} ${y(perfect[0])}L${RIGHT} ${y(perfect[1])}` }),
    ...unseenOnTop.map(point),
  );
}

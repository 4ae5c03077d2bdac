// The measured launches as the page uses them, and the figures that sum them up.

/**
 * A row of validation/accuracy.json.
 * @typedef {object} Comparison
 * @property {string} suite
 * @property {string} device
 * @property {string} name
 * @property {number} measured_cycles
 * @property {number} simulated_cycles
 * @property {boolean} estimated Whether the simulated cycles are extrapolated from a sample.
 * @property {string} measured_stall
 * @property {string} simulated_stall
 */

/**
 * Launches and explanations are keyed by "suite/name". Launches and sources are packed for a link.
 * @typedef {object} Data
 * @property {Comparison[]} comparisons
 * @property {Record<string, string>} explanations
 * @property {Record<string, { source: string, launch: string }>} launches
 * @property {Record<string, string>} sources
 */

/** @typedef {Comparison & { error: number, link: string, explanation?: string }} Row */

/** @type {Record<string, { title: string, about: string }>} */
export const SUITES = {
  unseen: { title: "Unseen kernels", about: "Predicted first, and only then measured." },
  core: { title: "Core", about: "Classic kernels at many sizes and block shapes." },
  workloads: { title: "Workloads", about: "Everyday kernels: images, algebra, learning." },
  probes: { title: "Probes", about: "Microbenchmarks, each of one mechanism." },
};

/**
 * @param {Data} data
 * @param {string} device
 * @returns {Row[]} The worst first.
 */
export function rowsOf({ comparisons, explanations, launches, sources }, device) {
  const rows = comparisons
    .filter((comparison) => comparison.device === device)
    .map((comparison) => {
      const key = `${comparison.suite}/${comparison.name}`;
      const { source, launch } = launches[key];
      return {
        ...comparison,
        error: comparison.simulated_cycles / comparison.measured_cycles - 1,
        link: `index.html#v=1&device=${device}&launch=${launch}&source=${sources[source]}`,
        explanation: explanations[key],
      };
    });
  return rows.sort((a, b) => Math.abs(b.error) - Math.abs(a.error));
}

/**
 * Of the errors' sizes.
 * @param {Row[]} rows At least one.
 */
export function summary(rows) {
  const sizes = rows.map((row) => Math.abs(row.error)).sort((a, b) => a - b);
  const mean = sizes.reduce((sum, size) => sum + size) / sizes.length;
  return { mean, ninetieth: sizes[Math.ceil((9 * sizes.length) / 10) - 1] };
}

/** @param {number} share */
export const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** @param {number} share */
export const signed = (share) => (share < 0 ? "−" : "+") + percent(Math.abs(share));

/** @param {number} count */
export const grouped = (count) => count.toLocaleString("en-US");

/** @param {Row} row */
export const simulated = (row) => (row.estimated ? "≈ " : "") + grouped(row.simulated_cycles);

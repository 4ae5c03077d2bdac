// Starts the smallest build of the page that has the figure in the link.

const SIMULATION_FIGURES = ["grid", "chip", "sm", "timeline", "occupancy"];
const CALCULATOR_KEYS = ["static", "barriers", "optin", "carveout", "log", "entry"];

function buildNeeded() {
  const keys = new URLSearchParams(location.hash.slice(1));
  const figure = keys.get("figure") ?? "";
  if (CALCULATOR_KEYS.some((key) => keys.has(key))) return "lab";
  const plain = [...keys.keys()].every((key) => !/example|source/i.test(key));
  if (figure === "occupancy" && plain) return "calculator";
  return SIMULATION_FIGURES.includes(figure) ? "simulation" : "lab";
}

const build = buildNeeded();
addEventListener("hashchange", (event) => {
  if (buildNeeded() === build) return;
  event.stopImmediatePropagation();
  location.reload();
});

const name = document.getElementById("builds")?.dataset[build];
const { default: start } = await import(`./${name}.js`);
await start({ module_or_path: `${name}_bg.wasm` });

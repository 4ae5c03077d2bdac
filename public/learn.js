// What the course's pages do without WebAssembly: progress, a figure's presets and the glossary's search.

const READ = "warpscope.read.";

/**
 * Where storage is blocked or full, progress is not kept.
 * @param {(storage: Storage) => void} use
 */
function withStorage(use) {
  try {
    use(localStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

/** A lesson counts as read once its end has been in view. */
function keepProgress() {
  const end = document.querySelector("[data-finishes]");
  if (!end) return;
  const key = READ + end.getAttribute("data-finishes");
  new IntersectionObserver((entries) => {
    if (entries.some((entry) => entry.isIntersecting)) withStorage((storage) => storage.setItem(key, "1"));
  }).observe(end);
}

function showProgress() {
  for (const item of document.querySelectorAll("[data-lesson]")) {
    withStorage((storage) => {
      const unread = !storage.getItem(READ + item.getAttribute("data-lesson"));
      item.querySelector("small")?.toggleAttribute("hidden", unread);
    });
  }
}

/** @param {Element} figure */
function offerPresets(figure) {
  const place = figure.querySelector("[data-link]");
  const buttons = figure.querySelector(".presets")?.querySelectorAll("button") ?? [];
  for (const button of buttons) {
    button.addEventListener("click", () => {
      buttons.forEach((other) => other.setAttribute("aria-pressed", String(other === button)));
      place?.setAttribute("data-link", button.value);
      place?.dispatchEvent(new Event("relink", { bubbles: true }));
    });
  }
}

/** @param {HTMLElement} search */
function offerSearch(search) {
  const entries = [...document.querySelectorAll(".glossary > div")];
  const [input, output] = [search.querySelector("input"), search.querySelector("output")];
  if (!input || !output) return;
  search.hidden = false;
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().match(/\S+/g) ?? [];
    const found = entries.filter((entry) => {
      const text = [...entry.querySelectorAll("dt, p")].map((part) => part.textContent).join(" ");
      return words.every((word) => text.toLowerCase().includes(word));
    });
    entries.forEach((entry) => entry.toggleAttribute("hidden", !found.includes(entry)));
    output.value = words.length > 0 ? `${found.length} of ${entries.length} terms` : "";
  });
}

keepProgress();
showProgress();
// The back button restores the contents page without running this again.
addEventListener("pageshow", showProgress);
document.querySelectorAll("figure.live").forEach(offerPresets);
document.querySelectorAll("search").forEach(offerSearch);

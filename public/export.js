// Saves files for the Export dialog (src/ui/export.rs), and turns what is on the page into PNG and SVG.

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = 12;
const PIXEL_RATIO = 2;
const PAINT = ["fill", "stroke"].flatMap((name) => [name, `${name}-opacity`]);
const TYPE = ["font-family", "font-size", "font-weight"];
const SHAPE = ["stroke-width", "stroke-dasharray", "vector-effect", "opacity", "text-anchor"];
const CHART_STYLES = [...PAINT, ...TYPE, ...SHAPE, "dominant-baseline", "paint-order"];

/**
 * @param {string} file
 * @param {Blob} contents
 */
function save(file, contents) {
  const link = Object.assign(document.createElement("a"), { download: file });
  link.href = URL.createObjectURL(contents);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const figures = () =>
  [...document.querySelectorAll("[data-figure]")].filter((figure) => figure.getClientRects().length > 0);

/** @param {string} name */
const figureNamed = (name) =>
  figures().find((it) => it.getAttribute("data-figure") === name) ?? document.body;

/** Icons are SVG too, but small. @param {Element} figure */
const chartsIn = (figure) => [...figure.querySelectorAll("svg")].filter((svg) => svg.clientWidth > 100);

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function svgElement(name, attributes, ...children) {
  const element = document.createElementNS(SVG, name);
  Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, String(value)));
  element.append(...children);
  return element;
}

/**
 * A deep copy, in which `finish` sees each element beside its original.
 * @param {Element} original
 * @param {(copy: HTMLElement, original: Element) => void} finish
 */
function copyOf(original, finish) {
  const copy = /** @type {HTMLElement} */ (original.cloneNode(true));
  const [copies, originals] = [copy, original].map((root) => [root, ...root.querySelectorAll("*")]);
  copies.forEach((element, at) => finish(/** @type {HTMLElement} */ (element), originals[at]));
  return copy;
}

/**
 * Writes into the copy what markup does not hold: pixels, chosen values and scrolling.
 * @param {HTMLElement} copy
 * @param {Element} original
 */
function keepState(copy, original) {
  if (original instanceof HTMLCanvasElement) {
    const image = Object.assign(new Image(), { src: original.toDataURL() });
    image.style.cssText = `position:absolute;width:${original.clientWidth}px`;
    copy.replaceWith(image);
  }
  if (original instanceof HTMLInputElement) copy.setAttribute("value", original.value);
  if (original instanceof HTMLOptionElement) copy.toggleAttribute("selected", original.selected);
  if (original.parentElement?.scrollTop) {
    copy.style.transform = `translateY(${-original.parentElement.scrollTop}px)`;
  }
}

/**
 * The browser draws a copy of the figure, under the page's own styles and at the window's width.
 * @param {Element} figure
 */
async function picture(figure) {
  const { width, height } = figure.getBoundingClientRect();
  let copy = copyOf(figure, keepState);
  copy.style.cssText += `;position:fixed;inset:${MARGIN}px auto auto ${MARGIN}px;margin:0;width:${width}px;height:${height}px`;
  for (let parent = figure.parentElement; parent; parent = parent.parentElement) {
    const wrapper = /** @type {HTMLElement} */ (parent.cloneNode());
    wrapper.style.display = "contents";
    wrapper.append(copy);
    copy = wrapper;
  }
  // The parsed rules will not do: they lose any shorthand that uses a variable and is partly overridden.
  const text = async (/** @type {CSSStyleSheet} */ sheet) =>
    sheet.href ? (await fetch(sheet.href)).text() : (sheet.ownerNode?.textContent ?? "");
  const rules = await Promise.all([...document.styleSheets].map(text));
  const { backgroundColor } = getComputedStyle(document.body);
  const chosen = document.documentElement.dataset.theme ?? "";
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const size = { width: Math.max(innerWidth, width + 2 * MARGIN), height: height + 2 * MARGIN };
  const svg = svgElement(
    "svg",
    { ...size, "data-theme": ["light", "dark"].includes(chosen) ? chosen : system },
    svgElement(
      "style",
      {},
      ...rules,
      "*{content-visibility:visible!important;scrollbar-width:none!important}",
    ),
    svgElement("rect", { ...size, fill: backgroundColor }),
    svgElement("foreignObject", size, copy),
  );
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
  await image.decode();
  const canvas = new OffscreenCanvas(PIXEL_RATIO * (width + 2 * MARGIN), PIXEL_RATIO * size.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, PIXEL_RATIO * size.width, PIXEL_RATIO * size.height);
  return canvas.convertToBlob();
}

/**
 * @param {Element} like It lends its type and colour.
 * @param {string} text
 * @param {Record<string, string | number>} place
 */
function label(like, text, place) {
  const style = getComputedStyle(like);
  const type = Object.fromEntries(TYPE.map((name) => [name, style.getPropertyValue(name)]));
  return svgElement("text", { ...place, ...type, fill: style.color, "dominant-baseline": "central" }, text);
}

/**
 * Each line of the words around the charts, where it stands on the page.
 * @param {Element} figure
 */
function* captions(figure) {
  const walker = document.createTreeWalker(figure, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode());) {
    const parent = node.parentElement;
    if (!parent?.checkVisibility() || parent.closest("svg, select, button")) continue;
    /** @type {Map<number, { x: number, words: string[] }>} */
    const lines = new Map();
    for (const { 0: word, index } of (node.textContent ?? "").matchAll(/\S+/g)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      const { x, y, height } = range.getBoundingClientRect();
      const line = lines.get(y + height / 2) ?? { x, words: [] };
      lines.set(y + height / 2, { ...line, words: [...line.words, word] });
    }
    for (const [y, { x, words }] of lines) yield label(parent, words.join(" "), { x, y });
  }
}

/**
 * The figure's charts and captions, in a file that needs no style sheet.
 * @param {Element} figure
 */
function drawing(figure) {
  const standAlone = (/** @type {SVGElement} */ chart) => {
    const copy = copyOf(chart, (copy, original) => {
      const style = getComputedStyle(original);
      CHART_STYLES.forEach((name) => copy.style.setProperty(name, style.getPropertyValue(name)));
    });
    const { x, y, width, height } = chart.getBoundingClientRect();
    Object.entries({ x, y, width, height, overflow: "visible" }).forEach(([key, value]) =>
      copy.setAttribute(key, String(value)),
    );
    return copy;
  };
  const typed = (/** @type {HTMLInputElement} */ input) => {
    const { right, y, height } = input.getBoundingClientRect();
    return label(input, input.value, { x: right, y: y + height / 2, "text-anchor": "end" });
  };
  const box = figure.getBoundingClientRect();
  const [x, y] = [box.x - MARGIN, box.y - MARGIN];
  const [width, height] = [box.width + 2 * MARGIN, box.height + 2 * MARGIN];
  const svg = svgElement(
    "svg",
    { width, height, viewBox: `${x} ${y} ${width} ${height}` },
    svgElement("rect", { x, y, width, height, fill: getComputedStyle(document.body).backgroundColor }),
    ...chartsIn(figure).map(standAlone),
    ...captions(figure),
    ...[...figure.querySelectorAll("input")].filter((input) => input.type === "number").map(typed),
  );
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

Object.assign(globalThis, {
  warpscopeExport: {
    shownFigures: () => [...new Set(figures().map((figure) => figure.getAttribute("data-figure")))],
    /** @type {(name: string) => boolean} */
    hasCharts: (name) => !figureNamed(name).querySelector("canvas") && chartsIn(figureNamed(name)).length > 0,
    /** @type {(file: string, name: string, onFailure: () => void) => Promise<void>} */
    savePicture: (file, name, onFailure) =>
      picture(figureNamed(name)).then((png) => save(file, png), onFailure),
    /** @type {(file: string, name: string) => void} */
    saveCharts: (file, name) => save(file, drawing(figureNamed(name))),
    /** @type {(file: string, text: string) => void} */
    saveText: (file, text) => save(file, new Blob([text])),
  },
});

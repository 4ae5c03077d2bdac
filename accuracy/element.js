// Builds elements from data, which stays text.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {(tag: string, attributes?: Attributes, ...children: (Node | string)[]) => Element} Maker */

/**
 * @param {string} namespace
 * @returns {Maker}
 */
function maker(namespace) {
  return (tag, attributes = {}, ...children) => {
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    element.append(...children);
    return element;
  };
}

export const html = maker("http://www.w3.org/1999/xhtml");
export const svg = maker("http://www.w3.org/2000/svg");

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

// Changing what is on the page.

/** @type {(root: Element, selector: string) => (HTMLElement | SVGElement)[]} */
export const all = (root, selector) => /** @type {any} */ ([...root.querySelectorAll(selector)]);

/**
 * Make `node`'s children look like `wanted`'s, keeping the nodes, and so the focus and the pointer.
 * @param {Node} node
 * @param {Node} wanted
 */
function morph(node, wanted) {
  const parts = [...wanted.childNodes];
  for (const [k, part] of parts.entries()) {
    const old = node.childNodes[k];
    if (!old) node.appendChild(part);
    else if (old.nodeName !== part.nodeName) old.replaceWith(part);
    else if (old instanceof Element && part instanceof Element) {
      const value = "value" in part ? part.value : undefined;
      for (const name of old.getAttributeNames())
        if (!part.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of part.attributes)
        if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      morph(old, part);
      if (old.matches("[data-do]") && "value" in old) old.value = value;
    } else if (old.nodeValue !== part.nodeValue) old.nodeValue = part.nodeValue;
  }
  while (node.childNodes.length > parts.length) node.lastChild?.remove();
}

/** @type {(node: Element, html: string) => void} */
export function update(node, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morph(node, template.content);
}

/** The still picture just before a widget stands in for it only while it is not running. */
export function removeStill(/** @type {Element} */ el) {
  for (
    let at = /** @type {Element | null} */ (el), k = 0;
    at && k < 9;
    at = at.parentElement, k++
  ) {
    const still = at.previousElementSibling?.querySelector(".sl-still");
    if (still) return still.remove();
  }
}

/** Between a plot's own units, its pixels, and the pointer. @param {Element} inside */
export function scalesOf(inside) {
  const svg = /** @type {SVGSVGElement} */ (inside.closest("[data-box]"));
  const [left, top, right, bottom, x0, x1, y0, y1] = String(svg.dataset.box).split(" ").map(Number);
  /** @type {(share: number) => number} */
  const within = (share) => Math.min(Math.max(share, 0), 1);
  return {
    /** @type {(x: number, y: number) => string} */
    pixels: (x, y) =>
      `${left + ((x - x0) / (x1 - x0)) * (right - left)},${Math.max(bottom - ((y - y0) / (y1 - y0)) * (bottom - top), -1e4)}`,
    /** The place at these shares of the way across and up. @type {(a: number, b: number) => number[]} */
    place: (a, b) => [x0 + within(a) * (x1 - x0), y0 + within(b) * (y1 - y0)],
    /** The shares at some pixels. @type {(x: number, y: number) => [number, number]} */
    shares: (x, y) => [(x - left) / (right - left), (bottom - y) / (bottom - top)],
    /** The pixels under the pointer. @type {(event: MouseEvent) => [number, number]} */
    under(event) {
      const seen = svg.getBoundingClientRect();
      const size = svg.viewBox.baseVal.width / seen.width;
      return [(event.clientX - seen.left) * size, (event.clientY - seen.top) * size];
    },
  };
}

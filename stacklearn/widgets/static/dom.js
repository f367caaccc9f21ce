// Changing what is on the page.

/** @type {(root: Element, selector: string) => (HTMLElement | SVGElement)[]} */
export const all = (root, selector) => /** @type {any} */ ([...root.querySelectorAll(selector)]);

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const reducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/**
 * A number as Python's `formatting.number` writes it.
 * @type {(value: number, decimals: number) => string}
 */
export function fixed(value, decimals) {
  const [whole, fraction] = Math.abs(value).toFixed(decimals).split(".");
  const sign = Number(value.toFixed(decimals)) < 0 ? "−" : "";
  const grouped = sign + whole.replace(/\B(?=(\d{3})+$)/g, ",");
  return fraction ? `${grouped}.${fraction}` : grouped;
}

/**
 * Set the text of all that match. In an element's `data-words`, the text takes the place of "#".
 * @type {(root: Element, selector: string, text: string) => void}
 */
export function write(root, selector, text) {
  for (const element of all(root, selector)) {
    element.textContent = element.dataset.words?.replace("#", () => text) ?? text;
  }
}

/**
 * Make `node`'s children look like `wanted`'s, keeping the nodes, and so the focus and the pointer.
 * @type {(node: Node, wanted: Node) => void}
 */
function morph(node, wanted) {
  const parts = [...wanted.childNodes];
  for (const [k, part] of parts.entries()) {
    const old = node.childNodes[k];
    if (!old) {
      node.appendChild(part);
    } else if (old.nodeName !== part.nodeName) {
      old.replaceWith(part);
    } else if (old instanceof Element && part instanceof Element) {
      copyAttributes(old, part);
      morph(old, part);
    } else if (old.nodeValue !== part.nodeValue) {
      old.nodeValue = part.nodeValue;
    }
  }
  while (node.childNodes.length > parts.length) node.lastChild?.remove();
}

/** @type {(element: Element, wanted: Element) => void} */
function copyAttributes(element, wanted) {
  for (const name of element.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) element.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}

/**
 * Show this HTML. Fields and menus go back to what it says, whatever was typed or chosen in them.
 * @type {(node: Element, html: string) => void}
 */
export function update(node, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morph(node, template.content);
  for (const option of node.querySelectorAll("option")) option.selected = option.defaultSelected;
  for (const input of node.querySelectorAll("input")) {
    if (input.type === "checkbox") input.checked = input.defaultChecked;
    else if (input.type !== "range") input.value = input.defaultValue;
  }
}

/** Between a plot's own units, its pixels, and the pointer. @param {Element} inside */
export function scalesOf(inside) {
  const svg = /** @type {SVGSVGElement} */ (inside.closest("[data-box]"));
  const [left, top, right, bottom, x0, x1, y0, y1] = String(svg.dataset.box).split(" ").map(Number);
  return {
    /** @type {(x: number, y: number) => string} */
    pixels(x, y) {
      const across = left + ((x - x0) / (x1 - x0)) * (right - left);
      const down = bottom - ((y - y0) / (y1 - y0)) * (bottom - top);
      return `${across.toFixed(1)},${clamp(down, -1e4, 1e4).toFixed(1)}`;
    },
    /** The place at these shares of the way across and up. @type {(shares: number[]) => number[]} */
    place: ([across, up]) => [
      x0 + clamp(across, 0, 1) * (x1 - x0),
      y0 + clamp(up, 0, 1) * (y1 - y0),
    ],
    /** The shares at some pixels. @type {(x: number, y: number) => number[]} */
    shares: (x, y) => [(x - left) / (right - left), (bottom - y) / (bottom - top)],
    /** The pixels under the pointer. @type {(event: MouseEvent) => [number, number]} */
    under(event) {
      const seen = svg.getBoundingClientRect();
      const size = svg.viewBox.baseVal.width / seen.width;
      return [(event.clientX - seen.left) * size, (event.clientY - seen.top) * size];
    },
    /** Give the axes new ends. @type {(x: number[], y: number[]) => void} */
    rescale(x, y) {
      svg.dataset.box = [left, top, right, bottom, ...x, ...y].join(" ");
    },
  };
}

/** Move a mark to a place in its plot. @type {(mark: Element, x: number, y: number) => void} */
export function put(mark, x, y) {
  mark.setAttribute("transform", `translate(${scalesOf(mark).pixels(x, y)})`);
}

/** @type {(element: Element) => number[]} */
export function centreOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

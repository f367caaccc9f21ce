// Shows frames that Python made, and reports the pointer and the keys. It also runs saved pages.

/**
 * The traits of `Stage` in stage.py. A saved page has the same ones, and no Python to send to.
 * @typedef {object} Model
 * @property {(name: string) => any} get
 * @property {(name: string, value: any) => void} set
 * @property {(event: string, listener: (message?: any) => void) => void} on
 * @property {(message: object) => void} send
 * @property {() => void} save_changes
 */

const PLAY_MS = 3000;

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
      if (old.matches("select, input") && "value" in old) old.value = value;
    } else old.nodeValue = part.nodeValue;
  }
  while (node.childNodes.length > parts.length) node.lastChild?.remove();
}

/** @type {(node: Element, html: string) => void} */
function update(node, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morph(node, template.content);
}

/** The still picture just before this widget stands in for it only while it is not running. */
function hideStill(/** @type {Element} */ el) {
  for (
    let at = /** @type {Element | null} */ (el), k = 0;
    at && k < 9;
    at = at.parentElement, k++
  ) {
    const still = at.previousElementSibling?.querySelector(".sl-still");
    if (still) return still.remove();
  }
}

/** @param {{ model: Model, el: HTMLElement }} widget */
function render({ model, el }) {
  el.classList.add("sl");
  el.innerHTML = '<div></div><p class="sl-warning" role="alert"></p><div></div>';
  const [controls, message, picture] = el.children;
  let timer = 0;
  let shown = 0;

  function draw() {
    const step = model.get("step");
    const frame = model.get("frames")[step];
    const slider = controls.querySelector("input[data-step]");
    const counter = controls.querySelector("output");
    if (slider instanceof HTMLInputElement && counter) {
      slider.value = step;
      counter.textContent = counter.dataset.of?.replace("#", step) ?? "";
    }
    controls.querySelector("[data-play]")?.setAttribute("aria-pressed", String(timer !== 0));
    picture.classList.toggle("sl-stale", !frame);
    if (!frame) return;
    if (step === shown) update(picture, frame);
    else picture.innerHTML = frame;
    shown = step;
  }

  /** @param {number} step @param {boolean} playing */
  function go(step, playing = false) {
    const last = model.get("count");
    const next = Math.min(Math.max(step, 1), last);
    clearTimeout(timer);
    timer = playing && next < last ? window.setTimeout(() => go(next + 1, true), PLAY_MS) : 0;
    if (next === model.get("step")) return draw();
    model.set("step", next);
    model.save_changes();
  }

  /** @param {Event} event */
  function act({ type, target }) {
    const control = target instanceof Element && target.closest("button, input, select");
    if (!(control instanceof HTMLElement && "value" in control)) return;
    const { dataset, value } = control;
    const step = model.get("step");
    if ((type === "click") !== control.matches("button")) return;
    if ("move" in dataset) go(step + Number(dataset.move));
    else if ("play" in dataset) go(!timer && step === model.get("count") ? 1 : step, !timer);
    else if ("step" in dataset) go(Number(value));
    else if (dataset.do && type !== "input")
      model.send({ do: dataset.do, value, about: dataset.about });
  }

  function drawAll() {
    update(controls, model.get("controls"));
    message.textContent = model.get("message");
    draw();
  }

  for (const type of ["click", "input", "change"]) el.addEventListener(type, act);
  for (const name of ["step", "frames"]) model.on(`change:${name}`, draw);
  for (const name of ["controls", "message"]) model.on(`change:${name}`, drawAll);
  drawAll();
  const appearing = new ResizeObserver(() => hideStill(el));
  appearing.observe(el);
  return () => {
    clearTimeout(timer);
    appearing.disconnect();
  };
}

/** Run a saved page, whose frames stand in the page itself. @param {Record<string, any>} state */
export function showSaved(state) {
  const [el, steps] = ["stage", "steps"].map((id) => document.getElementById(id));
  if (!el || !steps) return;
  const changes = new EventTarget();
  state.frames = ["", ...[...steps.children].map((section) => section.innerHTML)];
  steps.hidden = true;
  /** @type {Model} */
  const model = {
    get: (name) => state[name],
    set(name, value) {
      state[name] = value;
      changes.dispatchEvent(new Event(`change:${name}`));
    },
    on: (event, listener) => changes.addEventListener(event, listener),
    send() {},
    save_changes() {},
  };
  render({ model, el });
}

export default { render };

// Runs a widget in a saved page, where a plain object stands in for Python.
import { clamp } from "./dom.js";
import { render } from "./stage.js";

/**
 * The frames stand in the page. If it is `alone` there, the address can name a step: #step=9.
 * @type {(holder: Element, state: Record<string, any>, alone: boolean) => void}
 */
export function showSaved(holder, state, alone) {
  const [el, sections] = /** @type {HTMLElement[]} */ ([...holder.children]);
  const events = new EventTarget();
  state.frames = ["", ...[...sections.children].map((section) => section.innerHTML)];
  holder.classList.add("sl-running");
  /** @type {import("./kernel.js").Model} */
  const model = {
    get: (name) => state[name],
    set(name, value) {
      if (state[name] === value) return;
      state[name] = value;
      events.dispatchEvent(new Event(`change:${name}`));
    },
    on: (event, listener) => events.addEventListener(event, listener),
    send() {
      if (followsAddress()) history.replaceState(null, "", `#step=${state.step}`);
      queueMicrotask(() => events.dispatchEvent(new Event("change:answered")));
    },
  };
  const followsAddress = () => alone && el.querySelector("[data-step]");
  function readAddress() {
    const step = Number(location.hash.match(/step=(\d+)/)?.[1] ?? 1);
    model.set("step", clamp(step, 1, state.count));
  }

  render({ model, el });
  // After Back, a browser puts its own remembered values into the controls.
  addEventListener("pageshow", () => {
    setTimeout(() => events.dispatchEvent(new Event("change:controls")));
  });
  if (alone) el.focus({ preventScroll: true });
  if (followsAddress()) {
    addEventListener("hashchange", readAddress);
    readAddress();
  }
}

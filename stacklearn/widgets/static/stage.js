// Shows frames that Python made, and reports the pointer and the keys. It also runs saved pages.
import { all, removeStill, update } from "./dom.js";
import { followHand } from "./hand.js";
import { paint } from "./paint.js";
import { moved } from "./sum.js";

/**
 * The traits of `Stage` in stage.py. A saved page has the same ones, and no Python to send to.
 * @typedef {object} Model
 * @property {(name: string) => any} get
 * @property {(name: string, value: any) => void} set
 * @property {(event: string, listener: (message?: any) => void) => void} on
 * @property {(message: object) => void} send
 * @property {() => void} save_changes
 */

const [PLAY_MS, GLIDE_MS, PATIENCE_MS] = [3000, 700, 2500];
/** @type {Record<string, number>} */
const KEYS = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1 };

/** Two requests are in flight at a time, since TCP can hold back Python's short "done" for 40 ms.
 * Of those that wait to move a point, the latest wins.
 * @type {(model: Model, late: (yes: boolean) => void) => (action: string, value: any, about?: any) => void} */
function asker(model, late) {
  /** @type {{ do: string, value: any, about: any }[]} */
  const queue = [];
  let [timer, flying] = [0, 0];
  function watch() {
    clearTimeout(timer);
    late(false);
    if (flying) timer = window.setTimeout(() => late(true), PATIENCE_MS);
  }
  model.on("msg:custom", () => {
    const next = queue.shift();
    if (next) model.send(next);
    else flying = Math.max(flying - 1, 0);
    watch();
  });
  return (action, value, about) => {
    const [asked, last] = [{ do: action, value, about }, queue.at(-1)];
    if (/move|drop/.test(String(last?.do)) && /move|drop/.test(action) && last?.about === about)
      queue.pop();
    if (flying === 2) return void queue.push(asked);
    if (++flying === 1) watch(); // first, because sending to a dead kernel throws
    model.send(asked);
  };
}

/** Or leave it. A playground takes its controls along, and scrolls. @param {HTMLElement | null} part */
function fillScreen(part) {
  const box = /** @type {HTMLElement} */ (part?.closest(".sl"));
  box.style.setProperty("--sl-zoom", String(Math.max(screen.width / 1120, 1)));
  document.fullscreenElement === box ? document.exitFullscreen() : box.requestFullscreen?.();
}

/** @param {{ model: Model, el: HTMLElement }} widget */
function render({ model, el }) {
  el.classList.add("sl");
  el.lang = model.get("language");
  el.tabIndex = -1;
  el.dataset.lmSuppressShortcuts = "true";
  el.innerHTML =
    '<div class="sl-inside"><div></div><p class="sl-warning" role="alert"></p><p class="sl-warning sl-waiting" hidden></p><div></div></div>';
  const inside = /** @type {HTMLElement} */ (el.firstChild);
  const [controls, message, waiting, picture] = /** @type {HTMLElement[]} */ ([...inside.children]);
  const ask = asker(model, (late) => waiting.toggleAttribute("hidden", !late));
  const hand = { weights: /** @type {number[]} */ ([]), active: -1, star: [0.5, 0.5] };
  /** @type {any} */
  let mix = null;
  let [timer, glide, saving, shown, html, revealed] = [0, 0, 0, 0, "", false];
  const steps = () => controls.querySelector("[data-step]");

  /** @type {(name: string, value: any) => void} */
  function set(name, value) {
    model.set(name, value);
    clearTimeout(saving);
    saving = window.setTimeout(() => model.save_changes(), 40);
  }

  function draw() {
    const [step, showing] = [model.get("step"), model.get("showing")];
    const frame = model.get("frames")[step];
    picture.classList.toggle("sl-stale", !frame);
    if (frame && frame !== html) {
      const stepped = step !== shown && steps();
      const focused = picture.contains(document.activeElement);
      if (stepped) picture.innerHTML = frame;
      else update(picture, frame);
      if (stepped && focused) el.focus({ preventScroll: true });
      [shown, html, mix] = [
        step,
        frame,
        JSON.parse(all(picture, "[data-mix]")[0]?.dataset.mix ?? "null"),
      ];
      if (stepped || hand.active < 0) hand.active = mix?.active ?? -1;
    }
    Object.assign(steps() ?? {}, { value: step });
    for (const counter of all(controls, "output"))
      counter.textContent = String(counter.dataset.words).replace("#", step);
    for (const part of all(el, "[data-part]"))
      part.toggleAttribute("hidden", !showing.includes(part.dataset.part));
    for (const button of all(controls, "[data-toggle]"))
      button.ariaPressed = String(showing.includes(button.dataset.toggle));
    for (const button of all(controls, "[data-swap]")) button.ariaPressed = String(step === 2);
    for (const button of all(controls, "[data-play]")) button.dataset.play = timer ? "on" : "";
    el.classList.toggle(
      "sl-guessing",
      showing.includes("guess") && !revealed && !!picture.querySelector(".sl-guess"),
    );
    repaint();
    keepUnderHand();
    fitScreen();
  }

  function repaint() {
    if (!mix) return;
    hand.weights =
      model.get("dialled").length === mix.start.length ? model.get("dialled") : mix.start;
    paint(/** @type {HTMLElement} */ (picture.firstElementChild), mix, hand);
  }

  function fitScreen() {
    inside.style.zoom = "";
    if (document.fullscreenElement === el)
      inside.style.zoom = String(
        Math.min(innerWidth / 1070, innerHeight / Math.max(inside.offsetHeight + 16, 560)),
      );
  }

  /** @param {number} step @param {boolean} playing */
  function go(step, playing = false) {
    const last = model.get("count");
    const next = Math.min(Math.max(step, 1), last);
    clearTimeout(timer);
    cancelAnimationFrame(glide);
    timer = playing && next < last ? window.setTimeout(() => go(next + 1, true), PLAY_MS) : 0;
    if (next === model.get("step")) return draw();
    revealed = false;
    if (!steps()) show("best", false); // these weights were the best for the other models
    if (steps() && model.get("dialled").length) set("dialled", []);
    set("step", next);
  }

  /** While a number is hidden, going forward shows it first. @param {number} by */
  function move(by) {
    const hidden = by > 0 && el.classList.contains("sl-guessing");
    revealed ||= hidden;
    go(model.get("step") + (hidden ? 0 : by));
  }

  /** @type {(part: string, on: boolean) => void} */
  function show(part, on) {
    const others = model.get("showing").filter((/** @type {string} */ each) => each !== part);
    if (model.get("showing").includes(part) !== on) set("showing", on ? [...others, part] : others);
  }

  /** @type {import("./hand.js").Actions["weigh"]} */
  function weigh(which, value) {
    cancelAnimationFrame(glide);
    const [low, high] = mix.span;
    hand.active = mix.convex && mix.start.length === 2 ? 1 : (which ?? hand.active);
    const j = which ?? hand.active;
    set(
      "dialled",
      moved(
        mix,
        hand.weights,
        j,
        Math.min(Math.max(value(hand.weights[j], high - low), low), high),
      ),
    );
  }

  function choose() {
    const [from, start] = [hand.weights, performance.now()];
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    cancelAnimationFrame(glide);
    (function step() {
      const left = calm ? 0 : Math.max(1 - (performance.now() - start) / GLIDE_MS, 0) ** 2;
      set(
        "dialled",
        mix.fitted.map(
          (/** @type {number} */ to, /** @type {number} */ j) => to + left * (from[j] - to),
        ),
      );
      if (left) glide = requestAnimationFrame(step);
      else show("best", true);
    })();
  }

  /** @param {Event} event */
  function act({ type, target }) {
    if (!(target instanceof Element)) return;
    if (type === "click" && target.closest(".sl-guessing .sl-guess")) return move(1);
    const control = target.closest("button, input, select");
    if (!(control instanceof HTMLElement && "value" in control)) return;
    const [{ dataset }, value, step] = [control, String(control.value), model.get("step")];
    if ((type === "click") !== control.matches("button")) return;
    if ("move" in dataset) move(Number(dataset.move));
    else if ("play" in dataset) go(!timer && step === model.get("count") ? 1 : step, !timer);
    else if ("step" in dataset || dataset.go) go(Number(dataset.go ?? value));
    else if ("swap" in dataset) go(3 - step);
    else if (dataset.dial && type === "input") weigh(Number(dataset.dial), () => Number(value));
    else if ("choose" in dataset) choose();
    else if (dataset.toggle) show(dataset.toggle, control.ariaPressed !== "true");
    else if ("screen" in dataset) fillScreen(dataset.screen ? el.parentElement : el);
    else if ("reset" in dataset) {
      go(1);
      set("dialled", []);
      show("best", false);
    }
    if (dataset.do && type !== "input") ask(dataset.do, value, dataset.about);
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) {
      event.target.blur(); // in JupyterLab, Enter alone reports no change
      event.target.focus();
    }
    const typing =
      event.target instanceof Element &&
      event.target.matches("input, select") &&
      event.key.startsWith("Arrow");
    if (!KEYS[event.key] || typing || !steps() || event.altKey || event.ctrlKey || event.metaKey)
      return;
    event.preventDefault();
    event.stopPropagation();
    move(KEYS[event.key]);
  }

  function drawAll() {
    update(controls, model.get("controls"));
    message.textContent = model.get("message");
    waiting.textContent = model.get("waiting");
    if (model.get("message")) html = ""; // a refused point goes back to its place
    draw();
  }

  const keepUnderHand = followHand(picture, {
    weigh,
    ask,
    star(shares) {
      hand.star = shares;
      repaint();
    },
  });
  for (const type of ["click", "input", "change"]) el.addEventListener(type, act);
  el.addEventListener("keydown", press);
  el.addEventListener("fullscreenchange", fitScreen);
  for (const name of ["step", "frames", "showing"]) model.on(`change:${name}`, draw);
  for (const name of ["controls", "message"]) model.on(`change:${name}`, drawAll);
  model.on("change:dialled", repaint);
  drawAll();
  const resized = new ResizeObserver(() => {
    removeStill(el);
    fitScreen();
  });
  resized.observe(el);
  return () => {
    clearTimeout(timer);
    resized.disconnect();
  };
}

/** Run a saved widget, whose frames stand in the page. The address can name a step: #step=9.
 * @type {(holder: Element, state: Record<string, any>, alone: boolean) => void} */
export function showSaved(holder, state, alone) {
  const [el, steps] = /** @type {HTMLElement[]} */ ([...holder.children]);
  const changes = new EventTarget();
  state.frames = ["", ...[...steps.children].map((section) => section.innerHTML)];
  holder.classList.add("sl-running");
  /** @type {Model} */
  const model = {
    get: (name) => state[name],
    set(name, value) {
      state[name] = value;
      changes.dispatchEvent(new Event(`change:${name}`));
    },
    on: (event, listener) => changes.addEventListener(event, listener),
    send() {},
    save_changes() {
      if (alone && el.querySelector("[data-step]"))
        history.replaceState(null, "", `#step=${state.step}`);
    },
  };
  render({ model, el });
  if (!alone) return;
  const follow = () =>
    model.set("step", Math.min(Number(location.hash.match(/step=(\d+)/)?.[1]) || 1, state.count));
  addEventListener("hashchange", follow);
  follow();
  el.focus({ preventScroll: true });
}

export default { render };

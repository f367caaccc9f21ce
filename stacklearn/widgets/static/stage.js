// Shows the frames that Python made, and runs their controls. Start here.
import { all, clamp, reducedMotion, update, write } from "./dom.js";
import { Kernel } from "./kernel.js";
import { paint } from "./paint.js";
import { followPointer } from "./pointer.js";
import { fitScreen, removeStill, toggleFullScreen } from "./screen.js";
import { moved, spanFor } from "./sum.js";

const PLAY_MS = 3000;
const GLIDE_MS = 700;
/** @type {Record<string, number>} */
const STEP_KEYS = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1 };
const LAYOUT = `<div class="sl-inside">
  <div></div>
  <p class="sl-warning" role="alert"></p>
  <p class="sl-warning sl-waiting" hidden></p>
  <div class="sl-picture"></div>
</div>`;

/** @type {(control: any) => string | boolean | string[]} */
function controlValue(control) {
  if (control.type === "checkbox") return control.checked;
  if (control.multiple) return [...control.selectedOptions].map((option) => option.value);
  return control.value;
}

/** @param {{ model: import("./kernel.js").Model, el: HTMLElement }} widget */
export function render({ model, el }) {
  el.classList.add("sl");
  el.classList.toggle("sl-no-full-screen", !document.fullscreenEnabled);
  el.lang = model.get("language");
  el.tabIndex = -1;
  el.dataset.lmSuppressShortcuts = "true";
  el.innerHTML = LAYOUT;
  const inside = /** @type {HTMLElement} */ (el.firstChild);
  const [controls, message, waiting, picture] = /** @type {HTMLElement[]} */ ([...inside.children]);

  let shown = { step: 0, html: "" };
  /** @type {any} The numbers behind the frame's weights, if it has any. */
  let mix = null;
  /** @type {number[] | null} The sliders' ends stay as they are while the pointer is down. */
  let heldSpan = null;
  let revealed = false;
  let playTimer = 0;
  let glideFrame = 0;
  /** @type {(() => void) | null} */
  let nextDraw = null;

  const hasSteps = () => Boolean(controls.querySelector("[data-step]"));
  const isDragged = () => model.get("dragged_weights").length === mix.start.length;
  /** @type {() => number[]} */
  const weights = () => (isDragged() ? model.get("dragged_weights") : mix.start);
  const span = () => heldSpan ?? spanFor(mix, weights());
  const active = () => (mix.pair || !isDragged() ? mix.active : model.get("active_weight"));

  const kernel = new Kernel(model, (finished) => (finished ? drawSoon(drawAll) : drawStatus()));
  const pointer = followPointer(picture, {
    weigh,
    request: (action, value, about) => kernel.request(action, value, about),
    moveNewRow: (shares) => kernel.set("star", shares),
    hold(held) {
      heldSpan = held && mix ? span() : null;
      if (held) play(false);
      repaint();
    },
  });

  /** One message from Python changes several traits, which are drawn together.
   * @param {() => void} how */
  function drawSoon(how) {
    if (!nextDraw) {
      queueMicrotask(() => {
        const chosen = nextDraw;
        nextDraw = null;
        chosen?.();
      });
    }
    if (nextDraw !== drawAll) nextDraw = how;
  }

  /** Whatever Python refused goes back to how it was. */
  function drawAll() {
    update(controls, model.get("controls"));
    message.textContent = model.get("message");
    waiting.textContent = model.get("waiting");
    shown.html = "";
    draw();
  }

  function draw() {
    const step = model.get("step");
    const html = model.get("frames")[step];
    const stepped = Boolean(html) && step !== shown.step && hasSteps();
    if (stepped) {
      const focused = picture.matches(":focus-within");
      picture.innerHTML = html;
      if (focused) el.focus({ preventScroll: true });
    } else if (html && html !== shown.html) {
      update(picture, html);
    }
    if (html && html !== shown.html) {
      mix = JSON.parse(all(picture, "[data-mix]")[0]?.dataset.mix ?? "null");
    }
    if (html) shown = { step, html };
    drawSwitches();
    drawStatus();
    repaint();
    pointer.keepUnderPointer();
  }

  function drawSwitches() {
    const step = model.get("step");
    const showing = model.get("showing");
    for (const slider of all(controls, "[data-step]")) Object.assign(slider, { value: step });
    write(controls, "output", String(step));
    for (const part of all(el, "[data-part]")) {
      part.toggleAttribute("hidden", !showing.includes(part.dataset.part));
    }
    for (const button of all(el, "[data-toggle], [data-tab]")) {
      const part = button.dataset.toggle ?? button.dataset.tab;
      button.setAttribute("aria-pressed", String(showing.includes(part)));
    }
    for (const button of all(controls, "[data-swap]")) {
      button.setAttribute("aria-pressed", String(step === 2));
    }
    for (const button of all(controls, "[data-play]")) button.dataset.play = playTimer ? "on" : "";
    const hides = showing.includes("guess") && !revealed && picture.querySelector(".sl-guess");
    el.classList.toggle("sl-guessing", Boolean(hides));
  }

  function drawStatus() {
    const missing = !model.get("frames")[model.get("step")];
    picture.classList.toggle("sl-stale", missing);
    el.classList.toggle("sl-busy", kernel.busy);
    el.toggleAttribute("data-unsettled", !kernel.settled);
    waiting.hidden = !(kernel.late && (kernel.busy || missing));
  }

  function repaint() {
    if (!mix) return;
    const newRow = model.get("star");
    paint(picture, mix, { weights: weights(), active: active(), span: span(), newRow });
  }

  /** @param {number} wanted */
  function go(wanted) {
    const step = clamp(wanted, 1, model.get("count"));
    if (step !== model.get("step")) kernel.set("step", step);
  }

  /** Whoever changed the step, nothing that was held or dragged on the last one comes along. */
  function leaveStep() {
    pointer.letGo();
    revealed = false;
    cancelAnimationFrame(glideFrame);
    if (hasSteps() && model.get("dragged_weights").length) kernel.set("dragged_weights", []);
    draw();
  }

  /** @param {boolean} on */
  function play(on) {
    clearTimeout(playTimer);
    playTimer = 0;
    if (on && model.get("step") < model.get("count")) {
      playTimer = window.setTimeout(() => {
        go(model.get("step") + 1);
        play(true);
      }, PLAY_MS);
    }
    drawSwitches();
  }

  /** While a number is hidden, going forward shows it first. @param {number} by */
  function move(by) {
    if (by > 0 && el.classList.contains("sl-guessing")) revealed = true;
    else go(model.get("step") + by);
    play(false);
  }

  /** @type {(on: (string | undefined)[], off: (string | undefined)[]) => void} */
  function show(on, off) {
    const others = model.get("showing").filter((/** @type {string} */ part) => !off.includes(part));
    kernel.set("showing", [...new Set([...others, ...on])]);
  }

  /** @type {import("./pointer.js").Actions["weigh"]} */
  function weigh(which, value) {
    cancelAnimationFrame(glideFrame);
    play(false);
    const [low, high] = span();
    const j = which ?? active();
    const weight = clamp(value(weights()[j], high - low), low, high);
    kernel.set("active_weight", j);
    kernel.set("dragged_weights", moved(mix, weights(), j, weight));
  }

  /** Glide to the weights that the meta-model chose. */
  function choose() {
    const from = weights();
    kernel.set("active_weight", active());
    const start = performance.now();
    function glide() {
      const done = reducedMotion() ? 1 : Math.min((performance.now() - start) / GLIDE_MS, 1);
      const left = (1 - done) ** 2;
      const between = from.map((weight, j) => mix.fitted[j] + left * (weight - mix.fitted[j]));
      kernel.set("dragged_weights", between);
      if (left) glideFrame = requestAnimationFrame(glide);
      else show(["best"], []);
    }
    cancelAnimationFrame(glideFrame);
    play(false);
    glide();
  }

  function reset() {
    cancelAnimationFrame(glideFrame);
    kernel.set("star", [0.5, 0.5]);
    if (controls.querySelector("[data-swap]")) go(1);
    kernel.set("dragged_weights", []);
    show([], ["best"]);
  }

  /** @param {Event} event */
  function operate({ type, target }) {
    if (!(target instanceof Element)) return;
    if (type === "click" && target.closest(".sl-guessing .sl-guess")) return move(1);
    const control = target.closest("button, input, select");
    if (!(control instanceof HTMLElement)) return;
    let expected = "change";
    if (control.matches("button")) expected = "click";
    if (control.matches("[data-step], [data-slider]")) expected = "input";
    if (type !== expected) return;

    const { dataset } = control;
    const value = controlValue(control);
    if (dataset.move) {
      move(Number(dataset.move));
    } else if ("play" in dataset) {
      if (!playTimer && model.get("step") === model.get("count")) go(1);
      play(!playTimer);
    } else if ("step" in dataset || "go" in dataset) {
      go(Number(dataset.go || value));
      play(false);
    } else if ("swap" in dataset) {
      go(model.get("step") === 1 ? 2 : 1);
    } else if (dataset.slider) {
      weigh(Number(dataset.slider), () => Number(value));
    } else if ("choose" in dataset) {
      choose();
    } else if (dataset.toggle) {
      if (model.get("showing").includes(dataset.toggle)) show([], [dataset.toggle]);
      else show([dataset.toggle], []);
    } else if (dataset.tab) {
      const tabs = all(control.parentElement ?? el, "[data-tab]").map((tab) => tab.dataset.tab);
      show([dataset.tab], tabs);
    } else if ("screen" in dataset) {
      toggleFullScreen(el);
    } else if ("reset" in dataset) {
      reset();
    }
    if (dataset.do) kernel.request(dataset.do, value, dataset.about);
  }

  /** @param {KeyboardEvent} event */
  function pressKey(event) {
    const { key, target } = event;
    if (key === "Enter" && target instanceof HTMLInputElement) {
      target.blur(); // in JupyterLab, Enter alone reports no change
      target.focus();
    }
    const inField = target instanceof Element && target.matches("input, select");
    if (!STEP_KEYS[key] || !hasSteps() || (inField && key.startsWith("Arrow"))) return;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    move(STEP_KEYS[key]);
  }

  for (const type of ["click", "input", "change"]) el.addEventListener(type, operate);
  el.addEventListener("keydown", pressKey);
  model.on("change:step", leaveStep);
  model.on("change:frames", () => drawSoon(draw));
  model.on("change:showing", draw);
  model.on("change:controls", () => drawSoon(drawAll));
  model.on("change:message", () => drawSoon(drawAll));
  for (const name of ["dragged_weights", "active_weight", "star"]) {
    model.on(`change:${name}`, repaint);
  }
  drawAll();

  const resized = new ResizeObserver(() => {
    removeStill(el);
    fitScreen(el, inside);
  });
  resized.observe(el);
  resized.observe(inside);
  return () => {
    clearTimeout(playTimer);
    cancelAnimationFrame(glideFrame);
    resized.disconnect();
  };
}

export default { render };

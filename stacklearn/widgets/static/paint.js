// Moves the marks and numbers that Python laid out to where the weights now put them.
import { all, scalesOf } from "./dom.js";
import { byClass, chance, dot, error, losses, moved, scores, winner } from "./sum.js";

/** @typedef {{ weights: number[], active: number, star: number[] }} Hand What the learner has set. */

/** @type {(value: number, decimals: number) => string} */
const fixed = (value, decimals) => (+value.toFixed(decimals)).toFixed(decimals).replace("-", "−");
/** @type {(value: number, digits?: number) => string} */
const figure = (value, digits = 3) =>
  value >= 100 && value < 1e6 ? Math.round(value).toLocaleString("en") : value.toPrecision(digits);
/** @type {(frame: Element, selector: string, text: string) => void} */
function write(frame, selector, text) {
  for (const el of all(frame, selector))
    el.textContent = el.dataset.words?.replace("#", () => text) ?? text;
}
/** @type {(mark: Element, x: number, y: number) => void} */
export const put = (mark, x, y) =>
  mark.setAttribute("transform", `translate(${scalesOf(mark).pixels(x, y)})`);

/** @type {(frame: HTMLElement, mix: import("./sum.js").Mix, hand: Hand) => void} */
export function paint(frame, mix, { weights, active, star }) {
  const now = error(mix, weights);
  const about = mix.sampled && weights.some((weight, j) => weight !== mix.fitted[j]) ? "≈ " : "";
  const wrong = "wrong" in mix.level ? error(mix, weights, "oof", "wrong") : now;
  frame.dataset.error = String(now);
  write(frame, '[data-show="error"]', about + figure(now, mix.alone ? 3 : 4));
  write(frame, '[data-show="accuracy"]', `${about}${Math.round(100 * (1 - wrong))}%`);
  write(frame, '[data-show="active"]', mix.names[active]);
  for (const el of all(frame, "[data-wins]"))
    el.style.visibility = wrong < Math.min(...mix.alone) * 0.995 ? "" : "hidden";
  for (const [j, weight] of weights.entries()) {
    write(frame, `[data-weight="${j}"]`, fixed(weight, mix.decimals));
    for (const dial of all(frame, `[data-dial="${j}"]`)) Object.assign(dial, { value: weight });
    for (const wire of all(frame, `[data-wire="${j}"]`))
      wire.setAttribute(
        "stroke-width",
        String(1 + (22 * Math.abs(weight)) / Math.max(mix.span[1], -mix.span[0])),
      );
  }
  for (const path of all(frame, "[data-live]")) paintLine(path, mix, weights, active);
  for (const mark of all(frame, '[data-drag="weight"] .sl-dot')) put(mark, weights[active], now);
  for (const mark of all(frame, '[data-drag="weights"] .sl-dot')) put(mark, weights[0], weights[1]);
  if (mix.sets.misses && !frame.querySelector('[data-part="misses"][hidden]'))
    paintMisses(frame, mix, weights);
  if (frame.querySelector("[data-why]")) paintWhy(frame, mix, weights, now);
  for (const canvas of frame.querySelectorAll("canvas"))
    paintMap(canvas, mix, weights, JSON.parse(String(frame.dataset.colours)));
  for (const el of all(frame, "[data-painted]")) el.setAttribute("hidden", "");
  for (const mark of all(frame, "[data-star]")) paintNewRow(frame, mark, mix, weights, star);
}

/** @type {(path: HTMLElement | SVGElement, mix: import("./sum.js").Mix, weights: number[], active: number) => void} */
function paintLine(path, mix, weights, active) {
  const name = String(path.dataset.live);
  const { pixels, place } = scalesOf(path);
  // A curve of errors stays as it is while its own weight moves.
  const held = String([
    active,
    name === "curve" ? weights : moved(mix, weights, active, 0).map((w) => w.toPrecision(6)),
  ]);
  if (path.dataset.held === held) return;
  const ys =
    name === "curve"
      ? scores(mix.sets.curve, weights)
      : Array.from({ length: mix.stops }, (_, k) =>
          error(mix, moved(mix, weights, active, place(k / (mix.stops - 1), 0)[0]), name),
        );
  path.dataset.held = held;
  path.setAttribute(
    "d",
    `M${ys.map((y, k) => pixels(place(k / (ys.length - 1), 0)[0], y)).join(" ")}`,
  );
}

/** @type {(frame: Element, mix: import("./sum.js").Mix, weights: number[]) => void} */
function paintMisses(frame, mix, weights) {
  const rows = mix.sets.misses;
  const misses =
    mix.doubt === "squared"
      ? scores(rows, weights).map((score, k) => score - rows.truth[k])
      : losses(rows, weights, mix.doubt).map((loss) =>
          mix.doubt === "log" ? 1 - Math.exp(-loss) : loss,
        );
  for (const [k, mark] of all(frame, ".sl-plot .sl-mark.sl-mix").entries())
    put(mark, mix.across[k], misses[k]);
}

/** @type {(frame: Element, mix: import("./sum.js").Mix, weights: number[], now: number) => void} */
function paintWhy(frame, mix, weights, now) {
  const rows = mix.sets.oof;
  const stack = { ...rows, truth: scores(rows, weights) };
  const distances = weights.map((_, j) =>
    dot(
      rows.shares,
      losses(
        stack,
        weights.map((_, k) => +(k === j)),
        "squared",
      ),
    ),
  );
  const values = [dot(weights, mix.alone), dot(weights, distances), now];
  const most = Math.max(...mix.alone) / 100;
  for (const [k, value] of values.entries()) {
    write(
      frame,
      `td[data-why="${k}"]`,
      most < 1 && most > 1e-5 ? value.toFixed(-Math.floor(Math.log10(most))) : figure(value),
    );
    for (const bar of all(frame, `b[data-why="${k}"]`))
      bar.style.cssText = `left:${k === 1 ? now / most : 0}%;width:${value / most}%`;
  }
}

/** @type {(canvas: HTMLCanvasElement, mix: import("./sum.js").Mix, weights: number[], colours: string[]) => void} */
function paintMap(canvas, mix, weights, colours) {
  const { width: size } = canvas;
  const [n, rows] = [mix.grid, mix.sets.grid];
  const found = scores(rows, weights);
  const cells = Array.from({ length: n * n }, (_, row) => byClass(found, rows.k, row));
  const tints = colours.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
  const ink = (getComputedStyle(canvas).color.match(/\d+/g) ?? []).map(Number);
  const image = new ImageData(size, size);
  const winners = new Uint8Array(size * size);
  for (let at = 0; at < size * size; at++) {
    // Between the grid's places, each score is read off a straight line.
    const [x, y] = [
      ((at % size) + 0.5) * ((n - 1) / size),
      (size - Math.floor(at / size) - 0.5) * ((n - 1) / size),
    ];
    const [corner, a, b] = [Math.floor(y) * n + Math.floor(x), x % 1, y % 1];
    let [best, next] = [-Infinity, -Infinity];
    for (let k = 0; k < cells[0].length; k++) {
      const score =
        (cells[corner][k] * (1 - a) + cells[corner + 1][k] * a) * (1 - b) +
        (cells[corner + n][k] * (1 - a) + cells[corner + n + 1][k] * a) * b;
      next = Math.max(next, Math.min(best, score));
      if (score > best) winners[at] = k;
      best = Math.max(best, score);
    }
    const edge =
      (at % size && winners[at] !== winners[at - 1]) ||
      (at >= size && winners[at] !== winners[at - size]);
    const tint = edge ? ink : tints[winners[at]];
    for (let c = 0; c < 3; c++) image.data[4 * at + c] = tint[c];
    image.data[4 * at + 3] = edge ? 255 : mix.sure ? 10 + 88 * Math.tanh((best - next) / 2) : 55;
  }
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/** The new row sits on a place of the grid, where Python has asked every model.
 * @type {(frame: Element, mark: Element, mix: import("./sum.js").Mix, weights: number[], star: number[]) => void} */
function paintNewRow(frame, mark, mix, weights, star) {
  const [n, rows] = [mix.grid, mix.sets.grid];
  const [across, up] = star.map((share) => Math.round(Math.min(Math.max(share, 0), 1) * (n - 1)));
  const [row, place] = [up * n + across, scalesOf(mark).place(across / (n - 1), up / (n - 1))];
  const own = byClass(scores(rows, weights), rows.k, row);
  const [label, k] = rows.k === 1 ? [1, 0] : [winner(own), winner(own)];
  put(mark, place[0], place[1]);
  for (const [j, value] of place.entries())
    write(frame, `[data-place="${j}"]`, fixed(value, mix.places[j]));
  let rest = own[label];
  for (const [j, weight] of weights.entries()) {
    const value =
      rows.parts[(row * rows.k + k) * weights.length + j] + mix.shift[k * weights.length + j];
    const said = mix.says[j]?.[row * own.length + label];
    const texts = [
      said === undefined ? "" : fixed(said, 2),
      fixed(value, 3),
      "×",
      fixed(weight, mix.decimals),
      "=",
      fixed(value * weight, 2),
    ];
    for (const [column, el] of all(frame, `[data-term="${j}"] td`).entries())
      el.textContent = texts[column];
    rest -= value * weight;
  }
  const shown = {
    class: mix.labels[label],
    answer: mix.labels[winner(own)],
    rest: fixed(rest, 2),
    sum: fixed(own[label], 2),
    chance: mix.sure ? fixed(chance(own, label), 2) : "",
  };
  for (const [name, text] of Object.entries(shown)) write(frame, `[data-show="${name}"]`, text);
}

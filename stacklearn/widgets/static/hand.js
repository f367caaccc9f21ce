// The pointer and the keys on a picture: weights, the new row, and training points.
import { all, scalesOf } from "./dom.js";
import { put } from "./paint.js";

/**
 * @typedef {object} Actions
 * @property {(model: number | null, value: (now: number, range: number) => number) => void} weigh
 * @property {(shares: number[]) => void} star
 * @property {(action: string, value: any, about?: any) => void} ask Sends to Python.
 */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const HANDLES = '[data-row], [data-star], [data-knob], [data-drag^="weight"]';

/** Returns a function that puts a dragged point back under the hand, after a frame has arrived.
 * @type {(picture: HTMLElement, actions: Actions) => () => void} */
export function followHand(picture, { weigh, star, ask }) {
  /** @type {{ handle: any, last: PointerEvent, place?: number[] } | null} */
  let drag = null;
  let tapped = { row: "", time: 0 };
  /** @type {(event: Event, selector: string) => any} */
  const hit = ({ target }, selector) =>
    target instanceof Element ? target.closest(selector) : null;

  /** @param {PointerEvent} event */
  function follow(event) {
    if (!drag) return;
    const { handle, last } = drag;
    if ("knob" in handle.dataset) {
      drag.last = event;
      const by = (last.clientY - event.clientY + event.clientX - last.clientX) / 220;
      return weigh(Number(handle.dataset.knob), (now, range) => now + by * range);
    }
    const { under, shares, place } = scalesOf(handle);
    const at = shares(...under(event));
    const [x, y] = place(...at);
    if ("star" in handle.dataset) star(at);
    else if (handle.dataset.drag === "weight") weigh(null, () => x);
    else if (handle.dataset.drag) for (const [j, value] of [x, y].entries()) weigh(j, () => value);
    else if (
      drag.place ||
      Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) > 3
    ) {
      drag.place = [x, y];
      put(handle, x, y);
      ask("move", drag.place, handle.dataset.row);
    }
  }

  picture.addEventListener("pointerdown", (event) => {
    const handle = hit(event, HANDLES);
    if (!handle || event.button) return;
    drag = { handle, last: event };
    picture.setPointerCapture(event.pointerId);
    follow(event);
  });
  picture.addEventListener("pointermove", follow);
  picture.addEventListener("lostpointercapture", ({ timeStamp }) => {
    const row = drag?.handle.dataset.row;
    if (drag?.place) ask("drop", drag.place, row);
    else if (
      row &&
      row === tapped.row &&
      timeStamp - tapped.time < 500 &&
      drag?.handle.closest("[data-grows]")
    )
      ask("remove", null, row);
    else tapped = { row, time: timeStamp };
    drag = null;
  });
  picture.addEventListener("touchstart", (event) => hit(event, HANDLES) && event.preventDefault(), {
    passive: false,
  });
  picture.addEventListener("click", (event) => {
    const plot = !hit(event, HANDLES) && hit(event, "[data-grows]");
    if (!plot) return;
    const { under, shares, place } = scalesOf(plot);
    const at = shares(...under(event));
    if (at.every((share) => share >= 0 && share <= 1)) ask("add", place(...at));
  });

  picture.addEventListener("keydown", (event) => {
    const [handle, dial, arrow] = [
      hit(event, ".sl-grip"),
      hit(event, "[data-dial]"),
      ARROWS[event.key],
    ];
    if (dial && arrow)
      weigh(Number(dial.dataset.dial), (now, range) => now + ((arrow[0] + arrow[1]) * range) / 50);
    else if (handle && arrow) {
      const { shares, place } = scalesOf(handle);
      const { e, f } = handle.transform.baseVal[0].matrix;
      const [a, b] = shares(e, f).map((share, k) => share + arrow[k] / 47);
      const [x, y] = place(a, b);
      put(handle, x, y);
      if ("star" in handle.dataset) star([a, b]);
      else ask("drop", [x, y], handle.dataset.row);
    } else if (handle && event.key === "Enter") {
      const grips = all(handle.parentElement, "[data-row]");
      grips.at((grips.indexOf(handle) + (event.shiftKey ? -1 : 1)) % grips.length)?.focus();
    } else if (
      handle?.dataset.row &&
      /Delete|Backspace/.test(event.key) &&
      handle.closest("[data-grows]")
    )
      ask("remove", null, handle.dataset.row);
    else return;
    event.preventDefault();
    event.stopPropagation();
  });

  return () =>
    drag?.place && drag.handle.isConnected && put(drag.handle, drag.place[0], drag.place[1]);
}

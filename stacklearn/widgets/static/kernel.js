// What the browser tells Python: its own changes and the learner's requests, in their order.

/**
 * The traits of `Stage` in stage.py. A saved page has the same ones, and no Python behind them.
 * @typedef {object} Model
 * @property {(name: string) => any} get
 * @property {(name: string, value: any) => void} set
 * @property {(event: string, listener: () => void) => void} on
 * @property {(message: object) => void} send
 *
 * @typedef {{ action?: string, value?: any, about?: any }} Request With no action, only changes.
 */

const REPORT_MS = 40;
const PATIENCE_MS = 2500;
// Two, so that Python works on the next move while the browser paints the last.
const MOST_IN_FLIGHT = 2;

export class Kernel {
  /** Whether Python has left a request unanswered for long. */
  late = false;
  /** @type {Request[]} */
  #queue = [];
  /** @type {Request[]} */
  #inFlight = [];
  /** @type {Set<string>} */
  #changed = new Set();
  #reportTimer = 0;
  #patienceTimer = 0;

  /**
   * @param {Model} model
   * @param {(finished: boolean) => void} onStatus `finished` is true after the last action.
   */
  constructor(model, onStatus) {
    this.model = model;
    this.onStatus = onStatus;
    model.on("change:answered", () => {
      const answered = this.#inFlight.shift();
      this.#wait();
      this.#flush();
      onStatus(Boolean(answered?.action) && !this.busy);
    });
    // A change by Python may cross one of ours on the way. Both then keep what is on screen.
    for (const name of ["step", "showing", "dragged_weights"]) {
      model.on(`change:${name}`, () => this.#inFlight.length && this.#report(name));
    }
  }

  get busy() {
    return [...this.#inFlight, ...this.#queue].some((request) => request.action);
  }

  /** Whether Python has heard and answered everything. */
  get settled() {
    return !(this.#inFlight.length || this.#queue.length || this.#changed.size);
  }

  /** Change a trait here at once, and in Python soon. @param {string} name @param {any} value */
  set(name, value) {
    this.model.set(name, value);
    this.#report(name);
  }

  /**
   * Of the requests that wait to move the same point, only the latest is sent.
   * @param {string} action @param {any} value @param {any} [about]
   */
  request(action, value, about) {
    const last = this.#queue.at(-1);
    if (last?.action === "move" && last.about === about && ["move", "drop"].includes(action)) {
      this.#queue.pop();
    }
    this.#queue.push({ action, value, about });
    this.#flush();
    this.onStatus(false);
  }

  /** @param {string} name */
  #report(name) {
    this.#changed.add(name);
    this.onStatus(false);
    clearTimeout(this.#reportTimer);
    this.#reportTimer = window.setTimeout(() => {
      if (!this.#queue.length && this.#changed.size) this.#queue.push({});
      this.#flush();
    }, REPORT_MS);
  }

  #flush() {
    while (this.#queue.length && this.#inFlight.length < MOST_IN_FLIGHT) {
      const request = /** @type {Request} */ (this.#queue.shift());
      const changes = [...this.#changed].map((name) => [name, this.model.get(name)]);
      this.#changed.clear();
      this.#inFlight.push(request);
      if (this.#inFlight.length === 1) this.#wait();
      try {
        this.model.send({ ...request, ...Object.fromEntries(changes) });
      } catch {
        this.late = true; // the kernel is dead
        this.onStatus(false);
      }
    }
  }

  #wait() {
    clearTimeout(this.#patienceTimer);
    this.late = false;
    if (!this.#inFlight.length) return;
    this.#patienceTimer = window.setTimeout(() => {
      this.late = true;
      this.onStatus(false);
    }, PATIENCE_MS);
  }
}

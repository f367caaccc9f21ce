// The one sum that must follow the hand: weights times columns. story/weighing.py has its twin.

/**
 * @typedef {{ parts: number[], offset: number[], truth: number[], shares: number[], k: number }} Rows
 * @typedef {Record<string, any> & { sets: Record<string, Rows> }} Mix What `Dials.data` made.
 */

/** Row by row, `k` scores each. @type {(rows: Rows, weights: number[]) => number[]} */
export function scores({ parts, offset }, weights) {
  const m = weights.length;
  return offset.map((sum, at) => {
    for (let j = 0; j < m; j++) sum += parts[at * m + j] * weights[j];
    return sum;
  });
}

/** One row's scores, a class each. @type {(found: number[], k: number, row: number) => number[]} */
export const byClass = (found, k, row) =>
  k === 1 ? [0, found[row]] : found.slice(row * k, row * k + k);

/** @type {(own: number[]) => number} */
export const winner = (own) => own.indexOf(Math.max(...own));

/** @type {(own: number[], which: number) => number} */
export const chance = (own, which) =>
  1 / own.reduce((sum, each) => sum + Math.exp(each - own[which]), 0);

/** @type {(rows: Rows, weights: number[], loss: string) => number[]} */
export function losses(rows, weights, loss) {
  const found = scores(rows, weights);
  return rows.truth.map((truth, row) => {
    if (loss === "squared") return (found[row] - truth) ** 2;
    if (loss === "hinge") return Math.max(1 - found[row] * (2 * truth - 1), 0);
    const own = byClass(found, rows.k, row);
    return loss === "log"
      ? -Math.log(Math.max(chance(own, truth), 2 ** -52))
      : +(winner(own) !== truth);
  });
}

/** @type {(a: number[], b: number[]) => number} */
export const dot = (a, b) => a.reduce((sum, each, k) => sum + each * b[k], 0);

/** @type {(mix: Mix, weights: number[], name?: string, loss?: string) => number} */
export function error(mix, weights, name = "oof", loss = mix.loss) {
  const rows = mix.sets[name];
  const pull = dot(
    mix.pulls,
    weights.map((weight, j) => (weight - mix.centre[j]) ** 2),
  );
  return (
    dot(rows.shares, losses(rows, weights, loss)) + pull + (name === "oof" ? mix.level[loss] : 0)
  );
}

/** With one weight set. Where they sum to 1, the others share what is left as they did.
 * @type {(mix: Mix, weights: number[], model: number, value: number) => number[]} */
export function moved(mix, weights, model, value) {
  const rest = weights.reduce((sum, weight, j) => sum + (j === model ? 0 : weight), 0);
  return weights.map((weight, j) => {
    if (j === model || !mix.convex) return j === model ? value : weight;
    return (rest > 1e-9 ? weight / rest : 1 / (weights.length - 1)) * (1 - value);
  });
}

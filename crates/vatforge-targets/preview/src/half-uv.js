// What an engine that keeps UVs as half floats makes of the index UV.

/** @import { Layout } from '../../web/src/core/manifest.js' */

/**
 * `oneRow` shows what would happen had the bake put every point in one row, as many bakers do.
 * @typedef {{narrowing: string, oneRow: boolean}} Simulation The narrowing is off, rounded or truncated.
 */

/**
 * The nearest float16, with ties to even, or the next one towards zero.
 * @param {number} value From 0 to 1.
 * @param {boolean} truncated
 */
export function toHalf(value, truncated) {
  const step = 2 ** (Math.max(Math.floor(Math.log2(value)), -14) - 10);
  const below = Math.floor(value / step);
  const rest = value / step - below;
  const roundsUp = !truncated && (rest > 0.5 || (rest === 0.5 && below % 2 === 1));
  return (below + Number(roundsUp)) * step;
}

/**
 * The UVs that the shader would get, and how many vertices they send to a wrong texel.
 * @param {Float32Array} uvs
 * @param {Layout} layout
 * @param {Simulation} simulation
 */
export function simulate(uvs, { points, columns, rowsPerFrame }, { narrowing, oneRow }) {
  if (narrowing === 'off') return { uvs, wrong: 0 };
  /** @param {number} value */
  const narrow = (value) => toHalf(Math.fround(value), narrowing === 'truncated');
  /** @param {number} u @param {number} v */
  const cell = (u, v) => [Math.floor(Math.fround(u * columns)), Math.floor(Math.fround(v * rowsPerFrame))];
  /** @param {number} point */
  const throughOneRow = (point) => {
    const fetched = Math.min(Math.floor(narrow((point + 0.5) / points) * points), points - 1);
    return [((fetched % columns) + 0.5) / columns, (Math.floor(fetched / columns) + 0.5) / rowsPerFrame];
  };
  const narrowed = new Float32Array(uvs.length);
  let wrong = 0;
  for (let i = 0; i < uvs.length; i += 2) {
    const [x, y] = cell(uvs[i], uvs[i + 1]);
    narrowed.set(oneRow ? throughOneRow(y * columns + x) : [narrow(uvs[i]), narrow(uvs[i + 1])], i);
    const [fetchedX, fetchedY] = cell(narrowed[i], narrowed[i + 1]);
    if (fetchedX !== x || fetchedY !== y) wrong++;
  }
  return { uvs: narrowed, wrong };
}

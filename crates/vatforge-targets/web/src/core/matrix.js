// The little that the engine-free code needs of 4 x 4 matrices. They are column-major, as both engines store them.

/** @import { Box, Vec3 } from './manifest.js' */

/** @typedef {{center: Vec3, radius: number}} Ball */

export const IDENTITY = Object.freeze([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);

/**
 * The transform that applies `b`, then `a`.
 * @param {ArrayLike<number>} a
 * @param {ArrayLike<number>} b
 */
export function multiply(a, b) {
  return IDENTITY.map((_, i) => {
    const [row, column] = [i & 3, i & 12];
    return a[row] * b[column] + a[row + 4] * b[column + 1] + a[row + 8] * b[column + 2] + a[row + 12] * b[column + 3];
  });
}

/**
 * @param {ArrayLike<number>} m
 * @param {number} at Where the matrix starts.
 */
export function determinant(m, at) {
  return (
    m[at] * (m[at + 5] * m[at + 10] - m[at + 6] * m[at + 9]) -
    m[at + 1] * (m[at + 4] * m[at + 10] - m[at + 6] * m[at + 8]) +
    m[at + 2] * (m[at + 4] * m[at + 9] - m[at + 5] * m[at + 8])
  );
}

/**
 * The length of the longest axis.
 * @param {ArrayLike<number>} m
 * @param {number} at
 */
export function largestScale(m, at) {
  let largest = 0;
  for (let i = at; i < at + 12; i += 4) largest = Math.max(largest, m[i] * m[i] + m[i + 1] * m[i + 1] + m[i + 2] * m[i + 2]);
  return Math.sqrt(largest);
}

/**
 * Takes a direction back through a transform.
 * @param {ArrayLike<number>} m
 * @param {number[]} direction
 */
export function untransform(m, direction) {
  const [x, y, z] = [0, 4, 8].map((at) => [m[at], m[at + 1], m[at + 2]]);
  const volume = determinant(m, 0);
  return [cross(y, z), cross(z, x), cross(x, y)].map((row) => dot(row, direction) / volume);
}

/**
 * A transform that scales, turns and then moves.
 * @param {ArrayLike<number>} translation
 * @param {ArrayLike<number>} rotation A quaternion of any length.
 * @param {ArrayLike<number>} scale
 */
export function compose(translation, rotation, scale) {
  const [x, y, z, w] = unit(Array.from(rotation));
  const [sx, sy, sz] = [scale[0], scale[1], scale[2]];
  return [
    ...[(1 - 2 * (y * y + z * z)) * sx, 2 * (x * y + z * w) * sx, 2 * (x * z - y * w) * sx, 0],
    ...[2 * (x * y - z * w) * sy, (1 - 2 * (x * x + z * z)) * sy, 2 * (y * z + x * w) * sy, 0],
    ...[2 * (x * z + y * w) * sz, 2 * (y * z - x * w) * sz, (1 - 2 * (x * x + y * y)) * sz, 0],
    ...[translation[0], translation[1], translation[2], 1],
  ];
}

/**
 * @param {Box} box
 * @returns {Ball}
 */
export function ballAround({ min, max }) {
  const center = /** @type {Vec3} */ (min.map((low, axis) => (low + max[axis]) / 2));
  return { center, radius: Math.hypot(...minus(max, center)) };
}

/** @param {number[]} a @param {number[]} b */
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
/** @param {number[]} a @param {number[]} b */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @param {number[]} a @param {number[]} b */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @param {number[]} a @param {number[]} b @param {number} share Of `b`. */
export const lerp = (a, b, share) => a.map((value, i) => value + (b[i] - value) * share);

/** @param {number[]} vector */
export function unit(vector) {
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}

/**
 * Blends two unit quaternions the short way round.
 * @param {number[]} a
 * @param {number[]} b
 * @param {number} share Of `b`.
 */
export function mixRotations(a, b, share) {
  return unit(lerp(a, dot(a, b) + a[3] * b[3] < 0 ? b.map((value) => -value) : b, share));
}

// Vectors, boxes and column-major 4 x 4 matrices.

/** @import { Box } from '../../web/src/core/manifest.js' */

/** @param {number[]} a @param {number[]} b @param {number} times */
export const add = (a, b, times = 1) => a.map((value, i) => value + b[i] * times);
/** @param {number[]} a @param {number[]} b */
const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

/** @param {Box} box */
export const sizeOf = ({ min, max }) => add(max, min, -1);
/** @param {Box} box */
export const middleOf = (box) => add(box.min, sizeOf(box), 0.5);
/** Never zero, so that a model that is one point still gets a camera. @param {Box} box */
export const radiusOf = (box) => Math.hypot(...sizeOf(box)) / 2 || 1;

/**
 * The right, up and backward axes of something that looks at its target from this direction.
 * @param {number} yaw
 * @param {number} pitch
 */
export function axesFrom(yaw, pitch) {
  const [sinYaw, cosYaw, sinPitch, cosPitch] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
  return [
    [cosYaw, 0, -sinYaw],
    [-sinYaw * sinPitch, cosPitch, -cosYaw * sinPitch],
    [sinYaw * cosPitch, sinPitch, cosYaw * cosPitch],
  ];
}

/**
 * From the world to clip space, for an eye with these axes.
 * @param {number[][]} projection Its four rows.
 * @param {number[][]} axes
 * @param {number[]} eye
 */
export function viewThrough(projection, axes, eye) {
  const columns = [0, 1, 2].map((i) => [...axes.map((axis) => axis[i]), 0]);
  columns.push([...axes.map((axis) => -dot(axis, eye)), 1]);
  return columns.flatMap((column) => projection.map((row) => dot(row, column)));
}

/**
 * @param {number[]} matrix
 * @param {number[]} point
 * @returns {number[]} x, y, z and w.
 */
export function transform(matrix, [x, y, z]) {
  return [0, 1, 2, 3].map((i) => matrix[i] * x + matrix[4 + i] * y + matrix[8 + i] * z + matrix[12 + i]);
}

/** @param {number[]} point @param {number} yaw */
export function turned([x, y, z], yaw) {
  return [x * Math.cos(yaw) + z * Math.sin(yaw), y, z * Math.cos(yaw) - x * Math.sin(yaw)];
}

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// Finds where a ray meets the posed triangles of a crowd's instances.
import { cross, dot, minus, unit, untransform } from '../core/matrix.js';
import { PART_CHOICE, shows } from '../core/parts.js';
import { HIDDEN } from './roster.js';

/** @import { Box } from '../core/manifest.js' */
/** @import { Poser, Shape } from '../core/pose.js' */
/** @import { Troupe } from './troupe.js' */

/**
 * In the crowd's space. Distances count lengths of `direction`. `right` and `up` are the axes of the view, which cards follow.
 * @typedef {{origin: number[], direction: number[], near: number, far: number, right: number[], up: number[]}} Ray
 * @typedef {{index: number, distance: number, part: string | null}} Hit
 */

/**
 * The nearest hit on each instance, in no order.
 * @param {Troupe<any>} troupe
 * @param {Poser} poser
 * @param {(level: number) => Shape[]} shapesOf
 * @param {Ray} ray
 */
export function pick(troupe, poser, shapesOf, ray) {
  const { roster, playback } = troupe;
  /** @type {Hit[]} */
  const hits = [];
  for (let index = 0; index < playback.count; index++) {
    const tier = roster.tierOf(index);
    if (tier === HIDDEN || !passesBall(ray, roster.balls, index * 4)) continue;
    const hit = nearestHit(troupe, index, poser, shapesOf(Math.max(tier, 0)), ray);
    if (hit) hits.push(hit);
  }
  return hits;
}

/**
 * @param {Troupe<any>} troupe
 * @param {number} index
 * @param {Poser} poser
 * @param {Shape[]} shapes
 * @param {Ray} ray
 */
function nearestHit({ roster, playback }, index, poser, shapes, ray) {
  const { sections, parts } = playback.manifest;
  const [matrix, pose, mask] = [roster.matrixOf(index), playback.poseAt(index), roster.chosen(index, PART_CHOICE)];
  const fromInstance = minus(ray.origin, [matrix[12], matrix[13], matrix[14]]);
  const [origin, direction, right, up] = [fromInstance, ray.direction, ray.right, ray.up].map((vector) => untransform(matrix, vector));
  if (!passesBox(origin, direction, pose.fading ? playback.manifest.bounds : pose.clip.bounds)) return null;
  /** @type {Hit | null} */
  let nearest = null;
  for (const shape of shapes) {
    const placeOf = poser.vertices(shape, pose, [...unit(right), 0, ...unit(up), 0, 0, 0, 0, 0, 0, 0, 0, 1]);
    const { indices } = shape;
    for (let i = 0; i < indices.length; i += 3) {
      const distance = crossing(origin, direction, placeOf(indices[i]), placeOf(indices[i + 1]), placeOf(indices[i + 2]));
      if (!(distance >= ray.near && distance <= (nearest?.distance ?? ray.far))) continue;
      const point = poser.pointOf(shape, indices[i]);
      const part = sections?.findLast(({ firstPoint }) => firstPoint <= point)?.part;
      if (shows(mask, part)) nearest = { index, distance, part: parts?.[part ?? -1]?.name ?? null };
    }
  }
  return nearest;
}

/**
 * @param {Ray} ray
 * @param {Float64Array} balls
 * @param {number} at
 */
function passesBall({ origin, direction }, balls, at) {
  const toCentre = minus([balls[at], balls[at + 1], balls[at + 2]], origin);
  const ahead = Math.max(dot(toCentre, direction), 0);
  return dot(toCentre, toCentre) - ahead ** 2 / dot(direction, direction) <= balls[at + 3] ** 2;
}

/**
 * @param {number[]} origin
 * @param {number[]} direction
 * @param {Box} box
 */
function passesBox(origin, direction, { min, max }) {
  let [enters, leaves] = [0, Infinity];
  for (let axis = 0; axis < 3; axis++) {
    const [a, b] = [min, max].map((corner) => (corner[axis] - origin[axis]) / direction[axis]);
    // A ray that lies in a face gives NaN, and is then held to the other axes alone.
    if (Math.min(a, b) > enters) enters = Math.min(a, b);
    if (Math.max(a, b) < leaves) leaves = Math.max(a, b);
  }
  return enters <= leaves;
}

/**
 * How far along a ray it crosses a triangle, from either side, or NaN.
 * @param {number[]} origin
 * @param {number[]} direction
 * @param {number[]} a
 * @param {number[]} b
 * @param {number[]} c
 */
function crossing(origin, direction, a, b, c) {
  const [toB, toC, fromA] = [minus(b, a), minus(c, a), minus(origin, a)];
  const [normal, swept] = [cross(toB, toC), cross(fromA, direction)];
  const facing = -dot(direction, normal);
  const [u, v] = [dot(toC, swept) / facing, -dot(toB, swept) / facing];
  return u >= 0 && v >= 0 && u + v <= 1 ? dot(fromA, normal) / facing : NaN;
}

// Where a socket is, blended exactly as the mesh around it.
import { compose, lerp, mixRotations } from './matrix.js';
import { framesAt } from './time.js';

/** @import { Clip, Socket } from './manifest.js' */

/**
 * What an instance shows: a clip and a time within it, and the same of the clip that is fading out.
 * @typedef {object} Pose
 * @property {Clip} clip
 * @property {number} time
 * @property {{clip: Clip, time: number, weight: number}} [fading]
 */

/**
 * The socket's transform in the instance's space, as a column-major 4 x 4 matrix.
 * @param {Socket} socket
 * @param {Pose} pose
 * @returns {number[]}
 */
export function socketMatrix(socket, { clip, time, fading }) {
  const current = sample(socket, clip, time);
  return matrixOf(fading ? mix(current, sample(socket, fading.clip, fading.time), fading.weight) : current);
}

/**
 * Between frames a socket swings about its anchor. The translation that comes back is that of its origin, which in a
 * cross-fade goes in a straight line, as the vertices around it do.
 * @param {Socket} socket
 * @param {Clip} clip
 * @param {number} time
 */
function sample({ frames, anchor: [ax, ay, az] }, clip, time) {
  const { frame, next, blend } = framesAt(clip, time);
  const transform = mix(frames[clip.firstFrame + frame], frames[clip.firstFrame + next], blend);
  const axes = matrixOf(transform);
  for (let i = 0; i < 3; i++) transform[i] -= axes[i] * ax + axes[i + 4] * ay + axes[i + 8] * az;
  return transform;
}

/** @param {number[]} transform A translation, a quaternion and a scale. */
function matrixOf(transform) {
  return compose(transform, transform.slice(3, 7), transform.slice(7));
}

/**
 * Blends translation, rotation and scale; the rotation takes the short way round.
 * @param {number[]} a
 * @param {number[]} b
 * @param {number} weight Of `b`.
 */
function mix(a, b, weight) {
  return [...lerp(a.slice(0, 3), b, weight), ...mixRotations(a.slice(3, 7), b.slice(3, 7), weight), ...lerp(a.slice(7), b.slice(7), weight)];
}

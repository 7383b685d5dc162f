// Where a socket is, blended exactly as the mesh around it.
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
  const [tx, ty, tz, x, y, z, w, sx, sy, sz] = fading ? mix(current, sample(socket, fading.clip, fading.time), fading.weight) : current;
  const right = [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)].map((value) => value * sx);
  const up = [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)].map((value) => value * sy);
  const front = [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)].map((value) => value * sz);
  const [ax, ay, az] = socket.anchor;
  const origin = [tx, ty, tz].map((value, i) => value - right[i] * ax - up[i] * ay - front[i] * az);
  return [...right, 0, ...up, 0, ...front, 0, ...origin, 1];
}

/**
 * @param {Socket} socket
 * @param {Clip} clip
 * @param {number} time
 */
function sample({ frames }, clip, time) {
  const { frame, next, blend } = framesAt(clip, time);
  return mix(frames[clip.firstFrame + frame], frames[clip.firstFrame + next], blend);
}

/**
 * Blends translation, rotation and scale; the rotation takes the short way round.
 * @param {number[]} a
 * @param {number[]} b
 * @param {number} weight Of `b`.
 */
function mix(a, b, weight) {
  const side = a[3] * b[3] + a[4] * b[4] + a[5] * b[5] + a[6] * b[6] < 0 ? -1 : 1;
  const out = a.map((value, i) => value + ((i >= 3 && i < 7 ? side : 1) * b[i] - value) * weight);
  const length = Math.hypot(out[3], out[4], out[5], out[6]) || 1;
  for (let i = 3; i < 7; i++) out[i] /= length;
  return out;
}

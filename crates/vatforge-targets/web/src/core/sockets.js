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
  const transform = fading ? mix(current, sample(socket, fading.clip, fading.time), fading.weight) : current;
  const [right, up, front] = axesOf(transform);
  return [...right, 0, ...up, 0, ...front, 0, ...transform.slice(0, 3), 1];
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
  const [right, up, front] = axesOf(transform);
  for (let i = 0; i < 3; i++) transform[i] -= right[i] * ax + up[i] * ay + front[i] * az;
  return transform;
}

/** @param {number[]} transform A translation, a quaternion and a scale. */
function axesOf([, , , x, y, z, w, sx, sy, sz]) {
  return [
    [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)].map((value) => value * sx),
    [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)].map((value) => value * sy),
    [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)].map((value) => value * sz),
  ];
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

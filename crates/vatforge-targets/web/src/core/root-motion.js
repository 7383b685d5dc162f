// The travel that `--root-motion extract` took out of a clip.
import { clipTime, framesAt } from './time.js';

/** @import { Clip } from './manifest.js' */

/**
 * A move on the ground: translate(x, 0, z) * rotateY(yaw), in metres and radians.
 * @typedef {{x: number, z: number, yaw: number}} GroundMove
 */

/** @type {GroundMove} */
const STILL = Object.freeze({ x: 0, z: 0, yaw: 0 });

/**
 * Where the root is within one pass of the clip.
 * @param {Clip} clip
 * @param {number} time From 0 to the clip's duration.
 * @returns {GroundMove}
 */
export function trackAt(clip, time) {
  if (!clip.track) return STILL;
  const { frame, next, blend } = framesAt(clip, time);
  const [[x, z, yaw], [nextX, nextZ, nextYaw]] = [clip.track[frame], clip.track[next]];
  return mixMoves({ x, z, yaw }, { x: nextX, z: nextZ, yaw: nextYaw }, blend);
}

/**
 * The move between two unwrapped times, seen from where the character stands at the first.
 * @param {Clip} clip
 * @param {number} from
 * @param {number} to
 * @returns {GroundMove}
 */
export function rootMotionBetween(clip, from, to) {
  const [start, end] = [clipTime(clip, from), clipTime(clip, to)];
  const loops = clip.loop && clip.duration > 0 ? Math.round((to - end - (from - start)) / clip.duration) : 0;
  const whole = trackAt(clip, clip.duration);
  const passes = repeat(loops < 0 ? invertMove(whole) : whole, Math.abs(loops));
  return chain(chain(invertMove(trackAt(clip, start)), passes), trackAt(clip, end));
}

/**
 * The playback speed at which the feet keep up with a velocity. A clip that stays in place plays at 1.
 * @param {Clip} clip
 * @param {number} velocity In metres a second.
 */
export function speedForVelocity(clip, velocity) {
  if (clip.speed == null) {
    throw new Error(`the clip ${JSON.stringify(clip.name)} has no speed; state its speed in a recipe, or bake it with --root-motion extract`);
  }
  return clip.speed > 1e-3 ? velocity / clip.speed : 1;
}

/**
 * @param {GroundMove} a
 * @param {GroundMove} b
 * @param {number} weight Of `b`.
 * @returns {GroundMove}
 */
export function mixMoves(a, b, weight) {
  return { x: a.x + (b.x - a.x) * weight, z: a.z + (b.z - a.z) * weight, yaw: a.yaw + (b.yaw - a.yaw) * weight };
}

/** @param {GroundMove} move */
export function moveMatrix({ x, z, yaw }) {
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  return [cos, 0, -sin, 0, 0, 1, 0, 0, sin, 0, cos, 0, x, 0, z, 1];
}

/**
 * @param {GroundMove} move
 * @returns {GroundMove}
 */
export function invertMove({ x, z, yaw }) {
  return chain({ x: 0, z: 0, yaw: -yaw }, { x: -x, z: -z, yaw: 0 });
}

/**
 * @param {GroundMove} a
 * @param {GroundMove} b Taken from where `a` ends.
 * @returns {GroundMove}
 */
function chain(a, b) {
  const [cos, sin] = [Math.cos(a.yaw), Math.sin(a.yaw)];
  return { x: a.x + cos * b.x + sin * b.z, z: a.z - sin * b.x + cos * b.z, yaw: a.yaw + b.yaw };
}

/**
 * @param {GroundMove} move
 * @param {number} times
 * @returns {GroundMove}
 */
function repeat(move, times) {
  if (!(times >= 1 && times < Infinity)) return STILL;
  const doubled = repeat(chain(move, move), Math.floor(times / 2));
  return times % 2 ? chain(doubled, move) : doubled;
}

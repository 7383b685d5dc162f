// From a time to frames and events, as the shaders count them.

/** @import { Clip, ClipEvent } from './manifest.js' */

/** A tab that slept for an hour should not wake to thousands of footsteps. */
const MAX_EVENT_LOOPS = 16;

/**
 * Wraps a time into a looping clip, or clamps it to one that plays once. The clip's very end stays its end.
 * @param {Clip} clip
 * @param {number} time
 */
export function clipTime({ duration, loop }, time) {
  if (loop && duration > 0 && (time < 0 || time > duration)) return time - duration * Math.floor(time / duration);
  return Math.min(Math.max(time, 0), duration);
}

/**
 * The two frames to blend, counted from the clip's first.
 * @param {Clip} clip
 * @param {number} time From 0 to the clip's duration.
 */
export function framesAt({ duration, frameCount, interpolate }, time) {
  const last = frameCount - 1;
  const exact = duration > 0 ? (time / duration) * last : 0;
  const frame = Math.min(Math.floor(exact + 0.001), last);
  return { frame, next: Math.min(frame + 1, last), blend: interpolate ? Math.max(exact - frame, 0) : 0 };
}

/**
 * The events passed on the way from one unwrapped time to another, in the order they are passed.
 * The start counts and the end does not, so that consecutive steps report each event once.
 * @param {Clip} clip
 * @param {number} from
 * @param {number} to Before `from` when playing backwards.
 * @returns {ClipEvent[]}
 */
export function eventsBetween({ events, duration, loop }, from, to) {
  const direction = Math.sign(to - from);
  if (!events || direction === 0) return [];
  const repeats = loop && duration > 0;
  const start = repeats ? direction * Math.max(direction * from, direction * to - MAX_EVENT_LOOPS * duration) : from;
  const firstLoop = repeats ? Math.floor(Math.min(start, to) / duration) - 1 : 0;
  const loops = repeats ? Math.ceil(Math.abs(to - start) / duration) + 3 : 1;
  const passed = [];
  for (let i = 0; i < loops; i++) {
    for (const event of events) {
      const along = direction * (event.time + (firstLoop + i) * duration);
      if (along >= direction * start && along < direction * to) passed.push({ along, event });
    }
  }
  return passed.sort((a, b) => a.along - b.along).map(({ event }) => event);
}

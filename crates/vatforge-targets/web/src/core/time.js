// From a time to frames and events, as the shaders count them.

/** @import { Clip, ClipEvent } from './manifest.js' */

/** A tab that slept for an hour should not wake to thousands of footsteps. */
const MAX_EVENT_LOOPS = 16;
/** A time that is this many frames short of a frame or a jump counts as on it, which absorbs rounding errors. */
export const MARGIN = 0.001;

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
 * A time counted in the clip's regular frames.
 * @param {Clip} clip
 * @param {number} time From 0 to the clip's duration.
 */
export function placeOf({ duration, frameCount }, time) {
  return duration > 0 ? (time / duration) * (frameCount - 1) : 0;
}

/**
 * The two frames to blend, counted from the clip's first: the nearest on either side that have no jump between them.
 * @param {Clip} clip
 * @param {number} time From 0 to the clip's duration.
 */
export function framesAt(clip, time) {
  const { frameCount, interpolate } = clip;
  const jumps = clip.jumps ?? [];
  const place = placeOf(clip, time);
  const whole = Math.min(Math.floor(place + MARGIN), frameCount - 1);
  const next = Math.min(whole + 1, frameCount - 1);
  let from = { frame: whole, place: whole };
  let to = { frame: next, place: next };
  // A binary search ends on the jumps nearest the place, so they are the last to be kept.
  for (let low = 0, high = jumps.length; low < high; ) {
    const jump = (low + high) >> 1;
    const before = { frame: frameCount + 2 * jump, place: placeOf(clip, jumps[jump]) };
    if (before.place <= place + MARGIN) {
      low = jump + 1;
      if (before.place >= whole - MARGIN) from = { ...before, frame: before.frame + 1 };
    } else {
      high = jump;
      if (before.place <= whole + 1 + MARGIN) to = before;
    }
  }
  const span = to.place - from.place;
  const blend = interpolate && span > 0 ? Math.min(Math.max((place - from.place) / span, 0), 1) : 0;
  return { frame: from.frame, next: to.frame, blend };
}

/**
 * Whether a clip that plays once comes to rest on the way from one unwrapped time to another.
 * @param {Clip} clip
 * @param {number} from
 * @param {number} to
 */
export function finishesBetween({ duration, loop }, from, to) {
  if (loop || from === to) return false;
  if (duration === 0 && from === 0) return true;
  return to > from ? from < duration && to >= duration : from > 0 && to <= 0;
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

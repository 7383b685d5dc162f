// What each instance of a crowd is playing. Nothing here changes as time passes, except the clock.
import { clipIndex } from './manifest.js';
import { mixMoves, rootMotionBetween } from './root-motion.js';
import { clipTime } from './time.js';

/** @import { Clip, Manifest } from './manifest.js' */
/** @import { Pose } from './sockets.js' */

/**
 * @typedef {object} PlayOptions
 * @property {number} [time] Seconds into the clip to start from. Default 0.
 * @property {number} [speed] Default 1. Zero holds the pose, and less plays backwards.
 * @property {number} [fade] Seconds over which to cross-fade from what was playing. Default 0.
 */

/** Numbers per instance: (clip, position, speed, fade start), then the fading (clip, position, speed, fade length). */
export const STATE_SIZE = 8;
const [CLIP, POSITION, SPEED, FADE_START, PREVIOUS, FADE_LENGTH] = [0, 1, 2, 3, 4, 7];

/** Below this a float32 clock resolves 15 microseconds. */
export const EPOCH_SECONDS = 256;
const MAX_INSTANCES = 2 ** 24;

export class Playback {
  /** Seconds since the epoch: the shader's clock. */
  clock = 0;

  /**
   * Every instance starts on the first clip.
   * @param {Manifest} manifest
   * @param {number} count
   */
  constructor(manifest, count) {
    if (!Number.isInteger(count) || count < 0 || count > MAX_INSTANCES) {
      throw new RangeError(`a crowd holds 0 to ${MAX_INSTANCES} instances, not ${count}`);
    }
    /** @readonly */
    this.manifest = manifest;
    /** @readonly */
    this.count = count;
    /**
     * Doubles, so that moving the epoch never lets a crowd drift out of step. The GPU gets a float32 copy.
     * @readonly
     */
    this.states = new Float64Array(count * STATE_SIZE);
    for (let i = 0; i < count; i++) this.states[i * STATE_SIZE + SPEED] = 1;
  }

  /**
   * @param {number} index
   * @param {string | number} clip
   * @param {PlayOptions} [options]
   */
  play(index, clip, { time = 0, speed = 1, fade = 0 } = {}) {
    const at = this.#offset(index);
    const chosen = clipIndex(this.manifest, clip);
    requireFinite(time, 'time');
    requireFinite(speed, 'speed');
    requireFinite(fade, 'fade');
    const { states, clock } = this;
    // Only two clips can show at once, so a fade that is interrupted goes on from its stronger side.
    if (this.#weight(at) >= 0.5) states.copyWithin(at + PREVIOUS, at, at + SPEED + 1);
    states[at + CLIP] = chosen;
    states[at + POSITION] = settle(this.manifest.clips[chosen], time, speed) - speed * clock;
    states[at + SPEED] = speed;
    states[at + FADE_START] = clock;
    states[at + FADE_LENGTH] = Math.max(fade, 0);
  }

  /**
   * Changes the speed without a jump in the pose.
   * @param {number} index
   * @param {number} speed
   */
  setSpeed(index, speed) {
    const at = this.#offset(index);
    requireFinite(speed, 'speed');
    const [clip, time] = [this.#clip(at), this.#time(at, this.clock)];
    // A finished clip that is turned round starts back at once.
    const from = !clip.loop && speed * this.states[at + SPEED] <= 0 ? clipTime(clip, time) : time;
    this.states[at + POSITION] = from - speed * this.clock;
    this.states[at + SPEED] = speed;
  }

  /** @param {number} index */
  speedAt(index) {
    return this.states[this.#offset(index) + SPEED];
  }

  /**
   * The current clip's time at a clock reading, neither wrapped nor clamped.
   * @param {number} index
   * @param {number} clock
   */
  timeAt(index, clock) {
    return this.#time(this.#offset(index), clock);
  }

  /**
   * @param {number} index
   * @returns {Pose}
   */
  poseAt(index) {
    const at = this.#offset(index);
    const weight = this.#weight(at);
    const pose = this.#moment(at);
    return weight < 1 ? { ...pose, fading: { ...this.#moment(at + PREVIOUS), weight: 1 - weight } } : pose;
  }

  /**
   * The root's move since an earlier clock reading. In a cross-fade, both clips have their share.
   * @param {number} index
   * @param {number} since
   */
  rootMotionAt(index, since) {
    const at = this.#offset(index);
    /** @param {number} side */
    const move = (side) => rootMotionBetween(this.#clip(side), this.#time(side, since), this.#time(side, this.clock));
    const weight = this.#weight(at, (since + this.clock) / 2);
    return weight < 1 ? mixMoves(move(at + PREVIOUS), move(at), weight) : move(at);
  }

  /**
   * Moves the epoch up once the clock has grown large.
   * @returns {boolean} Whether it did, and so every state must go to the GPU again.
   */
  moveEpochIfDue() {
    if (Math.abs(this.clock) < EPOCH_SECONDS) return false;
    this.moveEpoch();
    return true;
  }

  /** Sets the clock to zero, and leaves every pose as it is. */
  moveEpoch() {
    const { states, clock } = this;
    for (let at = 0; at < states.length; at += PREVIOUS) {
      states[at + POSITION] = settle(this.#clip(at), this.#time(at, clock), states[at + SPEED]);
    }
    for (let at = 0; at < states.length; at += STATE_SIZE) states[at + FADE_START] -= clock;
    this.clock = 0;
  }

  /** @param {number} index */
  #offset(index) {
    requireInstance(index, this.count);
    return index * STATE_SIZE;
  }

  /** @param {number} at */
  #clip(at) {
    return this.manifest.clips[this.states[at + CLIP]];
  }

  /**
   * @param {number} at
   * @param {number} clock
   */
  #time(at, clock) {
    return this.states[at + POSITION] + this.states[at + SPEED] * clock;
  }

  /** @param {number} at */
  #moment(at) {
    const clip = this.#clip(at);
    return { clip, time: clipTime(clip, this.#time(at, this.clock)) };
  }

  /**
   * The current clip's share of the pose.
   * @param {number} at
   */
  #weight(at, clock = this.clock) {
    const length = this.states[at + FADE_LENGTH];
    return length > 0 ? Math.min(Math.max((clock - this.states[at + FADE_START]) / length, 0), 1) : 1;
  }
}

/**
 * A small time that plays on as `time` would. A finished clip rests a second past its end, clear of any event there.
 * @param {Clip} clip
 * @param {number} time
 * @param {number} speed
 */
export function settle(clip, time, speed) {
  if (clip.loop && clip.duration > 0) return clipTime(clip, time);
  return speed < 0 ? Math.max(time, -1) : Math.min(time, clip.duration + 1);
}

/**
 * @param {number} value
 * @param {string} name
 */
export function requireFinite(value, name) {
  if (!Number.isFinite(value)) throw new RangeError(`${name} must be a finite number, not ${value}`);
}

/**
 * @param {number} index
 * @param {number} count
 */
export function requireInstance(index, count) {
  if (!Number.isInteger(index) || index < 0 || index >= count) {
    throw new RangeError(`there is no instance ${index} in a crowd of ${count}`);
  }
}

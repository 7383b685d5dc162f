// Where the instances stand and what they play. Instance 0 is in the middle, and the timeline is its own.
import { MASK_SIZE, maskOf } from '../../web/src/core/parts.js';
import { Playback } from '../../web/src/core/playback.js';
import { rootMotionBetween } from '../../web/src/core/root-motion.js';
import { clipTime } from '../../web/src/core/time.js';
import { clamp, sizeOf } from './space.js';

/** @import { Manifest } from '../../web/src/core/manifest.js' */

export const MAX_CROWD = 10_000;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
/** How long a clip that plays once rests on its last frame before it is shown again. */
const ENCORE_SECONDS = 0.7;
/** Linear colours that are easy to tell apart. */
const TINTS = [[1, 0.3, 0.25], [0.3, 0.5, 1], [0.35, 1, 0.35], [1, 0.85, 0.25], [0.85, 0.35, 1]];

export class Crowd {
  count = 1;
  clipIndex = 0;
  /** Whether all but the middle instance play looping clips of their own. */
  mixed = false;
  /** Seconds since the clip began, over all its loops. */
  elapsed = 0;
  /** Goes up whenever the GPU needs the states again. */
  version = 0;

  /** @param {Manifest} manifest */
  constructor(manifest) {
    this.clips = manifest.clips;
    this.loops = this.clips.flatMap(({ loop, duration }, index) => (loop && duration > 0 ? [index] : []));
    this.playback = new Playback(manifest, MAX_CROWD);
    // The clip that moves least tells the model's own size best.
    const widths = this.clips.map(({ bounds }) => sizeOf(bounds)).map(([x, y, z]) => Math.max(x, z, y / 2));
    this.spacing = 0.8 * widths.reduce((a, b) => Math.min(a, b)) || 1;
    this.seek(0);
  }

  get clip() {
    return this.clips[this.clipIndex];
  }

  get time() {
    return clipTime(this.clip, this.elapsed);
  }

  /** The indices of the clips that some instance plays. */
  get shownClips() {
    return [...new Set(Array.from({ length: this.count }, (_, i) => this.#clipOf(i)))];
  }

  /** From the middle to the outermost instance. */
  get radius() {
    return this.#distanceOf(this.count - 1);
  }

  /** Where root motion has taken the middle instance. */
  get travel() {
    return rootMotionBetween(this.clip, 0, this.elapsed);
  }

  /** x, z and yaw of every instance, in a sunflower's spiral: any number of them fill a disc evenly. */
  places() {
    const places = new Float32Array(3 * MAX_CROWD);
    for (let i = 1; i < MAX_CROWD; i++) {
      const [distance, angle] = [this.#distanceOf(i), i * GOLDEN_ANGLE];
      places.set([distance * Math.sin(angle), distance * Math.cos(angle), 2.4 * (chance(i, 1) - 0.5)], 3 * i);
    }
    return places;
  }

  /**
   * Every instance's mask and tint. When parts are mixed, all but the middle instance show some of those given.
   * @param {{parts: string[], mixesParts: boolean, isTinted: boolean}} wanted
   */
  looks({ parts, mixesParts, isTinted }) {
    const masks = new Float32Array(MASK_SIZE * MAX_CROWD);
    const tints = new Float32Array(3 * MAX_CROWD).fill(1);
    for (let i = 0; i < MAX_CROWD; i++) {
      const own = mixesParts && i > 0 ? parts.filter((_, part) => chance(i + (part + 1) * MAX_CROWD, 0) < 0.5) : parts;
      masks.set(maskOf(this.playback.manifest, own), MASK_SIZE * i);
      if (isTinted) tints.set(TINTS[Math.floor(chance(i, 0) * TINTS.length)], 3 * i);
    }
    return { masks, tints };
  }

  /**
   * @param {number} time
   * @param {number} fade Seconds over which to blend from the present pose.
   */
  seek(time, fade = 0) {
    this.elapsed = clamp(time, 0, this.clip.duration);
    this.#play(fade);
  }

  /** Goes at once to the pose that a cross-fade is on its way to. */
  endFade() {
    this.#play(0);
  }

  /**
   * Goes to the next regular frame, or the one before, round the clip's ends.
   * @param {1 | -1} direction
   */
  step(direction) {
    const { frameCount, duration } = this.clip;
    if (duration === 0) return;
    const frame = (this.time / duration) * (frameCount - 1);
    const next = direction > 0 ? Math.floor(frame + 0.001) + 1 : Math.ceil(frame - 0.001) - 1;
    this.seek((((next + frameCount) % frameCount) / (frameCount - 1)) * duration);
  }

  /** @param {number} seconds */
  advance(seconds) {
    this.elapsed += seconds;
    this.playback.clock += seconds;
    if (!this.clip.loop && this.elapsed > this.clip.duration + ENCORE_SECONDS) this.seek(0);
    if (this.playback.moveEpochIfDue()) this.version++;
  }

  /** @param {number} fade */
  #play(fade) {
    const { clips, playback } = this;
    // With the clock at zero, float32 holds the time as exactly as it can.
    playback.moveEpoch();
    playback.play(0, this.clipIndex, { time: this.elapsed, fade });
    for (let i = 1; i < MAX_CROWD; i++) {
      const index = this.#clipOf(i);
      const lead = clips[index].loop ? chance(i, 3) * clips[index].duration : -chance(i, 3) * ENCORE_SECONDS;
      playback.play(i, index, { time: this.elapsed + lead, fade });
    }
    this.version++;
  }

  /** @param {number} instance */
  #clipOf(instance) {
    const { loops } = this;
    return this.mixed && instance > 0 && loops.length > 0 ? loops[Math.floor(chance(instance, 2) * loops.length)] : this.clipIndex;
  }

  /** @param {number} instance */
  #distanceOf(instance) {
    return instance === 0 ? 0 : this.spacing * Math.sqrt(instance + 1.5);
  }
}

/**
 * A number from 0 up to 1 that looks random, and is the same on every visit.
 * @param {number} instance
 * @param {number} purpose
 */
function chance(instance, purpose) {
  let bits = Math.imul(4 * instance + purpose, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  return ((bits ^ (bits >>> 13)) >>> 0) / 2 ** 32;
}

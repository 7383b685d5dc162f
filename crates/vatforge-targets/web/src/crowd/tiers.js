// Sorts a crowd's instances by distance: skinned, each LOD, or not drawn.
import { largestScale, minus } from '../core/matrix.js';
import { HIDDEN, SKINNED } from './roster.js';

/** @import { Manifest } from '../core/manifest.js' */
/** @import { Roster } from './roster.js' */

/**
 * An engine's own skinned characters, which stand in for the nearest instances.
 * @typedef {object} StandIns
 * @property {number} count
 * @property {number} distance
 * @property {(index: number) => boolean} canPlay
 * @property {() => number[]} instances
 * @property {(index: number) => void} take
 * @property {(index: number) => void} release
 */

/** The camera may move by this share of the nearest switch distance before all instances are measured again. */
const SLACK = 0.02;
/** A skinned character counts as this much nearer, so that two at one distance do not trade places. */
const INCUMBENT = 0.9;

/**
 * The level to draw a model of scale 1 at, or HIDDEN.
 * @param {Manifest} manifest
 * @param {number} distance
 */
function levelAt({ lods, cullDistance }, distance) {
  if (distance > (cullDistance ?? Infinity)) return HIDDEN;
  let level = lods?.length ?? 0;
  while (level > 0 && lods && distance < lods[level - 1].distance) level--;
  return level;
}

export class Tiers {
  /**
   * Instances that the user has hidden.
   * @type {Set<number>}
   */
  hidden = new Set();
  /**
   * Instances within the skinned pool's distance.
   * @type {Set<number>}
   */
  #near = new Set();
  /** @type {number[] | null} */
  #eye = null;
  #lodScale = 1;
  #slack = 0;
  #manifest;
  #roster;
  #pool;
  #finest;

  /**
   * @param {Manifest} manifest
   * @param {Roster<any>} roster
   * @param {StandIns | null} pool
   * @param {number} finest The most detailed level to use.
   */
  constructor(manifest, roster, pool, finest) {
    this.#manifest = manifest;
    this.#roster = roster;
    this.#pool = pool;
    this.#finest = finest;
  }

  /**
   * @param {number[]} eye In the crowd's space.
   * @param {number} lodScale
   */
  update(eye, lodScale) {
    const { lods, cullDistance } = this.#manifest;
    if (!lods?.length && cullDistance == null && !this.#pool) return;
    if (!this.#eye || lodScale !== this.#lodScale || Math.hypot(...minus(eye, this.#eye)) > this.#slack) {
      this.#eye = eye;
      this.#lodScale = lodScale;
      this.#slack = SLACK * (this.#pool?.distance ?? Infinity);
      for (let i = 0; i < this.#roster.matrices.length / 16; i++) this.sort(i);
    }
    if (this.#pool) this.#fillPool(this.#pool);
  }

  /**
   * Puts one instance in its tier, as seen from where the camera last was.
   * @param {number} index
   */
  sort(index) {
    const hidden = this.hidden.has(index);
    if (!hidden && this.#pool && this.#distance(index) * this.#bias(index) < this.#pool.distance) {
      this.#near.add(index);
      if (this.#roster.tierOf(index) === SKINNED) return;
    } else if (this.#pool) {
      this.#near.delete(index);
      this.#pool.release(index);
    }
    this.#roster.setTier(index, hidden ? HIDDEN : this.#level(index));
  }

  /** @param {StandIns} pool */
  #fillPool(pool) {
    const ranked = [...this.#near].filter((index) => pool.canPlay(index));
    ranked.sort((a, b) => this.#distance(a) * this.#bias(a) - this.#distance(b) * this.#bias(b));
    const chosen = new Set(ranked.slice(0, pool.count));
    for (const index of pool.instances()) {
      if (chosen.has(index)) continue;
      pool.release(index);
      this.#roster.setTier(index, this.#level(index));
    }
    for (const index of chosen) {
      pool.take(index);
      this.#roster.setTier(index, SKINNED);
    }
  }

  /** @param {number} index */
  #level(index) {
    if (!this.#eye) return this.#finest;
    const { lods, cullDistance } = this.#manifest;
    // An error of one pixel is twice as far away on a model twice the size.
    const scale = this.#lodScale * largestScale(this.#roster.matrices, index * 16);
    if (scale > 0) this.#slack = Math.min(this.#slack, SLACK * scale * (lods?.[0]?.distance ?? cullDistance ?? Infinity));
    const level = levelAt(this.#manifest, this.#distance(index) / scale);
    return level === HIDDEN ? HIDDEN : Math.max(level, this.#finest);
  }

  /** @param {number} index */
  #distance(index) {
    if (!this.#eye) return Infinity;
    const { matrices } = this.#roster;
    const at = index * 16 + 12;
    return Math.sqrt((matrices[at] - this.#eye[0]) ** 2 + (matrices[at + 1] - this.#eye[1]) ** 2 + (matrices[at + 2] - this.#eye[2]) ** 2);
  }

  /** @param {number} index */
  #bias(index) {
    return this.#roster.tierOf(index) === SKINNED ? INCUMBENT : 1;
  }
}

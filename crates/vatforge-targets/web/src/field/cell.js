// One cell of a field: a batch for each of its variants.
import { compose } from '../core/matrix.js';
import { PART_CHOICE } from '../core/parts.js';
import { settle, STATE_SIZE } from '../core/playback.js';
import { HIDDEN } from '../crowd/roster.js';

/** @import { Manifest } from '../core/manifest.js' */
/** @import { Batch as BatchOf, CreateBatch } from '../crowd/roster.js' */
/** @import { Placements } from './file.js' */

/**
 * @typedef {{manifest: Manifest, levels: any[][], createBatch: CreateBatch<any>}} Cast What plays one variant in an engine.
 * @typedef {BatchOf<any>} Batch
 */

const PHASE_STEPS = 32767;
const SPEED_STEPS = 1000;

const state = new Float64Array(STATE_SIZE);

export class FieldCell {
  /** @type {Map<Placements, {level: number, batch: Batch}>} */
  #drawn = new Map();
  #casts;

  /**
   * @param {Cast[]} casts By variant.
   * @param {Placements[]} placements
   */
  constructor(casts, placements) {
    this.#casts = casts;
    /** @readonly */
    this.placements = placements;
  }

  /**
   * @param {(variant: number) => number} levelOf A LOD, or HIDDEN.
   * @param {number} epoch The field's time at which the shader's clock reads zero.
   * @returns {boolean} Whether anything changed.
   */
  show(levelOf, epoch) {
    let changed = false;
    for (const placements of this.placements) {
      const [level, drawn] = [levelOf(placements.variant), this.#drawn.get(placements)];
      if (level === (drawn?.level ?? HIDDEN)) continue;
      changed = true;
      if (level === HIDDEN) {
        drawn?.batch.release();
        this.#drawn.delete(placements);
        continue;
      }
      const { levels, createBatch } = this.#casts[placements.variant];
      const options = { capacity: placements.count, mirrored: false, sight: null };
      drawn?.batch.setParts(levels[level]);
      this.#drawn.set(placements, { level, batch: drawn?.batch ?? this.#fill(createBatch(levels[level], options), placements, epoch) });
    }
    return changed;
  }

  /** @param {number} epoch */
  moveEpoch(epoch) {
    for (const [placements, { batch }] of this.#drawn) this.#sendStates(batch, placements, epoch);
  }

  release() {
    this.show(() => HIDDEN, 0);
  }

  /**
   * @param {Batch} batch
   * @param {Placements} placements
   * @param {number} epoch
   */
  #fill(batch, placements, epoch) {
    const { count, translation, rotation, scale } = placements;
    batch.resize(count);
    for (let i = 0; i < count; i++) {
      batch.setMatrix(i, compose(translation.subarray(3 * i), rotation.subarray(4 * i, 4 * i + 4), scale.subarray(3 * i)), 0, true);
    }
    this.#dress(batch, placements);
    this.#sendStates(batch, placements, epoch);
    return batch;
  }

  /**
   * @param {Batch} batch
   * @param {Placements} placements
   */
  #dress(batch, { count, masks, tints }) {
    for (let i = 0; masks && i < count; i++) batch.setChoice(i, PART_CHOICE, masks, i);
    for (let i = 0; tints && i < count; i++) batch.setColor(i, tints, i);
  }

  /**
   * Every instance has played since the field's time began, whenever its cell arrived.
   * @param {Batch} batch
   * @param {Placements} placements
   * @param {number} epoch
   */
  #sendStates(batch, { variant, count, playback }, epoch) {
    const { clips } = this.#casts[variant].manifest;
    for (let i = 0; i < count; i++) {
      const [clip, phase, speed] = [playback[i * 3], playback[i * 3 + 1] / PHASE_STEPS, playback[i * 3 + 2] / SPEED_STEPS];
      state.set([clip, settle(clips[clip], phase * clips[clip].duration + speed * epoch, speed), speed]);
      batch.setState(i, state, 0);
    }
  }
}

/**
 * @param {Placements} placements
 * @param {Cast} cast
 */
export function checkClips({ playback }, { manifest: { clips } }) {
  const unknown = playback.find((clip, i) => i % 3 === 0 && !clips[clip]);
  if (unknown !== undefined) throw new Error(`an instance plays clip ${unknown} of a package that has only ${clips.length}; scatter again after baking`);
}

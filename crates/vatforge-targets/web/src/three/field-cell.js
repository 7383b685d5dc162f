// One cell of a field: a batch for each of its variants.
import { Matrix4, Quaternion, Vector3 } from 'three';
import { settle, STATE_SIZE } from '../core/playback.js';
import { Batch } from './batch.js';
import { HIDDEN } from './roster.js';

/** @import { Object3D } from 'three' */
/** @import { Clip } from '../core/manifest.js' */
/** @import { Placements } from '../field/file.js' */
/** @import { Wardrobe } from './wardrobe.js' */

/** @typedef {{clips: Clip[], wardrobe: Wardrobe}} Cast What plays one variant. */

const PHASE_STEPS = 32767;
const SPEED_STEPS = 1000;

const [matrix, position, rotation, scale] = [new Matrix4(), new Vector3(), new Quaternion(), new Vector3()];
const state = new Float64Array(STATE_SIZE);

export class FieldCell {
  /** @type {Map<Placements, {level: number, batch: Batch}>} */
  #drawn = new Map();
  #owner;
  #casts;

  /**
   * @param {Object3D} owner
   * @param {Cast[]} casts By variant.
   * @param {Placements[]} placements
   */
  constructor(owner, casts, placements) {
    this.#owner = owner;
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
      const parts = this.#casts[placements.variant].wardrobe.levels[level];
      drawn?.batch.setParts(parts);
      this.#drawn.set(placements, { level, batch: drawn?.batch ?? this.#fill(new Batch(this.#owner, parts, placements.count, false), placements, epoch) });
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
    batch.resize(placements.count);
    for (let i = 0; i < placements.count; i++) {
      position.fromArray(placements.translation, i * 3);
      rotation.fromArray(placements.rotation, i * 4).normalize();
      batch.setMatrix(i, matrix.compose(position, rotation, scale.fromArray(placements.scale, i * 3)));
    }
    this.#dress(batch, placements);
    this.#sendStates(batch, placements, epoch);
    this.#owner.add(batch);
    return batch;
  }

  /**
   * @param {Batch} batch
   * @param {Placements} placements
   */
  #dress(batch, { variant, count, masks, tints }) {
    for (let i = 0; masks && i < count; i++) batch.setChoice(i, this.#casts[variant].wardrobe.partChoice, masks, i);
    for (let i = 0; tints && i < count; i++) batch.setColor(i, tints, i);
  }

  /**
   * Every instance has played since the field's time began, whenever its cell arrived.
   * @param {Batch} batch
   * @param {Placements} placements
   * @param {number} epoch
   */
  #sendStates(batch, { variant, count, playback }, epoch) {
    const { clips } = this.#casts[variant];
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
export function checkClips({ playback }, { clips }) {
  const unknown = playback.find((clip, i) => i % 3 === 0 && !clips[clip]);
  if (unknown !== undefined) throw new Error(`an instance plays clip ${unknown} of a package that has only ${clips.length}; scatter again after baking`);
}

// Which batch draws each instance of a crowd, and in which slot.
import { Matrix4 } from 'three';
import { Batch, initialValues } from './batch.js';

/** @import { Object3D } from 'three' */
/** @import { Playback } from '../core/playback.js' */
/** @import { Choice, Part } from './wardrobe.js' */

/** An instance's tier is its LOD, from 0, or one of these. */
export const SKINNED = -1;
export const HIDDEN = -2;

const scratch = new Matrix4();

/** @typedef {{tier: number, batch: Batch, members: number[]}} Squad */

export class Roster {
  /** @type {Float32Array | null} */
  colors = null;
  /**
   * Every instance's values, for the choices that some instance has made.
   * @type {Map<Choice, Float32Array>}
   */
  #choices = new Map();
  /** @type {Map<number, Squad>} */
  #squads = new Map();
  /** @type {(Squad | null)[]} */
  #squadOf;
  #slotOf;
  #owner;
  #playback;
  #partsOf;

  /**
   * Every instance starts at the origin, in one tier.
   * @param {Object3D} owner
   * @param {Playback} playback
   * @param {(tier: number) => Part[]} partsOf
   * @param {number} tier
   */
  constructor(owner, playback, partsOf, tier) {
    const { count } = playback;
    this.#owner = owner;
    this.#playback = playback;
    this.#partsOf = partsOf;
    /** Doubles, since root motion adds small steps to them for as long as the crowd lives. */
    this.matrices = new Float64Array(count * 16);
    this.#squadOf = new Array(count).fill(null);
    this.#slotOf = new Uint32Array(count);
    this.#squad(tier, false, count);
    for (let i = 0; i < count; i++) {
      scratch.identity().toArray(this.matrices, i * 16);
      this.setTier(i, tier);
    }
  }

  /** @param {number} index */
  tierOf(index) {
    return this.#squadOf[index]?.tier ?? HIDDEN;
  }

  /**
   * @param {number} index
   * @param {number} tier
   */
  setTier(index, tier) {
    if (tier !== this.tierOf(index)) this.#enlist(index, tier);
  }

  /**
   * @param {number} index
   * @param {Matrix4} matrix
   */
  setMatrix(index, matrix) {
    matrix.toArray(this.matrices, index * 16);
    const squad = this.#squadOf[index];
    if (!squad) return;
    if (matrix.determinant() < 0 === squad.batch.scale.x < 0) squad.batch.setMatrix(this.#slotOf[index], matrix);
    else this.#enlist(index, squad.tier);
  }

  /**
   * @param {number} index
   * @param {ArrayLike<number>} rgb
   */
  setColor(index, rgb) {
    this.colors ??= new Float32Array(this.#playback.count * 3).fill(1);
    this.colors.set(rgb, index * 3);
    this.#squadOf[index]?.batch.setColor(this.#slotOf[index], this.colors, index);
  }

  /**
   * @param {number} index
   * @param {Choice} choice
   * @param {number[]} chosen
   */
  choose(index, choice, chosen) {
    const values = this.#choices.get(choice) ?? initialValues(choice, this.#playback.count);
    this.#choices.set(choice, values);
    values.set(chosen, index * chosen.length);
    this.#squadOf[index]?.batch.setChoice(this.#slotOf[index], choice, values, index);
  }

  /**
   * @param {number} index
   * @param {Choice} choice
   * @returns {ArrayLike<number>}
   */
  chosen(index, choice) {
    const size = choice.initial.length;
    return this.#choices.get(choice)?.subarray(index * size, (index + 1) * size) ?? choice.initial;
  }

  /** @param {Choice} choice */
  forget(choice) {
    this.#choices.delete(choice);
  }

  /** @param {number} index */
  sendState(index) {
    this.#squadOf[index]?.batch.setState(this.#slotOf[index], this.#playback.states, index);
  }

  refreshParts() {
    for (const { tier, batch } of this.#squads.values()) batch.setParts(this.#partsOf(tier));
  }

  release() {
    for (const { batch } of this.#squads.values()) batch.release();
  }

  /**
   * @param {number} index
   * @param {number} tier
   */
  #enlist(index, tier) {
    this.#discharge(index);
    if (tier === HIDDEN) return;
    const squad = this.#squad(tier, scratch.fromArray(this.matrices, index * 16).determinant() < 0, 16);
    squad.batch.resize(squad.batch.size + 1);
    this.#seat(index, squad, squad.batch.size - 1);
  }

  /**
   * The last of the squad fills the gap, so that its slots stay one run.
   * @param {number} index
   */
  #discharge(index) {
    const squad = this.#squadOf[index];
    if (!squad) return;
    const last = /** @type {number} */ (squad.members.pop());
    if (last !== index) this.#seat(last, squad, this.#slotOf[index]);
    squad.batch.resize(squad.members.length);
    this.#squadOf[index] = null;
  }

  /**
   * @param {number} index
   * @param {Squad} squad
   * @param {number} slot
   */
  #seat(index, squad, slot) {
    squad.members[slot] = index;
    this.#squadOf[index] = squad;
    this.#slotOf[index] = slot;
    squad.batch.setMatrix(slot, scratch.fromArray(this.matrices, index * 16));
    squad.batch.setState(slot, this.#playback.states, index);
    if (this.colors) squad.batch.setColor(slot, this.colors, index);
    for (const [choice, values] of this.#choices) squad.batch.setChoice(slot, choice, values, index);
  }

  /**
   * @param {number} tier
   * @param {boolean} mirrored
   * @param {number} capacity To start with.
   */
  #squad(tier, mirrored, capacity) {
    const key = tier * 2 + Number(mirrored);
    let squad = this.#squads.get(key);
    if (!squad) {
      squad = { tier, batch: new Batch(this.#owner, this.#partsOf(tier), capacity, mirrored), members: [] };
      this.#owner.add(squad.batch);
      this.#squads.set(key, squad);
    }
    return squad;
  }
}

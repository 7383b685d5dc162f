// Which batch draws each instance of a crowd, and in which slot.
import { ballAround, determinant, IDENTITY, largestScale } from '../core/matrix.js';
import { initialValues } from '../core/parts.js';
import { Sight } from './sight.js';

/** @import { Choice } from '../core/parts.js' */
/** @import { Playback } from '../core/playback.js' */

/** An instance's tier is its LOD, from 0, or one of these. */
export const SKINNED = -1;
export const HIDDEN = -2;

/**
 * Instances that an engine draws together. Each setter copies the values of instance `index` into a slot.
 * @template Part
 * @typedef {object} Batch
 * @property {(size: number) => void} resize
 * @property {(parts: Part[]) => void} setParts
 * @property {(slot: number, matrices: ArrayLike<number>, index: number, isNewcomer?: boolean) => void} setMatrix
 * @property {(slot: number, states: ArrayLike<number>, index: number) => void} setState
 * @property {(slot: number, colors: ArrayLike<number>, index: number) => void} setColor
 * @property {(slot: number, choice: Choice, values: ArrayLike<number>, index: number) => void} setChoice
 * @property {() => void} release
 */

/**
 * An engine picks the winding once for a whole draw call, so mirrored instances have batches of their own.
 * @typedef {{capacity: number, mirrored: boolean, sight: Sight | null}} BatchOptions
 */

/**
 * @template Part
 * @typedef {(parts: Part[], options: BatchOptions) => Batch<Part>} CreateBatch
 */

/**
 * @template Part
 * @typedef {{tier: number, mirrored: boolean, batch: Batch<Part>, members: number[], sight: Sight}} Squad
 */

/** @template Part */
export class Roster {
  /** @type {Float32Array | null} */
  colors = null;
  /**
   * Every instance's values, for the choices that some instance has made.
   * @type {Map<Choice, Float32Array>}
   */
  #choices = new Map();
  /** @type {Map<number, Squad<Part>>} */
  #squads = new Map();
  /** @type {(Squad<Part> | null)[]} */
  #squadOf;
  #slotOf;
  #reach;
  #playback;
  #partsOf;
  #createBatch;

  /**
   * Every instance starts at the origin, in one tier.
   * @param {Playback} playback
   * @param {(tier: number) => Part[]} partsOf
   * @param {CreateBatch<Part>} createBatch
   * @param {number} tier
   */
  constructor(playback, partsOf, createBatch, tier) {
    const { count, manifest } = playback;
    this.#playback = playback;
    this.#partsOf = partsOf;
    this.#createBatch = createBatch;
    this.#reach = ballAround(manifest.bounds);
    /** Doubles, since root motion adds small steps to them for as long as the crowd lives. */
    this.matrices = new Float64Array(count * 16);
    /** The centre and radius of all that each instance can reach. */
    this.balls = new Float64Array(count * 4);
    this.#squadOf = new Array(count).fill(null);
    this.#slotOf = new Uint32Array(count);
    this.squad(tier, false, count);
    for (let i = 0; i < count; i++) {
      this.setMatrix(i, IDENTITY, 0);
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

  /** @param {number} index */
  matrixOf(index) {
    return this.matrices.subarray(index * 16, index * 16 + 16);
  }

  /**
   * @param {number} index
   * @param {ArrayLike<number>} values
   * @param {number} at Where the matrix starts among them.
   */
  setMatrix(index, values, at) {
    for (let i = 0; i < 16; i++) this.matrices[index * 16 + i] = values[at + i];
    this.#measure(index);
    const squad = this.#squadOf[index];
    if (!squad) return;
    squad.sight.changed();
    if (determinant(values, at) < 0 === squad.mirrored) squad.batch.setMatrix(this.#slotOf[index], this.matrices, index);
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

  /** @param {number} radius Around the centre of the package's bounds, which holds the new parts. */
  refreshParts(radius) {
    this.#reach.radius = radius;
    for (let i = 0; i < this.#playback.count; i++) this.#measure(i);
    for (const { tier, batch, sight } of this.#squads.values()) {
      batch.setParts(this.#partsOf(tier));
      sight.changed();
    }
  }

  /** @param {ArrayLike<number>} matrix From the crowd's space to a camera's clip space. */
  sortForView(matrix) {
    for (const squad of this.#squads.values()) {
      squad.sight.sort(matrix, (a, b) => {
        const [first, second] = [squad.members[a], squad.members[b]];
        this.#seat(first, squad, b);
        this.#seat(second, squad, a);
      });
    }
  }

  /**
   * Finds or makes a squad.
   * @param {number} tier
   * @param {boolean} mirrored
   * @param {number} capacity To start with.
   */
  squad(tier, mirrored, capacity = 16) {
    const key = tier * 2 + Number(mirrored);
    let squad = this.#squads.get(key);
    if (!squad) {
      /** @type {number[]} */
      const members = [];
      const sight = new Sight(members, this.balls);
      squad = { tier, mirrored, members, sight, batch: this.#createBatch(this.#partsOf(tier), { capacity, mirrored, sight }) };
      this.#squads.set(key, squad);
    }
    return squad;
  }

  /** @param {number} index */
  #measure(index) {
    const { matrices: m, balls } = this;
    const { center, radius } = this.#reach;
    for (let axis = 0, at = index * 16; axis < 3; axis++, at++) {
      balls[index * 4 + axis] = m[at] * center[0] + m[at + 4] * center[1] + m[at + 8] * center[2] + m[at + 12];
    }
    balls[index * 4 + 3] = radius * largestScale(m, index * 16);
  }

  /**
   * @param {number} index
   * @param {number} tier
   */
  #enlist(index, tier) {
    this.#discharge(index);
    if (tier === HIDDEN) return;
    const squad = this.squad(tier, determinant(this.matrices, index * 16) < 0);
    squad.batch.resize(squad.members.length + 1);
    this.#seat(index, squad, squad.members.length);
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
    squad.sight.changed();
    this.#squadOf[index] = null;
  }

  /**
   * @param {number} index
   * @param {Squad<Part>} squad
   * @param {number} slot
   */
  #seat(index, squad, slot) {
    squad.members[slot] = index;
    squad.sight.changed();
    this.#squadOf[index] = squad;
    this.#slotOf[index] = slot;
    squad.batch.setMatrix(slot, this.matrices, index, true);
    squad.batch.setState(slot, this.#playback.states, index);
    if (this.colors) squad.batch.setColor(slot, this.colors, index);
    for (const [choice, values] of this.#choices) squad.batch.setChoice(slot, choice, values, index);
  }
}

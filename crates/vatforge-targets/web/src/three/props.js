// The objects that a crowd draws in its sockets, and which instances hold them.
import { requireInstance } from '../core/playback.js';

/** @import { Object3D } from 'three' */
/** @import { Roster } from './roster.js' */
/** @import { Choice, Part, Wardrobe } from './wardrobe.js' */

/**
 * @typedef {object} PropOptions
 * @property {Iterable<number>} [instances] Those that hold it. Default all.
 * @property {boolean} [tint] Whether it takes its instance's colour. Default true.
 */

export class Props {
  /**
   * An object has an entry for each socket that it was added to.
   * @type {Map<Object3D, {parts: Part[], choice: Choice}[]>}
   */
  #added = new Map();
  #wardrobe;
  #instanceCount;

  /**
   * @param {Wardrobe} wardrobe
   * @param {number} instanceCount
   */
  constructor(wardrobe, instanceCount) {
    this.#wardrobe = wardrobe;
    this.#instanceCount = instanceCount;
  }

  parts() {
    return [...this.#added.values()].flat().flatMap(({ parts }) => parts);
  }

  /**
   * @param {Roster} roster
   * @param {string} socket
   * @param {Object3D} object
   * @param {PropOptions} [options]
   */
  add(roster, socket, object, { instances, tint = true } = {}) {
    const holders = [...(instances ?? [])];
    for (const index of holders) requireInstance(index, this.#instanceCount);
    const choice = { initial: [instances ? 0 : 1] };
    const parts = this.#wardrobe.propParts(socket, object, { choice, tint });
    this.#added.set(object, [...(this.#added.get(object) ?? []), { parts, choice }]);
    roster.refreshParts();
    for (const index of holders) roster.choose(index, choice, [1]);
  }

  /**
   * @param {Roster} roster
   * @param {number} index
   * @param {Object3D} object
   * @param {boolean} held
   */
  give(roster, index, object, held) {
    requireInstance(index, this.#instanceCount);
    const entries = this.#added.get(object);
    if (!entries) throw new Error('the object is not a prop of this crowd; call addProp first');
    for (const { choice } of entries) roster.choose(index, choice, [held ? 1 : 0]);
  }

  /**
   * @param {Roster} roster
   * @param {Object3D} object
   */
  remove(roster, object) {
    for (const { parts, choice } of this.#added.get(object) ?? []) {
      this.#wardrobe.discard(parts.map(({ outfit }) => outfit));
      roster.forget(choice);
    }
    if (this.#added.delete(object)) roster.refreshParts();
  }
}

// The objects that a crowd draws in its sockets, and which instances hold them.
import { socketIndex } from '../core/manifest.js';
import { ballAround, minus } from '../core/matrix.js';
import { requireInstance } from '../core/playback.js';

/** @import { Manifest, Socket } from '../core/manifest.js' */
/** @import { Ball } from '../core/matrix.js' */
/** @import { Choice } from '../core/parts.js' */
/** @import { Playback } from '../core/playback.js' */
/** @import { Roster } from './roster.js' */

/**
 * @typedef {object} PropOptions
 * @property {Iterable<number>} [instances] Those that hold it. Default all.
 * @property {boolean} [tint] Whether it takes its instance's colour. Default true.
 */

/**
 * What an engine needs in order to make a prop's parts.
 * @typedef {object} Grip
 * @property {number[]} vatProp For the shader.
 * @property {Choice} choice
 * @property {(radius: number) => Ball} sweep Holds all that is this near the socket, in every pose.
 */

/** @template {{bounds: Ball, discard?: () => void}} Part */
export class Props {
  /**
   * An object has an entry for each socket that it was added to.
   * @type {Map<object, {parts: Part[], choice: Choice}[]>}
   */
  #added = new Map();
  #playback;

  /** @param {Playback} playback */
  constructor(playback) {
    this.#playback = playback;
  }

  parts() {
    return [...this.#added.values()].flat().flatMap(({ parts }) => parts);
  }

  /**
   * @param {Roster<Part>} roster
   * @param {string} socket
   * @param {object} object
   * @param {(grip: Grip) => Part[]} makeParts
   * @param {PropOptions} [options]
   */
  add(roster, socket, object, makeParts, { instances, tint = true } = {}) {
    const { manifest, count } = this.#playback;
    const holders = [...(instances ?? [])];
    for (const holder of holders) requireInstance(holder, count);
    const index = socketIndex(manifest, socket);
    if (!manifest.socketTexture) throw new Error('the package has no socket texture; bake it again with --socket');
    const choice = { initial: [instances ? 0 : 1] };
    const parts = makeParts({ vatProp: [index, Number(tint), 0, 0], choice, sweep: (radius) => sweep(manifest, index, radius) });
    this.#added.set(object, [...(this.#added.get(object) ?? []), { parts, choice }]);
    this.#refresh(roster);
    for (const holder of holders) roster.choose(holder, choice, [1]);
  }

  /**
   * @param {Roster<Part>} roster
   * @param {number} index
   * @param {object} object
   * @param {boolean} held
   */
  give(roster, index, object, held) {
    requireInstance(index, this.#playback.count);
    const entries = this.#added.get(object);
    if (!entries) throw new Error('the object is not a prop of this crowd; call addProp first');
    for (const { choice } of entries) roster.choose(index, choice, [held ? 1 : 0]);
  }

  /**
   * @param {Roster<Part>} roster
   * @param {object} object
   */
  remove(roster, object) {
    const entries = this.#added.get(object) ?? [];
    if (this.#added.delete(object)) this.#refresh(roster);
    for (const { parts, choice } of entries) {
      for (const part of parts) part.discard?.();
      roster.forget(choice);
    }
  }

  /** @param {Roster<Part>} roster */
  #refresh(roster) {
    const balls = [ballAround(this.#playback.manifest.bounds), ...this.parts().map(({ bounds }) => bounds)];
    roster.refreshParts(Math.max(...balls.map(({ radius }) => radius)));
  }
}

/**
 * @param {Manifest} manifest
 * @param {number} socket
 * @param {number} carried
 * @returns {Ball}
 */
function sweep({ bounds, sockets }, socket, carried) {
  const { center } = ballAround(bounds);
  const { frames, anchor } = /** @type {Socket[]} */ (sockets)[socket];
  const farthest = frames.reduce((most, frame) => Math.max(most, Math.hypot(...minus(frame, center))), 0);
  const scale = frames.reduce((most, frame) => Math.max(most, ...frame.slice(7).map(Math.abs)), 0);
  // The origin swings about the anchor, and in a cross-fade the prop turns about the origin.
  return { center, radius: farthest + scale * (Math.hypot(...anchor) + carried) };
}

// The methods that a crowd has in every engine. Those that take an engine's own matrices or objects are beside its crowd.
import { maskOf, PART_CHOICE, partsIn } from '../core/parts.js';
import { speedForVelocity } from '../core/root-motion.js';
import { HIDDEN, SKINNED } from './roster.js';

/** @import { Clip, ClipEvent } from '../core/manifest.js' */
/** @import { PlayOptions } from '../core/playback.js' */
/** @import { Troupe } from './troupe.js' */

/**
 * @typedef {(event: ClipEvent, index: number, clip: Clip) => void} ClipEventListener
 * @typedef {(index: number, clip: Clip) => void} ClipFinishedListener
 */

/**
 * The class that extends the result sets `troupe`.
 * @template {new (...args: any[]) => object} Base
 * @param {Base} base
 */
export function playable(base) {
  return class Playable extends base {
    /** Multiplies the package's LOD and cull distances. */
    lodScale = 1;
    /** @internal */
    troupe = /** @type {Troupe<any>} */ (/** @type {unknown} */ (null));

    /**
     * @param {number} index
     * @param {string | number} clip Its name or index.
     * @param {PlayOptions} [options]
     */
    play(index, clip, options) {
      this.troupe.playback.play(index, clip, options);
      this.troupe.roster.sendState(index);
    }

    /**
     * Changes the playback speed without a jump in the pose.
     * @param {number} index
     * @param {number} speed
     */
    setSpeedAt(index, speed) {
      this.troupe.playback.setSpeed(index, speed);
      this.troupe.roster.sendState(index);
    }

    /**
     * The clip that an instance plays, and how far into it it is.
     * @param {number} index
     */
    getPoseAt(index) {
      return this.troupe.playback.poseAt(index);
    }

    /**
     * Tints an instance.
     * @param {number} index
     * @param {{r: number, g: number, b: number}} color Linear.
     */
    setColorAt(index, { r, g, b }) {
      this.troupe.roster.setColor(this.troupe.require(index), [r, g, b]);
    }

    /**
     * Shows these of the package's parts on an instance, and hides the others.
     * @param {number} index
     * @param {Iterable<string>} parts
     */
    setPartsAt(index, parts) {
      const { roster, playback } = this.troupe;
      roster.choose(this.troupe.require(index), PART_CHOICE, maskOf(playback.manifest, parts));
    }

    /**
     * The names of the parts that an instance shows.
     * @param {number} index
     */
    getPartsAt(index) {
      const { roster, playback } = this.troupe;
      return partsIn(playback.manifest, roster.chosen(this.troupe.require(index), PART_CHOICE));
    }

    /**
     * A hidden instance costs the GPU nothing, and its time runs on.
     * @param {number} index
     * @param {boolean} visible
     */
    setVisibleAt(index, visible) {
      const { tiers } = this.troupe;
      toggle(tiers.hidden, this.troupe.require(index), !visible);
      tiers.sort(index);
    }

    /**
     * How an instance is drawn: a LOD from 0, as a skinned character, or not at all.
     * @param {number} index
     * @returns {number | 'skinned' | 'hidden'}
     */
    getTierAt(index) {
      const tier = this.troupe.roster.tierOf(this.troupe.require(index));
      return tier === SKINNED ? 'skinned' : tier === HIDDEN ? 'hidden' : tier;
    }

    /**
     * Sets the playback speed so that the feet do not slide on an instance that you move yourself.
     * @param {number} index
     * @param {number} velocity In the crowd's units a second.
     */
    matchVelocityAt(index, velocity) {
      const forward = this.troupe.matrixOf(index).subarray(8, 11);
      this.setSpeedAt(index, speedForVelocity(this.getPoseAt(index).clip, velocity / (Math.hypot(...forward) || 1)));
    }

    /**
     * Lets `update` move and turn an instance as its clips' roots did in the source.
     * @param {number} index
     * @param {boolean} enabled
     */
    setRootMotionAt(index, enabled) {
      if (enabled && !this.troupe.playback.manifest.clips.some(({ track }) => track)) {
        throw new Error('the package has no root motion; bake it with --root-motion extract');
      }
      toggle(this.troupe.travellers, this.troupe.require(index), enabled);
    }

    /**
     * Has `update` call a listener whenever the instance passes one of its clip's events.
     * @param {number} index
     * @param {ClipEventListener} listener
     * @returns {() => void} Stops listening.
     */
    onClipEvent(index, listener) {
      return this.troupe.onEvent(index, listener);
    }

    /**
     * Has `update` call a listener whenever a clip that plays once comes to its end, or backwards to its start.
     * @param {number} index
     * @param {ClipFinishedListener} listener
     * @returns {() => void} Stops listening.
     */
    onClipFinished(index, listener) {
      return this.troupe.onFinished(index, listener);
    }

    /**
     * Gives an instance a prop that was added, or takes it away.
     * @param {number} index
     * @param {object} object
     * @param {boolean} held
     */
    setPropAt(index, object, held) {
      this.troupe.props.give(this.troupe.roster, index, object, held);
    }

    /** @param {object} object */
    removeProp(object) {
      this.troupe.props.remove(this.troupe.roster, object);
    }

    /** @param {object} object */
    unmount(object) {
      this.troupe.unmount(object);
    }
  };
}

/**
 * @param {Set<number>} set
 * @param {number} member
 * @param {boolean} present
 */
function toggle(set, member, present) {
  if (present) set.add(member);
  else set.delete(member);
}

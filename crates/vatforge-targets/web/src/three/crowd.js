// Any number of animated instances of one package.
import { Group, Matrix4, Vector3 } from 'three';
import { socketIndex } from '../core/manifest.js';
import { maskOf, partsIn } from '../core/parts.js';
import { Playback, requireFinite, requireInstance } from '../core/playback.js';
import { speedForVelocity } from '../core/root-motion.js';
import { socketMatrix } from '../core/sockets.js';
import { eventsBetween } from '../core/time.js';
import { pick } from './picking.js';
import { Props } from './props.js';
import { HIDDEN, Roster, SKINNED } from './roster.js';
import { moveMatrix, SkinnedPool } from './skinned-pool.js';
import { eyeIn, Tiers } from './tiers.js';
import { Wardrobe } from './wardrobe.js';

/** @import { Camera, Color, Intersection, Material, Object3D, Raycaster } from 'three' */
/** @import { Clip, ClipEvent, Socket } from '../core/manifest.js' */
/** @import { PlayOptions } from '../core/playback.js' */
/** @import { VatAsset } from './asset.js' */
/** @import { PropOptions } from './props.js' */
/** @import { SkinnedOptions } from './skinned-pool.js' */

/**
 * @typedef {object} CrowdOptions
 * @property {number} [lod] The most detailed level to draw. Default 0, the full mesh.
 * @property {SkinnedOptions} [skinned] Real skinned characters for the instances nearest the camera.
 */

/** @typedef {(event: ClipEvent, index: number, clip: Clip) => void} ClipEventListener */

const scratch = new Matrix4();
const other = new Matrix4();

/** Every instance starts at the origin, playing the first clip, with all its parts. */
export class VatCrowd extends Group {
  /** Multiplies the package's LOD and cull distances. */
  lodScale = 1;
  /** @type {Map<Object3D, {index: number, socket: string, holder: Group}>} */
  #mounts = new Map();
  /** @type {Set<{index: number, listener: ClipEventListener}>} */
  #listeners = new Set();
  /** @type {Set<number>} */
  #travellers = new Set();
  #playback;
  #wardrobe;
  #roster;
  #props;
  #pool;
  #tiers;

  /**
   * @param {VatAsset} asset
   * @param {number} instanceCount
   * @param {CrowdOptions} [options]
   */
  constructor(asset, instanceCount, { lod = 0, skinned } = {}) {
    super();
    if (!asset.levels[lod]) throw new RangeError(`there is no LOD ${lod}; the package has 0 to ${asset.levels.length - 1}`);
    this.castShadow = this.receiveShadow = true;
    this.#playback = new Playback(asset.manifest, instanceCount);
    this.#wardrobe = new Wardrobe(asset);
    this.#props = new Props(this.#wardrobe, instanceCount);
    this.#pool = skinned ? new SkinnedPool(this, this.#playback, skinned) : null;
    /** @param {number} tier */
    const partsOf = (tier) => [...(tier === SKINNED ? [] : this.#wardrobe.levels[tier]), ...this.#props.parts()];
    this.#roster = new Roster(this, this.#playback, partsOf, lod);
    this.#tiers = new Tiers(asset.manifest, this.#roster, this.#pool, lod);
    /** @readonly */
    this.asset = asset;
    /** @readonly */
    this.instanceCount = instanceCount;
    /**
     * This crowd's copies of the asset's materials.
     * @readonly
     * @type {readonly Material[]}
     */
    this.materials = this.#wardrobe.materials;
  }

  /**
   * Moves time on. Call it once a frame, before rendering.
   * @param {number} seconds Since the last call.
   * @param {Camera} [camera] Give it to choose LODs and skinned characters by distance.
   */
  update(seconds, camera) {
    requireFinite(seconds, 'seconds');
    const playback = this.#playback;
    const since = playback.clock;
    playback.clock += seconds;
    for (const index of this.#travellers) {
      this.setMatrixAt(index, this.getMatrixAt(index, scratch).multiply(moveMatrix(playback.rootMotionAt(index, since), other)));
    }
    const calls = this.#eventCalls(since);
    if (playback.moveEpochIfDue()) for (let i = 0; i < this.instanceCount; i++) this.#roster.sendState(i);
    this.#wardrobe.clock.value = playback.clock;
    for (const call of calls) call();
    if (camera) this.#tiers.update(eyeIn(this, camera), this.lodScale);
    this.#pool?.pose(this.#roster, this.#wardrobe.partChoice);
    for (const mount of this.#mounts.values()) this.#carry(mount);
  }

  /**
   * @param {number} index
   * @param {Matrix4} matrix
   */
  setMatrixAt(index, matrix) {
    requireInstance(index, this.instanceCount);
    // One NaN would spoil the bounds, and with them the whole crowd.
    if (!matrix.elements.every(Number.isFinite)) throw new RangeError(`the matrix of instance ${index} is not finite`);
    this.#roster.setMatrix(index, matrix);
    this.#tiers.sort(index);
  }

  /**
   * @param {number} index
   * @param {Matrix4} target
   */
  getMatrixAt(index, target) {
    requireInstance(index, this.instanceCount);
    return target.fromArray(this.#roster.matrices, index * 16);
  }

  /**
   * Tints an instance.
   * @param {number} index
   * @param {Color} color
   */
  setColorAt(index, color) {
    requireInstance(index, this.instanceCount);
    this.#roster.setColor(index, color.toArray());
  }

  /**
   * Shows these of the package's parts on an instance, and hides the others.
   * @param {number} index
   * @param {Iterable<string>} parts
   */
  setPartsAt(index, parts) {
    requireInstance(index, this.instanceCount);
    this.#roster.choose(index, this.#wardrobe.partChoice, maskOf(this.asset.manifest, parts));
  }

  /**
   * The names of the parts that an instance shows.
   * @param {number} index
   */
  getPartsAt(index) {
    requireInstance(index, this.instanceCount);
    return partsIn(this.asset.manifest, this.#roster.chosen(index, this.#wardrobe.partChoice));
  }

  /**
   * A hidden instance costs the GPU nothing, and its time runs on.
   * @param {number} index
   * @param {boolean} visible
   */
  setVisibleAt(index, visible) {
    requireInstance(index, this.instanceCount);
    toggle(this.#tiers.hidden, index, !visible);
    this.#tiers.sort(index);
  }

  /**
   * @param {number} index
   * @param {string | number} clip Its name or index.
   * @param {PlayOptions} [options]
   */
  play(index, clip, options) {
    this.#playback.play(index, clip, options);
    this.#roster.sendState(index);
  }

  /**
   * Changes the playback speed without a jump in the pose.
   * @param {number} index
   * @param {number} speed
   */
  setSpeedAt(index, speed) {
    this.#playback.setSpeed(index, speed);
    this.#roster.sendState(index);
  }

  /**
   * Sets the playback speed so that the feet do not slide on an instance that you move yourself.
   * @param {number} index
   * @param {number} velocity In the crowd's units a second.
   */
  matchVelocityAt(index, velocity) {
    const forward = new Vector3().setFromMatrixColumn(this.getMatrixAt(index, scratch), 2);
    this.setSpeedAt(index, speedForVelocity(this.getPoseAt(index).clip, velocity / (forward.length() || 1)));
  }

  /**
   * Lets `update` move and turn an instance as its clips' roots did in the source.
   * @param {number} index
   * @param {boolean} enabled
   */
  setRootMotionAt(index, enabled) {
    requireInstance(index, this.instanceCount);
    if (enabled && !this.asset.manifest.clips.some(({ track }) => track)) {
      throw new Error('the package has no root motion; bake it with --root-motion extract');
    }
    toggle(this.#travellers, index, enabled);
  }

  /**
   * The clip that an instance plays, and how far into it it is.
   * @param {number} index
   */
  getPoseAt(index) {
    return this.#playback.poseAt(index);
  }

  /**
   * How an instance is drawn: a LOD from 0, as a skinned character, or not at all.
   * @param {number} index
   * @returns {number | 'skinned' | 'hidden'}
   */
  getTierAt(index) {
    requireInstance(index, this.instanceCount);
    const tier = this.#roster.tierOf(index);
    return tier === SKINNED ? 'skinned' : tier === HIDDEN ? 'hidden' : tier;
  }

  /**
   * The skinned character that stands in for an instance just now, to bend after `update`.
   * @param {number} index
   */
  getSkinnedAt(index) {
    return this.#pool?.modelOf(index) ?? null;
  }

  /**
   * Has `update` call a listener whenever the instance passes one of its clip's events.
   * @param {number} index
   * @param {ClipEventListener} listener
   * @returns {() => void} Stops listening.
   */
  onClipEvent(index, listener) {
    requireInstance(index, this.instanceCount);
    const entry = { index, listener };
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  /**
   * Where an instance's socket is now, in the crowd's space.
   * @param {number} index
   * @param {string} socket
   * @param {Matrix4} target
   */
  getSocketMatrixAt(index, socket, target) {
    const { manifest } = this.asset;
    const found = socketIndex(manifest, socket);
    const local = socketMatrix(/** @type {Socket[]} */ (manifest.sockets)[found], this.getPoseAt(index));
    return this.getMatrixAt(index, target).multiply(other.fromArray(local));
  }

  /**
   * Puts any object in one instance's socket. Its own transform is its offset there.
   * @param {number} index
   * @param {string} socket
   * @param {Object3D} object
   */
  mount(index, socket, object) {
    const mount = { index, socket, holder: new Group() };
    mount.holder.matrixAutoUpdate = false;
    this.#carry(mount);
    this.unmount(object);
    this.#mounts.set(object, mount);
    this.add(mount.holder.add(object));
  }

  /** @param {Object3D} object */
  unmount(object) {
    this.#mounts.get(object)?.holder.clear().removeFromParent();
    this.#mounts.delete(object);
  }

  /**
   * Draws an object's meshes in a socket of the instances, on the GPU. Its own transform is its offset there.
   * @param {string} socket
   * @param {Object3D} object
   * @param {PropOptions} [options]
   */
  addProp(socket, object, options) {
    this.#props.add(this.#roster, socket, object, options);
  }

  /**
   * Gives an instance a prop that was added, or takes it away.
   * @param {number} index
   * @param {Object3D} object
   * @param {boolean} held
   */
  setPropAt(index, object, held) {
    this.#props.give(this.#roster, index, object, held);
  }

  /** @param {Object3D} object */
  removeProp(object) {
    this.#props.remove(this.#roster, object);
  }

  /**
   * Rays hit the boxes around what each instance shows in its current clip. A hit's `instanceId` is the instance.
   * @override
   * @param {Raycaster} raycaster
   * @param {Intersection[]} hits
   */
  raycast(raycaster, hits) {
    pick(this, raycaster, (index) => this.#roster.chosen(index, this.#wardrobe.partChoice), hits);
  }

  /** Frees this crowd's buffers and materials, and leaves the asset to other crowds. @override */
  dispose() {
    for (const object of this.#mounts.keys()) this.unmount(object);
    this.#pool?.dispose();
    this.#roster.release();
    this.#wardrobe.discard();
  }

  /**
   * All events are found before any is told, since a listener may start another clip.
   * @param {number} since
   */
  #eventCalls(since) {
    const playback = this.#playback;
    return [...this.#listeners].flatMap((entry) => {
      const { index, listener } = entry;
      const { clip } = playback.poseAt(index);
      const events = eventsBetween(clip, playback.timeAt(index, since), playback.timeAt(index, playback.clock));
      return events.map((event) => () => this.#listeners.has(entry) && listener(event, index, clip));
    });
  }

  /** @param {{index: number, socket: string, holder: Group}} mount */
  #carry({ index, socket, holder }) {
    this.getSocketMatrixAt(index, socket, holder.matrix);
    holder.matrixWorldNeedsUpdate = true;
    holder.visible = this.#roster.tierOf(index) !== HIDDEN;
  }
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

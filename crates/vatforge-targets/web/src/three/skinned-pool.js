// Real skinned characters that stand in for the instances nearest the camera.
import { AnimationMixer, Color, Group, Layers, Matrix4 } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { PART_CHOICE, shows } from '../core/parts.js';
import { invertMove, mixMoves, moveMatrix, trackAt } from '../core/root-motion.js';
import { meshesUnder } from './asset.js';

/** @import { AnimationAction, AnimationClip, MeshBasicMaterial, Object3D, SkinnedMesh } from 'three' */
/** @import { Clip, Manifest, Section } from '../core/manifest.js' */
/** @import { Playback } from '../core/playback.js' */
/** @import { Pose } from '../core/sockets.js' */
/** @import { Roster } from '../crowd/roster.js' */

/**
 * @typedef {object} SkinnedOptions
 * @property {{scene: Object3D, animations: AnimationClip[]}} source The model that was baked, as GLTFLoader gives it.
 * @property {number} count How many skinned characters there may be.
 * @property {number} distance How near the camera an instance must be to become one.
 */

const scratch = new Matrix4();
const tint = new Color();
/** Unlike `visible`, this hides a mesh without its children, and from rays too. */
const NO_LAYERS = Object.assign(new Layers(), { mask: 0 });

export class SkinnedPool {
  /** @type {Map<number, StandIn>} */
  #active = new Map();
  /** @type {StandIn[]} */
  #idle = [];
  /**
   * Each clip's animation twice, since a mixer has one action for each and a clip may fade into itself.
   * @type {Map<Clip, AnimationClip[]>}
   */
  #animations = new Map();
  #owner;
  #playback;

  /**
   * @param {Object3D} owner
   * @param {Playback} playback
   * @param {SkinnedOptions} options
   */
  constructor(owner, playback, { source, count, distance }) {
    if (!(Number.isInteger(count) && count >= 0 && distance > 0)) {
      throw new RangeError(`skinned needs a whole count and a positive distance, not ${count} and ${distance}`);
    }
    this.count = Math.min(count, playback.count);
    this.distance = distance;
    this.#owner = owner;
    this.#playback = playback;
    for (const clip of playback.manifest.clips) {
      const animation = findAnimation(clip, source.animations);
      if (animation) this.#animations.set(clip, [animation, animation.clone()]);
    }
    if (this.#animations.size === 0) throw new Error("skinned.source has none of the package's clips; give the model that was baked");
    for (let i = 0; i < this.count; i++) this.#idle.push(new StandIn(source.scene, playback.manifest));
  }

  /**
   * An instance whose clip the source lacks stays a VAT.
   * @param {number} index
   */
  canPlay(index) {
    const { clip, fading } = this.#playback.poseAt(index);
    return this.#animations.has(clip) && this.#animations.has(fading?.clip ?? clip);
  }

  instances() {
    return [...this.#active.keys()];
  }

  /** @param {number} index */
  modelOf(index) {
    return this.#active.get(index)?.model ?? null;
  }

  /** @param {number} index */
  take(index) {
    const standIn = this.#active.has(index) ? undefined : this.#idle.pop();
    if (!standIn) return;
    this.#active.set(index, standIn);
    this.#owner.add(standIn);
  }

  /** @param {number} index */
  release(index) {
    const standIn = this.#active.get(index);
    if (!standIn) return;
    this.#active.delete(index);
    this.#idle.push(standIn.removeFromParent());
  }

  /**
   * Poses each character as its instance is posed now.
   * @param {Roster<any>} roster
   */
  pose(roster) {
    const { matrices, colors } = roster;
    for (const [index, standIn] of this.#active) {
      if (!this.canPlay(index)) continue;
      const pose = this.#playback.poseAt(index);
      standIn.show(pose, this.#animations);
      // The source still travels, while the bake stays in place.
      standIn.matrix.fromArray(matrices, index * 16).multiply(scratch.fromArray(moveMatrix(invertMove(travel(pose)))));
      standIn.matrixWorldNeedsUpdate = true;
      standIn.dressLike(this.#owner, colors && tint.fromArray(colors, index * 3), roster.chosen(index, PART_CHOICE));
    }
  }

  dispose() {
    for (const standIn of [...this.#active.values(), ...this.#idle]) standIn.free();
  }
}

class StandIn extends Group {
  /** @type {AnimationAction[]} */
  #actions = [];
  /**
   * Copies of the source's materials, made when a tint is first needed, each with its own colour.
   * @type {Map<MeshBasicMaterial, Color>}
   */
  #tinted = new Map();
  #mixer;
  #meshes;
  #sections;

  /**
   * @param {Object3D} scene
   * @param {Manifest} manifest
   */
  constructor(scene, manifest) {
    super();
    this.matrixAutoUpdate = false;
    this.model = clone(scene);
    this.add(this.model);
    this.#mixer = new AnimationMixer(this.model);
    this.#meshes = meshesUnder(this.model);
    this.#sections = this.#meshes.map((mesh) => sectionOf(mesh, manifest.sections ?? []));
    // three.js measures a skinned mesh once, in whatever pose it has then.
    for (const mesh of this.#meshes) mesh.frustumCulled = false;
  }

  /**
   * @param {Pose} pose
   * @param {Map<Clip, AnimationClip[]>} animations
   */
  show({ clip, time, fading }, animations) {
    const sides = [{ clip, time, weight: 1 - (fading?.weight ?? 0) }, ...(fading ? [fading] : [])];
    const actions = sides.map((side, i) => {
      const action = /** @type {AnimationAction} */ (this.#mixer.clipAction(/** @type {AnimationClip[]} */ (animations.get(side.clip))[i]));
      return Object.assign(action, { paused: true, time: (side.clip.source?.start ?? 0) + side.time, weight: side.weight });
    });
    for (const action of this.#actions) if (!actions.includes(action)) action.stop();
    this.#actions = actions.map((action) => action.play());
    this.#mixer.update(0);
  }

  /**
   * @param {Object3D} owner
   * @param {Color | null} color
   * @param {ArrayLike<number>} mask
   */
  dressLike({ castShadow, receiveShadow, layers }, color, mask) {
    this.#meshes.forEach((mesh, i) => Object.assign(mesh, { castShadow, receiveShadow, layers: shows(mask, this.#sections[i]?.part) ? layers : NO_LAYERS }));
    if (!color) return;
    if (this.#tinted.size === 0) this.#copyMaterials();
    for (const [material, own] of this.#tinted) material.color.copy(own).multiply(color);
  }

  free() {
    for (const mesh of this.#meshes) /** @type {Partial<SkinnedMesh>} */ (mesh).skeleton?.dispose();
    for (const material of this.#tinted.keys()) material.dispose();
  }

  #copyMaterials() {
    for (const mesh of this.#meshes.filter((_, i) => this.#sections[i]?.tint ?? true)) {
      const copies = [mesh.material].flat().map((material) => /** @type {MeshBasicMaterial} */ (material.clone()));
      for (const copy of copies) if (copy.color) this.#tinted.set(copy, copy.color.clone());
      mesh.material = Array.isArray(mesh.material) ? copies : copies[0];
    }
  }
}

/**
 * The section that the bake made of a mesh's node.
 * @param {Object3D} mesh
 * @param {Section[]} sections
 */
function sectionOf(mesh, sections) {
  // GLTFLoader rewrites a node's name and keeps the file's own in userData. A node of several primitives is their parent.
  const name = mesh.userData.name ?? mesh.parent?.userData.name;
  /** @param {string} wanted */
  const find = (wanted) => sections.find(({ nodes }) => nodes?.includes(wanted));
  return find(name) ?? find(mesh.name);
}

/**
 * By name, or by position for a clip that the bake had to name itself.
 * @param {Clip} clip
 * @param {AnimationClip[]} animations
 * @returns {AnimationClip | undefined}
 */
function findAnimation({ name, source }, animations) {
  return animations.find((animation) => animation.name === name) ?? (source?.file === 0 ? animations[source.animation ?? -1] : undefined);
}

/** @param {Pose} pose */
function travel({ clip, time, fading }) {
  return fading ? mixMoves(trackAt(clip, time), trackAt(fading.clip, fading.time), fading.weight) : trackAt(clip, time);
}

// One draw call of a batch.
import { BufferGeometry, InstancedMesh, InterleavedBufferAttribute } from 'three';

/** @import { Camera, InstancedBufferAttribute, InstancedInterleavedBuffer, Material, Object3D, Scene, WebGLRenderer } from 'three' */
/** @import { Choice, Part } from './wardrobe.js' */

/**
 * What a batch knows of each of its instances.
 * @typedef {object} Buffers
 * @property {InstancedBufferAttribute} matrix
 * @property {InstancedInterleavedBuffer} state
 * @property {InstancedBufferAttribute | null} color
 * @property {Map<Choice, InstancedBufferAttribute>} choices
 */

/**
 * How many meshes draw each of an asset's geometries; the last to go frees its buffers.
 * @type {WeakMap<BufferGeometry, number>}
 */
const users = new WeakMap();

/** @extends {InstancedMesh<BufferGeometry>} */
export class PartMesh extends InstancedMesh {
  #size = 0;

  /**
   * @param {Object3D} owner
   * @param {Part} part
   * @param {Buffers} buffers
   */
  constructor(owner, part, { matrix, state, color, choices }) {
    super(instancedView(part, state), part.outfit.material, 0);
    const mask = part.choice && choices.get(part.choice);
    if (mask) this.geometry.setAttribute('vatMask', mask);
    this.part = part;
    this.matrixAutoUpdate = false;
    this.instanceMatrix = matrix;
    this.instanceColor = color;
    this.customDepthMaterial = part.outfit.depth;
    this.customDistanceMaterial = part.outfit.distance;
    for (const key of /** @type {const} */ (['castShadow', 'receiveShadow', 'frustumCulled', 'layers'])) {
      Object.defineProperty(this, key, following(owner, key));
    }
    if (part.only === 'picture') Object.defineProperty(this, 'castShadow', { get: () => false });
    users.set(part.geometry, (users.get(part.geometry) ?? 0) + 1);
  }

  /** The geometry is a rest pose that no instance is in; the crowd answers rays itself. @override */
  raycast() {}

  /**
   * three.js has no shadow-only objects and no hook for an overriding material, but it skips a draw of no instances.
   * @override
   * @param {WebGLRenderer} renderer
   * @param {Scene} scene
   * @param {Camera} camera
   * @param {BufferGeometry} geometry
   * @param {Material} material
   * @param {any} group
   */
  onBeforeRender(renderer, scene, camera, geometry, material, group) {
    this.#size = this.count;
    const shadowOnly = this.part.only === 'shadow';
    const twin = !shadowOnly && material === scene.overrideMaterial && this.part.outfit.overriding(material);
    if (twin) {
      this.normalMatrix.getNormalMatrix(this.modelViewMatrix.multiplyMatrices(camera.matrixWorldInverse, this.matrixWorld));
      renderer.renderBufferDirect(camera, scene, geometry, twin, this, group);
    }
    if (twin || shadowOnly) this.count = 0;
  }

  /** @override */
  onAfterRender() {
    this.count = this.#size;
  }

  release() {
    const { geometry, borrowed } = this.part;
    const others = (users.get(geometry) ?? 1) - 1;
    users.set(geometry, others);
    if (others > 0 || borrowed) {
      this.geometry.setIndex(null);
      for (const name of Object.keys(geometry.attributes)) this.geometry.deleteAttribute(name);
    }
    this.geometry.dispose();
    this.dispose();
    this.removeFromParent();
  }
}

/**
 * A geometry that shares the part's vertices, and has playback states of its own.
 * @param {Part} part
 * @param {InstancedInterleavedBuffer} state
 */
function instancedView({ geometry, bounds }, state) {
  const view = new BufferGeometry().setIndex(geometry.index);
  view.groups = geometry.groups;
  view.attributes = {
    ...geometry.attributes,
    vatState: new InterleavedBufferAttribute(state, 4, 0),
    vatPrevious: new InterleavedBufferAttribute(state, 4, 4),
  };
  view.boundingSphere = bounds;
  return view;
}

/**
 * A property that is really the owner's.
 * @template {keyof Object3D} Key
 * @param {Object3D} owner
 * @param {Key} key
 */
export function following(owner, key) {
  return { get: () => owner[key], set: (/** @type {Object3D[Key]} */ value) => void (owner[key] = value) };
}

// What one draw call of a batch does under either renderer: it shares its part's vertices, is culled, and frees its buffers.
import { InterleavedBufferAttribute, Matrix4, Sphere, Vector3 } from 'three';

/** @import { BufferGeometry, Camera, InstancedBufferAttribute, InstancedInterleavedBuffer, Mesh, Object3D } from 'three' */
/** @import { Choice } from '../core/parts.js' */
/** @import { Sight } from '../crowd/sight.js' */
/** @import { Part } from './wardrobe.js' */

/**
 * What a batch knows of each of its instances.
 * @typedef {object} Buffers
 * @property {InstancedBufferAttribute | InstancedInterleavedBuffer} matrix
 * @property {InstancedInterleavedBuffer} state
 * @property {InstancedBufferAttribute | null} color
 * @property {Map<Choice, InstancedBufferAttribute>} choices
 */

/**
 * @typedef {{owner: Object3D, part: Part, buffers: Buffers, sight: Sight | null}} Draw
 * @typedef {Mesh & {drawing: Drawing, boundingSphere: Sphere | null, setCount: (count: number) => void}} DrawnMesh
 */

/**
 * How many meshes draw each of an asset's geometries; the last to go frees its buffers.
 * @type {WeakMap<BufferGeometry, number>}
 */
const users = new WeakMap();
const toClip = new Matrix4();

export class Drawing {
  size = 0;
  #isUser = false;
  #mesh;
  #owner;
  #sight;

  /**
   * @param {Omit<DrawnMesh, 'drawing'>} mesh Its geometry is still empty.
   * @param {Draw} draw
   */
  constructor(mesh, { owner, part, buffers: { state, choices }, sight }) {
    this.#mesh = mesh;
    this.#owner = owner;
    this.#sight = sight;
    this.part = part;
    this.bounds = new Sphere(new Vector3(...part.bounds.center), part.bounds.radius);
    const view = mesh.geometry.setIndex(part.geometry.index);
    view.groups = part.geometry.groups;
    view.attributes = {
      ...part.geometry.attributes,
      vatState: new InterleavedBufferAttribute(state, 4, 0),
      vatPrevious: new InterleavedBufferAttribute(state, 4, 4),
    };
    const mask = part.choice && choices.get(part.choice);
    if (mask) view.setAttribute('vatMask', mask);
    view.boundingSphere = this.bounds;
    mesh.matrixAutoUpdate = false;
    // The geometry is a rest pose that no instance is in; the crowd answers rays itself.
    mesh.raycast = () => {};
    for (const key of /** @type {const} */ (['castShadow', 'receiveShadow', 'frustumCulled', 'layers'])) {
      Object.defineProperty(mesh, key, following(owner, key));
    }
    if (part.only === 'picture') Object.defineProperty(mesh, 'castShadow', { get: () => false });
    this.#setUser(true);
  }

  /** @param {number} size */
  resize(size) {
    this.size = size;
    this.end();
  }

  /**
   * Leaves out of one pass the instances that it does not need. three.js has no shadow-only objects, but it skips a draw of none.
   * @param {Camera} camera
   * @param {boolean} isShadow
   */
  begin(camera, isShadow) {
    this.#setUser(true);
    if (this.part.only === 'shadow' && !isShadow) return this.#mesh.setCount(0);
    if (!this.#sight || !this.#owner.frustumCulled || 'isArrayCamera' in camera) return;
    this.#mesh.setCount(this.#sight.countIn(clipMatrix(this.#owner, camera), isShadow));
  }

  end() {
    this.#mesh.setCount(this.size);
  }

  /** Frees the GPU's buffers, except those of vertices that others draw too. */
  free() {
    const { geometry: shared, borrowed } = this.part;
    const view = this.#mesh.geometry;
    const { index, attributes } = view;
    this.#setUser(false);
    if (borrowed || users.get(shared)) {
      view.setIndex(null).attributes = Object.fromEntries(Object.entries(attributes).filter(([name]) => !shared.hasAttribute(name)));
    }
    view.dispose();
    view.setIndex(index).attributes = attributes;
    this.#mesh.dispose?.();
  }

  /** @param {boolean} isUser */
  #setUser(isUser) {
    const { geometry } = this.part;
    if (isUser !== this.#isUser) users.set(geometry, (users.get(geometry) ?? 0) + (isUser ? 1 : -1));
    this.#isUser = isUser;
  }
}

/**
 * From an object's space to a camera's clip space. The numbers last until the next call.
 * @param {Object3D} object
 * @param {Camera} camera
 */
export function clipMatrix({ matrixWorld }, { projectionMatrix, matrixWorldInverse }) {
  return toClip.multiplyMatrices(projectionMatrix, matrixWorldInverse).multiply(matrixWorld).elements;
}

/**
 * Where a camera is, in an object's space.
 * @param {Object3D} object
 * @param {Camera} camera
 */
export function eyeIn(object, camera) {
  object.updateWorldMatrix(true, false);
  return object.worldToLocal(camera.getWorldPosition(new Vector3())).toArray();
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

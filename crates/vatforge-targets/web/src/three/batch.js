// Instances that are drawn together: one draw call for each part, all reading the same buffers.
import { DynamicDrawUsage, Group, InstancedBufferAttribute, InstancedInterleavedBuffer, Matrix4, Sphere } from 'three';
import { STATE_SIZE } from '../core/playback.js';
import { following, PartMesh } from './part-mesh.js';

/** @import { Object3D } from 'three' */
/** @import { Buffers } from './part-mesh.js' */
/** @import { Choice, Part } from './wardrobe.js' */

const MIRROR = new Matrix4().makeScale(-1, 1, 1);
const scratchMatrix = new Matrix4();
const scratchSphere = new Sphere();

export class Batch extends Group {
  size = 0;
  #owner;
  #mirrored;
  /** @type {Part[]} */
  #parts = [];
  /** @type {PartMesh[]} */
  #meshes = [];
  #buffers = allocate(0, false, []);
  #movesSinceBounds = 0;

  /**
   * @param {Object3D} owner Whose shadow, culling and layer settings hold.
   * @param {Part[]} parts
   * @param {number} capacity
   * @param {boolean} mirrored For instances that are mirrored: three.js picks the winding once for a whole draw call.
   */
  constructor(owner, parts, capacity, mirrored) {
    super();
    this.#owner = owner;
    this.#mirrored = mirrored;
    if (mirrored) this.scale.x = -1;
    this.updateMatrix();
    this.matrixAutoUpdate = false;
    this.#rebuild(parts, capacity, false);
    Object.defineProperty(this, 'renderOrder', following(owner, 'renderOrder'));
    Object.defineProperty(this, 'layers', following(owner, 'layers'));
  }

  /** @param {Part[]} parts */
  setParts(parts) {
    this.#rebuild(parts, this.#buffers.matrix.count, this.#buffers.color !== null);
  }

  /** @param {number} size */
  resize(size) {
    if (size > this.#buffers.matrix.count) this.#rebuild(this.#parts, size * 2, this.#buffers.color !== null);
    this.size = size;
    this.visible = size > 0;
    for (const mesh of this.#meshes) mesh.count = size;
  }

  /**
   * @param {number} slot
   * @param {Matrix4} matrix
   */
  setMatrix(slot, matrix) {
    const drawn = this.#mirrored ? scratchMatrix.multiplyMatrices(MIRROR, matrix) : matrix;
    drawn.toArray(this.#buffers.matrix.array, slot * 16);
    touch(this.#buffers.matrix, slot * 16, 16);
    // Bounds only grow, until there have been enough moves to pay for measuring them afresh.
    const stale = ++this.#movesSinceBounds > 8 * this.size;
    if (stale) this.#movesSinceBounds = 0;
    for (const mesh of this.#meshes) {
      mesh.boundingBox = null;
      if (stale) mesh.boundingSphere = null;
      else mesh.boundingSphere?.union(scratchSphere.copy(mesh.part.bounds).applyMatrix4(drawn));
    }
  }

  /**
   * @param {number} slot
   * @param {Float64Array} states
   * @param {number} index Of the instance within `states`.
   */
  setState(slot, states, index) {
    write(this.#buffers.state, slot, states, index, STATE_SIZE);
  }

  /**
   * @param {number} slot
   * @param {Float32Array} colors
   * @param {number} index Of the instance within `colors`.
   */
  setColor(slot, colors, index) {
    if (!this.#buffers.color) this.#rebuild(this.#parts, this.#buffers.matrix.count, true);
    write(/** @type {InstancedBufferAttribute} */ (this.#buffers.color), slot, colors, index, 3);
  }

  /**
   * Does nothing if none of the batch's parts depends on the choice.
   * @param {number} slot
   * @param {Choice} choice
   * @param {ArrayLike<number>} values
   * @param {number} index Of the instance within `values`.
   */
  setChoice(slot, choice, values, index) {
    const buffer = this.#buffers.choices.get(choice);
    if (buffer) write(buffer, slot, values, index, buffer.itemSize);
  }

  release() {
    for (const mesh of this.#meshes.splice(0)) mesh.release();
    this.removeFromParent();
  }

  /**
   * @param {Part[]} parts
   * @param {number} capacity
   * @param {boolean} colored
   */
  #rebuild(parts, capacity, colored) {
    const [old, buffers] = [this.#buffers, allocate(capacity, colored, parts)];
    buffers.matrix.array.set(old.matrix.array);
    buffers.state.array.set(old.state.array);
    buffers.color?.array.set(old.color?.array ?? []);
    for (const [choice, { array }] of buffers.choices) array.set(old.choices.get(choice)?.array ?? []);
    const meshes = parts.map((part) => new PartMesh(this.#owner, part, buffers));
    for (const mesh of this.#meshes) mesh.release();
    for (const mesh of meshes) this.add(mesh);
    this.#parts = parts;
    this.#meshes = meshes;
    this.#buffers = buffers;
    this.resize(this.size);
  }
}

/**
 * What a choice is for each of some instances, before any has made it.
 * @param {Choice} choice
 * @param {number} count
 */
export function initialValues({ initial }, count) {
  return new Float32Array(count * initial.length).map((_, i) => initial[i % initial.length]);
}

/**
 * @param {number} capacity
 * @param {boolean} colored
 * @param {Part[]} parts
 * @returns {Buffers}
 */
function allocate(capacity, colored, parts) {
  /** @param {Choice} choice */
  const bufferOf = (choice) => new InstancedBufferAttribute(initialValues(choice, capacity), choice.initial.length).setUsage(DynamicDrawUsage);
  const choices = new Set(parts.flatMap(({ choice }) => choice ?? []));
  return {
    choices: new Map([...choices].map((choice) => [choice, bufferOf(choice)])),
    matrix: new InstancedBufferAttribute(new Float32Array(capacity * 16), 16).setUsage(DynamicDrawUsage),
    state: new InstancedInterleavedBuffer(new Float32Array(capacity * STATE_SIZE), STATE_SIZE).setUsage(DynamicDrawUsage),
    color: colored ? new InstancedBufferAttribute(new Float32Array(capacity * 3).fill(1), 3).setUsage(DynamicDrawUsage) : null,
  };
}

/**
 * @param {InstancedBufferAttribute | InstancedInterleavedBuffer} buffer
 * @param {number} slot
 * @param {ArrayLike<number>} values
 * @param {number} index
 * @param {number} stride
 */
function write(buffer, slot, values, index, stride) {
  for (let i = 0; i < stride; i++) buffer.array[slot * stride + i] = values[index * stride + i];
  touch(buffer, slot * stride, stride);
}

/**
 * Widens the one range that three.js will upload.
 * @param {InstancedBufferAttribute | InstancedInterleavedBuffer} buffer
 * @param {number} start
 * @param {number} count
 */
function touch(buffer, start, count) {
  const [range] = buffer.updateRanges;
  if (range) {
    const end = Math.max(range.start + range.count, start + count);
    range.start = Math.min(range.start, start);
    range.count = end - range.start;
  } else {
    buffer.addUpdateRange(start, count);
  }
  buffer.needsUpdate = true;
}

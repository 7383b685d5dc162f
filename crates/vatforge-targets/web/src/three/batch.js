// Instances that are drawn together: one draw call for each part, all reading the same buffers.
import { Group, InstancedBufferAttribute, InstancedInterleavedBuffer, Matrix4, Sphere } from 'three';
import { initialValues } from '../core/parts.js';
import { STATE_SIZE } from '../core/playback.js';
import { following } from './drawing.js';

/** @import { Object3D } from 'three' */
/** @import { Choice } from '../core/parts.js' */
/** @import { BatchOptions } from '../crowd/roster.js' */
/** @import { Buffers, DrawnMesh } from './drawing.js' */
/** @import { Part, Pipeline } from './wardrobe.js' */

const MIRROR = new Matrix4().makeScale(-1, 1, 1);
const scratchMatrix = new Matrix4();
const scratchSphere = new Sphere();

export class Batch extends Group {
  size = 0;
  #owner;
  #pipeline;
  #mirrored;
  #sight;
  /** @type {Part[]} */
  #parts = [];
  /** @type {DrawnMesh[]} */
  #meshes = [];
  #buffers;
  #movesSinceBounds = 0;

  /**
   * @param {Object3D} owner Whose shadow, culling and layer settings hold.
   * @param {Pipeline} pipeline
   * @param {Part[]} parts
   * @param {BatchOptions} options
   */
  constructor(owner, pipeline, parts, { capacity, mirrored, sight }) {
    super();
    this.#owner = owner;
    this.#pipeline = pipeline;
    this.#sight = sight;
    this.#buffers = allocate(pipeline, 0, false, []);
    this.#mirrored = mirrored;
    if (mirrored) this.scale.x = -1;
    this.updateMatrix();
    this.matrixAutoUpdate = false;
    this.#rebuild(parts, capacity, false);
    Object.defineProperty(this, 'renderOrder', following(owner, 'renderOrder'));
    Object.defineProperty(this, 'layers', following(owner, 'layers'));
    owner.add(this);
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
    for (const mesh of this.#meshes) mesh.drawing.resize(size);
  }

  /**
   * @param {number} slot
   * @param {ArrayLike<number>} matrices
   * @param {number} index Of the instance within `matrices`.
   */
  setMatrix(slot, matrices, index) {
    const drawn = scratchMatrix.fromArray(matrices, index * 16);
    if (this.#mirrored) drawn.premultiply(MIRROR);
    drawn.toArray(this.#buffers.matrix.array, slot * 16);
    touch(this.#buffers.matrix, slot * 16, 16);
    // Bounds only grow, until there have been enough moves to pay for measuring them afresh.
    const stale = ++this.#movesSinceBounds > 8 * this.size;
    if (stale) this.#movesSinceBounds = 0;
    for (const mesh of this.#meshes) {
      if ('boundingBox' in mesh) mesh.boundingBox = null;
      if (stale) mesh.boundingSphere = null;
      else mesh.boundingSphere?.union(scratchSphere.copy(mesh.drawing.bounds).applyMatrix4(drawn));
    }
  }

  /**
   * @param {number} slot
   * @param {ArrayLike<number>} states
   * @param {number} index Of the instance within `states`.
   */
  setState(slot, states, index) {
    write(this.#buffers.state, slot, states, index, STATE_SIZE);
  }

  /**
   * @param {number} slot
   * @param {ArrayLike<number>} colors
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

  /** Frees the GPU's buffers. They come back if the batch is drawn again. */
  free() {
    for (const { drawing } of this.#meshes) drawing.free();
  }

  release() {
    this.free();
    this.#meshes = [];
    this.clear();
    this.removeFromParent();
  }

  /**
   * @param {Part[]} parts
   * @param {number} capacity
   * @param {boolean} colored
   */
  #rebuild(parts, capacity, colored) {
    const [old, buffers] = [this.#buffers, allocate(this.#pipeline, capacity, colored, parts)];
    buffers.matrix.array.set(old.matrix.array);
    buffers.state.array.set(old.state.array);
    buffers.color?.array.set(old.color?.array ?? []);
    for (const [choice, { array }] of buffers.choices) array.set(old.choices.get(choice)?.array ?? []);
    const meshes = parts.map((part) => new this.#pipeline.PartMesh({ owner: this.#owner, part, buffers, sight: this.#sight }));
    this.free();
    this.clear();
    for (const mesh of meshes) this.add(mesh);
    this.#parts = parts;
    this.#meshes = meshes;
    this.#buffers = buffers;
    this.resize(this.size);
  }
}

/**
 * @param {Pipeline} pipeline
 * @param {number} capacity
 * @param {boolean} colored
 * @param {Part[]} parts
 * @returns {Buffers}
 */
function allocate({ usage, MatrixBuffer }, capacity, colored, parts) {
  /** @param {Choice} choice */
  const bufferOf = (choice) => new InstancedBufferAttribute(initialValues(choice, capacity), choice.initial.length).setUsage(usage);
  const choices = new Set(parts.flatMap(({ choice }) => choice ?? []));
  return {
    choices: new Map([...choices].map((choice) => [choice, bufferOf(choice)])),
    matrix: new MatrixBuffer(new Float32Array(capacity * 16), 16).setUsage(usage),
    state: new InstancedInterleavedBuffer(new Float32Array(capacity * STATE_SIZE), STATE_SIZE).setUsage(usage),
    color: colored ? new InstancedBufferAttribute(new Float32Array(capacity * 3).fill(1), 3).setUsage(usage) : null,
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

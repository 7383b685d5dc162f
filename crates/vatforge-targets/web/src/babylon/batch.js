// Thin instances that are drawn together: one mesh for each part.
import { Buffer } from '@babylonjs/core/Buffers/buffer.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import '@babylonjs/core/Meshes/thinInstanceMesh.js';
import { largestScale } from '../core/matrix.js';
import { initialValues } from '../core/parts.js';
import { STATE_SIZE } from '../core/playback.js';

/** @import { AbstractEngine } from '@babylonjs/core' */
/** @import { Ball } from '../core/matrix.js' */
/** @import { Choice } from '../core/parts.js' */
/** @import { BatchOptions } from '../crowd/roster.js' */
/** @import { Space } from './space.js' */
/** @import { Vertices } from './vertices.js' */

/**
 * @typedef {object} Part
 * @property {Vertices} vertices
 * @property {Pick<Mesh, 'name' | 'material' | 'sideOrientation' | 'hasVertexAlpha' | 'receiveShadows'>} look
 * @property {Ball} bounds Around every pose.
 * @property {Choice} [choice]
 * @property {() => void} [discard] Is called when a prop is removed.
 */

/** An instance's playback state, and then its tint. */
const STATE = { initial: [...new Array(STATE_SIZE).fill(0), 1, 1, 1] };
const toClip = new Matrix();

export class Batch {
  /** @type {Map<Part, Mesh>} */
  #meshes = new Map();
  /** @type {Map<Choice, InstanceBuffer>} */
  #buffers = new Map();
  #matrices = new Float32Array();
  #previousMatrices = new Float32Array();
  #size = 0;
  #hasMoved = false;
  #hadMoved = false;
  #space;
  #mirrored;
  #sight;
  #observer;

  /**
   * @param {Space} space
   * @param {Part[]} parts
   * @param {BatchOptions} options
   */
  constructor(space, parts, { capacity, mirrored, sight }) {
    this.#space = space;
    this.#mirrored = mirrored;
    this.#sight = sight;
    this.#grow(Math.max(capacity, 1));
    this.setParts(parts);
    this.#observer = space.scene.onBeforeActiveMeshesEvaluationObservable.add(() => this.#upload());
  }

  /** Meshes of parts that stay are kept, with whatever the user did to them. @param {Part[]} parts */
  setParts(parts) {
    for (const [part, mesh] of this.#meshes) {
      if (parts.includes(part)) continue;
      this.#meshes.delete(part);
      this.#space.remove(mesh);
    }
    for (const [choice, buffer] of this.#buffers) {
      if (choice === STATE || parts.some((part) => part.choice === choice)) continue;
      this.#buffers.delete(choice);
      buffer.dispose();
    }
    for (const part of parts) if (!this.#meshes.has(part)) this.#meshes.set(part, this.#createMesh(part));
    this.resize(this.#size);
  }

  /** @param {number} size */
  resize(size) {
    if (size * 16 > this.#matrices.length) this.#grow(size * 2);
    this.#size = size;
    this.#hasMoved = true;
    for (const mesh of this.#meshes.values()) {
      if (mesh.isEnabled(false) !== size > 0) mesh.setEnabled(size > 0);
      setCount(mesh, size);
    }
  }

  /**
   * @param {number} slot
   * @param {ArrayLike<number>} matrices
   * @param {number} index
   * @param {boolean} [isNewcomer] The slot was another instance's, whose place must not give this one a motion vector.
   */
  setMatrix(slot, matrices, index, isNewcomer) {
    for (let i = 0; i < 16; i++) {
      this.#matrices[slot * 16 + i] = matrices[index * 16 + i] * (this.#mirrored && i % 4 === 0 ? -1 : 1);
      if (isNewcomer) this.#previousMatrices[slot * 16 + i] = this.#matrices[slot * 16 + i];
    }
    this.#hasMoved = true;
  }

  /** @param {number} slot @param {ArrayLike<number>} states @param {number} index */
  setState(slot, states, index) {
    this.#bufferOf(STATE).write(slot, 0, states, index, STATE_SIZE);
  }

  /** @param {number} slot @param {ArrayLike<number>} colors @param {number} index */
  setColor(slot, colors, index) {
    this.#bufferOf(STATE).write(slot, STATE_SIZE, colors, index, 3);
  }

  /** @param {number} slot @param {Choice} choice @param {ArrayLike<number>} values @param {number} index */
  setChoice(slot, choice, values, index) {
    this.#buffers.get(choice)?.write(slot, 0, values, index, choice.initial.length);
  }

  release() {
    this.#observer.remove();
    this.setParts([]);
    for (const buffer of this.#buffers.values()) buffer.dispose();
  }

  /** @param {Part} part */
  #createMesh(part) {
    const { scene, gltf } = this.#space;
    const mesh = Object.assign(new Mesh(part.look.name, scene), { parent: gltf, isPickable: false });
    if (this.#mirrored) mesh.scaling.x = -1;
    part.vertices.applyTo(mesh);
    Object.assign(mesh, part.look);
    this.#bind(part, mesh);
    // Shadow passes tell neither observer, and so draw every instance.
    mesh.onBeforeRenderObservable.add(() => {
      const isStereo = (scene.activeCamera?.outputRenderTarget?.getViewCount() ?? 1) > 1;
      if (!this.#sight || mesh.alwaysSelectAsActiveMesh || isStereo) return;
      setCount(mesh, this.#sight.countIn(gltf.getWorldMatrix().multiplyToRef(scene.getTransformMatrix(), toClip).m, false));
    });
    mesh.onAfterRenderObservable.add(() => setCount(mesh, this.#size));
    this.#space.add(mesh);
    return mesh;
  }

  /**
   * @param {Part} part
   * @param {Mesh} mesh
   */
  #bind({ choice }, mesh) {
    // Babylon.js would measure the bounds of every slot, in the rest pose.
    mesh.doNotSyncBoundingInfo = true;
    mesh.thinInstanceSetBuffer('matrix', this.#matrices, 16, false);
    mesh.thinInstanceSetBuffer('previousMatrix', this.#previousMatrices, 16, false);
    mesh.doNotSyncBoundingInfo = false;
    const { buffer } = this.#bufferOf(STATE);
    mesh.setVerticesBuffer(buffer.createVertexBuffer('vatState', 0, 4));
    mesh.setVerticesBuffer(buffer.createVertexBuffer('vatPrevious', 4, 4));
    mesh.setVerticesBuffer(buffer.createVertexBuffer('vatTint', STATE_SIZE, 3));
    if (choice) mesh.setVerticesBuffer(this.#bufferOf(choice).buffer.createVertexBuffer('vatMask', 0, choice.initial.length));
  }

  /** @param {Choice} choice */
  #bufferOf(choice) {
    const buffer = this.#buffers.get(choice) ?? new InstanceBuffer(this.#space.scene.getEngine(), choice, this.#matrices.length / 16);
    this.#buffers.set(choice, buffer);
    return buffer;
  }

  /** @param {number} capacity */
  #grow(capacity) {
    [this.#matrices, this.#previousMatrices] = [this.#matrices, this.#previousMatrices].map((old) => {
      const larger = new Float32Array(capacity * 16);
      larger.set(old);
      return larger;
    });
    const old = this.#buffers;
    this.#buffers = new Map([...old].map(([choice, { values }]) => [choice, new InstanceBuffer(this.#space.scene.getEngine(), choice, capacity, values)]));
    for (const [part, mesh] of this.#meshes) this.#bind(part, mesh);
    for (const buffer of old.values()) buffer.dispose();
  }

  #upload() {
    for (const buffer of this.#buffers.values()) buffer.upload();
    for (const [{ bounds }, mesh] of this.#meshes) {
      setCount(mesh, this.#size);
      // Left to Babylon.js, the matrices for motion vectors would be uploaded again after every draw.
      if (this.#hasMoved || this.#hadMoved) mesh.thinInstanceBufferUpdated('previousMatrix');
      if (!this.#hasMoved || this.#size === 0) continue;
      mesh.thinInstanceBufferUpdated('matrix');
      mesh.getBoundingInfo().reConstruct(...this.#boxAround(bounds), mesh.computeWorldMatrix(true));
    }
    if (this.#hasMoved) this.#previousMatrices.set(this.#matrices);
    [this.#hadMoved, this.#hasMoved] = [this.#hasMoved, false];
  }

  /**
   * @param {Ball} ball
   * @returns {[Vector3, Vector3]}
   */
  #boxAround({ center: [x, y, z], radius }) {
    const [min, max, m] = [new Array(3).fill(Infinity), new Array(3).fill(-Infinity), this.#matrices];
    for (let at = 0; at < this.#size * 16; at += 16) {
      const reach = radius * largestScale(m, at);
      for (let axis = 0, i = at; axis < 3; axis++, i++) {
        const middle = m[i] * x + m[i + 4] * y + m[i + 8] * z + m[i + 12];
        min[axis] = Math.min(min[axis], middle - reach);
        max[axis] = Math.max(max[axis], middle + reach);
      }
    }
    return [Vector3.FromArray(min), Vector3.FromArray(max)];
  }
}

/**
 * With no thin instances, Babylon.js would draw the mesh itself.
 * @param {Mesh} mesh
 * @param {number} count
 */
function setCount(mesh, count) {
  mesh.thinInstanceCount = Math.max(count, 1);
}

/** Some numbers for each slot, of which the changed run is uploaded. */
class InstanceBuffer {
  #from = Infinity;
  #to = 0;
  #engine;
  #stride;

  /**
   * @param {AbstractEngine} engine
   * @param {Choice} choice
   * @param {number} capacity
   * @param {ArrayLike<number>} [earlier] The values of a smaller buffer.
   */
  constructor(engine, choice, capacity, earlier = []) {
    this.#engine = engine;
    this.#stride = choice.initial.length;
    this.values = initialValues(choice, capacity);
    this.values.set(earlier);
    this.buffer = new Buffer(engine, this.values, true, this.#stride, false, true);
  }

  /**
   * @param {number} slot
   * @param {number} offset Within the slot.
   * @param {ArrayLike<number>} values
   * @param {number} index
   * @param {number} size
   */
  write(slot, offset, values, index, size) {
    const at = slot * this.#stride + offset;
    for (let i = 0; i < size; i++) this.values[at + i] = values[index * size + i];
    this.#from = Math.min(this.#from, at);
    this.#to = Math.max(this.#to, at + size);
  }

  upload() {
    // Going past the Buffer leaves it the whole array, from which it is made again if the GPU's context is lost.
    const target = this.buffer.getBuffer();
    if (target && this.#from < this.#to) this.#engine.updateDynamicVertexBuffer(target, this.values.subarray(this.#from, this.#to), this.#from * 4);
    [this.#from, this.#to] = [Infinity, 0];
  }

  dispose() {
    this.buffer.dispose();
  }
}

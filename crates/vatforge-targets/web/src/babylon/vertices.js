// The vertices of one primitive, in one buffer that any number of meshes share. Thin instances live in a mesh's geometry,
// so meshes cannot share that, and WebGPU binds at most 8 vertex buffers.
import { Buffer } from '@babylonjs/core/Buffers/buffer.js';

/** @import { Mesh } from '@babylonjs/core' */
/** @import { Shape } from '../core/pose.js' */

/** @typedef {Record<string, Float32Array>} Attributes By kind, each without gaps. */

const KINDS = ['position', 'normal', 'tangent', 'uv', 'uv2', 'uv3', 'uv4', 'uv5', 'uv6', 'color'];

/**
 * @param {Mesh} mesh
 * @returns {Attributes}
 */
export function attributesOf(mesh) {
  return Object.fromEntries(KINDS.filter((kind) => mesh.isVerticesDataPresent(kind)).map((kind) => [kind, Float32Array.from(mesh.getVerticesData(kind) ?? [])]));
}

export class Vertices {
  /** @type {{kind: string, offset: number, size: number}[]} */
  #fields = [];
  #indices;
  #buffer;

  /**
   * @param {Mesh} mesh Whose triangles they make.
   * @param {Attributes} attributes
   */
  constructor(mesh, attributes) {
    const count = attributes.position.length / 3;
    const stride = Object.values(attributes).reduce((sum, { length }) => sum + length / count, 0);
    const data = new Float32Array(count * stride);
    let offset = 0;
    for (const [kind, values] of Object.entries(attributes)) {
      const size = values.length / count;
      values.forEach((value, i) => (data[Math.floor(i / size) * stride + offset + (i % size)] = value));
      this.#fields.push({ kind, offset, size });
      offset += size;
    }
    this.#buffer = new Buffer(mesh.getEngine(), data, false, stride);
    const indices = mesh.getIndices();
    this.#indices = indices?.length ? indices : new Uint32Array(count).map((_, i) => i);
    /** @type {Shape} */
    this.shape = { positions: attributes.position, indexUvs: attributes.vatIndex, indices: this.#indices };
  }

  /** @param {Mesh} mesh */
  applyTo(mesh) {
    for (const { kind, offset, size } of this.#fields) {
      mesh.setVerticesBuffer(this.#buffer.createVertexBuffer(kind, offset, size), true, this.shape.positions.length / 3);
    }
    mesh.setIndices(this.#indices);
  }

  dispose() {
    this.#buffer.dispose();
  }
}

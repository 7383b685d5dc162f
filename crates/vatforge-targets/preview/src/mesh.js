// One static mesh on the GPU, drawn for the whole crowd with one call for each material.
import { MASK_SIZE } from '../../web/src/core/parts.js';
import { STATE_SIZE } from '../../web/src/core/playback.js';
import { fillBuffer } from './gl.js';
import { simulate } from './half-uv.js';

/** @import { Manifest } from '../../web/src/core/manifest.js' */
/** @import { Program } from './gl.js' */
/** @import { Glb, Primitive } from './glb.js' */
/** @import { Simulation } from './half-uv.js' */
/** @import { Materials } from './materials.js' */

/** @typedef {{places: WebGLBuffer, states: WebGLBuffer, masks: WebGLBuffer, tints: WebGLBuffer}} InstanceBuffers */

const GL = WebGL2RenderingContext;
/** In the order of their locations in model.vert. */
const ATTRIBUTES = ['POSITION', 'NORMAL', 'TANGENT', 'COLOR_0', 'TEXCOORD_0', 'TEXCOORD_1', 'TEXCOORD_2', 'TEXCOORD_3'];
const [NORMAL, TANGENT, COLOR, INDEX_UV, PLACE, STATE, PREVIOUS, MASK, TINT] = [1, 2, 3, 8, 9, 10, 11, 12, 13];

export class Mesh {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Manifest} manifest
   * @param {Glb} glb
   * @param {Materials} materials
   * @param {InstanceBuffers} instances
   */
  constructor(gl, manifest, glb, materials, instances) {
    this.gl = gl;
    this.layout = manifest.layout;
    this.parts = glb.primitives
      .map((primitive) => ({ ...upload(gl, manifest, primitive, instances), material: materials.get(primitive.material) }))
      .sort((a, b) => Number(a.material.blended) - Number(b.material.blended));
    this.vertices = this.parts.reduce((sum, { indexUvs }) => sum + indexUvs.length / 2, 0);
    this.triangles = this.parts.reduce((sum, { indices }) => sum + indices.length / 3, 0);
    // What the shader reads where a primitive has no such attribute.
    gl.vertexAttrib3f(NORMAL, 0, 1, 0);
    gl.vertexAttrib4f(TANGENT, 1, 0, 0, 0);
    gl.vertexAttrib4f(COLOR, 1, 1, 1, 1);
  }

  /**
   * @param {Simulation} simulation
   * @returns {number} How many vertices now fetch a wrong texel.
   */
  narrowUvs(simulation) {
    return this.parts.reduce((sum, part) => {
      const { uvs, wrong } = simulate(part.indexUvs, this.layout, simulation);
      fillBuffer(this.gl, uvs, part.indexUvBuffer);
      return sum + wrong;
    }, 0);
  }

  /**
   * @param {Program} program
   * @param {number} count
   * @param {'surface' | 'shadow' | 'edges'} pass
   */
  draw(program, count, pass) {
    const { gl } = this;
    for (const part of this.parts) {
      program.set(part.material.uniforms);
      gl[part.material.doubleSided || pass === 'shadow' ? 'disable' : 'enable'](GL.CULL_FACE);
      gl.bindVertexArray(part.vertexArray);
      if (pass === 'edges') {
        part.edgeBuffer ??= fillBuffer(gl, edgesOf(part.indices));
        gl.bindBuffer(GL.ELEMENT_ARRAY_BUFFER, part.edgeBuffer);
        gl.drawElementsInstanced(GL.LINES, 2 * part.indices.length, GL.UNSIGNED_INT, 0, count);
      } else {
        gl.bindBuffer(GL.ELEMENT_ARRAY_BUFFER, part.triangleBuffer);
        gl.drawElementsInstanced(GL.TRIANGLES, part.indices.length, GL.UNSIGNED_INT, 0, count);
      }
    }
    gl.bindVertexArray(null);
  }
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {Manifest} manifest
 * @param {Primitive} primitive
 * @param {InstanceBuffers} instances
 */
function upload(gl, manifest, { attributes, indices }, instances) {
  const indexSet = `TEXCOORD_${manifest.mesh.indexUv}`;
  const indexUvs = attributes[indexSet]?.data;
  if (!indexUvs) throw new Error(`the mesh has lost its index UV, ${indexSet}; copy or bake it again`);
  /** @type {(location: number, buffer: WebGLBuffer, size: number, stride?: number, offset?: number) => void} */
  const feed = (location, buffer, size, stride = 0, offset = 0) => {
    gl.bindBuffer(GL.ARRAY_BUFFER, buffer);
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, size, GL.FLOAT, false, stride * 4, offset * 4);
    gl.vertexAttribDivisor(location, Number(location >= PLACE));
  };
  const vertexArray = gl.createVertexArray();
  gl.bindVertexArray(vertexArray);
  ATTRIBUTES.forEach((name, location) => {
    const attribute = attributes[name];
    if (attribute) feed(location, fillBuffer(gl, attribute.data), attribute.size);
  });
  const indexUvBuffer = fillBuffer(gl, indexUvs);
  feed(INDEX_UV, indexUvBuffer, 2);
  feed(PLACE, instances.places, 3);
  feed(STATE, instances.states, 4, STATE_SIZE);
  feed(PREVIOUS, instances.states, 4, STATE_SIZE, 4);
  feed(MASK, instances.masks, MASK_SIZE);
  feed(TINT, instances.tints, 3);
  const triangleBuffer = fillBuffer(gl, indices);
  gl.bindVertexArray(null);
  return { vertexArray, indexUvs, indexUvBuffer, indices, triangleBuffer, edgeBuffer: /** @type {WebGLBuffer | null} */ (null) };
}

/** @param {Uint32Array} triangles */
function edgesOf(triangles) {
  const corners = [0, 1, 1, 2, 2, 0];
  return new Uint32Array(2 * triangles.length).map((_, i) => triangles[3 * Math.floor(i / 6) + corners[i % 6]]);
}

// Programs, textures and buffers in WebGL 2.

/** @import { Texels } from '../../web/src/core/shader-inputs.js' */

/** @typedef {Record<string, number | number[] | WebGLTexture>} Uniforms */

const GL = WebGL2RenderingContext;
const HEADER = '#version 300 es\nprecision highp float;\nprecision highp int;\n';

export class Program {
  /** @type {Map<string, (value: any) => void>} */
  #setters = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {{defines: string[], vertex: string[], fragment: string[]}} sources
   */
  constructor(gl, { defines, vertex, fragment }) {
    this.gl = gl;
    this.handle = gl.createProgram();
    const prelude = HEADER + defines.map((name) => `#define ${name}\n`).join('');
    const logs = [this.#attach(GL.VERTEX_SHADER, [prelude, ...vertex]), this.#attach(GL.FRAGMENT_SHADER, [prelude, ...fragment])];
    gl.linkProgram(this.handle);
    if (!gl.getProgramParameter(this.handle, GL.LINK_STATUS)) {
      throw new Error(`this browser could not build the shaders: ${[...logs, gl.getProgramInfoLog(this.handle)].join(' ')}`);
    }
    this.#findUniforms();
  }

  /** @param {Uniforms} uniforms */
  use(uniforms) {
    this.gl.useProgram(this.handle);
    this.set(uniforms);
  }

  /**
   * Uniforms that the compiler found no use for are passed over.
   * @param {Uniforms} uniforms
   */
  set(uniforms) {
    for (const [name, value] of Object.entries(uniforms)) this.#setters.get(name)?.(value);
  }

  /**
   * @param {number} stage
   * @param {string[]} parts
   */
  #attach(stage, parts) {
    const { gl } = this;
    const shader = /** @type {WebGLShader} */ (gl.createShader(stage));
    gl.shaderSource(shader, parts.join('\n'));
    gl.compileShader(shader);
    gl.attachShader(this.handle, shader);
    return gl.getShaderInfoLog(shader);
  }

  #findUniforms() {
    const { gl, handle } = this;
    gl.useProgram(handle);
    let units = 0;
    for (let i = 0; i < gl.getProgramParameter(handle, GL.ACTIVE_UNIFORMS); i++) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(handle, i));
      const location = gl.getUniformLocation(handle, name);
      const isSampler = type === GL.SAMPLER_2D || type === GL.SAMPLER_2D_SHADOW;
      this.#setters.set(name.replace('[0]', ''), isSampler ? samplerSetter(gl, location, units++) : valueSetter(gl, location, type));
    }
  }
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLUniformLocation | null} location
 * @param {number} unit
 */
function samplerSetter(gl, location, unit) {
  gl.uniform1i(location, unit);
  return (/** @type {WebGLTexture} */ texture) => {
    gl.activeTexture(GL.TEXTURE0 + unit);
    gl.bindTexture(GL.TEXTURE_2D, texture);
  };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLUniformLocation | null} location
 * @param {number} type
 */
function valueSetter(gl, location, type) {
  /** @type {Record<number, (value: any) => void>} */
  const setters = {
    [GL.FLOAT]: (value) => gl.uniform1fv(location, [value].flat()),
    [GL.FLOAT_VEC2]: (value) => gl.uniform2fv(location, value),
    [GL.FLOAT_VEC3]: (value) => gl.uniform3fv(location, value),
    [GL.FLOAT_VEC4]: (value) => gl.uniform4fv(location, value),
    [GL.FLOAT_MAT3]: (value) => gl.uniformMatrix3fv(location, false, value),
    [GL.FLOAT_MAT4]: (value) => gl.uniformMatrix4fv(location, false, value),
  };
  return setters[type];
}

/**
 * Makes a texture and leaves it bound.
 * @param {WebGL2RenderingContext} gl
 * @param {Record<number, number>} parameters
 */
export function newTexture(gl, parameters) {
  const texture = gl.createTexture();
  gl.bindTexture(GL.TEXTURE_2D, texture);
  for (const [name, value] of Object.entries(parameters)) gl.texParameteri(GL.TEXTURE_2D, Number(name), value);
  return texture;
}

/**
 * An unfiltered texture of RGBA texels, or of single bytes.
 * @param {WebGL2RenderingContext} gl
 * @param {Texels} texels
 */
export function dataTexture(gl, { width, height, data }) {
  const limit = gl.getParameter(GL.MAX_TEXTURE_SIZE);
  if (Math.max(width, height) > limit) {
    throw new Error(`a texture is ${width} x ${height}, more than this GPU can hold; bake with --max-size ${limit}`);
  }
  const [storage, format, type] =
    data instanceof Float32Array ? [GL.RGBA32F, GL.RGBA, GL.FLOAT]
    : data instanceof Uint16Array ? [GL.RGBA16F, GL.RGBA, GL.HALF_FLOAT]
    : data.length === width * height ? [GL.R8, GL.RED, GL.UNSIGNED_BYTE]
    : [GL.RGBA8, GL.RGBA, GL.UNSIGNED_BYTE];
  const texture = newTexture(gl, { [GL.TEXTURE_MIN_FILTER]: GL.NEAREST, [GL.TEXTURE_MAG_FILTER]: GL.NEAREST });
  gl.pixelStorei(GL.UNPACK_ALIGNMENT, 1);
  gl.texImage2D(GL.TEXTURE_2D, 0, storage, width, height, 0, format, type, data);
  return texture;
}

/**
 * Fills a buffer, a new one unless it is given, and leaves it bound.
 * @param {WebGL2RenderingContext} gl
 * @param {Float32Array | Uint32Array} data Floats are attributes, and integers are indices.
 */
export function fillBuffer(gl, data, buffer = gl.createBuffer()) {
  const target = data instanceof Float32Array ? GL.ARRAY_BUFFER : GL.ELEMENT_ARRAY_BUFFER;
  gl.bindBuffer(target, buffer);
  gl.bufferData(target, data, GL.STATIC_DRAW);
  return buffer;
}

// Draws the crowd, its shadows and the ground.
import { Program, dataTexture, fillBuffer, newTexture } from './gl.js';
import { add, axesFrom, middleOf, radiusOf, viewThrough } from './space.js';

/** @import { GroundMove } from '../../web/src/core/root-motion.js' */
/** @import { ShaderInputs } from '../../web/src/core/shader-inputs.js' */
/** @import { Camera } from './camera.js' */
/** @import { Crowd } from './crowd.js' */
/** @import { Uniforms } from './gl.js' */
/** @import { HeatMap } from './heat.js' */
/** @import { Mesh } from './mesh.js' */
/** @import { Bake } from './payload.js' */

/**
 * @typedef {object} Look
 * @property {Mesh} mesh
 * @property {Mesh} shadowMesh
 * @property {string} shading material, clay, normals, heat or values.
 * @property {Uniforms} values Which attribute the shading `values` shows.
 * @property {boolean} wireframe
 * @property {GroundMove} travel The ground moves back by this, so that the model stays in view.
 */

const GL = WebGL2RenderingContext;
const SHADOW_SIZE = 2048;
/** Beyond this a shadow is a few pixels, and not worth drawing the crowd twice. */
const MAX_SHADOW_CASTERS = 1000;
const SUN_AXES = axesFrom(-0.5, 0.68);

/** The heat map's colours, in sRGB. Each is lighter than the last, so it reads without colour vision. */
export const RAMP = [[38, 46, 110], [122, 56, 158], [214, 72, 108], [252, 150, 56], [255, 246, 170]];

export class Renderer {
  /** @type {Map<string, Program>} */
  #programs = new Map();
  #statesVersion = -1;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Bake} bake
   * @param {ShaderInputs} inputs
   * @param {Crowd} crowd
   */
  constructor(gl, { manifest, shaders }, inputs, crowd) {
    this.gl = gl;
    this.shaders = shaders;
    this.defines = inputs.defines;
    this.crowd = crowd;
    const textures = Object.entries(inputs.textures).map(([name, texels]) => [name, dataTexture(gl, texels)]);
    /** @type {Uniforms} */
    this.constants = { ...inputs.uniforms, ...Object.fromEntries(textures), ramp: RAMP.flat().map((channel) => channel / 255) };
    this.heat = { heatMap: dataTexture(gl, { width: 1, height: 1, data: new Uint8Array(1) }), heatStride: 0 };
    this.instances = { places: fillBuffer(gl, crowd.places()), states: gl.createBuffer(), masks: gl.createBuffer(), tints: gl.createBuffer() };
    this.shadow = shadowTarget(gl);
    this.ground = new Program(gl, { defines: [], vertex: [shaders['ground.vert']], fragment: [shaders['sun.glsl'], shaders['ground.frag']] });
    const { bounds } = manifest.clips[0];
    // A model that stands at about zero gets its floor at exactly zero, so that sinking feet show.
    this.floor = Math.abs(bounds.min[1]) < 0.1 * radiusOf(bounds) ? 0 : bounds.min[1];
    this.cell = 10 ** Math.round(Math.log10(radiusOf(bounds) / 2));
    this.modelReach = Math.hypot(...middleOf(manifest.bounds)) + radiusOf(manifest.bounds);
    gl.enable(GL.DEPTH_TEST);
    gl.enable(GL.BLEND);
    gl.blendFunc(GL.ONE, GL.ONE_MINUS_SRC_ALPHA);
    // Faces sit a little behind their own wireframe.
    gl.enable(GL.POLYGON_OFFSET_FILL);
    gl.polygonOffset(1, 1);
  }

  /** @param {{masks: Float32Array, tints: Float32Array}} looks */
  setLooks({ masks, tints }) {
    fillBuffer(this.gl, masks, this.instances.masks);
    fillBuffer(this.gl, tints, this.instances.tints);
  }

  /** @param {HeatMap} map */
  setHeatMap({ texels, stride }) {
    this.gl.deleteTexture(this.heat.heatMap);
    this.heat = { heatMap: dataTexture(this.gl, texels), heatStride: stride };
  }

  /**
   * @param {Camera} camera
   * @param {Look} look
   * @returns {number[]} The matrix from the world to clip space.
   */
  draw(camera, look) {
    const { gl, crowd } = this;
    if (this.#statesVersion !== crowd.version) fillBuffer(gl, new Float32Array(crowd.playback.states), this.instances.states);
    this.#statesVersion = crowd.version;
    const pose = { ...this.constants, clock: crowd.playback.clock, rootYaw: look.travel.yaw, ...this.heat };
    const sun = this.#drawShadows(look, pose);
    const groundRadius = 2.5 * crowd.radius + 5 * radiusOf(crowd.clip.bounds);
    const viewProjection = camera.viewProjection(groundRadius + this.modelReach);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT);
    this.#drawGround(look.travel, { ...sun, viewProjection, radius: groundRadius });
    const uniforms = { ...pose, ...sun, ...look.values, viewProjection, viewAxes: camera.axes.flat(), eye: camera.eye };
    look.mesh.draw(this.#use(look.shading, uniforms), crowd.count, 'surface');
    if (look.wireframe) look.mesh.draw(this.#use('lines', uniforms), crowd.count, 'edges');
    return viewProjection;
  }

  /**
   * @param {string} shading
   * @param {Uniforms} uniforms
   */
  #use(shading, uniforms) {
    const { shaders } = this;
    const program = this.#programs.get(shading) ?? new Program(this.gl, {
      defines: [...this.defines, `SHADE_${shading.toUpperCase()}`],
      vertex: [shaders['vat.glsl'], shaders['model.vert']],
      fragment: [shaders['vat.glsl'], shaders['sun.glsl'], shaders['model.frag']],
    });
    this.#programs.set(shading, program);
    program.use(uniforms);
    return program;
  }

  /**
   * @param {Look} look
   * @param {Uniforms} pose
   * @returns {Uniforms} What sun.glsl needs.
   */
  #drawShadows({ shadowMesh, travel }, pose) {
    const { gl, crowd } = this;
    const middle = middleOf(crowd.clip.bounds);
    // Instances that turn swing their bounds about the origin.
    const swing = crowd.count > 1 || travel.yaw !== 0 ? 2 * Math.hypot(middle[0], middle[2]) : 0;
    const reach = crowd.radius + 1.1 * radiusOf(crowd.clip.bounds) + swing;
    const projection = [[1 / reach, 0, 0, 0], [0, 1 / reach, 0, 0], [0, 0, -1 / reach, -1], [0, 0, 0, 1]];
    const sunProjection = viewThrough(projection, SUN_AXES, add(middle, SUN_AXES[2], reach));
    const casts = crowd.count <= MAX_SHADOW_CASTERS;
    if (casts) {
      gl.bindFramebuffer(GL.FRAMEBUFFER, this.shadow.framebuffer);
      gl.viewport(0, 0, SHADOW_SIZE, SHADOW_SIZE);
      gl.clear(GL.DEPTH_BUFFER_BIT);
      shadowMesh.draw(this.#use('depth', { ...pose, viewProjection: sunProjection, viewAxes: SUN_AXES.flat() }), crowd.count, 'shadow');
      gl.bindFramebuffer(GL.FRAMEBUFFER, null);
    }
    const shadowTexel = casts ? (2 * reach) / SHADOW_SIZE : 0;
    return { sunProjection, sunDirection: SUN_AXES[2], shadowMap: this.shadow.texture, shadowTexel };
  }

  /**
   * The ground writes no depth: it is a backdrop, and never hides a part of the model.
   * @param {GroundMove} travel
   * @param {Uniforms} uniforms
   */
  #drawGround(travel, uniforms) {
    const { gl, cell } = this;
    const [x, , z] = middleOf(this.crowd.clip.bounds);
    const travelled = [travel.x, travel.z].map((metres) => metres % (10 * cell));
    this.ground.use({ ...uniforms, middle: [x, this.floor, z], cell, travelled });
    gl.enable(GL.CULL_FACE);
    gl.depthMask(false);
    gl.drawArrays(GL.TRIANGLE_STRIP, 0, 4);
    gl.depthMask(true);
  }
}

/** @param {WebGL2RenderingContext} gl */
function shadowTarget(gl) {
  const texture = newTexture(gl, { [GL.TEXTURE_MIN_FILTER]: GL.LINEAR, [GL.TEXTURE_COMPARE_MODE]: GL.COMPARE_REF_TO_TEXTURE });
  gl.texStorage2D(GL.TEXTURE_2D, 1, GL.DEPTH_COMPONENT24, SHADOW_SIZE, SHADOW_SIZE);
  const framebuffer = gl.createFramebuffer();
  gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.DEPTH_ATTACHMENT, GL.TEXTURE_2D, texture, 0);
  gl.bindFramebuffer(GL.FRAMEBUFFER, null);
  return { texture, framebuffer };
}

// Makes a material play under WebGPURenderer. TSL calls the same decoders as the other players: WGSL, or GLSL on WebGL 2.
import * as TSL from 'three/tsl';
import { GLSL_POSE, wgslPose } from '../../shaders.js';

/** @import { IUniform, Material } from 'three' */
/** @import { Node } from 'three/webgpu' */

/** TSL's declarations do not cover nodes whose types are known only when the shader is built. */
const tsl = /** @type {any} */ (TSL);
const { attribute, Fn, mat3, mat4, vec2, vec3, vec4 } = tsl;

/**
 * The package's attributes, for the nodes of a material that a crowd wears.
 * @type {Node<'vec4'>}
 */
export const vatAttributes = tsl.varyingProperty('vec4', 'vVatAttributes');
const vatColor = tsl.varyingProperty('vec4', 'vVatColor');
const vatUv = tsl.varyingProperty('vec2', 'vVatUv');

/** The arguments of the functions that TSL calls. It declares only the textures that a node reads, so `texels` reads them all. */
const INPUTS = { state: 'vec4', previous: 'vec4', clock: 'float', indexUv: 'vec2', mask: 'vec4', place: 'vec3', facing: 'vec3', along: 'vec3', modelView: 'mat3', texels: 'vec4' };
const CALL = 'vatPose(state, previous, clock, indexUv, mask, VatVertex(place, facing, along, vec4(1.0)), modelView)';
/** A struct cannot come back, so the columns of a matrix carry it. */
const RESULTS = {
  vatPacked: ['mat4', 'mat4(vec4(posed.vertex.position, posed.tint), vec4(posed.vertex.normal, posed.uv.x), vec4(posed.vertex.tangent, posed.uv.y), posed.vertex.color)'],
  vatValues: ['vec4', 'posed.values'],
};

export class NodeOutfit {
  /**
   * @param {Material | Material[]} source
   * @param {string[]} defines
   * @param {Record<string, IUniform>} uniforms
   */
  constructor(source, defines, uniforms) {
    /** @param {any} original */
    const copy = (original) => {
      if (original.isShaderMaterial) throw new Error(`the material ${JSON.stringify(original.name)} cannot play: WebGPURenderer takes no ShaderMaterial`);
      const material = original.clone();
      material.positionNode = Fn((/** @type {any} */ builder) => (pose(builder, defines, uniforms), original.positionNode ?? tsl.positionLocal))();
      material.colorNode = vec4(original.colorNode ?? tsl.materialColor).mul(vatColor);
      if (defines.includes('VAT_UVS')) material.contextNode = tsl.context({ getAttribute: (/** @type {string} */ name) => (name === 'uv' ? vatUv : null) });
      return /** @type {Material} */ (material);
    };
    this.material = Array.isArray(source) ? source.map(copy) : copy(source);
  }

  dispose() {
    for (const material of [this.material].flat()) material.dispose();
  }
}

/**
 * Poses the vertex and places its instance.
 * @param {any} builder
 * @param {string[]} defines
 * @param {Record<string, IUniform>} uniforms
 */
function pose(builder, defines, uniforms) {
  /** @type {(name: string, otherwise: any) => any} */
  const read = (name, otherwise) => (builder.geometry.hasAttribute(name) ? attribute(name) : otherwise);
  const { vatPacked, vatValues } = (builder.renderer.backend.isWebGPUBackend ? inWgsl : inGlsl)(defines, uniforms);
  const instance = mat4(...[0, 1, 2, 3].map((column) => attribute(`vatMatrix${column}`, 'vec4'))).toVar();
  const offset = uniforms.vatPropMatrix && tsl.uniform(uniforms.vatPropMatrix.value);
  const [place, facing, along] = [attribute('position', 'vec3'), read('normal', vec3(0, 1, 0)), read('tangent', vec4(1, 0, 0, 1)).xyz];
  const loads = texturesIn(uniforms).map((name) => tsl.textureLoad(uniforms[name].value, tsl.ivec2(0)).setName(name));
  const inputs = {
    state: attribute('vatState', 'vec4'),
    previous: attribute('vatPrevious', 'vec4'),
    clock: tsl.reference('value', 'float', uniforms.vatClock),
    indexUv: read('vatIndex', vec2(0)),
    mask: vec4(read('vatMask', 0)),
    place: offset ? offset.mul(vec4(place, 1)).xyz : place,
    facing: offset ? tsl.transformNormal(facing, offset) : facing,
    along: offset ? mat3(offset).mul(along) : along,
    modelView: mat3(tsl.modelViewMatrix.mul(instance)),
    texels: loads.reduce((sum, load) => sum.add(load)),
  };
  const packed = vatPacked(inputs).toVar();
  const [position, normal, tangent, color] = [0, 1, 2, 3].map((column) => packed.element(column));
  tsl.positionLocal.assign(instance.mul(vec4(position.xyz, 1)).xyz);
  if (builder.geometry.hasAttribute('normal')) tsl.normalLocal.assign(tsl.transformNormal(normal.xyz, instance));
  if (builder.geometry.hasAttribute('tangent')) tsl.tangentLocal.assign(mat3(instance).mul(tangent.xyz));
  vatColor.assign(color.mul(vec4(tsl.mix(vec3(1), read('vatTint', vec3(1)), position.w), 1)));
  if (defines.includes('VAT_UVS')) vatUv.assign(vec2(normal.w, tangent.w));
  if (defines.includes('VAT_ATTRIBUTES')) vatAttributes.assign(vatValues(inputs));
  if (builder.needsPreviousData()) {
    const earlier = vatPacked({ ...inputs, clock: tsl.reference('value', 'float', uniforms.vatLastClock) });
    tsl.positionPrevious.assign(instance.mul(vec4(earlier.element(0).xyz, 1)).xyz);
  }
}

/**
 * @param {string[]} defines
 * @param {Record<string, IUniform>} uniforms
 */
function inWgsl(defines, uniforms) {
  /** @param {string} code */
  const typed = (code) => code.replace(/\bvec\d\b/g, '$&f').replace(/\bmat(\d)\b/g, 'mat$1x$1f').replace(/\bfloat\b/g, 'f32');
  const decoder = tsl.wgsl(wgslPose(defines, texturesIn(uniforms), (name) => uniforms[name] && `vec4f(${uniforms[name].value.toArray()})`));
  const inputs = Object.entries(INPUTS).map(([name, type]) => `${name}: ${type}`).join(', ');
  return functions((name, type, result) => tsl.wgslFn(typed(`fn ${name}(${inputs}) -> ${type} { let posed = ${CALL}; return ${result}; }`), [decoder]));
}

/**
 * @param {string[]} defines
 * @param {Record<string, IUniform>} uniforms
 */
function inGlsl(defines, uniforms) {
  const code = GLSL_POSE.replace(/^uniform highp sampler2D .*/gm, '').replace(/^uniform vec4 (\w+);/gm, (_, name) => `const vec4 ${name} = vec4(${uniforms[name]?.value.toArray() ?? 1});`);
  const decoder = tsl.glsl(`${defines.map((name) => `\n#define ${name}`).join('')}\n${code}`);
  const inputs = Object.entries(INPUTS).map(([name, type]) => `${type} ${name}`).join(', ');
  return functions((name, type, result) => tsl.glslFn(`${type} ${name}(${inputs}) { VatPosed posed = ${CALL}; return ${result}; }`, [decoder]));
}

/** @param {(name: string, type: string, result: string) => any} make */
function functions(make) {
  return Object.fromEntries(Object.entries(RESULTS).map(([name, [type, result]]) => [name, make(name, type, result)]));
}

/** @param {Record<string, IUniform>} uniforms */
function texturesIn(uniforms) {
  return Object.keys(uniforms).filter((name) => uniforms[name].value.isTexture);
}

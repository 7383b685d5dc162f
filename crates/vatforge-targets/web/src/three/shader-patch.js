// Splices the decoder into the shaders of three.js's own materials.
import decoder from '../decoder.js';

/** @import { IUniform, Material, ShaderMaterial } from 'three' */

const DECLARATIONS = /* glsl */ `
uniform float vatClock;
attribute vec4 vatState;
attribute vec4 vatPrevious;
#ifdef VAT_PROP
uniform int vatPropSocket;
uniform mat4 vatPropMatrix;
uniform float vatPropTint;
attribute float vatMask;
#else
attribute vec2 vatIndex;
#endif
#ifdef VAT_PARTS
attribute vec4 vatMask;
#endif
#ifdef VAT_COLORS
varying vec4 vVatColor;
#endif
`;

const DECODE = /* glsl */ `
#if defined(VAT_PROP) || defined(VAT_PARTS)
#ifdef VAT_PROP
VatPart vatOwnPart = VatPart(vatMask > 0.0, vatPropTint);
#else
VatPart vatOwnPart = vatPart(vatIndex, vatMask);
#endif
if (!vatOwnPart.shown) {
    gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
    return;
}
#ifdef USE_INSTANCING_COLOR
// The chunks that follow read this variable in place of the attribute.
vec3 vatTint = mix(vec3(1.0), instanceColor.rgb, vatOwnPart.tint);
vec3 instanceColor = vatTint;
#endif
#endif
#ifdef USE_TANGENT
vec3 vatRestTangent = tangent.xyz;
#else
vec3 vatRestTangent = vec3(1.0, 0.0, 0.0);
#endif
VatPlayback vatNow = vatCrossFade(vatState.xyz, vatPrevious.xyz, vec2(vatState.w, vatPrevious.w), vatClock);
#ifdef VAT_PROP
mat4 vatHeld = vatSocket(vatNow, vatPropSocket) * vatPropMatrix;
VatVertex vatPosed = VatVertex(
    (vatHeld * vec4(position, 1.0)).xyz, vatTransformNormal(mat3(vatHeld), normal), mat3(vatHeld) * vatRestTangent, vec4(1.0));
#else
VatVertex vatPosed = vatVertex(vatNow, vatIndex, position, normal, vatRestTangent);
#endif
#ifdef VAT_COLORS
vVatColor = vatPosed.color;
#endif
`;

/** What follows each of three.js's chunks. */
const AFTER_CHUNK = {
  begin_vertex: 'transformed = vatPosed.position;',
  beginnormal_vertex: /* glsl */ `
objectNormal = vatPosed.normal;
#ifdef USE_TANGENT
objectTangent = vatPosed.tangent;
#endif`,
  // three.js crosses normal and tangent after transforming them, which a mirror turns the wrong way.
  normal_vertex: /* glsl */ `
#if defined(USE_TANGENT) && !defined(FLAT_SHADED)
if (determinant(mat3(modelMatrix)) < 0.0) vBitangent = -vBitangent;
#endif`,
};

const MAIN = /void\s+main\s*\(\s*\)\s*{/;
const BEGIN_VERTEX = '#include <begin_vertex>';

/** @param {Material} material */
export function canAnimate(material) {
  return /** @type {Partial<ShaderMaterial>} */ (material).vertexShader?.includes(BEGIN_VERTEX) ?? true;
}

/**
 * Makes a material play, after whatever its original did to its shaders.
 * @param {Material} material
 * @param {Material} original
 * @param {string[]} defines
 * @param {Record<string, IUniform>} uniforms
 */
export function animate(material, original, defines, uniforms) {
  material.customProgramCacheKey = () => `${original.customProgramCacheKey()} vatforge ${defines}`;
  material.onBeforeCompile = (shader, renderer) => {
    checkTextureSizes(uniforms, renderer.capabilities.maxTextureSize);
    original.onBeforeCompile.call(material, shader, renderer);
    Object.assign(shader.uniforms, uniforms);
    shader.vertexShader = patchVertex(shader.vertexShader, defines, material);
    if (defines.includes('VAT_COLORS')) {
      shader.fragmentShader = after('color_fragment', 'diffuseColor *= vVatColor;', `varying vec4 vVatColor;\n${shader.fragmentShader}`);
    }
  };
  return material;
}

/**
 * @param {string} source
 * @param {string[]} defines
 * @param {Material} material
 */
function patchVertex(source, defines, material) {
  if (!source.includes(BEGIN_VERTEX)) {
    throw new Error(`the material ${JSON.stringify(material.name)} cannot play: its vertex shader has no ${BEGIN_VERTEX}`);
  }
  const header = [...defines.map((name) => `#define ${name}`), decoder, DECLARATIONS].join('\n');
  const decoding = source.replace(MAIN, (main) => `\n${header}\n${main}\n${DECODE}`);
  return Object.entries(AFTER_CHUNK).reduce((text, [chunk, code]) => after(chunk, code, text), decoding);
}

/**
 * @param {string} chunk
 * @param {string} code
 * @param {string} source
 */
function after(chunk, code, source) {
  return source.replace(`#include <${chunk}>`, (include) => `${include}\n${code}\n`);
}

/**
 * three.js would only warn, and the crowd would collapse.
 * @param {Record<string, IUniform>} uniforms
 * @param {number} limit
 */
function checkTextureSizes(uniforms, limit) {
  for (const { value } of Object.values(uniforms)) {
    if (value.isTexture && Math.max(value.image.width, value.image.height) > limit) {
      throw new Error(`this GPU takes textures of at most ${limit} texels a side; bake with --max-size ${limit}`);
    }
  }
}

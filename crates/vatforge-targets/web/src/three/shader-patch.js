// Splices the decoder into the shaders of three.js's own materials.
import { GLSL_ATTRIBUTES, GLSL_POSE } from '../shaders.js';

/** @import { IUniform, Material, ShaderMaterial } from 'three' */

const VARYINGS = { VAT_COLORS: 'varying vec4 vVatColor;', VAT_ATTRIBUTES: 'varying vec4 vVatAttributes;' };

const DECLARATIONS = /* glsl */ `
uniform float vatClock;
#ifdef VAT_PROP
uniform mat4 vatPropMatrix;
#endif
${GLSL_ATTRIBUTES}`;

const DECODE = /* glsl */ `
VatVertex vatRest = VatVertex(position, normal, vec3(1.0, 0.0, 0.0), vec4(1.0));
#ifdef USE_TANGENT
vatRest.tangent = tangent.xyz;
#endif
#ifdef VAT_PROP
vatRest.position = (vatPropMatrix * vec4(position, 1.0)).xyz;
vatRest.normal = vatTransformNormal(mat3(vatPropMatrix), normal);
vatRest.tangent = mat3(vatPropMatrix) * vatRest.tangent;
#endif
VatPosed vatWhole = vatPose(vatState, vatPrevious, vatClock, vatIndex, vatMask, vatRest, mat3(modelViewMatrix) * mat3(instanceMatrix));
if (!vatWhole.shown) {
    gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
    return;
}
VatVertex vatPosed = vatWhole.vertex;
// The chunks that follow read these two variables in place of the attributes.
#ifdef USE_INSTANCING_COLOR
vec3 vatTint = mix(vec3(1.0), instanceColor.rgb, vatWhole.tint);
vec3 instanceColor = vatTint;
#endif
#ifdef VAT_UVS
vec2 uv = vatWhole.uv;
#endif
#ifdef VAT_COLORS
vVatColor = vatPosed.color;
#endif
#ifdef VAT_ATTRIBUTES
vVatAttributes = vatWhole.values;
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
    const varyings = Object.entries(VARYINGS).flatMap(([define, line]) => (defines.includes(define) ? `${line}\n` : [])).join('');
    shader.vertexShader = varyings + patchVertex(shader.vertexShader, defines, material);
    shader.fragmentShader = varyings + shader.fragmentShader;
    if (defines.includes('VAT_COLORS')) shader.fragmentShader = after('color_fragment', 'diffuseColor *= vVatColor;', shader.fragmentShader);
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
  const header = [...defines.map((name) => `#define ${name}`), GLSL_POSE, DECLARATIONS].join('\n');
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

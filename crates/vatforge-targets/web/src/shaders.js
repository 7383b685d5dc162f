// The decoder with one function around it, vatPose, which plays any mode and is all that the engines' shaders call.
import { GLSL, WGSL } from './decoder.js';

/** Babylon.js and three.js rewrite shaders as text, and would take words in comments for code. @param {string} code */
const bare = (code) => code.replace(/\/\/.*/g, '');

/**
 * A prop has the define VAT_PROP and the vector `vatProp`: its socket, and whether it takes a tint. Its mask says whether it is held.
 * Hidden vertices share a place and a normal, so their triangles have no area even if the material displaces them.
 */
export const GLSL_POSE = /* glsl */ `
${bare(GLSL)}
#ifdef VAT_PROP
uniform vec4 vatProp;
#endif
struct VatPosed {
    VatVertex vertex;
    bool shown;
    float tint;
    vec2 uv;
    vec4 values;
};
VatPosed vatPose(vec4 state, vec4 previous, float clock, vec2 indexUv, vec4 mask, VatVertex rest, mat3 modelView) {
    VatPart part = VatPart(true, 1.0);
#ifdef VAT_PROP
    part = VatPart(mask.x > 0.0, vatProp.y);
#endif
#ifdef VAT_PARTS
    part = vatPart(indexUv, mask);
#endif
    VatPosed posed = VatPosed(rest, part.shown, part.tint, vec2(0.0), vec4(0.0));
    if (!part.shown) {
        posed.vertex.position = vec3(0.0);
        posed.vertex.normal = vec3(0.0, 1.0, 0.0);
        return posed;
    }
    VatPlayback playback = vatCrossFade(state.xyz, previous.xyz, vec2(state.w, previous.w), clock);
#if defined(VAT_PROP)
    posed.vertex = vatAttach(playback, int(vatProp.x), rest.position, rest.normal, rest.tangent);
#elif defined(VAT_CARDS)
    posed.vertex = vatCard(playback, indexUv, rest.position, modelView);
#else
    posed.vertex = vatVertex(playback, indexUv, rest.position, rest.normal, rest.tangent);
#endif
#ifdef VAT_UVS
    posed.uv = vatFluidUv(playback, indexUv);
#endif
#ifdef VAT_ATTRIBUTES
    posed.values = vatAttributesOf(playback, indexUv);
#endif
    return posed;
}`;

/** What `vatPose` reads of a vertex and its instance, for the engines that take GLSL as text. */
export const GLSL_ATTRIBUTES = /* glsl */ `
attribute vec4 vatState;
attribute vec4 vatPrevious;
#ifdef VAT_PROP
const vec2 vatIndex = vec2(0.0);
#else
attribute vec2 vatIndex;
#endif
#if defined(VAT_PROP) || defined(VAT_PARTS)
attribute vec4 vatMask;
#else
const vec4 vatMask = vec4(0.0);
#endif
`;

const SWITCHES = ['VAT_SPLIT', 'VAT_NORMALS', 'VAT_PACKED_NORMALS', 'VAT_TANGENTS', 'VAT_COLORS', 'VAT_BONES', 'VAT_FLIP_ROWS'];
const OPTIONAL_TEXTURES = /\bvat(PositionsLow|Normals|Tangents|Colors|Influences|Sockets)\b/g;

/**
 * The same in WGSL, for one package. The host declares the textures.
 * @param {string[]} defines
 * @param {string[]} textures The names of those that the host has.
 * @param {(name: string) => string | undefined} vector Gives an expression for a vector that the host has.
 */
export function wgslPose(defines, textures, vector) {
  /** @param {string} name */
  const has = (name) => defines.includes(`VAT_${name}`);
  const part = has('PROP') ? 'VatPart(mask.x > 0.0, vat.vatProp.y)' : has('PARTS') ? 'vatPart(vatSections, indexUv, mask)' : 'VatPart(true, 1.0)';
  const code = /* wgsl */ `
${SWITCHES.map((name) => `const ${name}_ON = ${defines.includes(name)};`).join('\n')}
${bare(WGSL).replace(/\bVAT_\w+/g, '$&_ON')}
struct VatPosed {
    vertex: VatVertex,
    tint: f32,
    uv: vec2f,
    values: vec4f,
}
fn vatPose(state: vec4f, previous: vec4f, clock: f32, indexUv: vec2f, mask: vec4f, rest: VatVertex, modelView: mat3x3f) -> VatPosed {
    let part = ${part};
    var posed = VatPosed(rest, part.tint, vec2f(0.0), vec4f(0.0));
    if !part.shown {
        posed.vertex.position = vec3f(0.0);
        posed.vertex.normal = vec3f(0.0, 1.0, 0.0);
        return posed;
    }
    let playback = vatCrossFade(state.xyz, previous.xyz, vec2f(state.w, previous.w), clock);
    ${wgslSteps(has).filter(Boolean).join('\n')}
    return posed;
}`;
  const withTextures = code.replace(OPTIONAL_TEXTURES, (name) => (textures.includes(name) ? name : 'vatClips'));
  return withTextures.replace(/\bvat\.(\w+)/g, (_, name) => vector(name) ?? 'vec4f(1.0)');
}

/** @param {(name: string) => boolean} has */
function wgslSteps(has) {
  const rest = 'rest.position, rest.normal, rest.tangent';
  if (has('PROP')) return [`posed.vertex = vatAttach(playback, i32(vat.vatProp.x), ${rest});`];
  if (has('FLUID')) {
    return [
      'let texel = vatFluidTexel(vatLookup, vat.vatFluid, playback, indexUv);',
      'posed.vertex = vatFluidVertex(vat.vatFluid, playback, texel);',
      has('UVS') && 'posed.uv = vatFluidUv(vatUvs, vat.vatUvRange, texel);',
      has('ATTRIBUTES') && 'posed.values = vatFluidAttributes(vatAttributes, texel);',
    ];
  }
  if (has('SPRITE')) {
    const still = 'mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)';
    const axes = has('CARDS') ? 'vatCardAxes(modelView)' : has('ROTATIONS') ? 'vatSpriteAxes(vatRotations, playback, indexUv)' : still;
    return [
      `posed.vertex = vatSpriteVertex(vat.vatSprite, ${axes}, playback, indexUv, ${rest});`,
      has('ATTRIBUTES') && 'posed.values = vatSpriteAttributes(vatAttributes, playback, indexUv);',
    ];
  }
  if (has('BASIS')) return [`posed.vertex = vatBasisVertex(vatVectors, vat.vatBasis, playback, indexUv, ${rest});`];
  const packing = `VatPacking(${['ELEVEN_BITS', 'PACKED_JOINTS', 'PAIRED_DIRECTIONS'].map(has)})`;
  return [`posed.vertex = vatPackedVertex(${packing}, playback, indexUv, ${rest});`, has('ATTRIBUTES') && 'posed.values = vatAttributesOf(vatAttributes, playback, indexUv);'];
}

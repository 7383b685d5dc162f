// What the plugin splices into Babylon.js's PBR and standard materials, in each of its shader languages.
import { GLSL_ATTRIBUTES, GLSL_POSE, wgslPose } from '../shaders.js';

/** @import { Bindings } from './plugin.js' */

const GLSL_VARYINGS = /* glsl */ `
varying vec4 vVatColor;
#ifdef VAT_ATTRIBUTES
varying vec4 vVatAttributes;
#endif`;

export const GLSL_VERTEX = {
  CUSTOM_VERTEX_DEFINITIONS: /* glsl */ `
${GLSL_POSE}
uniform vec4 vatClocks;
attribute vec3 vatTint;
${GLSL_ATTRIBUTES}
${GLSL_VARYINGS}`,
  CUSTOM_VERTEX_UPDATE_POSITION: /* glsl */ `
VatVertex vatRest = VatVertex(position, vec3(0.0, 1.0, 0.0), vec3(1.0, 0.0, 0.0), vec4(1.0));
#ifdef NORMAL
vatRest.normal = normal;
#endif
#ifdef TANGENT
vatRest.tangent = tangent.xyz;
#endif
mat3 vatModelView = mat3(1.0);
#if defined(VAT_CARDS) && defined(THIN_INSTANCES)
vatModelView[2].z = vatClocks.z;
vatModelView *= mat3(view * world) * mat3(world0.xyz, world1.xyz, world2.xyz);
#endif
VatPosed vatWhole = vatPose(vatState, vatPrevious, vatClocks.x, vatIndex, vatMask, vatRest, vatModelView);
positionUpdated = vatWhole.vertex.position;
#ifdef NORMAL
normalUpdated = vatWhole.vertex.normal;
#endif
#ifdef TANGENT
tangentUpdated.xyz = vatWhole.vertex.tangent;
#endif
#if defined(VAT_UVS) && defined(UV1)
uvUpdated = vatWhole.uv;
#endif
vVatColor = vatWhole.vertex.color * vec4(mix(vec3(1.0), vatTint, vatWhole.tint), 1.0);
#ifdef VAT_ATTRIBUTES
vVatAttributes = vatWhole.values;
#endif`,
  // Babylon.js's own tangent frame leans under an uneven scale, and its motion vectors know only this frame's pose.
  CUSTOM_VERTEX_MAIN_END: /* glsl */ `
#if defined(BUMP) && defined(TANGENT) && defined(NORMAL)
vTBN = vatTangentFrame(
    vatTransformNormal(mat3(finalWorld), vatWhole.vertex.normal),
    mat3(finalWorld) * vatWhole.vertex.tangent,
    tangent.w * sign(determinant(mat3(finalWorld))));
#endif
#if defined(PREPASS) && (defined(PREPASS_VELOCITY) || defined(PREPASS_VELOCITY_LINEAR))
VatPosed vatEarlier = vatPose(vatState, vatPrevious, vatClocks.y, vatIndex, vatMask, vatRest, vatModelView);
vPreviousPosition = previousViewProjection * finalPreviousWorld * vec4(vatEarlier.vertex.position, 1.0);
#endif`,
};

export const GLSL_FRAGMENT = {
  CUSTOM_FRAGMENT_DEFINITIONS: GLSL_VARYINGS,
  CUSTOM_FRAGMENT_UPDATE_ALBEDO: 'surfaceAlbedo *= vVatColor.rgb;\nalpha *= vVatColor.a;',
  CUSTOM_FRAGMENT_UPDATE_DIFFUSE: 'baseColor.rgb *= toGammaSpace(vVatColor.rgb);\nalpha *= vVatColor.a;',
};

const WGSL_VARYINGS = /* wgsl */ `
varying vVatColor: vec4f;
#ifdef VAT_ATTRIBUTES
varying vVatAttributes: vec4f;
#endif`;

/** @param {Bindings} bindings */
export function wgslVertex({ defines, uniforms, textures }) {
  const [isProp, hasParts] = ['VAT_PROP', 'VAT_PARTS'].map((name) => defines.includes(name));
  /** @param {string} clock */
  const poseAt = (clock) => {
    const [indexUv, mask] = [isProp ? 'vec2f(0.0)' : 'vertexInputs.vatIndex', isProp || hasParts ? 'vertexInputs.vatMask' : 'vec4f(0.0)'];
    return `vatPose(vertexInputs.vatState, vertexInputs.vatPrevious, uniforms.vatClocks.${clock}, ${indexUv}, ${mask}, vatRest, vatModelView)`;
  };
  return {
    CUSTOM_VERTEX_DEFINITIONS: /* wgsl */ `
${Object.keys(textures).map((name) => `var ${name}: texture_2d<f32>;`).join('\n')}
${Object.keys(uniforms).map((name) => `uniform ${name}: vec4f;`).join('\n')}
${wgslPose(defines, Object.keys(textures), (name) => uniforms[name] && `uniforms.${name}`)}
attribute vatState: vec4f;
attribute vatPrevious: vec4f;
attribute vatTint: vec3f;
${isProp ? '' : 'attribute vatIndex: vec2f;'}
${isProp || hasParts ? 'attribute vatMask: vec4f;' : ''}
${WGSL_VARYINGS}
fn vatAxes(m: mat4x4f) -> mat3x3f {
    return mat3x3f(m[0].xyz, m[1].xyz, m[2].xyz);
}`,
    CUSTOM_VERTEX_UPDATE_POSITION: /* wgsl */ `
var vatRest = VatVertex(positionUpdated, vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), vec4f(1.0));
#ifdef NORMAL
vatRest.normal = normalUpdated;
#endif
#ifdef TANGENT
vatRest.tangent = tangentUpdated.xyz;
#endif
var vatModelView = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, uniforms.vatClocks.z);
#if defined(VAT_CARDS) && defined(THIN_INSTANCES)
vatModelView *= vatAxes(scene.view * mesh.world) * mat3x3f(vertexInputs.world0.xyz, vertexInputs.world1.xyz, vertexInputs.world2.xyz);
#endif
let vatWhole = ${poseAt('x')};
positionUpdated = vatWhole.vertex.position;
#ifdef NORMAL
normalUpdated = vatWhole.vertex.normal;
#endif
#ifdef TANGENT
tangentUpdated = vec4f(vatWhole.vertex.tangent, tangentUpdated.w);
#endif
#if defined(VAT_UVS) && defined(UV1)
uvUpdated = vatWhole.uv;
#endif
vertexOutputs.vVatColor = vatWhole.vertex.color * vec4f(mix(vec3f(1.0), vertexInputs.vatTint, vatWhole.tint), 1.0);
#ifdef VAT_ATTRIBUTES
vertexOutputs.vVatAttributes = vatWhole.values;
#endif`,
    CUSTOM_VERTEX_MAIN_END: /* wgsl */ `
#if defined(BUMP) && defined(TANGENT) && defined(NORMAL)
let vatWorld = vatAxes(finalWorld);
let vatFrame = vatTangentFrame(vatTransformNormal(vatWorld, normalUpdated), vatWorld * tangentUpdated.xyz, tangentUpdated.w * sign(determinant(vatWorld)));
vertexOutputs.vTBN0 = vatFrame[0];
vertexOutputs.vTBN1 = vatFrame[1];
vertexOutputs.vTBN2 = vatFrame[2];
#endif
#if defined(PREPASS) && (defined(PREPASS_VELOCITY) || defined(PREPASS_VELOCITY_LINEAR))
vertexOutputs.vPreviousPosition = scene.previousViewProjection * finalPreviousWorld * vec4f(${poseAt('y')}.vertex.position, 1.0);
#endif`,
  };
}

export const WGSL_FRAGMENT = {
  CUSTOM_FRAGMENT_DEFINITIONS: WGSL_VARYINGS,
  CUSTOM_FRAGMENT_UPDATE_ALBEDO: 'surfaceAlbedo *= fragmentInputs.vVatColor.rgb;\nalpha *= fragmentInputs.vVatColor.a;',
  CUSTOM_FRAGMENT_UPDATE_DIFFUSE: 'baseColor = vec4f(baseColor.rgb * toGammaSpaceVec3(fragmentInputs.vVatColor.rgb), baseColor.a);\nalpha *= fragmentInputs.vVatColor.a;',
};

// Splices the decoder into Babylon.js's PBR and standard materials.
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { ShadowDepthWrapper } from '@babylonjs/core/Materials/shadowDepthWrapper.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import decoder from '../decoder.js';

/** @import { AbstractEngine, BaseTexture, Material, PBRMaterial, Scene, SubMesh, UniformBuffer } from '@babylonjs/core' */

/**
 * What the materials of one crowd share.
 * @typedef {object} Bindings
 * @property {string[]} defines
 * @property {Record<string, number[]>} uniforms Among them `vatClocks`: this frame's clock, then the last frame's.
 * @property {Record<string, BaseTexture>} textures
 */

const COLOR_VARYING = /* glsl */ `
#ifdef VAT_COLORS
varying vec4 vVatColor;
#endif`;

const VERTEX = {
  // Babylon.js rewrites shaders as text, and would take words in comments for code.
  CUSTOM_VERTEX_DEFINITIONS: /* glsl */ `
${decoder.replace(/\/\/.*/g, '')}
uniform vec4 vatClocks;
attribute vec2 vatIndex;
attribute vec4 vatState;
attribute vec4 vatPrevious;
${COLOR_VARYING}
VatVertex vatAt(float clock, vec3 restPosition, vec3 restNormal, vec3 restTangent) {
    VatPlayback playback = vatCrossFade(vatState.xyz, vatPrevious.xyz, vec2(vatState.w, vatPrevious.w), clock);
    return vatVertex(playback, vatIndex, restPosition, restNormal, restTangent);
}`,
  CUSTOM_VERTEX_UPDATE_POSITION: /* glsl */ `
vec3 vatRestNormal = vec3(0.0, 1.0, 0.0);
vec3 vatRestTangent = vec3(1.0, 0.0, 0.0);
#ifdef NORMAL
vatRestNormal = normal;
#endif
#ifdef TANGENT
vatRestTangent = tangent.xyz;
#endif
VatVertex vatPosed = vatAt(vatClocks.x, position, vatRestNormal, vatRestTangent);
positionUpdated = vatPosed.position;
#ifdef NORMAL
normalUpdated = vatPosed.normal;
#endif
#ifdef TANGENT
tangentUpdated.xyz = vatPosed.tangent;
#endif
#ifdef VAT_COLORS
vVatColor = vatPosed.color;
#endif`,
  // Babylon.js's own tangent frame leans under an uneven scale, and its motion vectors know only this frame's pose.
  CUSTOM_VERTEX_MAIN_END: /* glsl */ `
#if defined(BUMP) && defined(TANGENT) && defined(NORMAL)
vTBN = vatTangentFrame(
    vatTransformNormal(mat3(finalWorld), vatPosed.normal),
    mat3(finalWorld) * vatPosed.tangent,
    tangent.w * sign(determinant(mat3(finalWorld))));
#endif
#if defined(PREPASS) && (defined(PREPASS_VELOCITY) || defined(PREPASS_VELOCITY_LINEAR))
vPreviousPosition = previousViewProjection * finalPreviousWorld * vec4(vatAt(vatClocks.y, position, vatRestNormal, vatRestTangent).position, 1.0);
#endif`,
};

/** @param {string} code */
const ifColors = (code) => `#ifdef VAT_COLORS\n${code}\n#endif`;

const FRAGMENT = {
  CUSTOM_FRAGMENT_DEFINITIONS: COLOR_VARYING,
  CUSTOM_FRAGMENT_UPDATE_ALBEDO: ifColors('surfaceAlbedo *= vVatColor.rgb;\nalpha *= vVatColor.a;'),
  CUSTOM_FRAGMENT_UPDATE_DIFFUSE: ifColors('baseColor.rgb *= toGammaSpace(vVatColor.rgb);\nalpha *= vVatColor.a;'),
};

/** Makes a material play a crowd, in the picture and in its shadows. */
export class VatMaterialPlugin extends MaterialPluginBase {
  #bindings;

  /**
   * @param {Material} material
   * @param {{bindings: Bindings}} crowd The crowd whose meshes will wear it.
   */
  constructor(material, { bindings }) {
    super(material, 'Vat', 50, Object.fromEntries(bindings.defines.map((name) => [name, true])));
    this.#bindings = bindings;
    this.doNotSerialize = true;
    this.registerForExtraEvents = true;
    this._enable(true);
    if (!(material instanceof ShadowCaster)) castShadows(material, { bindings });
  }

  /** @override */
  getClassName() {
    return 'VatMaterialPlugin';
  }

  /**
   * @override
   * @param {string[]} attributes
   */
  getAttributes(attributes) {
    attributes.push('vatIndex', 'vatState', 'vatPrevious');
  }

  /**
   * @override
   * @param {string[]} samplers
   */
  getSamplers(samplers) {
    samplers.push(...Object.keys(this.#bindings.textures));
  }

  /** @override */
  getUniforms() {
    return { externalUniforms: Object.keys(this.#bindings.uniforms) };
  }

  /**
   * Unlike `bindForSubMesh`, this runs for frozen materials too.
   * @override
   * @param {UniformBuffer} _buffer
   * @param {Scene} _scene
   * @param {AbstractEngine} _engine
   * @param {SubMesh} subMesh
   */
  hardBindForSubMesh(_buffer, _scene, _engine, { effect }) {
    for (const [name, [x, y, z, w]] of Object.entries(this.#bindings.uniforms)) effect?.setFloat4(name, x, y, z, w);
    for (const [name, texture] of Object.entries(this.#bindings.textures)) effect?.setTexture(name, texture);
  }

  /**
   * @override
   * @param {string} stage
   * @returns {Record<string, string>}
   */
  getCustomCode(stage) {
    return stage === 'vertex' ? VERTEX : FRAGMENT;
  }
}

/** Draws shadows in a material's place: it is cheaper, and unlike the material it never writes to the prepass's targets. */
class ShadowCaster extends StandardMaterial {
  /** @override */
  get canRenderToMRT() {
    return false;
  }
}

/**
 * @param {Material} material
 * @param {{bindings: Bindings}} crowd
 */
function castShadows(material, crowd) {
  const caster = new ShadowCaster(`${material.name} shadow`, material.getScene());
  if (material.needAlphaTesting()) {
    const { albedoTexture, diffuseTexture, alphaCutOff } = /** @type {PBRMaterial & StandardMaterial} */ (material);
    Object.assign(caster, { diffuseTexture: albedoTexture ?? diffuseTexture, alphaCutOff });
  }
  new VatMaterialPlugin(caster, crowd);
  material.shadowDepthWrapper = new ShadowDepthWrapper(caster, material.getScene(), { standalone: true });
  material.onDisposeObservable.add(() => caster.dispose());
}

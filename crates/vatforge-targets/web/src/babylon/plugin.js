// Splices the decoder into Babylon.js's PBR and standard materials.
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { ShaderLanguage } from '@babylonjs/core/Materials/shaderLanguage.js';
import { ShadowDepthWrapper } from '@babylonjs/core/Materials/shadowDepthWrapper.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { GLSL_FRAGMENT, GLSL_VERTEX, WGSL_FRAGMENT, wgslVertex } from './shader-code.js';

/** @import { AbstractEngine, BaseTexture, Material, PBRMaterial, Scene, SubMesh, UniformBuffer } from '@babylonjs/core' */

/**
 * What the materials of one crowd share.
 * @typedef {object} Bindings
 * @property {string[]} defines
 * @property {Record<string, number[]>} uniforms Among them `vatClocks`: this frame's clock, the last frame's, and -1 if the view looks along +Z.
 * @property {Record<string, BaseTexture>} textures
 */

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
  isCompatible() {
    return true;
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
    const { defines } = this.#bindings;
    if (!defines.includes('VAT_PROP')) attributes.push('vatIndex');
    attributes.push('vatState', 'vatPrevious', 'vatTint');
    if (defines.includes('VAT_PROP') || defines.includes('VAT_PARTS')) attributes.push('vatMask');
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
   * @param {ShaderLanguage} [language]
   * @returns {Record<string, string>}
   */
  getCustomCode(stage, language) {
    // The base class's constructor asks too, but only for the names of the places, which are the same in both languages.
    if (language !== ShaderLanguage.WGSL || !(#bindings in this)) return stage === 'vertex' ? GLSL_VERTEX : GLSL_FRAGMENT;
    return stage === 'vertex' ? wgslVertex(this.#bindings) : WGSL_FRAGMENT;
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

// What one part of a crowd wears in each pass: the picture, the shadows, and passes that override the scene's materials.
import { Material, MeshDepthMaterial, MeshDistanceMaterial, REVISION, RGBADepthPacking } from 'three';
import { animate, canAnimate } from './shader-patch.js';

/** @import { IUniform, ShaderMaterial } from 'three' */

export class Outfit {
  /** @type {Map<Material, Material>} */
  #overrides = new Map();
  #animate;

  /**
   * @param {Material | Material[]} source
   * @param {string[]} defines
   * @param {Record<string, IUniform>} uniforms
   */
  constructor(source, defines, uniforms) {
    /** @type {(copy: Material, original: Material) => Material} */
    this.#animate = (copy, original) => animate(copy, original, defines, uniforms);
    /** @param {Material} material */
    const copy = (material) => this.#animate(material.clone(), material);
    this.material = Array.isArray(source) ? source.map(copy) : copy(source);
    // Until release 182 shadow maps were colour targets.
    this.depth = copy(new MeshDepthMaterial(Number(REVISION) < 182 ? { depthPacking: RGBADepthPacking } : {}));
    this.distance = copy(new MeshDistanceMaterial());
  }

  /**
   * The playing twin of a scene's `overrideMaterial`, if its shader has a place for the decoder.
   * @param {Material} material
   */
  overriding(material) {
    if (!this.#overrides.has(material) && canAnimate(material)) this.#overrides.set(material, this.#animate(heirOf(material), material));
    return this.#overrides.get(material);
  }

  dispose() {
    for (const material of [this.material, this.depth, this.distance, ...this.#overrides.values()].flat()) material.dispose();
    this.#overrides.clear();
  }
}

/**
 * Passes change their materials from frame to frame, so the twin inherits every property instead of copying it.
 * @param {Material} material
 * @returns {Material}
 */
function heirOf(material) {
  const { id, uuid } = /** @type {Material & {id: number}} */ (new Material());
  const heir = Object.create(material, { id: { value: id }, uuid: { value: uuid } });
  return Object.assign(heir, { _listeners: {}, uniforms: { .../** @type {ShaderMaterial} */ (material).uniforms } });
}

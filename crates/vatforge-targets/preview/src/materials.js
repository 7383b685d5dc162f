// The model's own glTF materials, as uniforms for model.frag.
import { dataTexture, newTexture } from './gl.js';

/** @import { Glb } from './glb.js' */
/** @import { Uniforms } from './gl.js' */

/**
 * @typedef {{name: string, bitmap: ImageBitmap | null}} Picture The bitmap is null when the browser cannot decode it.
 * @typedef {{uniforms: Uniforms, blended: boolean, doubleSided: boolean}} Material
 */

const GL = WebGL2RenderingContext;

/**
 * @param {Glb} glb
 * @returns {Promise<Picture[]>}
 */
export function decodePictures({ json, view }) {
  const pictures = (json.images ?? []).map(async (/** @type {any} */ image, /** @type {number} */ index) => {
    const name = String(image.name || `Image ${index}`);
    try {
      const blob = new Blob([view(image.bufferView)], { type: image.mimeType });
      return { name, bitmap: await createImageBitmap(blob, { premultiplyAlpha: 'none', colorSpaceConversion: 'none' }) };
    } catch {
      return { name, bitmap: null };
    }
  });
  return Promise.all(pictures);
}

export class Materials {
  /** @type {Map<string, WebGLTexture>} */
  #textures = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {any} json The mesh's glTF document.
   * @param {Picture[]} pictures
   */
  constructor(gl, json, pictures) {
    this.gl = gl;
    this.json = json;
    this.pictures = pictures;
    this.white = dataTexture(gl, { width: 1, height: 1, data: new Uint8Array(4).fill(255) });
  }

  /**
   * @param {number | undefined} index
   * @returns {Material}
   */
  get(index) {
    // glTF's default is bare metal, which shows shape poorly.
    const material = this.json.materials?.[index ?? -1] ?? { pbrMetallicRoughness: { baseColorFactor: [0.6, 0.6, 0.6, 1], metallicFactor: 0 } };
    const extensions = material.extensions ?? {};
    const surface = asMetallicRoughness(extensions.KHR_materials_pbrSpecularGlossiness) ?? material.pbrMetallicRoughness ?? {};
    const { normalTexture, emissiveTexture, occlusionTexture, alphaMode } = material;
    const slots = [surface.baseColorTexture, normalTexture, surface.metallicRoughnessTexture, emissiveTexture, occlusionTexture];
    const normalMap = this.#texture(normalTexture, GL.RGBA8);
    const glow = extensions.KHR_materials_emissive_strength?.emissiveStrength ?? 1;
    const uniforms = {
      baseMap: this.#texture(surface.baseColorTexture, GL.SRGB8_ALPHA8),
      normalMap,
      metalMap: this.#texture(surface.metallicRoughnessTexture, GL.RGBA8),
      emissiveMap: this.#texture(emissiveTexture, GL.SRGB8_ALPHA8),
      occlusionMap: this.#texture(occlusionTexture, GL.RGBA8),
      uvSets: slots.map((slot) => slot?.extensions?.KHR_texture_transform?.texCoord ?? slot?.texCoord ?? 0),
      uvTransforms: slots.flatMap((slot) => uvMatrix(slot?.extensions?.KHR_texture_transform ?? {})),
      baseColor: surface.baseColorFactor ?? [1, 1, 1, 1],
      emissive: (material.emissiveFactor ?? [0, 0, 0]).map((/** @type {number} */ channel) => channel * glow),
      metallic: surface.metallicFactor ?? 1,
      roughness: surface.roughnessFactor ?? 1,
      normalScale: normalMap === this.white ? 0 : (normalTexture.scale ?? 1),
      occlusionStrength: occlusionTexture?.strength ?? 1,
      alphaCutoff: alphaMode === 'MASK' ? (material.alphaCutoff ?? 0.5) : alphaMode === 'BLEND' ? 0.02 : -1,
      blended: Number(alphaMode === 'BLEND'),
      unlit: Number('KHR_materials_unlit' in extensions),
    };
    return { uniforms, blended: alphaMode === 'BLEND', doubleSided: Boolean(material.doubleSided) };
  }

  /**
   * White, when there is no image that the browser can decode.
   * @param {any} slot
   * @param {number} storage
   */
  #texture(slot, storage) {
    const texture = this.json.textures?.[slot?.index] ?? {};
    const sources = [texture, ...Object.values(texture.extensions ?? {})];
    const bitmap = sources.map((entry) => this.pictures[entry?.source]?.bitmap).find(Boolean);
    if (!bitmap) return this.white;
    const key = `${slot.index} ${storage}`;
    const made = this.#textures.get(key) ?? upload(this.gl, bitmap, storage, this.json.samplers?.[texture.sampler] ?? {});
    this.#textures.set(key, made);
    return made;
  }
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {ImageBitmap} bitmap
 * @param {number} storage
 * @param {{wrapS?: number, wrapT?: number, minFilter?: number, magFilter?: number}} sampler
 */
function upload(gl, bitmap, storage, sampler) {
  const texture = newTexture(gl, {
    [GL.TEXTURE_WRAP_S]: sampler.wrapS ?? GL.REPEAT,
    [GL.TEXTURE_WRAP_T]: sampler.wrapT ?? GL.REPEAT,
    [GL.TEXTURE_MIN_FILTER]: sampler.minFilter ?? GL.LINEAR_MIPMAP_LINEAR,
    [GL.TEXTURE_MAG_FILTER]: sampler.magFilter ?? GL.LINEAR,
  });
  gl.texImage2D(GL.TEXTURE_2D, 0, storage, GL.RGBA, GL.UNSIGNED_BYTE, bitmap);
  gl.generateMipmap(GL.TEXTURE_2D);
  return texture;
}

/** @param {any} glossy */
function asMetallicRoughness(glossy) {
  if (!glossy) return undefined;
  const roughnessFactor = Math.max(1 - (glossy.glossinessFactor ?? 1), 0.4);
  return { baseColorFactor: glossy.diffuseFactor, baseColorTexture: glossy.diffuseTexture, metallicFactor: 0, roughnessFactor };
}

/** @param {{offset?: number[], rotation?: number, scale?: number[]}} transform */
function uvMatrix({ offset = [0, 0], rotation = 0, scale = [1, 1] }) {
  const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
  return [cos * scale[0], -sin * scale[0], 0, sin * scale[1], cos * scale[1], 0, ...offset, 1];
}

// A package as Babylon.js materials and vertex buffers, which one crowd or field draws.
import { Constants } from '@babylonjs/core/Engines/constants.js';
import { LoadAssetContainerAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { RawTexture } from '@babylonjs/core/Materials/Textures/rawTexture.js';
import '@babylonjs/loaders/glTF/2.0/index.js';
import { ballAround } from '../core/matrix.js';
import { PART_CHOICE } from '../core/parts.js';
import { Poser } from '../core/pose.js';
import { naming } from '../core/shader-inputs.js';
import { requireLevel } from '../crowd/troupe.js';
import { openPackage } from '../fetch-package.js';
import { TexturePool } from '../sharing.js';
import { VatMaterialPlugin } from './plugin.js';
import { attributesOf, Vertices } from './vertices.js';

/** @import { AssetContainer, Mesh, Scene } from '@babylonjs/core' */
/** @import { Manifest } from '../core/manifest.js' */
/** @import { ShaderInputs, Texels } from '../core/shader-inputs.js' */
/** @import { FetchOptions } from '../fetch-package.js' */
/** @import { Part } from './batch.js' */
/** @import { Bindings } from './plugin.js' */

/**
 * A texture belongs to its scene, and goes with it.
 * @type {WeakMap<Scene, TexturePool<RawTexture>>}
 */
const pools = new WeakMap();

/**
 * @param {string | URL} url
 * @param {Scene} scene
 * @param {FetchOptions} options
 * @param {number} lod Finer LODs than this are not fetched.
 */
export async function loadAsset(url, scene, options, lod) {
  const { manifest, readMesh, inputs } = await openPackage(url, options);
  const loaded = await inputs;
  requireLevel(manifest, lod);
  const files = [manifest.mesh, ...(manifest.lods ?? [])].map(({ file }) => file);
  const containers = await Promise.all(files.map(async (file, level) => {
    if (level > 0 && level < lod) return null;
    const bytes = await readMesh(file);
    return naming(file, () => LoadAssetContainerAsync(bytes, scene, { pluginExtension: '.glb' }));
  }));
  const full = /** @type {AssetContainer} */ (containers[0]);
  try {
    const shapes = containers.map((container, level) => naming(files[level], () => (container && level >= lod ? verticesOf(container, full, manifest) : [])));
    return new Asset(manifest, loaded, full, await Promise.all(shapes));
  } catch (error) {
    full.dispose();
    throw error;
  } finally {
    for (const container of containers.slice(1)) container?.dispose();
  }
}

export class Asset {
  #container;
  #releaseTextures;

  /**
   * @param {Manifest} manifest
   * @param {ShaderInputs} inputs
   * @param {AssetContainer} container Of the full mesh.
   * @param {Vertices[][]} levels
   */
  constructor(manifest, { defines, uniforms, textures }, container, levels) {
    const { scene } = container;
    const pool = pools.get(scene) ?? new TexturePool();
    pools.set(scene, pool);
    const held = pool.acquire(textures, (texels) => rawTexture(texels, scene));
    this.#releaseTextures = held.release;
    this.#container = container;
    this.manifest = manifest;
    this.poser = new Poser(manifest, textures);
    /** @type {Bindings} */
    this.bindings = { defines, uniforms: { ...uniforms, vatClocks: [0, 0, scene.useRightHandedSystem ? 1 : -1, 0] }, textures: held.textures };
    const meshes = drawnMeshes(container);
    this.materials = [...new Set(meshes.flatMap(({ material }) => material ?? []))];
    for (const material of this.materials) {
      new VatMaterialPlugin(material, this);
      scene.addMaterial(material);
    }
    const common = { bounds: ballAround(manifest.bounds), choice: defines.includes('VAT_PARTS') ? PART_CHOICE : undefined };
    // A card casts its shadow turned to the light, and that would fall across half of the card itself.
    const receiveShadows = !manifest.sprite?.facesCamera;
    /** @type {Part[][]} */
    this.levels = levels.map((level) => level.map((vertices, i) => {
      const { name, material, sideOrientation, hasVertexAlpha } = meshes[i];
      return { ...common, vertices, look: { name, material, sideOrientation, hasVertexAlpha, receiveShadows } };
    }));
  }

  /**
   * @param {number} clock
   * @param {number} step Seconds since the last frame, for motion vectors.
   */
  setClock(clock, step) {
    this.bindings.uniforms.vatClocks.splice(0, 2, clock, clock - step);
  }

  dispose() {
    for (const { vertices } of this.levels.flat()) vertices.dispose();
    this.#container.dispose();
    this.#releaseTextures();
  }
}

/** @param {AssetContainer} container */
function drawnMeshes({ meshes }) {
  return /** @type {Mesh[]} */ (meshes.filter((mesh) => mesh.getTotalVertices() > 0));
}

/**
 * A LOD has the full mesh's primitives in the same order, and none of its materials.
 * @param {AssetContainer} container
 * @param {AssetContainer} full
 * @param {Manifest} manifest
 */
function verticesOf(container, full, { mesh: { indexUv } }) {
  const meshes = drawnMeshes(container);
  if (meshes.length !== drawnMeshes(full).length) throw new Error("the LOD's parts are not those of the full mesh; bake the package again");
  return meshes.map((mesh) => {
    // No material reads the index under its old name, and a shader has only 16 attributes.
    const { [indexUv === 0 ? 'uv' : `uv${indexUv + 1}`]: vatIndex, ...attributes } = attributesOf(mesh);
    if (!vatIndex) throw new Error(`Babylon.js finds no TEXCOORD_${indexUv}; serve the mesh as it was baked, with an --index-uv of at most 5`);
    return new Vertices(mesh, { ...attributes, vatIndex });
  });
}

/**
 * @param {Texels} texels
 * @param {Scene} scene
 */
function rawTexture({ data, width, height }, scene) {
  const limit = scene.getEngine().getCaps().maxTextureSize;
  if (Math.max(width, height) > limit) throw new Error(`this GPU takes textures of at most ${limit} texels a side; bake with --max-size ${limit}`);
  const types = { 1: Constants.TEXTURETYPE_UNSIGNED_BYTE, 2: Constants.TEXTURETYPE_HALF_FLOAT, 4: Constants.TEXTURETYPE_FLOAT };
  const type = types[/** @type {1 | 2 | 4} */ (data.BYTES_PER_ELEMENT)];
  return RawTexture.CreateRGBATexture(data, width, height, scene, false, false, Constants.TEXTURE_NEAREST_SAMPLINGMODE, type);
}

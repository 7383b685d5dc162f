// A package as three.js objects, shared by any number of crowds.
import { DataTexture, FloatType, HalfFloatType, RGBAFormat, UnsignedByteType, Vector4 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Poser } from '../core/pose.js';
import { naming } from '../core/shader-inputs.js';
import { openPackage } from '../fetch-package.js';
import { TexturePool } from '../sharing.js';

/** @import { BufferGeometry, IUniform, Material, Mesh, Object3D, Texture } from 'three' */
/** @import { GLTF } from 'three/addons/loaders/GLTFLoader.js' */
/** @import { Manifest } from '../core/manifest.js' */
/** @import { Shape } from '../core/pose.js' */
/** @import { ShaderInputs, Texels } from '../core/shader-inputs.js' */
/** @import { FetchOptions } from '../fetch-package.js' */
/** @import { Pipeline } from './wardrobe.js' */

/**
 * `gltfLoader` reads the meshes; give your own if their images need a KTX2 loader.
 * @typedef {FetchOptions & {gltfLoader?: GLTFLoader}} LoadOptions
 */

/**
 * One draw call's worth of a mesh. `material` indexes the asset's materials.
 * @typedef {{geometry: BufferGeometry, material: number, shape: Shape}} Primitive
 */

/** @type {TexturePool<DataTexture>} */
const pool = new TexturePool();

/**
 * @param {string | URL} url
 * @param {LoadOptions} options
 * @param {Pipeline} pipeline
 * @returns {Promise<VatAsset>}
 */
export async function loadAsset(url, options, pipeline) {
  const { manifest, readMesh, inputs, url: base } = await openPackage(url, options);
  const loader = options.gltfLoader ?? new GLTFLoader();
  /** @param {{file: string}} entry */
  const loadMeshes = async ({ file }) => {
    const { buffer } = await readMesh(file);
    return naming(file, async () => indexedMeshes(await loader.parseAsync(buffer, new URL('.', base).href), manifest));
  };
  const [loaded, shadow, ...levels] = await Promise.all([
    inputs,
    manifest.shadowMesh ? loadMeshes(manifest.shadowMesh) : [],
    ...[manifest.mesh, ...(manifest.lods ?? [])].map(loadMeshes),
  ]);
  const stray = manifest.lods?.find((_, i) => levels[i + 1].length !== levels[0].length);
  if (stray) throw new Error(`${stray.file}: the LOD's parts are not those of the full mesh; bake the package again`);
  return new VatAsset(manifest, loaded, levels, shadow, pipeline);
}

/** What `loadVat` gives. */
export class VatAsset {
  #releaseTextures;

  /**
   * @internal
   * @param {Manifest} manifest
   * @param {ShaderInputs} inputs
   * @param {Mesh[][]} levels The full mesh, then its LODs.
   * @param {Mesh[]} shadow
   * @param {Pipeline} pipeline
   */
  constructor(manifest, inputs, levels, shadow, pipeline) {
    /** @readonly */
    this.manifest = manifest;
    /**
     * The model's own materials. A crowd copies them when it is made, so change or replace them first.
     * @readonly
     */
    this.materials = [...new Set(levels[0].map(materialOf))];
    /**
     * A LOD has the full mesh's primitives in the same order, and wears its materials.
     * @internal
     * @type {Primitive[][]}
     */
    this.levels = levels.map((meshes) =>
      meshes.map(({ geometry }, i) => ({ geometry, material: this.materials.indexOf(materialOf(levels[0][i])), shape: shapeOf(geometry) })),
    );
    for (const { geometry } of [...levels.flat(), ...shadow]) pipeline.prepare?.(geometry);
    /** @internal */
    this.shadow = shadow.map(({ geometry }) => geometry);
    /** @internal */
    this.pipeline = pipeline;
    /** @internal */
    this.poser = new Poser(manifest, inputs.textures);
    /** @internal */
    this.defines = inputs.defines;
    const { textures, release } = pool.acquire(inputs.textures, dataTexture);
    this.#releaseTextures = release;
    /**
     * @internal
     * @type {Record<string, IUniform>}
     */
    this.uniforms = Object.fromEntries([
      ...Object.entries(inputs.uniforms).map(([name, value]) => [name, { value: new Vector4().fromArray(value) }]),
      ...Object.entries(textures).map(([name, value]) => [name, { value }]),
    ]);
  }

  /** Frees the GPU's copy of the textures, unless another member of its cast uses them. Dispose of the crowds too. */
  dispose() {
    this.#releaseTextures();
    for (const value of this.materials.flatMap(Object.values)) if (value?.isTexture) /** @type {Texture} */ (value).dispose();
  }
}

/**
 * @param {BufferGeometry} geometry
 * @returns {Shape}
 */
function shapeOf({ attributes: { position, vatIndex }, index }) {
  const [positions, indexUvs] = [position, vatIndex].map((attribute) => {
    const { count, itemSize } = attribute;
    const isPlain = attribute.array.length === count * itemSize && !attribute.normalized;
    return isPlain ? attribute.array : new Float32Array(count * itemSize).map((_, i) => attribute.getComponent(Math.floor(i / itemSize), i % itemSize));
  });
  return { positions, indexUvs, indices: index?.array ?? new Uint32Array(position.count).map((_, i) => i) };
}

/** @param {Mesh} mesh */
function materialOf(mesh) {
  return /** @type {Material} */ (mesh.material);
}

/** @param {Object3D} root */
export function meshesUnder(root) {
  return /** @type {Mesh[]} */ (root.getObjectsByProperty('isMesh', true));
}

/**
 * Gives the index UV a name of its own, since three.js declares a UV set only when a map reads it.
 * @param {GLTF} gltf
 * @param {Manifest} manifest
 */
function indexedMeshes({ scene }, { mesh: { indexUv } }) {
  const name = ['uv', 'uv1', 'uv2', 'uv3'][indexUv] ?? `texcoord_${indexUv}`;
  const meshes = meshesUnder(scene);
  if (meshes.length === 0 || meshes.some(({ geometry }) => !geometry.hasAttribute(name))) {
    throw new Error(`the mesh has no TEXCOORD_${indexUv}; glTF optimisers drop it as unused, so serve the file as it was baked`);
  }
  for (const { geometry } of meshes) geometry.setAttribute('vatIndex', geometry.getAttribute(name));
  return meshes;
}

/** @param {Texels} texels */
function dataTexture({ data, width, height }) {
  const type = data instanceof Float32Array ? FloatType : data instanceof Uint16Array ? HalfFloatType : UnsignedByteType;
  const texture = new DataTexture(data, width, height, RGBAFormat, type);
  texture.needsUpdate = true;
  return texture;
}

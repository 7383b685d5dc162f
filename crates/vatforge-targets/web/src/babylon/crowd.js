// A package as thin instances in a Babylon.js scene.
import { BoundingInfo } from '@babylonjs/core/Culling/boundingInfo.js';
import { Constants } from '@babylonjs/core/Engines/constants.js';
import { LoadAssetContainerAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { RawTexture } from '@babylonjs/core/Materials/Textures/rawTexture.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { VertexData } from '@babylonjs/core/Meshes/mesh.vertexData.js';
import '@babylonjs/core/Meshes/thinInstanceMesh.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import '@babylonjs/loaders/glTF/2.0/index.js';
import { Playback, requireFinite, requireInstance, STATE_SIZE } from '../core/playback.js';
import { naming } from '../core/shader-inputs.js';
import { openPackage } from '../fetch-package.js';
import { TexturePool } from '../sharing.js';
import { VatMaterialPlugin } from './plugin.js';

/** @import { AssetContainer, Mesh, Scene } from '@babylonjs/core' */
/** @import { Manifest } from '../core/manifest.js' */
/** @import { PlayOptions } from '../core/playback.js' */
/** @import { ShaderInputs, Texels } from '../core/shader-inputs.js' */
/** @import { FetchOptions } from '../fetch-package.js' */
/** @import { Bindings } from './plugin.js' */

/**
 * `lod` is the level to draw; the default, 0, is the full mesh.
 * @typedef {FetchOptions & {lod?: number}} LoadOptions
 */

const scratch = new Matrix();
/**
 * A texture belongs to its scene, and goes with it.
 * @type {WeakMap<Scene, TexturePool<RawTexture>>}
 */
const pools = new WeakMap();

/**
 * Loads a package into a scene. Every instance starts at the origin, playing the first clip.
 * @param {string | URL} url Of the NAME.vat.json.
 * @param {Scene} scene
 * @param {number} instanceCount
 * @param {LoadOptions} [options]
 * @returns {Promise<VatCrowd>}
 */
export async function loadVatCrowd(url, scene, instanceCount, options = {}) {
  const { manifest, read, inputs } = await openPackage(url, options);
  const loaded = await inputs;
  const playback = new Playback(manifest, instanceCount);
  const levels = [manifest.mesh, ...(manifest.lods ?? [])];
  const { lod = 0 } = options;
  if (!levels[lod]) throw new RangeError(`there is no LOD ${lod}; the package has 0 to ${levels.length - 1}`);
  /** @param {{file: string}} entry */
  const load = async ({ file }) => {
    const bytes = await read(file);
    return naming(file, () => LoadAssetContainerAsync(bytes, scene, { pluginExtension: '.glb' }));
  };
  const [full, coarse] = await Promise.all([load(manifest.mesh), lod > 0 ? load(levels[lod]) : null]);
  return naming(levels[lod].file, () => new VatCrowd(playback, loaded, coarse ? withShapesOf(coarse, full) : full));
}

/** @param {AssetContainer} container */
function drawnMeshes({ meshes }) {
  return /** @type {Mesh[]} */ (meshes.filter((mesh) => mesh.getTotalVertices() > 0));
}

/**
 * A LOD has the full mesh's primitives in the same order, and none of its materials.
 * @param {AssetContainer} lod
 * @param {AssetContainer} full
 */
function withShapesOf(lod, full) {
  const [shapes, meshes] = [drawnMeshes(lod), drawnMeshes(full)];
  if (shapes.length !== meshes.length) throw new Error("the LOD's parts are not those of the full mesh; bake the package again");
  meshes.forEach((mesh, i) => VertexData.ExtractFromMesh(shapes[i]).applyToMesh(emptied(mesh)));
  lod.dispose();
  return full;
}

/** @param {Mesh} mesh */
function emptied(mesh) {
  mesh.geometry?.releaseForMesh(mesh, true);
  return mesh;
}

/** What `loadVatCrowd` gives. */
export class VatCrowd {
  /** @type {Set<string>} */
  #stale = new Set();
  #playback;
  #container;
  #buffers;
  #gltfToScene;
  #sceneToGltf;
  #observer;
  #releaseTextures;

  /**
   * @internal
   * @param {Playback} playback
   * @param {ShaderInputs} inputs
   * @param {AssetContainer} container
   */
  constructor(playback, { defines, uniforms, textures }, container) {
    const { scene } = container;
    const { manifest, count } = playback;
    this.#playback = playback;
    this.#container = container;
    /** @readonly */
    this.manifest = manifest;
    /** @readonly */
    this.instanceCount = count;
    /**
     * One for each material. Add them to a shadow generator.
     * @readonly
     */
    this.meshes = drawnMeshes(container);
    for (const mesh of this.meshes) prepare(mesh, manifest);
    const pool = pools.get(scene) ?? new TexturePool();
    pools.set(scene, pool);
    const held = pool.acquire(textures, (texels) => rawTexture(texels, scene));
    this.#releaseTextures = held.release;
    /** @type {Bindings} */
    this.bindings = {
      defines,
      uniforms: { ...uniforms, vatClocks: [0, 0, 0, 0] },
      textures: held.textures,
    };
    for (const material of new Set(this.meshes.map((mesh) => mesh.material))) if (material) new VatMaterialPlugin(material, this);

    // In a left-handed scene the loader's root mirrors the model, and thin instances lie below that root.
    const [gltfRoot] = container.rootNodes.length > 0 ? container.rootNodes : container.meshes;
    this.#gltfToScene = gltfRoot.computeWorldMatrix(true).clone();
    this.#sceneToGltf = Matrix.Invert(this.#gltfToScene);
    container.addAllToScene();
    /**
     * Moves the whole crowd.
     * @readonly
     */
    this.root = gltfRoot.parent = new TransformNode('vatCrowd', scene);
    this.root.setEnabled(count > 0);
    this.#buffers = this.#createBuffers();
    this.#observer = scene.onBeforeActiveMeshesEvaluationObservable.add(() => this.#upload());
  }

  /**
   * Moves time on. Call it once a frame, before rendering.
   * @param {number} seconds Since the last call.
   */
  update(seconds) {
    requireFinite(seconds, 'seconds');
    const playback = this.#playback;
    playback.clock += seconds;
    if (playback.moveEpochIfDue()) for (let i = 0; i < this.instanceCount; i++) this.#copyState(i);
    this.bindings.uniforms.vatClocks = [playback.clock, playback.clock - seconds, 0, 0];
  }

  /**
   * @param {number} index
   * @param {Matrix} matrix In the scene's own handedness.
   */
  setMatrixAt(index, matrix) {
    requireInstance(index, this.instanceCount);
    this.#gltfToScene.multiplyToRef(matrix, scratch).multiplyToArray(this.#sceneToGltf, this.#buffers.matrix, index * 16);
    this.#stale.add('matrix');
  }

  /**
   * @param {number} index
   * @param {string | number} clip Its name or index.
   * @param {PlayOptions} [options]
   */
  play(index, clip, options) {
    this.#playback.play(index, clip, options);
    this.#copyState(index);
  }

  /**
   * Changes the playback speed without a jump in the pose.
   * @param {number} index
   * @param {number} speed
   */
  setSpeedAt(index, speed) {
    this.#playback.setSpeed(index, speed);
    this.#copyState(index);
  }

  /**
   * The clip that an instance plays, and how far into it it is.
   * @param {number} index
   */
  getPoseAt(index) {
    return this.#playback.poseAt(index);
  }

  dispose() {
    this.#observer.remove();
    this.#container.dispose();
    this.root.dispose();
    this.#releaseTextures();
  }

  #createBuffers() {
    const count = this.instanceCount;
    const buffers = {
      matrix: new Float32Array(count * 16),
      previousMatrix: new Float32Array(count * 16),
      vatState: new Float32Array(count * 4),
      vatPrevious: new Float32Array(count * 4),
    };
    this.#buffers = buffers;
    for (let i = 0; i < count; i++) {
      Matrix.IdentityReadOnly.copyToArray(buffers.matrix, i * 16);
      this.#copyState(i);
    }
    buffers.previousMatrix.set(buffers.matrix);
    for (const mesh of count > 0 ? this.meshes : []) {
      for (const [kind, data] of Object.entries(buffers)) mesh.thinInstanceSetBuffer(kind, data, data.length / count, false);
    }
    return buffers;
  }

  /** @param {number} index */
  #copyState(index) {
    for (let i = 0; i < 4; i++) {
      this.#buffers.vatState[index * 4 + i] = this.#playback.states[index * STATE_SIZE + i];
      this.#buffers.vatPrevious[index * 4 + i] = this.#playback.states[index * STATE_SIZE + 4 + i];
    }
    this.#stale.add('vatState').add('vatPrevious');
  }

  #upload() {
    for (const mesh of this.meshes) {
      for (const kind of this.#stale) mesh.thinInstanceBufferUpdated(kind);
      if (this.#stale.has('matrix')) mesh.thinInstanceRefreshBoundingInfo();
    }
    const moved = this.#stale.has('matrix');
    this.#stale.clear();
    if (!moved) return;
    // For the next frame's motion vectors. Left to Babylon.js, these would be uploaded again after every draw.
    this.#buffers.previousMatrix.set(this.#buffers.matrix);
    this.#stale.add('previousMatrix');
  }
}

/**
 * @param {Mesh} mesh
 * @param {Manifest} manifest
 */
function prepare(mesh, { mesh: { indexUv }, bounds }) {
  const uvs = mesh.getVerticesData(indexUv === 0 ? 'uv' : `uv${indexUv + 1}`);
  if (!uvs) throw new Error(`Babylon.js finds no TEXCOORD_${indexUv}; serve the mesh as it was baked, with an --index-uv of at most 5`);
  mesh.setVerticesData('vatIndex', uvs, false, 2);
  const [min, max] = [Vector3.FromArray(bounds.min), Vector3.FromArray(bounds.max)];
  mesh.setBoundingInfo(new BoundingInfo(min, max));
  mesh.rawBoundingInfo = new BoundingInfo(min, max);
  mesh.receiveShadows = true;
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

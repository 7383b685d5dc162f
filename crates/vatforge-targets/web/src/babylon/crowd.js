// A package as thin instances in a Babylon.js scene.
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import { pick } from '../crowd/picking.js';
import { playable } from '../crowd/playable.js';
import { Troupe } from '../crowd/troupe.js';
import { loadAsset } from './asset.js';
import { Batch } from './batch.js';
import { propParts } from './props.js';
import { Space } from './space.js';

/** @import { Camera, Ray, Scene, ShadowGenerator } from '@babylonjs/core' */
/** @import { PropOptions } from '../crowd/props.js' */
/** @import { FetchOptions } from '../fetch-package.js' */
/** @import { Asset } from './asset.js' */

/**
 * `lod` is the most detailed level to draw; the default, 0, is the full mesh.
 * @typedef {FetchOptions & {lod?: number}} LoadOptions
 */

/**
 * Loads a package into a scene. Every instance starts at the origin, playing the first clip, with all its parts.
 * @param {string | URL} url Of the NAME.vat.json.
 * @param {Scene} scene
 * @param {number} instanceCount
 * @param {LoadOptions} [options]
 * @returns {Promise<VatCrowd>}
 */
export async function loadVatCrowd(url, scene, instanceCount, options = {}) {
  const { lod = 0 } = options;
  return new VatCrowd(await loadAsset(url, scene, options, lod), scene, instanceCount, lod);
}

/** What `loadVatCrowd` gives. Its matrices are in the scene's own handedness. */
export class VatCrowd extends playable(class {}) {
  /** @type {Batch[]} */
  #batches = [];
  #asset;
  #space;

  /**
   * @internal
   * @param {Asset} asset
   * @param {Scene} scene
   * @param {number} instanceCount
   * @param {number} lod
   */
  constructor(asset, scene, instanceCount, lod) {
    super();
    this.#asset = asset;
    this.#space = new Space('vatCrowd', scene);
    this.troupe = new Troupe(asset.manifest, instanceCount, {
      levels: asset.levels,
      lod,
      createBatch: (parts, options) => this.#batches[this.#batches.push(new Batch(this.#space, parts, options)) - 1],
    });
    // All the character's meshes are made now, so that a loop over `meshes` reaches those of every LOD and mirror.
    for (const mirrored of [false, true]) for (let level = lod; level < asset.levels.length; level++) this.troupe.roster.squad(level, mirrored);
    /** @readonly */
    this.manifest = asset.manifest;
    /** @readonly */
    this.instanceCount = instanceCount;
    /** @internal */
    this.bindings = asset.bindings;
    /**
     * Moves the whole crowd.
     * @readonly
     */
    this.root = this.#space.root;
  }

  /** One for each material and LOD, and the same again for mirrored instances; then those of props. Unused ones are disabled. */
  get meshes() {
    return [...this.#space.meshes];
  }

  /**
   * Casts the crowd's shadows, and those of props that are added later.
   * @param {ShadowGenerator} generator
   */
  castShadows(generator) {
    this.#space.castInto(generator);
  }

  /**
   * Moves time on. Call it once a frame, before rendering.
   * @param {number} seconds Since the last call.
   * @param {Camera | null} [camera] Give it to cull by instance, and to choose LODs by distance.
   */
  update(seconds, camera) {
    this.troupe.update(seconds, (clock) => this.#asset.setClock(clock, seconds), () => {
      if (!camera) return undefined;
      const eye = this.#space.eyeOf(camera);
      const toClip = this.#space.gltf.getWorldMatrix().multiply(camera.getViewMatrix().multiply(camera.getProjectionMatrix()));
      return { eye, toClip: toClip.m, lodScale: this.lodScale };
    });
  }

  /**
   * @param {number} index
   * @param {Matrix} matrix
   */
  setMatrixAt(index, matrix) {
    this.setMatrices(matrix.m, index);
  }

  /**
   * Places a run of instances.
   * @param {ArrayLike<number>} matrices Each as `Matrix.copyToArray` writes it.
   * @param {number} [first] The instance of the first matrix. Default 0.
   */
  setMatrices(matrices, first = 0) {
    this.troupe.setMatrices(this.#space.convert(matrices), first);
  }

  /**
   * @param {number} index
   * @param {Matrix} target
   */
  getMatrixAt(index, target) {
    return Matrix.FromArrayToRef(this.#space.convert(this.troupe.matrixOf(index)), 0, target);
  }

  /**
   * Where an instance's socket is now, in the space of `root`.
   * @param {number} index
   * @param {string} socket
   * @param {Matrix} target
   */
  getSocketMatrixAt(index, socket, target) {
    return Matrix.FromArrayToRef(this.#space.convert(this.troupe.socketMatrixOf(index, socket)), 0, target);
  }

  /**
   * Puts any node in one instance's socket. Its own transform is its offset there.
   * @param {number} index
   * @param {string} socket
   * @param {TransformNode} node
   */
  mount(index, socket, node) {
    this.troupe.socketMatrixOf(index, socket);
    const holder = Object.assign(new TransformNode(socket, this.#space.scene), { parent: this.root });
    /** @type {(matrix: number[], visible: boolean) => void} */
    const place = (matrix, visible) => holder.setPreTransformMatrix(Matrix.FromArray(this.#space.convert(matrix))).setEnabled(visible);
    const remove = () => {
      if (node.parent === holder) node.parent = null;
      holder.dispose();
    };
    this.troupe.mount(node, { index, socket, place, remove });
    node.parent = holder;
  }

  /**
   * Draws copies of a node's meshes in a socket of the instances, on the GPU. Its own transform is its offset there.
   * The node itself is left as it is, so disable it if it should not be seen too.
   * @param {string} socket
   * @param {TransformNode} node
   * @param {PropOptions} [options]
   */
  addProp(socket, node, options) {
    this.troupe.props.add(this.troupe.roster, socket, node, (grip) => propParts(node, grip, this.bindings), options);
  }

  /**
   * The nearest place where a ray of the world meets the triangles that an instance shows, as they are posed now.
   * @param {Ray} ray
   * @returns {{index: number, distance: number, point: Vector3, part: string | null} | null}
   */
  pick({ origin, direction, length }) {
    const { poser, levels } = this.#asset;
    const fromWorld = this.#space.fromWorld();
    const view = this.#space.scene.activeCamera?.getWorldMatrix() ?? Matrix.Identity();
    const axes = [direction, Vector3.FromArray(view.m, 0), Vector3.FromArray(view.m, 4)];
    const [along, right, up] = axes.map((axis) => Vector3.TransformNormal(axis, fromWorld).asArray());
    const ray = { origin: Vector3.TransformCoordinates(origin, fromWorld).asArray(), direction: along, near: 0, far: length, right, up };
    const [hit] = pick(this.troupe, poser, (level) => levels[level].map(({ vertices }) => vertices.shape), ray).sort((a, b) => a.distance - b.distance);
    return hit ? { ...hit, point: origin.add(direction.scale(hit.distance)) } : null;
  }

  /** Frees everything but the nodes that were mounted or given as props. */
  dispose() {
    this.troupe.unmountAll();
    for (const batch of this.#batches.splice(0)) batch.release();
    for (const part of this.troupe.props.parts()) part.discard?.();
    this.root.dispose();
    this.#asset.dispose();
  }
}

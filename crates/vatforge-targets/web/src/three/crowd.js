// Any number of animated instances of one package.
import { Group, Matrix4, Vector3 } from 'three';
import { pick } from '../crowd/picking.js';
import { playable } from '../crowd/playable.js';
import { Troupe } from '../crowd/troupe.js';
import { Batch } from './batch.js';
import { clipMatrix, eyeIn } from './drawing.js';
import { SkinnedPool } from './skinned-pool.js';
import { Wardrobe } from './wardrobe.js';

/** @import { Camera, Intersection, Material, Object3D, Raycaster } from 'three' */
/** @import { PropOptions } from '../crowd/props.js' */
/** @import { VatAsset } from './asset.js' */
/** @import { SkinnedOptions } from './skinned-pool.js' */

/**
 * @typedef {object} CrowdOptions
 * @property {number} [lod] The most detailed level to draw. Default 0, the full mesh.
 * @property {SkinnedOptions} [skinned] Real skinned characters for the instances nearest the camera.
 */

/** @typedef {Intersection & {instanceId: number, part: string | null}} CrowdIntersection */

/** Every instance starts at the origin, playing the first clip, with all its parts. */
export class VatCrowd extends playable(Group) {
  #wardrobe;
  /** @type {SkinnedPool | null} */
  #pool = null;

  /**
   * @param {VatAsset} asset
   * @param {number} instanceCount
   * @param {CrowdOptions} [options]
   */
  constructor(asset, instanceCount, { lod = 0, skinned } = {}) {
    super();
    this.castShadow = true;
    // A card casts its shadow turned to the light, and that would fall across half of the card itself.
    this.receiveShadow = !asset.manifest.sprite?.facesCamera;
    this.#wardrobe = new Wardrobe(asset);
    this.troupe = new Troupe(asset.manifest, instanceCount, {
      levels: this.#wardrobe.levels,
      lod,
      createBatch: (parts, options) => new Batch(this, asset.pipeline, parts, options),
      createStandIns: (playback) => (this.#pool = skinned ? new SkinnedPool(this, playback, skinned) : null),
    });
    /** @readonly */
    this.asset = asset;
    /** @readonly */
    this.instanceCount = instanceCount;
    /**
     * This crowd's copies of the asset's materials.
     * @readonly
     * @type {readonly Material[]}
     */
    this.materials = this.#wardrobe.materials;
  }

  /**
   * Moves time on. Call it once a frame, before rendering.
   * @param {number} seconds Since the last call.
   * @param {Camera} [camera] Give it to cull by instance, and to choose LODs and skinned characters by distance.
   */
  update(seconds, camera) {
    const viewpoint = () => camera && { eye: eyeIn(this, camera), toClip: this.frustumCulled ? clipMatrix(this, camera) : null, lodScale: this.lodScale };
    this.troupe.update(seconds, (clock) => this.#wardrobe.setClock(clock, seconds), viewpoint);
    this.#pool?.pose(this.troupe.roster);
  }

  /**
   * @param {number} index
   * @param {Matrix4} matrix
   */
  setMatrixAt(index, matrix) {
    this.troupe.setMatrices(matrix.elements, index);
  }

  /**
   * Places a run of instances.
   * @param {ArrayLike<number>} matrices Each as `Matrix4.toArray` writes it.
   * @param {number} [first] The instance of the first matrix. Default 0.
   */
  setMatrices(matrices, first = 0) {
    this.troupe.setMatrices(matrices, first);
  }

  /**
   * @param {number} index
   * @param {Matrix4} target
   */
  getMatrixAt(index, target) {
    return target.fromArray(this.troupe.matrixOf(index));
  }

  /**
   * The skinned character that stands in for an instance just now, to bend after `update`.
   * @param {number} index
   */
  getSkinnedAt(index) {
    return this.#pool?.modelOf(index) ?? null;
  }

  /**
   * Where an instance's socket is now, in the crowd's space.
   * @param {number} index
   * @param {string} socket
   * @param {Matrix4} target
   */
  getSocketMatrixAt(index, socket, target) {
    return target.fromArray(this.troupe.socketMatrixOf(index, socket));
  }

  /**
   * Puts any object in one instance's socket. Its own transform is its offset there.
   * @param {number} index
   * @param {string} socket
   * @param {Object3D} object
   */
  mount(index, socket, object) {
    const holder = Object.assign(new Group(), { matrixAutoUpdate: false });
    /** @type {(matrix: number[], visible: boolean) => void} */
    const place = (matrix, visible) => void Object.assign(holder, { visible, matrixWorldNeedsUpdate: true }).matrix.fromArray(matrix);
    this.troupe.mount(object, { index, socket, place, remove: () => holder.clear().removeFromParent() });
    this.add(holder.add(object));
  }

  /**
   * Draws an object's meshes in a socket of the instances, on the GPU. Its own transform is its offset there.
   * @param {string} socket
   * @param {Object3D} object
   * @param {PropOptions} [options]
   */
  addProp(socket, object, options) {
    this.troupe.props.add(this.troupe.roster, socket, object, (grip) => this.#wardrobe.propParts(object, grip), options);
  }

  /**
   * Rays hit the triangles that each instance shows, as they are posed now. A hit has the `instanceId`, and the name of the `part` if any.
   * @override
   * @param {Raycaster} raycaster
   * @param {Intersection[]} hits
   */
  raycast({ ray, near, far, camera }, hits) {
    const inverse = this.matrixWorld.clone().invert();
    const origin = ray.origin.clone().applyMatrix4(inverse);
    const view = camera?.matrixWorld ?? new Matrix4().lookAt(new Vector3(), ray.direction, this.up);
    const axes = [ray.direction.clone(), ...[0, 1].map((column) => new Vector3().setFromMatrixColumn(view, column))];
    const [direction, right, up] = axes.map((axis) => axis.applyMatrix4(inverse.setPosition(0, 0, 0)).toArray());
    const { poser, levels } = this.asset;
    const found = pick(this.troupe, poser, (level) => levels[level].map(({ shape }) => shape), { origin: origin.toArray(), direction, near, far, right, up });
    for (const { index, distance, part } of found) {
      hits.push(/** @type {CrowdIntersection} */ ({ distance, point: ray.at(distance, new Vector3()), object: this, instanceId: index, part }));
    }
  }

  /**
   * Frees what this crowd has on the GPU, and leaves the asset to other crowds. Like three.js's own objects, it can still be drawn again.
   * @override
   */
  dispose() {
    for (const child of this.children) if (child instanceof Batch) child.free();
    this.#pool?.dispose();
    this.#wardrobe.free();
  }
}

// The placements of `vatforge scatter`, streamed around the camera.
import { Group } from 'three';
import { Stream } from '../field/stream.js';
import { Batch } from './batch.js';
import { eyeIn } from './drawing.js';
import { Wardrobe } from './wardrobe.js';

/** @import { Camera, Material, Object3DEventMap } from 'three' */
/** @import { Cast } from '../field/cell.js' */
/** @import { CellPlace, OpenField } from '../field/stream.js' */
/** @import { VatAsset } from './asset.js' */

/** @typedef {Object3DEventMap & {cellenter: CellPlace, cellleave: CellPlace, celllod: CellPlace, cellerror: CellPlace & {error: Error}}} FieldEvents */

/**
 * What `loadVatField` gives.
 * @extends {Group<FieldEvents>}
 */
export class VatField extends Group {
  /** Multiplies the packages' LOD and cull distances. */
  lodScale = 1;
  #assets;
  #wardrobes;
  #stream;

  /**
   * @internal
   * @param {OpenField} field
   * @param {VatAsset[]} assets By variant.
   */
  constructor(field, assets) {
    super();
    this.castShadow = this.receiveShadow = true;
    this.#assets = new Set(assets);
    this.#wardrobes = assets.map((asset) => new Wardrobe(asset));
    /** @type {Cast[]} */
    const casts = assets.map(({ manifest, pipeline }, i) => ({
      manifest,
      levels: this.#wardrobes[i].levels,
      createBatch: (parts, options) => new Batch(this, pipeline, parts, options),
    }));
    this.#stream = new Stream(field, casts, (event) => this.dispatchEvent(event));
    /** Cells nearer than this to the camera's cell are drawn, unless their package ends sooner. In metres. */
    this.distance = this.#stream.defaultDistance;
    /**
     * In the plan's order, each with its own copies of its package's materials.
     * @readonly
     * @type {{name: string, materials: readonly Material[]}[]}
     */
    this.variants = field.index.variants.map(({ name }, i) => ({ name, materials: this.#wardrobes[i].materials }));
  }

  /**
   * Moves time on, and streams if the camera is in another cell. Call it once a frame, before rendering.
   * @param {number} seconds Since the last call.
   * @param {Camera} camera
   */
  update(seconds, camera) {
    this.#stream.update(seconds, eyeIn(this, camera), this, (clock) => this.#wardrobes.forEach((wardrobe) => wardrobe.setClock(clock, seconds)));
  }

  /** Resolves once every cell in range is in the scene, and rejects if one of them failed. */
  loaded() {
    return this.#stream.loaded();
  }

  /** Frees the cells, and what the packages have on the GPU. Another `update` brings them back. @override */
  dispose() {
    this.#stream.clear();
    for (const wardrobe of this.#wardrobes) wardrobe.free();
    for (const asset of this.#assets) asset.dispose();
  }
}

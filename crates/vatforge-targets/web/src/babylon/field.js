// The placements of `vatforge scatter`, streamed around the camera.
import { Observable } from '@babylonjs/core/Misc/observable.js';
import { openField, Stream } from '../field/stream.js';
import { loadAsset } from './asset.js';
import { Batch } from './batch.js';
import { Space } from './space.js';

/** @import { Camera, Material, Scene, ShadowGenerator } from '@babylonjs/core' */
/** @import { FetchOptions } from '../fetch-package.js' */
/** @import { Cast } from '../field/cell.js' */
/** @import { CellEvent, OpenField } from '../field/stream.js' */
/** @import { Asset } from './asset.js' */

/**
 * Loads a field's index and its packages. Cells come once `update` has seen a camera.
 * @param {string | URL} url Of the GLB that `vatforge scatter` wrote.
 * @param {Scene} scene
 * @param {FetchOptions} [options]
 */
export async function loadVatField(url, scene, options = {}) {
  return new VatField(...(await openField(url, options, (path) => loadAsset(path, scene, options, 0))), scene);
}

/** What `loadVatField` gives. */
export class VatField {
  /** Multiplies the packages' LOD and cull distances. */
  lodScale = 1;
  /**
   * Tells of each cell that enters, leaves, changes LOD or fails.
   * @readonly
   * @type {Observable<CellEvent>}
   */
  onCellObservable = new Observable();
  #assets;
  #space;
  #stream;

  /**
   * @internal
   * @param {OpenField} field
   * @param {Asset[]} assets By variant.
   * @param {Scene} scene
   */
  constructor(field, assets, scene) {
    this.#assets = new Set(assets);
    this.#space = new Space('vatField', scene);
    /** @type {Cast[]} */
    const casts = assets.map(({ manifest, levels }) => ({ manifest, levels, createBatch: (parts, options) => new Batch(this.#space, parts, options) }));
    this.#stream = new Stream(field, casts, (event) => this.onCellObservable.notifyObservers(event));
    /** Cells nearer than this to the camera's cell are drawn, unless their package ends sooner. In metres. */
    this.distance = this.#stream.defaultDistance;
    /**
     * Moves the whole field.
     * @readonly
     */
    this.root = this.#space.root;
    /**
     * In the plan's order. Variants of one package share its materials.
     * @readonly
     * @type {{name: string, materials: readonly Material[]}[]}
     */
    this.variants = field.index.variants.map(({ name }, i) => ({ name, materials: assets[i].materials }));
  }

  /**
   * Casts the shadows of every cell, those that come later too.
   * @param {ShadowGenerator} generator
   */
  castShadows(generator) {
    this.#space.castInto(generator);
  }

  /**
   * Moves time on, and streams if the camera is in another cell. Call it once a frame, before rendering.
   * @param {number} seconds Since the last call.
   * @param {Camera} camera
   */
  update(seconds, camera) {
    this.#stream.update(seconds, this.#space.eyeOf(camera), this, (clock) => this.#assets.forEach((asset) => asset.setClock(clock, seconds)));
  }

  /** Resolves once every cell in range is in the scene, and rejects if one of them failed. */
  loaded() {
    return this.#stream.loaded();
  }

  dispose() {
    this.#stream.clear();
    this.root.dispose();
    for (const asset of this.#assets) asset.dispose();
  }
}

// What a camera's cell needs of a field: a ring for each distance at which something changes.
import { forEachDifference, holds, NO_RING } from './rings.js';

/** @import { ScatterIndex } from './file.js' */
/** @import { Ring } from './rings.js' */

/**
 * A camera's cell, with the settings that distances depend on. `layer` counts whole cells above or below the field.
 * @typedef {{column: number, row: number, layer: number, distance: number, lodScale: number}} Standpoint
 */

/**
 * Where a variant's LODs begin and where it ends, in metres.
 * @typedef {{lods: number[], cull: number}} Distances
 */

/** Beyond any grid, and small enough for whole numbers to stay exact. */
const FARTHEST = 2 ** 24;

export class View {
  /**
   * For each variant, the ring in which it is drawn, then the ring that each LOD lies outside.
   * @type {Ring[][]}
   */
  #rings;
  #index;

  /**
   * @param {ScatterIndex} index
   * @param {Distances[]} variants
   * @param {Standpoint | null} standpoint Without one, nothing is in view.
   */
  constructor(index, variants, standpoint) {
    this.#index = index;
    /** @readonly */
    this.standpoint = standpoint;
    this.#rings = variants.map(({ lods, cull }) => {
      if (!standpoint) return [cull, ...lods].map(() => NO_RING);
      const { column, row, layer, distance, lodScale } = standpoint;
      const farthest = Math.min(distance, cull * lodScale);
      return [farthest, ...lods.map((start) => Math.min(start * lodScale, farthest))].map((metres) => {
        const cells = Math.min(metres / index.cell, FARTHEST);
        return cells >= layer && cells > 0 ? { column, row, radius: Math.sqrt(cells ** 2 - layer ** 2) } : NO_RING;
      });
    });
  }

  /**
   * The LOD that is fine enough from anywhere in the camera's cell, or null where the variant is not drawn.
   * @param {number} variant
   * @param {{column: number, row: number}} cell
   */
  levelOf(variant, cell) {
    const [drawn, ...finer] = this.#rings[variant];
    return holds(drawn, cell) ? finer.findLastIndex((ring) => !holds(ring, cell)) + 1 : null;
  }

  /**
   * The cells that enter or leave any ring, each as row * columns + column.
   * @param {View} earlier
   */
  changesSince(earlier) {
    /** @type {Set<number>} */
    const keys = new Set();
    const before = earlier.#rings.flat();
    this.#rings.flat().forEach((ring, i) => forEachDifference(this.#index, before[i], ring, (column, row) => keys.add(row * this.#index.columns + column)));
    return keys;
  }
}

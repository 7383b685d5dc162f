// The placements of `vatforge scatter`, streamed around the camera.
import { EPOCH_SECONDS, requireFinite } from '../core/playback.js';
import { naming } from '../core/shader-inputs.js';
import { HIDDEN } from '../crowd/roster.js';
import { resolveUrl } from '../fetch-package.js';
import { CellLoader } from './cell-loader.js';
import { checkClips, FieldCell } from './cell.js';
import { ScatterFile } from './file.js';
import { View } from './view.js';

/** @import { Manifest } from '../core/manifest.js' */
/** @import { FetchOptions } from '../fetch-package.js' */
/** @import { Cast } from './cell.js' */
/** @import { CellEntry, Placements, ScatterIndex, Variant } from './file.js' */
/** @import { Standpoint } from './view.js' */

/**
 * @typedef {{column: number, row: number}} CellPlace
 * @typedef {CellPlace & ({type: 'cellenter' | 'cellleave' | 'celllod'} | {type: 'cellerror', error: Error})} CellEvent
 * @typedef {{name: string, file: ScatterFile, index: ScatterIndex}} OpenField
 */

const DEFAULT_DISTANCE_IN_CELLS = 4;

/**
 * Loads a field's index, and each variant's package. Variants that name one package get the same object.
 * @template {{manifest: Manifest}} Asset
 * @param {string | URL} location
 * @param {FetchOptions} options
 * @param {(url: URL) => Promise<Asset>} loadAsset
 * @returns {Promise<[OpenField, Asset[]]>}
 */
export async function openField(location, options, loadAsset) {
  const url = resolveUrl(location);
  const file = new ScatterFile(url, options);
  const index = await naming(url.href, () => file.readIndex());
  const packages = [...new Set(index.variants.map((variant) => variant.package))];
  const assets = await Promise.all(packages.map((path) => loadAsset(new URL(path, url))));
  const byVariant = index.variants.map((variant) => assets[packages.indexOf(variant.package)]);
  await naming(url.href, () => index.variants.forEach((variant, i) => checkParts(variant, byVariant[i].manifest)));
  return [{ name: url.href, file, index }, byVariant];
}

/**
 * The bits of a mask stand for the parts that the package had when it was scattered.
 * @param {Variant} variant
 * @param {Manifest} manifest
 */
function checkParts({ name, parts }, manifest) {
  if (!parts || JSON.stringify(parts) === JSON.stringify(manifest.parts?.map((part) => part.name))) return;
  throw new Error(`the package of ${JSON.stringify(name)} no longer has the same parts; scatter again after baking`);
}

export class Stream {
  /** @type {Map<CellEntry, FieldCell>} */
  #resident = new Map();
  /** @type {Map<CellEntry, Error>} */
  #failed = new Map();
  #time = 0;
  #epoch = 0;
  #index;
  #entries;
  #heights;
  #tell;
  #casts;
  #distances;
  #view;
  #loader;

  /**
   * @param {OpenField} field
   * @param {Cast[]} casts By variant.
   * @param {(event: CellEvent) => void} tell
   */
  constructor({ name, file, index }, casts, tell) {
    this.defaultDistance = DEFAULT_DISTANCE_IN_CELLS * index.cell;
    this.#casts = casts;
    this.#tell = tell;
    this.#index = index;
    this.#entries = new Map(index.cells.map((cell) => [cell.row * index.columns + cell.column, cell]));
    this.#heights = index.cells.reduce(([low, high], { bounds }) => [Math.min(low, bounds.min[1]), Math.max(high, bounds.max[1])], [Infinity, -Infinity]);
    // An error of one pixel is twice as far away on a model twice the size.
    this.#distances = casts.map(({ manifest: { lods, cullDistance } }, i) => {
      const { maxScale } = index.variants[i];
      return { lods: (lods ?? []).map(({ distance }) => distance * maxScale), cull: (cullDistance ?? Infinity) * maxScale };
    });
    this.#view = new View(index, this.#distances, null);
    /** @param {CellEntry} cell */
    const read = async (cell) => {
      const placements = await file.readCell(cell);
      for (const batch of placements) checkClips(batch, this.#casts[batch.variant]);
      return placements;
    };
    this.#loader = new CellLoader((cell) => naming(`${name}, cell ${cell.column},${cell.row}`, () => read(cell)), {
      arrive: (cell, placements) => this.#arrive(cell, placements),
      fail: (cell, error) => this.#fail(cell, error),
    });
  }

  /**
   * Moves time on, and streams if the camera is in another cell.
   * @param {number} seconds
   * @param {number[]} eye In the field's space.
   * @param {{distance: number, lodScale: number}} settings
   * @param {(clock: number) => void} setClock
   */
  update(seconds, eye, settings, setClock) {
    requireFinite(seconds, 'seconds');
    const standpoint = this.#standpoint(eye, settings);
    this.#time += seconds;
    if (Math.abs(this.#time - this.#epoch) >= EPOCH_SECONDS) {
      this.#epoch = this.#time;
      for (const cell of this.#resident.values()) cell.moveEpoch(this.#epoch);
    }
    setClock(this.#time - this.#epoch);
    const last = this.#view.standpoint;
    if (!last || Object.entries(standpoint).some(([key, value]) => value !== last[/** @type {keyof Standpoint} */ (key)])) this.#moveTo(standpoint);
  }

  /** Resolves once every cell in range is in the scene, and rejects if one of them failed. */
  async loaded() {
    await this.#loader.idle();
    for (const error of this.#failed.values()) throw error;
  }

  /** Drops every cell. The next `update` would fetch them again. */
  clear() {
    this.#view = new View(this.#index, this.#distances, null);
    this.#loader.clear();
    for (const cell of this.#resident.values()) cell.release();
    this.#resident.clear();
  }

  /**
   * @param {number[]} eye
   * @param {{distance: number, lodScale: number}} settings
   * @returns {Standpoint}
   */
  #standpoint([x, y, z], { distance, lodScale }) {
    if (!(distance >= 0 && lodScale > 0)) throw new RangeError(`a field needs a distance of at least 0 and a positive lodScale, not ${distance} and ${lodScale}`);
    requireFinite(x + y + z, "the camera's position");
    const [{ origin, cell }, [low, high]] = [this.#index, this.#heights];
    const layer = Math.floor(Math.max(y - high, low - y, 0) / cell);
    return { column: Math.floor((x - origin[0]) / cell), row: Math.floor((z - origin[1]) / cell), layer, distance, lodScale };
  }

  /** @param {Standpoint} standpoint */
  #moveTo(standpoint) {
    const earlier = this.#view;
    this.#view = new View(this.#index, this.#distances, standpoint);
    const changed = [...this.#view.changesSince(earlier)].flatMap((key) => this.#entries.get(key) ?? []);
    const cells = [...new Set([...changed, ...this.#failed.keys()])];
    this.#failed.clear();
    /** @param {CellEntry} cell */
    const away = ({ column, row }) => Math.hypot(column - standpoint.column, row - standpoint.row);
    const spareLimit = this.#resident.size;
    // Listeners hear of the changes only once all are made, so that one which throws leaves no cell behind.
    const news = cells.sort((a, b) => away(a) - away(b)).map((cell) => ({ cell, type: this.#revisit(cell, spareLimit) }));
    for (const { cell, type } of news) if (type) this.#tell({ type, column: cell.column, row: cell.row });
  }

  /**
   * @param {CellEntry} entry
   * @param {number} spareLimit
   * @returns {'celllod' | 'cellleave' | null}
   */
  #revisit(entry, spareLimit) {
    const [cell, wanted] = [this.#resident.get(entry), this.#wants(entry)];
    if (!cell) {
      if (wanted) this.#loader.request(entry);
      else this.#loader.cancel(entry);
      return null;
    }
    if (wanted) return this.#show(entry, cell) ? 'celllod' : null;
    cell.release();
    this.#resident.delete(entry);
    this.#loader.keep(entry, cell.placements, spareLimit);
    return 'cellleave';
  }

  /** @param {CellEntry} entry */
  #wants(entry) {
    return entry.variants.some((variant) => this.#view.levelOf(variant, entry) !== null);
  }

  /**
   * @param {CellEntry} entry
   * @param {FieldCell} cell
   */
  #show(entry, cell) {
    return cell.show((variant) => this.#view.levelOf(variant, entry) ?? HIDDEN, this.#epoch);
  }

  /**
   * @param {CellEntry} entry
   * @param {Placements[]} placements
   */
  #arrive(entry, placements) {
    if (!this.#wants(entry)) return;
    const cell = new FieldCell(this.#casts, placements);
    this.#resident.set(entry, cell);
    this.#show(entry, cell);
    this.#tell({ type: 'cellenter', column: entry.column, row: entry.row });
  }

  /**
   * @param {CellEntry} entry
   * @param {Error} error
   */
  #fail(entry, error) {
    if (!this.#wants(entry)) return;
    this.#failed.set(entry, error);
    // A hole in the field should never be silent.
    console.warn(error.message);
    this.#tell({ type: 'cellerror', column: entry.column, row: entry.row, error });
  }
}

// Reads the GLB of `vatforge scatter` a cell at a time, with HTTP range requests.
import { isBox, isCount, isIndex, isVector } from '../core/manifest.js';
import { MASK_SIZE } from '../core/parts.js';

/** @import { Box } from '../core/manifest.js' */
/** @import { FetchOptions } from '../fetch-package.js' */

/**
 * @typedef {{name: string, package: string, maxScale: number, parts?: string[]}} Variant
 * @typedef {{column: number, row: number, bounds: Box, bufferView: number, nodes: number[], variants: number[]}} CellEntry
 * @typedef {{origin: [number, number], cell: number, columns: number, rows: number, variants: Variant[], cells: CellEntry[]}} ScatterIndex
 */

/**
 * The instances of one variant in one cell, as the file stores them.
 * @typedef {{variant: number, count: number, translation: Float32Array, scale: Float32Array, rotation: Int16Array, playback: Int16Array,
 *   masks: Float32Array | null, tints: Float32Array | null}} Placements
 */

const GLB_MAGIC = 0x46546c67;
const JSON_START = 20;
const CHUNK_HEADER = 8;
/** Enough for the whole index of a small field. */
const FIRST_REQUEST = 65536;
const MAX_GRID_CELLS = 200_000;

export class ScatterFile {
  /** @type {Uint8Array | null} */
  #whole = null;
  /** @type {any} */
  #json;
  #length = 0;
  #cellsStart = 0;
  #url;
  #options;

  /**
   * @param {URL} url
   * @param {FetchOptions} options
   */
  constructor(url, options) {
    this.#url = url;
    this.#options = options;
  }

  /** @returns {Promise<ScatterIndex>} */
  async readIndex() {
    const head = await this.#range(0, FIRST_REQUEST);
    const words = new DataView(head.buffer);
    if (head.length < JSON_START || words.getUint32(0, true) !== GLB_MAGIC) {
      throw new Error('this is not a GLB; check the path, and give the file that `vatforge scatter` wrote');
    }
    const jsonLength = words.getUint32(12, true);
    this.#length = words.getUint32(8, true);
    this.#cellsStart = JSON_START + jsonLength + CHUNK_HEADER;
    const text = JSON_START + jsonLength <= head.length ? head.subarray(JSON_START, JSON_START + jsonLength) : await this.#range(JSON_START, jsonLength);
    try {
      this.#json = JSON.parse(new TextDecoder().decode(text));
    } catch (cause) {
      throw damaged(cause);
    }
    const index = checkIndex(this.#json?.extras?.vatforgeScatter);
    for (const cell of index.cells) {
      cell.variants = cell.nodes.map((node) => this.#json.nodes?.[node]?.mesh);
      if (!cell.variants.every((variant) => isIndex(variant) && variant < index.variants.length)) throw damaged();
    }
    return index;
  }

  /**
   * @param {CellEntry} cell
   * @returns {Promise<Placements[]>}
   */
  async readCell({ bufferView, nodes }) {
    const { bufferViews, accessors } = this.#json;
    const { byteOffset = 0, byteLength } = bufferViews?.[bufferView] ?? {};
    if (!isIndex(byteOffset) || !isCount(byteLength)) throw damaged();
    const { buffer } = await this.#range(this.#cellsStart + byteOffset, byteLength);
    try {
      return nodes.map((node) => {
        const { mesh, extensions } = this.#json.nodes[node];
        const { TRANSLATION, SCALE, ROTATION, _VAT_PLAYBACK, _VAT_PARTS, _COLOR_0 } = extensions.EXT_mesh_gpu_instancing.attributes;
        const { count } = accessors[TRANSLATION];
        if (!isCount(count)) throw new RangeError(`node ${node}`);
        /** @param {number} accessor */
        const start = (accessor) => accessors[accessor].byteOffset ?? 0;
        return {
          variant: mesh,
          count,
          translation: new Float32Array(buffer, start(TRANSLATION), count * 3),
          scale: new Float32Array(buffer, start(SCALE), count * 3),
          rotation: new Int16Array(buffer, start(ROTATION), count * 4),
          playback: new Int16Array(buffer, start(_VAT_PLAYBACK), count * 3),
          masks: _VAT_PARTS == null ? null : new Float32Array(buffer, start(_VAT_PARTS), count * MASK_SIZE),
          tints: _COLOR_0 == null ? null : new Float32Array(buffer, start(_COLOR_0), count * 3),
        };
      });
    } catch (cause) {
      throw damaged(cause);
    }
  }

  /**
   * Up to `length` bytes, in a buffer of their own. A server that ignores ranges is asked only once.
   * @param {number} start
   * @param {number} length
   */
  async #range(start, length) {
    if (this.#whole) return this.#whole.slice(start, start + length);
    const response = await (this.#options.fetch ?? fetch)(this.#url, { headers: { range: `bytes=${start}-${start + length - 1}` } });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const bytes = new Uint8Array(await response.arrayBuffer());
    const partial = response.status === 206;
    // Another origin may keep this header from us.
    const total = partial ? Number(response.headers.get('content-range')?.split('/')[1]) : bytes.length;
    if (this.#length && total && total !== this.#length) {
      throw new Error('the file is cut short, or has changed since it was opened; load the field again');
    }
    if (partial) return bytes;
    this.#whole = bytes;
    return bytes.slice(start, start + length);
  }
}

/**
 * @param {any} index
 * @returns {ScatterIndex}
 */
function checkIndex(index) {
  if (index == null) throw new Error('the GLB has no index of cells; serve the file as `vatforge scatter` wrote it, with no glTF optimiser');
  if (![1, 2].includes(index.version)) {
    throw new Error(`this player does not know the scatter version ${JSON.stringify(index.version)}; use the player of the vatforge that wrote it`);
  }
  const { origin, cell, columns, rows, variants, cells } = index;
  const hasGrid = isVector(origin, 2) && Number.isFinite(cell) && cell > 0 && isCount(columns) && isCount(rows) && columns * rows <= MAX_GRID_CELLS;
  /** @param {any} entry */
  const isVariant = (entry) => typeof entry?.name === 'string' && typeof entry.package === 'string' && entry.maxScale > 0;
  /** @param {any} entry */
  const isCell = (entry) => isIndex(entry?.column) && entry.column < columns && isIndex(entry.row) && isBox(entry.bounds) && Array.isArray(entry.nodes);
  if (!(hasGrid && Array.isArray(variants) && variants.every(isVariant) && Array.isArray(cells) && cells.every(isCell))) throw damaged();
  return index;
}

/** @param {unknown} [cause] */
function damaged(cause) {
  return new Error('the GLB is cut short or damaged; copy it or scatter again', { cause });
}

// The part of OpenEXR that packages use: one part, scan lines, uncompressed or ZIP.
import { checkSize, damaged, inflate } from './inflate.js';

const MAGIC = 20000630;
const TILED_DEEP_OR_MULTIPART = 0x1a00;
const LINES_PER_BLOCK = new Map([[0, 1], [2, 1], [3, 16]]);
const HALF = 1;
const FLOAT = 2;
const HALF_ONE = 0x3c00;

/**
 * Decodes an EXR to RGBA, rows from the top. Half floats stay as their bits, in a Uint16Array.
 * @param {Uint8Array} bytes
 * @param {{width: number, height: number}} size What the image must measure.
 * @returns {Promise<Uint16Array | Float32Array>}
 */
export async function decodeExr(bytes, size) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length < 8 || view.getUint32(0, true) !== MAGIC) {
    throw new Error('this is not an EXR; check that the server or CDN sends the file unchanged');
  }
  try {
    return await decodeBlocks(bytes, view, size);
  } catch (error) {
    throw error instanceof RangeError ? damaged(error) : error;
  }
}

/**
 * @param {Uint8Array} bytes
 * @param {DataView} view
 * @param {{width: number, height: number}} size
 */
async function decodeBlocks(bytes, view, size) {
  const { lanes, half, lines, top, table } = readHeader(bytes, view, size);
  const { width, height } = size;
  const rowBytes = width * lanes.length * (half ? 2 : 4);
  if (rowBytes * height > 1032 * bytes.length) throw damaged();
  const Samples = half ? Uint16Array : Float32Array;
  const out = new Samples(width * height * 4).fill(half ? HALF_ONE : 1);
  for (let y = 0; y < height; y += lines) {
    const at = Number(view.getBigUint64(table + (y / lines) * 8, true));
    if (view.getInt32(at, true) !== top + y) throw damaged();
    const stored = bytes.subarray(at + 8, at + 8 + view.getUint32(at + 4, true));
    const length = rowBytes * Math.min(lines, height - y);
    // A block that would not shrink is stored as it is.
    const block = stored.length === length ? new Uint8Array(stored) : unpredict(await inflate([stored], length));
    interleave(new Samples(block.buffer), lanes, width, out.subarray(y * width * 4));
  }
  return out;
}

/**
 * @param {Uint8Array} bytes
 * @param {DataView} view
 * @param {{width: number, height: number}} size
 */
function readHeader(bytes, view, size) {
  /** @type {Map<string, number>} */
  const valueAt = new Map();
  let at = 8;
  while (view.getUint8(at) !== 0) {
    const [name, typeAt] = readText(bytes, at);
    const [, sizeAt] = readText(bytes, typeAt);
    valueAt.set(name, sizeAt + 4);
    at = sizeAt + 4 + view.getUint32(sizeAt, true);
  }
  const [windowAt, compressionAt, channelsAt] = ['dataWindow', 'compression', 'channels'].map((name) => valueAt.get(name) ?? -1);
  const [left, top, right, bottom] = [0, 4, 8, 12].map((offset) => view.getInt32(windowAt + offset, true));
  checkSize(right - left + 1, bottom - top + 1, size);
  const lines = LINES_PER_BLOCK.get(view.getUint8(compressionAt));
  if (!lines || view.getUint32(4, true) & TILED_DEEP_OR_MULTIPART) throw resaved();
  return { ...readChannels(bytes, view, channelsAt), lines, top, table: at + 1 };
}

/**
 * @param {Uint8Array} bytes
 * @param {DataView} view
 * @param {number} at
 */
function readChannels(bytes, view, at) {
  const lanes = [];
  const types = new Set();
  while (view.getUint8(at) !== 0) {
    const [name, typeAt] = readText(bytes, at);
    lanes.push(['R', 'G', 'B', 'A'].indexOf(name));
    types.add(view.getInt32(typeAt, true));
    at = typeAt + 16;
  }
  const oneType = types.size === 1 && (types.has(HALF) || types.has(FLOAT));
  if (!oneType || !['2,1,0', '3,2,1,0'].includes(lanes.join())) throw resaved();
  return { lanes, half: types.has(HALF) };
}

/**
 * @param {Uint8Array} bytes
 * @param {number} at
 * @returns {[string, number]} The text, and the offset after its terminator.
 */
function readText(bytes, at) {
  const end = bytes.indexOf(0, at);
  if (end < 0 || end - at > 255) throw damaged();
  return [String.fromCharCode(...bytes.subarray(at, end)), end + 1];
}

function resaved() {
  return new Error('the EXR is not scan-line RGB or RGBA, uncompressed or ZIP; use the file as vatforge wrote it');
}

/**
 * ZIP blocks hold differences, with the even bytes before the odd ones.
 * @param {Uint8Array} deltas
 */
function unpredict(deltas) {
  const out = new Uint8Array(deltas.length);
  let value = 128;
  let from = 0;
  for (const first of [0, 1]) {
    for (let to = first; to < out.length; to += 2) out[to] = value = (value + deltas[from++] - 128) & 255;
  }
  return out;
}

/**
 * Each line holds its channels one after another.
 * @param {Uint16Array | Float32Array} samples
 * @param {number[]} lanes
 * @param {number} width
 * @param {Uint16Array | Float32Array} out
 */
function interleave(samples, lanes, width, out) {
  for (let from = 0, row = 0; from < samples.length; row += width * 4) {
    for (const lane of lanes) {
      for (let x = 0; x < width; x++) out[row + x * 4 + lane] = samples[from++];
    }
  }
}

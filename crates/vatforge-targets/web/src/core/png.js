// Browsers may premultiply, colour-manage or narrow a PNG, and each of those would move vertices.
import { checkSize, damaged, inflate } from './inflate.js';

const SIGNATURE = [137, 80, 78, 71, 13, 10, 26, 10];
const CHANNELS = new Map([[2, 3], [6, 4]]);

/**
 * Decodes an RGB or RGBA PNG to RGBA bytes, rows from the top.
 * An 8-bit image gives one plane; a 16-bit image gives its high bytes, then its low bytes.
 * @param {Uint8Array} bytes
 * @param {{width: number, height: number}} size What the image must measure.
 * @returns {Promise<Uint8Array[]>}
 */
export async function decodePng(bytes, size) {
  if (!SIGNATURE.every((byte, i) => bytes[i] === byte)) {
    throw new Error('this is not a PNG; check that the server or CDN sends the file unchanged');
  }
  if (bytes.length < 33) throw damaged();
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  checkSize(view.getUint32(16), view.getUint32(20), size);
  const [depth, colorType, , , interlaced] = bytes.subarray(24, 29);
  const channels = CHANNELS.get(colorType);
  if (!channels || (depth !== 8 && depth !== 16) || interlaced) {
    throw new Error('the PNG is not plain RGB or RGBA; keep image optimisers away from baked textures');
  }
  const planes = depth / 8;
  const step = channels * planes;
  const rows = await inflate(dataChunks(bytes, view), (size.width * step + 1) * size.height);
  unfilter(rows, size.width * step, step);
  return Array.from({ length: planes }, (_, plane) => extractPlane(rows, size, channels, planes, plane));
}

/**
 * @param {Uint8Array} bytes
 * @param {DataView} view
 */
function dataChunks(bytes, view) {
  const IDAT = 0x49444154;
  const chunks = [];
  for (let at = 8; at + 12 <= bytes.length; at += view.getUint32(at) + 12) {
    if (view.getUint32(at + 4) === IDAT) chunks.push(bytes.subarray(at + 8, at + 8 + view.getUint32(at)));
  }
  return chunks;
}

/**
 * Undoes each row's filter in place.
 * @param {Uint8Array} rows
 * @param {number} length Bytes in a row, without its filter byte.
 * @param {number} step Bytes in a pixel.
 */
function unfilter(rows, length, step) {
  /** @type {Uint8Array} */
  let above = new Uint8Array(length);
  for (let at = 0; at < rows.length; at += length + 1) {
    const row = rows.subarray(at + 1, at + 1 + length);
    const filter = rows[at];
    if (filter === 1) for (let i = step; i < length; i++) row[i] += row[i - step];
    else if (filter === 2) for (let i = 0; i < length; i++) row[i] += above[i];
    else if (filter === 3) for (let i = 0; i < length; i++) row[i] += ((i < step ? 0 : row[i - step]) + above[i]) >> 1;
    else if (filter === 4) for (let i = 0; i < length; i++) row[i] += i < step ? above[i] : paeth(row[i - step], above[i], above[i - step]);
    else if (filter !== 0) throw damaged();
    above = row;
  }
}

/**
 * @param {number} left
 * @param {number} up
 * @param {number} corner
 */
function paeth(left, up, corner) {
  const toLeft = Math.abs(up - corner);
  const toUp = Math.abs(left - corner);
  const toCorner = Math.abs(left + up - 2 * corner);
  if (toLeft <= toUp && toLeft <= toCorner) return left;
  return toUp <= toCorner ? up : corner;
}

/**
 * @param {Uint8Array} rows
 * @param {{width: number, height: number}} size
 * @param {number} channels
 * @param {number} planes
 * @param {number} plane
 */
function extractPlane(rows, { width, height }, channels, planes, plane) {
  const out = new Uint8Array(width * height * 4);
  const step = channels * planes;
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0, from = y * (width * step + 1) + 1 + plane; x < width; x++, from += step) {
      out[to++] = rows[from];
      out[to++] = rows[from + planes];
      out[to++] = rows[from + 2 * planes];
      out[to++] = channels === 4 ? rows[from + 3 * planes] : 255;
    }
  }
  return out;
}

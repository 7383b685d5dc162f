// Expands the part of EXT_meshopt_compression that packages use: attributes and index sequences, without filters.
// The engines' own decoders need WebAssembly, which a page's policy may forbid, and Babylon.js fetches its from a CDN.

const EXTENSION = 'EXT_meshopt_compression';
const [MAGIC, JSON_CHUNK, BINARY_CHUNK] = [0x46546c67, 0x4e4f534a, 0x004e4942];
const [JSON_START, CHUNK_HEADER] = [20, 8];
const [ATTRIBUTES_V0, SEQUENCE_V1] = [0xa0, 0xd1];
const GROUP = 16;
/** Two bits can stand for a group of 16 bytes, and nothing packs tighter. */
const MAX_RATIO = 64;

/**
 * Gives a GLB whose buffer views are all plain, which any loader reads.
 * @param {Uint8Array<ArrayBuffer>} glb
 */
export function expandGlb(glb) {
  const header = new DataView(glb.buffer, glb.byteOffset, glb.length);
  need(glb.length >= JSON_START && header.getUint32(0, true) === MAGIC && header.getUint32(8, true) <= glb.length);
  const jsonEnd = JSON_START + header.getUint32(12, true);
  const json = JSON.parse(new TextDecoder().decode(glb.subarray(JSON_START, jsonEnd)));
  if (!json.extensionsUsed?.includes(EXTENSION)) return glb;
  const binary = glb.subarray(jsonEnd + CHUNK_HEADER);
  /** @type {[Uint8Array, number][]} */
  const placed = [];
  let length = 0;
  for (const view of json.bufferViews) {
    const stream = view.extensions?.[EXTENSION];
    const { byteOffset = 0, byteLength } = stream ?? view;
    need(byteOffset + byteLength <= binary.length);
    const stored = binary.subarray(byteOffset, byteOffset + byteLength);
    const bytes = stream ? expand(stream, stored) : stored;
    Object.assign(view, { buffer: 0, byteOffset: length, extensions: undefined });
    placed.push([bytes, length]);
    length += padded(bytes.length);
  }
  json.buffers = [{ byteLength: length }];
  for (const list of ['extensionsUsed', 'extensionsRequired']) json[list] = json[list]?.filter((/** @type {string} */ name) => name !== EXTENSION);

  const text = new TextEncoder().encode(JSON.stringify(json));
  const binaryStart = JSON_START + padded(text.length) + CHUNK_HEADER;
  const plain = new Uint8Array(binaryStart + length).fill(' '.charCodeAt(0), JSON_START, binaryStart);
  const words = new DataView(plain.buffer);
  [MAGIC, 2, plain.length, padded(text.length), JSON_CHUNK].forEach((word, i) => words.setUint32(4 * i, word, true));
  [length, BINARY_CHUNK].forEach((word, i) => words.setUint32(binaryStart - CHUNK_HEADER + 4 * i, word, true));
  plain.set(text, JSON_START);
  for (const [bytes, offset] of placed) plain.set(bytes, binaryStart + offset);
  return plain;
}

/**
 * @param {{mode: string, count: number, byteStride: number, filter?: string}} stream
 * @param {Uint8Array} stored
 */
function expand({ mode, count, byteStride, filter = 'NONE' }, stored) {
  need(filter === 'NONE' && count > 0 && byteStride > 0 && byteStride <= 256 && count * byteStride <= MAX_RATIO * stored.length);
  if (mode === 'ATTRIBUTES' && stored[0] === ATTRIBUTES_V0) return attributes(stored, count, byteStride);
  need(mode === 'INDICES' && stored[0] === SEQUENCE_V1);
  return indices(stored, count, byteStride);
}

/**
 * Each byte of an element is stored apart, as its change from the element before, in groups of 16 that share a bit width.
 * @param {Uint8Array} stored
 * @param {number} count
 * @param {number} stride
 */
function attributes(stored, count, stride) {
  const out = new Uint8Array(count * stride);
  const last = stored.slice(stored.length - stride);
  const blockSize = Math.min(Math.floor(8192 / stride / GROUP) * GROUP, 256);
  let at = 1;
  for (let first = 0; first < count; first += blockSize) {
    const groups = Math.ceil(Math.min(blockSize, count - first) / GROUP);
    for (let lane = 0; lane < stride; lane++) {
      const widths = at;
      at += Math.ceil(groups / 4);
      for (let group = 0; group < groups; group++) {
        const bits = [0, 2, 4, 8][(stored[widths + (group >> 2)] >> (2 * (group & 3))) & 3];
        const [packed, full] = [at, (1 << bits) - 1];
        at += 2 * bits;
        for (let i = 0, element = first + group * GROUP; i < GROUP; i++, element++) {
          let change = (stored[packed + ((i * bits) >> 3)] >> (8 - bits - ((i * bits) & 7))) & full;
          // A change too large for the group's width follows the group as a whole byte.
          if (change === full && bits > 0 && bits < 8) change = stored[at++];
          if (element < count) out[element * stride + lane] = last[lane] += unzigzag(change);
        }
      }
    }
  }
  need(at + Math.max(stride, 32) === stored.length);
  return out;
}

/**
 * Each index is a variable-length change from one of two running values.
 * @param {Uint8Array} stored
 * @param {number} count
 * @param {number} stride
 */
function indices(stored, count, stride) {
  const out = stride === 2 ? new Uint16Array(count) : new Uint32Array(count);
  const last = [0, 0];
  let at = 1;
  for (let i = 0; i < count; i++) {
    let [code, shift] = [0, 0];
    for (; stored[at] >= 128; shift += 7) code |= (stored[at++] & 127) << shift;
    code |= stored[at++] << shift;
    out[i] = last[code & 1] += unzigzag(code >>> 1);
  }
  need(at + 4 === stored.length);
  return new Uint8Array(out.buffer);
}

/** @param {number} code */
const unzigzag = (code) => (code >>> 1) ^ -(code & 1);
/** @param {number} length */
const padded = (length) => Math.ceil(length / 4) * 4;

/** @param {boolean} holds */
function need(holds) {
  if (!holds) throw new Error('the mesh is cut short, or another tool has rewritten it; serve the file as it was baked');
}

/**
 * Inflates a zlib stream whose size is known, and stops as soon as it proves larger.
 * @param {Uint8Array[]} pieces
 * @param {number} size
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
export async function inflate(pieces, size) {
  // Deflate cannot shrink more than 1032 to 1, so a short file never earns a large allocation.
  if (size > 1032 * pieces.reduce((sum, piece) => sum + piece.length, 0)) throw damaged();
  const out = new Uint8Array(size);
  const stream = new Blob(/** @type {BlobPart[]} */ (pieces)).stream();
  const reader = stream.pipeThrough(new DecompressionStream('deflate')).getReader();
  let filled = 0;
  try {
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      out.set(part.value, filled);
      filled += part.value.length;
    }
  } catch (cause) {
    reader.cancel().catch(() => {});
    throw damaged(cause);
  }
  if (filled !== size) throw damaged();
  return out;
}

/**
 * The error for an image whose bytes make no sense.
 * @param {unknown} [cause]
 */
export function damaged(cause) {
  return new Error('the image is cut short or damaged; copy or bake it again', { cause });
}

/**
 * Refuses an image of the wrong size, before anything is allocated for it.
 * @param {number} width
 * @param {number} height
 * @param {{width: number, height: number}} expected
 */
export function checkSize(width, height, expected) {
  if (width === expected.width && height === expected.height) return;
  throw new Error(
    `the image is ${width} x ${height} but the manifest says ${expected.width} x ${expected.height}; ` +
      'it was resized or belongs to another bake',
  );
}

// Writes PNGs for tests, straight from the specification.
import { crc32, deflateSync } from 'node:zlib';

function chunk(type, data) {
  const out = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  out.writeUInt32BE(data.length);
  out.writeUInt32BE(crc32(out.subarray(4, -4)), out.length - 4);
  return out;
}

function predict(filter, left, up, corner) {
  const nearest = [left, up, corner].reduce((best, value) => (Math.abs(left + up - corner - value) < Math.abs(left + up - corner - best) ? value : best));
  return [0, left, up, (left + up) >> 1, nearest][filter];
}

/** Row y gets filter y mod 5, and the data is split over two chunks. */
export function encodePng(bytes, { width, height }, channels = 4, depth = 8) {
  const step = (channels * depth) / 8;
  const at = (x, y) => (x < 0 || y < 0 ? 0 : bytes[y * width * step + x]);
  const rows = Buffer.alloc((width * step + 1) * height);
  for (let y = 0, to = 0; y < height; y++) {
    rows[to++] = y % 5;
    for (let x = 0; x < width * step; x++) rows[to++] = at(x, y) - predict(y % 5, at(x - step, y), at(x, y - 1), at(x - step, y - 1));
  }
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, depth, channels === 4 ? 6 : 2, 0, 0, 0]);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(height, 4);
  const data = deflateSync(rows);
  const chunks = [['IHDR', header], ['gAMA', Buffer.from([0, 0, 177, 143])], ['IDAT', data.subarray(0, 7)], ['IDAT', data.subarray(7)], ['IEND', Buffer.alloc(0)]];
  return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), ...chunks.map(([type, body]) => chunk(type, body))]);
}

/** A colour texture in which every point of frame f is `colorOf(f)`. */
export function colorTexture({ layout }, colorOf) {
  const { width, height, columns, rowsPerFrame, framesPerRow } = layout;
  const bytes = new Uint8Array(width * height * 4);
  for (let i = 0; i < width * height; i++) {
    bytes.set(colorOf(Math.floor(i / width / rowsPerFrame) * framesPerRow + Math.floor((i % width) / columns)), i * 4);
  }
  return encodePng(bytes, layout);
}

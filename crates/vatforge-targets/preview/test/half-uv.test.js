import assert from 'node:assert/strict';
import { test } from 'node:test';
import { simulate, toHalf } from '../src/half-uv.js';

test('halves have ten bits of fraction, and ties go to even', () => {
  assert.equal(toHalf(1 / 3, false), 1365 / 4096);
  assert.equal(toHalf(1025.5 / 2048, false), 1026 / 2048);
  assert.equal(toHalf(1024.5 / 2048, false), 1024 / 2048);
  assert.equal(toHalf(1025.9 / 2048, true), 1025 / 2048);
  assert.equal(toHalf(0, false), 0);
});

test('of 4096 columns, truncation loses every other one in the upper half', () => {
  const wrongOf = (points) => {
    const uvs = Float32Array.from({ length: 2 * points }, (_, i) => (i % 2 ? 0.5 : (i / 2 + 0.5) / points));
    return simulate(uvs, { points, columns: points, rowsPerFrame: 1 }, { narrowing: 'truncated', oneRow: false }).wrong;
  };
  assert.deepEqual([wrongOf(1024), wrongOf(4096)], [0, 1024]);
});

import assert from 'node:assert/strict';

export function assertClose(actual, expected, tolerance = 1e-9) {
  const [got, wanted] = [[actual].flat(Infinity), [expected].flat(Infinity)];
  const close = got.length === wanted.length && got.every((value, i) => Math.abs(value - wanted[i]) <= tolerance);
  assert.ok(close, `[${got}] is not within ${tolerance} of [${wanted}]`);
}

// Which cells a move touches, against a search of every cell.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { View } from '../src/field/view.js';

const index = { cell: 10, columns: 23, rows: 17 };
const variants = [{ lods: [12, 31], cull: 55 }, { lods: [], cull: Infinity }];
const cells = Array.from({ length: index.columns * index.rows }, (_, key) => ({ key, column: key % index.columns, row: Math.floor(key / index.columns) }));

/** From the shortest distance between the two cells' squares. */
function expectedLevel({ lods, cull }, eye, cell) {
  const gap = (a, b) => Math.max(Math.abs(a - b) - 1, 0);
  const metres = index.cell * Math.hypot(gap(cell.column, eye.column), gap(cell.row, eye.row), eye.layer);
  return metres > Math.min(eye.distance, cull * eye.lodScale) ? null : lods.filter((start) => metres > start * eye.lodScale).length;
}

test('a step, a jump, a climb or a new setting names exactly the cells whose level changes', () => {
  let seed = 5;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  let [view, eye] = [new View(index, variants, null), { column: 3, row: 3, layer: 0, distance: 43, lodScale: 1 }];
  let before = cells.map(() => 'null,null');
  for (let step = 0; step < 400; step++) {
    const moves = [
      { column: eye.column + below(3) - 1, row: eye.row + below(3) - 1 },
      { column: below(40) - 8, row: below(30) - 6 },
      { layer: below(5) },
      { distance: [7, 43, 77, Infinity][below(4)], lodScale: [0.7, 1, 2.1][below(3)] },
    ];
    eye = { ...eye, ...moves[below(moves.length)] };
    const next = new View(index, variants, eye);
    const levels = cells.map((cell) => variants.map((variant) => String(expectedLevel(variant, eye, cell))).join());
    assert.deepEqual(cells.map((cell) => variants.map((_, i) => String(next.levelOf(i, cell))).join()), levels);
    const changed = cells.filter(({ key }) => levels[key] !== before[key]).map(({ key }) => key);
    assert.deepEqual([...next.changesSince(view)].sort((a, b) => a - b), changed);
    [view, before] = [next, levels];
  }
});

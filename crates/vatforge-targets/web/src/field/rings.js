// Which cells of a grid lie within a distance of the camera's cell, and which change sides when it moves.

/**
 * The cells that some point of one cell can see within `radius`, which is counted in cells. A negative radius holds none.
 * @typedef {{column: number, row: number, radius: number}} Ring
 * @typedef {{columns: number, rows: number}} Grid
 */

/** @type {Ring} */
export const NO_RING = Object.freeze({ column: 0, row: 0, radius: -1 });

/**
 * @param {Ring} ring
 * @param {{column: number, row: number}} cell
 */
export function holds(ring, { column, row }) {
  return Math.abs(column - ring.column) <= halfWidth(ring, row);
}

/**
 * Visits the cells that are in just one of two rings. It compares the ends of rows, and never looks at a cell between them.
 * @param {Grid} grid
 * @param {Ring} a
 * @param {Ring} b
 * @param {(column: number, row: number) => void} visit
 */
export function forEachDifference(grid, a, b, visit) {
  for (const [ring, other] of [[a, b], [b, a]]) {
    const reach = halfWidth(ring, ring.row);
    for (let row = Math.max(ring.row - reach, 0); row <= Math.min(ring.row + reach, grid.rows - 1); row++) {
      const [half, otherHalf] = [halfWidth(ring, row), halfWidth(other, row)];
      const last = Math.min(ring.column + half, grid.columns - 1);
      for (let column = Math.max(ring.column - half, 0); column <= last; column++) {
        if (Math.abs(column - other.column) > otherHalf) visit(column, row);
        else column = other.column + otherHalf;
      }
    }
  }
}

/**
 * How many columns the ring reaches to each side in a row, or -1. Neighbouring cells touch, so their distance is zero.
 * @param {Ring} ring
 * @param {number} row
 */
function halfWidth(ring, row) {
  const gap = Math.max(Math.abs(row - ring.row) - 1, 0);
  return gap > ring.radius ? -1 : Math.floor(Math.sqrt(ring.radius ** 2 - gap ** 2)) + 1;
}

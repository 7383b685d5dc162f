// Culls the instances of one batch. They are kept sorted with those in view first, and each pass draws only as far as the
// last one that its own camera sees. So a camera that the sort knows nothing of still gets a whole picture.

/** @typedef {{matrix: number[], planes: number[][], isShadow: boolean, wasDrawn: boolean, version: number, count: number}} View */

/** Enough for a camera, a point light's six faces and a few cascades. */
const MAX_VIEWS = 16;
/** An instance this many of its radii from a view is sorted close behind it, since it may be in view by the next draw. */
const MARGIN = 3;

export class Sight {
  /** @type {View[]} */
  #views = [];
  #version = 0;
  /** @type {{version: number, views: View[]} | null} */
  #sorted = null;
  #members;
  #balls;

  /**
   * @param {number[]} members The instance in each slot.
   * @param {Float64Array} balls Each instance's centre and radius.
   */
  constructor(members, balls) {
    this.#members = members;
    this.#balls = balls;
  }

  /** Call it when an instance has moved, come or gone. */
  changed() {
    this.#version++;
  }

  /**
   * How many slots, from the first, a pass must draw.
   * @param {ArrayLike<number>} matrix From the crowd's space to clip space.
   * @param {boolean} isShadow
   */
  countIn(matrix, isShadow) {
    const view = this.#view(matrix, isShadow);
    view.wasDrawn = true;
    if (view.version !== this.#version) {
      view.version = this.#version;
      view.count = this.#members.findLastIndex((index) => this.#sees(view, index, 1)) + 1;
    }
    return view.count;
  }

  /**
   * Puts first the instances in a camera's view, and then those near it or in the shadow passes since the last call.
   * @param {ArrayLike<number>} matrix
   * @param {(a: number, b: number) => void} swap Trades two slots.
   */
  sort(matrix, swap) {
    const views = [this.#view(matrix, false), ...this.#views.filter(({ isShadow, wasDrawn }) => isShadow && wasDrawn)];
    for (const view of this.#views) view.wasDrawn = false;
    const sorted = this.#sorted;
    if (sorted?.version === this.#version && views.every((view) => sorted.views.includes(view))) return;
    const seen = this.#partition(0, (index) => this.#sees(views[0], index, 1), swap);
    this.#partition(seen, (index) => views.some((view) => this.#sees(view, index, MARGIN)), swap);
    this.#sorted = { version: this.#version, views };
  }

  /**
   * Moves the wanted instances from `start` on to the front, with as few swaps as can be, and gives where they end.
   * @param {number} start
   * @param {(index: number) => boolean} isWanted
   * @param {(a: number, b: number) => void} swap
   */
  #partition(start, isWanted, swap) {
    let [low, high] = [start, this.#members.length - 1];
    for (;;) {
      while (low <= high && isWanted(this.#members[low])) low++;
      while (low < high && !isWanted(this.#members[high])) high--;
      if (low >= high) return low;
      swap(low++, high--);
    }
  }

  /**
   * @param {View} view
   * @param {number} index
   * @param {number} radii
   */
  #sees({ planes }, index, radii) {
    const [balls, at] = [this.#balls, index * 4];
    for (const plane of planes) {
      if (plane[0] * balls[at] + plane[1] * balls[at + 1] + plane[2] * balls[at + 2] + plane[3] < -radii * balls[at + 3]) return false;
    }
    return true;
  }

  /**
   * @param {ArrayLike<number>} matrix
   * @param {boolean} isShadow
   */
  #view(matrix, isShadow) {
    const known = this.#views.find((view) => view.isShadow === isShadow && view.matrix.every((value, i) => value === matrix[i]));
    if (known) return known;
    const view = { matrix: Array.from(matrix), planes: planesOf(matrix, isShadow), isShadow, wasDrawn: false, version: -1, count: 0 };
    this.#views = [view, ...this.#views.slice(0, MAX_VIEWS - 1)];
    return view;
  }
}

/**
 * The four sides, and the plane at a depth of 1, which every depth convention clips at. A shadow pass may clamp depth instead.
 * @param {ArrayLike<number>} matrix
 * @param {boolean} isShadow
 */
function planesOf(matrix, isShadow) {
  const sides = [[0, 1], [0, -1], [1, 1], [1, -1], ...(isShadow ? [] : [[2, -1]])];
  return sides.map(([row, sign]) => {
    const plane = [0, 4, 8, 12].map((column) => matrix[column + 3] + sign * matrix[column + row]);
    const length = Math.hypot(plane[0], plane[1], plane[2]) || 1;
    return plane.map((value) => value / length);
  });
}

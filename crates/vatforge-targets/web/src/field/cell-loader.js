// Fetches cells a few at a time, in the order they were asked for, and remembers those that have just left.

/** @import { CellEntry, Placements } from './file.js' */

/** As many as a browser sends to one HTTP/1.1 server. Cells that wait here can still be cancelled. */
const CONCURRENT_REQUESTS = 6;

export class CellLoader {
  /** @type {Set<CellEntry>} */
  #waiting = new Set();
  /** @type {Map<CellEntry, Promise<void>>} */
  #running = new Map();
  /**
   * Oldest first. With these, a camera that paces over a border fetches nothing twice.
   * @type {Map<CellEntry, Placements[]>}
   */
  #spare = new Map();
  #read;
  #receiver;

  /**
   * @param {(cell: CellEntry) => Promise<Placements[]>} read
   * @param {{arrive: (cell: CellEntry, placements: Placements[]) => void, fail: (cell: CellEntry, error: Error) => void}} receiver
   */
  constructor(read, receiver) {
    this.#read = read;
    this.#receiver = receiver;
  }

  /** @param {CellEntry} cell */
  request(cell) {
    if (!this.#running.has(cell)) this.#waiting.add(cell);
    this.#startMore();
  }

  /**
   * A cell that is already on its way still arrives.
   * @param {CellEntry} cell
   */
  cancel(cell) {
    this.#waiting.delete(cell);
  }

  /**
   * @param {CellEntry} cell
   * @param {Placements[]} placements
   * @param {number} limit How many spare cells to keep.
   */
  keep(cell, placements, limit) {
    this.#spare.set(cell, placements);
    for (const oldest of this.#spare.keys()) {
      if (this.#spare.size <= limit) break;
      this.#spare.delete(oldest);
    }
  }

  async idle() {
    while (this.#running.size > 0) await Promise.all(this.#running.values());
  }

  clear() {
    this.#waiting.clear();
    this.#spare.clear();
  }

  #startMore() {
    for (const cell of this.#waiting) {
      if (this.#running.size >= CONCURRENT_REQUESTS) return;
      this.#waiting.delete(cell);
      const arrival = Promise.resolve(this.#spare.get(cell) ?? this.#read(cell)).then(
        (placements) => this.#finish(cell, () => this.#receiver.arrive(cell, placements)),
        (error) => this.#finish(cell, () => this.#receiver.fail(cell, error)),
      );
      this.#spare.delete(cell);
      this.#running.set(cell, arrival);
    }
  }

  /**
   * @param {CellEntry} cell
   * @param {() => void} tell Comes last, since it runs the user's listeners.
   */
  #finish(cell, tell) {
    this.#running.delete(cell);
    this.#startMore();
    tell();
  }
}

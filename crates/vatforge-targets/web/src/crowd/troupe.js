// All of a crowd that needs no engine: what its instances play, where they are, and what moving time on does to them.
import { socketIndex } from '../core/manifest.js';
import { multiply } from '../core/matrix.js';
import { Playback, requireFinite, requireInstance } from '../core/playback.js';
import { moveMatrix } from '../core/root-motion.js';
import { socketMatrix } from '../core/sockets.js';
import { eventsBetween, finishesBetween } from '../core/time.js';
import { Props } from './props.js';
import { HIDDEN, Roster, SKINNED } from './roster.js';
import { Tiers } from './tiers.js';

/** @import { Clip, Manifest, Socket } from '../core/manifest.js' */
/** @import { Ball } from '../core/matrix.js' */
/** @import { CreateBatch } from './roster.js' */
/** @import { StandIns } from './tiers.js' */

/**
 * A camera, as seen from the crowd: where it is, and the matrix into its clip space.
 * @typedef {{eye: number[], toClip: ArrayLike<number> | null, lodScale: number}} Viewpoint
 */

/**
 * An object in one instance's socket.
 * @typedef {{index: number, socket: string, place: (matrix: number[], visible: boolean) => void, remove: () => void}} Mount
 */

/**
 * @template Part
 * @typedef {object} TroupeOptions
 * @property {Part[][]} levels The parts of the full mesh, then of each LOD.
 * @property {number} lod The most detailed level to draw.
 * @property {CreateBatch<Part>} createBatch
 * @property {(playback: Playback) => StandIns | null} [createStandIns]
 */

/** @template {{bounds: Ball, discard?: () => void}} Part */
export class Troupe {
  /**
   * Each gives the calls that a step of its instance's clip brings.
   * @type {Set<{index: number, callsFor: (clip: Clip, from: number, to: number) => (() => void)[]}>}
   */
  #listeners = new Set();
  /** @type {Map<object, Mount>} */
  #mounts = new Map();
  /**
   * The instances that their clips' roots move.
   * @type {Set<number>}
   */
  travellers = new Set();

  /**
   * @param {Manifest} manifest
   * @param {number} count
   * @param {TroupeOptions<Part>} options
   */
  constructor(manifest, count, { levels, lod, createBatch, createStandIns }) {
    requireLevel(manifest, lod);
    this.playback = new Playback(manifest, count);
    /** @type {Props<Part>} */
    this.props = new Props(this.playback);
    /** @param {number} tier */
    const partsOf = (tier) => [...(tier === SKINNED ? [] : levels[tier]), ...this.props.parts()];
    /** @type {Roster<Part>} */
    this.roster = new Roster(this.playback, partsOf, createBatch, lod);
    this.tiers = new Tiers(manifest, this.roster, createStandIns?.(this.playback) ?? null, lod);
  }

  /**
   * @param {number} seconds
   * @param {(clock: number) => void} setClock Gives the shaders their time.
   * @param {() => Viewpoint | undefined} viewpoint Is asked after the listeners, which may move the camera.
   */
  update(seconds, setClock, viewpoint) {
    requireFinite(seconds, 'seconds');
    const { playback, roster } = this;
    const since = playback.clock;
    playback.clock += seconds;
    for (const index of this.travellers) this.setMatrices(multiply(roster.matrixOf(index), moveMatrix(playback.rootMotionAt(index, since))), index);
    // All calls are found before any is made, since a listener may start another clip.
    const calls = [...this.#listeners].flatMap((entry) => {
      const { index, callsFor } = entry;
      const found = callsFor(playback.poseAt(index).clip, playback.timeAt(index, since), playback.timeAt(index, playback.clock));
      return found.map((call) => () => this.#listeners.has(entry) && call());
    });
    if (playback.moveEpochIfDue()) for (let i = 0; i < playback.count; i++) roster.sendState(i);
    setClock(playback.clock);
    for (const call of calls) call();
    const view = viewpoint();
    if (view) this.tiers.update(view.eye, view.lodScale);
    if (view?.toClip) roster.sortForView(view.toClip);
    for (const mount of this.#mounts.values()) this.#carry(mount);
  }

  /**
   * @param {ArrayLike<number>} matrices End to end.
   * @param {number} first The instance of the first.
   */
  setMatrices(matrices, first) {
    if (matrices.length % 16 !== 0) throw new RangeError(`a matrix has 16 numbers, so ${matrices.length} are not a whole number of them`);
    if (matrices.length === 0) return;
    const end = first + matrices.length / 16;
    this.require(first);
    this.require(end - 1);
    // One NaN would spoil the bounds, and with them the whole crowd.
    for (let i = 0; i < matrices.length; i++) {
      if (!Number.isFinite(matrices[i])) throw new RangeError(`the matrix of instance ${first + (i >> 4)} is not finite`);
    }
    for (let index = first; index < end; index++) {
      this.roster.setMatrix(index, matrices, (index - first) * 16);
      this.tiers.sort(index);
    }
  }

  /** @param {number} index */
  matrixOf(index) {
    return this.roster.matrixOf(this.require(index));
  }

  /**
   * @param {number} index
   * @param {string} socket
   */
  socketMatrixOf(index, socket) {
    const { manifest } = this.playback;
    const found = socketIndex(manifest, socket);
    return multiply(this.matrixOf(index), socketMatrix(/** @type {Socket[]} */ (manifest.sockets)[found], this.playback.poseAt(index)));
  }

  /**
   * @param {object} object
   * @param {Mount} mount
   */
  mount(object, mount) {
    this.#carry(mount);
    this.unmount(object);
    this.#mounts.set(object, mount);
  }

  /** @param {object} object */
  unmount(object) {
    this.#mounts.get(object)?.remove();
    this.#mounts.delete(object);
  }

  unmountAll() {
    for (const object of this.#mounts.keys()) this.unmount(object);
  }

  /**
   * @param {number} index
   * @param {import('./playable.js').ClipEventListener} listener
   */
  onEvent(index, listener) {
    return this.#listen(index, (clip, from, to) => eventsBetween(clip, from, to).map((event) => () => listener(event, index, clip)));
  }

  /**
   * @param {number} index
   * @param {import('./playable.js').ClipFinishedListener} listener
   */
  onFinished(index, listener) {
    return this.#listen(index, (clip, from, to) => (finishesBetween(clip, from, to) ? [() => listener(index, clip)] : []));
  }

  /** Gives back an index that is an instance's. @param {number} index */
  require(index) {
    requireInstance(index, this.playback.count);
    return index;
  }

  /**
   * @param {number} index
   * @param {(clip: Clip, from: number, to: number) => (() => void)[]} callsFor
   */
  #listen(index, callsFor) {
    const entry = { index: this.require(index), callsFor };
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  /** @param {Mount} mount */
  #carry({ index, socket, place }) {
    place(this.socketMatrixOf(index, socket), this.roster.tierOf(index) !== HIDDEN);
  }
}

/**
 * @param {Manifest} manifest
 * @param {number} lod
 */
export function requireLevel({ lods }, lod) {
  const last = lods?.length ?? 0;
  if (!(Number.isInteger(lod) && lod >= 0 && lod <= last)) throw new RangeError(`there is no LOD ${lod}; the package has 0 to ${last}`);
}

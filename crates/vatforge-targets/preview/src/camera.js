// An orbit camera for mouse, pen and touch.
import { prefersStillness } from './dom.js';
import { add, axesFrom, clamp, viewThrough } from './space.js';

const HALF_FIELD = Math.tan((16 * Math.PI) / 180);
const RADIANS_PER_PIXEL = 0.007;
const GLIDE_SECONDS = 0.12;

export class Camera {
  yaw = 0.45;
  pitch = 0.2;
  target = [0, 0, 0];
  distance = 1;
  /** Whether the user has zoomed or panned since the last fit. */
  adjusted = false;
  /** The distance of the last fit, which bounds the zoom. */
  #fitted = 0;
  /** @type {{target: number[], distance: number, pitch: number} | null} */
  #goal = null;
  /** @type {Map<number, PointerEvent>} */
  #pointers = new Map();

  /**
   * @param {HTMLCanvasElement} surface
   * @param {() => void} onChange
   */
  constructor(surface, onChange) {
    this.surface = surface;
    surface.addEventListener('contextmenu', (event) => event.preventDefault());
    surface.addEventListener('pointerdown', (event) => {
      surface.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    });
    surface.addEventListener('lostpointercapture', (event) => this.#pointers.delete(event.pointerId));
    surface.addEventListener('pointermove', (event) => this.#drag(event) && onChange());
    /** @param {WheelEvent} event */
    const scroll = (event) => {
      event.preventDefault();
      this.#zoom(Math.exp(event.deltaY * (event.deltaMode ? 0.04 : 0.0015)));
      onChange();
    };
    surface.addEventListener('wheel', scroll, { passive: false });
  }

  get eye() {
    return add(this.target, this.axes[2], this.distance);
  }

  /**
   * Glides to where a sphere fills the view.
   * @param {number[]} target
   * @param {number} radius
   * @param {number} pitch
   */
  fit(target, radius, pitch) {
    const distance = (1.08 * radius) / (HALF_FIELD * Math.min(this.#aspect, 1));
    this.#goal = { target, distance, pitch };
    if (this.#fitted === 0 || prefersStillness()) this.glide(Infinity);
    this.#fitted = distance;
    this.adjusted = false;
  }

  /**
   * @param {number} seconds
   * @returns {boolean} Whether there is further to go.
   */
  glide(seconds) {
    if (!this.#goal) return false;
    const { target, distance, pitch } = this.#goal;
    const share = 1 - Math.exp(-seconds / GLIDE_SECONDS);
    const gap = add(target, this.target, -1);
    if (Math.hypot(...gap, distance - this.distance, (pitch - this.pitch) * distance) < 1e-3 * distance || share === 1) {
      Object.assign(this, this.#goal);
      this.#goal = null;
      return false;
    }
    this.target = add(this.target, gap, share);
    this.distance *= (distance / this.distance) ** share;
    this.pitch += (pitch - this.pitch) * share;
    return true;
  }

  /** @param {number} reach How far from the origin there is anything to see. */
  viewProjection(reach) {
    const [near, far] = [this.distance / 50, Math.hypot(...this.eye) + 2 * reach];
    const projection = [
      [1 / (HALF_FIELD * this.#aspect), 0, 0, 0],
      [0, 1 / HALF_FIELD, 0, 0],
      [0, 0, (far + near) / (near - far), (2 * far * near) / (near - far)],
      [0, 0, -1, 0],
    ];
    return viewThrough(projection, this.axes, this.eye);
  }

  get axes() {
    return axesFrom(this.yaw, this.pitch);
  }

  get #aspect() {
    return Math.max(this.surface.clientWidth, 1) / Math.max(this.surface.clientHeight, 1);
  }

  /**
   * @param {PointerEvent} event
   * @returns {boolean} Whether the pointer was down.
   */
  #drag(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return false;
    this.#pointers.set(event.pointerId, event);
    const [right, down] = [event.x - last.x, event.y - last.y];
    const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
    if (other) {
      const [before, after] = [last, event].map(({ x, y }) => Math.hypot(x - other.x, y - other.y) || 1);
      this.#zoom(before / after);
      this.#pan(right / 2, down / 2);
    } else if (event.buttons > 1 || event.shiftKey) {
      this.#pan(right, down);
    } else {
      this.yaw -= right * RADIANS_PER_PIXEL;
      this.pitch = clamp(this.pitch + down * RADIANS_PER_PIXEL, -1.55, 1.55);
      if (this.#goal) this.#goal.pitch = this.pitch;
    }
    return true;
  }

  /** @param {number} right @param {number} down In pixels. */
  #pan(right, down) {
    const perPixel = (2 * HALF_FIELD * this.distance) / this.surface.clientHeight;
    this.target = add(add(this.target, this.axes[0], -right * perPixel), this.axes[1], down * perPixel);
    this.#takeOver();
  }

  /** @param {number} factor */
  #zoom(factor) {
    this.distance = clamp(this.distance * factor, this.#fitted / 2000, Math.max(this.#fitted * 100, this.distance));
    this.#takeOver();
  }

  #takeOver() {
    this.#goal = null;
    this.adjusted = true;
  }
}

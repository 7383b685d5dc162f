// Lines and labels over the middle instance: its sockets, its bounds and the path of its root.
import { rootMotionBetween } from '../../web/src/core/root-motion.js';
import { socketMatrix } from '../../web/src/core/sockets.js';
import { add, radiusOf, transform, turned } from './space.js';

/** @import { Box, Socket } from '../../web/src/core/manifest.js' */
/** @import { GroundMove } from '../../web/src/core/root-motion.js' */
/** @import { Crowd } from './crowd.js' */

const AXIS_COLORS = ['#ff6b6b', '#7be06b', '#6bb2ff'];
const PATH_STEPS = 96;

export class Overlay {
  /**
   * Clears the canvas for a new picture.
   * @param {HTMLCanvasElement} surface
   * @param {number[]} viewProjection
   * @param {GroundMove} travel
   */
  constructor(surface, viewProjection, travel) {
    this.pen = /** @type {CanvasRenderingContext2D} */ (surface.getContext('2d'));
    this.size = [surface.clientWidth, surface.clientHeight];
    this.viewProjection = viewProjection;
    this.travel = travel;
    this.pen.setTransform(surface.width / this.size[0], 0, 0, surface.height / this.size[1], 0, 0);
    this.pen.clearRect(0, 0, this.size[0], this.size[1]);
    this.pen.font = '12px system-ui, sans-serif';
    this.pen.lineCap = 'round';
  }

  /**
   * @param {Socket} socket
   * @param {Crowd} crowd
   */
  socket(socket, crowd) {
    const matrix = socketMatrix(socket, crowd.playback.poseAt(0));
    const origin = matrix.slice(12, 15);
    const reach = 0.12 * radiusOf(crowd.clip.bounds);
    AXIS_COLORS.forEach((color, axis) => {
      const direction = matrix.slice(4 * axis, 4 * axis + 3);
      const tip = add(origin, direction, reach / (Math.hypot(...direction) || 1));
      this.#line(this.#placed(origin), this.#placed(tip), color, 2.5);
    });
    this.#label(this.#placed(origin), socket.name);
  }

  /** @param {Box} box */
  bounds({ min, max }) {
    /** @param {number} bits */
    const corner = (bits) => this.#placed([0, 1, 2].map((axis) => (bits & (1 << axis) ? max : min)[axis]));
    for (let bits = 0; bits < 8; bits++) {
      for (const bit of [1, 2, 4]) if (!(bits & bit)) this.#line(corner(bits), corner(bits | bit), '#e8ebf188', 1);
    }
  }

  /**
   * The root's path over the ground, for a loop behind and a loop ahead.
   * @param {Crowd} crowd
   * @param {number} floor
   */
  path({ clip, elapsed }, floor) {
    /** @param {number} step */
    const spot = (step) => {
      const { x, z } = rootMotionBetween(clip, 0, elapsed + ((2 * step) / PATH_STEPS - 1) * clip.duration);
      return [x - this.travel.x, floor, z - this.travel.z];
    };
    for (let step = 0; step < PATH_STEPS; step++) this.#line(spot(step), spot(step + 1), '#ffb454', 0.5 + (3 * step) / PATH_STEPS);
  }

  /** @param {number[]} point In the instance's space. */
  #placed(point) {
    return turned(point, this.travel.yaw);
  }

  /**
   * A point's place on the canvas, or null when it is behind the camera.
   * @param {number[]} point
   */
  #project(point) {
    const [x, y, , w] = transform(this.viewProjection, point);
    return w > 0 ? { x: ((1 + x / w) * this.size[0]) / 2, y: ((1 - y / w) * this.size[1]) / 2 } : null;
  }

  /** @param {number[]} from @param {number[]} to @param {string} color @param {number} width */
  #line(from, to, color, width) {
    const [start, end] = [this.#project(from), this.#project(to)];
    if (!start || !end) return;
    const { pen } = this;
    Object.assign(pen, { strokeStyle: color, lineWidth: width });
    pen.beginPath();
    pen.moveTo(start.x, start.y);
    pen.lineTo(end.x, end.y);
    pen.stroke();
  }

  /** @param {number[]} point @param {string} text */
  #label(point, text) {
    const at = this.#project(point);
    if (!at) return;
    const { pen } = this;
    const width = pen.measureText(text).width + 12;
    pen.fillStyle = '#12151bcc';
    pen.fillRect(at.x - width - 14, at.y - 10, width, 20);
    pen.fillStyle = '#e8ebf1';
    pen.fillText(text, at.x - width - 8, at.y + 4);
  }
}

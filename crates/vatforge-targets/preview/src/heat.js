// The error of each point, as the texture that model.vert colours the crowd from.
import { inflate } from '../../web/src/core/inflate.js';
import { fromBase64, peakOf } from './payload.js';

/** @import { Texels } from '../../web/src/core/shader-inputs.js' */
/** @import { Errors } from './payload.js' */

/**
 * @typedef {object} HeatMap
 * @property {Texels} texels A byte for each point, at `clip * stride + point` in reading order.
 * @property {number} stride Zero when only one clip is shown.
 * @property {number} peak The error that 255 stands for.
 */

const WIDTH = 4096;

/**
 * All the clips share one scale, so that a colour means the same on every instance.
 * @param {Errors[]} errors Of every clip.
 * @param {number[]} shown The clips that some instance plays.
 * @param {number} points
 * @returns {Promise<HeatMap>}
 */
export async function heatMap(errors, shown, points) {
  const stride = shown.length > 1 ? points : 0;
  const peak = Math.max(...shown.map((clip) => peakOf(errors[clip])));
  const height = Math.ceil((Math.max(...shown) * stride + points) / WIDTH);
  const data = new Uint8Array(WIDTH * height);
  for (const clip of shown) {
    const scale = peak > 0 ? peakOf(errors[clip]) / peak : 0;
    const bytes = await inflate([fromBase64(errors[clip].points)], points);
    data.set(bytes.map((byte) => Math.round(byte * scale)), clip * stride);
  }
  return { texels: { width: WIDTH, height, data }, stride, peak };
}

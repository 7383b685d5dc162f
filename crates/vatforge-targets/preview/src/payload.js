// What src/preview.rs put into the page.
import { inflate } from '../../web/src/core/inflate.js';
import { checkManifest } from '../../web/src/core/manifest.js';

/** @import { Manifest } from '../../web/src/core/manifest.js' */

/**
 * @typedef {{rule: string, severity: string, count: number, message: string, fix?: string}} Finding
 * @typedef {{findings: Finding[], metrics: Record<string, number | undefined>, export: string | null}} Report
 */

/**
 * Distances from the source in metres: the worst point at each moment, and each point's worst moment.
 * The latter are bytes up to the worst of all, deflated and in base64.
 * @typedef {{worst: number[], points: string}} Errors
 * @typedef {{onFrames: Errors, betweenFrames: Errors}} ClipErrors
 */

/**
 * @typedef {object} Payload
 * @property {string} name
 * @property {unknown} manifest
 * @property {string[]} files In the order of the page's `data-file` elements.
 * @property {Report} report
 * @property {ClipErrors[] | null} errors
 * @property {Record<string, string>} shaders
 */

/** @typedef {Omit<Payload, 'manifest'> & {manifest: Manifest}} Bake */

/** @returns {Payload} */
export function readPayload() {
  return JSON.parse(document.getElementById('payload')?.textContent ?? '');
}

/**
 * @param {Payload} payload
 * @returns {Bake}
 */
export function checkPayload(payload) {
  return { ...payload, manifest: checkManifest(payload.manifest) };
}

/**
 * @param {Bake} bake
 * @param {string} file
 */
export function readFile({ files }, file) {
  const text = document.querySelectorAll('[data-file]')[files.indexOf(file)]?.textContent;
  if (text == null) throw new Error(`${file} is missing or damaged; copy or bake it again`);
  return fromBase64(text);
}

/**
 * One byte for each texel of a frame's block, where 255 is the clip's worst error.
 * @param {Bake} bake
 * @param {Errors} errors
 */
export async function heatMap({ manifest: { layout } }, errors) {
  const data = new Uint8Array(layout.columns * layout.rowsPerFrame);
  data.set(await inflate([fromBase64(errors.points)], layout.points));
  return { width: layout.columns, height: layout.rowsPerFrame, data };
}

/** @param {Errors} errors */
export const peakOf = ({ worst }) => worst.reduce((a, b) => Math.max(a, b), 0);

/** @param {string} text */
function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

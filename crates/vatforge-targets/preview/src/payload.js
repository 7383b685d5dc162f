// What src/preview.rs put into the page.
import { checkManifest } from '../../web/src/core/manifest.js';

/** @import { Manifest } from '../../web/src/core/manifest.js' */

/**
 * @typedef {{rule: string, severity: string, count: number, message: string, fix?: string}} Finding
 * @typedef {Record<string, number | undefined>} Metrics
 * @typedef {{clip: string, time: number}} Place
 * @typedef {{findings: Finding[], metrics: Metrics, worst: Place | null, worstBetweenFrames: Place | null, export: string | null}} Report
 */

/**
 * Distances from the source in metres: the worst point on each regular frame or in each gap between two, and each point's worst moment.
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
 * @property {string[]} quotedClips Each clip's name as a finding writes it.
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

/** @param {Errors} errors */
export const peakOf = ({ worst }) => worst.reduce((a, b) => Math.max(a, b), 0);

/** @param {string} text */
export function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

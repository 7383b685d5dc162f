// Fetches a package for any engine.
import { checkManifest } from './core/manifest.js';
import { expandGlb } from './core/meshopt.js';
import { loadShaderInputs, naming } from './core/shader-inputs.js';
import { decodeOnce } from './sharing.js';

/** @import { ShareTexels } from './core/shader-inputs.js' */

/**
 * @typedef {object} FetchOptions
 * @property {(url: URL, init?: RequestInit) => Promise<Response>} [fetch] Replaces the browser's `fetch`: for headers, an abort signal or a bundler's file names.
 */

/**
 * @param {string | URL} url
 * @param {string | URL} [base]
 */
export function resolveUrl(url, base = globalThis.document?.baseURI ?? globalThis.location?.href) {
  return new URL(url, base);
}

/**
 * @param {URL} url
 * @param {FetchOptions} options
 */
export async function fetchBytes(url, options) {
  const response = await (options.fetch ?? fetch)(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/**
 * Fetches a manifest, and starts on its textures.
 * @param {string | URL} location Of the NAME.vat.json.
 * @param {FetchOptions} options
 */
export async function openPackage(location, options) {
  const url = resolveUrl(location);
  const manifest = await naming(url.href, async () => checkManifest(parseJson(await fetchBytes(url, options))));
  if (/\.fbx$/i.test(manifest.mesh.file)) throw new Error(`${url.href}: the mesh is an FBX, and this player needs a GLB; bake with --target web`);
  /** @param {string} file */
  const urlOf = (file) => new URL(encodeURIComponent(file), url);
  /** @param {string} file */
  const read = (file) => naming(file, () => fetchBytes(urlOf(file), options));
  /** @type {ShareTexels} */
  const share = (file, decode) => {
    // With the hash in the key, a cast that has been baked again never gets the old texels.
    const hash = manifest.cast && manifest.hashes?.[file];
    return hash ? decodeOnce(`${hash} ${urlOf(file)}`, decode) : decode();
  };
  /** @param {string} file */
  const readMesh = async (file) => {
    const bytes = await read(file);
    return manifest.requires?.includes('meshopt') ? naming(file, () => expandGlb(bytes)) : bytes;
  };
  return { url, manifest, readMesh, inputs: loadShaderInputs(manifest, read, share) };
}

/** @param {Uint8Array} bytes */
function parseJson(bytes) {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw new Error('this is not JSON; check the path, since many development servers answer a wrong one with their index page', { cause });
  }
}

// Lets the packages of a cast share one download and one GPU texture of the files that they all name.

/** @import { Texels } from './core/shader-inputs.js' */

/** @typedef {Texels['data']} Plane */

/**
 * The references are weak, so texels stay in memory only while some package uses them.
 * @type {Map<string, Promise<WeakRef<Plane>[]>>}
 */
const decoded = new Map();

/**
 * Gives the texels that an earlier call with this key gave, or else decodes them.
 * @param {string} key
 * @param {() => Promise<Plane[]>} decode
 * @returns {Promise<Plane[]>}
 */
export async function decodeOnce(key, decode) {
  for (let earlier; (earlier = decoded.get(key)); ) {
    const planes = (await earlier).map((reference) => reference.deref());
    if (planes.length > 0 && planes.every((plane) => plane !== undefined)) return planes;
    if (decoded.get(key) === earlier) break;
  }
  const own = decode();
  // A load may fail only because its caller aborted it, so those that wait for it then try for themselves.
  decoded.set(key, own.then((planes) => planes.map((plane) => new WeakRef(plane)), () => []));
  return own;
}

/**
 * Makes one texture for all who have the same texels, and frees it when the last of them lets go.
 * @template {{dispose(): void}} Texture
 */
export class TexturePool {
  /** @type {WeakMap<Plane, {texture: Texture, users: number}>} */
  #entries = new WeakMap();

  /**
   * Calling `release` again frees the textures that nobody else holds, for three.js uploads one anew if it is drawn after all.
   * @param {Record<string, Texels>} wanted
   * @param {(texels: Texels) => Texture} create
   * @returns {{textures: Record<string, Texture>, release: () => void}}
   */
  acquire(wanted, create) {
    const held = Object.entries(wanted).map(([name, texels]) => {
      const entry = this.#entries.get(texels.data) ?? { texture: create(texels), users: 0 };
      this.#entries.set(texels.data, entry);
      entry.users++;
      return { name, data: texels.data, entry };
    });
    let isHeld = true;
    const release = () => {
      for (const { data, entry } of held) {
        if (isHeld) entry.users--;
        if (entry.users > 0) continue;
        if (this.#entries.get(data) === entry) this.#entries.delete(data);
        entry.texture.dispose();
      }
      isHeld = false;
    };
    return { textures: Object.fromEntries(held.map(({ name, entry }) => [name, entry.texture])), release };
  }
}

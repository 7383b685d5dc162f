// Copies of materials that play a package, and the parts of a crowd that wear them.
import { Sphere, Vector3 } from 'three';
import { socketIndex } from '../core/manifest.js';
import { ALL_PARTS } from '../core/parts.js';
import { meshesUnder } from './asset.js';
import { Outfit } from './outfit.js';

/** @import { BufferGeometry, IUniform, Material, Object3D } from 'three' */
/** @import { Socket } from '../core/manifest.js' */
/** @import { VatAsset } from './asset.js' */

/**
 * A choice that each instance makes: its parts, or whether it holds a prop. The shader reads it as `vatMask`.
 * @typedef {{initial: readonly number[]}} Choice
 */

/**
 * @typedef {object} Part
 * @property {BufferGeometry} geometry
 * @property {Outfit} outfit
 * @property {Sphere} bounds Around every pose.
 * @property {Choice} [choice]
 * @property {'picture' | 'shadow'} [only] The one pass that draws it.
 * @property {boolean} [borrowed] The geometry is the user's, and not ours to free.
 */

export class Wardrobe {
  clock = { value: 0 };
  /** @type {Choice} */
  partChoice = { initial: ALL_PARTS };
  /** @type {Set<Outfit>} */
  #outfits = new Set();
  #asset;

  /** @param {VatAsset} asset */
  constructor(asset) {
    this.#asset = asset;
    const outfits = asset.materials.map((material) => this.#outfit(material));
    this.materials = outfits.flatMap(({ material }) => material);
    const choice = asset.defines.includes('VAT_PARTS') ? this.partChoice : undefined;
    /** The parts of the full mesh, then of each LOD. */
    this.levels = asset.levels.map((primitives) =>
      this.#withShadowMesh(primitives.map(({ geometry, material }) => ({ geometry, outfit: outfits[material], bounds: asset.bounds, choice }))),
    );
  }

  /**
   * The parts that draw an object in a socket of the instances that choose it.
   * @param {string} socket
   * @param {Object3D} object
   * @param {{choice: Choice, tint: boolean}} how
   * @returns {Part[]}
   */
  propParts(socket, object, { choice, tint }) {
    const { manifest } = this.#asset;
    const index = socketIndex(manifest, socket);
    if (!manifest.socketTexture) throw new Error('the package has no socket texture; bake it again with --socket');
    object.updateWorldMatrix(true, true);
    return meshesUnder(object).map(({ geometry, material, matrixWorld }) => {
      const matrix = object.parent?.matrixWorld.clone().invert().multiply(matrixWorld) ?? matrixWorld.clone();
      if (!geometry.boundingSphere) geometry.computeBoundingSphere();
      const reach = /** @type {Sphere} */ (geometry.boundingSphere).clone().applyMatrix4(matrix);
      const outfit = this.#outfit(material, { vatPropSocket: { value: index }, vatPropMatrix: { value: matrix }, vatPropTint: { value: Number(tint) } });
      return { geometry, outfit, bounds: sweep(/** @type {Socket[]} */ (manifest.sockets)[index], reach), choice, borrowed: true };
    });
  }

  /** @param {Iterable<Outfit>} outfits */
  discard(outfits = this.#outfits) {
    for (const outfit of outfits) {
      outfit.dispose();
      this.#outfits.delete(outfit);
    }
  }

  /**
   * Lets the shadow mesh cast for a level, if it is the lighter one and no material cuts holes.
   * @param {Part[]} parts
   * @returns {Part[]}
   */
  #withShadowMesh(parts) {
    const { shadow, materials } = this.#asset;
    const lighter = shadow.length > 0 && corners(shadow) <= corners(parts.map(({ geometry }) => geometry));
    if (!lighter || materials.some(({ alphaTest }) => alphaTest > 0)) return parts;
    return [
      ...parts.map((part) => ({ ...part, only: /** @type {const} */ ('picture') })),
      ...shadow.map((geometry) => ({ ...parts[0], geometry, only: /** @type {const} */ ('shadow') })),
    ];
  }

  /**
   * @param {Material | Material[]} source
   * @param {Record<string, IUniform>} [prop] The uniforms of a prop; without them the outfit is the character's.
   */
  #outfit(source, prop) {
    const uniforms = { ...this.#asset.uniforms, ...prop, vatClock: this.clock };
    const defines = prop ? ['VAT_SOCKETS', 'VAT_PROP'] : this.#asset.defines;
    const outfit = new Outfit(source, defines, uniforms);
    this.#outfits.add(outfit);
    return outfit;
  }
}

/** @param {BufferGeometry[]} geometries */
function corners(geometries) {
  return geometries.reduce((sum, { index, attributes }) => sum + (index ?? attributes.position).count, 0);
}

/**
 * A sphere around everywhere that a socket can carry another.
 * @param {Socket} socket
 * @param {Sphere} carried
 */
function sweep({ frames, anchor }, carried) {
  const bounds = new Sphere().setFromPoints(frames.map((frame) => new Vector3().fromArray(frame)));
  const scale = frames.reduce((largest, frame) => Math.max(largest, ...frame.slice(7).map(Math.abs)), 0);
  // The origin swings about the anchor, and in a cross-fade the prop turns about the origin.
  bounds.radius += scale * (Math.hypot(...anchor) + carried.center.length() + carried.radius);
  return bounds;
}

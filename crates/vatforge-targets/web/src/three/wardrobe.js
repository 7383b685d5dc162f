// Copies of materials that play a package, and the parts of a crowd that wear them.
import { Vector4 } from 'three';
import { ballAround } from '../core/matrix.js';
import { PART_CHOICE } from '../core/parts.js';
import { meshesUnder } from './asset.js';

/** @import { BufferGeometry, InstancedBufferAttribute, InstancedInterleavedBuffer, IUniform, Material, Object3D, Sphere, Usage } from 'three' */
/** @import { Ball } from '../core/matrix.js' */
/** @import { Choice } from '../core/parts.js' */
/** @import { Grip } from '../crowd/props.js' */
/** @import { VatAsset } from './asset.js' */
/** @import { Draw, DrawnMesh } from './drawing.js' */

/** @typedef {{material: Material | Material[], dispose: () => void}} Outfit */

/**
 * What differs between WebGLRenderer and WebGPURenderer.
 * @typedef {object} Pipeline
 * @property {new (source: Material | Material[], defines: string[], uniforms: Record<string, IUniform>) => Outfit} Outfit
 * @property {new (draw: Draw) => DrawnMesh} PartMesh
 * @property {new (values: Float32Array, size: number) => InstancedBufferAttribute | InstancedInterleavedBuffer} MatrixBuffer
 * @property {Usage} usage Of the instances' buffers.
 * @property {(geometry: BufferGeometry) => void} [prepare] Is called once for each of a package's primitives.
 */

/**
 * @typedef {object} Part
 * @property {BufferGeometry} geometry
 * @property {Outfit} outfit
 * @property {Ball} bounds Around every pose.
 * @property {Choice} [choice]
 * @property {'picture' | 'shadow'} [only] The one pass that draws it.
 * @property {boolean} [borrowed] The geometry is the user's, and not ours to free.
 * @property {() => void} [discard] Is called when a prop is removed.
 */

export class Wardrobe {
  #clocks = { vatClock: { value: 0 }, vatLastClock: { value: 0 } };
  /** @type {Set<Outfit>} */
  #outfits = new Set();
  #asset;

  /** @param {VatAsset} asset */
  constructor(asset) {
    this.#asset = asset;
    const outfits = asset.materials.map((material) => this.#outfit(material, asset.defines));
    this.materials = outfits.flatMap(({ material }) => material);
    const choice = asset.defines.includes('VAT_PARTS') ? PART_CHOICE : undefined;
    const bounds = ballAround(asset.manifest.bounds);
    /** The parts of the full mesh, then of each LOD. */
    this.levels = asset.levels.map((primitives) =>
      this.#withShadowMesh(primitives.map(({ geometry, material }) => ({ geometry, outfit: outfits[material], bounds, choice }))),
    );
  }

  /**
   * @param {number} clock
   * @param {number} step Seconds since the last frame, for motion vectors.
   */
  setClock(clock, step) {
    this.#clocks.vatClock.value = clock;
    this.#clocks.vatLastClock.value = clock - step;
  }

  /**
   * The parts that draw an object in a socket.
   * @param {Object3D} object
   * @param {Grip} grip
   * @returns {Part[]}
   */
  propParts(object, { vatProp, choice, sweep }) {
    object.updateWorldMatrix(true, true);
    return meshesUnder(object).map(({ geometry, material, matrixWorld }) => {
      const matrix = object.parent?.matrixWorld.clone().invert().multiply(matrixWorld) ?? matrixWorld.clone();
      if (!geometry.boundingSphere) geometry.computeBoundingSphere();
      const { center, radius } = /** @type {Sphere} */ (geometry.boundingSphere).clone().applyMatrix4(matrix);
      const outfit = this.#outfit(material, ['VAT_SOCKETS', 'VAT_PROP'], { vatProp: { value: new Vector4(...vatProp) }, vatPropMatrix: { value: matrix } });
      const discard = () => this.#outfits.delete(outfit) && outfit.dispose();
      return { geometry, outfit, bounds: sweep(center.length() + radius), choice, borrowed: true, discard };
    });
  }

  /** Frees the GPU's programs. They come back if they are drawn again. */
  free() {
    for (const outfit of this.#outfits) outfit.dispose();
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
   * @param {string[]} defines
   * @param {Record<string, IUniform>} [uniforms] Beside the package's.
   */
  #outfit(source, defines, uniforms) {
    const outfit = new this.#asset.pipeline.Outfit(source, defines, { ...this.#asset.uniforms, ...uniforms, ...this.#clocks });
    this.#outfits.add(outfit);
    return outfit;
  }
}

/** @param {BufferGeometry[]} geometries */
function corners(geometries) {
  return geometries.reduce((sum, { index, attributes }) => sum + (index ?? attributes.position).count, 0);
}

// Decodes positions on the CPU, as the shaders do, so that a ray can meet what is drawn.
import { compose, IDENTITY, lerp, mixRotations, multiply, unit } from './matrix.js';
import { framesAt } from './time.js';

/** @import { Basis, Box, Bones, Clip, Fluid, Layout, Manifest, Sprite } from './manifest.js' */
/** @import { Texels } from './shader-inputs.js' */
/** @import { Pose } from './sockets.js' */

/**
 * One primitive of a package's mesh.
 * @typedef {{positions: ArrayLike<number>, indexUvs: ArrayLike<number>, indices: ArrayLike<number>}} Shape
 * @typedef {{first: number, second: number, blend: number, range: Box}} Frames
 * @typedef {(point: number, rest: number[]) => number[]} Deform
 */

export class Poser {
  #manifest;
  #textures;

  /**
   * @param {Manifest} manifest
   * @param {Record<string, Texels>} textures By their names in the shader.
   */
  constructor(manifest, textures) {
    this.#manifest = manifest;
    this.#textures = textures;
  }

  /**
   * The point of the package's layout that a vertex belongs to.
   * @param {Shape} shape
   * @param {number} vertex
   */
  pointOf({ indexUvs }, vertex) {
    const { columns, rowsPerFrame } = this.#manifest.layout;
    return Math.floor(indexUvs[2 * vertex + 1] * rowsPerFrame) * columns + Math.floor(indexUvs[2 * vertex] * columns);
  }

  /**
   * Gives a function from a vertex to where it is.
   * @param {Shape} shape
   * @param {Pose} pose
   * @param {ArrayLike<number>} [cardAxes] The matrix that turns a card to the view.
   */
  vertices(shape, { clip, time, fading }, cardAxes = IDENTITY) {
    const { fluid, sprite } = this.#manifest;
    const current = this.#deform(clip, time, cardAxes);
    const previous = fading && !fluid && !sprite && this.#deform(fading.clip, fading.time, cardAxes);
    /** @type {number[][]} */
    const known = new Array(shape.positions.length / 3);
    return (/** @type {number} */ vertex) => {
      if (known[vertex]) return known[vertex];
      const [point, rest] = [this.pointOf(shape, vertex), [0, 1, 2].map((axis) => shape.positions[3 * vertex + axis])];
      const place = current(point, rest);
      return (known[vertex] = previous ? lerp(place, previous(point, rest), fading.weight) : place);
    };
  }

  /**
   * @param {Clip} clip
   * @param {number} time
   * @param {ArrayLike<number>} cardAxes
   * @returns {Deform}
   */
  #deform(clip, time, cardAxes) {
    const { frame, next, blend } = framesAt(clip, time);
    const frames = { first: clip.firstFrame + frame, second: clip.firstFrame + next, blend, range: clip.range };
    const { mode, bones, basis, fluid, sprite, layout } = this.#manifest;
    if (mode === 'bone' && bones) return this.#skin(bones, frames);
    if (basis) return this.#combine(basis, frames);
    if (fluid) return this.#flow(fluid, frames);
    if (sprite) return this.#particles(sprite, frames, cardAxes);
    return (point, rest) => within(clip.range, this.#blended(layout, point, frames)).map((offset, axis) => rest[axis] + offset);
  }

  /**
   * @param {Bones} bones
   * @param {Frames} frames
   * @returns {Deform}
   */
  #skin(bones, frames) {
    /** @type {number[][]} */
    const joints = [];
    return (point, rest) => {
      const sum = [0, 0, 0];
      for (let slot = 0; slot < bones.influences; slot++) {
        const [joint, weight] = pairs(texel(this.#textures.vatInfluences, ...placeIn(this.#manifest.layout, point, slot)));
        if (weight === 0) return slot === 0 ? rest : sum;
        transform((joints[joint] ??= this.#joint(bones, joint, frames)), rest).forEach((value, axis) => (sum[axis] += (value * weight) / 65535));
      }
      return sum;
    };
  }

  /**
   * @param {Bones} bones
   * @param {number} joint
   * @param {Frames} frames
   */
  #joint({ layout, texelsPerJoint, maxStretch, pivotRange }, joint, frames) {
    const isPacked = this.#manifest.position.format === 'exr15';
    /** @type {(part: number, frame: number) => number[]} */
    const stored = (part, frame) => {
      if (!isPacked) return this.#stored(...placeIn(layout, joint * texelsPerJoint + part, frame));
      const words = wordsOf(this.#textures.vatPositions, ...placeIn(layout, joint * texelsPerJoint + (part >> 1), frame));
      return words.map((word) => (part & 1 ? word & 32767 : word >> 15) / 32766);
    };
    /** @param {number} part */
    const blended = (part) => lerp(stored(part, frames.first), stored(part, frames.second), frames.blend);
    /** @param {number} part */
    const stretchIn = (part) => signed(blended(part)).map((value) => value * maxStretch);
    const [from, to] = [frames.first, frames.second].map((frame) => unit(signed(stored(1, frame))));
    const turn = compose(within(frames.range, blended(0)), mixRotations(from, to, frames.blend), [1, 1, 1]);
    const isUneven = texelsPerJoint > (isPacked ? 1 : 2);
    const [[x, y, z], [xy, yz, zx]] = isUneven ? [stretchIn(2), stretchIn(3)] : [new Array(3).fill(stretchIn(0)[3]), [0, 0, 0]];
    const pivot = within(pivotRange, stored(0, this.#manifest.frameCount));
    const stretch = [x, xy, zx, 0, xy, y, yz, 0, zx, yz, z, 0, 0, 0, 0, 1];
    return multiply(multiply(turn, stretch), [...IDENTITY.slice(0, 12), ...pivot.map((value) => -value), 1]);
  }

  /**
   * @param {Basis} basis
   * @param {Frames} frames
   * @returns {Deform}
   */
  #combine({ layout, vectorLayout }, { first, second, blend }) {
    const { vatPositions, vatVectors } = this.#textures;
    /** @type {(group: number, frame: number) => number[]} */
    const weightsAt = (group, frame) =>
      wordsOf(vatPositions, ...placeIn(layout, Math.floor(group / 3), frame)).map((word) => field(word, group % 3)).map((root) => root * Math.abs(root));
    /** @type {number[][]} */
    const blended = [];
    return (point, rest) => {
      const [column, row] = placeIn(this.#manifest.layout, point, 0);
      const [start, firstGroup, counts, scale] = texel(vatVectors, ...placeIn(vectorLayout, row, 0));
      const firstEntry = start + column * ((counts & 255) + ((counts >> 8) & 255) + (counts >> 16));
      const sum = [...rest];
      for (let j = 0; j < (counts & 255); j++) {
        const weights = (blended[firstGroup + j] ??= lerp(weightsAt(firstGroup + j, first), weightsAt(firstGroup + j, second), blend));
        wordsOf(vatVectors, ...placeIn(vectorLayout, firstEntry + j, 0)).forEach((word, channel) => {
          for (let axis = 0; axis < 3; axis++) sum[axis] += scale * weights[channel] * field(word, axis);
        });
      }
      return sum;
    };
  }

  /**
   * @param {Fluid} fluid
   * @param {Frames} frames
   * @returns {Deform}
   */
  #flow({ lookupLayout, pointLayout, positionLayout, indexBytes }, { first, blend, range }) {
    /** @param {number} entry */
    const halves = (entry) => pairs(texel(this.#textures.vatLookup, ...placeIn(lookupLayout, entry, 0)));
    /** @param {number} entry */
    const word = (entry) => halves(entry).reduce((high, low) => high * 65536 + low);
    const [start, corners, firstPoint] = [0, 1, 2].map((field) => word(3 * first + field));
    const carried = { first: 0, second: positionLayout.framesPerRow - 1, blend, range };
    const layout = { ...pointLayout, framesPerRow: 2 };
    return (corner) => {
      const index = corner >= corners ? 0 : indexBytes === 4 ? word(start + corner) : halves(start + (corner >> 1))[corner & 1];
      return within(range, this.#blended(layout, firstPoint + index, carried));
    };
  }

  /**
   * @param {Sprite} sprite
   * @param {Frames} frames
   * @param {ArrayLike<number>} cardAxes
   * @returns {Deform}
   */
  #particles({ facesCamera, maxScale, spacing }, frames, cardAxes) {
    const [{ layout }, { vatRotations }] = [this.#manifest, this.#textures];
    /** @param {number} slot */
    const turnOf = (slot) => {
      const [from, to] = [frames.first, frames.second].map((frame) => unit(signed(texel(vatRotations, ...placeIn(layout, slot, frame)))));
      return compose([0, 0, 0], mixRotations(from, to, frames.blend), [1, 1, 1]);
    };
    return (slot, [x, y, z]) => {
      const [stored, [column, row]] = [this.#blended(layout, slot, frames), placeIn(layout, slot, 0)];
      const shape = transform(facesCamera ? cardAxes : vatRotations ? turnOf(slot) : IDENTITY, [x - spacing * column, y - spacing * row, z]);
      return within(frames.range, stored).map((centre, axis) => centre + shape[axis] * stored[3] * maxScale);
    };
  }

  /**
   * @param {Layout} layout
   * @param {number} point
   * @param {Frames} frames
   */
  #blended(layout, point, { first, second, blend }) {
    return lerp(this.#stored(...placeIn(layout, point, first)), this.#stored(...placeIn(layout, point, second)), blend);
  }

  /** A texel of the position texture. @param {number} x @param {number} y */
  #stored(x, y) {
    const { vatPositions, vatPositionsLow } = this.#textures;
    const high = texel(vatPositions, x, y);
    if (this.#manifest.position.format === 'png11') {
      const [r, g, b, a] = high.map((share) => Math.round(share * 255));
      return [(8 * r + (a >> 5)) / 2048, (8 * g + ((a >> 2) & 7)) / 2048, (4 * b + (a & 3)) / 1024, 1];
    }
    return vatPositionsLow ? texel(vatPositionsLow, x, y).map((low, channel) => (high[channel] * 256 + low) / 257) : high;
  }
}

/**
 * @param {Layout} layout
 * @param {number} point
 * @param {number} frame
 * @returns {[number, number]}
 */
function placeIn({ columns, rowsPerFrame, framesPerRow }, point, frame) {
  return [(point % columns) + (frame % framesPerRow) * columns, Math.floor(point / columns) + Math.floor(frame / framesPerRow) * rowsPerFrame];
}

/** @param {Texels} texels @param {number} x @param {number} y */
function texel({ data, width }, x, y) {
  const at = 4 * (y * width + x);
  const values = [data[at], data[at + 1], data[at + 2], data[at + 3]];
  return data instanceof Uint8Array ? values.map((byte) => byte / 255) : data instanceof Uint16Array ? values.map(fromHalf) : values;
}

/** The whole numbers of 30 bits that a texel's floats carry. @param {Texels} texels @param {number} x @param {number} y */
export function wordsOf({ data, width }, x, y) {
  return Array.from(new Int32Array(data.buffer, data.byteOffset + 16 * (y * width + x), 4), (bits) => bits - 0x00800000);
}

/** @param {number} bits Of a finite half float. */
export function fromHalf(bits) {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  return (bits & 0x8000 ? -1 : 1) * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}

/** An 8-bit texel as two 16-bit numbers. @param {number[]} channels */
const pairs = ([r, g, b, a]) => [Math.round((r * 256 + g) * 255), Math.round((b * 256 + a) * 255)];
/** One of a word's three numbers, from -1 to 1. @param {number} word @param {number} index */
const field = (word, index) => (((word >> (10 * index)) & 1023) - 512) / 511;
/** @param {number[]} channels */
const signed = (channels) => channels.map((value) => 2 * value - 1);
/** @param {Box} box @param {number[]} shares */
const within = ({ min, max }, shares) => min.map((low, axis) => low + shares[axis] * (max[axis] - low));
/** @param {ArrayLike<number>} m @param {number[]} point */
const transform = (m, [x, y, z]) => [0, 1, 2].map((row) => m[row] * x + m[row + 4] * y + m[row + 8] * z + m[row + 12]);

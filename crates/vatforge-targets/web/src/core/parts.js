// Which of a package's parts an instance shows: a mask of four numbers, each with the bits of 24 parts.
import { partIndex } from './manifest.js';

/** @import { Manifest } from './manifest.js' */

export const MASK_SIZE = 4;
/** As many as a float32 holds exactly. */
const BITS = 24;

/**
 * A choice that each instance makes: its parts, or whether it holds a prop. The shader reads it as `vatMask`.
 * @typedef {{initial: readonly number[]}} Choice
 */

/** @type {Choice} */
export const PART_CHOICE = { initial: new Array(MASK_SIZE).fill(2 ** BITS - 1) };

/**
 * What a choice is for each of some instances, before any has made it.
 * @param {Choice} choice
 * @param {number} count
 */
export function initialValues({ initial }, count) {
  return new Float32Array(count * initial.length).map((_, i) => initial[i % initial.length]);
}

/**
 * The mask that shows these parts and no others.
 * @param {Manifest} manifest
 * @param {Iterable<string>} names
 */
export function maskOf(manifest, names) {
  if (typeof names === 'string') throw new TypeError(`give a list of parts, as [${JSON.stringify(names)}]`);
  /** @type {number[]} */
  const mask = new Array(MASK_SIZE).fill(0);
  for (const name of names) {
    const part = partIndex(manifest, name);
    mask[Math.floor(part / BITS)] |= 1 << part % BITS;
  }
  return mask;
}

/**
 * @param {ArrayLike<number>} mask
 * @param {number | null | undefined} part What is in no part is always shown.
 */
export function shows(mask, part) {
  return part == null || ((mask[Math.floor(part / BITS)] >> part % BITS) & 1) === 1;
}

/**
 * @param {Manifest} manifest
 * @param {ArrayLike<number>} mask
 */
export function partsIn({ parts }, mask) {
  return (parts ?? []).filter((_, part) => shows(mask, part)).map(({ name }) => name);
}

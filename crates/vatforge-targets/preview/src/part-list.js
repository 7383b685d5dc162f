// The checkboxes that choose the parts which are shown.
import { element, make } from './dom.js';

/** @import { Manifest } from '../../web/src/core/manifest.js' */

/** @param {Manifest} manifest */
export function listParts({ parts }) {
  const checkbox = (/** @type {string} */ value) => make('input', { type: 'checkbox', autocomplete: 'off', checked: true, value });
  element('parts').append(...(parts ?? []).map(({ name }) => make('label', {}, checkbox(name), name)));
  element('part-choice').hidden = !parts?.length;
}

export function tickedParts() {
  return [...element('parts').querySelectorAll('input')].filter(({ checked }) => checked).map(({ value }) => value);
}

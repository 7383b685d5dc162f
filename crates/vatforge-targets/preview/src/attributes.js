// Colours the model by one of its baked attributes.
import { choice, element, input, make, rounded } from './dom.js';

/** @import { Attributes, Manifest } from '../../web/src/core/manifest.js' */

/** @param {Manifest} manifest */
export function listAttributes({ attributes }) {
  element('values-choice').hidden = !attributes;
  element('attribute').append(...(attributes?.list ?? []).map((entry, i) => {
    const name = entry.components > 1 ? `Length of ${entry.name}` : entry.name;
    return make('option', { value: String(i) }, `${name} · ${rangeOf(entry).map(rounded).join(' to ')}`);
  }));
}

/**
 * Shows the list while it applies, and gives the uniforms for the attribute that is chosen.
 * @param {Manifest} manifest
 * @returns {Record<string, number[]>}
 */
export function chosenAttribute({ attributes }) {
  element('attribute').hidden = choice('shading') !== 'values';
  if (!attributes) return {};
  const index = Number(input('attribute').value);
  const first = attributes.list.slice(0, index).reduce((sum, { components }) => sum + components, 0);
  const entry = attributes.list[index];
  return { valueChannels: [0, 1, 2, 3].map((channel) => Number(channel >= first && channel < first + entry.components)), valueRange: rangeOf(entry) };
}

/** A vector is shown by its length. @param {Attributes['list'][number]} entry */
function rangeOf({ components, min, max }) {
  return components > 1 ? [0, Math.max(-min, max)] : [min, max];
}

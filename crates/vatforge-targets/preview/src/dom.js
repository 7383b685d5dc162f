// Small helpers for the page. Text only ever goes in as text, since names come from users' files.

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (element(id));
/** @param {string} id */
export const canvas = (id) => /** @type {HTMLCanvasElement} */ (element(id));
/** The value of a group of radio buttons. @param {string} id */
export const choice = (id) => /** @type {HTMLInputElement} */ (element(id).querySelector(':checked')).value;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Shows or hides a checkbox with its label.
 * @param {string} id
 * @param {boolean} shown
 */
export function showSwitch(id, shown) {
  /** @type {HTMLElement} */ (element(id).parentElement).hidden = !shown;
}

export const prefersStillness = () => matchMedia('(prefers-reduced-motion: reduce)').matches;

/** @param {number} value */
export const number = (value) => value.toLocaleString('en-US');
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
/** Three significant digits. @param {number} value */
export const rounded = (value) => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
/** @param {number} metres */
export const length = (metres) => (metres < 0.1 ? `${rounded(Number((metres * 1000).toFixed(6)))} mm` : `${rounded(metres)} m`);
/** @param {number} count */
export const bytes = (count) => (count < 2 ** 20 ? `${rounded(count / 1024)} KiB` : `${rounded(count / 2 ** 20)} MiB`);

// The list of clips, with each one's worst error, and its filter.
import { counted, element, input, length, make, rounded } from './dom.js';
import { peakOf } from './payload.js';

/** @import { Clip } from '../../web/src/core/manifest.js' */
/** @import { Bake, ClipErrors, Metrics } from './payload.js' */

/** @param {Bake} bake */
export function showClips({ manifest: { clips }, errors, report: { metrics } }) {
  const rows = clips.map((clip, index) => clipRow(clip, index));
  errors?.forEach((own, index) => rows[index].append(errorFigure(own, metrics)));
  element('clips').append(...rows);
  element('filter').hidden = clips.length < 2;
  element('filter').addEventListener('input', () => {
    const wanted = input('filter').value.trim().toLowerCase();
    rows.forEach((row, index) => (row.hidden = !clips[index].name.toLowerCase().includes(wanted)));
    element('no-clips').hidden = rows.some((row) => !row.hidden);
  });
}

/**
 * Selects a clip as a click on it would, and brings it into view within the list.
 * @param {number} index
 */
export function selectClip(index) {
  const list = element('clips');
  const row = /** @type {HTMLElement} */ (list.children[index]);
  if (row.hidden) {
    input('filter').value = '';
    element('filter').dispatchEvent(new Event('input'));
  }
  row.querySelector('input')?.click();
  // `scrollIntoView` would also scroll a narrow page away from the model.
  list.scrollTop += row.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 2;
}

/**
 * @param {Clip} clip
 * @param {number} index
 */
function clipRow({ name, duration, loop, interpolate, speed, jumps }, index) {
  const traits = [
    speed && speed > 1e-3 && `${rounded(speed)} m/s`,
    !interpolate && 'stepped',
    jumps?.length && counted(jumps.length, 'jump'),
    `${duration.toFixed(2)} s`,
    loop ? 'loop' : 'once',
  ];
  const radio = make('input', { type: 'radio', name: 'clips', value: String(index), checked: index === 0, autocomplete: 'off' });
  return make('label', { className: 'spread' }, radio, make('span', {}, name), make('small', {}, traits.filter(Boolean).join(' · ')));
}

/**
 * @param {ClipErrors} errors
 * @param {Metrics} metrics
 */
function errorFigure({ onFrames, betweenFrames }, { errorLimit = Infinity, errorLimitBetweenFrames = Infinity }) {
  const [on, between] = [onFrames, betweenFrames].map(peakOf);
  const isOver = on > errorLimit || between > errorLimitBetweenFrames;
  const title = `${length(on)} on frames and ${length(between)} between them${isOver ? ', which is over a limit' : ''}`;
  return make('b', { className: isOver ? 'over' : '', title }, length(Math.max(on, between)));
}

// The strip under the viewport: frames, events and the plot of error over time.
import { framesAt } from '../../web/src/core/time.js';
import { element, input, length, make } from './dom.js';
import { peakOf } from './payload.js';
import { clamp } from './space.js';

/** @import { Clip } from '../../web/src/core/manifest.js' */
/** @import { ClipErrors } from './payload.js' */

const MAX_TICKS = 120;
/** The plot's scale is logarithmic: errors between frames are often a hundred times those on them. */
const MAX_DECADES = 4;

/**
 * @param {Clip} clip
 * @param {ClipErrors | undefined} errors
 * @param {number | null} limit
 */
export function showClip(clip, errors, limit) {
  const spans = Math.max(clip.frameCount - 1, 1);
  const every = Math.ceil(spans / MAX_TICKS);
  const ticks = Array.from({ length: Math.ceil(spans / every) - 1 }, (_, i) => `M${((i + 1) * every) / spans} 1v-${errors ? 0.08 : 0.4}`);
  element('plot').replaceChildren(path('', ticks.join('')));
  const events = (clip.events ?? []).map(({ name, time }) => mark('event', name, 'left', time / (clip.duration || 1)));
  element('marks').replaceChildren(...events);
  element('errors').hidden = !errors;
  input('scrub').max = String(clip.duration);
  if (errors) plot(errors, spans, limit);
}

/**
 * @param {Clip} clip
 * @param {ClipErrors | undefined} errors
 * @param {number} time
 */
export function showTime(clip, errors, time) {
  const { frame, blend } = framesAt(clip, time);
  input('scrub').value = String(time);
  element('clock').textContent = `${time.toFixed(2)} / ${clip.duration.toFixed(2)} s · frame ${(frame + blend).toFixed(1)}`;
  /** @param {number | undefined} metres */
  const figure = (metres) => (metres === undefined ? '–' : length(metres));
  element('error-on').textContent = figure(errors?.onFrames.worst[frame]);
  element('error-between').textContent = figure(errors?.betweenFrames.worst[frame]);
}

/**
 * When the clip is furthest from its source.
 * @param {Clip} clip
 * @param {ClipErrors} errors
 */
export function worstTime({ frameCount, duration }, { onFrames, betweenFrames }) {
  const [errors, lead] = peakOf(betweenFrames) > peakOf(onFrames) ? [betweenFrames, 0.5] : [onFrames, 0];
  return ((errors.worst.indexOf(peakOf(errors)) + lead) / Math.max(frameCount - 1, 1)) * duration;
}

/**
 * @param {ClipErrors} errors
 * @param {number} spans The number of steps between frames.
 * @param {number | null} limit
 */
function plot({ onFrames, betweenFrames }, spans, limit) {
  const values = [...onFrames.worst, ...betweenFrames.worst, limit ?? 0].filter((value) => value > 0);
  const top = Math.log10(values.reduce((a, b) => Math.max(a, b), 1e-6)) + 0.25;
  const bottom = clamp(Math.log10(values.reduce((a, b) => Math.min(a, b), 10 ** top)) - 0.4, top - MAX_DECADES, top - 1.5);
  /** @param {number} metres */
  const y = (metres) => Math.min((top - Math.log10(metres)) / (top - bottom), 0.98);
  /** @type {(name: string, metres: number, text: string) => void} */
  const rule = (name, metres, text) => {
    element('plot').append(path(name, `M0 ${y(metres)}h1`));
    element('marks').append(mark(name, text, 'top', Math.min(y(metres), 0.85)));
  };
  for (let decade = Math.floor(top); y(10 ** decade) < 0.86; decade--) rule('', 10 ** decade, length(10 ** decade));
  if (limit) rule('limit', limit, `limit on frames ${length(limit)}`);
  /** @type {(worst: number[], lead: number) => string} */
  const curve = (worst, lead) => worst.map((metres, i) => `${i ? 'L' : 'M'}${(i + lead) / spans} ${y(metres)}h0`).join('');
  element('plot').append(path('on-frames', curve(onFrames.worst, 0)), path('between-frames', curve(betweenFrames.worst, 0.5)));
}

/** @param {string} name @param {string} outline */
function path(name, outline) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', 'path');
  made.setAttribute('class', name);
  made.setAttribute('d', outline);
  return made;
}

/** @param {string} className @param {string} text @param {'left' | 'top'} side @param {number} share */
function mark(className, text, side, share) {
  const made = make('span', { className, title: text }, text);
  made.style[side] = `${100 * share}%`;
  return made;
}

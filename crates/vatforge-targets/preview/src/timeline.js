// The strip under the viewport: frames, events, jumps and the plot of error over time.
import { MARGIN, placeOf } from '../../web/src/core/time.js';
import { element, input, length, make } from './dom.js';
import { peakOf } from './payload.js';
import { clamp } from './space.js';

/** @import { Clip } from '../../web/src/core/manifest.js' */
/** @import { ClipErrors, Metrics } from './payload.js' */

const MAX_TICKS = 120;
/** The plot's scale is logarithmic: errors between frames are often a hundred times those on them. */
const MAX_DECADES = 4;

/**
 * @param {Clip} clip
 * @param {ClipErrors | undefined} errors
 * @param {Metrics} metrics
 */
export function showClip(clip, errors, metrics) {
  const spans = Math.max(clip.frameCount - 1, 1);
  const every = Math.ceil(spans / MAX_TICKS);
  const ticks = Array.from({ length: Math.ceil(spans / every) - 1 }, (_, i) => `M${((i + 1) * every) / spans} 1v-${errors ? 0.08 : 0.4}`);
  element('plot').replaceChildren(path('', ticks.join('')));
  const events = (clip.events ?? []).map(({ name, time }) => mark('event', name, 'left', time / (clip.duration || 1)));
  element('marks').replaceChildren(...events);
  element('errors').hidden = !errors;
  input('scrub').max = String(clip.duration);
  if (errors) plot(errors, spans, metrics);
  if (clip.jumps?.length) showJumps(clip.jumps.map((time) => time / clip.duration));
}

/** @param {number[]} shares Of the clip's duration. */
function showJumps(shares) {
  element('plot').append(path('jumps', shares.map((share) => `M${share} 0v1`).join('')));
  // One label says what the lines are. It goes on the side of the first that has more room.
  const [first] = shares;
  element('marks').append(first < 0.5 ? mark('jumps', 'jump', 'left', first) : mark('jumps', 'jump', 'right', 1 - first));
}

/**
 * @param {Clip} clip
 * @param {ClipErrors | undefined} errors
 * @param {number} time
 */
export function showTime(clip, errors, time) {
  const place = placeOf(clip, time);
  const frame = Math.floor(place + MARGIN);
  input('scrub').value = String(time);
  element('clock').textContent = `${time.toFixed(2)} / ${clip.duration.toFixed(2)} s · frame ${(clip.interpolate ? place : frame).toFixed(1)}`;
  /** @param {number | undefined} metres */
  const figure = (metres) => (metres === undefined ? '–' : length(metres));
  element('error-on').textContent = figure(errors?.onFrames.worst[frame]);
  element('error-between').textContent = figure(errors?.betweenFrames.worst[frame]);
}

/**
 * The frame on which the clip is furthest from its source, or the middle of the gap in which it is.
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
 * @param {Metrics} metrics
 */
function plot({ onFrames, betweenFrames }, spans, { errorLimit, errorLimitBetweenFrames }) {
  const limits = [errorLimit ?? 0, errorLimitBetweenFrames ?? 0].filter((value) => value > 0);
  const values = [...onFrames.worst, ...betweenFrames.worst, ...limits].filter((value) => value > 0);
  const top = Math.log10(values.reduce((a, b) => Math.max(a, b), 1e-6)) + 0.25;
  const lowest = clamp(Math.log10(values.reduce((a, b) => Math.min(a, b), 10 ** top)) - 0.4, top - MAX_DECADES, top - 1.5);
  // A limit stays clear of the floor, so that a curve under it is seen to be under it.
  const bottom = Math.min(lowest, ...limits.map((limit) => Math.log10(limit) - 0.4));
  /** @param {number} metres */
  const y = (metres) => Math.min((top - Math.log10(metres)) / (top - bottom), 0.98);
  /** @type {(name: string, metres: number, text: string) => void} */
  const rule = (name, metres, text) => {
    element('plot').append(path(name, `M0 ${y(metres)}h1`));
    element('marks').append(mark(name, text, 'top', Math.min(y(metres), 0.85)));
  };
  const decadesPerRule = Math.ceil((top - bottom) / (MAX_DECADES + 2));
  for (let decade = Math.floor(top); y(10 ** decade) < 0.86; decade -= decadesPerRule) rule('', 10 ** decade, length(10 ** decade));
  if (errorLimit) rule('limit on-frames', errorLimit, `limit on frames ${length(errorLimit)}`);
  if (errorLimitBetweenFrames) rule('limit between-frames', errorLimitBetweenFrames, `limit between ${length(errorLimitBetweenFrames)}`);
  const points = onFrames.worst.map((metres, i) => `${i ? 'L' : 'M'}${i / spans} ${y(metres)}h0`);
  // Each value is the worst at any instant of its gap, so it is drawn across the whole gap.
  const steps = betweenFrames.worst.map((metres, i) => `${i ? 'L' : 'M'}${i / spans} ${y(metres)}h${1 / spans}`);
  element('plot').append(path('curve on-frames', points.join('')), path('curve between-frames', steps.join('')));
}

/** @param {string} name @param {string} outline */
function path(name, outline) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', 'path');
  made.setAttribute('class', name);
  made.setAttribute('d', outline);
  return made;
}

/** @param {string} className @param {string} text @param {'left' | 'right' | 'top'} side @param {number} share */
function mark(className, text, side, share) {
  const made = make('span', { className, title: text }, text);
  made.style[side] = `${100 * share}%`;
  return made;
}

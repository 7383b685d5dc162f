// What the check found. It needs nothing of the manifest or the GPU, so that a package that cannot play still says why.
import { element, make, number } from './dom.js';

/** @import { Finding, Payload, Report } from './payload.js' */

const SEVERITIES = ['error', 'warning', 'note'];
/** A name as messages quote it, which for a long one is only its start. */
const QUOTED = /("(?:[^"\\]|\\.)*"(?:\.{3})?)/;

/** @param {Payload} payload */
export function showFindings({ report, errors, quotedClips }) {
  element('finding-count').textContent = String(report.findings.length);
  const sorted = [...report.findings].sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const cards = sorted.map((finding) => findingCard(finding, quotedClips));
  element('findings').append(...(cards.length ? cards : [make('p', {}, 'The checks found nothing.')]));
  if (!errors) element('findings').append(make('p', { className: 'hint' }, 'Not compared with its source. Add --source FILE for the error heat map and plot.'));
  if (report.export) showExportVerdict(report);
}

/**
 * Calls back when the name of a clip in a finding is clicked.
 * @param {(clip: number) => void} follow
 */
export function listenToClipLinks(follow) {
  for (const link of element('findings').querySelectorAll('a')) {
    link.addEventListener('click', (event) => {
      event.preventDefault();
      follow(Number(link.dataset.clip));
    });
  }
}

/**
 * The half-float switch can only try the conversion, whose UVs are not the export's.
 * @param {Report} report
 */
function showExportVerdict({ findings }) {
  const fault = findings.find(({ rule, count }) => rule === 'uv-half-precision' && count > 0);
  const textContent = fault ? `In this export, ${fault.message}.` : 'The check found no fault in this export’s own UVs.';
  Object.assign(element('half-export'), { hidden: false, className: fault ? 'broken' : 'safe', textContent });
}

/**
 * @param {Finding} finding
 * @param {string[]} quotedClips
 */
function findingCard({ rule, severity, count, message, fix }, quotedClips) {
  const tag = count > 1 ? `${severity} × ${number(count)}` : severity;
  const heading = make('p', { className: 'spread' }, make('b', {}, rule), make('span', {}, tag));
  // A finding that counts nothing only says that all is well.
  const remedy = fix && count > 0 ? [make('p', { className: 'fix' }, ...withLinks(`Fix: ${fix}`, quotedClips))] : [];
  return make('article', { className: `finding ${severity}` }, heading, make('p', {}, ...withLinks(message, quotedClips)), ...remedy);
}

/**
 * @param {string} text
 * @param {string[]} quotedClips
 */
function withLinks(text, quotedClips) {
  return text.split(QUOTED).map((piece) => {
    const clip = quotedClips.indexOf(piece);
    if (clip < 0) return piece;
    const link = make('a', { href: '#', title: 'Show this clip' }, piece);
    link.dataset.clip = String(clip);
    return link;
  });
}

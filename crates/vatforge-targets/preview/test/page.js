// Opens previews from files in headless Chromium, and reads back what they draw.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { folder, read, vatforge, write } from '../../web/test/support/bakes.js';
import { keepPicture, openBrowser } from '../../web/test/support/browser.js';

export const { page } = await openBrowser();
export const fetched = [];
page.on('request', (request) => request.url().startsWith('data:') || request.isNavigationRequest() || fetched.push(request.url()));
await page.setViewportSize({ width: 830, height: 460 });
// The page then starts paused and draws only when something changes.
await page.emulateMedia({ reducedMotion: 'reduce' });
await page.addInitScript(() => {
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, options) {
    return getContext.call(this, kind, { ...options, preserveDrawingBuffer: true });
  };
  const { drawElementsInstanced } = WebGL2RenderingContext.prototype;
  globalThis.draws = [];
  WebGL2RenderingContext.prototype.drawElementsInstanced = function (...args) {
    globalThis.draws.push(args[4]);
    drawElementsInstanced.apply(this, args);
  };
});

let pages = 0;

/** Returns the text of a preview. */
export function preview(input, ...flags) {
  vatforge('preview', input, '-o', 'preview.html', '--fail-on', 'never', ...flags);
  return String(read('preview.html'));
}

/** Returns the page's state: ready or failed. */
export async function show(html) {
  const file = `page-${pages++}.html`;
  write(file, html);
  await page.goto(pathToFileURL(join(folder, file)).href);
  return state();
}

export async function state() {
  await page.waitForSelector('body:not([data-state=loading])');
  return page.getAttribute('body', 'data-state');
}

export const open = (input, ...flags) => show(preview(input, ...flags));

/** A preview's text, with a change to what the check put into it. */
export function withPayload(html, change) {
  return html.replace(/(?<=id="payload">)[^<]*/, (json) => {
    const payload = JSON.parse(json);
    change(payload);
    return JSON.stringify(payload).replaceAll('<', '\\u003c');
  });
}

/** Keeps a picture of the whole window, when PICTURES is set. */
export async function screenshot(label) {
  if (process.env.PICTURES) keepPicture(`page ${label}`, `,${(await page.screenshot()).toString('base64')}`);
}

export const choose = (group, label) => page.locator(`#${group} label`, { hasText: label }).click();
export const text = async (id) => (await settle(), page.innerText(`#${id}`));
export const scrub = (time) => page.fill('#scrub', String(time));

const settle = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** The RGBA bytes of one of the two canvases. */
export async function picture(label, id = 'view') {
  await settle();
  const { url, pixels } = await page.evaluate((id) => {
    const shown = document.getElementById(id);
    const pen = new OffscreenCanvas(shown.width, shown.height).getContext('2d');
    pen.drawImage(shown, 0, 0);
    const { data } = pen.getImageData(0, 0, shown.width, shown.height);
    return { url: shown.toDataURL(), pixels: new Uint8Array(data.buffer) };
  }, id);
  keepPicture(`preview ${label}`, url);
  return pixels;
}

/** How many pixels are plainly different. */
export function difference(a, b) {
  let count = 0;
  for (let i = 0; i < a.length; i += 4) count += [0, 1, 2, 3].some((channel) => Math.abs(a[i + channel] - b[i + channel]) > 24);
  return count;
}

/** Does something, and requires the picture to change. */
export async function changes(label, action, id = 'view') {
  const before = await picture(`before ${label}`, id);
  await action();
  const changed = difference(before, await picture(label, id));
  assert.ok(changed > 40, `${label} changed ${changed} pixels`);
}

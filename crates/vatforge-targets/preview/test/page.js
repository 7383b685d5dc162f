// Opens previews from files in headless Chromium, and reads back what they draw.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { folder, vatforge } from '../../web/test/support/bakes.js';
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

/** Returns the page's state: ready or failed. */
export async function open(input, ...flags) {
  const file = `page-${pages++}.html`;
  vatforge('preview', input, '-o', file, '--fail-on', 'never', ...flags);
  await page.goto(pathToFileURL(join(folder, file)).href);
  await page.waitForSelector('body:not([data-state=loading])');
  return page.getAttribute('body', 'data-state');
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

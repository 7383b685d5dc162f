// Builds examples/react with Vite, in development mode, where StrictMode runs each effect's clean-up once at the start.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';
import { bake, folder, read, write } from './support/bakes.js';
import { keepPicture, openBrowser } from './support/browser.js';

const here = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const { page, origin } = await openBrowser();

/** Runs in the page: draws one frame, and gives the share of the canvas that it covers. */
function drawFrame() {
  for (const callback of globalThis.waiting.splice(0)) callback(performance.now());
  const canvas = document.querySelector('canvas');
  const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
  pen.drawImage(canvas, 0, 0);
  const { data } = pen.getImageData(0, 0, canvas.width, canvas.height);
  return { covered: data.filter((alpha, i) => i % 4 === 3 && alpha > 0).length / (data.length / 4), url: canvas.toDataURL() };
}

test('under StrictMode, a crowd that an effect disposed is drawn, and a click picks an instance', async () => {
  cpSync(here('examples/react'), join(folder, 'app'), { recursive: true });
  bake('app/public', '--target', 'web', '--clip', 'Walk', '--clip', 'Wave');
  symlinkSync(here('node_modules'), join(folder, 'node_modules'));
  mkdirSync(join(folder, 'app/node_modules'));
  symlinkSync(here(''), join(folder, 'app/node_modules/vatforge'));
  const spy = `for (const name of ['dispose', 'play']) {
    const method = VatCrowd.prototype[name];
    VatCrowd.prototype[name] = function (...args) { (globalThis.calls ??= []).push([name, ...args.slice(0, 2)].join(' ')); return method.apply(this, args); };
  }`;
  write('app/main.jsx', read('app/main.jsx') + spy);
  process.env.NODE_ENV = 'development';
  await build({ root: join(folder, 'app'), base: './', mode: 'development', logLevel: 'error', build: { minify: false, reportCompressedSize: false } });

  // Frames are run by hand, since software rendering cannot keep up with a browser's.
  await page.addInitScript(() => {
    globalThis.waiting = [];
    globalThis.requestAnimationFrame = (callback) => globalThis.waiting.push(callback);
  });
  await page.goto(`${origin}/app/dist/index.html`);
  await page.waitForFunction(() => globalThis.calls?.includes('dispose'), null, { polling: 50, timeout: 30_000 });
  const { covered, url } = await page.evaluate(drawFrame);
  keepPicture('react', url);
  assert.ok(covered > 0.05, `the crowd covers ${covered} of the picture`);
  await page.mouse.click(240, 135);
  assert.equal(await page.evaluate(() => globalThis.calls.at(-1)), 'play 1 Wave');
});

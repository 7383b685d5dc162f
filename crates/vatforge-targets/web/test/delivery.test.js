// The two ways that users get the player: from `--target web`, and packed for npm.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { bake, folder, read, triangleCount, write } from './support/bakes.js';
import { keepPicture, openBrowser, serveThreeLocally } from './support/browser.js';

const here = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const NAME = "scout #1 & 'co' é";
const { page, origin } = await openBrowser();
bake('site', '--target', 'web', '--clip', 'Walk', '--name', NAME);
symlinkSync(here('node_modules'), join(folder, 'node_modules'));

const npm = (cwd, ...args) => execFileSync('npm', [...args, '--offline', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd, encoding: 'utf8' });

/** Installs the player in a new project outside the checkout, type-checks test/consumer.ts there, bundles it and runs it. */
async function assertUsable(name, dependency, ...typeFlags) {
  const project = join(folder, name);
  mkdirSync(project);
  write(`${name}/package.json`, '{"private": true}');
  npm(project, 'install', dependency);
  copyFileSync(here('test/consumer.ts'), join(project, 'main.mts'));
  const options = ['--noEmit', '--strict', '--skipLibCheck', '--target', 'es2022', '--module', 'nodenext', ...typeFlags];
  const { stdout, status } = spawnSync(process.execPath, [here('node_modules/typescript/bin/tsc'), ...options, 'main.mts'], { cwd: project, encoding: 'utf8' });
  assert.equal(status, 0, stdout);
  buildSync({ entryPoints: [join(project, 'main.mts')], bundle: true, splitting: true, minify: true, format: 'esm', outdir: project, logLevel: 'error' });
  write(`${name}/index.html`, '<!doctype html>');
  await page.goto(`${origin}/${name}/index.html`);
  const triangles = await page.evaluate(async ([main, url]) => (await import(main)).three(url), [`/${name}/main.js`, `/site/${encodeURIComponent(NAME)}.vat.json`]);
  assert.equal(triangles, 10 * triangleCount(`site/${NAME}_mesh.glb`));
}

test('--target web writes every module, as it is here', () => {
  const modules = (root) => readdirSync(root, { recursive: true }).filter((path) => path.endsWith('.js')).sort();
  assert.deepEqual(modules(join(folder, 'site/vatforge-web/src')), modules(here('src')));
  for (const path of modules(here('src'))) assert.equal(String(read(`site/vatforge-web/src/${path}`)), readFileSync(here(`src/${path}`), 'utf8'), path);
});

test('the example page plays, whatever the package is called', async () => {
  await serveThreeLocally(page);
  // Frames are run by hand, since software rendering cannot keep up with a browser's.
  await page.addInitScript(() => (globalThis.requestAnimationFrame = (callback) => (globalThis.nextFrame = callback)));
  await page.goto(`${origin}/site/${encodeURIComponent(NAME)}_three.html`);
  await page.waitForFunction(() => globalThis.nextFrame, null, { polling: 50 });
  const [first, later] = await page.evaluate(() => [0, 300].map((now) => (globalThis.nextFrame(now), document.querySelector('canvas').toDataURL())));
  assert.equal(await page.textContent('p'), '64 instances');
  assert.notEqual(first, later);
  keepPicture('example', later);
});

test('the written copy installs and plays, and gives TypeScript its types through allowJs', () => assertUsable('linked', '../site/vatforge-web', '--allowJs'));

test('the packed package installs and plays, with its declarations', async () => {
  const [{ filename }] = JSON.parse(npm(here(''), 'pack', '--json', '--pack-destination', folder));
  await assertUsable('packed', `../${filename}`);
  assert.match(String(read('packed/node_modules/vatforge/LICENSE')), /MIT/);
});

// Headless Chromium on a local server of the bakes. It can reach nothing else.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, extname, join } from 'node:path';
import { after, afterEach } from 'node:test';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { chromium } from 'playwright-core';
import { folder, read, write } from './bakes.js';

const WEBGPU_FLAGS = ['--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader', '--enable-features=Vulkan', '--use-vulkan=swiftshader'];
const TYPES = { '.html': 'text/html', '.js': 'text/javascript' };

function findChromium() {
  const candidates = process.env.PATH.split(delimiter).flatMap((dir) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(dir, name)));
  return process.env.CHROMIUM ?? candidates.find(existsSync) ?? assert.fail('put chromium on PATH, or set CHROMIUM');
}

function answer(request, response, requests) {
  const path = decodeURIComponent(new URL(request.url, 'http://localhost').pathname);
  if (path === '/favicon.ico') return response.writeHead(204).end();
  requests.push(request);
  if (!existsSync(join(folder, path))) return response.writeHead(404).end();
  const bytes = read(path);
  const range = /^bytes=(\d+)-(\d+)$/.exec(request.headers.range ?? '');
  if (!range || request.url.endsWith('?whole')) return response.writeHead(200, { 'content-type': TYPES[extname(path)] ?? 'application/octet-stream' }).end(bytes);
  const part = bytes.subarray(Number(range[1]), Number(range[2]) + 1);
  response.writeHead(206, { 'content-range': `bytes ${range[1]}-${Number(range[1]) + part.length - 1}/${bytes.length}` }).end(part);
}

/** An empty page. An error in it, a shader's or WebGL's included, fails the test that caused it. */
export async function openBrowser(flags = []) {
  const requests = [];
  const server = createServer((request, response) => answer(request, response, requests));
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', ...flags],
  });
  after(async () => {
    await browser.close();
    server.close();
  });
  const page = await browser.newPage({ viewport: { width: 480, height: 270 } });
  page.setDefaultTimeout(120_000);
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => {
    const text = message.text();
    if ((message.type() === 'error' && !text.includes('status of 404')) || /INVALID_|\[Invalid |While (calling|validating)/.test(text)) problems.push(text);
  });
  afterEach(() => assert.deepEqual(problems.splice(0), []));
  return { page, requests, origin: `http://127.0.0.1:${server.address().port}` };
}

/** Answers a page's requests for three.js, at the version that is installed here, in place of the CDN. */
export async function serveThreeLocally(page) {
  const inPackage = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
  const { three } = JSON.parse(readFileSync(inPackage('package.json'))).devDependencies;
  const cdn = `https://cdn.jsdelivr.net/npm/three@${three}/`;
  await page.route(`${cdn}**`, (route) => route.fulfill({ path: inPackage(`node_modules/three/${route.request().url().slice(cdn.length)}`) }));
}

/** Set PICTURES to a folder to keep what the tests draw. */
export function keepPicture(label, dataUrl) {
  if (!process.env.PICTURES) return;
  mkdirSync(process.env.PICTURES, { recursive: true });
  writeFileSync(join(process.env.PICTURES, `${label.replace(/\W+/g, '-')}.png`), dataUrl.split(',')[1], 'base64');
}

/**
 * A page in which the exports of test/page/NAME.js are the global `stage`.
 * A back end of `webgpu` or `webgl` picks the engine's WebGPU renderer, and what that then runs on.
 */
export async function openStage(name, backend = '') {
  const opened = await openBrowser(backend === 'webgpu' ? WEBGPU_FLAGS : []);
  const entry = fileURLToPath(new URL(`../page/${name}.js`, import.meta.url));
  const define = { BACKEND: JSON.stringify(backend) };
  buildSync({ entryPoints: [entry], bundle: true, splitting: true, format: 'esm', define, outdir: join(folder, `stage${backend}`), logLevel: 'error' });
  write('stage.html', '<!doctype html>');
  await opened.page.exposeFunction('keepPicture', (label, url) => keepPicture(`${label} ${backend}`.trim(), url));
  await opened.page.goto(`${opened.origin}/stage.html`);
  await opened.page.evaluate(async (url) => void (globalThis.stage = await import(url)), `/stage${backend}/${name}.js`);
  return opened;
}

/** `share` is of the pixels that the model changes, so an empty picture cannot pass. */
export function assertAlike({ covered, share }, limit = 0.01) {
  assert.ok(covered > 500, `the model covers only ${covered} pixels`);
  assert.ok(share <= limit, `${(share * 100).toFixed(2)}% of ${covered} pixels differ`);
}

export function assertUnlike({ share }, least = 0.05) {
  assert.ok(share >= least, `only ${(share * 100).toFixed(2)}% of pixels differ, so the comparison proves little`);
}

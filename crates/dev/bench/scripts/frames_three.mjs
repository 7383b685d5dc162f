// Times frames of a crowd in three.js, in headless Chromium on its software renderer, and prints them as JSON.
// Usage: node frames_three.mjs FOLDER, where FOLDER has plan.json and the files that it names.
/* global console, process, URL */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const folder = process.argv[2];
const web = fileURLToPath(new URL('../../../vatforge-targets/web/', import.meta.url));
const { chromium } = createRequire(web)('playwright-core');
const IMPORTS = { three: '/three/build/three.module.js', 'three/addons/': '/three/examples/jsm/' };

function fileFor(path) {
  if (path === '/page.js') return fileURLToPath(new URL('frames_page.js', import.meta.url));
  return path.startsWith('/three/') ? join(web, 'node_modules', path) : join(folder, path);
}

const onPath = process.env.PATH.split(delimiter).map((dir) => join(dir, 'chromium')).find(existsSync);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath, args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader'] });
try {
  const page = await browser.newPage();
  // Every request is answered from a file, so there is no server.
  await page.route('**/*', (route) => {
    const path = decodeURIComponent(new URL(route.request().url()).pathname);
    if (path !== '/') return route.fulfill({ path: fileFor(path) });
    return route.fulfill({ contentType: 'text/html', body: `<link rel="icon" href="data:,"><script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>` });
  });
  const errors = [];
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  await page.goto('http://localhost/');
  const plan = JSON.parse(readFileSync(join(folder, 'plan.json')));
  const { pictures, ...result } = await page.evaluate(async (plan) => (await import('/page.js')).race(plan), plan);
  if (errors.length > 0) throw new Error(errors.join('\n'));
  for (const [name, url] of Object.entries(pictures)) writeFileSync(join(folder, `${name}.png`), url.split(',')[1], 'base64');
  console.log(JSON.stringify(result));
} finally {
  await browser.close();
}

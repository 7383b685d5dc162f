// Runs the commands and the page that docs/tutorial.md shows, and looks at the picture.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, test } from 'node:test';
import { binary, folder, read, repository, write } from './support/bakes.js';
import { keepPicture, openBrowser, serveThreeLocally } from './support/browser.js';

const tutorial = readFileSync(join(repository, 'docs/tutorial.md'), 'utf8');
const blocks = (language) => [...tutorial.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map((match) => match[1]);
const { page } = await openBrowser();

/** Every block of commands but the last, which is the server's. */
function runCommands() {
  cpSync(join(repository, 'testdata/tutorial'), join(folder, 'testdata/tutorial'), { recursive: true });
  mkdirSync(join(folder, 'bin'));
  symlinkSync(binary, join(folder, 'bin/vatforge'));
  const env = { ...process.env, PATH: join(folder, 'bin') + delimiter + process.env.PATH };
  return execFileSync('bash', ['-ec', blocks('sh').slice(0, -1).join('')], { cwd: folder, env, encoding: 'utf8' });
}

/** Starts the tutorial's server on any free port, and gives its address. */
async function startServer() {
  const command = blocks('sh').at(-1).replace(' 8000 ', ' 0 ');
  const server = spawn('bash', ['-c', `exec ${command}`], { cwd: folder, env: { ...process.env, PYTHONUNBUFFERED: '1' }, stdio: ['ignore', 'pipe', 'ignore'] });
  after(() => server.kill());
  const [greeting] = await once(server.stdout, 'data');
  return `http://127.0.0.1:${/port (\d+)/.exec(greeting)[1]}/`;
}

/** Runs in the page. Frames are run by hand, since software rendering cannot keep up with a browser's. */
function takeOverFrames() {
  globalThis.requestAnimationFrame = (callback) => (globalThis.nextFrame = callback);
  const { drawElementsInstanced } = WebGL2RenderingContext.prototype;
  WebGL2RenderingContext.prototype.drawElementsInstanced = function (...args) {
    globalThis.draws.push(args[4]);
    drawElementsInstanced.apply(this, args);
  };
}

/** Runs in the page: draws one frame, and counts its pixels by the colours of the page's coats and of the ranger's skin. */
function drawFrame(now) {
  globalThis.draws = [];
  globalThis.nextFrame(now);
  const canvas = document.querySelector('canvas');
  const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
  pen.drawImage(canvas, 0, 0);
  const { data } = pen.getImageData(0, 0, canvas.width, canvas.height);
  const counts = { red: 0, blue: 0, purple: 0, skin: 0, moved: 0 };
  for (let at = 0; at < data.length; at += 4) {
    const [red, green, blue] = data.subarray(at, at + 3);
    counts.red += red > 120 && red > 3 * green && green < 1.3 * blue && red > 2 * blue;
    counts.blue += blue > 140 && blue > 2.5 * red;
    counts.purple += blue > 110 && red > 1.5 * green && blue > red;
    counts.skin += red > 190 && Math.abs(green / red - 0.75) < 0.03 && Math.abs(blue / red - 0.58) < 0.04;
    counts.moved += Math.abs(red - globalThis.lastFrame?.[at]) > 24;
  }
  globalThis.lastFrame = data;
  const shares = Object.fromEntries(Object.entries(counts).map(([name, count]) => [name, (4 * count) / data.length]));
  return { ...shares, draws: globalThis.draws, url: canvas.toDataURL() };
}

test('the tutorial gives a varied crowd that walks, in one draw call and one for its shadows', async () => {
  assert.doesNotMatch(runCommands(), /(warning|error) \[/);
  const { speed } = JSON.parse(read('site/ranger.vat.json')).clips.find(({ name }) => name === 'Walk');
  // The clip is the scout's walk, which covers 0.75 m a second on legs as long as the ranger's.
  assert.ok(Math.abs(speed - 0.75) < 0.04, `the walk's speed is ${speed}`);

  write('site/index.html', blocks('html')[0]);
  await serveThreeLocally(page);
  await page.addInitScript(takeOverFrames);
  if (process.env.PICTURES) await page.setViewportSize({ width: 1280, height: 640 });
  await page.goto(await startServer());
  await page.waitForFunction(() => globalThis.nextFrame, null, { polling: 50 });
  await page.evaluate(drawFrame, 0);
  const { url, draws, ...shares } = await page.evaluate(drawFrame, 400);
  keepPicture('tutorial', url);
  // The sun sees all 120, and the camera does not.
  assert.ok(draws.length === 2 && draws[0] === 120 && draws[1] > 60 && draws[1] < 120, `the draws are ${draws}`);
  for (const color of ['red', 'blue', 'purple', 'skin']) assert.ok(shares[color] > 0.003, `too little ${color} in ${JSON.stringify(shares)}`);
  assert.ok(shares.moved > 0.05, `too little moved in ${JSON.stringify(shares)}`);
});

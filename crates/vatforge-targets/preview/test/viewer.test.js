import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { bake, bakeRanger, edit, read, sample, vatforge, write } from '../../web/test/support/bakes.js';
import { colorTexture } from '../../web/test/support/png.js';
import { bakeSimulation, TIME } from '../../web/test/support/simulations.js';
import { changes, choose, difference, fetched, open, page, picture, scrub, text } from './page.js';

const repository = fileURLToPath(new URL('../../../../', import.meta.url));
const walk = bake('walk', '--clip', 'Walk', '--clip', 'Wave', '--fps', '10', '--lods', '0.2', '--shadow-mesh');

test('soft, bone and basis packages show the pose that `sample` gives', async () => {
  vatforge('bake', sample(walk, 'Walk', 0.3), '-o', 'still', '--name', 'still', '--rest-pose');
  const bone = bake('bone', '--clip', 'Walk', '--fps', '10', '--mode', 'bone', '--position-format', 'exr15');
  const basis = bake('basis', '--clip', 'Walk', '--fps', '10', '--mode', 'basis', '--max-fetches', '99');
  // The camera and the sun are placed by the bounds.
  const { bounds, clips } = JSON.parse(read(walk));
  const framed = (manifest) => edit(manifest, 'framed', (json) => ([json.bounds, json.clips[0].bounds] = [bounds, clips[0].bounds]));
  await open(framed('still/still.vat.json'));
  const expected = await picture('sampled');
  for (const manifest of [walk, framed(bone), framed(basis)]) {
    await open(manifest);
    const atStart = difference(expected, await picture('start'));
    await scrub(0.3);
    const atMoment = difference(expected, await picture(manifest));
    assert.ok(atStart > 1000 && atMoment < atStart / 20, `${manifest}: ${atMoment} pixels differ, and ${atStart} at another time`);
  }
});

test('every control changes the picture, and nothing is fetched', async () => {
  assert.equal(await open(walk), 'ready');
  assert.equal(await page.isVisible('#heat-choice'), false);
  await changes('step', () => page.click('#forward'));
  assert.equal(await text('clock'), '0.10 / 1.00 s · frame 1.0');
  await changes('key', () => page.keyboard.press('ArrowLeft'));
  await changes('clip', () => choose('clips', 'Wave'));
  await changes('orbit', () => page.dragAndDrop('#view', '#view', { sourcePosition: { x: 100, y: 200 }, targetPosition: { x: 160, y: 210 } }));
  await changes('zoom', () => page.mouse.wheel(0, -200));
  await changes('frame', () => page.click('#fit'));
  for (const shading of ['Normals', 'Clay']) await changes(shading, () => choose('shading', shading));
  await changes('wireframe', () => page.check('#wireframe'));
  await changes('bounds', () => page.check('#bounds'), 'overlay');
  await changes('lod', () => page.selectOption('#lod', { index: 1 }));
  assert.match(await text('stats'), new RegExp(`^${JSON.parse(read(walk)).lods[0].triangles} triangles`));
  await changes('shadow mesh', () => page.selectOption('#lod', { index: 2 }));
  await changes('crowd', () => page.fill('#crowd', '0.8'));
  await changes('mixed', () => page.check('#mixed'));
  await choose('tabs', 'Textures');
  assert.match(await text('textures'), /Positions.*Normals.*Tangents/s);
  await choose('tabs', 'Details');
  assert.match(await text('details'), /10 fps/);
  await page.click('#play');
  await page.waitForFunction(() => Number(document.getElementById('scrub').value) > 0);
  assert.deepEqual(fetched, []);
});

test('half-float UVs spare a wrapped layout and break a single row', async () => {
  await open(walk);
  await scrub(0.3);
  const sound = await picture('full uvs');
  await choose('half', 'Truncated');
  assert.match(await text('half-verdict'), /^Safe/);
  assert.equal(difference(sound, await picture('half uvs')), 0);
  await changes('one row', () => page.check('#one-row'));
  assert.match(await text('half-verdict'), /would fetch a wrong texel/);
});

test('a source adds the heat map, and the worst moment is the one that check reports', async () => {
  const [{ worstBetweenFrames: worst, metrics }] = JSON.parse(vatforge('check', walk, '--source', 'scout.glb', '--report', 'json', '--fail-on', 'never')).assets;
  await open(walk, '--source', 'scout.glb');
  await choose('clips', worst.clip === 'Walk' ? 'Wave' : 'Walk');
  await page.click('#worst');
  assert.equal(await text('clip-name'), worst.clip);
  assert.ok(Math.abs(Number(await page.inputValue('#scrub')) - worst.time) < 1e-4);
  await changes('heat', async () => {
    await choose('shading', 'Error');
    await page.waitForSelector('#peak:not(:empty)');
  });
  const figure = `${Number((1000 * metrics.maxErrorBetweenFrames).toPrecision(3))} mm`;
  assert.deepEqual([await text('error-between'), await text('peak')], [figure, figure]);
  await changes('heat on frames', async () => {
    await choose('moments', 'On frames');
    await page.waitForFunction((old) => document.getElementById('peak').textContent !== old, figure);
  });
  assert.equal(await page.locator('#plot .curve').count(), 2);
});

test('ten thousand instances take one draw call for a material', async () => {
  vatforge('bake', join(repository, 'testdata/flap.gltf'), '-o', 'flap');
  await open('flap/flap.vat.json');
  await page.fill('#crowd', '4');
  await picture('ten thousand');
  await page.evaluate(() => (globalThis.draws = []));
  await scrub(0.25);
  await picture('ten thousand later');
  assert.deepEqual(await page.evaluate(() => globalThis.draws), [10_000]);
});

test('ticked parts look as `sample` gives them, and a crowd mixes parts and tints in one draw call', async () => {
  const ranger = bakeRanger('ranger', '--fps', '10');
  vatforge('bake', sample(ranger, 'Walk', 0, '--hide', 'hat_*', '--hide', 'gear_staff'), '-o', 'bare', '--name', 'bare', '--rest-pose');
  const { bounds, clips } = JSON.parse(read(ranger));
  await open(edit('bare/bare.vat.json', 'framed', (json) => ([json.bounds, json.clips[0].bounds] = [bounds, clips[0].bounds])));
  assert.ok(await page.isHidden('#part-choice'));
  const expected = await picture('sampled parts');
  await open(ranger);
  for (const name of ['hat_felt', 'hat_cone', 'gear_staff']) await choose('parts', name);
  await changes('no helmet', () => choose('parts', 'hat_helmet'));
  assert.ok(difference(expected, await picture('ticked parts')) < 40);
  await page.fill('#crowd', '1');
  await changes('mixed parts', () => page.check('#mixed-parts'));
  await changes('tints', () => page.check('#tints'));
  assert.match(await text('stats'), /1 draw call\b/);
});

test('sockets and root motion are drawn', async () => {
  await open(bake('stride', '--clip', 'Stride', '--fps', '10', '--root-motion', 'extract', '--socket', 'hand.R'));
  assert.match(await text('clips'), /m\/s/);
  await scrub(0.3);
  await changes('socket', () => page.uncheck('#sockets'), 'overlay');
  await changes('path', () => page.uncheck('#travel'), 'overlay');
  assert.ok((await picture('no overlay', 'overlay')).every((byte) => byte === 0));
});

test('an animated colour tints the frame that it belongs to', async () => {
  write('walk/tint.png', colorTexture(JSON.parse(read(walk)), (frame) => (frame === 3 ? [0, 255, 0, 255] : [255, 255, 255, 255])));
  await open(edit(walk, 'tinted', (json) => Object.assign(json, { requires: ['color'], color: { files: ['tint.png'], format: 'png8' } })));
  const greens = async () => (await picture('tint')).filter((green, i, all) => i % 4 === 1 && green > 2 * Math.max(all[i - 1], all[i + 1], 40)).length;
  const plain = await greens();
  await scrub(0.3);
  assert.ok((await greens()) > plain + 2000);
});

test('names stay text', async () => {
  const name = '</script><!--<img src=x> &amp; "é" $&';
  await open(edit(walk, "a&lt;b's", (json) => Object.assign(json.clips[0], { name, events: [{ name, time: 0.5 }] })));
  assert.equal(await text('name'), "a&lt;b's");
  assert.deepEqual(await page.locator('#clips label:first-child span, #marks .event').allTextContents(), [name, name]);
  assert.equal(await page.locator('img').count(), 0);
});

test('a damaged package says why it cannot play', async () => {
  write('walk/cut.exr', read('walk/scout_pos.exr').subarray(0, 2000));
  assert.equal(await open(edit(walk, 'cut', (json) => (json.position.files = ['cut.exr']))), 'failed');
  assert.match(await text('notice'), /cut\.exr/);
  assert.match(await page.innerText('.finding.error'), /cut\.exr/);
});

test('a fluid shows the pose that `sample` gives, cards turn with the view, and an attribute can be shown', async () => {
  const fluid = bakeSimulation('fluid');
  vatforge('bake', sample(fluid, '0', TIME), '-o', 'splash', '--name', 'splash', '--rest-pose');
  const { bounds, clips } = JSON.parse(read(fluid));
  await open(edit('splash/splash.vat.json', 'framed', (json) => ([json.bounds, json.clips[0].bounds] = [bounds, clips[0].bounds])));
  const expected = await picture('splash sampled');
  await open(fluid);
  const atStart = difference(expected, await picture('fluid start'));
  await scrub(TIME);
  const atMoment = difference(expected, await picture('fluid'));
  assert.ok(atStart > 1000 && atMoment < atStart / 20, `${atMoment} pixels differ, and ${atStart} at another time`);
  await changes('foam', () => choose('shading', 'Attribute'));
  assert.match(await text('attribute'), /^foam/);

  await open(bakeSimulation('cards'));
  await scrub(TIME);
  await picture('cards');
  await choose('shading', 'Normals');
  const before = await picture('card normals');
  await page.dragAndDrop('#view', '#view', { sourcePosition: { x: 100, y: 200 }, targetPosition: { x: 250, y: 200 } });
  // Cards that stood still would keep the colour of +Z.
  const facingZ = (pixels) => pixels.filter((red, i) => i % 4 === 0 && Math.abs(red - 128) < 4 && Math.abs(pixels[i + 1] - 128) < 4 && pixels[i + 2] > 250).length;
  const after = await picture('card normals turned');
  assert.ok(difference(before, after) > 200 && facingZ(after) === 0);
});

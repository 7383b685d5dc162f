// Streaming the GLB of `vatforge scatter` in three.js.
/* global stage */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bake, edit, read, triangleCount, vatforge, write } from './support/bakes.js';
import { assertAlike, assertUnlike, openStage } from './support/browser.js';

const { page, requests } = await openStage('three');
const plain = bake('plain #1');

/** The plan is JSON, which is YAML too. */
function scatter(name, plan) {
  write(`${name}.yaml`, JSON.stringify(plan));
  vatforge('scatter', `${name}.yaml`, '-o', `${name}.glb`, '--csv', `${name}.csv`);
  return `${name}.glb`;
}

/** 20 by 20 cells of 10 m, with 4 instances in each. */
const meadow = (name, manifest, more) => scatter(name, { area: { size: 200 }, cell: 10, variants: [{ package: manifest, density: 0.04, jitter: 0, ...more }] });
const wide = meadow('wide', plain);
const requestsFor = (file) => requests.splice(0).filter(({ url }) => url.startsWith(`/${file}`)).length;

test('a flight touches only the cells that enter or leave, and nothing between borders', async () => {
  await page.evaluate(async (url) => (globalThis.flight = await stage.flight(url, { distance: 15 })), wide);
  const fly = async (x, z) => ({ ...(await page.evaluate((to) => globalThis.flight.to(...to), [x, 1, z])), requests: requestsFor(wide) });
  requests.length = 0;
  // Two cells to each side: the corners are 14.1 m from the camera's cell.
  assert.deepEqual(await fly(-75, 5), { cellenter: 25, instances: 100, uploaded: 100, requests: 25 });
  const idle = { instances: 100, uploaded: 0, requests: 0 };
  const crossing = { cellenter: 5, cellleave: 5, instances: 100, uploaded: 20, requests: 5 };
  for (let x = -72.5; x < -30; x += 5) assert.deepEqual(await fly(x, 5), (x + 67.5) % 10 === 0 ? crossing : idle, `at x = ${x}`);
  assert.deepEqual(await fly(-42.5, 5), { ...crossing, requests: 0 }, 'cells that have just left are not fetched again');
  assert.deepEqual(await fly(-45, 15), crossing);
  assert.deepEqual(await fly(95, -95), { cellenter: 9, cellleave: 25, instances: 36, uploaded: 36, requests: 9 });
  assert.deepEqual(await fly(1e9, 0), { cellleave: 9, instances: 0, uploaded: 0, requests: 0 });
});

test("cells take the package's LODs, by distance, height and the variant's scale, and end at its cull distance", async () => {
  const manifest = edit(bake('lods', '--clip', 'Walk', '--lods', '0.5,0.1', '--cull-distance', '7.5m'), 'near', ({ lods }) => {
    lods.forEach((lod, i) => (lod.distance = [2.5, 6][i]));
  });
  const seen = await page.evaluate(async (url) => {
    const { field, to } = await stage.flight(url, {});
    const steps = [];
    for (const place of [[5, 1, 5], [15, 1, 5], [15, 15, 5], [15, 30, 5]]) {
      const { cellenter = 0, cellleave = 0, celllod = 0 } = await to(...place);
      const triangles = field.getObjectsByProperty('isMesh', true).reduce((sum, { count, geometry }) => sum + (count * geometry.index.count) / 3, 0);
      steps.push([cellenter, cellleave, celllod, triangles]);
    }
    return steps;
  }, meadow('tiered', manifest, { scale: [1, 2] }));
  const [full, half, tenth] = [triangleCount('lods/scout_mesh.glb'), ...JSON.parse(read(manifest)).lods.map(({ triangles }) => triangles)];
  // At scale 2 the rings end at 5, 12 and 15 m: 3 by 3 cells, then 5 by 5 without the corners, then with them.
  const onTheGround = 4 * (9 * full + 12 * half + 4 * tenth);
  assert.deepEqual(seen, [[25, 0, 0, onTheGround], [5, 5, 10, onTheGround], [0, 4, 21, 4 * (9 * half + 12 * tenth)], [0, 21, 0, 0]]);
});

test('a field looks like a crowd placed from the CSV, whenever its cells arrive', async () => {
  const variant = { package: plain, density: 0.25, spacing: 1, scale: [0.4, 0.7], speed: [0.5, 1.5] };
  const url = scatter('small', { area: { size: 4 }, cell: 2, seed: 3, variants: [{ ...variant, name: 'a' }, { ...variant, name: 'b', clips: ['Wave'] }] });
  const [header, ...lines] = String(read('small.csv')).trim().split(/\r?\n/).map((line) => line.split(','));
  const rows = lines.map((line) => Object.fromEntries(header.map((name, i) => [name, Number(line[i])])));
  const seen = await page.evaluate(async ([url, manifest, rows]) => {
    const { Matrix4, Quaternion, Vector3 } = stage.THREE;
    const crowd = new stage.VatCrowd(await stage.loadVat(manifest), rows.length);
    rows.forEach(({ X, Y, Z, QX, QY, QZ, QW, Scale, ClipIndex, Position, Speed }, i) => {
      crowd.setMatrixAt(i, new Matrix4().compose(new Vector3(X, Y, Z), new Quaternion(QX, QY, QZ, QW), new Vector3().setScalar(Scale)));
      crowd.play(i, ClipIndex, { time: Position, speed: Speed });
    });
    const field = await stage.loadVatField(url);
    // The first step comes before any cell, and the second moves the epoch under cells that are drawn.
    const pictures = [];
    for (const seconds of [300.3, 400.7, 0.25]) {
      field.update(seconds, stage.camera);
      await field.loaded();
      const stale = stage.versus(field, crowd);
      crowd.update(seconds);
      pictures.push({ stale, same: stage.versus(field, crowd, `field ${seconds}`) });
    }
    return pictures;
  }, [url, plain.replace('#', '%23'), rows]);
  for (const { same, stale } of seen) {
    assertAlike(same);
    assertUnlike(stale);
  }
});

test('cells are fetched nearest first, and those that are passed before their turn never are', async () => {
  requests.length = 0;
  const entered = await page.evaluate(async (url) => {
    const field = Object.assign(await stage.loadVatField(url), { distance: 15 });
    const [eye, entered] = [new stage.THREE.PerspectiveCamera(), []];
    field.addEventListener('cellenter', ({ column, row }) => entered.push(Math.hypot(column - 15, row - 10)));
    for (const x of [-55, 55]) {
      eye.position.set(x, 1, 5);
      field.update(0, eye);
    }
    await field.loaded();
    return entered;
  }, wide);
  assert.equal(entered.length, 25);
  assert.ok(entered[0] < 1.5 && entered.at(-1) > 2, `${entered}`);
  assert.equal(requestsFor(wide), 2 + 6 + 25, 'the header, the index, the cells under way at the first place, and all at the second');
});

test('a server without ranges is asked once', async () => {
  requests.length = 0;
  const seen = await page.evaluate(async (url) => (await stage.flight(url, { distance: 15 })).to(5, 1, 5), `${wide}?whole`);
  assert.deepEqual([seen.instances, requestsFor(wide)], [100, 1]);
});

test('a cell that fails is told, and tried again at the next border', async () => {
  const seen = await page.evaluate(async (url) => {
    let broken = false;
    const flight = await stage.flight(url, { distance: 1 }, { fetch: (...args) => (broken ? new Response('', { status: 503 }) : fetch(...args)) });
    broken = true;
    const message = await stage.failure(() => flight.to(5, 1, 5));
    broken = false;
    return { message, later: await flight.to(15, 1, 5) };
  }, wide);
  assert.match(seen.message, /wide\.glb, cell 10,10: the server answered 503/);
  assert.deepEqual(seen.later, { cellerror: 9, cellenter: 9, instances: 36, uploaded: 36 });
});

test('disposing frees everything, with cells still on their way', async () => {
  const seen = await page.evaluate(async (url) => {
    stage.draw();
    const before = { ...stage.renderer.info.memory };
    const { field, eye, to } = await stage.flight(url, { distance: 1 });
    await to(5, 1, 5);
    field.update(0, eye.translateX(50));
    field.dispose();
    await field.loaded();
    return { before, after: { ...stage.renderer.info.memory }, children: field.children.length };
  }, wide);
  assert.deepEqual([seen.after, seen.children], [seen.before, 0]);
});

test('a wrong, damaged or outdated file is told with its cause', async () => {
  const glb = read(wide);
  const replaced = (from, to) => Buffer.from(glb.toString('latin1').replace(from, to), 'latin1');
  const outdated = meadow('outdated', edit(plain, 'shrinking', () => {}), { clips: ['Wave'] });
  edit(plain, 'shrinking', ({ clips }) => clips.splice(1));
  const files = {
    'short-index.glb': glb.subarray(0, 5000),
    'short-cells.glb': glb.subarray(0, glb.length - 100),
    'future.glb': replaced('"version":1,', '"version":7,'),
    'no-grid.glb': replaced('"columns":20', '"columns":-1'),
  };
  for (const [name, bytes] of Object.entries(files)) write(name, bytes);
  const broken = [
    ['nowhere.glb', /nowhere\.glb: the server answered 404/],
    ['stage.html', /not a GLB/],
    ['scout.glb', /no index of cells/],
    ['short-index.glb', /cut short/],
    ['short-cells.glb', /cut short/],
    ['future.glb', /scatter version 7/],
    ['no-grid.glb', /damaged/],
    [outdated, /has only 1; scatter again/],
  ];
  for (const [url, message] of broken) {
    assert.match(await page.evaluate((url) => stage.failure(async () => (await stage.flight(url, { distance: 1 })).to(95, 1, 95)), url), message, url);
  }
});

// The crowd's own logic, its decoding on the CPU and its meshes' compression, without a browser.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Matrix4, PerspectiveCamera } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { expandGlb } from '../src/core/meshopt.js';
import { Troupe } from '../src/crowd/troupe.js';
import { bake, bakeRanger, read, repository, sample, vatforge } from './support/bakes.js';
import { assertClose } from './support/close.js';
import { cornersOf, posedCorners, splitGlb } from './support/meshes.js';

const web = bakeRanger('web', '--target', 'web');

/** A troupe whose batches only keep each slot's matrix. */
function troupeOf(manifest, count) {
  const batches = [];
  const createBatch = (_, { sight }) => {
    const batch = { sight, places: [], resize: (size) => (batch.places.length = size), setState() {} };
    batch.setMatrix = (slot, matrices, index) => (batch.places[slot] = [matrices[index * 16 + 12], matrices[index * 16 + 14]]);
    return batches[batches.push(batch) - 1];
  };
  const troupe = new Troupe(manifest, count, { levels: [[]], lod: 0, createBatch });
  return { troupe, batches, step: (seconds, viewpoint) => troupe.update(seconds, () => {}, () => viewpoint) };
}

test('from inside a crowd of 5,000, a camera that turns draws all that is in view and under a quarter of the whole', () => {
  const { troupe, batches, step } = troupeOf(JSON.parse(read(web)), 5000);
  const places = Array.from({ length: 5000 }, (_, i) => [1.5 * (i % 71) - 53, 1.5 * Math.floor(i / 71) - 53]);
  troupe.setMatrices(places.flatMap(([x, z]) => new Matrix4().makeTranslation(x, 0, z).elements), 0);
  const camera = new PerspectiveCamera(45, 16 / 9).translateY(1);
  for (const yaw of [0, 1, 2.5]) {
    camera.rotation.y = yaw;
    camera.updateMatrixWorld();
    const toClip = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse).elements;
    step(0.1, { eye: [0, 1, 0], toClip, lodScale: 1 });
    const drawn = batches[0].places.slice(0, batches[0].sight.countIn(toClip, false));
    // The view is 72.7 degrees wide.
    const isInView = ([x, z]) => (-x * Math.sin(yaw) - z * Math.cos(yaw)) / Math.hypot(x, z) > Math.cos((36.4 * Math.PI) / 180);
    assert.equal(drawn.filter(isInView).length, places.filter(isInView).length);
    assert.ok(drawn.length < 1250, `${drawn.length} are drawn`);
  }
});

test('a run of matrices is taken whole or not at all', () => {
  const { troupe } = troupeOf(JSON.parse(read(web)), 3);
  const moved = new Matrix4().makeTranslation(1, 2, 3).elements;
  assert.throws(() => troupe.setMatrices([...moved, ...moved.with(5, NaN)], 1), /instance 2 is not finite/);
  assert.throws(() => troupe.setMatrices([...moved, ...moved], 2), /no instance 3/);
  assert.throws(() => troupe.setMatrices([1, 2, 3], 0), /16 numbers/);
  assert.deepEqual([1, 2].map((index) => troupe.matrixOf(index)[12]), [0, 0]);
});

test('a clip that plays once finishes once, forwards or backwards and across an epoch, and a loop never does', () => {
  const manifest = JSON.parse(read(web));
  manifest.clips.push({ ...manifest.clips[0], name: 'Once', loop: false, duration: 1 });
  const { troupe, step } = troupeOf(manifest, 3);
  step(255.5);
  [['Walk', {}], ['Once', {}], ['Once', { time: 0.5, speed: -1 }]].forEach(([clip, options], index) => troupe.playback.play(index, clip, options));
  const heard = [];
  let steps = 0;
  for (const index of [0, 1, 2]) troupe.onFinished(index, (who, { name }) => heard.push([who, name, steps]));
  for (steps = 1; steps < 20; steps++) step(0.25);
  assert.deepEqual(heard, [[2, 'Once', 2], [1, 'Once', 4]]);
});

test("the CPU poses soft, bone and stretched joints as the reference decoder does, in a cross-fade", async () => {
  vatforge('bake', `${repository}testdata/cases/awkward/squash.glb`, '-o', 'squash', '--mode', 'bone', '--skin-normals', '--fail-on', 'never');
  for (const path of [bake('soft', '--clip', 'Walk', '--fps', '5'), web, 'squash/squash.vat.json']) {
    const [clip] = JSON.parse(read(path)).clips;
    const found = await posedCorners(path, { clip, time: 0.71, fading: { clip, time: 0.33, weight: 0.25 } });
    const expected = cornersOf(read(sample(path, clip.name, 0.33, '--blend-clip', clip.name, '--blend-time', '0.71', '--blend', '0.75')));
    assertClose(found, expected, 1e-4);
  }
});

test("a compressed mesh expands to the bytes that meshoptimizer's own decoder gives, and a damaged one is refused", async () => {
  await MeshoptDecoder.ready;
  const stored = new Uint8Array(read('web/ranger_mesh.glb'));
  const [packed, plain] = [stored, expandGlb(stored)].map(splitGlb);
  const streams = packed.json.bufferViews.map(({ extensions }, view) => ({ ...extensions?.EXT_meshopt_compression, view })).filter(({ mode }) => mode);
  assert.deepEqual(new Set(streams.map(({ mode }) => mode)), new Set(['ATTRIBUTES', 'INDICES']));
  for (const { view, byteOffset, byteLength, count, byteStride, mode } of streams) {
    const theirs = new Uint8Array(count * byteStride);
    MeshoptDecoder.decodeGltfBuffer(theirs, count, byteStride, packed.binary.subarray(byteOffset, byteOffset + byteLength), mode);
    assert.deepEqual(plain.view(view), theirs);
  }
  assert.throws(() => expandGlb(stored.slice(0, -9)), /cut short/);
  packed.binary.fill(0, streams[0].byteOffset + 1, streams[0].byteOffset + 5);
  assert.throws(() => expandGlb(stored), /cut short/);
});

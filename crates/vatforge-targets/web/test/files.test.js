// Manifests and images, read without a browser.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FloatType, HalfFloatType } from 'three';
import { EXRLoader } from 'three/addons/loaders/EXRLoader.js';
import { decodeExr } from '../src/core/exr.js';
import { checkManifest } from '../src/core/manifest.js';
import { decodePng } from '../src/core/png.js';
import { bake, read } from './support/bakes.js';
import { encodePng } from './support/png.js';

const size = { width: 7, height: 10 };
const noise = (length, seed = 1) => Uint8Array.from({ length }, () => (seed = (seed * 48271) % 2147483647) >> 8);

function baked(name, ...flags) {
  const manifest = JSON.parse(read(bake(name, '--clip', 'Walk', '--fps', '4', ...flags)));
  return { manifest, bytes: read(`${name}/${manifest.position.files[0]}`) };
}

const exr16 = baked('exr16', '--position-format', 'exr16');

test('every PNG filter is undone exactly, and colour survives under zero alpha', async () => {
  const bytes = noise(70 * 4).map((byte, i) => (i % 8 === 3 ? 0 : byte));
  assert.deepEqual(await decodePng(encodePng(bytes, size), size), [bytes]);
});

test('a 16-bit RGB PNG becomes two opaque planes', async () => {
  const bytes = noise(70 * 6);
  const plane = (offset) => Uint8Array.from({ length: 280 }, (_, i) => (i % 4 === 3 ? 255 : bytes[(i >> 2) * 6 + (i % 4) * 2 + offset]));
  assert.deepEqual(await decodePng(encodePng(bytes, size, 3, 16), size), [plane(0), plane(1)]);
});

test("EXRs decode to the same bits as three.js's loader gives", async () => {
  const exr32 = baked('exr32', '--position-format', 'exr32', '--normals', 'packed');
  for (const [{ manifest, bytes }, type] of [[exr16, HalfFloatType], [exr32, FloatType]]) {
    const ours = await decodeExr(bytes, manifest.layout);
    const { data, width, height } = new EXRLoader().setDataType(type).parse(new Uint8Array(bytes).buffer);
    const bottomFirst = (i) => (height - 1 - Math.floor(i / (width * 4))) * width * 4 + (i % (width * 4));
    assert.equal(ours.length, data.length);
    assert.equal(ours.findIndex((value, i) => value !== data[bottomFirst(i)]), -1);
  }
});

test('an image that was resized, swapped or cut short is refused', async () => {
  const png = encodePng(noise(280), size);
  await assert.rejects(decodePng(png, { width: 8, height: 10 }), /7 x 10 but the manifest says 8 x 10/);
  await assert.rejects(decodePng(exr16.bytes, size), /not a PNG/);
  await assert.rejects(decodeExr(png, size), /not an EXR/);
  for (const share of [0.001, 0.05, 0.3, 0.9]) {
    await assert.rejects(decodePng(png.subarray(0, 8 + png.length * share), size), /cut short/);
    await assert.rejects(decodeExr(exr16.bytes.subarray(0, 8 + exr16.bytes.length * share), exr16.manifest.layout), /cut short/);
  }
});

test('a damaged EXR header gives the image or one of our errors', async () => {
  const damage = noise(200, 7);
  for (let i = 0; i < damage.length; i += 2) {
    const bytes = Uint8Array.from(exr16.bytes);
    bytes[damage[i] * 2] = damage[i + 1];
    await decodeExr(bytes, exr16.manifest.layout).catch((error) => assert.match(error.message, /^(the image|the EXR|this is not an EXR)/));
  }
});

test('a manifest that would misplay is refused, and unknown fields are not', () => {
  const changed = (change) => () => checkManifest({ ...exr16.manifest, ...change });
  assert.doesNotThrow(changed({ somethingNew: 1 }));
  assert.throws(changed({ version: 2 }), /version 2/);
  assert.throws(changed({ mode: 'hologram' }), /mode "hologram"/);
  assert.throws(changed({ requires: ['sprites'] }), /required feature "sprites"/);
  assert.throws(changed({ position: { format: 'ktx2', files: ['a.ktx2'] } }), /position format "ktx2"/);
  assert.throws(changed({ position: { format: 'png8', files: ['../a.png'] } }), /"position.files"/);
  assert.throws(changed({ frameCount: 1000 }), /"layout"/);
  assert.throws(changed({ clips: [{ ...exr16.manifest.clips[0], firstFrame: 1 }] }), /"clips\[0\].frameCount"/);
  assert.throws(changed({ mode: 'bone' }), /"bones"/);
  assert.throws(() => checkManifest(null), /not a vatforge manifest/);
});

test('jumps must rise within their clip, have their frames, and be required', () => {
  const [clip] = exr16.manifest.clips;
  const withJumps = (jumps, requires = ['jumps'], spare = 4) => () =>
    checkManifest({ ...exr16.manifest, requires, clips: [{ ...clip, duration: 1, frameCount: clip.frameCount - spare, jumps }] });
  assert.doesNotThrow(withJumps([0.5, 1]));
  for (const jumps of [[0.5, 0.5], [0], [1.01], ['0.5'], 0.5]) assert.throws(withJumps(jumps), /"clips\[0\].jumps"/);
  assert.throws(withJumps([0.5, 1], []), /"requires"/);
  assert.throws(withJumps([0.5, 1], ['jumps'], 3), /"clips\[0\].frameCount"/);
});

/* global stage */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bake, edit, sample, write } from './support/bakes.js';
import { assertAlike, assertUnlike, openStage } from './support/browser.js';
import { colorTexture } from './support/png.js';

const { page } = await openStage('babylon');
const web = bake('web', '--clip', 'Walk');

/** Draws a crowd, then a glTF file, in one scene. */
function versus(options) {
  return page.evaluate(async ({ manifest, file, time, rightHanded, tint, lod }) => {
    const set = stage.createStage(rightHanded);
    const empty = await stage.draw(set);
    const crowd = await stage.lone(set, manifest, 'Walk', { time: time - 0.2 }, { lod });
    const earlier = await stage.draw(set);
    crowd.update(0.2);
    const played = await stage.draw(set, `babylon ${manifest} ${rightHanded} a`);
    crowd.dispose();
    const { materials } = await stage.model(set, file, 'Walk', time);
    for (const material of tint ? materials : []) material.albedoColor.set(...tint);
    const expected = await stage.draw(set, `babylon ${manifest} ${rightHanded} b`);
    set.scene.dispose();
    return { same: stage.compare(played, expected, empty), earlier: stage.compare(earlier, expected, empty) };
  }, options);
}

for (const rightHanded of [false, true]) {
  test(`a turned instance looks like Babylon.js skinning the source, in a ${rightHanded ? 'right' : 'left'}-handed scene`, async () => {
    const { same, earlier } = await versus({ manifest: web, file: 'scout.glb', time: 0.3, rightHanded });
    assertAlike(same);
    assertUnlike(earlier);
  });
}

test("half floats, baked tangents and an animated colour look like the reference decoder's pose", async () => {
  const plain = bake('tangents', '--clip', 'Walk', '--fps', '10', '--tangents', 'on', '--position-format', 'exr16');
  const manifest = edit(plain, 'colored', (json) => {
    write('tangents/col.png', colorTexture(json, (frame) => (frame % 2 ? [255, 0, 51, 255] : [0, 255, 51, 255])));
    Object.assign(json, { color: { files: ['col.png'], format: 'png8' }, requires: ['color'] });
  });
  assertAlike((await versus({ manifest, file: sample(plain, 'Walk', 0.34), time: 0.34, tint: [0.6, 0.4, 0.2] })).same);
});

test('bone mode looks like Babylon.js skinning the source', async () => {
  assertAlike((await versus({ manifest: bake('bone', '--clip', 'Walk', '--mode', 'bone'), file: 'scout.glb', time: 0.3 })).same);
});

test("a LOD looks like the reference decoder's, on the full mesh's materials", async () => {
  const manifest = bake('lods', '--clip', 'Walk', '--lods', '0.1');
  assertAlike((await versus({ manifest, file: sample(manifest, 'Walk', 0.3, '--lod', '1'), time: 0.3, lod: 1 })).same);
});

test('10,000 instances take one draw call per material, and a frame uploads none of them', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const { scene } = stage.createStage();
    const crowd = await stage.loadVatCrowd(manifest, scene, 10_000);
    for (let i = 0; i < 10_000; i++) crowd.setMatrixAt(i, stage.Matrix.Translation(i % 100, 0, -Math.floor(i / 100)));
    await scene.whenReadyAsync();
    const frame = () => stage.countGl(stage.canvas.getContext('webgl2'), () => (crowd.update(1 / 60), scene.render()));
    frame();
    frame();
    const inView = frame();
    crowd.root.position.x = 500;
    const outOfView = frame();
    scene.dispose();
    return { inView, outOfView };
  }, web);
  assert.deepEqual(seen, { inView: { draws: [10_000, 10_000], uploadedBytes: 0 }, outOfView: { draws: [], uploadedBytes: 0 } });
});

test('motion vectors follow the animation, and are zero while it is held', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const set = stage.createStage();
    const blur = new stage.MotionBlurPostProcess('blur', set.scene, 1, set.camera);
    set.scene.useConstantAnimationDeltaTime = true;
    const empty = await stage.draw(set);
    const crowd = await stage.lone(set, manifest, 'Walk');
    const pictures = [];
    for (const [time, speed, strength] of [[0.4, 1, 0], [0.5, 0, 4], [0.4, 1, 4]]) {
      blur.motionStrength = strength;
      crowd.play(0, 'Walk', { time, speed });
      crowd.update(0.1);
      pictures.push(await stage.draw(set, `babylon blur ${speed} ${strength}`));
    }
    set.scene.dispose();
    return { held: stage.compare(pictures[0], pictures[1], empty), moving: stage.compare(pictures[0], pictures[2], empty) };
  }, web);
  assertAlike(seen.held);
  assertUnlike(seen.moving);
});

test('a standard material can take the plugin', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const set = stage.createStage();
    const empty = await stage.draw(set);
    const crowd = await stage.lone(set, manifest, 'Walk', { time: 0.3 });
    const material = new stage.StandardMaterial('played', set.scene);
    new stage.VatMaterialPlugin(material, crowd);
    for (const mesh of crowd.meshes) mesh.material = material;
    const played = await stage.draw(set, 'babylon standard a');
    crowd.dispose();
    const plain = new stage.StandardMaterial('plain', set.scene);
    for (const mesh of (await stage.model(set, 'scout.glb', 'Walk', 0.3)).meshes) mesh.material = plain;
    const expected = await stage.draw(set, 'babylon standard b');
    set.scene.dispose();
    return stage.compare(played, expected, empty);
  }, web);
  assertAlike(seen);
});

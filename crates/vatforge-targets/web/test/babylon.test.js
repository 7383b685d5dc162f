/* global stage */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bake, bakeRanger, edit, read, sample, vatforge, write } from './support/bakes.js';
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
  assertAlike((await versus({ manifest: bake('bone', '--clip', 'Walk', '--mode', 'bone', '--position-format', 'exr15'), file: 'scout.glb', time: 0.3 })).same);
});

test("basis mode looks like the reference decoder's pose", async () => {
  const manifest = bake('basis', '--clip', 'Walk', '--fps', '10', '--mode', 'basis', '--max-error', '1%');
  assertAlike((await versus({ manifest, file: sample(manifest, 'Walk', 0.34), time: 0.34 })).same);
});

test("a LOD looks like the reference decoder's, on the full mesh's materials", async () => {
  const manifest = bake('lods', '--clip', 'Walk', '--lods', '0.1');
  assertAlike((await versus({ manifest, file: sample(manifest, 'Walk', 0.3, '--lod', '1'), time: 0.3, lod: 1 })).same);
});

test('10,000 instances take one draw call per material, and a frame uploads none of them', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const { scene } = stage.createStage();
    const crowd = await stage.loadVatCrowd(manifest, scene, 10_000);
    for (let i = 0; i < 10_000; i++) crowd.setMatrixAt(i, stage.Matrix.Translation((i % 100) / 100, 0, -Math.floor(i / 100) / 100));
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

const ranger = bakeRanger('ranger', '--target', 'web', '--socket', 'hand.L', '--lods', '0.2');

test('parts, a tint, a hidden neighbour and a mirror look like the reference pose, and a ray finds the hat', async () => {
  const seen = await page.evaluate(async ([manifest, pose]) => {
    const set = stage.createStage();
    const empty = await stage.draw(set);
    const mirrored = stage.Matrix.Scaling(1, 1, -1).multiply(stage.TURNED);
    const crowd = await stage.loadVatCrowd(manifest, set.scene, 2);
    crowd.castShadows(set.shadows);
    crowd.setMatrixAt(1, mirrored);
    crowd.play(1, 'Walk', { time: 0.3 });
    crowd.setPartsAt(1, ['hat_cone']);
    crowd.setVisibleAt(0, false);
    const played = await stage.draw(set, 'babylon parts a');
    crowd.setColorAt(1, stage.Color3.Red());
    const tinted = await stage.draw(set, 'babylon parts tinted');
    const tip = stage.Vector3.TransformCoordinates(new stage.Vector3(0, 1.6, 0), mirrored);
    const hits = [0, 1].map((x) => crowd.pick({ origin: tip.add(new stage.Vector3(x, 0, 5)), direction: new stage.Vector3(0, 0, -1), length: 9 }));
    crowd.dispose();
    await stage.model(set, pose, null, 0, mirrored);
    const expected = await stage.draw(set, 'babylon parts b');
    set.scene.dispose();
    return { same: stage.compare(played, expected, empty), tinted: stage.compare(tinted, expected, empty), hits: hits.map((hit) => hit && [hit.index, hit.part]) };
  }, [ranger, sample(ranger, 'Walk', 0.3, '--part', 'hat_cone')]);
  assertAlike(seen.same);
  assertUnlike(seen.tinted);
  assert.ok(seen.tinted.share < 0.5, 'the tint spares the body');
  assert.deepEqual(seen.hits, [[1, 'hat_cone'], null]);
});

test('a prop is where a mounted node is, in the hand of the one instance that holds it', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const set = stage.createStage();
    const empty = await stage.draw(set);
    const crowd = await stage.loadVatCrowd(manifest, set.scene, 2);
    crowd.castShadows(set.shadows);
    crowd.setMatrices([stage.TURNED, stage.Matrix.Translation(-0.7, 0, -1)].flatMap(({ m }) => [...m]));
    const plank = Object.assign(stage.CreateBox('plank', { width: 0.3, height: 0.1, depth: 0.8 }, set.scene), { receiveShadows: true });
    plank.position.set(-0.2, 0, 0.2);
    set.shadows.addShadowCaster(plank);
    crowd.mount(0, 'hand.L', plank);
    crowd.update(0.3);
    const mounted = await stage.draw(set, 'babylon prop mounted');
    crowd.unmount(plank);
    crowd.addProp('hand.L', plank, { instances: [0] });
    plank.setEnabled(false);
    const held = await stage.draw(set, 'babylon prop held');
    crowd.removeProp(plank);
    const bare = await stage.draw(set);
    set.scene.dispose();
    return { same: stage.compare(mounted, held, empty), bare: stage.compare(mounted, bare, empty) };
  }, ranger);
  assertAlike(seen.same);
  assertUnlike(seen.bare, 0.03);
});

test('a camera draws the instances in its view, each at its LOD, and a field looks like a crowd placed from its table', async () => {
  write('field.yaml', JSON.stringify({ area: { size: 2 }, cell: 1, variants: [{ package: ranger, density: 1, spacing: 0.6, scale: 0.6 }] }));
  vatforge('scatter', 'field.yaml', '-o', 'field.glb', '--csv', 'field.csv');
  const [header, ...lines] = String(read('field.csv')).trim().split(/\r?\n/).map((line) => line.split(','));
  const rows = lines.map((line) => Object.fromEntries(header.map((name, i) => [name, Number(line[i])])));
  const seen = await page.evaluate(async ([manifest, rows]) => {
    const { Matrix, Vector3 } = stage;
    const set = stage.createStage(true);
    const empty = await stage.draw(set);
    const field = await stage.loadVatField('field.glb', set.scene);
    field.lodScale = 100;
    field.update(0, set.camera);
    await field.loaded();
    const streamed = await stage.draw(set, 'babylon field a');
    field.dispose();
    const crowd = await stage.loadVatCrowd(manifest, set.scene, rows.length + 20);
    const outOfView = Array.from({ length: 19 }, (_, i) => Matrix.Translation(0, 0, 7 + i / 100));
    const placed = rows.map(({ X, Y, Z, QX, QY, QZ, QW, Scale }) => Matrix.Compose(Vector3.One().scale(Scale), { _x: QX, _y: QY, _z: QZ, _w: QW }, new Vector3(X, Y, Z)));
    crowd.setMatrices([...outOfView, Matrix.Translation(0, -9, -40), ...placed].flatMap(({ m }) => [...m]));
    rows.forEach(({ Position }, i) => crowd.play(20 + i, 0, { time: Position }));
    crowd.lodScale = 20 / crowd.manifest.lods[0].distance;
    crowd.update(0, set.camera);
    const same = stage.compare(streamed, await stage.draw(set, 'babylon field b'), empty);
    const { draws } = stage.countGl(stage.canvas.getContext('webgl2'), () => set.scene.render());
    set.scene.dispose();
    return { same, draws };
  }, [ranger, rows]);
  assertAlike(seen.same, 0.02);
  assert.deepEqual(seen.draws, [rows.length, 1]);
});

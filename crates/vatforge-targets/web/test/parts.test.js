// Parts, props and tints that each instance chooses, in three.js.
/* global stage */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bakeRanger, edit, read, vatforge, write } from './support/bakes.js';
import { assertAlike, assertUnlike, openStage } from './support/browser.js';

const { page } = await openStage('three');
const soft = bakeRanger('soft', '--mode', 'soft');
const bone = bakeRanger('bone', '--mode', 'bone', '--shadow-mesh', '--lods', '0.4', '--socket', 'hand.L');

for (const [mode, manifest] of Object.entries({ soft, bone })) {
  test(`${mode}: an instance and its shadow look like the source with the same meshes hidden and tinted`, async () => {
    const seen = await page.evaluate(async ([manifest, mode]) => {
      const parts = ['hat_cone', 'gear_staff'];
      const red = new stage.THREE.Color('red');
      const crowd = await stage.lone(manifest, 'Walk', { time: 0.3 });
      const source = await stage.skinnedRanger(0.3, parts, red);
      crowd.setColorAt(0, red);
      const all = stage.versus(crowd, source);
      crowd.setPartsAt(0, parts);
      return { all, chosen: stage.versus(crowd, source, `parts ${mode}`), names: crowd.getPartsAt(0) };
    }, [manifest, mode]);
    assertAlike(seen.chosen);
    assertUnlike(seen.all);
    assert.deepEqual(seen.names, ['hat_cone', 'gear_staff']);
  });
}

test('parts follow an instance through LODs, hiding and a skinned stand-in', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const source = { scene: (await stage.loadGltf('ranger.glb')).scene, animations: (await stage.loadGltf('scout.glb')).animations };
    const asset = await stage.loadVat(manifest);
    const blue = new stage.THREE.Color('blue');
    /** The last instance is the one in view. It changes its slot when the first is hidden. */
    const draw = (count, options) => {
      const crowd = new stage.VatCrowd(asset, count, options);
      for (let i = 0; i < count; i++) {
        crowd.setMatrixAt(i, stage.TURNED);
        crowd.play(i, 'Walk', { time: 0.3 });
        crowd.setPartsAt(i, i === count - 1 ? ['hat_felt'] : ['hat_cone', 'gear_staff']);
        crowd.setColorAt(i, blue);
      }
      if (count > 1) crowd.setVisibleAt(0, false);
      crowd.update(0, stage.camera);
      return { tier: crowd.getTierAt(count - 1), picture: stage.draw(crowd, `parts in tier ${crowd.getTierAt(count - 1)}`) };
    };
    const wanted = stage.draw(await stage.skinnedRanger(0.3, ['hat_felt'], blue));
    const ways = [draw(2), draw(1, { skinned: { source, count: 1, distance: 9 } }), draw(1, { lod: 1 })];
    return ways.map(({ tier, picture }) => ({ tier, ...stage.compare(picture, wanted, stage.draw()) }));
  }, bone);
  assert.deepEqual(seen.map(({ tier }) => tier), [0, 'skinned', 1]);
  assertAlike(seen[0]);
  assertAlike(seen[1]);
  assertAlike(seen[2], 0.2);
});

test('a thousand outfits take one draw call a pass, and a change of parts uploads 16 bytes', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const crowd = new stage.VatCrowd(await stage.loadVat(manifest), 1000);
    const names = crowd.getPartsAt(0);
    for (let i = 0; i < 1000; i++) crowd.setPartsAt(i, names.filter((_, part) => (i >> part) & 1));
    const frame = () => stage.countGl(stage.renderer.getContext(), () => stage.draw(crowd));
    frame();
    // The first upload sends whole buffers, and leaves their ranges as they were.
    crowd.setPartsAt(0, []);
    frame();
    crowd.setPartsAt(500, ['hat_felt']);
    return { changed: frame(), still: frame() };
  }, soft);
  assert.deepEqual(seen, { changed: { draws: [1000, 1000], uploadedBytes: 16 }, still: { draws: [1000, 1000], uploadedBytes: 0 } });
});

test('a ray hits the tip of a hat only on an instance that wears it', async () => {
  const hits = await page.evaluate(async (manifest) => {
    const { Raycaster, Vector3 } = stage.THREE;
    const crowd = new stage.VatCrowd(await stage.loadVat(manifest), 3);
    [['hat_felt'], ['hat_cone'], []].forEach((parts, i) => {
      crowd.setMatrixAt(i, stage.at(0, 0, -2 * i));
      crowd.play(i, 'Walk');
      crowd.setPartsAt(i, parts);
    });
    const at = (height) => new Raycaster(new Vector3(0, height, 5), new Vector3(0, 0, -1)).intersectObject(crowd).map(({ instanceId }) => instanceId);
    // The head ends at 1.54 m, the felt hat at 1.7 m and the cone at 1.92 m.
    return [at(1), at(1.6), at(1.8), at(2)];
  }, bone);
  assert.deepEqual(hits, [[0, 1, 2], [0, 1], [1], []]);
});

test('a prop is held by the chosen instances, and a tint can spare it', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const { BoxGeometry, Color, Mesh, MeshStandardMaterial } = stage.THREE;
    const plank = stage.shadowed(new Mesh(new BoxGeometry(0.3, 0.3, 0.6), new MeshStandardMaterial()));
    const crowd = new stage.VatCrowd(await stage.loadVat(manifest), 2);
    for (const i of [0, 1]) {
      crowd.setMatrixAt(i, stage.at(i - 0.7, 0, -0.5));
      crowd.setColorAt(i, new Color('red'));
    }
    const [mountedOnFirst, mountedOnSecond] = [0, 1].map((i) => (crowd.mount(i, 'hand.L', plank), stage.draw(crowd)));
    crowd.unmount(plank);
    const against = (mounted, label) => stage.compare(mounted, stage.draw(crowd, label), stage.draw());
    crowd.addProp('hand.L', plank, { instances: [1], tint: false });
    const second = against(mountedOnSecond, 'chosen prop');
    crowd.setPropAt(0, plank, true);
    crowd.setPropAt(1, plank, false);
    const first = against(mountedOnFirst);
    crowd.removeProp(plank);
    crowd.addProp('hand.L', plank, { instances: [1] });
    return { first, second, tinted: against(mountedOnSecond) };
  }, bone);
  assertAlike(seen.first, 0.002);
  assertAlike(seen.second, 0.002);
  assertUnlike(seen.tinted, 0.03);
});

test("a field shows the parts and tints of the scatter's table, and refuses a package whose parts have changed", async () => {
  const variant = { package: bone, density: 0.5, spacing: 1, scale: 0.6, parts: [['hat_*', 'none'], ['gear_*']], tints: ['#f00', '#0080ff'] };
  write('field.yaml', JSON.stringify({ area: { size: 3 }, cell: 2, variants: [variant] }));
  vatforge('scatter', 'field.yaml', '-o', 'field.glb', '--csv', 'field.csv');
  const [header, ...lines] = String(read('field.csv')).trim().split(/\r?\n/).map((line) => line.replaceAll('"', '').split(','));
  const rows = lines.map((line) => Object.fromEntries(header.map((name, i) => [name, ['Parts', 'Tint'].includes(name) ? line[i] : Number(line[i])])));
  const seen = await page.evaluate(async ([manifest, rows]) => {
    const { Color, Matrix4, Quaternion, Vector3 } = stage.THREE;
    const crowd = new stage.VatCrowd(await stage.loadVat(manifest), rows.length);
    const field = await stage.loadVatField('field.glb');
    field.update(0, stage.camera);
    await field.loaded();
    rows.forEach(({ X, Y, Z, QX, QY, QZ, QW, Scale, ClipIndex, Position, Tint }, i) => {
      crowd.setMatrixAt(i, new Matrix4().compose(new Vector3(X, Y, Z), new Quaternion(QX, QY, QZ, QW), new Vector3().setScalar(Scale)));
      crowd.play(i, ClipIndex, { time: Position });
      crowd.setColorAt(i, new Color(Tint));
    });
    const undressed = stage.versus(field, crowd);
    rows.forEach(({ Parts }, i) => crowd.setPartsAt(i, Parts.split(';')));
    return { undressed, dressed: stage.versus(field, crowd, 'field of parts') };
  }, [bone, rows]);
  assertAlike(seen.dressed);
  assertUnlike(seen.undressed);

  write('field.glb', Buffer.from(read('field.glb').toString('latin1').replace('"hat_felt"', '"hat_wool"'), 'latin1'));
  assert.match(await page.evaluate(() => stage.failure(() => stage.loadVatField('field.glb'))), /no longer has the same parts; scatter again/);
});

test('a wrong name, a wrong prop and a damaged list of sections are errors', async () => {
  const messages = await page.evaluate(async ([manifest, damaged]) => {
    const crowd = new stage.VatCrowd(await stage.loadVat(manifest), 1);
    const prop = new stage.THREE.Group();
    const misuses = [
      () => crowd.setPartsAt(0, ['boots']),
      () => crowd.setPartsAt(0, 'hat_felt'),
      () => crowd.setPropAt(0, prop, true),
      () => crowd.addProp('hand.L', prop, { instances: [1] }),
      () => stage.loadVat(damaged),
    ];
    return Promise.all(misuses.map(stage.failure));
  }, [bone, edit(bone, 'damaged', ({ sections }) => (sections[2].firstPoint = 0))]);
  [/no part "boots"; the package has "hat_felt"/, /give a list of parts/, /call addProp first/, /instance 1/, /"sections\[2\]"/].forEach((pattern, i) => {
    assert.match(messages[i], pattern);
  });
});

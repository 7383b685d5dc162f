// Sockets, root motion and events in three.js.
/* global stage */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bake, vatforge, write } from './support/bakes.js';
import { assertAlike, assertUnlike, openStage } from './support/browser.js';
import { assertClose } from './support/close.js';

const { page } = await openStage('three');
const flags = ['--socket', 'hand.R', '--root-motion', 'extract'];
const soft = bake('soft', ...flags);
const modes = { soft, bone: bake('bone', '--mode', 'bone', ...flags) };

for (const [mode, manifest] of Object.entries(modes)) {
  test(`${mode}: with root motion, the character and its socket are where the source's are, loops later`, async () => {
    const seen = await page.evaluate(async ([manifest, mode]) => {
      const crowd = await stage.lone(manifest, 'Stride');
      crowd.setMatrixAt(0, stage.at(0, 0, -1.5));
      crowd.setRootMotionAt(0, true);
      for (let i = 0; i < 50; i++) crowd.update(0.046);
      // The scout strides 0.75 m along +Z in each one-second loop.
      const source = await stage.skinned([['Stride', 0.3]], stage.at(0, 0, 0));
      const picture = stage.versus(crowd, source, `root motion ${mode}`);
      const socket = crowd.getSocketMatrixAt(0, 'hand.R', new stage.THREE.Matrix4()).elements;
      return { picture, socket, hand: source.getObjectByName('handR').matrixWorld.elements };
    }, [manifest, mode]);
    assertAlike(seen.picture);
    assertClose(seen.socket, seen.hand, 1e-3);
  });

  test(`${mode}: a prop drawn by the GPU is where a mounted one is, between frames in a cross-fade`, async () => {
    const seen = await page.evaluate(async ([manifest, mode]) => {
      const { BoxGeometry, Mesh, MeshStandardMaterial } = stage.THREE;
      const plank = stage.shadowed(new Mesh(new BoxGeometry(0.1, 0.15, 1), new MeshStandardMaterial({ color: 'gold' })));
      plank.position.set(0, -0.05, 0.3);
      const crowd = await stage.lone(manifest, 'Walk', { time: 0.21 });
      crowd.play(0, 'Wave', { time: 0.4, fade: 0.5 });
      crowd.mount(0, 'hand.R', plank);
      crowd.update(0.21);
      const mounted = stage.draw(crowd, `socket ${mode} mounted`);
      crowd.unmount(plank);
      crowd.addProp('hand.R', plank);
      const held = stage.draw(crowd, `socket ${mode} prop`);
      crowd.removeProp(plank);
      const empty = stage.draw();
      return { same: stage.compare(mounted, held, empty), bare: stage.compare(mounted, stage.draw(crowd), empty) };
    }, [manifest, mode]);
    assertAlike(seen.same, 0.002);
    assertUnlike(seen.bare);
  });
}

test('a skinned character stands where its instance does, though its source clip travels', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const skinned = { source: await stage.loadGltf('scout.glb'), count: 1, distance: 6 };
    const [near, baked] = await Promise.all([{ skinned }, {}].map((options) => stage.lone(manifest, 'Stride', {}, options)));
    for (const crowd of [near, baked]) crowd.update(1.7, stage.camera);
    return { tiers: [near.getTierAt(0), baked.getTierAt(0)], picture: stage.versus(near, baked, 'skinned stride') };
  }, soft);
  assert.deepEqual(seen.tiers, ['skinned', 0]);
  assertAlike(seen.picture, 0.02);
});

test('at a matched velocity the planted foot does not slide', async () => {
  const manifest = bake('foot', '--clip', 'Stride', '--socket', 'foot.L', '--root-motion', 'extract');
  const [matched, unmatched] = await page.evaluate(async (manifest) => {
    const { Matrix4, Vector3 } = stage.THREE;
    const slowestFoot = async (match) => {
      const crowd = await stage.lone(manifest, 'Stride');
      const path = Array.from({ length: 30 }, (_, i) => {
        crowd.setMatrixAt(0, stage.at(0, 0, (3 * i) / 60).scale(new Vector3(2, 2, 2)));
        if (match) crowd.matchVelocityAt(0, 3);
        crowd.update(1 / 60);
        return crowd.getSocketMatrixAt(0, 'foot.L', new Matrix4()).elements[14];
      });
      return Math.min(...path.slice(1).map((z, i) => Math.abs(z - path[i]) * 60));
    };
    return [await slowestFoot(true), await slowestFoot(false)];
  }, manifest);
  assert.ok(matched < 0.03 && unmatched > 1, `the foot slid at ${matched} m/s, and at ${unmatched} m/s unmatched`);
});

test('listeners hear their own instance, may start another clip, and can stop', async () => {
  const clips = [
    { name: 'Walk', events: [{ name: 'left', time: 0 }, { name: 'right', time: 0.5 }] },
    { name: 'Wave', events: [{ name: 'hello', time: 0.3 }] },
  ];
  write('events.yaml', JSON.stringify({ assets: [{ source: 'scout.glb', output: 'events', clips }] }));
  vatforge('build', 'events.yaml');
  const heard = await page.evaluate(async (manifest) => {
    const crowd = new stage.VatCrowd(await stage.loadVat(manifest), 2);
    const heard = [];
    crowd.play(0, 'Walk');
    crowd.play(1, 'Walk');
    const stop = crowd.onClipEvent(1, ({ name }, index, clip) => {
      heard.push(`${index} ${clip.name} ${name}`);
      if (heard.length === 3) crowd.play(index, 'Wave');
      if (name === 'hello') stop();
    });
    for (let i = 0; i < 60; i++) crowd.update(0.11);
    return heard;
  }, 'events/scout.vat.json');
  assert.deepEqual(heard, ['1 Walk left', '1 Walk right', '1 Walk left', '1 Wave hello']);
});

// three.js's WebGPURenderer on both of its back ends, and Babylon.js's WebGPUEngine.
/* global stage */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bake, bakeRanger, sample } from './support/bakes.js';
import { assertAlike, assertUnlike, openStage } from './support/browser.js';

const soft = bake('soft', '--clip', 'Walk', '--fps', '10', '--position-format', 'png11');
const basis = bake('basis', '--clip', 'Walk', '--fps', '10', '--mode', 'basis', '--max-error', '1%');
const bone = bakeRanger('bone', '--target', 'web', '--position-format', 'exr15', '--socket', 'hand.L');

for (const backend of ['webgpu', 'webgl']) {
  const { page } = await openStage('three', backend);

  test(`three.js on ${backend}: a turned, normal-mapped instance and its shadow look like three.js skinning the source`, async () => {
    const seen = await page.evaluate(async (manifest) => {
      const [crowd, source] = [await stage.lone(manifest, 'Walk', { time: 0.1 }), await stage.skinned([['Walk', 0.3]])];
      const earlier = stage.versus(crowd, source);
      crowd.update(0.2, stage.camera);
      const same = stage.versus(crowd, source, 'nodes walk');
      crowd.dispose();
      crowd.asset.dispose();
      return { earlier, same, again: stage.versus(crowd, source), isWebGpu: Boolean(stage.renderer.backend.isWebGPUBackend) };
    }, soft);
    assert.equal(seen.isWebGpu, backend === 'webgpu');
    assertUnlike(seen.earlier);
    assertAlike(seen.same);
    assertAlike(seen.again);
  });

  test(`three.js on ${backend}: bone mode plays with parts, a tint and a prop`, async () => {
    const seen = await page.evaluate(async (manifest) => {
      const { BoxGeometry, Color, Mesh, MeshLambertMaterial } = stage.THREE;
      const crowd = await stage.lone(manifest, 'Walk', { time: 0.3 });
      crowd.setPartsAt(0, ['hat_cone']);
      crowd.setColorAt(0, new Color('red'));
      const dressed = stage.versus(crowd, await stage.skinnedRanger(0.3, ['hat_cone'], new Color('red')), 'nodes parts');
      const plank = stage.shadowed(new Mesh(new BoxGeometry(0.3, 0.3, 0.6), new MeshLambertMaterial()).translateZ(0.2));
      crowd.mount(0, 'hand.L', plank);
      const mounted = stage.draw(crowd);
      crowd.unmount(plank);
      crowd.addProp('hand.L', plank, { tint: false });
      return { dressed, prop: stage.compare(mounted, stage.draw(crowd, 'nodes prop'), stage.draw()) };
    }, bone);
    assertAlike(seen.dressed);
    assertAlike(seen.prop, 0.002);
  });

  if (backend !== 'webgpu') continue;
  test("three.js on webgpu: basis mode looks like the reference decoder's pose", async () => {
    const seen = await page.evaluate(
      async ([manifest, pose]) => stage.versus(await stage.lone(manifest, 'Walk', { time: 0.34 }), stage.placed((await stage.loadGltf(pose)).scene), 'nodes basis'),
      [basis, sample(basis, 'Walk', 0.34)],
    );
    assertAlike(seen);
  });

  test('three.js on webgpu: motion vectors follow the animation, and are zero while it is held', async () => {
    const moving = await page.evaluate(async (manifest) => {
      const { HalfFloatType, RenderTarget, Scene, TSL } = stage.NODES;
      const [crowd, target] = [await stage.lone(manifest, 'Walk'), new RenderTarget(64, 64, { count: 2, type: HalfFloatType })];
      ['output', 'velocity'].forEach((name, i) => (target.textures[i].name = name));
      const { renderer } = stage;
      renderer.setRenderTarget(target);
      renderer.setMRT(TSL.mrt({ output: TSL.output, velocity: TSL.velocity }));
      const [scene, counts] = [new Scene().add(crowd), []];
      for (const speed of [0, 0, 1]) {
        crowd.setSpeedAt(0, speed);
        crowd.update(0.1);
        renderer._nodes.nodeFrame.update();
        renderer.render(scene, stage.camera);
        // These are the bits of half floats, in which 0x1400 is a thousandth.
        const halves = await renderer.readRenderTargetPixelsAsync(target, 0, 0, 64, 64, 1);
        counts.push(halves.filter((bits, i) => i % 4 === 0 && (bits & 0x7fff) > 0x1400).length);
      }
      return counts.slice(1);
    }, soft);
    assert.ok(moving[0] === 0 && moving[1] > 100, `${moving[0]} pixels move while it is held, and ${moving[1]} while it plays`);
  });
}

test("Babylon.js on WebGPU: soft and basis mode, and bone mode with parts, look like the reference decoder's pose", async () => {
  const { page } = await openStage('babylon', 'webgpu');
  for (const [manifest, flags] of [[soft, []], [basis, []], [bone, ['--part', 'hat_cone']]]) {
    const seen = await page.evaluate(async ([manifest, pose, parts]) => {
      const set = stage.createStage();
      const empty = await stage.draw(set);
      const crowd = await stage.lone(set, manifest, 'Walk', { time: 0.14 });
      crowd.setPartsAt(0, parts);
      crowd.update(0.2, set.camera);
      const played = await stage.draw(set, `babylon ${manifest} a`);
      crowd.dispose();
      await stage.model(set, pose);
      const expected = await stage.draw(set, `babylon ${manifest} b`);
      set.scene.dispose();
      return { same: stage.compare(played, expected, empty), isWebGpu: stage.engine.isWebGPU };
    }, [manifest, sample(manifest, 'Walk', 0.34, ...flags), flags.slice(1)]);
    assert.ok(seen.isWebGpu);
    assertAlike(seen.same);
  }
});

// Fluids, cards, particle meshes and attributes, in each engine and shader language.
/* global stage */
import { test } from 'node:test';
import { edit, read, sample } from './support/bakes.js';
import { assertAlike, assertUnlike, openStage } from './support/browser.js';
import { assertClose } from './support/close.js';
import { cornersOf, posedCorners } from './support/meshes.js';
import { bakeSimulation, expectedPose, TIME } from './support/simulations.js';

const baked = Object.fromEntries(['fluid', 'cards', 'shards'].map((kind) => [kind, bakeSimulation(kind)]));
const coloredByFoam = edit(baked.fluid, 'foam', (json) => (json.color = json.attributes));

test('the CPU, which answers rays, poses them as the reference decoder does', async () => {
  const hasArea = (corners) => corners.filter((_, i) => String(corners[i - (i % 3)]) !== String(corners[i - (i % 3) + 1]));
  for (const manifest of Object.values(baked)) {
    const found = await posedCorners(manifest, { clip: JSON.parse(read(manifest)).clips[0], time: TIME });
    assertClose(hasArea(found), hasArea(cornersOf(read(sample(manifest, '0', TIME)))), 1e-5);
  }
});

for (const backend of ['', 'webgpu']) {
  test(`three.js on ${backend || 'WebGL'}: they look like the reference decoder's pose, and a material can read attributes`, async () => {
    const { page } = await openStage('three', backend);
    const axes = await page.evaluate(() => stage.viewAxes());
    for (const [kind, manifest] of Object.entries(baked)) {
      const seen = await page.evaluate(async ([kind, manifest, pose, time]) => {
        const [asset, { scene }] = [await stage.loadVat(manifest), await stage.loadGltf(pose)];
        const still = stage.placed(scene);
        const map = stage.checker();
        for (const material of asset.materials) material.map = map;
        still.traverse((part) => part.isMesh && (part.material.map = map));
        const crowd = new stage.VatCrowd(asset, 1);
        // In a shadow pass a card faces the light, which the still ones cannot.
        if (kind === 'cards') for (const root of [still, crowd]) root.traverse((part) => Object.assign(part, { castShadow: false, receiveShadow: false }));
        crowd.setMatrixAt(0, stage.TURNED);
        crowd.play(0, 0, { time });
        return stage.versus(crowd, still, `three ${kind}`);
      }, [kind, manifest, expectedPose(manifest, axes), TIME]);
      assertAlike(seen, 0.03);
    }
    const seen = await page.evaluate(async ([manifest, colored, time]) => {
      const [reading, plain] = [0, 1].map(() => new stage.THREE.MeshBasicMaterial());
      reading.onBeforeCompile = (shader) => (shader.fragmentShader = shader.fragmentShader.replace('#include <alphamap_fragment>', 'diffuseColor.rgb *= vVatAttributes.rgb;'));
      reading.colorNode = stage.vatAttributes?.rgb;
      const crowdIn = async (url, material) => {
        const asset = await stage.loadVat(url);
        asset.materials.fill(material);
        const crowd = new stage.VatCrowd(asset, 1);
        crowd.play(0, 0, { time });
        return crowd;
      };
      const expected = await crowdIn(colored, plain);
      return { same: stage.versus(await crowdIn(manifest, reading), expected, 'three foam'), plain: stage.versus(await crowdIn(manifest, plain), expected) };
    }, [edit(baked.fluid, 'uncolored', (json) => (json.color = null)), coloredByFoam, TIME]);
    assertAlike(seen.same);
    assertUnlike(seen.plain);
  });

  test(`Babylon.js on ${backend || 'WebGL'}: a fluid and cards look like the reference decoder's pose`, async () => {
    const { page } = await openStage('babylon', backend);
    const axes = await page.evaluate(() => stage.viewAxes());
    for (const manifest of [baked.fluid, baked.cards]) {
      const seen = await page.evaluate(async ([manifest, pose, time]) => {
        const set = stage.createStage();
        set.shadows.dispose();
        const empty = await stage.draw(set);
        const crowd = await stage.loadVatCrowd(manifest, set.scene, 1);
        crowd.setMatrixAt(0, stage.TURNED);
        crowd.play(0, 0, { time });
        crowd.meshes[0].material.albedoTexture = stage.checker(set);
        const played = await stage.draw(set, `babylon ${manifest} a`);
        crowd.dispose();
        (await stage.model(set, pose)).meshes.at(-1).material.albedoTexture = stage.checker(set);
        const expected = await stage.draw(set, `babylon ${manifest} b`);
        set.scene.dispose();
        return stage.compare(played, expected, empty);
      }, [manifest, expectedPose(manifest, axes), TIME]);
      assertAlike(seen, 0.03);
    }
  });
}

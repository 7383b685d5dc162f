// LODs and distance tiers in three.js.
/* global stage */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bake, edit, read, sample } from './support/bakes.js';
import { assertAlike, assertUnlike, openStage } from './support/browser.js';

const { page } = await openStage('three');
const baked = bake('lods', '--lods', '0.5,0.1', '--shadow-mesh');
const lods = edit(baked, 'round-distances', (json) => {
  json.lods.forEach((lod, i) => (lod.distance = [10, 20][i]));
  Object.assign(json, { cullDistance: 40, shadowMesh: null });
});

test("a LOD looks like the reference decoder's, on the full mesh's materials", async () => {
  const seen = await page.evaluate(async ([manifest, pose]) => {
    const crowd = await stage.lone(manifest, 'Walk', { time: 0.31 }, { lod: 2 });
    const expected = stage.placed((await stage.loadGltf(pose)).scene);
    const full = await stage.lone(manifest, 'Walk', { time: 0.31 });
    return { same: stage.versus(crowd, expected, 'lod'), full: stage.versus(crowd, full), materials: crowd.materials.length };
  }, [lods, sample(baked, 'Walk', 0.31, '--lod', '2')]);
  assertAlike(seen.same, 0.005);
  assertUnlike(seen.full);
  assert.equal(seen.materials, 2);
});

test('the shadow mesh casts the shadow, and stays out of the picture', async () => {
  const { shadowMesh } = JSON.parse(read(baked));
  const seen = await page.evaluate(async ([withMesh, without]) => {
    const triangles = (crowd) => (stage.draw(crowd), stage.renderer.info.render.triangles);
    stage.renderer.info.autoReset = false;
    const counted = (crowd) => (stage.renderer.info.reset(), triangles(crowd));
    const [light, full] = await Promise.all([withMesh, without].map((url) => stage.lone(url, 'Walk', { time: 0.3 })));
    const shadowed = counted(light);
    stage.versus(light, full, 'shadow mesh');
    light.castShadow = full.castShadow = false;
    return { cast: shadowed - counted(light), picture: stage.versus(light, full) };
  }, [baked, lods]);
  assert.equal(seen.cast, shadowMesh.triangles);
  assertAlike(seen.picture, 0);
});

test('instances take their tier by distance and size, and a still camera costs nothing', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const { PerspectiveCamera, Vector3 } = stage.THREE;
    const skinned = { source: await stage.loadGltf('scout.glb'), count: 2, distance: 6 };
    const distances = [5, 1, 2, 15, 30, 50, 50];
    const crowd = new stage.VatCrowd(await stage.loadVat(manifest), distances.length, { skinned });
    distances.forEach((z, i) => crowd.setMatrixAt(i, stage.at(0, 0, -z).scale(new Vector3().setScalar(i === 6 ? 3 : 1))));
    const eye = new PerspectiveCamera();
    const tiers = () => (crowd.update(0.1, eye), distances.map((_, i) => crowd.getTierAt(i)));
    const first = tiers();
    stage.draw(crowd, null, eye);
    const still = stage.countGl(stage.renderer.getContext(), () => (tiers(), stage.draw(crowd, null, eye))).uploadedBytes;
    eye.position.z = -49;
    const flown = tiers();
    crowd.setMatrixAt(0, stage.at(0, 0, -37));
    crowd.setVisibleAt(5, false);
    const changed = tiers();
    crowd.lodScale = 2;
    return { first, still, flown, changed, scaled: tiers() };
  }, lods);
  assert.deepEqual(seen, {
    first: [0, 'skinned', 'skinned', 1, 2, 'hidden', 1],
    still: 0,
    flown: ['hidden', 'hidden', 'hidden', 2, 1, 'skinned', 'skinned'],
    changed: [1, 'hidden', 'hidden', 2, 1, 'hidden', 'skinned'],
    scaled: [0, 2, 2, 1, 0, 'hidden', 'skinned'],
  });
});

test('the clip, its time, its fade and its tint are carried across each switch', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const skinned = { source: await stage.loadGltf('scout.glb'), count: 1, distance: 6 };
    const eye = new stage.THREE.PerspectiveCamera();
    const [tiered, full, coarse] = await Promise.all([{ skinned }, {}, { lod: 2 }].map((options) => stage.lone(manifest, 'Stride', { speed: 0.5 }, options)));
    const each = (work) => [tiered, full, coarse].forEach(work);
    const step = (seconds, distance, expected) => {
      eye.position.z = distance;
      each((crowd) => crowd.update(seconds, crowd === tiered ? eye : undefined));
      return { tier: tiered.getTierAt(0), picture: expected && stage.versus(tiered, expected, `tier ${distance}`) };
    };
    each((crowd) => crowd.setColorAt(0, new stage.THREE.Color(0.5, 1, 0.5)));
    const steps = [step(0.6, 3, full), step(0.2, 9, full), step(0.2, 100), step(0.2, 30, coarse)];
    // Between near poses, blending joints and blending vertices agree.
    each((crowd) => crowd.play(0, 'Stride', { time: 0.6333, speed: 0.5, fade: 0.4 }));
    return [...steps, step(0.2, 4, full)];
  }, lods);
  assert.deepEqual(seen.map(({ tier }) => tier), ['skinned', 0, 'hidden', 2, 'skinned']);
  for (const { picture } of seen) if (picture) assertAlike(picture, 0.02);
});

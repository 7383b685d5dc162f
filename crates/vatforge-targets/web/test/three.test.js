/* global stage */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bake, edit, read, sample, write } from './support/bakes.js';
import { assertAlike, assertUnlike, openStage } from './support/browser.js';
import { assertClose } from './support/close.js';
import { colorTexture } from './support/png.js';

const { page } = await openStage('three');
const web = bake('web', '--target', 'web', '--mode', 'soft');
const tangents = bake('tangents', '--clip', 'Walk', '--tangents', 'on');

test('a turned instance looks like three.js skinning the source, with its normal map and shadow', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const crowd = await stage.lone(manifest, 'Walk', { time: 0.1 });
    crowd.update(0.2);
    const source = await stage.skinned([['Walk', 0.3]]);
    const same = stage.versus(crowd, source, 'three walk');
    const later = stage.versus(crowd, await stage.skinned([['Walk', 0.35]]));
    crowd.castShadow = false;
    const shadowless = stage.versus(crowd, source);
    crowd.castShadow = true;
    for (const material of crowd.materials) material.normalScale.set(0, 0);
    return { same, later, shadowless, smooth: stage.versus(crowd, source) };
  }, web);
  assertAlike(seen.same);
  assertUnlike(seen.later);
  assertUnlike(seen.shadowless);
  assertUnlike(seen.smooth, 0.03);
});

test('a point light casts the animated shadow too', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const lamp = Object.assign(new stage.THREE.PointLight(0xffffff, 40), { castShadow: true });
    lamp.position.set(-2, 2.5, 1);
    lamp.shadow.normalBias = 0.03;
    stage.scene.add(lamp);
    const result = stage.versus(await stage.lone(manifest, 'Wave', { time: 0.8 }), await stage.skinned([['Wave', 0.8]]), 'three point light');
    lamp.removeFromParent();
    return result;
  }, web);
  assertAlike(seen);
});

test("a pass that overrides the scene's material, as for depth or normals, sees the animation", async () => {
  const seen = await page.evaluate(async ([manifest, pose]) => {
    const { MeshNormalMaterial, ShaderMaterial } = stage.THREE;
    const heights = new ShaderMaterial({
      uniforms: { gain: { value: 0 } },
      vertexShader: 'varying float y;\nvoid main() {\n#include <begin_vertex>\n#include <project_vertex>\ny = transformed.y;\n}',
      fragmentShader: 'uniform float gain; varying float y; void main() { gl_FragColor = vec4(gain * y, 0.0, 0.0, 1.0); }',
    });
    const [crowd, other] = await Promise.all([0.3, 0.8].map((time) => stage.lone(manifest, 'Walk', { time })));
    const still = stage.placed((await stage.loadGltf(pose)).scene);
    const results = [new MeshNormalMaterial(), heights].map((material) => {
      stage.scene.overrideMaterial = material;
      stage.draw(crowd);
      stage.draw(other);
      if (material === heights) heights.uniforms.gain.value = 0.6;
      return stage.versus(crowd, still, `three override ${material.type}`);
    });
    stage.scene.overrideMaterial = null;
    return results;
  }, [web, sample(web, 'Walk', 0.3)]);
  for (const pass of seen) assertAlike(pass);
});

const FORMATS = {
  exr16: ['--position-format', 'exr16'],
  'raw exr32 with packed normals': ['--position-format', 'exr32', '--no-normalize', '--normals', 'packed'],
  'png16 with packed normals': ['--position-format', 'png16', '--normals', 'packed'],
  'png8 without normals': ['--position-format', 'png8', '--normals', 'none'],
  'png8x2 with frames side by side, in another UV set': ['--position-format', 'png8x2', '--columns', '64', '--max-size', '512', '--index-uv', '4'],
  'baked tangents': ['--tangents', 'on'],
  'png11 with paired directions': ['--position-format', 'png11', '--tangents', 'on'],
  'basis mode': ['--mode', 'basis', '--max-error', '1%'],
};

for (const [name, flags] of Object.entries(FORMATS)) {
  test(`${name} looks like the reference decoder's pose, between frames`, async () => {
    const manifest = bake(name.replace(/\W+/g, '-'), '--clip', 'Walk', '--fps', '10', ...flags);
    const seen = await page.evaluate(
      async ([manifest, pose, name]) => stage.versus(await stage.lone(manifest, 'Walk', { time: 0.34 }), stage.placed((await stage.loadGltf(pose)).scene), name),
      [manifest, sample(manifest, 'Walk', 0.34), name],
    );
    assertAlike(seen, 0.005);
  });
}

for (const format of ['png8x2', 'exr15']) {
  test(`bone mode in ${format} looks like three.js skinning the source, between frames`, async () => {
    const seen = await page.evaluate(
      async (manifest) => stage.versus(await stage.lone(manifest, 'Wave', { time: 0.41 }), await stage.skinned([['Wave', 0.41]]), manifest),
      bake(`bone-${format}`, '--mode', 'bone', '--position-format', format),
    );
    assertAlike(seen);
  });
}

test('a mirrored instance is the mirror image, with baked tangents and without', async () => {
  for (const manifest of [web, tangents]) {
    const seen = await page.evaluate(async (manifest) => {
      const crowd = await stage.lone(manifest, 'Walk', { time: 0.3 });
      crowd.castShadow = false;
      const plain = stage.draw(crowd, 'three unmirrored');
      crowd.setMatrixAt(0, stage.TURNED.clone().premultiply(new stage.THREE.Matrix4().makeScale(-1, 1, 1)));
      stage.sun.position.x *= -1;
      const mirrored = stage.flipped(stage.draw(crowd, 'three mirrored'));
      stage.sun.position.x *= -1;
      return stage.compare(plain, mirrored, stage.draw());
    }, manifest);
    assertAlike(seen);
  }
});

test('a cross-fade goes from one clip to the other, through the mean of their positions', async () => {
  const seen = await page.evaluate(
    async ([manifest, poses]) => {
      const [walk, wave, mean] = await Promise.all([...poses, poses[0]].map(async (url) => stage.placed((await stage.loadGltf(url)).scene)));
      const geometries = (root) => root.getObjectsByProperty('isMesh', true).map(({ geometry }) => geometry);
      geometries(mean).forEach((geometry, part) => {
        for (const name of ['position', 'normal']) {
          const [ours, theirs] = [geometry.attributes[name], geometries(wave)[part].attributes[name]];
          for (let i = 0; i < ours.count * 3; i++) {
            const at = [Math.floor(i / 3), i % 3];
            ours.setComponent(...at, 0.75 * ours.getComponent(...at) + 0.25 * theirs.getComponent(...at));
          }
        }
      });
      const crowd = await stage.lone(manifest, 'Walk', { time: 0.3, speed: 0 });
      // The epoch moves in the middle of this fade.
      crowd.update(255.75);
      crowd.play(0, 'Wave', { time: 0.8, speed: 0, fade: 2 });
      return [[0, walk], [0.5, mean], [1.5, wave]].map(([step, expected]) => {
        crowd.update(step);
        return stage.versus(crowd, expected, `three fade ${step}`);
      });
    },
    [web, [sample(web, 'Walk', 0.3), sample(web, 'Wave', 0.8)]],
  );
  for (const step of seen) assertAlike(step, 0.005);
});

test('on either side of a jump, the pose is the one stored for that side', async () => {
  // The 17 frames of Wave become 7 regular ones and those of 5 jumps. The last jump's are frames 15 and 16 of them.
  const smooth = bake('jumps', '--clip', 'Walk', '--clip', 'Wave', '--fps', '10');
  const jumping = edit(smooth, 'jumping', (json) => {
    json.requires = ['jumps'];
    Object.assign(json.clips[1], { frameCount: 7, duration: 6, jumps: [0.5, 1.5, 2.5, 3.5, 4.5] });
  });
  const sides = [[0.498, 0.7], [0.5, 0.8], [4.498, 1.5], [4.5, 1.6]].map(([time, stored]) => [time, sample(smooth, 'Wave', stored)]);
  const seen = await page.evaluate(async ([manifest, sides]) => {
    const results = [];
    for (const [time, pose] of sides) {
      const expected = stage.placed((await stage.loadGltf(pose)).scene);
      results.push(stage.versus(await stage.lone(manifest, 'Wave', { time }), expected, `three jump ${time}`));
    }
    return results;
  }, [jumping, sides]);
  for (const side of seen) assertAlike(side, 0.005);
});

test('after a month of play the pose is as exact as at the start', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const old = await stage.lone(manifest, 'Walk', { speed: 1.25 });
    for (let i = 0; i < 26_000; i++) old.update(100);
    old.update(0.24);
    return stage.versus(old, await stage.lone(manifest, 'Walk', { time: 0.3 }));
  }, web);
  assertAlike(seen, 0.001);
});

test('10,000 instances take one draw call per material, and a frame neither reads nor uploads any of them', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const crowd = new stage.VatCrowd(await stage.loadVat(manifest), 10_000);
    for (let i = 0; i < 10_000; i++) {
      crowd.setMatrixAt(i, stage.at((i % 100) / 100, 0, -Math.floor(i / 100) / 100));
      crowd.play(i, i % 3, { time: i / 7 });
    }
    const frame = () => stage.countGl(stage.renderer.getContext(), () => (crowd.update(1 / 60, stage.camera), stage.draw(crowd)));
    frame();
    frame();
    const { fromArray } = stage.THREE.Matrix4.prototype;
    let matricesRead = 0;
    stage.THREE.Matrix4.prototype.fromArray = function (...args) {
      matricesRead++;
      return fromArray.apply(this, args);
    };
    const shadowed = frame();
    stage.THREE.Matrix4.prototype.fromArray = fromArray;
    crowd.castShadow = false;
    crowd.play(0, 'Idle');
    frame();
    crowd.play(5000, 'Wave', { fade: 0.2 });
    return { materials: crowd.materials.length, matricesRead, shadowed, oneChanged: frame() };
  }, web);
  assert.deepEqual(seen, {
    materials: 2,
    matricesRead: 0,
    shadowed: { draws: [10_000, 10_000, 10_000, 10_000], uploadedBytes: 0 },
    oneChanged: { draws: [10_000, 10_000], uploadedBytes: 32 },
  });
});

test('a crowd is culled by its animated bounds, which follow its instances', async () => {
  const draws = await page.evaluate(async (manifest) => {
    const crowd = await stage.lone(manifest, 'Walk');
    return [50, 0].map((x) => {
      crowd.setMatrixAt(0, stage.at(x, 0, 0));
      return stage.countGl(stage.renderer.getContext(), () => stage.draw(crowd)).draws.length;
    });
  }, web);
  assert.deepEqual(draws, [0, 4]);
});

test('of 20 instances, the picture draws the one in view, the shadows draw theirs too, and another camera misses none', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const asset = await stage.loadVat(manifest);
    const crowds = [true, false].map((frustumCulled) => Object.assign(new stage.VatCrowd(asset, 20), { frustumCulled }));
    // Instance 7 is in view. Instance 12 is high up on the way to the sun, out of view, and shades the floor.
    const places = Array.from({ length: 20 }, (_, i) => ({ 7: [-0.5, 0, 0], 12: [3.2, 3, 2] })[i] ?? [40 + 3 * i, 0, 0]);
    for (const each of crowds) each.setMatrices(places.flatMap((place) => stage.at(...place).elements));
    const frame = () => stage.countGl(stage.renderer.getContext(), () => (crowds[0].update(0, stage.camera), stage.draw(crowds[0]))).draws;
    frame();
    const draws = frame();
    const same = stage.versus(...crowds, 'culled');
    const other = stage.camera.clone().translateX(40);
    const elsewhere = stage.compare(...crowds.map((each) => stage.draw(each, null, other)), stage.draw(null, null, other));
    crowds[1].setVisibleAt(12, false);
    return { draws, same, elsewhere, shadowless: stage.versus(...crowds) };
  }, web);
  assert.deepEqual(seen.draws, [2, 2, 1, 1]);
  assertAlike(seen.same, 0);
  assertAlike(seen.elsewhere, 0);
  assertUnlike(seen.shadowless);
});

test('rays hit where they hit three.js skinning the source, and nowhere else', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const [crowd, source] = [await stage.lone(manifest, 'Wave', { time: 0.8 }), await stage.skinned([['Wave', 0.8]])];
    crowd.position.x = 0.2;
    source.position.x += 0.2;
    for (const object of [crowd, source]) object.updateMatrixWorld();
    const raycaster = new stage.THREE.Raycaster();
    return Array.from({ length: 60 }, (_, i) => {
      raycaster.setFromCamera({ x: (i % 6) / 8, y: Math.floor(i / 6) / 6 - 0.7 }, stage.camera);
      return [crowd, source].map((object) => raycaster.intersectObject(object)[0]?.distance ?? 0);
    });
  }, web);
  const hits = seen.filter(([ours]) => ours > 0).length;
  assert.ok(hits > 10 && hits < 50, `${hits} of 60 rays hit`);
  assertClose(seen.map(([ours]) => ours), seen.map(([, theirs]) => theirs), 1e-3);
});

test('hiding an instance leaves the others their own place, clip and tint, and rays find them', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const { Color, Raycaster, Vector3 } = stage.THREE;
    const crowd = new stage.VatCrowd(await stage.loadVat(manifest), 2);
    crowd.setMatrixAt(0, stage.at(0, 0, 2));
    crowd.setMatrixAt(1, stage.TURNED);
    crowd.play(1, 'Wave', { time: 0.8 });
    crowd.setColorAt(1, new Color(1, 0.2, 0.2));
    const ray = () => new Raycaster(new Vector3(0.05, 1, 9), new Vector3(0, 0, -1)).intersectObject(crowd).map(({ instanceId }) => instanceId);
    const hits = [ray()];
    crowd.setVisibleAt(0, false);
    const source = await stage.skinned([['Wave', 0.8]]);
    source.traverse(({ material }) => material?.color.setRGB(1, 0.2, 0.2));
    return { hits: [...hits, ray()], picture: stage.versus(crowd, source) };
  }, web);
  assert.deepEqual(seen.hits, [[0, 1], [1]]);
  assertAlike(seen.picture);
});

test('a replaced material plays, and keeps its own shader changes', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const toon = new stage.THREE.MeshToonMaterial();
    toon.onBeforeCompile = (shader) => (shader.fragmentShader = shader.fragmentShader.replace('#include <color_fragment>', 'diffuseColor.g = 0.0;'));
    const asset = await stage.loadVat(manifest);
    asset.materials.fill(toon);
    const crowd = new stage.VatCrowd(asset, 1);
    crowd.setMatrixAt(0, stage.TURNED);
    crowd.play(0, 'Walk', { time: 0.3 });
    const source = await stage.skinned([['Walk', 0.3]]);
    source.traverse((part) => part.isMesh && (part.material = toon));
    return stage.versus(crowd, source);
  }, web);
  assertAlike(seen);
});

test('an animated colour is blended between frames and multiplies the base colour', async () => {
  const manifest = edit(tangents, 'colored', (json) => {
    write('tangents/col #1.png', colorTexture(json, (frame) => (frame % 2 ? [255, 0, 51, 255] : [0, 255, 51, 255])));
    Object.assign(json, { color: { files: ['col #1.png'], format: 'png8' }, requires: ['color'] });
  });
  const seen = await page.evaluate(
    async ([colored, plain]) => {
      const [crowd, expected] = await Promise.all([colored, plain].map((url) => stage.lone(url, 'Walk', { time: 8.25 / 30 })));
      const untinted = stage.versus(crowd, expected);
      for (const material of expected.materials) material.color.setRGB(0.25, 0.75, 0.2);
      return { untinted, tinted: stage.versus(crowd, expected, 'three colour') };
    },
    [manifest, tangents],
  );
  assertUnlike(seen.untinted);
  assertAlike(seen.tinted, 0.001);
});

test('disposing frees everything, one crowd can go while another stays, and one that is drawn again comes back', async () => {
  const seen = await page.evaluate(async (manifest) => {
    const before = { ...stage.renderer.info.memory };
    const asset = await stage.loadVat(manifest);
    const [gone, kept] = [new stage.VatCrowd(asset, 1), new stage.VatCrowd(asset, 1)];
    const picture = stage.draw(gone);
    stage.draw(kept);
    gone.dispose();
    let after;
    const { uploadedBytes } = stage.countGl(stage.renderer.getContext(), () => (after = stage.draw(kept)));
    const freed = () => (kept.dispose(), asset.dispose(), { ...stage.renderer.info.memory });
    const memory = [freed()];
    const again = stage.compare(picture, stage.draw(kept), stage.draw());
    memory.push(freed());
    return { before, memory, again, uploadedBytes, picture: stage.compare(picture, after, stage.draw()) };
  }, web);
  assertAlike(seen.again, 0);
  assertAlike(seen.picture, 0);
  assertClose(seen.uploadedBytes, 0);
  assert.deepEqual(seen.memory, [seen.before, seen.before]);
});

test('a broken package or a wrong call is told with its cause', async () => {
  write('web/short.png', read('web/scout_nrm.png').subarray(0, 900));
  const broken = [
    ['nowhere.vat.json', /nowhere\.vat\.json: the server answered 404/],
    ['stage.html', /not JSON; check the path/],
    [edit(web, 'missing', (json) => (json.normal.files = ['gone.png'])), /gone\.png: the server answered 404/],
    [edit(web, 'short', (json) => (json.normal.files = ['short.png'])), /short\.png: the image is cut short/],
    [edit(web, 'fbx', (json) => (json.mesh.file = 'scout_mesh.fbx')), /is an FBX.*--target web/],
    [edit(web, 'unindexed', (json) => (json.mesh.indexUv = 3)), /scout_mesh\.glb: the mesh has no TEXCOORD_3/],
  ];
  for (const [url, message] of broken) assert.match(await page.evaluate((url) => stage.failure(() => stage.loadVat(url)), url), message);
  const messages = await page.evaluate(async (manifest) => {
    const crowd = await stage.lone(manifest, 'Walk');
    const calls = [
      () => crowd.play(0, 'Run'),
      () => crowd.play(1, 'Walk'),
      () => crowd.update(undefined),
      () => crowd.setMatrixAt(0, stage.at(NaN, 0, 0)),
      () => crowd.mount(0, 'hand.R', new stage.THREE.Group()),
      () => crowd.setRootMotionAt(0, true),
      () => new stage.VatCrowd(crowd.asset, 1, { lod: 1 }),
    ];
    return Promise.all(calls.map(stage.failure));
  }, web);
  const expected = [/no clip "Run".*"Walk"/, /no instance 1/, /seconds must be/, /not finite/, /--socket/, /--root-motion extract/, /no LOD 1/];
  messages.forEach((message, i) => assert.match(message, expected[i]));
});

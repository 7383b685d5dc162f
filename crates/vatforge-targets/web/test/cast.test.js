/* global stage */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bake, read, write } from './support/bakes.js';
import { assertAlike, openStage } from './support/browser.js';

write('twin.glb', read('scout.glb'));
const members = [bake('cast', '--cast', 'twin.glb', '--clip', 'Walk', '--target', 'web'), 'cast/twin.vat.json'];
const jointFiles = JSON.parse(read(members[0])).position.files;
const three = await openStage('three');
const babylon = await openStage('babylon');

function downloadsOfJoints({ requests }) {
  return requests.splice(0).flatMap(({ url }) => jointFiles.filter((file) => url.endsWith(file))).sort();
}

test('three.js downloads and uploads the joints of a cast once, and frees them with its last member', async () => {
  const result = await three.page.evaluate(async (members) => {
    const assets = await Promise.all(members.map((member) => stage.loadVat(member)));
    const [first, second] = assets.map((asset) => {
      const crowd = new stage.VatCrowd(asset, 1);
      crowd.setMatrixAt(0, stage.TURNED);
      crowd.play(0, 'Walk', { time: 0.3 });
      return stage.shadowed(crowd);
    });
    const [joints, others] = assets.map(({ uniforms }) => uniforms.vatPositions.value);
    let freed = 0;
    joints.addEventListener('dispose', () => freed++);
    stage.draw(first);
    assets[0].dispose();
    assets[0].dispose();
    const freedEarly = freed;
    const picture = stage.versus(second, await stage.skinned([['Walk', 0.3, 1]]));
    assets[1].dispose();
    return { isShared: joints === others, freed: [freedEarly, freed], picture };
  }, members);
  assert.deepEqual([result.isShared, result.freed], [true, [0, 1]]);
  assert.deepEqual(downloadsOfJoints(three), jointFiles.toSorted());
  assertAlike(result.picture);
});

test('a member still loads when the download that it waited for fails', async () => {
  const outcomes = await three.page.evaluate(async (members) => {
    let waiting;
    const failing = async (url) => {
      if (!url.pathname.includes('_joints')) return fetch(url);
      waiting ??= stage.loadVat(members[1]);
      await new Promise((resolve) => setTimeout(resolve, 200));
      throw new Error('aborted');
    };
    const [failed] = await Promise.allSettled([stage.loadVat(members[0], { fetch: failing })]);
    return [failed.status, (await waiting).manifest.mode];
  }, [bake('aborted', '--cast', 'twin.glb', '--clip', 'Walk'), 'aborted/twin.vat.json']);
  assert.deepEqual(outcomes, ['rejected', 'bone']);
});

test('Babylon.js has one joint texture for the members of a cast in a scene', async () => {
  const result = await babylon.page.evaluate(async (members) => {
    const set = stage.createStage();
    const empty = await stage.draw(set);
    const crowds = [];
    for (const member of members) crowds.push(await stage.lone(set, member, 'Walk', { time: 0.3 }));
    const [joints, others] = crowds.map(({ bindings }) => bindings.textures.vatPositions);
    crowds[0].dispose();
    const played = await stage.draw(set);
    crowds[1].dispose();
    const isFreed = !set.scene.textures.includes(joints);
    await stage.model(set, 'scout.glb', 'Walk', 0.3);
    return { isShared: joints === others, isFreed, picture: stage.compare(played, await stage.draw(set), empty) };
  }, members);
  assert.deepEqual([result.isShared, result.isFreed], [true, true]);
  assert.deepEqual(downloadsOfJoints(babylon), jointFiles.toSorted());
  assertAlike(result.picture);
});

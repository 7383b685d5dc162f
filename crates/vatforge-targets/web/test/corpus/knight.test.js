// A crowd of KayKit's knight, whose one file holds nine weapons and shields, a helmet and a cape.
/* global stage */
import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, vatforge, write } from '../support/bakes.js';
import { assertAlike, assertUnlike, openStage } from '../support/browser.js';

const { page } = await openStage('three');
copyFileSync(join(process.env.CORPUS ?? assert.fail('set CORPUS'), 'characters/kaykit_knight.glb'), join(folder, 'knight.glb'));
const parts = ['*Sword*', '*Shield', 'Knight_Helmet', 'Knight_Cape'].flatMap((glob) => ['--part', glob]);
const untinted = ['*Sword*', 'Knight_Head'].flatMap((glob) => ['--untinted', glob]);
vatforge('bake', 'knight.glb', '-o', '.', '--target', 'web', '--clip', 'Walking_A', '--clip', 'Cheer', '--lods', '0.4', '--shadow-mesh', ...parts, ...untinted);

test('the package passes its check', () => {
  const [{ switchableParts }] = JSON.parse(vatforge('check', 'knight.vat.json', '--source', 'knight.glb', '--report', 'json')).assets;
  assert.equal(switchableParts.length, 9);
});

test('one knight looks like the source with its other weapons hidden', async () => {
  const seen = await page.evaluate(async () => {
    const matrix = new stage.THREE.Matrix4().makeScale(0.6, 0.6, 0.6);
    const crowd = await stage.lone('knight.vat.json', 'Walking_A', { time: 0.3 });
    crowd.setMatrixAt(0, matrix);
    const chosen = ['1H_Sword', 'Round_Shield', 'Knight_Cape'];
    const source = await stage.skinned([['Walking_A', 0.3]], matrix, 'knight.glb');
    for (const name of crowd.getPartsAt(0)) source.getObjectByName(name).visible = chosen.includes(name);
    const all = stage.versus(crowd, source);
    crowd.setPartsAt(0, chosen);
    return { all, chosen: stage.versus(crowd, source, 'knight') };
  });
  assertAlike(seen.chosen, 0.02);
  assertUnlike(seen.all);
});

test('a scattered crowd with random parts and tints takes one draw call, and one for its shadows', async () => {
  const groups = [['1H_Sword', '2H_Sword', 'none'], { '*Shield': 1, '1H_Sword_Offhand': 1, none: 1 }, ['Knight_Helmet', 'none'], ['Knight_Cape', 'none']];
  const variant = { package: 'knight.vat.json', density: 1.6, jitter: 0.2, scale: 0.3, yaw: [-50, 50], parts: groups, tints: ['#fff', '#f88', '#8af', '#fd6'] };
  write('knights.yaml', JSON.stringify({ area: { size: 4.8 }, variants: [variant] }));
  vatforge('scatter', 'knights.yaml', '-o', 'knights.glb');
  const draws = await page.evaluate(async () => {
    const field = await stage.loadVatField('knights.glb');
    stage.renderer.setSize(900, 900);
    stage.camera.position.set(0, 4.5, 7);
    stage.camera.lookAt(0, 0, 0.2);
    field.update(0.3, stage.camera);
    await field.loaded();
    stage.draw(field, 'knights');
    return stage.countGl(stage.renderer.getContext(), () => stage.draw(field)).draws;
  });
  assert.deepEqual(draws, [36, 36]);
});

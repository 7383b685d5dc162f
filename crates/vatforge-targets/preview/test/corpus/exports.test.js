// Plays the real Labs and OpenVAT exports of the public corpus.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { changes, choose, open, page, scrub, text } from '../page.js';

const exportNamed = (name) => join(process.env.CORPUS ?? assert.fail('set CORPUS'), 'vat', name);

for (const name of ['labs_soft', 'labs_rigid', 'openvat_cloth', 'openvat_cube']) {
  test(`the export ${name} plays`, async () => {
    assert.equal(await open(exportNamed(name)), 'ready');
    await changes(name, async () => scrub((0.4 * Number(await page.getAttribute('#scrub', 'max'))).toFixed(1)));
    assert.ok(await page.isVisible('#half-export'));
    if (name === 'labs_soft') assert.match(await text('findings'), /clipped-range/);
  });
}

test('the half-float verdict of an export is its own, and comes first', async () => {
  await open(exportNamed('labs_soft'));
  await choose('half', 'Rounded');
  const [, count] = /(\d+) vertices fetch a wrong texel/.exec(await text('findings'));
  const section = await page.innerText('section:has(#half)');
  assert.match(section, new RegExp(`In this export, ${count} vertices fetch a wrong texel.*Rounded.*Once it is converted`, 's'));
  assert.doesNotMatch(section, /Safe/);
  await open(exportNamed('openvat_cube'));
  assert.match(await text('half-export'), /no fault/);
});

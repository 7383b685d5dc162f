// Packed textures and basis mode, read without a browser.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { checkManifest } from '../src/core/manifest.js';
import { loadShaderInputs } from '../src/core/shader-inputs.js';
import { read, repository, sample, vatforge } from './support/bakes.js';
import { assertClose } from './support/close.js';
import { cornersOf, posedCorners } from './support/meshes.js';

const SCOUT = ['scout.glb', '--clip', 'Wave'];
const BAKES = {
  png11: [...SCOUT, '--position-format', 'png11', '--columns', '101', '--max-size', '512'],
  exr15: [...SCOUT, '--mode', 'bone', '--position-format', 'exr15'],
  stretched: [join(repository, 'testdata/cases/awkward/squash.glb'), '--mode', 'bone', '--position-format', 'exr15', '--skin-normals'],
  basis: [...SCOUT, '--mode', 'basis', '--max-error', '1%'],
};
for (const [name, flags] of Object.entries(BAKES)) vatforge('bake', ...flags, '-o', name, '--name', 'case', '--fps', '10', '--fail-on', 'never');
const manifestOf = (name) => JSON.parse(read(`${name}/case.vat.json`));

for (const name of Object.keys(BAKES)) {
  test(`${name}: the vertices that rays meet are those of the reference decoder`, async () => {
    const [path, [clip]] = [`${name}/case.vat.json`, manifestOf(name).clips];
    assertClose(await posedCorners(path, { clip, time: 0.34 }), cornersOf(read(sample(path, clip.name, 0.34))), 2e-5);
  });
}

test('only a package with even scale and no jumps gets the shortcuts', async () => {
  const definesOf = async (name, change) => (await loadShaderInputs({ ...manifestOf(name), ...change }, (file) => read(`${name}/${file}`))).defines;
  assert.deepEqual(await definesOf('exr15'), ['VAT_BONES', 'VAT_PACKED_JOINTS', 'VAT_NO_JUMPS', 'VAT_EVEN_SCALE']);
  const clips = [{ ...manifestOf('stretched').clips[0], jumps: [0.1] }];
  assert.deepEqual(await definesOf('stretched', { clips }), ['VAT_BONES', 'VAT_PACKED_JOINTS']);
});

test('a packing is refused outside its own mode, and a basis without its parts', () => {
  const changed = (name, change) => () => checkManifest({ ...manifestOf(name), ...change });
  const [{ basis }, { bones, position }] = ['basis', 'exr15'].map(manifestOf);
  assert.doesNotThrow(changed('png11', { normal: { format: 'mesh' } }));
  assert.throws(changed('png11', { position }), /position format "exr15"/);
  assert.throws(changed('png11', { normal: { format: 'position-alpha' } }), /"normal"/);
  assert.throws(changed('exr15', { bones: { ...bones, texelsPerJoint: 4 } }), /"bones"/);
  assert.throws(changed('exr15', { requires: ['paired-directions'] }), /"requires"/);
  assert.throws(changed('basis', { basis: null }), /"basis"/);
  assert.throws(changed('basis', { basis: { ...basis, vectors: position } }), /basis.vectors format "exr15"/);
  assert.throws(changed('basis', { frameCount: 1e6 }), /"basis.layout"/);
});

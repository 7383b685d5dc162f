// Small fluid and particle packages, and what each should look like between two of its frames.
import { join } from 'node:path';
import { read, repository, sample, vatforge, write } from './bakes.js';
import { splitGlb } from './meshes.js';

export const TIME = 0.23;
const sources = (file) => join(repository, 'testdata/simulations', file);
const FLAGS = {
  fluid: ['drops.usda', '--attribute', 'foam'],
  cards: ['sparks.usda', '--attribute', 'age'],
  shards: ['sparks.usda', '--particle-mesh', sources('shard.obj')],
};

export function bakeSimulation(kind) {
  const [file, ...flags] = FLAGS[kind];
  vatforge('bake', sources(file), '-o', kind, '--name', kind, '--target', 'web', ...flags);
  return `${kind}/${kind}.vat.json`;
}

/** The reference decoder's pose. Its cards face +Z, so they are turned to these axes of the view, given in the mesh's space. */
export function expectedPose(manifest, [right, up]) {
  const path = sample(manifest, '0', TIME);
  if (!JSON.parse(read(manifest)).sprite?.facesCamera) return path;
  const glb = new Uint8Array(read(path));
  const { json, binary } = splitGlb(glb);
  const { attributes } = json.meshes[0].primitives[0];
  const [positions, normals] = [attributes.POSITION, attributes.NORMAL].map((index) => {
    const { bufferView, count } = json.accessors[index];
    return new Float32Array(glb.buffer, binary.byteOffset + json.bufferViews[bufferView].byteOffset, 3 * count);
  });
  const back = [0, 1, 2].map((i) => right[(i + 1) % 3] * up[(i + 2) % 3] - right[(i + 2) % 3] * up[(i + 1) % 3]);
  for (let card = 0; card < positions.length; card += 12) {
    const centre = [0, 1, 2].map((axis) => [0, 3, 6, 9].reduce((sum, corner) => sum + positions[card + corner + axis] / 4, 0));
    for (let at = card; at < card + 12; at += 3) {
      const [x, y] = [positions[at] - centre[0], positions[at + 1] - centre[1]];
      positions.set(centre.map((middle, axis) => middle + x * right[axis] + y * up[axis]), at);
      normals.set(back.map((value) => value / Math.hypot(...back)), at);
    }
  }
  const turned = `${path}-${right[0]}.glb`;
  write(turned, glb);
  return turned;
}

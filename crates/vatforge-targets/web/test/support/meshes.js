// Reads GLBs, and poses packages with the player's own decoder for the CPU.
import { dirname } from 'node:path';
import { checkManifest } from '../../src/core/manifest.js';
import { expandGlb } from '../../src/core/meshopt.js';
import { Poser } from '../../src/core/pose.js';
import { loadShaderInputs } from '../../src/core/shader-inputs.js';
import { read } from './bakes.js';

export function splitGlb(bytes) {
  const end = 20 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(12, true);
  const [json, binary] = [JSON.parse(new TextDecoder().decode(bytes.subarray(20, end))), bytes.subarray(end + 8)];
  const view = (index) => binary.slice(json.bufferViews[index].byteOffset).slice(0, json.bufferViews[index].byteLength);
  return { json, binary, view };
}

function shapesOf(bytes) {
  const { json, view } = splitGlb(expandGlb(new Uint8Array(bytes)));
  const values = (accessor) => {
    const { componentType, bufferView } = json.accessors[accessor];
    return new { 5123: Uint16Array, 5125: Uint32Array, 5126: Float32Array }[componentType](view(bufferView).buffer);
  };
  return json.meshes[0].primitives.map(({ attributes, indices }) => ({
    positions: values(attributes.POSITION),
    indexUvs: 'TEXCOORD_1' in attributes && values(attributes.TEXCOORD_1),
    indices: values(indices),
  }));
}

/** The place of each corner of each triangle. */
export function cornersOf(bytes) {
  return shapesOf(bytes).flatMap(({ positions, indices }) => [...indices].map((vertex) => [...positions.subarray(3 * vertex, 3 * vertex + 3)]));
}

export async function posedCorners(path, pose) {
  const manifest = checkManifest(JSON.parse(read(path)));
  const beside = (file) => read(`${dirname(path)}/${file}`);
  const poser = new Poser(manifest, (await loadShaderInputs(manifest, beside)).textures);
  return shapesOf(beside(manifest.mesh.file)).flatMap((shape) => [...shape.indices].map(poser.vertices(shape, pose)));
}

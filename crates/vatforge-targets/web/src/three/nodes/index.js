// The player for WebGPURenderer, on either of its back ends.
import { InstancedInterleavedBuffer, InterleavedBuffer, InterleavedBufferAttribute, StaticDrawUsage } from 'three';
import { loadersFor } from '../loaders.js';
import { NodeOutfit } from './outfit.js';
import { NodePartMesh } from './part-mesh.js';

/** @import { BufferGeometry } from 'three' */

export * from '../api.js';
export { vatAttributes } from './outfit.js';
export const { loadVat, loadVatField } = loadersFor({
  Outfit: NodeOutfit,
  PartMesh: NodePartMesh,
  MatrixBuffer: InstancedInterleavedBuffer,
  // This renderer uploads a dynamic buffer in every frame, changed or not.
  usage: StaticDrawUsage,
  prepare: interleave,
});

/**
 * WebGPU binds at most 8 vertex buffers, and the instances take 4.
 * @param {BufferGeometry} geometry
 */
function interleave(geometry) {
  const attributes = Object.entries(geometry.attributes);
  const stride = attributes.reduce((sum, [, { itemSize }]) => sum + itemSize, 0);
  const buffer = new InterleavedBuffer(new Float32Array(stride * geometry.attributes.position.count), stride);
  let offset = 0;
  for (const [name, attribute] of attributes) {
    const { count, itemSize } = attribute;
    for (let vertex = 0; vertex < count; vertex++) {
      for (let i = 0; i < itemSize; i++) buffer.array[vertex * stride + offset + i] = attribute.getComponent(vertex, i);
    }
    geometry.setAttribute(name, new InterleavedBufferAttribute(buffer, itemSize, offset));
    offset += itemSize;
  }
}

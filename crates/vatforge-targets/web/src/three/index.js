// The player for WebGLRenderer.
import { DynamicDrawUsage, InstancedBufferAttribute } from 'three';
import { loadersFor } from './loaders.js';
import { Outfit } from './outfit.js';
import { PartMesh } from './part-mesh.js';

export * from './api.js';
export const { loadVat, loadVatField } = loadersFor({ Outfit, PartMesh, MatrixBuffer: InstancedBufferAttribute, usage: DynamicDrawUsage });

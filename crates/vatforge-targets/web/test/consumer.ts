// Compiled against the packed package, and against the copy that `--target web` writes.
import type { Scene } from '@babylonjs/core/scene.js';
import { Matrix4, PerspectiveCamera, WebGLRenderer, type Object3D } from 'three';
import { loadVatCrowd } from 'vatforge/babylon';
import { loadVat, loadVatField, VatCrowd, type Clip } from 'vatforge/three';
import type * as webgpu from 'vatforge/three/webgpu';

/** Draws ten instances, and counts their triangles. */
export async function three(url: string): Promise<number> {
  const crowd = new VatCrowd(await loadVat(url), 10, { lod: 0 });
  const clip: Clip = crowd.getPoseAt(0).clip;
  crowd.setMatrixAt(0, new Matrix4());
  crowd.play(0, clip.name, { fade: 0.2 });
  const [renderer, camera] = [new WebGLRenderer(), new PerspectiveCamera().translateZ(5)];
  crowd.update(0.1, camera);
  renderer.render(crowd, camera);
  return renderer.info.render.triangles;
}

export function misuse(crowd: VatCrowd): void {
  // @ts-expect-error A speed is a number.
  crowd.play(0, 'Walk', { speed: 'fast' });
  // @ts-expect-error Parts go by their names.
  crowd.setPartsAt(0, [1]);
}

export async function nodes(load: typeof webgpu.loadVat): Promise<Object3D> {
  const crowd: webgpu.VatCrowd = new VatCrowd(await load('scout.vat.json'), 1);
  crowd.onClipFinished(0, (index, clip) => crowd.play(index, clip.name));
  return crowd;
}

export async function field(rows: number[]): Promise<Object3D> {
  const field = await loadVatField('field.glb');
  field.addEventListener('cellenter', ({ row }) => rows.push(row));
  // @ts-expect-error A field streams around a camera.
  field.update(0.1);
  return field;
}

export async function babylon(scene: Scene): Promise<void> {
  const crowd = await loadVatCrowd('scout.vat.json', scene, 10);
  // @ts-expect-error Babylon.js has its own matrices.
  crowd.setMatrixAt(0, new Matrix4());
}

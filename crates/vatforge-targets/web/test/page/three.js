// A lit floor, on which a crowd and three.js's own skinning can be drawn in turn.
/* global BACKEND */
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { capture, CHECKER, compare, countGl, SIZE } from './pictures.js';

export * from './pictures.js';
export { THREE };

export const { loadVat, loadVatField, VatCrowd, vatAttributes } = await (BACKEND ? import('../../src/three/nodes/index.js') : import('../../src/three/index.js'));
export const NODES = BACKEND ? await import('three/webgpu') : null;
export const renderer = NODES ? await new NODES.WebGPURenderer({ forceWebGL: BACKEND === 'webgl' }).init() : new THREE.WebGLRenderer();
renderer.setSize(SIZE, SIZE);
renderer.shadowMap.enabled = true;

export const camera = new THREE.PerspectiveCamera(35, 1, 0.1, 1000);
camera.position.set(0, 1.8, 3.6);
camera.lookAt(0, 0.75, 0);

const floor = new THREE.Mesh(new THREE.PlaneGeometry(6, 6).rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial({ color: 0x8899aa }));
floor.receiveShadow = true;
export const sun = new THREE.DirectionalLight(0xffffff, 3);
sun.position.set(3, 4, 2);
sun.castShadow = true;
Object.assign(sun.shadow.camera, { left: -2, right: 2, top: 2, bottom: -2, far: 12 });
sun.shadow.normalBias = 0.02;
export const scene = new THREE.Scene().add(floor, sun, new THREE.AmbientLight(0xffffff, 0.4));

/** Turned, tilted and unevenly scaled, so that lighting in the wrong space shows. */
export const TURNED = new THREE.Matrix4().compose(
  new THREE.Vector3(0.1, 0.05, -0.1),
  new THREE.Quaternion().setFromEuler(new THREE.Euler(0.1, -0.9, 0.05)),
  new THREE.Vector3(1.3, 1, 0.85),
);

export const loadGltf = (url) => new GLTFLoader().loadAsync(url);

export function draw(object, label, eye = camera) {
  if (object) scene.add(object);
  // WebGPURenderer draws shadows once in each of the browser's frames, and a test draws many pictures in one.
  renderer._nodes?.nodeFrame.update();
  renderer.render(scene, eye);
  object?.removeFromParent();
  return capture(renderer.domElement, label);
}

export function versus(a, b, label) {
  return compare(draw(a, label && `${label} a`), draw(b, label && `${label} b`), draw());
}

export function placed(object, matrix = TURNED) {
  const holder = new THREE.Group().add(object);
  holder.applyMatrix4(matrix);
  return shadowed(holder);
}

export function shadowed(object) {
  object.traverse((part) => Object.assign(part, { castShadow: true, receiveShadow: true, frustumCulled: false }));
  return object;
}

/** The source as three.js's mixer poses it. Each layer is [clip, time, weight]. */
export async function skinned(layers, matrix, url = 'scout.glb') {
  const { scene: model, animations } = await loadGltf(url);
  const mixer = new THREE.AnimationMixer(model);
  for (const [clip, time, weight = 1] of layers) {
    Object.assign(mixer.clipAction(THREE.AnimationClip.findByName(animations, clip)).play(), { time, weight, paused: true });
  }
  mixer.update(0);
  return placed(model, matrix);
}

/** The ranger in the scout's walk, as three.js's mixer poses it, with only these hats and gear, and its coat and hats tinted. */
export async function skinnedRanger(time, parts, tint) {
  const [{ scene: model }, { animations }] = await Promise.all(['ranger.glb', 'scout.glb'].map(loadGltf));
  const mixer = new THREE.AnimationMixer(model);
  mixer.clipAction(THREE.AnimationClip.findByName(animations, 'Walk')).play();
  mixer.update(time);
  for (const mesh of model.getObjectsByProperty('isMesh', true)) {
    mesh.visible = ['body', 'coat', ...parts].includes(mesh.name);
    if (/^(coat|hat_)/.test(mesh.name)) mesh.material = Object.assign(mesh.material.clone(), { color: tint });
  }
  return placed(model);
}

/** A crowd of one turned instance. */
export async function lone(manifest, clip, play, options) {
  const crowd = new VatCrowd(await loadVat(manifest), 1, options);
  crowd.setMatrixAt(0, TURNED);
  crowd.play(0, clip, play);
  return crowd;
}

/** The camera's right and up, in the space of a turned instance. */
export function viewAxes() {
  const toInstance = TURNED.clone().invert().multiply(new THREE.Matrix4().makeRotationFromQuaternion(camera.quaternion));
  return [0, 1].map((column) => new THREE.Vector3().setFromMatrixColumn(toInstance, column).normalize().toArray());
}

export const checker = () => Object.assign(new THREE.DataTexture(CHECKER, 4, 4), { needsUpdate: true });

export const at = (x, y, z) => new THREE.Matrix4().makeTranslation(x, y, z);

export async function failure(work) {
  try {
    await work();
  } catch (error) {
    return error.message;
  }
  return 'no error';
}

/** A field, and a camera whose every move reports the field's events, the instances drawn, and how many of them were uploaded. */
export async function flight(url, settings, options) {
  const field = Object.assign(await loadVatField(url, options), { frustumCulled: false, castShadow: false, ...settings });
  const eye = new THREE.PerspectiveCamera();
  let events = {};
  for (const type of ['cellenter', 'cellleave', 'celllod', 'cellerror']) field.addEventListener(type, () => (events[type] = (events[type] ?? 0) + 1));
  const to = async (...position) => {
    eye.position.set(...position);
    field.update(0.1, eye);
    await field.loaded();
    const { draws, uploadedBytes } = countGl(renderer.getContext(), () => draw(field, null, eye), false);
    const report = { ...events, instances: draws.reduce((sum, count) => sum + count, 0) / field.variants[0].materials.length };
    events = {};
    // An instance is a matrix and two states.
    return { ...report, uploaded: uploadedBytes / 96 };
  };
  return { field, eye, to };
}

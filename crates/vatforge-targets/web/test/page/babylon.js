// A lit floor, on which a crowd and Babylon.js's own skinning can be drawn in turn.
/* global BACKEND */
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { ShadowGenerator } from '@babylonjs/core/Lights/Shadows/shadowGenerator.js';
import '@babylonjs/core/Lights/Shadows/shadowGeneratorSceneComponent.js';
import { LoadAssetContainerAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { RawTexture } from '@babylonjs/core/Materials/Textures/rawTexture.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import { Matrix, Quaternion, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
import { CreateGround } from '@babylonjs/core/Meshes/Builders/groundBuilder.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import { MotionBlurPostProcess } from '@babylonjs/core/PostProcesses/motionBlurPostProcess.js';
import '@babylonjs/core/Rendering/prePassRendererSceneComponent.js';
import { Scene } from '@babylonjs/core/scene.js';
import { loadVatCrowd } from '../../src/babylon/index.js';
import { capture, CHECKER, SIZE } from './pictures.js';

export * from '../../src/babylon/index.js';
export * from './pictures.js';
export { Color3, CreateBox, Matrix, MotionBlurPostProcess, StandardMaterial, Vector3 };

export const canvas = Object.assign(document.createElement('canvas'), { width: SIZE, height: SIZE });
const { WebGPUEngine } = BACKEND ? await import('@babylonjs/core/Engines/webgpuEngine.js') : {};
export const engine = WebGPUEngine ? await WebGPUEngine.CreateAsync(canvas, { antialias: false }) : new Engine(canvas, false, { preserveDrawingBuffer: true });
export const TURNED = Matrix.Compose(Vector3.One(), Quaternion.FromEulerAngles(0.1, -0.9, 0.05), new Vector3(0.2, 0.05, -0.1));

export function createStage(rightHanded = false) {
  const scene = Object.assign(new Scene(engine), { useRightHandedSystem: rightHanded });
  const camera = Object.assign(new FreeCamera('camera', new Vector3(0, 1.8, 3.6), scene), { fov: 0.6, minZ: 0.1, maxZ: 50 });
  camera.setTarget(new Vector3(0, 0.75, 0));
  new HemisphericLight('sky', Vector3.Up(), scene).intensity = 0.2;
  const sun = new DirectionalLight('sun', new Vector3(-3, -4, -2), scene);
  Object.assign(sun, { position: new Vector3(3, 4, 2), intensity: 1.5, shadowFrustumSize: 4, shadowMinZ: 1, shadowMaxZ: 12 });
  const shadows = Object.assign(new ShadowGenerator(512, sun), { bias: 0.01 });
  const floor = Object.assign(CreateGround('floor', { width: 6, height: 6 }, scene), { receiveShadows: true, material: new StandardMaterial('floor', scene) });
  floor.material.diffuseColor.set(0.3, 0.35, 0.4);
  return { scene, camera, shadows };
}

/** The camera's right and up, in the glTF space of a turned instance in a left-handed scene. */
export function viewAxes() {
  const { scene, camera } = createStage();
  const toInstance = Matrix.Invert(Matrix.Scaling(-1, 1, 1).multiply(TURNED).multiply(camera.getViewMatrix()));
  scene.dispose();
  return [0, 4].map((at) => Vector3.FromArray(toInstance.m, at).normalize().asArray());
}

export const checker = ({ scene }) => RawTexture.CreateRGBATexture(CHECKER, 4, 4, scene, false);

export async function draw({ scene }, label) {
  // A material's shadow shader is made only after the material has been drawn.
  for (let pass = 0; pass < 2; pass++) {
    // A shader that does not compile would never be ready.
    await Promise.race([scene.whenReadyAsync(true), new Promise((_, reject) => setTimeout(reject, 90_000, new Error('the scene never became ready')))]);
    engine.beginFrame();
    scene.render();
    engine.endFrame();
  }
  return capture(canvas, label);
}

export async function lone({ scene, shadows }, manifest, clip, play, options) {
  const crowd = await loadVatCrowd(manifest, scene, 1, options);
  crowd.setMatrixAt(0, TURNED);
  crowd.play(0, clip, play);
  for (const mesh of crowd.meshes) shadows.addShadowCaster(mesh);
  return crowd;
}

/** A glTF file in the same place, posed by Babylon.js if a clip is named. */
export async function model({ scene, shadows }, url, clip, time, matrix = TURNED) {
  const container = await LoadAssetContainerAsync(url, scene, { pluginOptions: { gltf: { animationStartMode: 0 } } });
  container.addAllToScene();
  const holder = (container.meshes[0].parent = new TransformNode('holder', scene));
  matrix.decomposeToTransformNode(holder);
  for (const mesh of container.meshes) shadows.addShadowCaster(Object.assign(mesh, { receiveShadows: true, alwaysSelectAsActiveMesh: true }));
  container.animationGroups.find(({ name }) => name === clip)?.start().goToFrame(time * 60).pause();
  return container;
}

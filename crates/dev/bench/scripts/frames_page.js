// The page of frames_three.mjs. frames_godot.gd draws the same scene.
/* global performance */
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';

/** Draws the source and each package in turn, and gives the milliseconds of every frame but the first. */
export async function race(plan) {
  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(plan.width, plan.height);
  renderer.shadowMap.enabled = true;
  const camera = new THREE.PerspectiveCamera(plan.fov, plan.width / plan.height, 1, 10 * plan.reach);
  camera.position.fromArray(plan.eye);
  camera.lookAt(0, 0, 0);
  const crowds = { skinned: await skinned(plan) };
  for (const name of plan.packages) crowds[name] = await baked(plan, name, camera);
  const scenes = Object.entries(crowds).map(([name, { object, advance }]) => ({ name, advance, scene: stage(plan).add(object) }));

  const gl = renderer.getContext();
  const [milliseconds, pictures] = [{}, {}];
  for (let round = 0; round <= plan.rounds; round++) {
    for (const { name, advance, scene } of scenes) {
      const start = performance.now();
      advance(1 / 60);
      renderer.render(scene, camera);
      // Reading a pixel waits until the frame has been drawn.
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
      if (round > 0) (milliseconds[name] ??= []).push(performance.now() - start);
      else pictures[name] = renderer.domElement.toDataURL();
    }
  }
  const adapter = gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
  return { renderer: `three.js ${THREE.REVISION}, ${adapter}`, milliseconds, pictures };
}

function stage({ reach, sun: towardsSun, shadowSize }) {
  const sun = Object.assign(new THREE.DirectionalLight(0xffffff, 2.5), { castShadow: true });
  sun.position.fromArray(towardsSun).setLength(2 * reach);
  sun.shadow.mapSize.setScalar(shadowSize);
  sun.shadow.normalBias = reach / 300;
  Object.assign(sun.shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach, far: 4 * reach });
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(2 * reach, 2 * reach).rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial({ color: 0x8899aa }));
  return new THREE.Scene().add(Object.assign(floor, { receiveShadow: true }), sun, new THREE.AmbientLight(0xffffff, 1));
}

async function skinned({ instances }) {
  const { scene: model, animations } = await new GLTFLoader().loadAsync('/source.glb');
  model.traverse((part) => Object.assign(part, { castShadow: true, receiveShadow: true, frustumCulled: false }));
  const object = new THREE.Group();
  const mixers = instances.map(({ place, clip, time }) => {
    const copy = clone(model);
    // A copy has a skeleton for each mesh, where the source has one for all.
    const skins = copy.getObjectsByProperty('isSkinnedMesh', true);
    for (const skin of skins) skin.skeleton = skins[0].skeleton;
    copy.position.fromArray(place);
    object.add(copy);
    const mixer = new THREE.AnimationMixer(copy);
    mixer.clipAction(THREE.AnimationClip.findByName(animations, clip)).play().time = time;
    return mixer;
  });
  return { object, advance: (seconds) => mixers.forEach((mixer) => mixer.update(seconds)) };
}

async function baked({ instances }, name, camera) {
  const { loadVat, VatCrowd } = await import(`/${name}/vatforge-web/src/three/index.js`);
  const crowd = new VatCrowd(await loadVat(`/${name}/source.vat.json`), instances.length);
  instances.forEach(({ place, clip, time }, index) => {
    crowd.setMatrixAt(index, new THREE.Matrix4().makeTranslation(...place));
    crowd.play(index, clip, { time });
  });
  return { object: crowd, advance: (seconds) => crowd.update(seconds, camera) };
}

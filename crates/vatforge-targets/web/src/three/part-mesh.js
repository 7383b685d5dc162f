// One draw call of a batch, for WebGLRenderer.
import { BufferGeometry, InstancedMesh } from 'three';
import { Drawing } from './drawing.js';

/** @import { Camera, InstancedBufferAttribute, Material, Scene, WebGLRenderer } from 'three' */
/** @import { Draw } from './drawing.js' */
/** @import { Outfit } from './outfit.js' */

/** @extends {InstancedMesh<BufferGeometry>} */
export class PartMesh extends InstancedMesh {
  #outfit;

  /** @param {Draw} draw */
  constructor(draw) {
    const outfit = /** @type {Outfit} */ (draw.part.outfit);
    super(new BufferGeometry(), outfit.material, 0);
    this.#outfit = outfit;
    this.instanceMatrix = /** @type {InstancedBufferAttribute} */ (draw.buffers.matrix);
    this.instanceColor = draw.buffers.color;
    this.customDepthMaterial = outfit.depth;
    this.customDistanceMaterial = outfit.distance;
    /** @type {Drawing} */
    this.drawing = new Drawing(this, draw);
  }

  /** @param {number} count */
  setCount(count) {
    this.count = count;
  }

  /**
   * three.js has no hook for an overriding material, so this draws with its playing twin and leaves three.js nothing to draw.
   * @override
   * @param {WebGLRenderer} renderer
   * @param {Scene} scene
   * @param {Camera} camera
   * @param {BufferGeometry} geometry
   * @param {Material} material
   * @param {any} group
   */
  onBeforeRender(renderer, scene, camera, geometry, material, group) {
    if ('isWebGPURenderer' in renderer) throw new Error("WebGPURenderer cannot play a package that was loaded through 'vatforge/three'; import from 'vatforge/three/webgpu'");
    this.drawing.begin(camera, false);
    const twin = this.count > 0 && material === scene.overrideMaterial && this.#outfit.overriding(material);
    if (!twin) return;
    this.normalMatrix.getNormalMatrix(this.modelViewMatrix.multiplyMatrices(camera.matrixWorldInverse, this.matrixWorld));
    renderer.renderBufferDirect(camera, scene, geometry, twin, this, group);
    this.count = 0;
  }

  /** @override */
  onAfterRender() {
    this.drawing.end();
  }

  /**
   * @override
   * @param {WebGLRenderer} _renderer
   * @param {unknown} _object
   * @param {Camera} _camera
   * @param {Camera} shadowCamera
   */
  onBeforeShadow(_renderer, _object, _camera, shadowCamera) {
    this.drawing.begin(shadowCamera, true);
  }

  /** @override */
  onAfterShadow() {
    this.drawing.end();
  }
}

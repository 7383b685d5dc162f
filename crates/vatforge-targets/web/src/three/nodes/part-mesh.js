// One draw call of a batch, for WebGPURenderer. It is no InstancedMesh, because three.js would place the instance before
// the material's `positionNode` could pose it, and that node is all that reaches the shadow pass.
import { InstancedBufferGeometry, InterleavedBufferAttribute, Matrix4, Mesh, Sphere } from 'three';
import { Drawing } from '../drawing.js';

/** @import { Camera, InterleavedBuffer, Scene } from 'three' */
/** @import { Draw } from '../drawing.js' */

const [matrix, sphere] = [new Matrix4(), new Sphere()];

/** @extends {Mesh<InstancedBufferGeometry>} */
export class NodePartMesh extends Mesh {
  /** @type {Sphere | null} */
  boundingSphere = null;
  #matrices;

  /** @param {Draw} draw */
  constructor(draw) {
    super(new InstancedBufferGeometry(), draw.part.outfit.material);
    /** @type {Drawing} */
    this.drawing = new Drawing(this, draw);
    this.#matrices = /** @type {InterleavedBuffer} */ (draw.buffers.matrix);
    for (let column = 0; column < 4; column++) this.geometry.setAttribute(`vatMatrix${column}`, new InterleavedBufferAttribute(this.#matrices, 4, 4 * column));
    if (draw.buffers.color) this.geometry.setAttribute('vatTint', draw.buffers.color);
  }

  /** @param {number} count */
  setCount(count) {
    this.geometry.instanceCount = count;
  }

  computeBoundingSphere() {
    const { size, bounds } = this.drawing;
    this.boundingSphere = new Sphere();
    for (let slot = 0; slot < size; slot++) this.boundingSphere.union(sphere.copy(bounds).applyMatrix4(matrix.fromArray(this.#matrices.array, slot * 16)));
  }

  /**
   * This renderer calls it in shadow passes too.
   * @override
   * @param {object} renderer
   * @param {Scene} scene
   * @param {Camera} camera
   */
  onBeforeRender(renderer, { overrideMaterial }, camera) {
    if ('isWebGLRenderer' in renderer) throw new Error("WebGLRenderer cannot play a package that was loaded through 'vatforge/three/webgpu'; import from 'vatforge/three'");
    this.drawing.begin(camera, Boolean(overrideMaterial && 'isShadowPassMaterial' in overrideMaterial));
  }

  /** @override */
  onAfterRender() {
    this.drawing.end();
  }
}

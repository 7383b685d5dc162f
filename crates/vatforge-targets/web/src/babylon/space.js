// Where a crowd or a field stands in a scene, and the meshes that it has there.
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';

/** @import { Camera, Mesh, Scene, ShadowGenerator } from '@babylonjs/core' */

export class Space {
  /** @type {Set<Mesh>} */
  meshes = new Set();
  /** @type {Set<ShadowGenerator>} */
  #generators = new Set();

  /**
   * @param {string} name
   * @param {Scene} scene
   */
  constructor(name, scene) {
    this.scene = scene;
    this.root = new TransformNode(name, scene);
    /** Below this node everything is in glTF's space. In a left-handed scene it mirrors X, as Babylon.js's own loader does. */
    this.gltf = Object.assign(new TransformNode(`${name} glTF`, scene), { parent: this.root });
    if (!scene.useRightHandedSystem) this.gltf.scaling.x = -1;
  }

  /**
   * Restates matrices of the root's space in glTF's, or the other way round.
   * @param {ArrayLike<number>} matrices
   */
  convert(matrices) {
    const converted = Float64Array.from(matrices);
    if (this.scene.useRightHandedSystem) return converted;
    for (let at = 0; at + 16 <= converted.length; at += 16) for (const i of [1, 2, 4, 8, 12]) converted[at + i] *= -1;
    return converted;
  }

  /** The matrix from the world to glTF's space. */
  fromWorld() {
    return Matrix.Invert(this.gltf.computeWorldMatrix(true));
  }

  /** @param {Camera} camera */
  eyeOf(camera) {
    return Vector3.TransformCoordinates(Matrix.Invert(camera.getViewMatrix()).getTranslation(), this.fromWorld()).asArray();
  }

  /** @param {ShadowGenerator} generator */
  castInto(generator) {
    this.#generators.add(generator);
    for (const mesh of this.meshes) generator.addShadowCaster(mesh);
  }

  /** @param {Mesh} mesh */
  add(mesh) {
    this.meshes.add(mesh);
    for (const generator of this.#generators) generator.addShadowCaster(mesh);
  }

  /** Disposing of a mesh takes it out of every shadow map too. @param {Mesh} mesh */
  remove(mesh) {
    this.meshes.delete(mesh);
    mesh.dispose();
  }
}

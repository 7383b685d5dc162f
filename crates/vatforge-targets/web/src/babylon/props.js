// Turns a user's meshes into the parts of a prop.
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { VatMaterialPlugin } from './plugin.js';
import { attributesOf, Vertices } from './vertices.js';

/** @import { Material, TransformNode } from '@babylonjs/core' */
/** @import { Grip } from '../crowd/props.js' */
/** @import { Part } from './batch.js' */
/** @import { Bindings } from './plugin.js' */
/** @import { Attributes } from './vertices.js' */

/**
 * @param {TransformNode} node
 * @param {Grip} grip
 * @param {Bindings} bindings The character's.
 * @returns {Part[]}
 */
export function propParts(node, { vatProp, choice, sweep }, { uniforms, textures }) {
  const scene = node.getScene();
  const fromParent = Matrix.Invert(node.parent?.computeWorldMatrix(true) ?? Matrix.Identity());
  const toGltf = Matrix.Scaling(scene.useRightHandedSystem ? 1 : -1, 1, 1);
  const { vatClips, vatPositions, vatSockets } = textures;
  const bindings = { defines: ['VAT_SOCKETS', 'VAT_PROP'], uniforms: { ...uniforms, vatProp }, textures: { vatClips, vatPositions, vatSockets } };
  const meshes = [node, ...node.getChildMeshes()].filter((mesh) => mesh instanceof Mesh).filter((mesh) => mesh.getTotalVertices() > 0);
  return meshes.map((mesh) => {
    const source = mesh.material ?? scene.defaultMaterial;
    if (source.getClassName() === 'MultiMaterial') throw new Error(`the prop ${JSON.stringify(mesh.name)} has a MultiMaterial; give each material a mesh of its own`);
    const matrix = mesh.computeWorldMatrix(true).multiply(fromParent).multiply(toGltf);
    const attributes = attributesOf(mesh);
    const reach = transform(attributes, matrix);
    const vertices = new Vertices(mesh, attributes);
    const material = Object.assign(/** @type {Material} */ (source.clone(`${source.name} prop`)), { sideOrientation: null });
    new VatMaterialPlugin(material, { bindings });
    // Babylon.js turns the winding for a mirror in a mesh's matrix, and this mirror is now in the vertices.
    const sideOrientation = (source.sideOrientation ?? mesh.sideOrientation) ^ Number(matrix.determinant() < 0);
    const discard = () => {
      material.dispose();
      vertices.dispose();
    };
    return { vertices, look: { name: mesh.name, material, sideOrientation, hasVertexAlpha: mesh.hasVertexAlpha, receiveShadows: true }, bounds: sweep(reach), choice, discard };
  });
}

/**
 * Moves the vertices in place, and gives the distance of the farthest.
 * @param {Attributes} attributes
 * @param {Matrix} matrix
 */
function transform({ position, normal, tangent }, matrix) {
  const [forNormals, handedness, vector] = [Matrix.Invert(matrix).transpose(), Math.sign(matrix.determinant()), new Vector3()];
  let reach = 0;
  for (let i = 0; i < position.length / 3; i++) {
    reach = Math.max(reach, Vector3.TransformCoordinates(vector.fromArray(position, 3 * i), matrix).toArray(position, 3 * i).length());
    if (normal) Vector3.TransformNormal(vector.fromArray(normal, 3 * i), forNormals).normalize().toArray(normal, 3 * i);
    if (tangent) Vector3.TransformNormal(vector.fromArray(tangent, 4 * i), matrix).normalize().toArray(tangent, 4 * i);
    if (tangent) tangent[4 * i + 3] *= handedness;
  }
  return reach;
}

//! Reads a package's FBX mesh.

use vatforge_core::{Error, Result, SideFiles};
use vatforge_fbx::convert::affine;
use vatforge_fbx::files::Files;
use vatforge_fbx::load::load;
use vatforge_fbx::materials::Materials;
use vatforge_fbx::surface::Surface;

use crate::{Primitive, StaticMesh};

/// Gives a primitive for each material of each mesh, in metres and with Y up.
pub(crate) fn decode(file_name: &str, bytes: &[u8], side_files: &dyn SideFiles) -> Result<StaticMesh> {
    let (fbx, files) = (load(bytes)?, Files::new(file_name, side_files));
    let (mut materials, mut primitives, mut name) = (Materials::new(&files), Vec::new(), None);
    for mesh in &fbx.meshes {
        let Some(node) = mesh.element.instances.first() else { continue };
        name.get_or_insert_with(|| node.element.name.to_string());
        for piece in Surface::new(mesh, affine(&node.geometry_to_node))?.pieces() {
            let material = node.materials.get(piece.slot).map(|material| materials.index(material, mesh));
            let mut primitive = Primitive { vertices: piece.vertices, triangles: piece.triangles, material };
            primitive.transform(affine(&node.node_to_world).as_affine3a());
            if !primitive.vertices.positions.as_flattened().iter().all(|value| value.is_finite()) {
                return Err(Error::malformed("a position is not a finite number"));
            }
            primitives.push(primitive);
        }
    }
    if primitives.is_empty() {
        return Err(Error::malformed("the mesh has no triangles"));
    }
    Ok(StaticMesh { name: name.unwrap_or_default(), primitives, appearance: materials.appearance })
}

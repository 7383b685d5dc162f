//! MikkTSpace tangents, which is what normal maps are baked against.

use bevy_mikktspace::{Geometry as MikkGeometry, Ops, TangentSpace, generate_tangents};
use glam::{Vec3, Vec4};
use vatforge_scene::Geometry;

/// One tangent for each corner, from one normal for each corner. It is zero where the UVs give none.
pub(crate) fn generate(geometry: &Geometry, uvs: &[[f32; 2]], normals: &[Vec3]) -> Vec<Vec4> {
    let mut mesh = Mesh { geometry, uvs, normals, tangents: vec![Vec4::W; normals.len()] };
    // The library defines no errors; if it ever does, the corners keep their zeros.
    generate_tangents(&mut mesh).ok();
    mesh.tangents
}

struct Mesh<'a> {
    geometry: &'a Geometry,
    uvs: &'a [[f32; 2]],
    normals: &'a [Vec3],
    tangents: Vec<Vec4>,
}

/// The system's `acos` differs between platforms.
struct PortableOps;

impl Ops for PortableOps {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acos(x.into()) as f32
    }
}

impl MikkGeometry<PortableOps> for Mesh<'_> {
    fn num_faces(&self) -> usize {
        self.geometry.triangles.len()
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.geometry.vertices.positions[self.geometry.triangles[face][corner] as usize]
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.normals[3 * face + corner].into()
    }

    /// glTF's V runs down the image, and a normal map's green runs up it.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.uvs[self.geometry.triangles[face][corner] as usize];
        [u, 1.0 - v]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.tangents[3 * face + corner] = space.map_or(Vec4::W, |space| space.tangent_encoded().into());
    }
}

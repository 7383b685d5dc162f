//! A mesh's vertices as a shader sees them, with those that play alike counted once.

use glam::Vec3;

use crate::manifest::{Manifest, Mode};
use crate::mesh::StaticMesh;

/// Stands for all vertices that have one texel, one position and, where they are played, one normal and tangent.
#[derive(Debug, Clone, Copy, Default)]
pub struct UniqueVertex {
    /// The texel within a frame's block that its index UV finds.
    pub texel: u32,
    pub position: Vec3,
    /// The mesh's normal, or zero when the mesh has none or none is played.
    pub normal: Vec3,
    pub tangent: Vec3,
    /// How many of the mesh's vertices it stands for.
    pub copies: u32,
}

#[derive(Debug, Clone, Default)]
pub struct UniqueVertices {
    /// They are sorted by texel.
    pub list: Vec<UniqueVertex>,
    /// For the vertices of every primitive, end to end, an index into the list. A vertex that finds no texel has none.
    pub of_vertex: Vec<Option<u32>>,
}

impl UniqueVertices {
    pub fn of_mesh(manifest: &Manifest, mesh: &StaticMesh) -> Self {
        let layout = &manifest.layout;
        let turns_own_directions = manifest.mode != Mode::Soft;
        let plays_normals = turns_own_directions || manifest.normal.is_some();
        let plays_tangents = turns_own_directions || manifest.tangent.is_some();
        let primitives = mesh.primitives.iter().map(|primitive| &primitive.vertices);
        let vertices = primitives.flat_map(|all| (0..all.positions.len()).map(move |index| (all, index)));
        let found = vertices.enumerate().filter_map(|(vertex, (all, index))| {
            let uv = all.uv_sets.get(manifest.mesh.index_uv)?[index];
            let normal = all.normals.get(index).filter(|_| plays_normals);
            let tangent = all.tangents.get(index).filter(|_| plays_tangents);
            let unique = UniqueVertex {
                texel: layout.point_at(uv).filter(|&texel| texel < layout.points)?,
                position: all.positions[index].into(),
                normal: normal.map_or(Vec3::ZERO, |&normal| normal.into()),
                tangent: tangent.map_or(Vec3::ZERO, |tangent| Vec3::from_slice(tangent)),
                copies: 1,
            };
            Some((unique, vertex))
        });
        Self::merged(found.collect(), mesh.vertex_count())
    }

    /// The points of a mesh, each put at the origin, so that the positions which play are their offsets.
    ///
    /// They are the layout's own points where a texel says all that there is to say of its vertices.
    pub fn at_origin(manifest: &Manifest, mesh: &StaticMesh) -> Self {
        let mut points = Self::of_mesh(manifest, mesh);
        if manifest.depends_on_mesh_directions() {
            points.list.iter_mut().for_each(|vertex| vertex.position = Vec3::ZERO);
            return points;
        }
        let of_vertex = points.of_vertex.iter().map(|unique| Some(points.list[(*unique)? as usize].texel)).collect();
        let list = (0..manifest.layout.points).map(|texel| UniqueVertex { texel, ..UniqueVertex::default() });
        Self { list: list.collect(), of_vertex }
    }

    fn merged(mut found: Vec<(UniqueVertex, usize)>, vertex_count: usize) -> Self {
        let bits =
            |own: &UniqueVertex| [own.position, own.normal, own.tangent].map(|one| one.to_array().map(f32::to_bits));
        let order = |a: &UniqueVertex, b: &UniqueVertex| a.texel.cmp(&b.texel).then_with(|| bits(a).cmp(&bits(b)));
        found.sort_unstable_by(|a, b| order(&a.0, &b.0));
        let mut merged = Self { list: Vec::new(), of_vertex: vec![None; vertex_count] };
        for alike in found.chunk_by(|a, b| order(&a.0, &b.0).is_eq()) {
            alike.iter().for_each(|&(_, vertex)| merged.of_vertex[vertex] = Some(merged.list.len() as u32));
            merged.list.push(UniqueVertex { copies: alike.len() as u32, ..alike[0].0 });
        }
        merged
    }

    /// How many of the mesh's vertices have a figure over a limit, given one figure for each unique vertex.
    pub fn count_over(&self, figures: &[f32], limit: f64) -> usize {
        let over = self.list.iter().zip(figures).filter(|&(_, &figure)| f64::from(figure) > limit);
        over.map(|(unique, _)| unique.copies as usize).sum()
    }
}

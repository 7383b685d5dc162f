//! A polygon mesh as triangles, with its corners merged into vertices.

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};
use glam::{DAffine3, DMat3, DVec3};
use vatforge_core::{Error, Result};
use vatforge_gltf::Vertices;

use crate::convert::{narrow, turn_normal, vector};

/// More UV or colour sets than any engine loads.
pub const MAX_SETS: usize = 8;
/// Tangents whose components round alike to this many steps are one.
const TANGENT_STEPS: f32 = 512.0;

/// A control point with one of its normals. Vertices on the same shading point differ only in UV, tangent, colour or material.
#[derive(Debug, Clone, Copy)]
pub struct ShadingPoint {
    pub control_point: u32,
    pub position: DVec3,
    pub normal: DVec3,
}

/// The faces of one material.
pub struct Piece {
    /// An index into the node's materials.
    pub slot: usize,
    pub vertices: Vertices,
    pub triangles: Vec<[u32; 3]>,
    /// The shading point of each vertex.
    pub points: Vec<u32>,
}

pub struct Surface<'a> {
    pub mesh: &'a ufbx::Mesh,
    /// Takes the file's values to those of [`Self::points`].
    pub placement: DAffine3,
    pub points: Vec<ShadingPoint>,
    /// This holds the shading point of each polygon corner.
    pub corner_points: Vec<u32>,
    /// How each point was turned after the placement, if the points have been posed.
    pub turns: Vec<DMat3>,
}

impl<'a> Surface<'a> {
    pub fn new(mesh: &'a ufbx::Mesh, placement: DAffine3) -> Result<Self> {
        if let Some(corner) = mesh.vertex_indices.iter().position(|&index| index as usize >= mesh.num_vertices) {
            let count = mesh.num_vertices;
            return Err(Error::malformed(format!("polygon corner {corner} is not one of the {count} vertices")));
        }
        let normal = |corner| value(&mesh.vertex_normal.values, &mesh.vertex_normal.indices, corner).map(vector);
        let normal = |corner| normal(corner).and_then(DVec3::try_normalize).unwrap_or(DVec3::Y);
        let mut corner_points = mesh.vertex_indices.to_vec();
        let firsts = refine(&mut corner_points, |corner| narrow(normal(corner)).map(bits));
        let point = |corner: usize| ShadingPoint {
            control_point: mesh.vertex_indices[corner],
            position: placement.transform_point3(vector(mesh.vertices[mesh.vertex_indices[corner] as usize])),
            normal: turn_normal(&placement.matrix3, normal(corner)),
        };
        Ok(Self { mesh, placement, points: firsts.into_iter().map(point).collect(), corner_points, turns: Vec::new() })
    }

    pub fn pieces(&self) -> Vec<Piece> {
        let mesh = self.mesh;
        let mut corner_vertices = self.corner_points.clone();
        for set in mesh.uv_sets.iter().take(MAX_SETS) {
            refine(&mut corner_vertices, |corner| uv(set, corner).map(bits));
        }
        for set in mesh.color_sets.iter().take(MAX_SETS) {
            refine(&mut corner_vertices, |corner| color(set, corner).map(bits));
        }
        let tangents = self.tangents();
        if !tangents.is_empty() {
            // Exporters leave rounding noise between the corners of one vertex.
            refine(&mut corner_vertices, |corner| tangents[corner].map(|value| (value * TANGENT_STEPS).round() as i32));
        }
        let drawn = mesh.material_parts.iter().filter(|part| part.num_triangles > 0);
        drawn.map(|part| self.piece(part, &corner_vertices, &tangents)).collect()
    }

    /// Each corner's tangent in the first UV set, with its handedness. There are none unless the file has binormals too.
    fn tangents(&self) -> Vec<[f32; 4]> {
        let Some(set) = self.mesh.uv_sets.first() else { return Vec::new() };
        let is_given = |layer: &ufbx::VertexVec3| layer.values.iter().any(|&one| vector(one).try_normalize().is_some());
        if !is_given(&set.vertex_tangent) || !is_given(&set.vertex_bitangent) {
            return Vec::new();
        }
        let of_corner = |(corner, &point): (usize, &u32)| {
            let turn =
                self.turns.get(point as usize).map_or(self.placement.matrix3, |turn| *turn * self.placement.matrix3);
            let [tangent, binormal] = [&set.vertex_tangent, &set.vertex_bitangent].map(|layer| {
                (turn * value(&layer.values, &layer.indices, corner).map_or(DVec3::ZERO, vector)).normalize_or_zero()
            });
            let is_mirrored = self.points[point as usize].normal.cross(tangent).dot(binormal) < 0.0;
            tangent.extend(if is_mirrored { -1.0 } else { 1.0 }).as_vec4().to_array()
        };
        self.corner_points.iter().enumerate().map(of_corner).collect()
    }

    fn piece(&self, part: &ufbx::MeshPart, corner_vertices: &[u32], tangents: &[[f32; 4]]) -> Piece {
        let mesh = self.mesh;
        let (mut corners, mut face_corners) = (Vec::with_capacity(3 * part.num_triangles), Vec::new());
        for &face in &part.face_indices {
            let count = ufbx::triangulate_face_vec(&mut face_corners, mesh, mesh.faces[face as usize]);
            corners.extend(face_corners[..3 * count as usize].iter().map(|&corner| corner as usize));
        }
        let mut indices: Vec<u32> = corners.iter().map(|&corner| corner_vertices[corner]).collect();
        let firsts: Vec<usize> = refine(&mut indices, |_| ()).into_iter().map(|first| corners[first]).collect();

        let mut triangles = indices.as_chunks().0.to_vec();
        if self.placement.matrix3.determinant() < 0.0 {
            triangles.iter_mut().for_each(|triangle: &mut [u32; 3]| triangle.swap(1, 2));
        }
        let (uv_sets, color_sets) = (mesh.uv_sets.iter().take(MAX_SETS), mesh.color_sets.iter().take(MAX_SETS));
        let points: Vec<u32> = firsts.iter().map(|&corner| self.corner_points[corner]).collect();
        let vertices = Vertices {
            positions: points.iter().map(|&point| narrow(self.points[point as usize].position)).collect(),
            normals: points.iter().map(|&point| narrow(self.points[point as usize].normal)).collect(),
            uv_sets: uv_sets.map(|set| firsts.iter().map(|&corner| uv(set, corner)).collect()).collect(),
            color_sets: color_sets.map(|set| firsts.iter().map(|&corner| color(set, corner)).collect()).collect(),
            custom: Vec::new(),
            tangents: firsts.iter().filter_map(|&corner| tangents.get(corner).copied()).collect(),
        };
        Piece { slot: part.index as usize, vertices, triangles, points }
    }
}

/// Splits groups whose members differ in `key`, and numbers them by first use. Gives each group's first member.
fn refine<K: Hash + Eq>(groups: &mut [u32], key: impl Fn(usize) -> K) -> Vec<usize> {
    let (mut numbers, mut firsts) = (HashMap::with_capacity(groups.len() / 4), Vec::new());
    for (member, group) in groups.iter_mut().enumerate() {
        *group = *numbers.entry((*group, key(member))).or_insert_with(|| {
            firsts.push(member);
            firsts.len() as u32 - 1
        });
    }
    firsts
}

/// Both zeros give the same bits.
fn bits(value: f32) -> u32 {
    (value + 0.0).to_bits()
}

/// Exporters mark the corners of unmapped faces with an index that is out of range.
fn value<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

/// FBX counts V from the bottom. Unwrapping leaves NaN on degenerate faces, where any value serves.
fn uv(set: &ufbx::UvSet, corner: usize) -> [f32; 2] {
    let uv = value(&set.vertex_uv.values, &set.vertex_uv.indices, corner).unwrap_or_default();
    [uv.x as f32, (1.0 - uv.y) as f32].map(|value| if value.is_finite() { value } else { 0.0 })
}

fn color(set: &ufbx::ColorSet, corner: usize) -> [f32; 4] {
    value(&set.vertex_color.values, &set.vertex_color.indices, corner)
        .map_or([1.0; 4], |color| [color.x, color.y, color.z, color.w].map(|channel| channel as f32))
}

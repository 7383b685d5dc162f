//! Decides where each part's normals and tangents come from, and gives them corner by corner.

use glam::{Vec3, Vec3A, Vec4};
use vatforge_scene::{Geometry, Part, Scene};

use crate::control_point::ControlPoints;
use crate::fans::{FanBuilder, Fans, fan_normal, winding_normal};
use crate::rig::Rig;
use crate::scalar::across;
use crate::{Drawing, Settings, tangents};

#[derive(Debug, Clone, Copy)]
enum NormalSource {
    Vertices,
    /// Flat shading on a rigid part: the faces' normals turn with it, and need no recomputing.
    RigidFaces,
    /// Recomputed on every frame.
    Fans {
        first_corner: usize,
    },
}

/// A part whose vertices have their control points.
#[derive(Debug)]
pub(crate) struct MovingPart<'a> {
    pub index: usize,
    pub part: &'a Part,
    /// This holds the control point of each source vertex.
    pub control_points: Vec<u32>,
    normals: NormalSource,
}

/// Directions in the part's own space, by vertex or by corner.
#[derive(Debug)]
pub(crate) struct Directions<T> {
    values: Vec<T>,
    pub by_corner: bool,
}

impl<T: Copy> Directions<T> {
    pub fn get(&self, corner: usize, vertex: u32) -> T {
        self.values[if self.by_corner { corner } else { vertex as usize }]
    }
}

impl<'a> MovingPart<'a> {
    pub fn new(
        scene: &'a Scene,
        drawing: &Drawing,
        settings: &Settings,
        rig: &mut Rig,
        control_points: &mut ControlPoints,
        fans: &mut FanBuilder,
    ) -> Self {
        let part = &scene.parts[drawing.part];
        let geometry = &*part.geometry;
        let has_normals = !geometry.vertices.normals.is_empty();
        let keeps_normals = settings.hard_edge_degrees.is_none()
            && geometry.cache.as_ref().map_or(has_normals, |binding| binding.cache.has_normals());
        let keeps_tangents = keeps_normals && settings.tangents && !geometry.vertices.tangents.is_empty();
        let of_vertex = control_points.add_part(scene, drawing, [true, keeps_normals, keeps_tangents], rig);
        let joint = |vertex: &u32| control_points.get(of_vertex[*vertex as usize]).rigid_joint();
        let corners = geometry.triangles.as_flattened();
        let is_rigid =
            || joint(&corners[0]).is_some_and(|first| corners.iter().all(|vertex| joint(vertex) == Some(first)));
        let normals = if keeps_normals {
            NormalSource::Vertices
        } else if settings.hard_edge_degrees.is_none() && is_rigid() {
            NormalSource::RigidFaces
        } else {
            let (first_corner, rest) = (fans.corner_count(), has_normals.then(|| vertex_normals(geometry)));
            for triangle in &geometry.triangles {
                let rest = rest.as_ref().map(|normals| triangle.map(|vertex| normals[vertex as usize]));
                fans.add_face(triangle.map(|vertex| of_vertex[vertex as usize]), rest);
            }
            NormalSource::Fans { first_corner }
        };
        Self { index: drawing.part, part, control_points: of_vertex, normals }
    }

    pub fn fan(&self, fans: &Fans, corner: usize) -> Option<u32> {
        match self.normals {
            NormalSource::Fans { first_corner } => Some(fans.of_corner[first_corner + corner]),
            NormalSource::Vertices | NormalSource::RigidFaces => None,
        }
    }

    /// `fan_normals` are in the space of the unposed meshes.
    pub fn normals(&self, fans: &Fans, fan_normals: &[Option<Vec3>]) -> Directions<Vec3> {
        let geometry = &*self.part.geometry;
        if let NormalSource::Vertices = self.normals {
            return Directions { values: vertex_normals(geometry), by_corner: false };
        }
        let of_corner = |corner: usize| {
            let smoothed = self.fan(fans, corner).and_then(|fan| fan_normals[fan as usize]);
            smoothed.unwrap_or_else(|| face_normal(geometry, geometry.triangles[corner / 3]).normalize_or(Vec3::Y))
        };
        Directions { values: (0..3 * geometry.triangles.len()).map(of_corner).collect(), by_corner: true }
    }

    /// The source's tangents if it has them, or else generated ones. They may be zero, or askew to the normals.
    pub fn tangents(&self, scene: &Scene, normals: &Directions<Vec3>) -> Directions<Vec4> {
        let (geometry, vertices) = (&*self.part.geometry, &self.part.geometry.vertices);
        if !vertices.tangents.is_empty() && !vertices.normals.is_empty() {
            return Directions {
                values: vertices.tangents.iter().map(|&tangent| tangent.into()).collect(),
                by_corner: false,
            };
        }
        let set = self.part.material.and_then(|material| scene.appearance.normal_map_uv_set(material));
        let Some(uvs) = vertices.uv_sets.get(set.unwrap_or(0)) else {
            return Directions { values: vec![Vec4::W; vertices.positions.len()], by_corner: false };
        };
        let corners = geometry.triangles.as_flattened().iter().enumerate();
        let normals: Vec<Vec3> = corners.map(|(corner, &vertex)| normals.get(corner, vertex)).collect();
        Directions { values: tangents::generate(geometry, uvs, &normals), by_corner: true }
    }
}

/// A source's tangent keeps its slant, because morph deltas were made for it; a useless one is replaced.
pub(crate) fn usable_tangent(normal: Vec3, tangent: Vec3) -> Vec3 {
    let unit = tangent.normalize_or_zero();
    if unit.cross(normal).length_squared() > 1e-4 { unit } else { across(normal, Vec3::ZERO) }
}

pub(crate) fn unposed_fan_normals(fans: &Fans, control_points: &ControlPoints) -> Vec<Option<Vec3>> {
    let normal = |face: &[u32; 3]| winding_normal(face.map(|control_point| control_points.get(control_point).position));
    let face_normals: Vec<Vec3A> = fans.faces.iter().map(normal).map(Vec3A::from).collect();
    fans.blades.iter().map(|blades| fan_normal(blades, &face_normals)).collect()
}

fn face_normal(geometry: &Geometry, triangle: [u32; 3]) -> Vec3 {
    winding_normal(triangle.map(|vertex| geometry.vertices.positions[vertex as usize].into()))
}

/// The source's normals at unit length. One that is zero or missing is taken from the vertex's faces.
fn vertex_normals(geometry: &Geometry) -> Vec<Vec3> {
    let mut normals: Vec<Vec3> =
        geometry.vertices.normals.iter().map(|&normal| Vec3::from(normal).normalize_or_zero()).collect();
    normals.resize(geometry.vertices.positions.len(), Vec3::ZERO);
    if normals.contains(&Vec3::ZERO) {
        let mut sums = vec![Vec3::ZERO; normals.len()];
        for &triangle in &geometry.triangles {
            let normal = face_normal(geometry, triangle);
            triangle.iter().for_each(|&vertex| sums[vertex as usize] += normal);
        }
        for (normal, sum) in normals.iter_mut().zip(sums).filter(|(normal, _)| **normal == Vec3::ZERO) {
            *normal = sum.normalize_or(Vec3::Y);
        }
    }
    normals
}

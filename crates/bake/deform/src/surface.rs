//! Normals and tangents that follow the deformed faces instead of the skin.

use glam::{Mat3, Vec3, Vec3A};
use vatforge_scene::Ragged;

use crate::control_point::ControlPoints;
use crate::fans::{Blade, Fans, fan_normal};
use crate::planes::{NORMALS, POSITIONS, Planes, TANGENTS};
use crate::rig::{Palette, Rig};
use crate::scalar::across;
use crate::weld::{MeshPart, Point};

#[derive(Debug, Clone, Copy)]
struct Face {
    points: [u32; 3],
    /// The joint that says whether it is mirrored.
    joint: u32,
}

/// A tangent that is carried by a face, as shares of that face's [`axes`].
#[derive(Debug, Clone, Copy)]
struct Anchor {
    point: u32,
    face: Face,
    shares: Vec3,
}

/// One thread's room for [`Surface::apply`]. Faces gather their corners from all over, so each vector is in one piece here.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    positions: Vec<Vec3A>,
    face_normals: Vec<Vec3A>,
}

#[derive(Debug, Default)]
pub(crate) struct Surface {
    faces: Vec<Face>,
    blades: Ragged<Blade>,
    /// Each as a point and its fan.
    fanned: Vec<(u32, u32)>,
    anchors: Vec<Anchor>,
}

impl Surface {
    pub fn new(fans: Fans, points: &[Point], control_points: &ControlPoints) -> Self {
        let mut point_of_motion = vec![0; control_points.len()];
        (0..).zip(points).for_each(|(index, point)| point_of_motion[point.control_point as usize] = index);
        let face = |corners: &[u32; 3]| Face {
            points: corners.map(|control_point| point_of_motion[control_point as usize]),
            joint: control_points.get(corners[0]).strongest_joint(),
        };
        Self {
            faces: fans.faces.iter().map(face).collect(),
            blades: fans.blades,
            fanned: (0..).zip(points).filter_map(|(index, point)| Some((index, point.fan?))).collect(),
            anchors: Vec::new(),
        }
    }

    /// Ties each tangent that no skin or cache can turn to the largest face at its point.
    pub fn anchor_tangents(&mut self, parts: &[MeshPart], points: &[Point], control_points: &ControlPoints, rig: &Rig) {
        let control_point = |point: u32| control_points.get(points[point as usize].control_point);
        let is_loose = |point: u32| {
            let cache = control_point(point).cached.map(|cached| &rig.caches[cached.cache as usize]);
            points[point as usize].fan.is_some() || cache.is_some_and(|cache| !cache.has_tangents())
        };
        let mut largest: Vec<Option<(f32, Anchor)>> = vec![None; points.len()];
        for corners in parts.iter().flat_map(MeshPart::triangle_points) {
            for point in corners.into_iter().filter(|&point| is_loose(point)) {
                let rest = axes(corners.map(|corner| control_point(corner).position));
                let size = rest.z_axis.length();
                let shares = (rest / size).inverse() * points[point as usize].tangent;
                if shares.is_finite() && largest[point as usize].is_none_or(|known| size > known.0) {
                    let face = Face { points: corners, joint: control_point(corners[0]).strongest_joint() };
                    largest[point as usize] = Some((size, Anchor { point, face, shares }));
                }
            }
        }
        self.anchors = largest.into_iter().flatten().map(|(_, anchor)| anchor).collect();
    }

    pub fn is_empty(&self) -> bool {
        self.faces.is_empty() && self.anchors.is_empty()
    }

    pub fn face_count(&self) -> usize {
        self.faces.len()
    }

    /// The points of each face that normals are recomputed from.
    pub fn faces(&self) -> impl Iterator<Item = [u32; 3]> {
        self.faces.iter().map(|face| face.points)
    }

    /// `planes` holds every point, skinned. Where the faces give no direction, the skinned one stays.
    pub fn apply(&self, palette: &Palette, planes: &mut Planes, scratch: &mut Scratch) {
        let Scratch { positions, face_normals } = scratch;
        let [x, y, z] = &planes.0[POSITIONS];
        positions.clear();
        positions.extend(x.iter().zip(y).zip(z).map(|((&x, &y), &z)| Vec3A::new(x, y, z)));
        let positions = positions.as_slice();
        face_normals.clear();
        face_normals.extend(self.faces.iter().map(|&Face { points: [a, b, c], .. }| {
            let first = positions[a as usize];
            (positions[b as usize] - first).cross(positions[c as usize] - first).normalize_or_zero()
        }));
        if palette.mirrored.contains(&true) {
            for (normal, face) in face_normals.iter_mut().zip(&self.faces) {
                *normal = palette.outwards(face.joint, (*normal).into()).into();
            }
        }
        let [x, y, z] = planes.0[NORMALS].each_mut().map(Vec::as_mut_slice);
        for &(point, fan) in &self.fanned {
            if let Some(normal) = fan_normal(&self.blades[fan as usize], face_normals) {
                (x[point as usize], y[point as usize], z[point as usize]) = normal.into();
            }
        }
        if planes.kinds() <= TANGENTS {
            return;
        }
        for anchor in &self.anchors {
            let mut moved = axes(anchor.face.points.map(|point| positions[point as usize].into()));
            moved.z_axis = palette.outwards(anchor.face.joint, moved.z_axis);
            planes.set(TANGENTS, anchor.point, across(planes.get(NORMALS, anchor.point), moved * anchor.shares));
        }
    }
}

/// Two edges, and a normal that grows with the face as they do.
fn axes([a, b, c]: [Vec3; 3]) -> Mat3 {
    let area = (b - a).cross(c - a);
    Mat3::from_cols(b - a, c - a, area.normalize_or_zero() * area.length().sqrt())
}

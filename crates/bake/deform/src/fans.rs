//! Groups triangle corners into fans: the faces whose normals are averaged at one point.

use glam::{Vec3, Vec3A};
use vatforge_core::UnionFind;
use vatforge_scene::Ragged;

use crate::chains::Chains;

/// The distance between two unit vectors that are 0.1 degree apart.
const WELD_DISTANCE: f32 = 0.1 * std::f32::consts::PI / 180.0;

pub(crate) fn directions_agree(a: Vec3, b: Vec3) -> bool {
    a.distance_squared(b) <= WELD_DISTANCE * WELD_DISTANCE
}

/// Of unit length, or zero for a face without area.
pub(crate) fn winding_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

/// A face of a fan, and its share in the normal.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Blade {
    pub face: u32,
    pub weight: f32,
}

/// The faces whose normals are recomputed on every frame. Corner `c` belongs to face `c / 3`, and starts in a fan of its own.
#[derive(Debug, Default)]
pub(crate) struct FanBuilder {
    /// Each face is three control points.
    faces: Vec<[u32; 3]>,
    joined: UnionFind,
    /// Corners that are to be joined wherever these normals agree.
    smooth_corners: Vec<(u32, Vec3)>,
}

#[derive(Debug, Default)]
pub(crate) struct Fans {
    pub faces: Vec<[u32; 3]>,
    pub of_corner: Vec<u32>,
    pub blades: Ragged<Blade>,
}

impl FanBuilder {
    pub fn corner_count(&self) -> usize {
        3 * self.faces.len()
    }

    pub fn add_face(&mut self, control_points: [u32; 3], rest_normals: Option<[Vec3; 3]>) {
        let first = self.corner_count() as u32;
        self.faces.push(control_points);
        self.smooth_corners.extend((first..).zip(rest_normals.into_iter().flatten()));
    }

    /// `positions` are the control points', at rest.
    pub fn finish(mut self, positions: &[Vec3], hard_edge_degrees: Option<f64>) -> Fans {
        self.joined = UnionFind::new(self.corner_count());
        match hard_edge_degrees {
            Some(180.0..) => {
                let all = (0..self.corner_count() as u32).map(|corner| (corner, Vec3::Y)).collect();
                self.join_agreeing(all, positions.len());
            }
            Some(degrees) => self.join_soft_edges(positions, degrees),
            None => {
                let corners = std::mem::take(&mut self.smooth_corners);
                self.join_agreeing(corners, positions.len());
            }
        }
        let (mut of_corner, mut blades, mut count) = (Vec::new(), Vec::new(), 0);
        for corner in 0..self.corner_count() as u32 {
            let leader = self.joined.leader(corner);
            let fan = if leader == corner { count } else { of_corner[leader as usize] };
            count += u32::from(leader == corner);
            of_corner.push(fan);
            blades.push((fan, Blade { face: corner / 3, weight: self.corner_angle(corner, positions) }));
        }
        Fans { faces: self.faces, of_corner, blades: Ragged::grouped(count as usize, blades) }
    }

    fn control_point(&self, corner: u32) -> u32 {
        self.faces.as_flattened()[corner as usize]
    }

    /// Weighting by angle makes a normal independent of how its polygons were cut into triangles.
    fn corner_angle(&self, corner: u32, positions: &[Vec3]) -> f32 {
        let at = |corner| positions[self.control_point(corner) as usize];
        let (here, after, before) = (at(corner), at(next(corner)), at(next(next(corner))));
        let cosine = (after - here).normalize_or_zero().dot((before - here).normalize_or_zero());
        // A face that is flat at rest may open later, and must count then.
        libm::acosf(cosine.clamp(-1.0, 1.0)).max(1e-3)
    }

    fn join_agreeing(&mut self, corners: Vec<(u32, Vec3)>, control_points: usize) {
        let (mut chains, mut firsts) = (Chains::new(control_points), Vec::<(u32, Vec3)>::new());
        for (corner, normal) in corners {
            match chains.find(self.control_point(corner), |known| directions_agree(firsts[known].1, normal)) {
                Some(known) => self.joined.join(firsts[known as usize].0, corner),
                None => {
                    chains.push(self.control_point(corner));
                    firsts.push((corner, normal));
                }
            }
        }
    }

    fn join_soft_edges(&mut self, positions: &[Vec3], degrees: f64) {
        // The margin keeps faces that meet at exactly the angle together, whatever the rounding.
        let least_cosine = libm::cos((degrees + 0.05).min(180.0).to_radians()) as f32;
        let normal = |face: &[u32; 3]| winding_normal(face.map(|control_point| positions[control_point as usize]));
        let normals: Vec<Vec3> = self.faces.iter().map(normal).collect();
        let edge = |corner: u32| {
            let mut ends = [corner, next(corner)];
            ends.sort_by_key(|&end| self.control_point(end));
            (ends.map(|end| self.control_point(end)), ends)
        };
        let mut edges: Vec<_> = (0..self.corner_count() as u32).map(edge).collect();
        edges.sort_unstable();
        for shared in edges.chunk_by(|a, b| a.0 == b.0) {
            for (index, (_, ours)) in shared.iter().enumerate() {
                // A sound mesh has two faces on an edge; the cap is for one that has thousands.
                for (_, theirs) in shared[index + 1..].iter().take(8) {
                    if normals[ours[0] as usize / 3].dot(normals[theirs[0] as usize / 3]) >= least_cosine {
                        self.joined.join(ours[0], theirs[0]);
                        self.joined.join(ours[1], theirs[1]);
                    }
                }
            }
        }
    }
}

fn next(corner: u32) -> u32 {
    corner - corner % 3 + (corner + 1) % 3
}

/// Nothing when the faces have collapsed or cancel out, as the two sides of a card do.
#[inline]
pub(crate) fn fan_normal(blades: &[Blade], face_normals: &[Vec3A]) -> Option<Vec3> {
    let (mut sum, mut weights) = (Vec3A::ZERO, 0.0);
    for blade in blades {
        sum += face_normals[blade.face as usize] * blade.weight;
        weights += blade.weight;
    }
    let length = sum.length();
    (length > 1e-3 * weights).then(|| (sum / length).into())
}

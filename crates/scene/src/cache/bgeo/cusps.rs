//! The normals with which Houdini's viewport draws a mesh that has no `N`.

use glam::Vec3;

use crate::Ragged;

/// The cosine of 60 degrees. Faces that meet at a sharper angle have a hard edge.
const CUSP_COSINE: f32 = 0.5;
/// A point with more faces than this is the tip of a cone, and comparing every pair of them would be slow.
const MOST_FACES: usize = 64;

/// Gives a normal for each corner of faces that run clockwise.
pub(super) fn corner_normals(points: &[[f32; 3]], face_sizes: &[u32], corner_points: &[u32]) -> Vec<[f32; 3]> {
    let mut rest = corner_points;
    let mut areas = Vec::with_capacity(corner_points.len());
    for &size in face_sizes {
        let face = rest.split_off(..size as usize).unwrap_or_default();
        let spoke = |point: u32| Vec3::from(points[point as usize]) - Vec3::from(points[face[0] as usize]);
        let area: Vec3 = face.array_windows().map(|&[a, b]| spoke(b).cross(spoke(a))).sum();
        areas.extend(face.iter().map(|_| area));
    }
    let around = Ragged::grouped(points.len(), corner_points.iter().copied().zip(areas.iter().copied()).collect());
    let normal = |(&point, own): (&u32, &Vec3)| {
        let faces = Some(&around[point as usize]).filter(|faces| faces.len() <= MOST_FACES);
        let is_smooth = |other: &&Vec3| other.dot(*own) >= CUSP_COSINE * other.length() * own.length();
        faces.map_or(*own, |faces| faces.iter().filter(is_smooth).sum()).normalize_or_zero().to_array()
    };
    corner_points.iter().zip(&areas).map(normal).collect()
}

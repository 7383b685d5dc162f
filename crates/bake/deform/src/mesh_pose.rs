//! Chooses the static mesh's pose: one in which no part has collapsed, because importers delete flat triangles.

use std::collections::BTreeMap;

use glam::Vec3;
use vatforge_scene::{Geometry, Pose, Scene};

/// The rest pose, unless it hides a part by its scale or by a morph.
pub(crate) fn mesh_pose(scene: &Scene, parts: impl Iterator<Item = usize>) -> Pose {
    let mut pose = scene.unhidden_rest_pose();
    let mut morphed: BTreeMap<usize, Vec<&Geometry>> = BTreeMap::new();
    for part in parts.map(|part| &scene.parts[part]).filter(|part| !part.geometry.morphs.is_empty()) {
        morphed.entry(part.node).or_default().push(&part.geometry);
    }
    for (node, geometries) in morphed {
        let rest = &mut pose.morph_weights[node];
        let flat = |weights: &[f64]| geometries.iter().map(|geometry| flat_triangles(geometry, weights)).sum::<usize>();
        if flat(rest) > 0 {
            // A little of every target opens both what a target shrinks away and what it grows from nothing.
            let candidates = [rest.clone(), vec![0.0; rest.len()], vec![1.0 / (rest.len() + 1) as f64; rest.len()]];
            *rest = candidates.into_iter().min_by_key(|weights| flat(weights)).unwrap_or_default();
        }
    }
    pose
}

fn flat_triangles(geometry: &Geometry, weights: &[f64]) -> usize {
    let mut positions: Vec<Vec3> = geometry.vertices.positions.iter().map(|&position| position.into()).collect();
    // Rounding leaves a collapsed face about this wide.
    let mut noise = positions.iter().fold(0.0, |most, position| position.abs().max_element().max(most)) * 1e-6;
    for (deltas, &weight) in geometry.morphs.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        for delta in deltas {
            let change = Vec3::from(delta.position) * weight as f32;
            positions[delta.vertex as usize] += change;
            noise = noise.max(change.abs().max_element() * 1e-6);
        }
    }
    let is_flat = |triangle: &&[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        (b - a).cross(c - a).length() <= noise * a.distance(b).max(a.distance(c))
    };
    geometry.triangles.iter().filter(is_flat).count()
}

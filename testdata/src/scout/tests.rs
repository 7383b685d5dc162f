use glam::{DAffine3, DVec3};

use super::*;

#[test]
fn the_committed_files_are_what_the_code_makes() {
    for (path, bytes) in committed_files() {
        assert!(std::fs::read(&path).unwrap() == bytes, "{path} is out of date: cargo run -p vatforge-testdata");
    }
}

#[test]
fn it_stands_on_the_ground_with_more_points_than_a_half_float_can_count() {
    let parts = outfit::body();
    let mesh = Mesh::skinned(&parts, &atlas::pack(&parts));
    let distinct: std::collections::HashSet<_> = mesh.positions.iter().map(|at| at.map(f32::to_bits)).collect();
    assert!(distinct.len() > 2048, "{}", distinct.len());
    let heights = || mesh.positions.iter().map(|at| at[1]);
    assert!(heights().fold(f32::MAX, f32::min).abs() < 1e-6);
    assert!((heights().fold(f32::MIN, f32::max) - 1.7).abs() < 0.03);
}

fn posed(pose: &Pose, joint: Joint) -> DAffine3 {
    let rotation = pose.rotations[joint.index()];
    match joint.parent() {
        Some(parent) => posed(pose, parent) * DAffine3::from_rotation_translation(rotation, joint.offset()),
        None => DAffine3::from_rotation_translation(rotation, pose.hips),
    }
}

#[test]
fn a_planted_foot_does_not_slide_in_stride() {
    let stride = CLIPS.iter().find(|clip| clip.name == "Stride").unwrap();
    // The left foot is down for the first 60% of the cycle, 0.3 of a cycle's 0.75 m ahead of the start.
    for step in 0..=18 {
        let toe = posed(&stride.key(step), Joint::Foot(Side::Left)).transform_point3(DVec3::new(0.0, -0.11, 0.1));
        assert!(toe.distance(DVec3::new(0.105, 0.0, 0.325)) < 1e-9, "{step}: {toe}");
    }
}

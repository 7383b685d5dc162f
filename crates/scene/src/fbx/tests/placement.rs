//! Skinned meshes whose own node moves.

use glam::DMat4;

use super::text::{Fbx, LINEAR, ROOT, array, vector};
use super::{assert_near, place, place_in};

const SLIDE: &[&[(f64, f64)]] = &[&[(0.0, 0.0), (1.0, 2.0)]];

struct Rig {
    fbx: Fbx,
    layer: u64,
    group: u64,
    joint: u64,
    node: u64,
    mesh: u64,
}

/// A triangle and its joint in one group, bound at the origin. The joint rises by 1 m, and point 2 has no weight.
fn rig(creator: &'static str, lines: &str) -> Rig {
    let mut fbx = Fbx::in_metres();
    fbx.creator = creator;
    let group = fbx.node("group", ROOT, "");
    let joint = fbx.node("joint", group, "");
    let node = fbx.node("body", group, lines);
    let mesh = fbx.triangle(node);
    fbx.skin(mesh, "Linear", &[(joint, &[(0, 1.0), (1, 1.0)])]);
    let layer = fbx.take("rise", 0.0, 1.0);
    fbx.keys(layer, joint, "Lcl Translation", LINEAR, &[&[], &[(0.0, 0.0), (1.0, 1.0)]]);
    Rig { fbx, layer, group, joint, node, mesh }
}

#[test]
fn in_maya_the_node_carries_the_skinned_points_along() {
    let Rig { mut fbx, layer, node, .. } = rig("Maya", "");
    fbx.keys(layer, node, "Lcl Rotation", LINEAR, &[&[], &[], &[(0.0, 0.0), (1.0, 90.0)]]);
    let scene = fbx.read().unwrap();
    // The joint takes (1, 0) to (1, 1), and then the node turns that.
    assert_near(place(&scene, 1.0, 1), [-1.0, 1.0, 0.0]);
    assert_near(place(&scene, 1.0, 2), [-1.0, 0.0, 0.0]);
}

#[test]
fn a_node_that_was_moved_after_binding_stays_there() {
    let Rig { mut fbx, node, .. } = rig("Maya", &vector("Lcl Translation", [0.0, 0.0, 5.0]));
    let bind = format!("PoseNode: {{\nNode: {node}\n{}}}\n", array("Matrix", DMat4::IDENTITY.to_cols_array()));
    fbx.object("Pose", "", "BindPose", &bind);
    assert_near(place(&fbx.read().unwrap(), 1.0, 1), [1.0, 1.0, 5.0]);
}

#[test]
fn motion_that_the_skeleton_shares_counts_once_and_keeps_the_skin_plain() {
    for creator in ["Maya", "Blender"] {
        let Rig { mut fbx, layer, group, .. } = rig(creator, "");
        fbx.keys(layer, group, "Lcl Translation", LINEAR, SLIDE);
        let scene = fbx.read().unwrap();
        assert_near(place(&scene, 1.0, 1), [3.0, 1.0, 0.0]);
        assert!(scene.parts[0].skin.is_some() && scene.unbaked.is_empty());

        // Blender writes a mesh beside its armature, and gives it the same keys.
        let Rig { mut fbx, layer, node, .. } = rig(creator, "");
        fbx.keys(layer, node, "Lcl Translation", LINEAR, &[&[], &[(0.0, 0.0), (1.0, 1.0)]]);
        let scene = fbx.read().unwrap();
        assert_near(place(&scene, 1.0, 1), [1.0, 1.0, 0.0]);
        assert!(scene.parts[0].skin.is_some() && scene.unbaked.is_empty());
    }
}

#[test]
fn a_node_of_3ds_max_moves_no_skin_and_one_of_blender_is_reported() {
    for (creator, reports) in [("3ds Max", 0), ("Blender", 1)] {
        let Rig { mut fbx, layer, node, .. } = rig(creator, "");
        fbx.keys(layer, node, "Lcl Translation", LINEAR, SLIDE);
        let scene = fbx.read().unwrap();
        assert_near(place(&scene, 1.0, 1), [1.0, 1.0, 0.0]);
        assert_eq!(scene.unbaked.len(), reports);
    }
}

#[test]
fn an_instance_keeps_its_distance_from_the_original() {
    let Rig { mut fbx, layer, group, mesh, .. } = rig("Maya", "");
    let copy = fbx.node("copy", group, &vector("Lcl Translation", [0.0, 0.0, 3.0]));
    fbx.connect(mesh, copy);
    fbx.keys(layer, group, "Lcl Translation", LINEAR, SLIDE);
    let scene = fbx.read().unwrap();
    assert_near(place_in(&scene, 0, 1.0, 1), [3.0, 1.0, 0.0]);
    assert_near(place_in(&scene, 1, 1.0, 1), [3.0, 1.0, 3.0]);
    assert_near(place_in(&scene, 1, 1.0, 2), [2.0, 1.0, 3.0]);
}

#[test]
fn what_is_not_played_of_a_joint_is_said_of_a_carried_mesh_too() {
    let Rig { mut fbx, layer, joint, node, .. } = rig("Maya", "");
    fbx.keys(layer, node, "Lcl Translation", LINEAR, SLIDE);
    fbx.constrain("Rotation From Rotations", joint, node);
    let scene = fbx.read().unwrap();
    let nodes: Vec<_> = scene.unbaked.iter().map(|one| scene.node_label(one.node.unwrap())).collect();
    assert_eq!(nodes, ["joint", "body"]);
}

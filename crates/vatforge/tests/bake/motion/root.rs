use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use serde_json::json;
use vatforge_testdata::rig::Rig;
use vatforge_testdata::scout;

use super::{Baked, assert_near, assert_same_pose, extracted, moving_triangle, refusal};

#[test]
fn a_stride_becomes_the_walk_with_its_sway_and_a_speed() {
    let glb = scout::glb();
    let with = |clip: &str, motion: &str| {
        let keys = json!({"clips": [{"name": clip}], "root-motion": motion, "position-format": "exr32", "fps": 15});
        Baked::from_files(&[("scout.glb", &glb)], keys).unwrap()
    };
    let (stride, walk, kept) = (with("Stride", "extract"), with("Walk", "keep"), with("Stride", "keep"));
    assert_eq!((stride.clip().speed, stride.clip().looping), (Some(0.75), true));
    assert_eq!((kept.clip().speed, kept.clip().looping, kept.clip().track.len()), (None, false, 0));
    assert_eq!(stride.asset.clips[0].speed, Some(0.75));
    assert_near(stride.clip().track[5], [0.0, 0.25, 0.0]);
    for time in [0.2, 0.41, 1.0] {
        assert_same_pose(&stride.in_place(time), &walk.in_place(time));
        assert_same_pose(&stride.travelling(time), &kept.in_place(time));
    }
    let still = with("Walk", "extract");
    assert!((still.clip().speed.unwrap() - 0.75).abs() < 1e-3, "the walk has the speed of its feet");
    assert_same_pose(&still.in_place(0.3), &walk.in_place(0.3));
    assert!(still.finding("no-root-motion").is_some() && stride.finding("no-root-motion").is_none());
}

#[test]
fn a_root_on_the_ground_is_followed_exactly_and_keeps_its_height() {
    let baked = extracted(&moving_triangle(30, 31, |t| (Vec3::new(5.0, t, 4.0 * t * t), Quat::IDENTITY)));
    assert_near(baked.clip().track[15], [0.0, 1.0, 0.0]);
    assert_near(baked.in_place(0.5)[0], [5.0, 0.5, 0.0]);
    assert_eq!(baked.clip().speed, Some(4.0));
}

#[test]
fn a_lap_counts_its_whole_turn_and_its_length() {
    let lap = |t: f32| (Vec3::new(1.0 - (TAU * t).cos(), 0.0, (TAU * t).sin()), Quat::from_rotation_y(TAU * t));
    let baked = extracted(&moving_triangle(120, 121, lap));
    assert_near(baked.clip().track[15], [2.0, 0.0, PI]);
    assert_near(baked.clip().track[30], [0.0, 0.0, TAU]);
    assert!((baked.clip().speed.unwrap() - f64::from(TAU)).abs() < 1e-3);
    assert_near(baked.in_place(0.7)[1], Vec3::X);
    assert_near(baked.travelling(0.5)[1], Vec3::X);
}

#[test]
fn a_somersault_is_no_turn() {
    let axis = Vec3::new(1.0, 0.02, 0.0).normalize();
    let baked = extracted(&moving_triangle(30, 31, |t| (Vec3::Z * t, Quat::from_axis_angle(axis, TAU * t))));
    assert!(baked.clip().track.iter().all(|[_, _, yaw]| yaw.abs() < 0.05), "{:?}", baked.clip().track);
}

/// Hips 1 m above a foot, which go 3 m along Z, and `aside` along X on the way.
fn swerving(aside: f32) -> Rig {
    let mut rig = Rig::default();
    let hips = rig.triangle_node(None, json!({"name": "rig:hips"}));
    rig.triangle_node(Some(hips), json!({"name": "foot", "translation": [0, -1, 0]}));
    rig.clip("Run").keys(hips, "translation", &[0.0, 0.5, 1.0], &[[0.0, 1.0, 0.0], [aside, 1.0, 1.5], [0.0, 1.0, 3.0]]);
    rig
}

#[test]
fn hips_keep_a_sway_but_a_swerve_is_travel() {
    let (sway, swerve) = (extracted(&swerving(0.1)), extracted(&swerving(2.0)));
    assert_near(sway.clip().track[15], [0.0, 1.5, 0.0]);
    assert_near(swerve.clip().track[15], [2.0, 1.5, 0.0]);
    assert_eq!([sway.clip().speed, swerve.clip().speed], [Some(3.0), Some(5.0)]);
}

#[test]
fn a_named_joint_is_followed_and_the_rest_of_the_model_stays_true() {
    let mut rig = swerving(0.0);
    rig.keys(1, "translation", &[0.0, 1.0], &[[0.0, -1.0, 0.0], [0.0, -1.0, 1.0]]);
    let baked = Baked::new(&rig, json!({"root-motion": "extract", "root-joint": "foot"}));
    assert_eq!(baked.clip().speed, Some(4.0));
    assert_same_pose(&baked.travelling(1.0), &Baked::new(&rig, json!({})).in_place(1.0));

    let misspelt = refusal(&rig, json!({"root-motion": "extract", "root-joint": "fot"}));
    assert!(misspelt.contains("matches no node") && misspelt.contains("foot"), "{misspelt}");
    assert!(refusal(&rig, json!({"root-joint": "foot"})).contains("--root-motion extract"));
}

use std::f32::consts::FRAC_1_SQRT_2;

use serde_json::json;
use vatforge_testdata::rig::{Rig, TRIANGLE, turn};

use crate::harness::{Baked, assert_positions, corners, read_mesh};

fn plate() -> Rig {
    let mut rig = Rig::default();
    rig.triangle_node(None, json!({}));
    rig.clip("Move");
    rig
}

fn along_x(values: &[f32]) -> Vec<[f32; 3]> {
    values.iter().map(|&x| [x, 0.0, 0.0]).collect()
}

#[test]
fn spline_tangents_are_scaled_by_the_time_between_keys() {
    let mut rig = plate();
    rig.keys(0, "translation", &[0.0, 2.0], &along_x(&[9.0, 0.0, 3.0, -1.0, 1.0, 9.0]))["interpolation"] =
        "CUBICSPLINE".into();
    // Halfway: (0 + 1) / 2 + 2 * (3 - -1) / 8.
    assert_positions(&Baked::new(&rig, json!({})).positions(1.0)[..1], &[[1.5, 0.0, 0.0]]);
}

#[test]
fn a_spline_turn_is_renormalised() {
    let mut rig = plate();
    let keys = [[0.0; 4], turn(0.0), [0.0; 4], [0.0; 4], turn(170.0), [0.0; 4]];
    rig.keys(0, "rotation", &[0.0, 2.0], &keys)["interpolation"] = "CUBICSPLINE".into();
    assert_positions(&Baked::new(&rig, json!({})).positions(1.0)[1..2], &[[0.087_156, 0.996_195, 0.0]]);
}

#[test]
fn keys_of_opposite_sign_take_the_short_arc_at_an_even_pace() {
    let mut rig = plate();
    rig.keys(0, "rotation", &[0.0, 1.0], &[turn(0.0), turn(135.0).map(|part| -part)]);
    let third = Baked::new(&rig, json!({})).positions(1.0 / 3.0);
    assert_positions(&third[1..2], &[[FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0]]);
}

#[test]
fn a_clip_runs_from_its_first_key_and_a_short_channel_holds() {
    let mut rig = plate();
    rig.keys(0, "translation", &[1.0 / 24.0, 25.0 / 24.0], &along_x(&[0.0, 1.0]));
    rig.keys(0, "scale", &[1.0 / 24.0, 0.25], &[[1.0; 3], [3.0; 3]]);
    let baked = Baked::new(&rig, json!({"fps": 30}));
    let clip = &baked.manifest.clips[0];
    assert_eq!((clip.frame_count, clip.duration as f32, clip.source.start as f32), (31, 0.999_999_94, 1.0 / 24.0));
    assert_positions(&baked.positions(0.5)[1..2], &[[3.5, 0.0, 0.0]]);
}

#[test]
fn a_stepped_clip_is_not_blended_and_a_frame_on_a_key_shows_that_key() {
    let mut rig = plate();
    rig.keys(0, "translation", &[0.0, 0.1, 0.2], &along_x(&[0.0, 4.0, 8.0]))["interpolation"] = "STEP".into();
    let baked = Baked::new(&rig, json!({}));
    assert!(!baked.manifest.clips[0].interpolate);
    let firsts = [0.09, 0.1, 0.2].map(|time| baked.positions(time)[0]);
    assert_positions(&firsts, &along_x(&[0.0, 4.0, 8.0]));
}

#[test]
fn a_part_hidden_by_scale_stays_finite_and_whole_in_the_mesh() {
    let mut rig = Rig::default();
    rig.mesh_node(None, json!({"scale": [0, 0, 0]}), &TRIANGLE);
    rig.clip("Show").keys(0, "scale", &[0.0, 0.5, 1.0], &[[0.0; 3], [1.0; 3], [0.0; 3]])["interpolation"] =
        "STEP".into();
    let baked = Baked::new(&rig, json!({}));
    assert_positions(&corners(&baked.mesh(), |vertices| &vertices.positions), &TRIANGLE);
    assert_positions(&baked.positions(0.0), &[[0.0; 3]; 3]);
    assert_positions(&baked.positions(0.5), &TRIANGLE);
    assert!(baked.normals(0.0).iter().all(|normal| glam::Vec3::from(*normal).is_normalized()));
}

#[test]
fn a_pointer_to_a_node_is_baked_and_one_to_a_material_is_noted() {
    let mut rig = plate();
    rig.glb.push("materials", json!({}));
    for (channel, pointer) in ["/nodes/0/translation", "/materials/0/emissiveFactor"].into_iter().enumerate() {
        rig.keys(0, "", &[0.0, 1.0], &along_x(&[0.0, 1.0]));
        rig.newest("animations")["channels"][channel]["target"] =
            json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    }
    let baked = Baked::new(&rig, json!({}));
    assert_positions(&baked.positions(1.0)[..1], &[[1.0, 0.0, 0.0]]);
    assert_eq!(baked.finding("dropped-channel").unwrap().count, 1);
}

#[test]
fn clips_get_distinct_names_and_inherit_no_pose() {
    let mut rig = Rig::sliding();
    for name in ["Slide", "slide", "../a/b", "\"<b>", ""] {
        rig.clip(name).keys(0, "scale", &[0.0, 1.0], &[[1.0; 3], [2.0; 3]]);
    }
    let baked = Baked::new(&rig, json!({}));
    let names: Vec<&str> = baked.manifest.clips.iter().map(|clip| clip.name.as_str()).collect();
    assert_eq!(names, ["Slide", "Slide_2", "slide", "../a/b", "\"<b>", "model_5"]);
    assert_positions(&corners(&baked.posed("Slide_2", 0.0), |vertices| &vertices.positions), &TRIANGLE);
}

#[test]
fn a_clip_loops_when_its_ends_meet_unless_told_otherwise() {
    let mut rig = Rig::sliding();
    // The size is the square root of 2, so the ends may be 14 mm apart.
    rig.clip("Near").keys(0, "translation", &[0.0, 0.5, 1.0], &along_x(&[0.0, 1.0, 0.013]));
    rig.clip("Far").keys(0, "translation", &[0.0, 0.5, 1.0], &along_x(&[0.0, 1.0, 0.015]));
    let loops = |keys| Baked::new(&rig, keys).manifest.clips.iter().map(|clip| clip.looping).collect::<Vec<_>>();
    assert_eq!(loops(json!({})), [false, true, false]);
    assert_eq!(loops(json!({"loop": ["*"], "once": ["Near"]})), [true, false, true]);
}

#[test]
fn a_sampled_fade_mixes_the_vertices_of_two_clips() {
    let mut rig = plate();
    rig.keys(0, "translation", &[0.0, 1.0], &along_x(&[0.0, 4.0]));
    rig.clip("Turn").keys(0, "rotation", &[0.0, 1.0], &[turn(0.0), turn(90.0)]);
    for mode in ["soft", "bone"] {
        let baked = Baked::new(&rig, json!({"mode": mode}));
        let (path, mut options) = (baked.folder.path().join("pose.glb"), vatforge::SampleOptions::default());
        options.time = 0.5;
        options.blend_clip = Some("Turn".into());
        options.blend_time = Some(1.0);
        options.blend = Some(0.25);
        vatforge::sample(&baked.asset.path, &path, &options).unwrap();
        // The second corner is at (3, 0, 0) in the one clip and at (0, 1, 0) in the other.
        let found = corners(&read_mesh(&path), |vertices| &vertices.positions);
        assert_positions(&found[1..2], &[[2.25, 0.25, 0.0]]);
    }
}

#[test]
fn sampling_blends_between_frames_then_wraps_or_clamps() {
    let at = |keys, time| Baked::new(&Rig::sliding(), keys).positions(time)[0];
    let found = [
        at(json!({"fps": 1}), 0.25),
        at(json!({}), 1.25),
        at(json!({"loop": ["*"]}), 1.25),
        at(json!({"loop": ["*"]}), 1.0),
    ];
    assert_positions(&found, &along_x(&[0.5, 2.0, 0.5, 2.0]));
}

#[test]
fn a_rotor_that_turns_once_a_frame_is_not_taken_for_still() {
    let mut rig = plate();
    let times: Vec<f32> = (0..=8).map(|key| key as f32 / 4.0).collect();
    let keys: Vec<_> = (0..=8).map(|key| turn((key % 4 * 90) as f32)).collect();
    rig.keys(0, "rotation", &times, &keys);
    assert_eq!(Baked::new(&rig, json!({"fps": "auto", "max-fps": 1})).manifest.frame_count, 3);
}

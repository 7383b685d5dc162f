//! Plants steps and cuts in a clip, and plays the moments on both sides of them.

use super::*;
use crate::harness::assert_within;

/// The turning triangle is moved 3 m along x at 0.51 s, which is between two frames, by a stepped key or by a cut.
fn jumping(is_stepped: bool) -> Rig {
    let mut rig = turning();
    let along_x = |x| [x, 0.0, 0.0];
    if is_stepped {
        rig.keys(0, "translation", &[0.0, 0.51, 1.0], &[0.0, 3.0, 3.0].map(along_x))["interpolation"] = "STEP".into();
    } else {
        rig.keys(0, "translation", &[0.0, 0.5095, 0.5098, 0.51, 1.0], &[0.0, 0.0, 1.0, 3.0, 3.0].map(along_x));
    }
    rig
}

/// The corner that the triangle turns about.
fn pivot(baked: &Baked, time: f64) -> [f32; 3] {
    baked.positions(time)[0]
}

#[test]
fn a_jump_is_reported_and_played_as_one_at_the_usual_rate() {
    for (is_stepped, mode) in [(true, "soft"), (true, "bone"), (false, "soft"), (false, "bone")] {
        let baked = Baked::new(&jumping(is_stepped), json!({"mode": mode}));
        let clip = &baked.manifest.clips[0];
        assert_eq!((clip.frame_count, clip.jumps.len(), baked.manifest.frame_count), (31, 1, 33));
        let played = [0.501, 0.509, 0.511, 0.53].map(|time| pivot(&baked, time));
        assert_within(1e-3, &played, &[0.0, 0.0, 3.0, 3.0].map(|x| [x, 0.0, 0.0]));
        for asset in [&baked.asset, &baked.check()] {
            said(asset, "jump", "3.000 m");
            assert!(asset.metrics.max_error_between_frames < Some(0.001), "{:?}", asset.metrics);
            assert!(!broken(asset).contains(&"between-frames"));
        }
    }
}

#[test]
fn a_package_that_has_lost_its_jump_fails_its_check() {
    let baked = Baked::new(&jumping(true), json!({}));
    baked.edit_manifest(|manifest| manifest["clips"][0]["jumps"] = json!([]));
    assert!(baked.check().metrics.max_error_between_frames > Some(1.0));
}

#[test]
fn a_stepped_clip_changes_at_its_keys_and_not_at_the_next_frame() {
    let mut rig = Rig::default();
    let node = rig.triangle_node(None, json!({}));
    let places = [0.0, 1.0, 2.0, 2.0].map(|x| [x, 0.0, 0.0]);
    rig.clip("Hop").keys(node, "translation", &[0.0, 0.21, 0.5, 1.0], &places)["interpolation"] = "STEP".into();
    let baked = Baked::new(&rig, json!({}));
    let played = [0.205, 0.215, 0.495, 0.505].map(|time| pivot(&baked, time));
    assert_within(1e-4, &played, &[0.0, 1.0, 1.0, 2.0].map(|x| [x, 0.0, 0.0]));
    assert_near(baked.check().metrics.max_error_between_frames, 0.0);
}

#[test]
fn stop_motion_takes_the_rate_that_lands_on_its_keys() {
    let mut rig = Rig::default();
    let node = rig.triangle_node(None, json!({}));
    let (times, places): (Vec<_>, Vec<_>) = (0..=24).map(|key| (key as f32 / 24.0, [key as f32, 0.0, 0.0])).unzip();
    rig.clip("Clay").keys(node, "translation", &times, &places)["interpolation"] = "STEP".into();
    let manifest = Baked::new(&rig, json!({})).manifest;
    assert_eq!((manifest.frame_count, manifest.clips[0].jumps.len()), (49, 0));
}

#[test]
fn a_closed_loop_jumps_back_at_its_end() {
    let baked = Baked::new(&jumping(true), json!({"close-loop": ["*"]}));
    let clip = &baked.manifest.clips[0];
    assert_eq!((clip.jumps.len(), clip.jumps.last()), (2, Some(&clip.duration)));
    assert_eq!(broken(&baked.check()), ["jump"]);
}

#[test]
fn a_layout_slides_over_a_jump_and_says_by_how_much() {
    // At 30 frames a second the step comes 30% of the way through a gap. At 100 it is on a frame, which ends the slide.
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("model.glb");
    fs::write(&source, jumping(true).to_glb()).unwrap();
    for (fps, metres) in [(30, 2.1), (100, 3.0)] {
        let options = crate::harness::options(json!({"layout": "openvat", "fps": fps}));
        let output = folder.path().join(fps.to_string());
        let baked = vatforge::bake(&source, &output, &options).unwrap();
        let checked = vatforge::check(&baked.path, std::slice::from_ref(&source), &rules(json!({}))).unwrap();
        for asset in [baked, checked] {
            assert!((asset.metrics.max_error_between_frames.unwrap() - metres).abs() < 0.03, "{:?}", asset.metrics);
            said(&asset, "between-frames", "without");
        }
    }
}

#[test]
fn sockets_and_root_motion_jump_with_the_mesh() {
    let baked =
        Baked::new(&jumping(true), json!({"sockets": ["plate"], "root-motion": "extract", "root-joint": "plate"}));
    let asset = baked.check();
    assert_eq!(broken(&asset), ["jump"]);
    assert!(asset.metrics.max_error_between_frames < Some(0.001), "{asset:#?}");
}

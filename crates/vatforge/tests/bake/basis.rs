//! Basis mode.

use std::fs;

use serde_json::json;
use vatforge::{Mode, Severity};
use vatforge_gltf::Target;
use vatforge_testdata::rig::{Rig, TRIANGLE};

use crate::harness::{assert_within, contents, options, refusal};
use crate::sheet::{bake, checked, sheet, worst_errors};

#[test]
fn three_morph_targets_take_one_group_of_vectors() {
    let baked = bake(&sheet(), json!({"mode": "auto", "max-error": "1mm", "normals": "none"}));
    assert_eq!((baked.asset.mode, baked.manifest.basis.as_ref().unwrap().groups), (Some(Mode::Basis), 1));
    // Two of the 108 free points lie on a node of every wave. The others make three clusters, so with the still row there
    // are four headers, and the three groups take one texel a frame.
    assert_eq!(baked.asset.metrics.gpu_bytes, Some(16 * (4 + 106 + 61)));
    assert_eq!(baked.asset.metrics.fetches_per_vertex, Some(4));
}

#[test]
fn the_bake_reports_the_errors_that_the_formulas_and_a_check_find() {
    let baked = bake(&sheet(), json!({"mode": "basis", "max-error": "1mm"}));
    let (metres, degrees) = worst_errors(&baked);
    assert!(metres <= 1e-3 && degrees <= 1.0, "{metres} {degrees}");
    let (ours, theirs) = (&baked.asset.metrics, checked(&baked).metrics);
    assert!((ours.max_error_between_frames.unwrap() - theirs.max_error_between_frames.unwrap()).abs() < 1e-5);
    assert!((ours.max_normal_degrees.unwrap() - theirs.max_normal_degrees.unwrap()).abs() < 0.01);
}

#[test]
fn finer_limits_are_held_with_more_vectors_and_the_same_bytes_on_any_threads() {
    let keys =
        |threads| json!({"mode": "basis", "max-error": "0.01mm", "tangents": "on", "fps": 30, "threads": threads});
    let baked = bake(&sheet(), keys(1));
    assert!(worst_errors(&baked).0 <= 1e-5);
    assert!(checked(&baked).metrics.max_tangent_degrees.unwrap() <= 1.0);
    assert_eq!(contents(&baked.file("")), contents(&bake(&sheet(), keys(5)).file("")));
}

#[test]
fn a_budget_that_no_other_mode_fits_buys_the_finest_fit() {
    let baked = bake(&sheet(), json!({"budget": "8KiB"}));
    assert_eq!(baked.asset.mode, Some(Mode::Basis));
    assert!(baked.asset.metrics.gpu_bytes <= Some(8192) && worst_errors(&baked).0 < 1e-3);
    checked(&baked);
}

/// A road of 30 m, and beside it a plate that rises 0.1 m and comes back. Both are this far along X.
fn street(metres: f32) -> Rig {
    let mut rig = Rig::default();
    rig.triangle_node(None, json!({"scale": [30, 30, 30], "translation": [metres, 0, -1]}));
    let plate = rig.triangle_node(None, json!({"translation": [metres, 0, 0]}));
    let places = [0.0, 0.1, 0.0].map(|height| [metres, height, 0.0]);
    rig.clip("Lift").keys(plate, "translation", &[0.0, 0.5, 1.0], &places);
    rig
}

#[test]
fn a_budget_does_not_take_small_motion_in_a_large_scene_for_none() {
    let baked = bake(&street(0.0), json!({"mode": "basis", "budget": "1MiB"}));
    assert_within(1e-4, &baked.positions(0.5)[3..4], &[[0.0, 0.1, 0.0]]);
    assert!(checked(&baked).metrics.max_error_between_frames < Some(1e-4));
}

#[test]
fn far_from_the_origin_a_limit_below_one_step_of_float32_is_met_and_small_motion_is_kept() {
    for keys in [json!({"mode": "basis", "max-error": "0.5mm"}), json!({"position-format": "png11"})] {
        let mut rig = street(5000.0);
        rig.keys(0, "translation", &[0.0, 1.0], &[[5000.0, 0.0, -1.0], [5000.0, 0.003, -1.0]]);
        let baked = bake(&rig, keys);
        assert_within(5e-4, &baked.positions(1.0)[..1], &[[5000.0, 0.003, -1.0]]);
    }
}

#[test]
fn a_limit_on_normals_that_eight_bits_miss_is_met_by_a_fit() {
    let mut tight = options(json!({"mode": "auto"}));
    tight.limits.normal_error = Some(0.1);
    let baked = bake(&sheet(), json!({}));
    let asset = vatforge::bake(baked.folder.path().join("model.glb"), baked.file(""), &tight).unwrap();
    assert!(asset.mode == Some(Mode::Basis) && asset.metrics.max_normal_degrees <= Some(0.1));
}

#[test]
fn a_check_finds_a_manifest_that_denies_its_tangents() {
    let baked = bake(&sheet(), json!({"mode": "basis", "tangents": "on"}));
    let text = fs::read_to_string(&baked.asset.path).unwrap();
    fs::write(&baked.asset.path, text.replace(r#""tangents": true"#, r#""tangents": false"#)).unwrap();
    let found = vatforge::check(&baked.asset.path, &[], &Default::default()).unwrap().findings;
    assert!(found.iter().any(|one| one.message.contains("does not agree with the manifest")), "{found:?}");
}

#[test]
fn a_check_allows_the_degrees_that_the_bake_was_given() {
    let mut loose = options(json!({"mode": "basis"}));
    loose.limits.normal_error = Some(8.0);
    let baked = bake(&sheet(), json!({"mode": "basis"}));
    let asset = vatforge::bake(baked.folder.path().join("model.glb"), baked.file(""), &loose).unwrap();
    assert!(asset.metrics.gpu_bytes < baked.asset.metrics.gpu_bytes);
    assert!((1.0..=8.0).contains(&checked(&baked).metrics.max_normal_degrees.unwrap()));
}

#[test]
fn a_stepped_key_stays_a_jump() {
    let mut rig = Rig::default();
    rig.triangle_node(None, json!({}));
    let places = [[0.0; 3], [1.0, 0.0, 0.0], [1.0, 2.0, 0.0]];
    rig.clip("Hop").keys(0, "translation", &[0.0, 0.41, 1.0], &places)["interpolation"] = "STEP".into();
    rig.keys(0, "scale", &[0.0, 1.0], &[[1.0; 3], [2.0; 3]]);
    let baked = bake(&rig, json!({"mode": "basis"}));
    assert_within(
        2e-3,
        &[baked.positions(0.405)[1], baked.positions(0.415)[1]],
        &[[1.405, 0.0, 0.0], [2.415, 0.0, 0.0]],
    );
    checked(&baked);
}

#[test]
fn a_model_that_never_moves_has_no_vectors() {
    let mut rig = Rig::default();
    rig.triangle_node(None, json!({}));
    rig.clip("Hold").keys(0, "translation", &[0.0, 1.0], &[[0.0; 3]; 2]);
    let baked = bake(&rig, json!({"mode": "basis"}));
    assert_eq!(baked.asset.metrics.fetches_per_vertex, Some(1));
    assert_eq!(baked.positions(0.3), TRIANGLE);
}

#[test]
fn what_it_cannot_play_is_refused_with_a_remedy() {
    let mut vanishing = Rig::sliding();
    vanishing.keys(0, "scale", &[0.0, 1.0], &[[1.0; 3], [0.0; 3]]);
    let mut morphing = Rig::default();
    morphing.triangle_node(None, json!({}));
    let inwards = morphing.glb.bounded_accessor(&TRIANGLE.map(|corner| corner.map(|value| -value)), Target::Vertices);
    morphing.primitive()["targets"] = json!([{"POSITION": inwards}]);
    morphing.clip("Shrink").keys(0, "weights", &[0.0, 1.0], &[[0.0], [1.0]]);
    let cases = [
        (morphing, json!({}), "hidden at times"),
        (vanishing, json!({}), "hidden at times"),
        (sheet(), json!({"max-fetches": 4}), "in 4 fetches"),
        (sheet(), json!({"position-format": "exr16"}), "textures are exr32"),
        (sheet(), json!({"layout": "labs3-unity"}), "our own packages"),
        (sheet(), json!({"max-size": 8}), "do not fit"),
    ];
    for (rig, mut keys, cause) in cases {
        keys["mode"] = "basis".into();
        let error = refusal(&rig, keys);
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_check_finds_vectors_that_are_another_bakes() {
    let baked = bake(&sheet(), json!({"mode": "basis"}));
    fs::copy(baked.file("model_weights.exr"), baked.file("model_vectors.exr")).unwrap();
    let found = vatforge::check(&baked.asset.path, &[], &Default::default()).unwrap().findings;
    assert!(found.iter().any(|one| one.rule == "texture" && one.severity == Severity::Error), "{found:?}");
}

use std::fs;

use serde_json::{Value, json};
use vatforge::{Asset, ErrorKind, Severity};
use vatforge_gltf::Target;
use vatforge_package::Manifest;
use vatforge_testdata::rig::{Rig, TRIANGLE, turn};
use vatforge_testdata::scout;

use crate::harness::{Baked, assert_directions, assert_positions, assert_within, contents, corners, options, refusal};

const BOTH: [[u16; 4]; 3] = [[0, 1, 0, 0]; 3];
const BLENDED: [[f32; 4]; 3] = [[0.75, 0.25, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]];

fn in_bone_mode(rig: &Rig, mut keys: Value) -> Baked {
    keys["mode"] = "bone".into();
    Baked::new(rig, keys)
}

fn scout(keys: Value) -> Baked {
    Baked::from_files(&[("scout.glb", &fs::read(scout::PATH).unwrap())], keys).unwrap()
}

/// One triangle whose node goes from its rest to a value in 1 s.
fn keyed<const N: usize>(path: &str, from: [f32; N], to: [f32; N]) -> Rig {
    let mut rig = Rig::default();
    let node = rig.triangle_node(None, json!({}));
    rig.clip("Move").keys(node, path, &[0.0, 1.0], &[from, to]);
    rig
}

#[test]
fn joints_blend_by_their_weights_in_every_format_and_layout() {
    let wanted = [[0.75, 0.25, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]];
    for (keys, tolerance) in [
        (json!({}), 1e-5),
        (json!({"position-format": "png8x2", "shared-range": true, "columns": 2}), 1e-4),
        (json!({"position-format": "png16", "power-of-two": true, "max-size": 16}), 1e-4),
        (json!({"position-format": "exr16", "no-normalize": true, "normals": "packed"}), 2e-3),
        (json!({"position-format": "png8", "normals": "none"}), 2e-2),
    ] {
        let baked = in_bone_mode(&Rig::skinned(&[(BOTH, BLENDED)]), keys);
        assert_within(tolerance, &baked.positions(1.0), &wanted);
        assert!(baked.asset.metrics.max_error < Some(2.0 * f64::from(tolerance)));
    }
}

#[test]
fn the_cost_is_two_texels_a_joint_and_one_for_each_distinct_influence() {
    let baked = in_bone_mode(&Rig::skinned(&[(BOTH, BLENDED)]), json!({"position-format": "png8x2"}));
    // 31 frames and the pivots of 2 joints, in 8 bytes a texel; 3 lists of up to 2 influences, in 4.
    assert_eq!(baked.asset.metrics.gpu_bytes, Some(32 * 2 * 2 * 8 + 3 * 2 * 4));
    assert_eq!((baked.asset.metrics.joints, baked.asset.metrics.fetches_per_vertex), (Some(2), Some(22)));
}

#[test]
fn a_limb_keeps_its_length_between_frames() {
    let baked = in_bone_mode(&keyed("rotation", turn(0.0), turn(120.0)), json!({"fps": 1}));
    let sine = 0.75f32.sqrt();
    assert_positions(&baked.positions(0.5), &[[0.0; 3], [0.5, sine, 0.0], [-sine, 0.5, 0.0]]);
    // The second corner passes through the top of its circle, which neither frame reaches.
    assert!(baked.manifest.clips[0].bounds.min[0] <= -1.0 && baked.manifest.bounds.max[1] >= 1.0);
}

#[test]
fn even_scale_is_free_and_uneven_scale_takes_two_more_texels() {
    let even = in_bone_mode(&keyed("scale", [1.0; 3], [3.0; 3]), json!({}));
    assert_positions(&even.positions(1.0), &[[0.0; 3], [3.0, 0.0, 0.0], [0.0, 3.0, 0.0]]);
    let mut rig = keyed("scale", [1.0; 3], [2.0, 1.0, 1.0]);
    rig.attribute("NORMAL", &[[0.6f32, 0.0, 0.8]; 3]);
    let uneven = in_bone_mode(&rig, json!({}));
    assert_positions(&uneven.positions(1.0), &[[0.0; 3], [2.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    assert_directions(&uneven.normals(1.0), &[[0.3512, 0.0, 0.9363]; 3]);
    assert_eq!([even, uneven].map(|baked| baked.manifest.bones.unwrap().texels_per_joint), [2, 4]);
}

#[test]
fn shear_from_a_stretched_parent_is_kept() {
    let mut rig = Rig::default();
    let parent = rig.glb.node(None, json!({"scale": [2, 1, 1]}));
    let node = rig.triangle_node(Some(parent), json!({}));
    rig.clip("Turn").keys(node, "rotation", &[0.0, 1.0], &[turn(0.0), turn(45.0)]);
    let half = 0.5f32.sqrt();
    let wanted = [[0.0; 3], [2.0 * half, half, 0.0], [-2.0 * half, half, 0.0]];
    assert_positions(&in_bone_mode(&rig, json!({})).positions(1.0), &wanted);
}

#[test]
fn a_part_may_vanish_or_be_mirrored() {
    let vanished = in_bone_mode(&keyed("scale", [1.0; 3], [0.0; 3]), json!({"position-format": "png8x2"}));
    assert_positions(&vanished.positions(1.0), &[[0.0; 3]; 3]);
    assert!(vanished.asset.metrics.max_normal_degrees < Some(0.1));
    let mut rig = Rig::sliding();
    rig.glb.json["nodes"][0]["scale"] = json!([1, 1, -1]);
    let mirrored = in_bone_mode(&rig, json!({}));
    assert_positions(&mirrored.positions(1.0), &[[2.0, 0.0, 0.0], [2.0, 1.0, 0.0], [3.0, 0.0, 0.0]]);
    assert_directions(&mirrored.normals(1.0), &[[0.0, 0.0, -1.0]; 3]);
}

#[test]
fn a_rest_pose_that_is_not_the_bind_pose_changes_nothing() {
    let mut rig = Rig::skinned(&[(BOTH, [[0.5, 0.5, 0.0, 0.0]; 3])]);
    rig.glb.json["nodes"][1]["rotation"] = json!(turn(90.0));
    let wanted = [[0.5, 0.5, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    assert_positions(&in_bone_mode(&rig, json!({})).positions(1.0), &wanted);
}

#[test]
fn dropped_influences_are_reported_with_their_cost() {
    let rig = Rig::skinned(&[(BOTH, BLENDED)]);
    let baked = in_bone_mode(&rig, json!({"influences": 1, "position-format": "auto"}));
    assert_within(2e-3, &baked.positions(1.0)[..1], &[[1.0, 0.0, 0.0]]);
    assert!((baked.asset.metrics.max_error.unwrap() - 0.125f64.sqrt()).abs() < 2e-3);
    assert_eq!(baked.finding("influences-dropped").unwrap().count, 1);
    assert_eq!(baked.finding("position-error").unwrap().severity, Severity::Warning);
    assert_ne!(baked.asset.textures[0].format, "exr32");
    let limited = in_bone_mode(&rig, json!({"influences": 1, "max-error": "1cm"}));
    assert_eq!(limited.finding("position-error").unwrap().severity, Severity::Error);
}

#[test]
fn a_morph_rules_bone_mode_out_only_when_it_moves() {
    let mut rig = Rig::sliding();
    rig.primitive()["targets"] =
        json!([{"POSITION": rig.glb.bounded_accessor(&[[0.0, 0.0, 2.0]; 3], Target::Vertices)}]);
    rig.glb.json["nodes"][0]["weights"] = json!([0.5]);
    rig.clip("Puff").keys(0, "weights", &[0.0, 1.0], &[[0.0], [1.0]]);
    let error = refusal(&rig, json!({"mode": "bone"}));
    assert!(error.kind() == ErrorKind::Options && error.cause().contains("Puff") && error.cause().contains("plate"));
    assert_positions(
        &in_bone_mode(&rig, json!({"clips": [{"name": "Slide"}]})).positions(1.0)[..1],
        &[[2.0, 0.0, 1.0]],
    );
    let auto = Baked::new(&rig, json!({"mode": "auto"}));
    assert!(auto.manifest.bones.is_none() && auto.finding("bone-refused").unwrap().message.contains("Puff"));
}

#[test]
fn normals_of_bending_faces_need_leave_to_be_skinned() {
    let mut rig = Rig::skinned(&[(BOTH, BLENDED)]);
    rig.primitive()["attributes"].as_object_mut().unwrap().remove("NORMAL");
    rig.clip("Lift").keys(1, "translation", &[0.0, 1.0], &[[0.0; 3], [0.0, 0.0, 4.0 / 3.0]]);
    assert!(refusal(&rig, json!({"mode": "bone"})).remedy().contains("--skin-normals"));
    assert!(in_bone_mode(&rig, json!({"normals": "none"})).finding("skinned-normals").is_none());
    let baked = in_bone_mode(&rig, json!({"skin-normals": true}));
    assert_directions(&corners(&baked.posed("Lift", 1.0), |vertices| &vertices.normals), &[[0.0, 0.0, 1.0]; 3]);
    // The lifted face's normal is (1/3, -1, 1).
    assert!((baked.asset.metrics.max_normal_degrees.unwrap() - 46.51).abs() < 0.01);
    assert!(baked.finding("skinned-normals").is_some());
    assert_positions(&baked.positions(0.0), &TRIANGLE);
}

#[test]
fn flags_that_would_do_nothing_are_refused() {
    for (keys, flag) in [
        (json!({"influences": 2}), "--influences"),
        (json!({"mode": "bone", "influences": 3}), "--influences"),
        (json!({"mode": "soft", "skin-normals": true}), "--skin-normals"),
        (json!({"fps": 30, "max-fps": 60}), "--max-fps"),
        (json!({"fps": "auto", "max-fps": 0}), "--max-fps"),
    ] {
        assert!(refusal(&Rig::sliding(), keys).cause().contains(flag), "{flag}");
    }
}

#[test]
fn the_scout_plays_as_its_soft_bake_does_whatever_the_threads() {
    let clips = json!([{"name": "Stride"}]);
    let soft = scout(json!({"clips": clips, "position-format": "exr32"}));
    let [bone, again] = [1, 3].map(|threads| scout(json!({"clips": clips, "mode": "bone", "threads": threads})));
    assert!(contents(&bone.file("")) == contents(&again.file("")));
    let claimed = bone.asset.metrics.max_error.unwrap() as f32;
    for time in [0.0, 0.4, 1.0] {
        assert_within(claimed + 1e-6, &bone.positions(time), &soft.positions(time));
        assert_directions(&bone.normals(time), &soft.normals(time));
    }
}

fn checked(baked: &Baked) -> Asset {
    vatforge::check(&baked.asset.path, &[baked.folder.path().to_owned()], &Default::default()).unwrap()
}

fn errors(asset: &Asset) -> Vec<&str> {
    let errors = asset.findings.iter().filter(|finding| finding.severity == Severity::Error);
    errors.map(|finding| finding.rule.id()).collect()
}

#[test]
fn check_finds_in_the_files_what_the_bake_measured() {
    let mut unbound = Rig::skinned(&[(BOTH, BLENDED)]);
    unbound.glb.json["nodes"][1]["rotation"] = json!(turn(90.0));
    let mut flat = Rig::skinned(&[(BOTH, BLENDED)]);
    flat.primitive()["attributes"].as_object_mut().unwrap().remove("NORMAL");
    flat.clip("Lift").keys(1, "translation", &[0.0, 1.0], &[[0.0; 3], [0.0, 0.0, 1.0]]);
    let walk = json!([{"name": "Walk"}]);
    for baked in [
        in_bone_mode(&unbound, json!({"position-format": "png8x2"})),
        in_bone_mode(&flat, json!({"skin-normals": true})),
        in_bone_mode(&keyed("scale", [1.0; 3], [0.0; 3]), json!({"position-format": "png16"})),
        scout(json!({"mode": "bone", "clips": walk, "fps": 4, "lods": [0.5]})),
        scout(json!({"mode": "bone", "clips": walk, "fps": "auto", "max-error": "1%"})),
    ] {
        let (found, claimed) = (checked(&baked), &baked.asset.metrics);
        assert!(errors(&found).is_empty(), "{:?}", found.findings);
        assert!((found.metrics.max_error.unwrap() - claimed.max_error.unwrap()).abs() < 1e-6);
        assert!((found.metrics.max_normal_degrees.unwrap() - claimed.max_normal_degrees.unwrap()).abs() < 0.01);
        let between = claimed.max_error_between_frames.unwrap_or(f64::INFINITY);
        assert!(found.metrics.max_error_between_frames.unwrap() <= between + 1e-6);
    }
}

#[test]
fn check_finds_wrong_and_missing_influences() {
    let baked = in_bone_mode(&Rig::skinned(&[(BOTH, BLENDED)]), json!({}));
    let mut swapped = Rig::skinned(&[(BOTH, BLENDED)]);
    swapped.attribute("WEIGHTS_0", &[[0.25, 0.75, 0.0, 0.0], BLENDED[1], BLENDED[2]]);
    let file = "model_influences.png";
    fs::copy(in_bone_mode(&swapped, json!({})).file(file), baked.file(file)).unwrap();
    assert!(errors(&checked(&baked)).contains(&"position-error"));
    fs::remove_file(baked.file(file)).unwrap();
    assert!(errors(&checked(&baked)).contains(&"texture"));
}

#[test]
fn a_check_after_the_bake_keeps_its_clash_of_limits() {
    let folder = Baked::new(&keyed("rotation", turn(0.0), turn(90.0)), json!({})).folder;
    let (source, options) = (folder.path().join("model.glb"), options(json!({"budget": "60B", "max-error": "1mm"})));
    let asset = vatforge::bake_and_check(source, folder.path(), &options, &Default::default()).unwrap();
    assert!(asset.metrics.gpu_bytes <= Some(60) && errors(&asset).contains(&"budget"));
}

#[test]
fn a_manifest_that_misdescribes_its_bones_is_refused() {
    let baked = in_bone_mode(&Rig::sliding(), json!({}));
    for (pointer, value) in [
        ("/bones", json!(null)),
        ("/mode", json!("soft")),
        ("/bones/joints", json!(2)),
        ("/bones/texelsPerJoint", json!(0)),
        ("/bones/influences", json!(2)),
        ("/bones/layout/height", json!(31)),
    ] {
        let mut manifest = serde_json::to_value(&baked.manifest).unwrap();
        *manifest.pointer_mut(pointer).unwrap() = value;
        assert!(Manifest::parse(manifest.to_string().as_bytes()).is_err(), "{pointer}");
    }
}

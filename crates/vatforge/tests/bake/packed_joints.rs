//! The joint format exr15, and what it leaves out.

use std::fs;

use serde_json::{Value, json};
use vatforge::Severity;
use vatforge_package::texture::ImageReader;
use vatforge_package::{Manifest, StaticMesh};
use vatforge_testdata::rig::{Rig, turn};

use crate::harness::{Baked, assert_directions, assert_within, corners, options, refusal};

fn packed(rig: &Rig, mut keys: Value) -> Baked {
    (keys["mode"], keys["position-format"]) = ("bone".into(), "exr15".into());
    let baked = Baked::new(rig, keys);
    let found = vatforge::check(&baked.asset.path, &[baked.folder.path().to_owned()], &Default::default()).unwrap();
    assert!(found.findings.iter().all(|finding| finding.severity < Severity::Error), "{:?}", found.findings);
    assert!((found.metrics.max_error.unwrap() - baked.asset.metrics.max_error.unwrap()).abs() < 1e-6);
    baked
}

fn joints(baked: &Baked) -> u32 {
    baked.manifest.bones.as_ref().unwrap().joints
}

/// The bits of each corner's position and normal.
fn bits(mesh: &StaticMesh) -> Vec<[[u32; 3]; 2]> {
    let both = corners(mesh, |all| &all.positions).into_iter().zip(corners(mesh, |all| &all.normals));
    both.map(|(position, normal)| [position, normal].map(|vector| vector.map(f32::to_bits))).collect()
}

/// A plate that slides, and then five houses that stand in odd places, the last with keys that hold it there.
fn street() -> Rig {
    let mut rig = Rig::sliding();
    let place = |house: f32| [31.7 * house, 0.1, -7.3 / house];
    for house in [1.0, 2.0, 3.0, 4.0, 5.0] {
        rig.triangle_node(None, json!({"translation": place(house), "rotation": turn(17.0 * house)}));
        rig.attribute("NORMAL", &[[0.36f32, 0.48, 0.8], [0.28, 0.0, 0.96], [0.6, -0.64, 0.48]]);
    }
    rig.keys(5, "translation", &[0.0, 1.0], &[place(5.0); 2]);
    rig
}

#[test]
fn the_file_holds_the_words_that_the_format_defines() {
    let baked = packed(&Rig::sliding(), json!({"fps": 2}));
    let mut image = ImageReader::open(&baked.file("model_joints.exr")).unwrap();
    assert_eq!((image.info.width, image.info.height), (1, 4));
    // The plate is none, half and all of the way along its range, at the largest scale, and is not turned.
    for (frame, along) in [0, 16383, 32766].into_iter().enumerate() {
        let mut channels = vec![Vec::new(); 4];
        image.append_row(frame, &mut channels).unwrap();
        let words = channels.iter().map(|channel| channel[0].to_bits() - 0x0080_0000);
        let levels: Vec<_> = words.map(|word| (word >> 15, word & 32767)).collect();
        assert_eq!(levels, [(along, 16383), (0, 16383), (0, 16383), (32766, 32766)]);
    }
}

#[test]
fn an_influence_takes_four_fetches_and_a_joint_sixteen_bytes() {
    let weights = [[0.75, 0.25, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]];
    let baked = packed(&Rig::skinned(&[([[0, 1, 0, 0]; 3], weights)]), json!({"columns": 2, "power-of-two": true}));
    assert_within(1e-4, &baked.positions(1.0), &[[0.75, 0.25, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]]);
    // 31 frames and the pivots of 2 joints; 3 lists of up to 2 influences, in blocks of 2 by 2 texels.
    assert_eq!(baked.asset.metrics.gpu_bytes, Some(32 * 2 * 16 + 4 * 2 * 4));
    assert_eq!(baked.asset.metrics.fetches_per_vertex, Some(8));
}

#[test]
fn shear_takes_a_second_texel() {
    let mut rig = Rig::default();
    let parent = rig.glb.node(None, json!({"scale": [2, 1, 1]}));
    let node = rig.triangle_node(Some(parent), json!({}));
    rig.attribute("NORMAL", &[[1f32, 0.0, 0.0]; 3]);
    rig.clip("Turn").keys(node, "rotation", &[0.0, 1.0], &[turn(0.0), turn(45.0)]);
    let (baked, half) = (packed(&rig, json!({})), 0.5f32.sqrt());
    assert_within(3e-4, &baked.positions(1.0), &[[0.0; 3], [2.0 * half, half, 0.0], [-2.0 * half, half, 0.0]]);
    assert_directions(&baked.normals(1.0), &[[0.2f32.sqrt(), 0.8f32.sqrt(), 0.0]; 3]);
    assert_eq!(baked.asset.metrics.fetches_per_vertex, Some(6));
}

#[test]
fn what_never_moves_has_no_joint_and_plays_bit_for_bit() {
    let baked = packed(&street(), json!({"fps": 4}));
    assert_eq!((joints(&baked), baked.manifest.layout.points), (1, 2));
    let houses = &bits(&baked.mesh())[3..];
    for time in [0.0, 0.25, 0.37, 1.0] {
        assert_eq!(&bits(&baked.posed("Slide", time))[3..], houses);
        assert_within(1e-4, &baked.positions(time)[..1], &[[2.0 * time as f32, 0.0, 0.0]]);
    }
    let named = Baked::new(&street(), json!({"mode": "bone", "position-format": "png8x2"}));
    assert_eq!((joints(&named), named.manifest.layout.points), (6, 6));
}

#[test]
fn a_model_may_be_still_all_over_and_in_parts() {
    let mut rig = street();
    rig.glb.json["nodes"][2]["name"] = "shed".into();
    let baked = packed(&rig, json!({"exclude": ["plate"], "parts": ["shed"], "sockets": ["shed"]}));
    assert_eq!((baked.manifest.sections.len(), baked.manifest.layout.points), (2, 2));
    assert_eq!(bits(&baked.posed("Slide", 0.61)), bits(&baked.mesh()));
}

#[test]
fn a_still_joint_is_stored_for_the_vertices_that_blend_it_with_a_moving_one() {
    let weights = [[0.75, 0.25, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]];
    let mut rig = Rig::skinned(&[([[0, 1, 0, 0]; 3], weights)]);
    rig.clip("Lift").keys(1, "translation", &[0.0, 1.0], &[[0.0; 3], [0.0, 0.0, 4.0]]);
    let baked = packed(&rig, json!({"clips": [{"name": "Lift"}]}));
    assert_within(1e-4, &baked.positions(1.0), &[[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 4.0]]);
    assert_eq!((joints(&baked), bits(&baked.posed("Lift", 0.71))[1]), (2, bits(&baked.mesh())[1]));
}

#[test]
fn a_joint_that_moves_only_between_the_usual_frames_is_not_still() {
    let mut rig = Rig::sliding();
    let node = rig.triangle_node(None, json!({}));
    rig.keys(node, "translation", &[0.5, 0.5 + 1.0 / 60.0, 0.5 + 1.0 / 30.0], &[[0.0; 3], [0.0, 0.0, 1.0], [0.0; 3]]);
    assert_within(1e-3, &packed(&rig, json!({})).positions(0.5 + 1.0 / 60.0)[3..4], &[[0.0, 0.0, 1.0]]);
}

#[test]
fn parts_that_one_node_carries_share_a_joint() {
    let mut rig = Rig::sliding();
    rig.triangle_node(Some(0), json!({"translation": [0, 0, 3], "rotation": turn(90.0)}));
    rig.keys(0, "rotation", &[0.0, 1.0], &[turn(0.0), turn(90.0)]);
    let baked = packed(&rig, json!({}));
    assert_eq!(joints(&baked), 1);
    assert_within(3e-4, &baked.positions(1.0)[3..], &[[2.0, 0.0, 3.0], [1.0, 0.0, 3.0], [2.0, -1.0, 3.0]]);
}

#[test]
fn still_pieces_are_written_for_labs_too() {
    let baked = packed(&street(), json!({"fps": 4}));
    let (export, pose) = (baked.folder.path().join("labs"), baked.folder.path().join("labs.glb"));
    let keys = json!({"layout": "labs3-unreal", "position-format": "exr32", "mesh-format": "glb"});
    vatforge::convert(&baked.asset.path, &export, &options(keys)).unwrap();
    let mut at_half = vatforge::SampleOptions::default();
    at_half.time = 0.5;
    vatforge::sample(&export, &pose, &at_half).unwrap();
    let played = corners(&crate::harness::read_mesh(&pose), |all| &all.positions);
    assert_within(1e-3, &played[..1], &[[1.0, 0.0, 0.0]]);
    assert_within(1e-3, &played[3..], &corners(&baked.mesh(), |all| &all.positions)[3..]);
}

#[test]
fn it_is_the_first_choice_for_every_target_until_the_limit_needs_another_bit() {
    let mut speck = Rig::sliding();
    speck.glb.json["nodes"][0]["scale"] = json!([0.01, 0.01, 0.01]);
    let format = |keys: Value| {
        let baked = Baked::from_files(&[("model.glb", &speck.to_glb())], keys).unwrap();
        baked.asset.textures[0].format.clone()
    };
    for target in [Value::Null, "unreal".into(), "unity".into(), "godot".into(), "web".into(), "bevy".into()] {
        assert_eq!(format(json!({"mode": "bone", "target": target, "max-error": "1mm"})), "exr15");
    }
    // The plate is at sevenths of 2 m. Those are up to 3/7 of a level off, which is 26 µm in 15 bits and 13 µm in 16.
    assert_eq!(format(json!({"mode": "bone", "fps": 7, "max-error": "28um"})), "exr15");
    assert_eq!(format(json!({"mode": "bone", "fps": 7, "max-error": "24um"})), "png8x2");
}

#[test]
fn it_is_refused_outside_bone_mode() {
    for (mut keys, reason) in [
        (json!({}), "bone mode only"),
        (json!({"mode": "soft"}), "bone mode only"),
        (json!({"mode": "sprite"}), "sprite mode"),
        (json!({"mode": "bone", "layout": "labs3-unity"}), "cannot unpack"),
        (json!({"mode": "bone", "no-normalize": true}), "from 0 to 1"),
    ] {
        keys["position-format"] = "exr15".into();
        let error = refusal(&Rig::sliding(), keys);
        assert!(error.cause().contains(reason), "{error}");
    }
    let mut morphed = Rig::sliding();
    let lift = morphed.glb.bounded_accessor(&[[0.0, 0.0, 2.0]; 3], vatforge_gltf::Target::Vertices);
    morphed.primitive()["targets"] = json!([{"POSITION": lift}]);
    morphed.keys(0, "weights", &[0.0, 1.0], &[[0.0], [1.0]]);
    let error = refusal(&morphed, json!({"mode": "auto", "position-format": "exr15"}));
    assert!(error.cause().contains("morph target"), "{error}");
}

#[test]
fn a_manifest_must_count_its_texels_as_its_format_does() {
    let baked = packed(&Rig::sliding(), json!({}));
    let text = fs::read_to_string(&baked.asset.path).unwrap();
    let error = Manifest::parse(text.replace("exr15", "exr32").as_bytes()).unwrap_err();
    assert!(error.cause().contains("texelsPerJoint"), "{error}");
}

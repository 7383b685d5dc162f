use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec3;
use serde_json::json;
use vatforge::{CheckOptions, Severity};
use vatforge_package::texture::TextureReader;
use vatforge_testdata::rig::{Rig, turn};

use super::{Baked, assert_near, refusal};

/// An arm that travels 2 m along Z and makes a quarter turn about Z. Its socket is at the triangle's second corner.
fn arm() -> Rig {
    let mut rig = Rig::default();
    let arm = rig.triangle_node(None, json!({"name": "arm"}));
    rig.glb.node(Some(arm), json!({"name": "mixamorig:Hand", "translation": [1, 0, 0], "scale": [2, 2, 2]}));
    rig.clip("Swing").keys(arm, "rotation", &[0.0, 1.0], &[turn(0.0), turn(90.0)]);
    rig.keys(arm, "translation", &[0.0, 1.0], &[[0.0; 3], [0.0, 0.0, 2.0]]);
    rig
}

#[test]
fn a_socket_stays_on_the_mesh_between_frames_and_under_root_motion() {
    for (mode, motion) in [("soft", "keep"), ("soft", "extract"), ("bone", "keep"), ("bone", "extract")] {
        let baked = Baked::new(&arm(), json!({"sockets": ["Hand"], "fps": 2, "root-motion": motion, "mode": mode}));
        let socket = &baked.manifest.sockets[0];
        for time in [0.0, 0.2, 0.75, 1.0] {
            assert_near(socket.matrix(baked.clip(), time).translation, baked.in_place(time)[1]);
        }
        let at_end = baked.clip().root_motion(1.0) * socket.matrix(baked.clip(), 1.0);
        assert_near(at_end.transform_point3(Vec3::X), [0.0, 2.0, 2.0]);
    }
}

#[test]
fn the_texture_has_the_manifests_frames_however_it_is_laid_out() {
    for max_size in [8192, 8] {
        let baked = Baked::new(&arm(), json!({"sockets": ["arm", "Hand", "arm"], "fps": 4, "max-size": max_size}));
        let stored = baked.manifest.socket_texture.as_ref().unwrap();
        assert_eq!(stored.layout.points, 8);
        let file = baked.file("model_sockets.exr");
        let mut reader = TextureReader::open(&[file], stored.texture.format, 4, stored.layout).unwrap();
        let channels = reader.frame(4).unwrap();
        let expected = [[0.0, 1.0, 2.0, 1.0], [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2], [1.0; 4]];
        for (part, texel) in expected.iter().enumerate() {
            assert!((0..4).all(|channel| (channels[channel][4 + part] - texel[channel]).abs() < 1e-6), "part {part}");
        }
    }
}

/// A rig that is scaled by `unit`, whose hand is 1 m along X, and swells to three times its size.
fn scaled_rig(unit: f32) -> Rig {
    let mut rig = Rig::default();
    let armature = rig.glb.node(None, json!({"scale": [unit, unit, unit]}));
    let hand = json!({"name": "Hand", "translation": [1.0 / unit, 0, 0]});
    let hand = rig.mesh_node(Some(armature), hand, &[[0.0; 3], [0.5 / unit, 0.0, 0.0], [0.0, 0.5 / unit, 0.0]]);
    rig.clip("Swell").keys(hand, "scale", &[0.0, 1.0], &[[1.0; 3], [3.0; 3]]);
    rig.keys(hand, "rotation", &[0.0, 1.0], &[turn(0.0), turn(90.0)]);
    rig
}

fn passes_check(baked: &Baked) -> bool {
    let source = baked.folder.path().join("model.glb");
    let checked = vatforge::check(&baked.asset.path, &[source], &CheckOptions::default()).unwrap();
    checked.findings.iter().all(|finding| finding.severity < Severity::Error)
}

#[test]
fn a_prop_has_its_own_size_on_a_scaled_rig_and_follows_animated_scale() {
    for (unit, mode) in [(0.01, "soft"), (0.01, "bone"), (100.0, "soft"), (100.0, "bone"), (-1.0, "soft")] {
        let baked = Baked::new(&scaled_rig(unit), json!({"sockets": ["Hand"], "mode": mode}));
        let length = |time| baked.manifest.sockets[0].matrix(baked.clip(), time).transform_vector3(Vec3::X).length();
        assert_near([0.0, 0.5, 1.0].map(length), [1.0, 2.0, 3.0]);
        assert_near(baked.manifest.sockets[0].matrix(baked.clip(), 1.0).translation, Vec3::X);
        assert!(passes_check(&baked), "{unit} {mode}");
    }
}

#[test]
fn a_socket_that_kept_its_rigs_scale_passes_a_check_only_if_it_says_so() {
    let baked = Baked::new(&scaled_rig(0.01), json!({"sockets": ["Hand"]}));
    let mut manifest = baked.manifest.clone();
    manifest.sockets[0].frames.iter_mut().flat_map(|frame| &mut frame[7..]).for_each(|scale| *scale *= 0.01);
    for (rest_scale, passes) in [(None, true), (Some([0.01; 3]), false), (Some([1.0; 3]), false)] {
        manifest.sockets[0].rest_scale = rest_scale;
        std::fs::write(&baked.asset.path, json!(manifest).to_string()).unwrap();
        assert_eq!(passes_check(&baked), passes, "{rest_scale:?}");
    }
}

#[test]
fn a_name_must_mean_one_node() {
    let mut rig = arm();
    assert!(refusal(&rig, json!({"sockets": ["hnad"]})).contains("matches no node"));
    rig.glb.node(None, json!({"name": "other:Hand"}));
    assert!(refusal(&rig, json!({"sockets": ["Hand"]})).contains("matches 2 nodes"));
    let baked = Baked::new(&rig, json!({"sockets": ["node1"]}));
    assert_eq!(baked.manifest.sockets[0].frames[0][0], 1.0);
}

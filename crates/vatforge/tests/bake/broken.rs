use std::fs;
use std::ops::ControlFlow;

use serde_json::{Value, json};
use vatforge::{BakeOptions, ErrorKind};
use vatforge_testdata::rig::Rig;

use crate::harness::{Baked, contents, options, refusal};
use crate::reading::unpacked;

fn skinned() -> Rig {
    Rig::skinned(&[([[0, 1, 0, 0]; 3], [[0.5, 0.5, 0.0, 0.0]; 3])])
}

#[track_caller]
fn assert_refused(bytes: &[u8], words: &str) {
    let error = Baked::from_files(&[("bad.glb", bytes)], json!({})).err().expect(words);
    assert!(error.to_string().contains(words) && error.file().unwrap().ends_with("bad.glb"), "{error}");
}

#[track_caller]
fn assert_edit_refused(edit: impl FnOnce(&mut Value), words: &str) {
    let mut rig = skinned();
    edit(&mut rig.glb.json);
    assert_refused(&rig.to_glb(), words);
}

#[test]
fn what_stands_in_for_a_model_is_named() {
    assert_refused(b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull");
    assert_refused(b"", "empty");
    assert_refused(b"<!DOCTYPE html><html>", "web page");
    assert_refused(br#"{"asset": {"version": "1.0"}, "nodes": {}}"#, "glTF version \"1.0\"");
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    let whole = skinned().to_glb();
    (4..whole.len()).step_by(23).for_each(|length| assert_refused(&whole[..length], "truncated"));
}

#[test]
fn a_side_file_must_be_there_whole_and_relative() {
    let naming = |uri: &str| unpacked(&skinned(), uri).0.to_string().into_bytes();
    assert_refused(&naming("gone.bin"), "side file \"gone.bin\": the file does not exist");
    assert_refused(&naming("."), "not a regular file");
    for uri in ["/a.bin", "C:\\a.bin", "file:a.bin"] {
        assert_refused(&naming(uri), "not a relative path");
    }
    let short = Baked::from_files(&[("a.gltf", &naming("a.bin")), ("a.bin", &[0; 8])], json!({})).err().unwrap();
    assert!(short.cause().contains("truncated") && short.place() == Some("buffers[0]"), "{short}");
}

#[test]
fn a_cycle_of_any_length_is_refused() {
    assert_edit_refused(|json| json["nodes"][0]["children"] = json!([0]), "its own ancestor");
    let ring = |json: &mut Value| (0..3).for_each(|node| json["nodes"][node]["children"] = json!([(node + 1) % 3]));
    assert_edit_refused(ring, "its own ancestor");
}

#[test]
fn a_reference_past_the_end_of_a_list_is_refused() {
    assert_edit_refused(|json| json["skins"][0]["joints"] = json!([0]), "weighted to joint 1, but skins[0] has 1");
    for pointer in [
        "/scene",
        "/scenes/0/nodes/0",
        "/nodes/2/mesh",
        "/nodes/2/skin",
        "/skins/0/joints/1",
        "/meshes/0/primitives/0/attributes/NORMAL",
        "/accessors/0/bufferView",
        "/bufferViews/0/buffer",
        "/animations/0/channels/0/sampler",
        "/animations/0/channels/0/target/node",
        "/animations/0/samplers/0/output",
    ] {
        assert_edit_refused(|json| *json.pointer_mut(pointer).unwrap() = 77.into(), "77");
    }
    let mut rig = skinned();
    rig.indices(&[0, 1, 3]);
    assert_refused(&rig.to_glb(), "index");
}

#[test]
fn counts_are_checked_before_anything_is_allocated() {
    assert_edit_refused(|json| json["accessors"][0]["count"] = 1000.into(), "runs past the end");
    for accessor in 0..skinned().glb.json["accessors"].as_array().unwrap().len() {
        let claim = |json: &mut Value| {
            json["accessors"][accessor].as_object_mut().unwrap().remove("bufferView");
            json["accessors"][accessor]["count"] = 4_000_000_000u64.into();
        };
        // The mesh's four accessors come first; keys have no vertex count to be held against.
        assert_edit_refused(claim, if accessor < 4 { "4000000000" } else { "too large" });
    }
}

#[test]
fn numbers_that_cannot_be_baked_are_refused() {
    let with_keys = |times: &[f32], x: f32| {
        let mut rig = skinned();
        rig.clip("Bad").keys(0, "translation", times, &[[0.0; 3], [x, 0.0, 0.0]]);
        rig.to_glb()
    };
    assert_refused(&with_keys(&[0.0, 1e9], 1.0), "\"Bad\", lasts 1000000000 s");
    assert_refused(&with_keys(&[1.0, 0.5], 1.0), "key times must increase");
    assert_refused(&with_keys(&[0.0, 0.5, 1.0], 1.0), "3 keys need 9 output numbers");
    assert_refused(&with_keys(&[0.0, 1.0], f32::NAN), "not a finite number");
    assert_refused(&with_keys(&[0.0, 1.0], 1e30), "too large");
}

#[test]
fn an_unknown_extension_is_refused_only_when_required() {
    assert_edit_refused(|json| json["extensionsRequired"] = json!(["ACME_warp"]), "ACME_warp");
    let mut rig = skinned();
    rig.glb.json["extensionsUsed"] = json!(["ACME_warp"]);
    assert!(Baked::new(&rig, json!({})).finding("dropped-extension").unwrap().message.contains("ACME_warp"));
}

#[test]
fn a_bake_that_cannot_fit_says_what_would() {
    // A frame is 3 texels, so an image of 8 x 8 holds 16.
    let error = refusal(&Rig::sliding(), json!({"max-size": 8}));
    assert_eq!(error.remedy(), "use --fps 15, or --max-size 16");
    assert_eq!(Baked::new(&Rig::sliding(), json!({"max-size": 8, "fps": 15})).manifest.layout.frames_per_row, 2);
}

#[test]
fn a_failed_bake_leaves_the_earlier_package_whole() {
    let baked = Baked::new(&Rig::sliding(), json!({}));
    let (source, output) = (baked.folder.path().join("model.glb"), baked.file(""));
    let before = contents(&output);
    let mut cancelled = options(json!({"fps": 10}));
    cancelled.monitor = vatforge::Monitor::new(|progress| match progress.stage {
        "writing" => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    assert_eq!(vatforge::bake(&source, &output, &cancelled).unwrap_err().kind(), ErrorKind::Cancelled);
    fs::write(&source, b"glTF").unwrap();
    assert_eq!(vatforge::bake(&source, &output, &BakeOptions::default()).unwrap_err().kind(), ErrorKind::Input);
    assert_eq!(contents(&output), before);
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("a_mesh.glb");
    fs::write(&source, skinned().to_glb()).unwrap();
    let before = contents(folder.path());
    let error = vatforge::bake(&source, folder.path().join("."), &options(json!({"name": "a"}))).unwrap_err();
    assert_eq!((error.kind(), contents(folder.path())), (ErrorKind::Write, before));
}

#[test]
fn a_file_of_another_kind_is_called_what_it_is_whatever_its_name() {
    let said = |name: &str, bytes: &[u8]| Baked::from_files(&[(name, bytes)], json!({})).err().unwrap().to_string();
    assert!(said("hero.blend", b"\x1F\x8B packed").contains("a Blender file"));
    assert!(said("hero.glb", b"PK\x03\x04 and more").contains("an archive"));
    assert!(said("hero.vrm", b"\x89PNG and more").contains("an image"));
    let unknown = said("notes.txt", b"hello");
    assert!(unknown.contains("not a model that vatforge reads") && unknown.contains(".fbx"), "{unknown}");
}

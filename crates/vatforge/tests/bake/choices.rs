use serde_json::{Value, json};
use vatforge::{BakeOptions, ErrorKind};
use vatforge_testdata::rig::{Rig, TRIANGLE};

use crate::harness::{Baked, assert_positions, refusal};

#[test]
fn a_clip_is_chosen_by_name_then_index_then_glob() {
    let mut rig = Rig::sliding();
    for name in ["0", "Run*", "Run fast"] {
        rig.clip(name).keys(0, "scale", &[0.0], &[[1.0; 3]]);
    }
    let chosen = |names: &[&str]| {
        let clips: Vec<Value> = names.iter().map(|name| json!({"name": name})).collect();
        let baked = Baked::new(&rig, json!({"clips": clips}));
        baked.manifest.clips.iter().map(|clip| clip.source.animation.unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(chosen(&["0"]), [1]);
    assert_eq!(chosen(&["3", "Slide"]), [3, 0]);
    assert_eq!(chosen(&["Run*"]), [2]);
    assert_eq!(chosen(&["R*", "Run fast"]), [2, 3]);
    assert!(refusal(&rig, json!({"clips": [{"name": "Jump"}]})).remedy().contains("\"Run fast\""));
}

#[test]
fn a_file_without_clips_needs_the_rest_pose() {
    let mut rig = Rig::default();
    rig.triangle_node(None, json!({}));
    assert!(refusal(&rig, json!({})).remedy().contains("--rest-pose"));
    let baked = Baked::new(&rig, json!({"rest-pose": true}));
    assert_eq!((baked.manifest.frame_count, baked.manifest.clips[0].source.animation), (1, None));
    assert_positions(&baked.positions(3.0), &TRIANGLE);
}

#[test]
fn scale_multiplies_the_mesh_and_its_motion() {
    assert_positions(&Baked::new(&Rig::sliding(), json!({"scale": 0.5})).positions(1.0)[1..2], &[[1.5, 0.0, 0.0]]);
}

#[test]
fn exclude_beats_include_and_inspect_says_why() {
    let mut rig = Rig::sliding();
    rig.triangle_node(None, json!({"name": "plate.far"}));
    rig.triangle_node(None, json!({"name": "plate.off", "extras": {"vat": false}}));
    rig.triangle_node(None, json!({"name": "hat"}));
    let keys = json!({"include": ["plate*"], "exclude": ["*.far"]});
    let baked = Baked::new(&rig, keys.clone());
    assert_eq!(baked.asset.metrics.triangles, Some(1));

    let inspected = vatforge::inspect(baked.folder.path().join("model.glb"), &crate::harness::options(keys)).unwrap();
    let verdicts =
        [(true, "rigid"), (false, "--exclude \"*.far\""), (false, "\"vat\": false"), (false, "no --include")];
    assert_eq!(inspected.parts.len(), 4);
    for (part, (is_baked, words)) in inspected.parts.iter().zip(verdicts) {
        assert!(part.baked == is_baked && part.reason.contains(words), "{part:?}");
    }
    assert!(refusal(&rig, json!({"exclude": ["*"]})).cause().contains("every mesh node is skipped"));
}

#[test]
fn inspect_foretells_the_cost_and_reads_the_package_back() {
    let baked = Baked::new(&Rig::sliding(), json!({"position-format": "auto"}));
    for path in [baked.folder.path().join("model.glb"), baked.asset.path.clone().into()] {
        let metrics = vatforge::inspect(path, &BakeOptions::default()).unwrap().metrics;
        // 3 points and 31 frames, at 8 bytes of position and 4 of normal.
        assert_eq!((metrics.points, metrics.frames, metrics.gpu_bytes), (Some(3), Some(31), Some(3 * 31 * 12)));
    }
}

#[test]
fn senseless_options_are_refused_by_their_flag() {
    let bad =
        json!({"scale": -1, "hard-edge-angle": 181, "index-uv": 99, "columns": 0, "name": "../up", "max-size": 0});
    for (key, value) in bad.as_object().unwrap() {
        let error = refusal(&Rig::sliding(), json!({key: value}));
        assert!(error.kind() == ErrorKind::Options && error.cause().contains(&format!("--{key}")), "{error}");
    }
}

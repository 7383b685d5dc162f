//! What is skipped, and what `--verify` says.

use std::fs;

use serde_json::{Value, json};

use crate::project::{FLAP, Project, column, rules};

fn built_pair() -> Project {
    let project = Project::new("assets: [a.gltf, {source: b.gltf, fps: 10}]", &["a.gltf", "b.gltf"]);
    assert_eq!(project.states("", 0), "built built");
    project
}

type Change = fn(&Project);

/// Each changes asset b alone, and `--verify` must give this reason.
const CHANGES: [(Change, &str); 5] = [
    (|project| project.write("b.gltf", FLAP.replace("Flap", "Flip")), "the source b.gltf has changed"),
    (|project| project.write("vatforge.yaml", "assets: [a.gltf, b.gltf]"), r#"other settings for "fps""#),
    (|project| project.write("baked/b_nrm.png", "x"), "b_nrm.png is missing or was changed"),
    (|project| fs::remove_file(project.path("baked/b.vat.json")).unwrap(), "it has not been built"),
    (|project| project.write("baked/b.vat.json", project.text("baked/b.vat.json").replace("Flap", "Flip")), "edited"),
];

#[test]
fn a_change_fails_verify_which_writes_nothing_and_is_then_built() {
    for (change, reason) in CHANGES {
        let project = built_pair();
        change(&project);
        let before = project.files("");
        let assets = project.build("--verify --fail-on never", 1);
        assert_eq!(column(&assets, "build"), ["unchanged", "outdated"]);
        assert!(assets[1]["findings"][0]["message"].as_str().unwrap().contains(reason), "{}", assets[1]);
        assert!(project.files("") == before);
        assert_eq!(project.states("", 0), "unchanged built");
        assert_eq!(project.states("--verify", 0), "unchanged unchanged");
    }
}

#[test]
fn times_comments_threads_and_the_folder_are_no_change() {
    let (first, copy) = (built_pair(), Project::new("", &[]));
    first.files("").iter().for_each(|(name, bytes)| copy.write(&format!("moved/{name}"), bytes));
    copy.write("moved/vatforge.yaml", "# Ours\nassets: [a.gltf, {fps: '10.0', source: b.gltf, threads: 3}]");
    assert_eq!(copy.states("moved --threads 1", 0), "unchanged unchanged");
    assert_eq!(copy.states("moved --force", 0), "built built");
    assert!(copy.files("moved/baked") == first.files("baked"));
}

#[test]
fn a_side_file_is_an_input() {
    let mut model: Value = serde_json::from_str(FLAP).unwrap();
    model["buffers"].as_array_mut().unwrap().push(json!({"byteLength": 8, "uri": "keys/times.bin"}));
    model["bufferViews"][7] = json!({"buffer": 1, "byteLength": 8});
    let project = Project::new("assets: [art/a.gltf]", &[]);
    project.write("art/a.gltf", model.to_string());
    for seconds in [1.0f32, 2.0] {
        project.write("art/keys/times.bin", [0.0, seconds].map(f32::to_le_bytes).as_flattened());
        assert_eq!([(); 2].map(|()| project.states("--depfile deps", 0)), ["built", "unchanged"]);
        assert_eq!(project.json("baked/a.vat.json")["clips"][0]["duration"], f64::from(seconds));
        assert!(project.text("deps").contains("  art/keys/times.bin"));
    }
}

#[test]
fn a_cache_and_a_new_frame_of_its_sequence_are_inputs() {
    let project = Project::new("", &[]);
    project.write("sim/vatforge.yaml", "assets: [{source: rest.obj, cache: fall/f1.obj, cache-fps: 30}]");
    let frame = |height: u32| format!("v 0 0 0\nv 1 0 0\nv 0 {height} 0\nf 1 2 3\n");
    project.write("sim/rest.obj", frame(1));
    project.write("sim/fall/f1.obj", frame(1));
    for (number, height) in [(2, 2), (2, 3), (3, 4)] {
        project.write(&format!("sim/fall/f{number}.obj"), frame(height));
        assert_eq!([(); 2].map(|()| project.states("sim", 0)), ["built", "unchanged"]);
        assert_eq!(project.json("sim/baked/rest.vat.json")["frameCount"], number);
    }
}

#[test]
fn a_skipped_asset_keeps_its_findings_and_its_exit_status() {
    let project = Project::new("assets: [{source: a.gltf, position-format: png8, max-error: 1um}]", &["a.gltf"]);
    let [mut first, second] = [(); 2].map(|()| project.build("", 1).remove(0));
    assert_eq!(rules(&second)[0], "position-error");
    first["build"] = "unchanged".into();
    assert_eq!(first, second);
}

#[test]
fn verify_needs_only_the_packages_and_a_damaged_record_costs_one_bake() {
    let project = built_pair();
    fs::remove_dir_all(project.path("baked/.vatforge")).unwrap();
    assert_eq!(project.states("--verify", 0), "unchanged unchanged");
    assert!(!project.path("baked/.vatforge").exists());
    project.build("", 0);
    project.write("baked/.vatforge/a.json", "<<<<<<< HEAD");
    assert_eq!(project.states("", 0), "built unchanged");
}

#[test]
fn a_frame_that_joins_or_changes_in_an_obj_sequence_is_a_change() {
    let frame = |height: u32| format!("v 0 {height} 0\nv 1 0 0\nv 0 0 1\nf 1 2 3");
    let project = Project::new("assets: [sim/a_1.obj, {source: rest.obj, cache: [sim/a_1.obj]}]", &[]);
    ["rest.obj", "sim/a_1.obj", "sim/a_2.obj"].iter().for_each(|name| project.write(name, frame(0)));
    assert_eq!(project.states("", 0), "built built");
    for name in ["sim/a_2.obj", "sim/a_3.obj"] {
        assert_eq!(project.states("", 0), "unchanged unchanged");
        project.write(name, frame(1));
        assert_eq!(project.states("", 0), "built built");
    }
    assert_eq!(project.json("baked/rest.vat.json")["frameCount"], 3);
}

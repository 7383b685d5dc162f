//! Clips from folders, patterns and motion capture, on the command line and in recipes.

use std::fs;

use serde_json::Value;

use crate::project::{FLAP, Project, column};

/// In inches, and in a T-pose. Its left arm rises to the vertical in a second.
const SALUTE: &str = include_str!("../../../testdata/cases/salute.bvh");

fn project(recipe: &str) -> Project {
    let project = Project::new(recipe, &[]);
    project.write("ranger.glb", include_bytes!("../../../testdata/tutorial/ranger.glb"));
    project.write("clips/greetings/salute.bvh", SALUTE);
    project.write("clips/readme.txt", "Not a clip.");
    project
}

fn clips(project: &Project, manifest: &str) -> Vec<String> {
    column(project.json(manifest)["clips"].as_array().unwrap(), "name")
}

/// From one socket to the next on the last frame, as a unit vector.
fn direction(manifest: &Value, from: usize) -> [f64; 3] {
    let place = |socket: usize| {
        let frames = manifest["sockets"][socket]["frames"].as_array().unwrap();
        [0, 1, 2].map(|axis| frames[frames.len() - 1][axis].as_f64().unwrap())
    };
    let offset = [0, 1, 2].map(|axis| place(from + 1)[axis] - place(from)[axis]);
    offset.map(|along| along / offset.iter().map(|along| along * along).sum::<f64>().sqrt())
}

#[test]
fn motion_capture_in_a_folder_plays_on_another_rig_and_is_found_again_by_check() {
    let project = project("");
    let sockets = "--socket upper_arm.L --socket hand.L --socket upper_arm.R --socket hand.R";
    let said = project.exits(0, &format!("bake ranger.glb --clips-from . -o out --fps 4 {sockets}"));
    assert!(said.contains("retarget") && clips(&project, "out/ranger.vat.json") == ["salute"], "{said}");
    let manifest = project.json("out/ranger.vat.json");
    assert!(direction(&manifest, 0)[1] > 0.9999 && direction(&manifest, 2)[0] < -0.9999, "{}", manifest["sockets"]);

    project.exits(0, "check out --source ranger.glb");
    project.write("clips/greetings/salute.bvh", SALUTE.replace(" 90 ", " 80 "));
    assert!(project.exits(2, "check out --source ranger.glb").contains("salute.bvh"));
    project.exits(1, "check out --source ranger.glb --source clips");
}

#[test]
fn inspect_shows_the_pairing_and_a_joint_map_changes_it() {
    let project = project("");
    let line_of = |flags: &str, joint: &str| {
        let said = project.exits(0, &format!("inspect ranger.glb --clips-from clips --fps 2 --mode bone {flags}"));
        said.lines().find(|line| line.contains(joint) && !line.contains("note")).map(str::to_owned)
    };
    assert!(line_of("", "forearm.L").unwrap().contains("LeftForeArm"));
    project.write("clips/greetings/salute.bvh", SALUTE.replace("LeftForeArm", "Crank"));
    project.write("map.yaml", "forearm.L: Crank\n");
    assert!(line_of("--joint-map map.yaml", "forearm.L").unwrap().contains("Crank"));
    project.write("map.yaml", "forearm.L: Crnak\n");
    let said = project.exits(2, "bake ranger.glb --clips-from clips --joint-map map.yaml -o out");
    assert!(said.contains("map.yaml") && said.contains("line 1") && said.contains("\"Crank\""), "{said}");
}

#[test]
fn one_file_that_cannot_be_paired_stops_the_bake_before_anything_is_written() {
    let project = project("");
    project.write("clips/flag.gltf", FLAP);
    assert!(project.exits(2, "bake ranger.glb --clips-from clips -o out").contains("flag.gltf"));
    assert!(project.exits(2, "bake ranger.glb --clips-from clips/*.fbx -o out").contains("has no clip file"));
    assert!(!project.path("out").exists());
    project.exits(0, "bake ranger.glb --clips-from clips/**/*.BVH -o out --fps 2");
}

#[test]
fn a_recipe_is_built_again_when_its_folder_gains_or_loses_a_clip() {
    for clips_from in ["clips/", "'clips/**/*.bvh'"] {
        let project = project(&format!("assets: [{{source: ranger.glb, clips-from: {clips_from}, mode: bone}}]"));
        assert_eq!(project.states("", 0), "built");
        assert_eq!(project.states("--depfile deps.d --depfile-target stamp", 0), "unchanged");
        assert!(project.text("deps.d").contains("clips/greetings \\"), "{}", project.text("deps.d"));

        project.write("clips/hail.bvh", SALUTE);
        assert_eq!(project.states("--verify", 1), "outdated");
        assert_eq!(project.states("", 0), "built");
        assert_eq!(clips(&project, "baked/ranger.vat.json"), ["salute", "hail"]);
        fs::remove_dir_all(project.path("clips/greetings")).unwrap();
        assert_eq!(project.states("", 0), "built");
        assert_eq!(clips(&project, "baked/ranger.vat.json"), ["hail"]);
        fs::remove_file(project.path("clips/hail.bvh")).unwrap();
        assert_eq!(project.states("", 2), "failed");
    }
}

#[test]
fn init_gives_motion_capture_to_the_model_that_can_play_it() {
    let project = project("");
    fs::remove_file(project.path("vatforge.yaml")).unwrap();
    project.exits(0, "init");
    assert_eq!(project.states("", 0), "built");
    assert_eq!(clips(&project, "baked/ranger.vat.json"), ["salute"]);
}

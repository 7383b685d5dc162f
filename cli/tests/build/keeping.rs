//! Nothing of the user's is overwritten.

use std::fs;

use crate::project::{FLAP, Project, rules};

const GODOT: &str = "bake a.gltf -o out --target godot";
const SCRIPT: &str = "out/vatforge-godot/vat_crowd.gd";

fn flap() -> Project {
    Project::new("assets: [a.gltf]", &["a.gltf"])
}

/// Gives the message of a command that must fail and change nothing.
#[track_caller]
fn refused(project: &Project, words: &str) -> String {
    let before = project.files("");
    let message = project.exits(2, words);
    assert!(project.files("") == before, "{words}");
    message
}

#[test]
fn every_command_replaces_its_own_output_and_only_with_force_anything_else() {
    let commands = [
        ("bake a.gltf -o art --fps RATE", "art/a_mesh.glb", "--force"),
        ("bake a.gltf -o art --layout labs3-unity --fps RATE", "art/geo/a_mesh.fbx", "--force"),
        ("bake a.gltf -o art --layout openvat --fps RATE", "art/a_vat/a-remap_info.json", "--force"),
        ("convert baked/a.vat.json -o art --layout labs-legacy --columns RATE", "art/meshes/a_mesh.fbx", "--force"),
        ("sample baked/a.vat.json -o pose.glb --time 0.RATE", "pose.glb", "--force"),
        ("preview baked/a.vat.json -o page.html", "page.html", "--force"),
        ("scatter RATE.yaml -o field.glb", "field.glb", "--force"),
        ("scatter RATE.yaml -o field.glb --csv rows.csv", "rows.csv", "--force"),
        ("scatter RATE.yaml -o field.glb --map map.png", "map.png", "--force"),
        ("check baked --report json=notes.json", "notes.json", "--force"),
        ("build --depfile deps --depfile-target RATE", "deps", "--overwrite"),
    ];
    let start = flap();
    start.build("", 0);
    for rate in [2, 3] {
        start.write(
            &format!("{rate}.yaml"),
            format!("area: {{size: {rate}}}\nvariants: [{{package: baked/a.vat.json, density: 1}}]"),
        );
    }
    for (words, file, force) in commands {
        let (project, [first, second]) = (start.cloned(), ["2", "3"].map(|rate| words.replace("RATE", rate)));
        project.write(file, "mine");
        let message = refused(&project, &first);
        assert!(message.contains(file) && message.contains(force), "{message}");
        project.exits(0, &format!("{first} {force}"));
        project.cloned().exits(0, &second);
        project.exits(0, &second);
        project.write(file, [fs::read(project.path(file)).unwrap(), b" ".into()].concat());
        refused(&project, &first);
    }
}

#[test]
fn a_refusal_names_every_file_and_force_leaves_no_trace_in_the_package() {
    let project = flap();
    ["art/a_nrm.png", "art/a_lod1.glb", "art/a.tscn"].iter().for_each(|name| project.write(name, "mine"));
    let message = refused(&project, "bake a.gltf -o art --lods 0.5 --target godot");
    assert!(message.contains(r#""a.tscn", "a_lod1.glb", "a_nrm.png""#), "{message}");
    project.exits(0, "bake a.gltf -o art --lods 0.5 --target godot --force");
    project.exits(0, "bake a.gltf -o clean --lods 0.5 --target godot");
    assert!(project.files("art") == project.files("clean"));
}

#[test]
fn a_build_that_is_forced_to_bake_still_spares_the_files_of_others() {
    let project = flap();
    project.write("baked/a_nrm.png", "mine");
    refused(&project, "build --force");
    assert_eq!(project.states("--overwrite", 0), "built");
}

#[test]
fn each_kind_of_report_is_recognised_without_its_stamp() {
    let project = flap();
    project.write("empty.md", "");
    let kinds = ["text", "json", "junit", "sarif", "markdown", "github", "html"];
    let reports = |stem: &str| kinds.map(|kind| format!("--report {kind}={stem}.{kind}")).join(" ");
    let lines =
        [format!("build {}", reports("build")), format!("check baked {} --report markdown=empty.md", reports("check"))];
    lines.iter().for_each(|line| _ = project.exits(0, line));
    let copy = project.cloned();
    lines.iter().for_each(|line| _ = copy.exits(0, line));
}

#[test]
fn not_even_force_replaces_a_source() {
    let project = flap();
    project.build("", 0);
    project.exits(0, "bake a.gltf -o labs --layout labs3-unreal");
    project.write("renamed.glb", FLAP);
    project.write("plan.yaml", "area: {size: 2}\nvariants: [{package: baked/a.vat.json, density: 1}]");
    project.write("edited/a.gltf", FLAP.replace("Flap", "Flip"));
    for words in [
        "sample baked/a.vat.json -o a.gltf",
        "sample baked/a.vat.json -o renamed.glb",
        "sample baked/a.vat.json -o edited/a.gltf",
        "sample baked/a.vat.json -o baked/a_mesh.glb",
        "scatter plan.yaml -o a.gltf",
        "check labs --report json=labs/data/a_data.json",
        "convert labs -o out --report json=labs/data/a_clips.json",
    ] {
        assert!(refused(&project, &format!("{words} --force")).contains("would overwrite this"), "{words}");
    }
}

#[test]
fn a_source_may_be_edited_or_moved_but_another_of_its_name_is_refused() {
    let project = Project::new("assets: [{source: b/hero.gltf, output: out}]", &["a/hero.gltf", "b/hero.gltf"]);
    for flags in ["-o out", "-o labs --layout openvat"] {
        project.write("a/hero.gltf", FLAP);
        project.exits(0, &format!("bake a/hero.gltf {flags}"));
        project.write("a/hero.gltf", FLAP.replace("Flap", "Flip"));
        project.exits(0, &format!("bake ./a/hero.gltf {flags}"));
        assert!(refused(&project, &format!("bake b/hero.gltf {flags}")).contains("from another source"));
    }
    assert!(project.exits(2, "build").contains("from another source"));
    fs::rename(project.path("a"), project.path("c")).unwrap();
    project.write("c/hero.gltf", FLAP.replace("Flap", "Flop"));
    project.exits(0, "bake c/hero.gltf -o out");

    let copy = project.cloned();
    fs::copy(vatforge_testdata::scout::PATH, copy.path("b/hero.gltf")).unwrap();
    assert!(
        refused(&copy, "bake b/hero.gltf -o out --clip Walk --fps 1 --fail-on never").contains("from another source")
    );
    copy.write("c/hero.gltf", FLAP);
    copy.exits(0, "bake c/hero.gltf -o out");
}

#[test]
fn an_edited_engine_file_is_kept_and_named_while_it_is_out_of_date() {
    let baked = flap();
    baked.exits(0, GODOT);
    for project in [baked.cloned(), baked] {
        ["out/a.tscn", SCRIPT].iter().for_each(|name| project.write(name, "mine"));
        assert!(!project.exits(0, GODOT).contains("edited-file"));
        assert!(!project.exits(0, &format!("{GODOT} --name b")).contains("edited-file"));
        for _ in 0..2 {
            let summary = project.exits(0, &format!("{GODOT} --position-format png8x2"));
            assert!(summary.contains("warning [edited-file]") && summary.contains(r#"date: "a.tscn""#), "{summary}");
        }
        assert_eq!([project.text("out/a.tscn"), project.text(SCRIPT)], ["mine"; 2]);
        project.exits(0, &format!("{GODOT} --force"));
        assert!(project.text("out/a.tscn").starts_with("[gd_scene") && project.text(SCRIPT) != "mine");
    }
}

#[test]
fn a_shared_script_that_an_older_version_wrote_for_another_package_is_replaced() {
    let baked = flap();
    baked.exits(0, GODOT);
    let script = baked.text(SCRIPT);
    let [new, old] = [script.as_str(), "older"].map(|text| vatforge_core::hash_bytes(text.as_bytes()));
    baked.write(SCRIPT, "older");
    baked.write("out/a.vat.json", baked.text("out/a.vat.json").replace(&new, &old));
    let project = baked.cloned();
    assert!(!project.exits(0, &format!("{GODOT} --name b")).contains("edited-file"));
    assert_eq!(project.text(SCRIPT), script);
}

#[test]
fn an_edit_alone_is_no_change_to_a_build() {
    let recipe = "assets: [{source: a.gltf, target: godot}, {source: a.gltf, name: b, layout: labs3-unity}]";
    let project = Project::new(recipe, &["a.gltf"]);
    project.build("", 0);
    let edited = ["baked/a.tscn", "baked/a.gdshader", "baked/unity/b_mat.mat"];
    edited.iter().for_each(|name| project.write(name, "mine"));
    assert_eq!(project.states("", 0), "unchanged unchanged");
    assert_eq!(project.states("--verify --force", 0), "unchanged unchanged");
    let assets = project.build("--force", 0);
    assert!(assets.iter().flat_map(rules).all(|rule| rule != "edited-file"));
    assert_eq!(edited.map(|name| project.text(name)), ["mine"; 3]);
}

#[test]
fn an_edited_decoder_of_an_earlier_release_fails_a_bake_that_it_cannot_play() {
    const DECODER: &str = "vatforge-godot/vat.gdshaderinc";
    let project = flap();
    let plain = format!("{GODOT} --mode soft");
    project.exits(0, &plain);
    let mut manifest: serde_json::Value = serde_json::from_str(&project.text("out/a.vat.json")).unwrap();
    manifest["hashes"][DECODER] = "xxh3-128:00000000000000000000000000000000".into();
    project.write("out/a.vat.json", manifest.to_string());
    fs::remove_file(project.path(&format!("out/{DECODER}"))).unwrap();
    project.write(&format!("out/{DECODER}"), "// An earlier decoder, edited.");
    assert!(project.exits(0, &plain).contains("warning [edited-file]"));
    assert!(project.exits(1, &format!("{GODOT} --mode basis")).contains("too old to play this package"));
}

#[test]
fn a_rebake_repairs_our_textures_and_removes_import_settings_with_theirs() {
    const GODOT: &str = "bake a.gltf -o out --target godot --mode soft";
    let project = flap();
    project.exits(0, GODOT);
    let whole = project.files("out");
    project.write("out/a_pos.exr", "damaged");
    ["a_nrm.png", "a_mesh.glb"].iter().for_each(|name| project.write(&format!("out/{name}"), &whole[*name][..40]));
    project.write("out/a_pos.exr.import", "uid=1");
    project.exits(0, GODOT);
    assert!(project.files("out") == whole);

    ["out/a_pos.exr.import", "out/a_pos.exr.meta"].iter().for_each(|name| project.write(name, "uid=1"));
    project.exits(0, &format!("{GODOT} --position-format png8x2"));
    assert!(project.files("out").keys().all(|name| !name.starts_with("a_pos.exr")));

    // A whole picture of another size is somebody's work.
    project.exits(0, "bake a.gltf -o other --fps 5");
    fs::copy(project.path("other/a_nrm.png"), project.path("out/a_nrm.png")).unwrap();
    refused(&project, GODOT);
}

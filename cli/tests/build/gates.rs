//! A gate never passes without measuring.

use std::fs;

use crate::project::{Project, column, rules};

fn with_package_and_export() -> Project {
    let project = Project::new("assets: [a.gltf]", &["a.gltf"]);
    project.build("--report json=old.json", 0);
    project.exits(0, "bake a.gltf -o labs --layout labs3-unreal --columns 3");
    project
}

#[test]
fn a_limit_or_a_baseline_of_errors_needs_a_source() {
    let project = with_package_and_export();
    for words in [
        "labs --max-error 1m",
        "labs --limit between-frames=1m",
        "baked --baseline old.json",
        ". --max-error 1m --source a.gltf",
    ] {
        assert!(project.exits(1, &format!("check {words}")).contains("error [no-source]"), "{words}");
    }
    project.exits(0, "check baked --baseline old.json --source a.gltf");
    project.exits(0, "check labs --max-error 1m --source a.gltf");
    project.exits(0, "check baked --report json=sizes.json");
    project.exits(0, "check baked --baseline sizes.json");
}

#[test]
fn a_folder_is_checked_with_its_exports() {
    let project = with_package_and_export();
    project.write("baked/paint_pos.png", "a lone picture");
    assert!(project.exits(0, "check .").contains("a_pos.exr\n  export "));
    project.write("labs/tex/a_pos.exr", "damaged");
    project.exits(2, "check .");
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_checked_and_a_broken_link_is_an_error() {
    let project = with_package_and_export();
    project.exits(0, "bake a.gltf -o far");
    std::os::unix::fs::symlink("../far", project.path("baked/linked")).unwrap();
    std::os::unix::fs::symlink("../baked", project.path("far/back")).unwrap();
    assert!(project.exits(0, "check baked --report github").contains("2 assets passed"));
    project.write("far/a_nrm.png", "damaged");
    project.exits(1, "check baked");
    fs::remove_dir_all(project.path("far")).unwrap();
    assert!(project.exits(2, "check baked").contains("linked: it cannot be opened"));
}

#[test]
fn a_build_names_and_prunes_the_packages_that_its_recipe_no_longer_makes() {
    let recipe = "assets: [a.gltf, {source: a.gltf, name: old, target: godot}, {source: a.gltf, output: far}, \
                  {source: a.gltf, name: labs, layout: openvat}]";
    let project = Project::new(recipe, &["a.gltf"]);
    project.build("", 0);
    project.write("vatforge.yaml", "assets: [a.gltf]");
    let without_records = project.cloned();
    fs::remove_dir_all(without_records.path("baked/.vatforge")).unwrap();
    assert_eq!(without_records.states("--verify", 1), "unchanged outdated outdated");

    project.write("other.yaml", "assets: [{source: a.gltf, name: other}]");
    project.build("other.yaml", 0);
    project.exits(0, "bake a.gltf -o baked --name hand");
    project.write("baked/old.tscn", "mine");
    let assets = project.build("--verify --fail-on never", 1);
    assert_eq!(
        column(&assets[1..], "path"),
        ["baked/labs_vat/labs-remap_info.json", "baked/old.vat.json", "far/a.vat.json"]
    );
    assert_eq!(project.states("", 0), "unchanged orphaned orphaned orphaned");
    assert_eq!(project.states("--shard 2/2", 0), "");
    assert_eq!(project.states("--prune", 0), "unchanged removed removed removed");
    assert_eq!(project.states("--verify", 0), "unchanged");
    let left: Vec<String> = project
        .files("")
        .into_keys()
        .filter(|name| ["old", "labs", "far/"].iter().any(|part| name.contains(part)))
        .collect();
    assert_eq!(left, ["baked/old.tscn"]);
    project.exits(0, "check baked/hand.vat.json baked/other.vat.json");
}

#[test]
fn a_waiver_is_unused_only_if_no_asset_needs_it() {
    let recipe =
        "defaults: {waivers: [budget=known, stale=cured]}\nassets: [a.gltf, {source: b.gltf, limits: {budget: 1B}}]";
    let project = Project::new(recipe, &["a.gltf", "b.gltf"]);
    let assets = project.build("", 0);
    assert_eq!(assets.iter().flat_map(rules).filter(|rule| rule == "unused-waiver").count(), 1);
    assert_eq!(assets[0]["findings"][0]["message"], "the waiver of stale matches no finding");
    for (words, is_unused) in [
        ("check baked --budget 1B --waive budget@a=known --waive budget@b=known", false),
        ("check baked --waive budget@c=known", true),
        ("check baked/a.vat.json --waive budget=known", true),
        ("bake a.gltf -o out --waive budget=known", true),
    ] {
        assert_eq!(project.exits(0, words).contains("warning [unused-waiver]"), is_unused, "{words}");
    }
    assert!(
        !project
            .exits(0, "check baked --budget 1B --waive budget=known --report sarif")
            .contains(r#""ruleId": "budget""#)
    );
}

#[test]
fn inspect_and_check_count_the_same_bytes() {
    let project = Project::new("assets: [{source: a.gltf, target: unity}]", &["a.gltf"]);
    project.build("", 0);
    let files = project.files("baked");
    let on_disk: usize = files.iter().filter(|(name, _)| !name.starts_with('.')).map(|(_, bytes)| bytes.len()).sum();
    for command in ["inspect", "check"] {
        project.exits(0, &format!("{command} baked/a.vat.json --report json=report.json"));
        assert_eq!(project.json("report.json")["assets"][0]["metrics"]["fileBytes"], on_disk);
    }
}

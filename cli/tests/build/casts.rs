//! A cast in a recipe: one job that makes several packages.

use vatforge_testdata::figure::{Outfit, some_turn};

use crate::project::{Project, column};

const RECIPE: &str = "assets: [{source: models/a.glb, cast: 'models/*.glb', position-format: exr32}]";
const JOINTS: &str = "baked/a_cast_joints.exr";

/// The last model needs joints of its own, so the shared texture changes when it comes or goes.
fn project() -> Project {
    let project = Project::new(RECIPE, &[]);
    project.write("models/a.glb", Outfit::lead().to_glb());
    project.write("models/b.glb", Outfit::new(1).to_glb());
    project.write("models/c.glb", Outfit { bound: |joint, _| some_turn(joint, 0.3), ..Outfit::new(2) }.to_glb());
    assert_eq!(project.states("", 0), "built built built");
    project
}

#[test]
fn a_cast_is_built_again_when_any_of_its_models_or_files_changes() {
    let project = project();
    let assets = project.build("", 0);
    assert_eq!(column(&assets, "build"), ["unchanged"; 3]);
    assert_eq!(column(&assets, "path"), ["baked/a.vat.json", "baked/b.vat.json", "baked/c.vat.json"]);
    assert!(assets.iter().all(|asset| asset["metrics"]["maxErrorBetweenFrames"].is_number()));
    let clone = project.cloned();
    std::fs::remove_dir_all(clone.path("baked/.vatforge")).unwrap();
    assert_eq!(clone.states("--verify", 0), "unchanged unchanged unchanged");

    project.write("models/b.glb", Outfit::new(5).to_glb());
    assert_eq!(project.states("--verify", 1), "outdated outdated outdated");
    assert_eq!(project.states("", 0), "built built built");
    std::fs::remove_file(project.path("baked/c_influences.png")).unwrap();
    assert_eq!(project.states("", 0), "built built built");
    project.write("models/d.glb", Outfit::new(3).to_glb());
    assert_eq!(project.states("", 0), "built built built built");
    project.exits(0, "check baked --source models");

    project.write("models/d.glb", "not a model");
    assert_eq!(project.states("", 2), "failed failed failed failed");
    project.exits(0, "check baked");
}

#[test]
fn pruning_a_member_keeps_the_shared_texture_until_the_last_one_goes() {
    let project = project();
    std::fs::remove_file(project.path("models/c.glb")).unwrap();
    assert!(project.exits(2, "build").contains("--prune"));
    project.exits(0, "check baked");
    assert_eq!(project.states("--prune", 0), "built built removed");
    assert!(project.files("baked").keys().all(|name| !name.contains("c_") && !name.contains("c.")));
    project.exits(0, "check baked --source models");

    project.write("vatforge.yaml", "assets: [{source: models/a.glb}]");
    assert_eq!(project.states("", 0), "built orphaned");
    assert!(project.path(JOINTS).exists());
    assert_eq!(project.states("--prune", 0), "unchanged removed");
    assert!(!project.path(JOINTS).exists());
}

#[test]
fn a_member_cannot_also_be_an_asset_of_its_own() {
    let project = Project::new("assets: [{source: a.glb, cast: b.glb}, {source: b.glb}]", &[]);
    assert!(project.exits(2, "build").contains("would both be written as"));
}

#[test]
fn the_command_reports_every_member() {
    let project = project();
    let said = project.exits(0, "bake models/a.glb --cast models/b.glb --cast models/c.glb -o out --check");
    assert!(["a", "b", "c"].iter().all(|name| said.contains(&format!("{name}.vat.json"))), "{said}");
    project.exits(0, "sample out/c.vat.json --time 0.5 -o pose.glb");
    project.exits(0, "preview out/c.vat.json --source models/c.glb -o page.html");
}

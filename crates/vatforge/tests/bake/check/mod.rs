//! Plants each fault that a check must find.

mod colors;
mod exports;
mod in_play;
mod judging;
mod jumps;
mod meshes;
mod motion;
mod root_and_sockets;
mod sources;
mod textures;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use vatforge::{Asset, CheckOptions, Finding};
use vatforge_package::StaticMesh;
use vatforge_testdata::rig::{Rig, turn};
use vatforge_testdata::scout;

use crate::harness::Baked;

/// Options are spelt as in a recipe.
fn rules(keys: Value) -> CheckOptions {
    serde_json::from_value(keys).unwrap()
}

/// The triangle makes a quarter turn about its corner in 1 s.
fn turning() -> Rig {
    let mut rig = Rig::default();
    let node = rig.triangle_node(None, json!({"name": "plate"}));
    rig.clip("Turn").keys(node, "rotation", &[0.0, 1.0], &[turn(0.0), turn(90.0)]);
    rig
}

fn walking_scout(mut keys: Value) -> Baked {
    keys["clips"] = json!([{"name": "Walk"}]);
    Baked::from_files(&[("model.glb", &fs::read(scout::PATH).unwrap())], keys).unwrap()
}

impl Baked {
    fn source(&self) -> PathBuf {
        self.folder.path().join("model.glb")
    }

    fn check_with(&self, keys: Value) -> Asset {
        vatforge::check(&self.asset.path, &[self.source()], &rules(keys)).unwrap()
    }

    fn check(&self) -> Asset {
        self.check_with(json!({}))
    }

    fn check_alone(&self) -> Asset {
        vatforge::check(&self.asset.path, &[], &CheckOptions::default()).unwrap()
    }

    fn edit_manifest(&self, edit: impl FnOnce(&mut Value)) {
        let mut manifest = serde_json::from_slice(&fs::read(&self.asset.path).unwrap()).unwrap();
        edit(&mut manifest);
        fs::write(&self.asset.path, manifest.to_string()).unwrap();
    }

    fn edit_mesh(&self, edit: impl FnOnce(&mut StaticMesh)) {
        let mut mesh = self.mesh();
        edit(&mut mesh);
        fs::write(self.file(&self.manifest.mesh.file), mesh.to_glb().unwrap()).unwrap();
    }

    fn replace_source(&self, rig: &Rig) {
        fs::write(self.source(), rig.to_glb()).unwrap();
    }
}

/// The rules that found something, sorted and each once.
fn broken(asset: &Asset) -> Vec<&str> {
    let mut rules: Vec<&str> = asset.findings.iter().filter(|one| one.count > 0).map(|one| one.rule.id()).collect();
    rules.sort_unstable();
    rules.dedup();
    rules
}

#[track_caller]
fn said<'a>(asset: &'a Asset, rule: &str, words: &str) -> &'a Finding {
    let says = |one: &&Finding| one.rule == rule && format!("{} {}", one.message, one.fix).contains(words);
    asset.findings.iter().find(says).unwrap_or_else(|| panic!("no {rule} says {words:?}: {:#?}", asset.findings))
}

#[track_caller]
fn assert_near(found: Option<f64>, wanted: f64) {
    assert!(found.is_some_and(|found| (found - wanted).abs() < 1e-5), "{found:?} is not {wanted}");
}

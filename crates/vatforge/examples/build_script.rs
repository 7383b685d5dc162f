//! A `build.rs` that bakes a model whenever it changes, and fails the build when the result is wrong.
//!
//! Put `vatforge` under `[build-dependencies]`. The package is then in `env!("OUT_DIR")`.

use std::error::Error;
use std::path::Path;

use vatforge::{BakeOptions, CheckOptions, Severity};

fn main() -> Result<(), Box<dyn Error>> {
    bake(Path::new("assets/hero.glb"), Path::new(&std::env::var("OUT_DIR")?))
}

fn bake(model: &Path, output: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={}", model.display());
    let mut options = BakeOptions::default();
    options.name = Some("hero".into());
    options.fps = Some(12.0.into());
    options.clips.push("Walk".into());
    options.lods.push(0.5);
    for finding in vatforge::bake_and_check(model, output, &options, &CheckOptions::default())?.findings {
        match finding.severity {
            Severity::Error => return Err(format!("{}; {}", finding.message, finding.fix).into()),
            Severity::Warning => println!("cargo::warning={}", finding.message),
            _ => {}
        }
    }
    Ok(())
}

#[test]
fn it_bakes() {
    let output = tempfile::tempdir().unwrap();
    bake(vatforge_testdata::scout::PATH.as_ref(), output.path()).unwrap();
    assert_eq!(vatforge::Decoder::open(output.path().join("hero.vat.json")).unwrap().clips()[0].name, "Walk");
}

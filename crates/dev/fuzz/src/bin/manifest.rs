//! Any manifest beside real meshes and textures is refused, or played and checked.
#![no_main]

use std::path::Path;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use vatforge::{BakeOptions, CheckOptions, SampleOptions};
use vatforge_fuzz::{mutate, scratch};

const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../testdata/flap.gltf");
const SEEDS: [&str; 3] = [
    r#"{"name": "soft", "fps": 3, "tangents": "on", "rest-pose": true}"#,
    r#"{"name": "packed", "fps": 3, "normals": "packed", "columns": 2, "max-size": 4}"#,
    r#"{"name": "plain", "fps": 3, "normals": "none", "position-format": "png16"}"#,
];

fn bake_seeds() {
    for (index, keys) in SEEDS.iter().enumerate() {
        let baked = vatforge::bake(MODEL, scratch(), &serde_json::from_str::<BakeOptions>(keys).unwrap()).unwrap();
        if let Some(corpus) = std::env::var_os("CORPUS") {
            std::fs::copy(baked.path, Path::new(&corpus).join(format!("seed{index}"))).unwrap();
        }
    }
}

fuzz_target!(init: bake_seeds(), |bytes: &[u8]| {
    let package = scratch().join("fuzzed.vat.json");
    std::fs::write(&package, bytes).unwrap();
    let (mut pose, mut check) = (SampleOptions::default(), CheckOptions::default());
    (pose.time, check.threads) = (0.7, 1);
    vatforge::sample(&package, scratch().join("pose.glb"), &pose).ok();
    vatforge::check(&package, &[MODEL.into()], &check).ok();
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate(data, size, max_size, seed) });

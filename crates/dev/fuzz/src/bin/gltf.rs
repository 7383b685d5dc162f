//! Any bytes are refused, or bake into a package that decodes.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use vatforge_fuzz::{mutate, scratch, small_bake};

fuzz_target!(|bytes: &[u8]| {
    let source = scratch().join("model.glb");
    std::fs::write(&source, bytes).unwrap();
    if let Ok(baked) = vatforge::bake(&source, scratch(), &small_bake()) {
        vatforge::sample(baked.path, scratch().join("pose.glb"), &Default::default()).unwrap();
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate(data, size, max_size, seed) });

//! Any bytes, as BVH for a humanoid, are refused or are retargeted into a package that decodes.
#![no_main]

use std::path::Path;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use vatforge_fuzz::{bake_and_play, mutate_text, small_bake, write};

const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../testdata/tutorial/ranger.glb");

fuzz_target!(|bytes: &[u8]| {
    let mut options = small_bake();
    options.clips_from.push(write("clip.bvh", bytes));
    // The smallest part keeps the bake itself quick.
    options.include.push("gear_staff".into());
    bake_and_play(Path::new(MODEL), &options);
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate_text(data, size, max_size, seed) });

//! Any bytes are refused, or bake into a package that decodes.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use vatforge_fuzz::{bake_and_play, mutate, small_bake, write};

fuzz_target!(|bytes: &[u8]| bake_and_play(&write("model.glb", bytes), &small_bake()));

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate(data, size, max_size, seed) });

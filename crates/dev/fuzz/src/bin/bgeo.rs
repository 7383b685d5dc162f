//! Any bytes, as two frames of Houdini's geometry, are refused or bake into a package that decodes.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use vatforge_fuzz::{bake_and_play, mutate, small_bake, write};

fuzz_target!(|bytes: &[u8]| {
    // The binary forms are known by their first bytes, whatever their names are.
    let [first, _] = ["frame.1.geo", "frame.2.geo"].map(|name| write(name, bytes));
    bake_and_play(&first, &small_bake());
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate(data, size, max_size, seed) });

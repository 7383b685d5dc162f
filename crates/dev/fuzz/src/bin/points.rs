//! Any bytes, as a PC2 or MDD file for a mesh of nine points, are refused or bake into a package that decodes.
#![no_main]

use libfuzzer_sys::fuzz_target;
use vatforge_fuzz::{bake_and_play, small_bake, write};

const MESH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../testdata/cases/reported/garment.obj");

fuzz_target!(|bytes: &[u8]| {
    let mut options = small_bake();
    // A PC2 file is known by its first bytes, whatever its name is.
    options.cache.push(write("motion.mdd", bytes));
    bake_and_play(MESH.as_ref(), &options);
});

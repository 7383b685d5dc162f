//! Any bytes, as an Alembic archive, are refused or bake into a package that decodes.
#![no_main]

use libfuzzer_sys::fuzz_target;
use vatforge_fuzz::{bake_and_play, small_bake, write};

fuzz_target!(|bytes: &[u8]| bake_and_play(&write("cache.abc", bytes), &small_bake()));

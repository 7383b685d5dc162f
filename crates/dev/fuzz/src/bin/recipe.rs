//! Any bytes are refused with a file and a remedy, or read as a recipe.
//!
//! Nothing is built, because a recipe may name any path on the machine as its source or output.
#![no_main]

use libfuzzer_sys::fuzz_target;
use vatforge_fuzz::scratch;

fuzz_target!(|bytes: &[u8]| {
    let recipe = scratch().join("vatforge.yaml");
    std::fs::write(&recipe, bytes).unwrap();
    if let Err(error) = vatforge::Recipe::read(&recipe) {
        assert!(error.file().is_some() && !error.remedy().is_empty(), "{error}");
    }
});

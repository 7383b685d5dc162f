//! Any bytes, as a text layer, a binary layer or a package, are refused or bake into a package that decodes.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use vatforge_fuzz::{bake_and_play, mutate_text, small_bake, write};

/// The reader turns a panic into an error. That is meant for those of `openusd`, and one of our own is a fault.
fn prepare() {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("openusd-")) {
            abort(panic);
        }
    }));
    write("cycle_source.usda", include_bytes!("../../../../../testdata/cases/reported/cycle_source.usda"));
}

fuzz_target!(init: prepare(), |bytes: &[u8]| {
    let name = if bytes.starts_with(b"PK") { "stage.usdz" } else { "stage.usd" };
    bake_and_play(&write(name, bytes), &small_bake());
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate_text(data, size, max_size, seed) });

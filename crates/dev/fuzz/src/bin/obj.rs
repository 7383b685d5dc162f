//! Any bytes, cut at `#next` lines into two frames and a material library, are refused or bake into a package that decodes.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use vatforge_fuzz::{bake_and_play, mutate_text, scratch, small_bake, write};

const NEXT: &[u8] = b"#next\n";

fuzz_target!(|bytes: &[u8]| {
    let mut rest = bytes;
    for name in ["frame_1.obj", "frame_2.obj", "look.mtl"] {
        let end = rest.windows(NEXT.len()).position(|window| window == NEXT).unwrap_or(rest.len());
        write(name, &rest[..end]);
        rest = rest.get(end + NEXT.len()..).unwrap_or(bytes);
    }
    bake_and_play(&scratch().join("frame_1.obj"), &small_bake());
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate_text(data, size, max_size, seed) });

//! A crate with a plugin that loads `NAME.vatplay`.

use vatforge_core::{Result, Staging};

use crate::{Description, WGSL_DECODER, embed, write_folder};

const FOLDER: &str = "vatforge-bevy";
/// Under its real name, Cargo would leave the whole folder out of this crate's package.
const CARGO_TOML: &str = include_str!("../bevy/Cargo.toml.in");
const FILES: &[(&str, &str)] = &embed!("bevy":
    "examples/crowd.rs",
    "src/clip.rs", "src/drawing.rs", "src/field.rs", "src/lib.rs", "src/material.rs", "src/material.wgsl",
    "src/package.rs", "src/playback.rs", "src/player.rs", "src/states.rs",
);

pub(crate) fn write(description: &Description, staging: &mut Staging) -> Result<()> {
    write_folder(staging, FOLDER, FILES)?;
    write_folder(staging, FOLDER, &[("Cargo.toml", CARGO_TOML), ("src/vat.wgsl", WGSL_DECODER)])?;
    description.write(staging)
}

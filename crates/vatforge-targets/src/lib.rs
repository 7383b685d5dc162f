//! What each engine can import, and the files that make a package play there.
//!
//! The shaders and scripts are real files in the folders beside `src`, and are written out unchanged. What differs from
//! one package to the next goes into data files, so a user's names never become code.
//! This crate is internal. The stable API is the `vatforge` crate.

mod bevy;
mod clip_table;
mod description;
mod godot;
mod materials;
mod preview;
mod probes;
mod profile;
mod root_track;
mod section_table;
mod unity;
mod unreal;
mod web;

use vatforge_core::{Result, Staging};
use vatforge_package::Manifest;

use crate::description::Description;
pub use crate::description::later_defines;
pub use crate::materials::Materials;
pub use crate::preview::{ClipPlots, ErrorPlot, Preview};
pub use crate::probes::write_probes;
pub use crate::profile::{Profile, Target};

pub const GLSL_DECODER: &str = include_str!("../shaders/vat.glsl");
const HLSL_DECODER: &str = include_str!("../shaders/vat.hlsl");
const WGSL_DECODER: &str = include_str!("../shaders/vat.wgsl");

/// Stages an engine's files beside the package called `name`. The manifest needs no `hashes` yet.
pub fn write_files(engine: Target, name: &str, manifest: &Manifest, staging: &mut Staging) -> Result<()> {
    let write = match engine {
        Target::Unreal => unreal::write,
        Target::Unity => unity::write,
        Target::Godot => godot::write,
        Target::Bevy => bevy::write,
        Target::Web => return web::write(name, staging),
    };
    clip_table::write(name, &manifest.clips, staging)?;
    section_table::write(name, manifest, staging)?;
    write(&Description::new(name, manifest), staging)
}

/// `(path, text)` for files in one of this crate's folders.
macro_rules! embed {
    ($folder:literal: $($path:literal),+ $(,)?) => {
        [$(($path, include_str!(concat!("../", $folder, "/", $path)))),+]
    };
}
use embed;

/// Stages files that are the same for every package, so that several bakes can share the folder.
fn write_folder(staging: &mut Staging, folder: &str, files: &[(&str, &str)]) -> Result<()> {
    files.iter().try_for_each(|(path, text)| staging.write(&format!("{folder}/{path}"), text.as_bytes()))
}

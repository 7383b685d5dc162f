//! What each engine can import, and the files that make a package play there.
//!
//! The shaders and scripts are real files in the folders beside `src`, and are written out unchanged. What differs from
//! one package to the next goes into data files, so a user's names never become code.
//! This crate is internal. The stable API is the `vatforge` crate.

mod bevy;
mod description;
mod godot;
mod preview;
mod profile;
mod unity;
mod unreal;
mod web;

use vatforge_package::{Manifest, Staging, WriteError};

use crate::description::Description;
pub use crate::preview::{ClipPlots, ErrorPlot, Preview};
pub use crate::profile::{Engine, Profile};

pub const GLSL_DECODER: &str = include_str!("../shaders/vat.glsl");
const HLSL_DECODER: &str = include_str!("../shaders/vat.hlsl");
const WGSL_DECODER: &str = include_str!("../shaders/vat.wgsl");

/// Stages an engine's files beside the package called `name`. The manifest needs no `hashes` yet.
pub fn write_files(engine: Engine, name: &str, manifest: &Manifest, staging: &mut Staging) -> Result<(), WriteError> {
    let write = match engine {
        Engine::Unreal => unreal::write,
        Engine::Unity => unity::write,
        Engine::Godot => godot::write,
        Engine::Bevy => bevy::write,
        Engine::Web => return web::write(name, staging),
    };
    let description = Description::new(name, manifest);
    description.write_clip_table(&manifest.clips, staging)?;
    write(&description, staging)
}

/// `(path, text)` for files in one of this crate's folders.
macro_rules! embed {
    ($folder:literal: $($path:literal),+ $(,)?) => {
        [$(($path, include_str!(concat!("../", $folder, "/", $path)))),+]
    };
}
use embed;

/// Stages files that are the same for every package, so that several bakes can share the folder.
fn write_folder(staging: &mut Staging, folder: &str, files: &[(&str, &str)]) -> Result<(), WriteError> {
    files.iter().try_for_each(|(path, text)| staging.write(&format!("{folder}/{path}"), text.as_bytes()))
}

//! From what a player plays to another tool's files.

use std::path::PathBuf;

use vatforge_core::{Error, Finding, Result, Rule, Staging, excerpt, file_name};
use vatforge_package::StaticMesh;
use vatforge_package::play::Player;
use vatforge_package::texture::Format;

use crate::axes::Axes;
use crate::read::Files;
use crate::write::labs::Grid;
use crate::write::{Frames, Layout, Output, WriteOptions, Written};
use crate::{labs3, legacy, openvat};

/// Stages all of an export's files. The player has a vertex at the origin for each texel that the mesh fetches.
pub fn write(player: Player<'_>, mesh: StaticMesh, staging: &mut Staging, options: &WriteOptions) -> Result<Written> {
    options.check()?;
    if player.manifest.bones.is_some() && !options.layout.has_other_modes() {
        return Err(Error::options("this layout holds soft bakes only", "bake its source with --layout"));
    }
    let mut frames = Frames::new(player, mesh)?;
    let mut written = stage(&mut frames, staging, options)?;
    if options.half_float_limit.is_some_and(|limit| written.max_error > limit) {
        staging.discard();
        written = stage(&mut frames, staging, &WriteOptions { format: Format::Exr32, ..options.clone() })?;
    }
    if !written.max_error.is_finite() {
        return Err(Error::new("a vertex moves farther than half floats hold", "use --position-format exr32"));
    }
    Ok(written)
}

/// Whether a layout's textures hold this many points and frames.
pub fn fits(options: &WriteOptions, points: usize, frames: usize, has_normals: bool) -> bool {
    match options.layout {
        Layout::Openvat => openvat::texture_size(points, frames, 1 + usize::from(has_normals), options).is_ok(),
        _ => Grid::fit(points, frames.max(2), options).is_ok(),
    }
}

fn stage(frames: &mut Frames, staging: &mut Staging, options: &WriteOptions) -> Result<Written> {
    let written = Written {
        textures: Vec::new(),
        format: options.format,
        gpu_bytes: 0,
        texture_size: [0; 2],
        clip_frames: frames.spans.iter().map(|span| span.count).collect(),
        max_error: 0.0,
        notes: Vec::new(),
    };
    let mut output = Output { staging, options, written };
    match options.layout {
        Layout::Labs3Unreal => labs3::write(frames, Axes::Unreal, &mut output),
        Layout::Labs3Unity => labs3::write(frames, Axes::Unity, &mut output),
        Layout::LabsLegacy => legacy::write(frames, &mut output),
        Layout::Openvat => openvat::write(frames, &mut output),
    }?;
    Ok(output.written)
}

/// These layouts list no files, so one from an earlier run would pass for a part of the export that was just written.
pub fn leftovers(written: &[PathBuf]) -> Option<Finding> {
    let files = Files::find(written.last()?).ok()??;
    let mut names = files.passed_over();
    names.extend(files.chosen().map(file_name));
    names.retain(|name| !written.iter().any(|path| file_name(path) == *name));
    let shown: Vec<_> = names.iter().map(|name| excerpt(name)).collect();
    let message = format!("other files in the folder look like parts of this export: {}", shown.join(", "));
    let fix = "remove them, if an earlier run left them";
    (!shown.is_empty()).then(|| Finding::new(Rule::LayoutLimit, shown.len(), message, fix))
}

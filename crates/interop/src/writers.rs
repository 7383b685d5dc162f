//! From what a player plays to another tool's files.

use std::path::PathBuf;

use vatforge_core::{Error, Finding, Result, Rule, Staging, excerpt, file_name};
use vatforge_package::StaticMesh;
use vatforge_package::play::Player;
use vatforge_package::texture::Format;

use crate::axes::Axes;
use crate::read::Files;
use crate::write::labs::Grid;
use crate::write::{Frames, Layout, Output, Sampled, WriteOptions, Written};
use crate::{labs3, legacy, openvat};

/// Stages all of an export's files. The player has the mesh's points, each at the origin.
pub fn write(player: Player<'_>, mesh: StaticMesh, staging: &mut Staging, options: &WriteOptions) -> Result<Written> {
    options.check()?;
    if player.manifest.bones.is_some() && !options.layout.has_other_modes() {
        return Err(Error::options("this layout holds soft bakes only", "bake its source with --layout"));
    }
    let mut frames = Frames::new(player, mesh)?;
    let clip_frames: Vec<usize> = frames.spans.iter().map(|span| span.count).collect();
    stage_within_limit(&clip_frames, staging, options, &mut |output| match options.layout {
        Layout::Labs3Unreal => labs3::write(&mut frames, Axes::Unreal, output),
        Layout::Labs3Unity => labs3::write(&mut frames, Axes::Unity, output),
        Layout::LabsLegacy => legacy::write(&mut frames, output),
        Layout::Openvat => openvat::write(&mut frames, output),
    })
}

/// Stages a surface whose triangles change as Labs Fluid, and particles as Labs Sprite.
pub fn write_simulation(sampled: &Sampled, staging: &mut Staging, options: &WriteOptions) -> Result<Written> {
    options.check()?;
    if !options.layout.has_other_modes() {
        let cause = "this layout needs the same triangles on every frame";
        return Err(Error::options(cause, "use --layout labs3-unreal or labs3-unity"));
    }
    let axes = if options.layout == Layout::Labs3Unity { Axes::Unity } else { Axes::Unreal };
    stage_within_limit(&[sampled.frames.len()], staging, options, &mut |output| {
        labs3::write_simulation(sampled, axes, output)
    })
}

type Writer<'a> = dyn FnMut(&mut Output) -> Result<()> + 'a;

fn stage_within_limit(
    clip_frames: &[usize],
    staging: &mut Staging,
    options: &WriteOptions,
    write: &mut Writer<'_>,
) -> Result<Written> {
    let mut written = stage(clip_frames, staging, options, write)?;
    if options.half_float_limit.is_some_and(|limit| written.max_error > limit) {
        staging.discard();
        written = stage(clip_frames, staging, &WriteOptions { format: Format::Exr32, ..options.clone() }, write)?;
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

fn stage(
    clip_frames: &[usize],
    staging: &mut Staging,
    options: &WriteOptions,
    write: &mut Writer<'_>,
) -> Result<Written> {
    let written = Written {
        textures: Vec::new(),
        format: options.format,
        gpu_bytes: 0,
        clip_frames: clip_frames.into(),
        max_error: 0.0,
        notes: Vec::new(),
    };
    let mut output = Output { staging, options, written };
    write(&mut output)?;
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

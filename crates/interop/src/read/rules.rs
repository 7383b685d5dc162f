//! The faults that an export shows without its source. `fit` has the one that needs geometry.

use std::path::Path;

use glam::Vec3;
use vatforge_core::{Result, Rule, excerpt, file_name};
use vatforge_package::{Layout, half_uv};
use vatforge_scene::limits::MAGNITUDE;

use super::grid::count_off_centre;
use super::{Grid, Image, Log, Reading, SoftTextures};
use crate::axes::Bounds;

/// The longest side that desktop GPUs take.
const GPU_SIDE: usize = 16384;

pub(crate) fn check_index_uvs(grid: &Grid, log: &mut Log) {
    let [width, height] = grid.active;
    let off_centre = count_off_centre(&grid.uvs, grid.active);
    if off_centre > 0 {
        let message = format!("{off_centre} index UVs miss the texel centres of a {width} x {height} texture");
        let fix = "use the mesh and textures of one export, and do not resize the textures or compress the UVs";
        log.note(Rule::IndexUv, off_centre, message, fix);
    }
    let (width, height) = (width as u32, height as u32);
    let image =
        Layout { points: width * height, columns: width, rows_per_frame: height, frames_per_row: 1, width, height };
    let misses = half_uv::count_misses(&image, grid.uvs.iter().copied());
    if misses > 0 {
        let message = format!("{misses} vertices fetch a wrong texel if an engine stores their UVs as half floats");
        let fix = "turn on full-precision UVs, export with a texture width of at most 1024, or convert the export";
        log.playback(Rule::UvHalfPrecision, misses, message, fix);
    }
}

/// Also replaces values that are not numbers with 0.
pub(crate) fn check_texture(image: &mut Image, grid: &Grid, log: &mut Log) {
    let name = excerpt(&file_name(&image.path));
    log.gpu_bytes += (4 * image.info.sample.bytes() * image.texels.len()) as u64;
    log.longest_side = log.longest_side.max(image.info.width).max(image.info.height);
    let is_broken = |value: f32| value.is_nan() || f64::from(value.abs()) > MAGNITUDE;
    let broken = grid.addressed().filter(|&texel| image.texels[texel].into_iter().any(is_broken)).count();
    image.texels.as_flattened_mut().iter_mut().filter(|value| is_broken(**value)).for_each(|value| *value = 0.0);
    if broken > 0 {
        let message = format!("{name} has {broken} texels that are not finite; they were read as 0");
        log.note(Rule::Texture, broken, message, "find the frames on which the simulation fails, and export again");
    }
    if image.info.color_tagged {
        let message = format!("{name} is tagged with a colour space, so browsers and some importers change its values");
        log.playback(Rule::Texture, 1, message, "export it as raw or linear data, or convert the export");
    }
    if let Some(side) = image.size().into_iter().find(|&side| side > GPU_SIDE) {
        let message = format!("{name} has a side of {side} texels, and GPUs take {GPU_SIDE}");
        log.playback(Rule::Texture, 1, message, "export with another texture width, or convert the export");
    }
}

/// Reads a texture that goes with the position texture.
pub(crate) fn companion(path: Option<&Path>, position: &Image, grid: &Grid, log: &mut Log) -> Result<Option<Image>> {
    Ok(path.map(Image::read).transpose()?.and_then(|image| check_companion(image, position, grid, log)))
}

/// One of another size than the position texture is reported and left out.
pub(crate) fn check_companion(mut image: Image, position: &Image, grid: &Grid, log: &mut Log) -> Option<Image> {
    if image.size() == position.size() {
        grid.orient(&mut image);
        check_texture(&mut image, grid, log);
        return Some(image);
    }
    let ([width, height], [own_width, own_height]) = (position.size(), image.size());
    let message = format!(
        "{} is {own_width} x {own_height}, but the position texture is {width} x {height}; it was left out",
        excerpt(&file_name(&image.path))
    );
    log.note(Rule::Texture, 1, message, "use the textures of one export, and do not resize them");
    None
}

/// For textures whose range was not taken from the offsets that they hold, so that an end of it means "or beyond".
pub(crate) fn check_clipping(textures: &SoftTextures, reading: &Reading, fix: &str, log: &mut Log) {
    let (grid, margin) = (&textures.grid, Vec3::splat(0.5 * textures.step));
    let (mut count, mut per_axis) = (0, Vec3::ZERO.as_dvec3());
    let limits = Bounds::UNIT.map(|end| reading.vector(end));
    let shift = Vec3::ZERO.clamp(limits.min, limits.max).length();
    log.is_shifted = shift > textures.step.max(1e-3) * limits.extent().length();
    // The first frame's offsets are 0. That is the end of the range for anything on the ground, and nothing is lost.
    for texel in grid.addressed().skip(if log.is_shifted { 0 } else { grid.distinct.len() }) {
        let value = textures.position.get(texel).truncate();
        let is_at_end = value.cmple(margin) | value.cmpge(1.0 - margin);
        count += usize::from(is_at_end.any());
        per_axis += reading.axes.load(Vec3::from(is_at_end)).abs().as_dvec3();
    }
    if count == 0 {
        return;
    }
    let describe = |axis: usize| {
        let percent = 100.0 * per_axis[axis] / (grid.distinct.len() * grid.frames) as f64;
        let (name, low, high) = (["X", "Y", "Z"][axis], limits.min[axis], limits.max[axis]);
        format!("{percent:.1}% of {name} (held to {low:.3} to {high:.3} m)")
    };
    let axes: Vec<_> = (0..3).filter(|&axis| per_axis[axis] > 0.0).map(describe).collect();
    let mut message =
        format!("offsets sit at an end of the 0-1 range, so motion beyond it is lost: {}", axes.join(", "));
    if log.is_shifted {
        message += &format!("; the range leaves out 0, which moves the whole mesh by {shift:.3} m");
    }
    log.note(Rule::ClippedRange, count, message, fix);
}

/// Labs makes engines cull by the box that it puts in the mesh.
pub(crate) fn check_bounds(positions: impl Iterator<Item = Vec3>, bounds: Bounds, log: &mut Log) {
    let allowed = bounds.grown(0.01 * bounds.extent().length());
    let outside = positions.filter(|&position| !allowed.holds(position)).count();
    if outside > 0 {
        let message = format!("{outside} positions are outside the export's bounds, so the mesh can be culled in view");
        log.playback(Rule::Bounds, outside, message, "export the mesh and textures again, together");
    }
}

//! An export's colour texture.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec4;
use vatforge_core::{Result, excerpt, file_name};
use vatforge_package::texture::Sample;
use vatforge_scene::{ColorBinding, ColorCache};

use super::scene::piece_of;
use super::timeline::frames_at;
use super::{ExportClip, Files, Grid, Image, Log, Mesh, Role, rules};

/// Plays a colour texture. Its colours are those of the grid's distinct texels.
#[derive(Debug)]
struct TextureColors {
    image: Image,
    texels: Vec<usize>,
    stride: usize,
    clips: Vec<ExportClip>,
}

impl ColorCache for TextureColors {
    fn color_count(&self) -> usize {
        self.texels.len()
    }

    fn fits_bytes(&self) -> bool {
        self.image.info.sample == Sample::U8
    }

    fn key_times(&self, animation: usize) -> Vec<f64> {
        let times = |clip: &ExportClip| (0..clip.frames.len()).map(|key| key as f64 / clip.fps).collect();
        self.clips.get(animation).map_or(Vec::new(), times)
    }

    fn sample(&self, animation: Option<usize>, time: f64) -> Result<Vec<Vec4>> {
        let (from, to, share) = frames_at(&self.clips, animation, time);
        let on = |texel: usize, frame: usize| self.image.get(texel + frame * self.stride);
        Ok(self.texels.iter().map(|&texel| on(texel, from).lerp(on(texel, to), share)).collect())
    }
}

/// Gives a binding for each of the mesh's parts. Vertex colours that only repeat the first frame are cleared, or they would
/// count twice. Rigid pieces whose colours never change get them as vertex colours instead, and no bindings.
pub(crate) fn bind(
    image: Image,
    mesh: &mut Mesh,
    grid: &Grid,
    clips: &[ExportClip],
    is_rigid: bool,
) -> Vec<ColorBinding> {
    let ranges = mesh.ranges();
    let first = |texel: &usize| image.get(*texel).clamp(Vec4::ZERO, Vec4::ONE);
    let is_baked_in = is_rigid && grid.addressed().all(|texel| image.get(texel) == first(&(texel % grid.stride)));
    for ((_, primitive), range) in mesh.parts.iter_mut().zip(&ranges) {
        let texels = &grid.texels[range.clone()];
        let sets = &mut primitive.vertices.color_sets;
        let is_same = |(&own, texel): (&[f32; 4], &usize)| first(texel).abs_diff_eq(own.into(), 0.01);
        if sets.first().is_some_and(|set| set.iter().zip(texels).all(is_same)) {
            sets[0].fill([1.0; 4]);
        }
        if is_baked_in {
            sets.resize(sets.len().max(1), vec![[1.0; 4]; texels.len()]);
            sets[0].iter_mut().zip(texels).for_each(|(own, texel)| *own = (Vec4::from(*own) * first(texel)).into());
        }
    }
    if is_baked_in {
        return Vec::new();
    }
    let cache =
        Arc::new(TextureColors { image, texels: grid.distinct.clone(), stride: grid.stride, clips: clips.to_vec() });
    let entries = |range: Range<usize>| range.map(|vertex| piece_of(grid, vertex) as u32).collect();
    ranges.into_iter().map(|range| ColorBinding { cache: cache.clone(), entries: entries(range) }).collect()
}

/// Gives nothing for a texture that would change no colour, or that holds something else.
pub(crate) fn read(files: &Files, position: &Image, grid: &Grid, log: &mut Log) -> Result<Option<Image>> {
    if let Some(spare) = files.get(Role::SpareColor) {
        log.dropped(format!("the spare colour texture {} was left out", excerpt(&file_name(spare))));
    }
    let Some(mut image) = files.get(Role::Color).map(Image::read).transpose()? else { return Ok(None) };
    // Unlike the others, this texture may be tagged as colour.
    image.info.color_tagged = false;
    let Some(image) = rules::check_companion(image, position, grid, log) else { return Ok(None) };
    let [low, high] = grid.extremes(&image);
    if low.min_element() < -0.01 {
        let message = "the colour texture has negative values, so it holds other data, and was left out";
        log.lost(message, "if it is meant as colour, clamp it at 0 and export again");
        return Ok(None);
    }
    Ok(Some(image).filter(|_| [low, high] != [Vec4::ONE; 2]))
}

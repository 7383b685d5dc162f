//! An export's colour texture.

use glam::Vec4;
use vatforge_core::{Result, excerpt, file_name};
use vatforge_package::texture::Sample;

use super::timeline::frames_at;
use super::{ExportClip, Files, Grid, Image, Log, Mesh, Role, rules};

/// A colour for every vertex of the scene at every time.
#[derive(Debug)]
pub struct Colors {
    image: Image,
    /// For each node of the scene's parts, this lists the texel of each vertex.
    texels: Vec<Vec<usize>>,
    stride: usize,
    clips: Vec<ExportClip>,
}

impl Colors {
    /// Vertex colours that only repeat the first frame are cleared, or they would count twice. Rigid pieces whose colours
    /// never change get them as vertex colours instead, and need no texture.
    pub(crate) fn attach(
        image: Image,
        mesh: &mut Mesh,
        grid: &Grid,
        clips: &[ExportClip],
        is_rigid: bool,
    ) -> Option<Self> {
        let texels: Vec<_> = mesh.ranges().into_iter().map(|range| grid.texels[range].to_vec()).collect();
        let first = |texel: &usize| image.get(*texel).clamp(Vec4::ZERO, Vec4::ONE);
        let is_baked_in = is_rigid && grid.addressed().all(|texel| image.get(texel) == first(&(texel % grid.stride)));
        for ((_, primitive), texels) in mesh.parts.iter_mut().zip(&texels) {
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
        (!is_baked_in).then(|| Self { image, texels, stride: grid.stride, clips: clips.to_vec() })
    }

    /// Whether 8 bits lose nothing.
    pub fn fits_bytes(&self) -> bool {
        self.image.info.sample == Sample::U8
    }

    pub fn at(&self, node: usize, vertex: usize, animation: Option<usize>, time: f64) -> [f32; 4] {
        let (from, to, share) = frames_at(&self.clips, animation, time);
        let on = |frame: usize| self.image.get(self.texels[node][vertex] + frame * self.stride);
        on(from).lerp(on(to), share).into()
    }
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
        log.dropped("the colour texture has negative values, so it holds other data, and was left out");
        return Ok(None);
    }
    Ok(Some(image).filter(|_| [low, high] != [Vec4::ONE; 2]))
}

//! Vertex colours that change over time, whichever reader supplies them.

use std::fmt::Debug;
use std::sync::Arc;

use glam::Vec4;
use vatforge_core::Result;

use crate::{CacheSeam, Geometry, Pose};

/// A list of linear colours with opacity, for every moment. They multiply the base colour and the first colour set.
pub trait ColorCache: Debug + Send + Sync {
    fn color_count(&self) -> usize;

    /// Whether 8 bits a channel hold every key without loss.
    fn fits_bytes(&self) -> bool;

    /// The times of its keys in an animation, rising. Colours change at a steady rate from one to the next.
    fn key_times(&self, animation: usize) -> Vec<f64>;

    /// Gives `color_count` colours. Threads call this in no particular order.
    fn sample(&self, animation: Option<usize>, time: f64) -> Result<Vec<Vec4>>;
}

#[derive(Debug, Clone)]
pub struct ColorBinding {
    pub cache: Arc<dyn ColorCache>,
    /// The cache's colour for each vertex.
    pub entries: Vec<u32>,
}

impl Geometry {
    /// Makes changing colours take the place of the first colour set.
    pub fn play_colors(&mut self, binding: ColorBinding) {
        self.vertices.color_sets.iter_mut().take(1).for_each(|set| set.fill([1.0; 4]));
        self.colors = Some(binding);
    }

    /// Stops the changing colours, and keeps their rest values in the first colour set.
    pub(crate) fn freeze_colors(&mut self) -> Result<()> {
        let Some(ColorBinding { cache, entries }) = self.colors.take() else { return Ok(()) };
        let colors = cache.sample(None, 0.0)?;
        let sets = &mut self.vertices.color_sets;
        sets.resize(sets.len().max(1), vec![[1.0; 4]; entries.len()]);
        for (own, entry) in sets[0].iter_mut().zip(entries) {
            *own = (Vec4::from(*own) * colors[entry as usize]).into();
        }
        Ok(())
    }
}

impl Pose {
    /// A cache's colours in this pose, with its share of a loop's seam.
    pub fn sample_colors(&self, cache: &dyn ColorCache) -> Result<Vec<Vec4>> {
        let mut colors = cache.sample(self.animation, self.time)?;
        if let Some(CacheSeam { start, end, share }) = self.cache_seam.filter(|seam| seam.share > 0.0) {
            let first = cache.sample(self.animation, start)?;
            let last = cache.sample(self.animation, end)?;
            for (color, (first, last)) in colors.iter_mut().zip(first.into_iter().zip(last)) {
                *color = (*color + (first - last) * share).max(Vec4::ZERO);
            }
        }
        Ok(colors)
    }
}

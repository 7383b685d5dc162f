//! The colours of a model's points, where they change.

use std::sync::Arc;

use foldhash::HashMap;
use glam::Vec4;
use vatforge_core::Result;
use vatforge_scene::{ColorCache, Pose};

use crate::Model;

/// The caches that a model's parts use, each once.
#[derive(Debug, Default)]
pub(crate) struct ColorCaches {
    list: Vec<Arc<dyn ColorCache>>,
    numbers: HashMap<usize, u32>,
}

impl ColorCaches {
    pub fn add(&mut self, cache: &Arc<dyn ColorCache>) -> u32 {
        *self.numbers.entry(Arc::as_ptr(cache).addr()).or_insert_with(|| {
            self.list.push(cache.clone());
            self.list.len() as u32 - 1
        })
    }
}

impl Model<'_> {
    pub fn has_changing_colors(&self) -> bool {
        !self.color_caches.list.is_empty()
    }

    /// Whether 8 bits a channel hold every key of the colours without loss.
    pub fn colors_fit_bytes(&self) -> bool {
        self.color_caches.list.iter().all(|cache| cache.fits_bytes())
    }

    /// The times at which some colour has a key in an animation, rising.
    pub fn color_keys(&self, animation: usize) -> Vec<f64> {
        let mut keys: Vec<f64> = self.color_caches.list.iter().flat_map(|cache| cache.key_times(animation)).collect();
        keys.sort_unstable_by(f64::total_cmp);
        keys.dedup();
        keys
    }

    /// What each point's own colour is multiplied by in a pose. That is white where it does not change.
    pub fn colors(&self, pose: &Pose) -> Result<Vec<Vec4>> {
        let sampled = self.color_caches.list.iter().map(|cache| pose.sample_colors(&**cache));
        let sampled = sampled.collect::<Result<Vec<_>>>().map_err(|error| self.at_pose(error, pose))?;
        let entries = self.points.iter().map(|point| point.color);
        Ok(entries.map(|entry| entry.map_or(Vec4::ONE, |at| sampled[at.cache as usize][at.point as usize])).collect())
    }
}

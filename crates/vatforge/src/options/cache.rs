//! The options that the readers of simulation caches need.

use std::num::NonZero;

use vatforge_scene::CacheOptions;

use super::BakeOptions;

impl BakeOptions {
    pub(crate) fn for_caches(&self) -> CacheOptions {
        CacheOptions {
            files: self.cache.clone(),
            fps: self.cache_fps,
            default_fps: self.frame_rate(),
            unit: self.cache_unit.map(|unit| unit.metres(1.0)),
            up: self.cache_up,
            threads: NonZero::new(self.threads),
        }
    }
}

//! An archive's times as the scene has them, and as its author would name them.

use std::path::Path;
use std::sync::Arc;

use vatforge_alembic::Archive;
use vatforge_core::Error;

use crate::cache::CacheOptions;

#[derive(Clone)]
pub(super) struct Clock {
    /// The scene's seconds in one of the file's.
    pub stretch: f64,
    /// The author's frames in one of the scene's seconds.
    frame_rate: f64,
    path: Arc<Path>,
}

impl Clock {
    pub fn new(archive: &Archive, path: &Path, options: &CacheOptions) -> Self {
        let sample_rate = archive.sample_rate().unwrap_or(1.0);
        let stretch = options.fps.map_or(1.0, |fps| sample_rate / fps);
        let stated = archive.metadata.get("FramesPerTimeUnit").and_then(|rate| rate.parse().ok());
        Self { stretch, frame_rate: stated.unwrap_or(sample_rate) / stretch, path: path.into() }
    }

    pub fn times(&self, in_file: Vec<f64>) -> Arc<[f64]> {
        in_file.into_iter().map(|time| time * self.stretch).collect()
    }

    /// The number of the frame at a time of the scene.
    pub fn frame(&self, time: f64) -> f64 {
        (time * self.frame_rate * 100.0).round() / 100.0
    }

    /// Says where an error is. It may come up long after the file was opened.
    pub fn locate(&self, error: Error, time: f64) -> Error {
        error.at(format_args!("frame {}", self.frame(time))).in_file(&self.path)
    }
}

//! Collects the colours of a file's frames as they are parsed, and plays them.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::quality::FixedState;
use glam::Vec4;
use vatforge_core::{Error, Result};

use super::frames::{Frames, Spool};
use crate::{ColorBinding, ColorCache};

/// The largest half float, which is the most that a colour texture holds.
const BRIGHTEST: f32 = 65504.0;
/// A byte that was written as text with four decimals is within this many steps of its value.
const BYTE_SLACK: f32 = 0.02;

pub(super) struct ColorRecorder {
    spool: Spool,
    times: Vec<f64>,
    first: Vec<Vec4>,
    /// For each colour, a hash of all its values so far.
    histories: Vec<u64>,
    has_changed: bool,
    fits_bytes: bool,
}

/// The colours of one clip, of which at least one changes.
#[derive(Debug, Clone)]
pub(super) struct ColorFrames {
    /// A store holds triples, so a frame's channels are laid end to end and padded.
    frames: Frames,
    /// For each colour, the first that equals it on every frame.
    alike: Vec<u32>,
    fits_bytes: bool,
}

impl ColorRecorder {
    pub fn new() -> Self {
        Self {
            spool: Spool::new(),
            times: Vec::new(),
            first: Vec::new(),
            histories: Vec::new(),
            has_changed: false,
            fits_bytes: true,
        }
    }

    /// Adds a frame of linear RGBA. Times are in seconds, and must rise.
    pub fn push(&mut self, time: f64, colors: &[[f32; 4]]) -> Result<()> {
        if !colors.as_flattened().iter().all(|value| value.is_finite()) {
            return Err(Error::new("a colour is not a finite number", "mend the colours, and export again"));
        }
        let most = Vec4::new(BRIGHTEST, BRIGHTEST, BRIGHTEST, 1.0);
        let colors: Vec<Vec4> = colors.iter().map(|&color| Vec4::from(color).clamp(Vec4::ZERO, most) + 0.0).collect();
        if self.times.is_empty() {
            self.first.clone_from(&colors);
            self.histories = vec![0; colors.len()];
        }
        if colors.len() != self.first.len() {
            let cause = format!("the number of colours changes from {} to {}", self.first.len(), colors.len());
            return Err(Error::new(cause, "export the same colours on every frame"));
        }
        self.has_changed |= colors != self.first;
        for (history, color) in self.histories.iter_mut().zip(&colors) {
            *history = FixedState::default().hash_one((*history, color.to_array().map(f32::to_bits)));
        }
        let mut channels: Vec<f32> = colors.iter().flat_map(Vec4::to_array).collect();
        let is_byte = |&value: &f32| value <= 1.0 && (255.0 * value - (255.0 * value).round()).abs() <= BYTE_SLACK;
        self.fits_bytes &= channels.iter().all(is_byte);
        channels.resize(channels.len().next_multiple_of(3), 0.0);
        self.times.push(time);
        self.spool.push(channels.as_chunks().0)
    }

    /// Gives nothing if no colour ever changed. `path` is for messages.
    pub fn into_frames(self, path: PathBuf) -> Option<ColorFrames> {
        if !self.has_changed {
            return None;
        }
        let mut firsts = HashMap::new();
        let alike = (0..).zip(self.histories).map(|(entry, history)| *firsts.entry(history).or_insert(entry)).collect();
        let points = (4 * self.first.len()).div_ceil(3);
        let frames = Frames { store: self.spool.finish(path), offset: 0, points, times: self.times };
        Some(ColorFrames { frames, alike, fits_bytes: self.fits_bytes })
    }

    /// Binds the colours as [`ColorFrames::bind`] does, unless none ever changed.
    #[allow(dead_code, reason = "only readers behind cargo features call it")]
    pub fn finish(self, path: PathBuf, entries: impl IntoIterator<Item = u32>) -> Option<ColorBinding> {
        self.into_frames(path).map(|frames| frames.bind(entries))
    }
}

impl ColorFrames {
    /// Plays them in the scene's first animation. Entries whose colours never differ become one, and so share a texel.
    pub fn bind(self, entries: impl IntoIterator<Item = u32>) -> ColorBinding {
        // An entry that is out of range stays so, for the scene's validation to refuse.
        let merged = |entry: u32| self.alike.get(entry as usize).copied().unwrap_or(entry);
        let entries = entries.into_iter().map(merged).collect();
        ColorBinding { cache: Arc::new(ColorPlayback { clips: vec![Some(self)], still: None }), entries }
    }

    fn sample(&self, time: f64) -> Result<Vec<Vec4>> {
        let mut triples = Vec::new();
        self.frames.sample(time, &(0..self.frames.points), &mut triples)?;
        Ok(triples.as_flattened().as_chunks().0.iter().map(|&color| Vec4::from_array(color)).collect())
    }
}

#[derive(Debug)]
pub(super) struct ColorPlayback {
    /// The colours in each of the scene's animations, where they change. At least one has some.
    pub clips: Vec<Option<ColorFrames>>,
    /// The colours at any other time. Without these, the first frame is held.
    pub still: Option<Vec<Vec4>>,
}

impl ColorPlayback {
    fn clip(&self, animation: Option<usize>) -> Option<&ColorFrames> {
        self.clips.get(animation?)?.as_ref()
    }
}

impl ColorCache for ColorPlayback {
    fn color_count(&self) -> usize {
        self.clips.iter().flatten().next().map_or(0, |clip| clip.alike.len())
    }

    fn fits_bytes(&self) -> bool {
        self.clips.iter().all(|clip| clip.as_ref().is_some_and(|clip| clip.fits_bytes))
    }

    fn key_times(&self, animation: usize) -> Vec<f64> {
        self.clip(Some(animation)).map_or(Vec::new(), |clip| clip.frames.times.clone())
    }

    fn sample(&self, animation: Option<usize>, time: f64) -> Result<Vec<Vec4>> {
        match (self.clip(animation), &self.still) {
            (Some(clip), _) => clip.sample(time),
            (None, Some(still)) => Ok(still.clone()),
            (None, None) => {
                self.clips.iter().flatten().next().map_or(Ok(Vec::new()), |clip| clip.sample(clip.frames.times[0]))
            }
        }
    }
}

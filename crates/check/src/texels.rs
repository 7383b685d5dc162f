//! Reads the textures' frames in order, and looks at their values: the rest of the rule `texture`.

use std::ops::Range;

use vatforge_core::{Error, Finding};
use vatforge_package::manifest::{Box3, Texture};
use vatforge_package::play::{Channels, FrameStream, Holds, Layer, Player};
use vatforge_package::texture::Format;
use vatforge_package::{Kernels, Manifest, word};

use crate::images::fault;

/// Eight bits leave a unit vector's squared length within 0.014 of 1.
pub(crate) const UNIT_SLACK: f32 = 0.05;

/// Whether a value is one that fewer bits than the format's can hold.
fn is_coarse(format: Format, value: f32) -> bool {
    let is_step = |steps: f32, slack: f32| (value * steps - (value * steps).round()).abs() <= slack;
    match format {
        Format::Png8 | Format::Png11 => false,
        Format::Png16 | Format::Png8x2 => is_step(255.0, 1e-3) || is_step(65535.0 / 256.0, 1e-3),
        Format::Exr16 => is_step(255.0, 255.0 / 2048.0 * value.abs().min(1.0)),
        Format::Exr32 | Format::Exr15 => is_step(255.0, 1e-4) || value.to_bits().trailing_zeros() >= 13,
    }
}

/// A texture's reader, or why it stopped.
pub(crate) struct Stream<'a>(Result<Box<dyn FrameStream + 'a>, Error>);

impl<'a> Stream<'a> {
    pub fn open(player: &Player<'a>, layer: Layer<'_>) -> Self {
        Self(player.textures.open(layer))
    }

    /// Fills the first of `buffers`, and says how many.
    pub fn read(&mut self, frames: Range<u32>, buffers: &mut Vec<Channels>) -> usize {
        buffers.resize(buffers.len().max(frames.len()), Vec::new());
        for (done, (frame, buffer)) in frames.clone().zip(buffers).enumerate() {
            let Ok(reader) = &mut self.0 else { return done };
            if let Err(error) = reader.read_frame(frame, buffer) {
                self.0 = Err(error);
                return done;
            }
        }
        frames.len()
    }

    /// Reads what lies below the last frame, where a file may be cut short too.
    pub fn finish(self) -> Option<Error> {
        self.0.and_then(FrameStream::finish).err()
    }
}

/// What is odd about some frames' values.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Scan {
    not_finite: usize,
    outside: usize,
    not_unit: usize,
    has_inner_values: bool,
    has_fine_values: bool,
}

impl Scan {
    pub fn new(manifest: &Manifest, layer: Layer<'_>, kernels: Kernels, frame: &Channels, was_changed: bool) -> Self {
        let count = |low, high| frame.iter().map(|values| kernels.count_outside(values, low, high)).sum::<usize>();
        let format = layer.texture.format;
        let mut scan = Self::default();
        if layer.channels == 2 {
            // Every code is a direction.
            return scan;
        }
        let holds_words = format == Format::Exr15 || manifest.basis.is_some();
        if format.is_float() || holds_words {
            let is_in_metres =
                layer.holds == Holds::Positions && manifest.clips.iter().all(|clip| clip.range == Box3::UNIT);
            let outside = match (holds_words, is_in_metres) {
                (true, _) => count(0.0, word::FLOAT_LIMIT),
                (_, true) => count(f32::MIN, f32::MAX),
                _ => count(0.0, 1.0),
            };
            scan.not_finite = if outside > 0 { count(f32::MIN, f32::MAX) } else { 0 };
            scan.outside = outside - scan.not_finite;
        }
        let used = [0, 1, 2].map(|channel| &frame[channel][..layer.layout.points as usize]);
        if layer.holds != Holds::Positions {
            scan.not_unit = kernels.count_not_unit(used, UNIT_SLACK);
        } else if was_changed {
            // Simple motion may need few bits by nature, so only a file that was rewritten is suspected.
            let inner = || used.into_iter().flatten().filter(|value| ![0.0, 1.0].contains(*value));
            scan.has_inner_values = inner().next().is_some();
            scan.has_fine_values = inner().any(|&value| !is_coarse(format, value));
        }
        scan
    }

    pub fn add(&mut self, other: Self) {
        self.not_finite += other.not_finite;
        self.outside += other.outside;
        self.not_unit += other.not_unit;
        self.has_inner_values |= other.has_inner_values;
        self.has_fine_values |= other.has_fine_values;
    }

    pub fn findings(self, texture: &Texture) -> impl Iterator<Item = Finding> {
        let is_coarse = self.has_inner_values && !self.has_fine_values;
        let faults = [
            (self.not_finite, "it has values that are not finite".into()),
            (self.outside, "it has values outside 0 to 1".into()),
            (self.not_unit, "it has texels that are not unit vectors, as after a colour conversion or a blur".into()),
            (is_coarse.into(), format!("its values were cut to fewer bits than {} holds", texture.format)),
        ];
        faults.into_iter().filter(|one| one.0 > 0).map(|(count, cause)| fault(&texture.files[0], count, &cause))
    }
}

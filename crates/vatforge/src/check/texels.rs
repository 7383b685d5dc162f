//! Reads the textures' frames in order, and looks at their values: the rest of the rule `texture`.

use std::ops::Range;

use vatforge_core::Error;
use vatforge_package::manifest::{Box3, Texture};
use vatforge_package::texture::{Format, TextureReader};
use vatforge_package::{Layout, Meter, Package};

use super::images::fault;
use crate::Finding;

/// A row of frames is decoded at once. This is twice the row of a million points in the largest image.
const MAX_BAND_TEXELS: u64 = 1 << 26;
/// Eight bits leave a unit vector's squared length within 0.014 of 1.
const UNIT_SLACK: f32 = 0.05;

/// One frame of one texture: per channel, every texel of its block.
pub(super) type Channels = Vec<Vec<f32>>;

/// One frame of the textures that move, in the order of [`Layer::of`]. One that is absent or damaged is `None`.
pub(super) type Texels<'a> = [Option<&'a Channels>; 3];

/// A texture that has a block for each frame.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    pub texture: &'a Texture,
    layout: Layout,
    channels: usize,
    holds: Holds,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    Shares,
    Metres,
    Directions,
}

impl<'a> Layer<'a> {
    /// Position, normal and tangent.
    pub fn of(package: &'a Package) -> [Option<Self>; 3] {
        let manifest = &package.manifest;
        let is_raw = manifest.clips.iter().all(|clip| clip.range == Box3::UNIT);
        let directions = |texture| Self { texture, layout: manifest.layout, channels: 3, holds: Holds::Directions };
        let position = Self {
            layout: manifest.bones.as_ref().map_or(manifest.layout, |bones| bones.layout),
            channels: 3 + usize::from(manifest.has_packed_normals() || manifest.bones.is_some()),
            holds: if is_raw { Holds::Metres } else { Holds::Shares },
            ..directions(&manifest.position)
        };
        [Some(position), manifest.normal_texture().map(directions), manifest.tangent.as_ref().map(directions)]
    }

    pub fn block_texels(&self) -> usize {
        self.layout.columns as usize * self.layout.rows_per_frame as usize
    }

    pub fn open(&self, package: &Package) -> Stream {
        let paths: Vec<_> = self.texture.files.iter().map(|name| package.file(name)).collect();
        let reader = TextureReader::open(&paths, self.texture.format, self.channels, self.layout);
        if reader.is_ok() && u64::from(self.layout.width) * u64::from(self.layout.rows_per_frame) > MAX_BAND_TEXELS {
            return Stream(Err(Error::new(
                format!("a row of frames has over {MAX_BAND_TEXELS} texels, too many to check"),
                "",
            )));
        }
        Stream(reader)
    }

    pub fn scan(&self, meter: Meter, frame: &Channels, was_changed: bool) -> Scan {
        let count = |low, high| frame.iter().map(|values| meter.count_outside(values, low, high)).sum::<usize>();
        let mut scan = Scan::default();
        if self.texture.format.is_float() {
            let outside = if self.holds == Holds::Metres { count(f32::MIN, f32::MAX) } else { count(0.0, 1.0) };
            scan.not_finite = if outside > 0 { count(f32::MIN, f32::MAX) } else { 0 };
            scan.outside = outside - scan.not_finite;
        }
        let used = [0, 1, 2].map(|channel| &frame[channel][..self.layout.points as usize]);
        if self.holds == Holds::Directions {
            scan.not_unit = meter.count_not_unit(used, UNIT_SLACK);
        } else if was_changed {
            // Simple motion may need few bits by nature, so only a file that was rewritten is suspected.
            let inner = || used.into_iter().flatten().filter(|value| ![0.0, 1.0].contains(*value));
            scan.has_inner_values = inner().next().is_some();
            scan.has_fine_values = inner().any(|&value| !is_coarse(self.texture.format, value));
        }
        scan
    }
}

/// Whether a value is one that fewer bits than the format's can hold.
fn is_coarse(format: Format, value: f32) -> bool {
    let is_step = |steps: f32, slack: f32| (value * steps - (value * steps).round()).abs() <= slack;
    match format {
        Format::Png8 => false,
        Format::Png16 | Format::Png8x2 => is_step(255.0, 1e-3) || is_step(65535.0 / 256.0, 1e-3),
        Format::Exr16 => is_step(255.0, 255.0 / 2048.0 * value.abs().min(1.0)),
        Format::Exr32 => is_step(255.0, 1e-4) || value.to_bits().trailing_zeros() >= 13,
    }
}

/// A texture's reader, or why it stopped.
pub(super) struct Stream(Result<TextureReader, Error>);

impl Stream {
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
        self.0.and_then(TextureReader::finish).err()
    }
}

/// What is odd about some frames' values.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Scan {
    not_finite: usize,
    outside: usize,
    not_unit: usize,
    has_inner_values: bool,
    has_fine_values: bool,
}

impl Scan {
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

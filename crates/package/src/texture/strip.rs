//! A run of image rows on its way from floats to compressed bytes.

use fearless_simd::{Level, dispatch};

use super::rows::Rows;
use super::{Format, TextureSpec, eleven_bits, exr_write, halves, png_write};

/// Rounds values to what a format can store.
#[derive(Debug, Clone)]
pub struct Rounder {
    format: Format,
    level: Level,
    /// Per channel, the last values as stored: whole levels, or the bits of halves. Unused for whole floats.
    stored: [Vec<u16>; 4],
}

impl Rounder {
    pub fn new(format: Format, level: Level) -> Self {
        Self { format, level, stored: Default::default() }
    }

    /// Replaces each value of up to four channels with the one that a decoder will read back.
    pub fn round(&mut self, channels: &mut [Vec<f32>]) {
        for (channel, (values, stored)) in channels.iter_mut().zip(&mut self.stored).enumerate() {
            stored.resize(values.len(), 0);
            match self.format {
                Format::Exr32 | Format::Exr15 => {}
                Format::Exr16 => halves::round(self.level, values, stored),
                Format::Png8 => dispatch!(self.level, _ => round_to_levels(values, stored, 255.0, 1.0)),
                Format::Png11 => {
                    let steps = eleven_bits::STEPS[channel];
                    dispatch!(self.level, _ => round_to_levels(values, stored, steps, 1.0 - 1.0 / steps));
                }
                Format::Png16 | Format::Png8x2 => {
                    dispatch!(self.level, _ => round_to_levels(values, stored, 65535.0, 1.0))
                }
            }
        }
    }
}

/// There are `steps` from 0 to 1, and `top` is the highest value that can be stored.
#[inline(always)]
fn round_to_levels(values: &mut [f32], levels: &mut [u16], steps: f32, top: f32) {
    assert!(top >= 0.0);
    // Adding 2^23 leaves the nearest whole number in the low bits. Unlike `as u16`, that vectorises.
    const SHIFT: f32 = 8_388_608.0;
    let step = 1.0 / steps;
    for (value, level) in values.iter_mut().zip(levels) {
        let shifted = value.clamp(0.0, top) * steps + SHIFT;
        *level = shifted.to_bits() as u16;
        *value = (shifted - SHIFT) * step;
    }
}

/// Reused from one run of rows to the next: [`Self::start`], [`Self::put`] any number of times, then [`Self::encode`].
#[derive(Debug, Clone)]
pub struct Strip {
    spec: TextureSpec,
    rounder: Rounder,
    first_row: usize,
    pub(super) files: Vec<Rows>,
}

impl Strip {
    pub fn new(spec: TextureSpec, level: Level) -> Self {
        let files = vec![Rows::default(); spec.format.file_count()];
        Self { spec, rounder: Rounder::new(spec.format, level), first_row: 0, files }
    }

    /// Begins these rows of the image, with every texel 0.
    pub fn start(&mut self, rows: std::ops::Range<usize>) {
        self.first_row = rows.start;
        for file in &mut self.files {
            file.raw.clear();
            file.raw.resize(rows.len() * self.spec.row_bytes(), 0);
        }
    }

    /// Stores a run of texels from `(x, y)` rightwards, and leaves in `channels` what a decoder will read back.
    pub fn put(&mut self, x: usize, y: usize, channels: &mut [Vec<f32>]) {
        self.rounder.round(channels);
        let (spec, stored) = (&self.spec, &self.rounder.stored);
        for (index, file) in self.files.iter_mut().enumerate() {
            let row = &mut file.raw[(y - self.first_row) * spec.row_bytes()..][..spec.row_bytes()];
            dispatch!(self.rounder.level, _ => match (spec.format, index) {
                (Format::Exr16, _) => store_planes(spec, row, x, stored, u16::to_le_bytes),
                (Format::Exr32 | Format::Exr15, _) => store_planes(spec, row, x, channels, f32::to_le_bytes),
                (Format::Png16, _) => store_texels(spec, row, x, stored, u16::to_be_bytes),
                (Format::Png11, _) => eleven_bits::store(&mut row.as_chunks_mut().0[x..], stored),
                (Format::Png8x2, 0) => store_texels(spec, row, x, stored, |level| [(level >> 8) as u8]),
                (Format::Png8 | Format::Png8x2, _) => store_texels(spec, row, x, stored, |level| [level as u8]),
            });
        }
    }

    /// How much the last [`Self::encode`] gave, in all files.
    pub fn encoded_bytes(&self) -> usize {
        self.files.iter().map(|file| file.encoded.len()).sum()
    }

    pub fn encode(&mut self) {
        for file in &mut self.files {
            file.encoded.clear();
            if self.spec.format.is_exr() {
                exr_write::encode(self.rounder.level, &self.spec, self.first_row, file);
            } else {
                png_write::encode(self.rounder.level, &self.spec, file);
            }
        }
    }
}

/// EXR keeps a row's channels apart, in alphabetical order: A, B, G, R.
#[inline(always)]
fn store_planes<T: Copy, const N: usize>(
    spec: &TextureSpec,
    row: &mut [u8],
    x: usize,
    channels: &[Vec<T>],
    bytes: impl Fn(T) -> [u8; N],
) {
    let planes = row.as_chunks_mut::<N>().0.chunks_mut(spec.width);
    for (plane, values) in
        planes.zip([3, 2, 1, 0].into_iter().skip(4 - spec.channels).map(|channel| &channels[channel]))
    {
        for (sample, &value) in plane[x..].iter_mut().zip(values) {
            *sample = bytes(value);
        }
    }
}

/// PNG interleaves them.
#[inline(always)]
fn store_texels<const N: usize>(
    spec: &TextureSpec,
    row: &mut [u8],
    x: usize,
    [r, g, b, a]: &[Vec<u16>; 4],
    bytes: impl Fn(u16) -> [u8; N],
) {
    let samples = &mut row.as_chunks_mut::<N>().0[x * spec.channels..];
    let colors = r.iter().zip(g).zip(b);
    if spec.channels == 2 {
        for (texel, (&r, &g)) in samples.as_chunks_mut::<2>().0.iter_mut().zip(r.iter().zip(g)) {
            *texel = [bytes(r), bytes(g)];
        }
    } else if spec.channels == 3 {
        for (texel, ((&r, &g), &b)) in samples.as_chunks_mut::<3>().0.iter_mut().zip(colors) {
            *texel = [bytes(r), bytes(g), bytes(b)];
        }
    } else {
        for (texel, (((&r, &g), &b), &a)) in samples.as_chunks_mut::<4>().0.iter_mut().zip(colors.zip(a)) {
            *texel = [bytes(r), bytes(g), bytes(b), bytes(a)];
        }
    }
}

use std::fs::File;
use std::io::BufReader;

use fearless_simd::{Level, dispatch};
use png::{BitDepth, Decoder, Reader, Transformations};
use vatforge_core::Result;

use super::info::damaged;
use super::{ImageInfo, Sample};

pub(super) struct PngReader {
    reader: Reader<BufReader<File>>,
    samples: usize,
    is_wide: bool,
    next_row: usize,
    level: Level,
}

impl PngReader {
    pub fn open(file: BufReader<File>) -> Result<(Self, ImageInfo)> {
        let mut decoder = Decoder::new(file);
        // An optimiser may have turned the file into a palette without changing a value.
        decoder.set_transformations(Transformations::EXPAND);
        let reader = decoder.read_info().map_err(damaged)?;
        let ((color, depth), header) = (reader.output_color_type(), reader.info());
        if header.interlaced {
            return Err(damaged("it is interlaced"));
        }
        let is_wide = depth == BitDepth::Sixteen;
        let has_gamma = header.gama_chunk.is_some_and(|gamma| (gamma.into_value() - 1.0).abs() > 0.01);
        let info = ImageInfo {
            width: header.width as usize,
            height: header.height as usize,
            has_alpha: color.samples() % 2 == 0,
            sample: if is_wide { Sample::U16 } else { Sample::U8 },
            color_tagged: has_gamma || header.srgb.is_some() || header.icc_profile.is_some(),
        };
        info.check_size()?;
        Ok((Self { reader, samples: color.samples(), is_wide, next_row: 0, level: Level::new() }, info))
    }

    /// A PNG can only be read downwards.
    pub fn has_passed(&self, y: usize) -> bool {
        y < self.next_row
    }

    /// Reads on to the last chunk, without which some loaders refuse the file.
    pub fn finish(&mut self) -> Result<()> {
        self.reader.finish().map_err(damaged)
    }

    pub fn append_row(&mut self, y: usize, channels: &mut [Vec<f32>]) -> Result<()> {
        for _ in self.next_row..y {
            self.reader.next_row().map_err(damaged)?;
        }
        self.next_row = y + 1;
        let row = self.reader.next_row().map_err(damaged)?.ok_or_else(|| damaged("it ends early"))?;
        let (level, row) = (self.level, row.data());
        match (self.samples, self.is_wide) {
            (1, false) => split::<1, 1>(level, row, channels),
            (2, false) => split::<2, 1>(level, row, channels),
            (3, false) => split::<3, 1>(level, row, channels),
            (_, false) => split::<4, 1>(level, row, channels),
            (1, true) => split::<1, 2>(level, row, channels),
            (2, true) => split::<2, 2>(level, row, channels),
            (3, true) => split::<3, 2>(level, row, channels),
            (_, true) => split::<4, 2>(level, row, channels),
        }
        Ok(())
    }
}

/// Spreads interleaved grey, grey and alpha, RGB or RGBA over RGBA channels. The sizes are constants so that it vectorises.
fn split<const SAMPLES: usize, const BYTES: usize>(level: Level, row: &[u8], channels: &mut [Vec<f32>]) {
    let samples = row.as_chunks::<BYTES>().0;
    let count = samples.len() / SAMPLES;
    for (channel, values) in channels.iter_mut().enumerate() {
        let start = values.len();
        values.resize(start + count, 1.0);
        let first = match (channel, SAMPLES) {
            (3, 1 | 3) => continue,
            (3, _) => SAMPLES - 1,
            (_, 1 | 2) => 0,
            _ => channel,
        };
        // From its first sample on, a channel is the first of every whole texel, and of the part of one that is left.
        let (texels, rest) = samples[first..].as_chunks::<SAMPLES>();
        let values = &mut values[start..];
        dispatch!(level, _ => for (value, texel) in values.iter_mut().zip(texels) {
            *value = share(texel[0]);
        });
        if let Some(&last) = rest.first() {
            values[count - 1] = share(last);
        }
    }
}

#[inline(always)]
fn share<const BYTES: usize>(sample: [u8; BYTES]) -> f32 {
    match sample.as_slice() {
        &[high, low] => f32::from(u16::from_be_bytes([high, low])) / 65535.0,
        bytes => f32::from(bytes[0]) / 255.0,
    }
}

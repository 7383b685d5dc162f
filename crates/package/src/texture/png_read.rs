use std::fs::File;
use std::io::BufReader;

use png::{BitDepth, Decoder, Reader, Transformations};
use vatforge_core::Result;

use super::info::damaged;
use super::{ImageInfo, Sample};

pub(super) struct PngReader {
    reader: Reader<BufReader<File>>,
    samples: usize,
    is_wide: bool,
    next_row: usize,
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
        Ok((Self { reader, samples: color.samples(), is_wide, next_row: 0 }, info))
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
        if self.is_wide {
            split(row.data().as_chunks().0, self.samples, channels, |bytes| {
                f32::from(u16::from_be_bytes(bytes)) / 65535.0
            });
        } else {
            split(row.data(), self.samples, channels, |byte| f32::from(byte) / 255.0);
        }
        Ok(())
    }
}

/// Spreads interleaved grey, grey and alpha, RGB or RGBA over RGBA channels.
fn split<T: Copy>(row: &[T], samples: usize, channels: &mut [Vec<f32>], value: impl Fn(T) -> f32) {
    for (channel, values) in channels.iter_mut().enumerate() {
        let sample = match (channel, samples) {
            (3, 1 | 3) => {
                values.extend(std::iter::repeat_n(1.0, row.len() / samples));
                continue;
            }
            (3, _) => samples - 1,
            (_, 1 | 2) => 0,
            _ => channel,
        };
        values.extend(row.chunks_exact(samples).map(|texel| value(texel[sample])));
    }
}

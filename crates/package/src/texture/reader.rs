//! Reads textures row by row, so that memory does not grow with the number of frames.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use vatforge_core::{Context, Error, Result, open_file};

use super::exr_read::ExrReader;
use super::info::{ImageInfo, damaged};
use super::png_read::PngReader;
use super::{Compression, Format, TextureSpec, eleven_bits};
use crate::Layout;

enum Codec {
    Png(Box<PngReader>),
    Exr(Box<ExrReader>),
}

/// One PNG or EXR file, recognised by its content.
pub struct ImageReader {
    path: PathBuf,
    pub info: ImageInfo,
    codec: Codec,
}

impl ImageReader {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = BufReader::with_capacity(1 << 16, open_file(path)?.0);
        let opened = match file.fill_buf().map_err(damaged).in_file(path)? {
            [0x89, b'P', b'N', b'G', ..] => {
                PngReader::open(file).map(|(reader, info)| (Codec::Png(reader.into()), info))
            }
            [0x76, 0x2F, 0x31, 0x01, ..] => {
                ExrReader::open(file).map(|(reader, info)| (Codec::Exr(reader.into()), info))
            }
            _ => Err(damaged("it is neither PNG nor EXR")),
        };
        let (codec, info) = opened.in_file(path)?;
        Ok(Self { path: path.to_owned(), info, codec })
    }

    /// Appends row `y` to up to four channels, RGBA, with integers scaled to 0..1. A missing alpha reads as 1.
    pub fn append_row(&mut self, y: usize, channels: &mut [Vec<f32>]) -> Result<()> {
        if matches!(&self.codec, Codec::Png(reader) if reader.has_passed(y)) {
            *self = Self::open(&self.path)?;
        }
        match &mut self.codec {
            _ if y >= self.info.height => Err(damaged(format_args!("it has no row {y}"))),
            Codec::Png(reader) => reader.append_row(y, channels),
            Codec::Exr(reader) => reader.append_row(y, channels),
        }
        .in_file(&self.path)
    }
}

/// A package's texture, frame by frame.
pub struct TextureReader {
    images: Vec<ImageReader>,
    spec: TextureSpec,
    layout: Layout,
    /// Which row of blocks `band` holds.
    band_top: Option<u32>,
    band: Vec<Vec<f32>>,
    /// The second image of `png8x2`, or the pixels of an image whose texels are packed into them.
    pixels: Vec<Vec<f32>>,
    frame: Vec<Vec<f32>>,
}

impl TextureReader {
    /// Refuses files whose size, depth or channels are not what the manifest says.
    pub fn open(paths: &[PathBuf], format: Format, channels: usize, layout: Layout) -> Result<Self> {
        let spec = layout.spec(format, channels, Compression::None);
        let open = |path: &PathBuf| {
            let image = ImageReader::open(path)?;
            check_info(&image.info, &spec).in_file(path).map(|()| image)
        };
        let images = paths.iter().map(open).collect::<Result<_>>()?;
        let empty = vec![Vec::new(); channels];
        let pixels = vec![Vec::new(); spec.image_channels()];
        Ok(Self { images, spec, layout, band_top: None, band: empty.clone(), pixels, frame: empty })
    }

    /// Per channel, the value of every texel in a frame's block, by point.
    pub fn frame(&mut self, frame: u32) -> Result<&[Vec<f32>]> {
        let (left, top) = self.layout.origin(frame);
        if self.band_top != Some(top) {
            self.band_top = None;
            self.read_band(top as usize)?;
            self.band_top = Some(top);
        }
        for (values, band) in self.frame.iter_mut().zip(&self.band) {
            values.clear();
            for row in band.chunks(self.layout.width as usize) {
                values.extend_from_slice(&row[left as usize..][..self.layout.columns as usize]);
            }
        }
        Ok(&self.frame)
    }

    /// The same into the caller's buffers, which it trades for its own.
    pub fn read_frame(&mut self, frame: u32, channels: &mut Vec<Vec<f32>>) -> Result<()> {
        self.frame(frame)?;
        channels.resize(self.frame.len(), Vec::new());
        std::mem::swap(&mut self.frame, channels);
        Ok(())
    }

    /// Decodes the rest of each file, below the last frame that was read.
    pub fn finish(self) -> Result<()> {
        let below = self.band_top.map_or(0, |top| top + self.layout.rows_per_frame)..self.layout.height;
        for mut image in self.images {
            below.clone().try_for_each(|y| image.append_row(y as usize, &mut []))?;
            if let Codec::Png(reader) = &mut image.codec {
                reader.finish().in_file(&image.path)?;
            }
        }
        Ok(())
    }

    fn read_band(&mut self, top: usize) -> Result<()> {
        let is_packed = self.pixels.len() != self.band.len();
        let buffers = [&mut self.band, &mut self.pixels].into_iter().skip(is_packed.into());
        for (image, channels) in self.images.iter_mut().zip(buffers) {
            channels.iter_mut().for_each(Vec::clear);
            (top..top + self.layout.rows_per_frame as usize).try_for_each(|y| image.append_row(y, channels))?;
        }
        match self.spec.format {
            Format::Png8x2 => {
                for (highs, lows) in self.band.iter_mut().zip(&self.pixels) {
                    // Bytes come back exactly when they are multiplied, so the result has the bits that png16 gives.
                    let join = |high: f32, low: f32| (high * 255.0 * 256.0 + low * 255.0) / 65535.0;
                    highs.iter_mut().zip(lows).for_each(|(high, &low)| *high = join(*high, low));
                }
            }
            Format::Png11 => eleven_bits::unpack(&self.pixels, &mut self.band),
            _ if is_packed => self.unpair(),
            _ => {}
        }
        Ok(())
    }

    fn unpair(&mut self) {
        let pixels = self.spec.image_width();
        for (channel, texels) in self.band.iter_mut().enumerate() {
            texels.clear();
            for (even, odd) in self.pixels[channel].chunks(pixels).zip(self.pixels[channel + 2].chunks(pixels)) {
                texels.extend(even.iter().zip(odd).flat_map(|(&even, &odd)| [even, odd]).take(self.spec.width));
            }
        }
    }
}

fn check_info(info: &ImageInfo, spec: &TextureSpec) -> Result<()> {
    let (format, width, height) = (spec.format, spec.image_width(), spec.height);
    let cause = if (info.width, info.height) != (width, height) {
        format!("the image is {} x {}, but was baked at {width} x {height}", info.width, info.height)
    } else if info.sample != format.sample() {
        format!("the image holds {}, but was baked as {}", info.sample.describe(), format.sample().describe())
    } else if spec.image_channels() == 4 && !info.has_alpha {
        "the image has lost its alpha channel".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::new(cause, "bake it again, and keep image tools away from it"))
}

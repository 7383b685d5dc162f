//! A whole texture in memory, in any format that the exporters write.

use std::fmt::Display;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use glam::Vec4;
use image::ImageDecoder;
use image::codecs::tga::TgaDecoder;
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use vatforge_core::{Context, Error, MAX_FILE_BYTES, Result, open_file, read_file};
use vatforge_package::texture::{ImageInfo, ImageReader, Sample};

/// Twice the largest texture that Labs sets up an engine for.
const MAX_TEXELS: usize = 2 * 8192 * 8192;

#[derive(Debug)]
pub(crate) struct Image {
    pub path: PathBuf,
    pub info: ImageInfo,
    /// Row by row from the top, with integers scaled to 0..1. A missing alpha is 1.
    pub texels: Vec<[f32; 4]>,
}

impl Image {
    pub fn read(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let decoded = match extension.to_str() {
            Some("tif" | "tiff") => read_tiff(path),
            Some("tga") => read_file(path, MAX_FILE_BYTES).and_then(|bytes| read_tga(&bytes)),
            _ => read_png_or_exr(path),
        };
        let (info, texels) = decoded.map_err(|error| Error { remedy: REMEDY.into(), ..error }).in_file(path)?;
        Ok(Self { path: path.to_owned(), info, texels })
    }

    pub fn get(&self, texel: usize) -> Vec4 {
        self.texels[texel].into()
    }

    pub fn size(&self) -> [usize; 2] {
        [self.info.width, self.info.height]
    }

    pub fn is_float(&self) -> bool {
        matches!(self.info.sample, Sample::F16 | Sample::F32)
    }

    /// The gap between neighbouring values just below 1.
    pub fn step(&self) -> f32 {
        match self.info.sample {
            Sample::U8 => 1.0 / 255.0,
            Sample::U16 => 1.0 / 65535.0,
            Sample::F16 => 1.0 / 2048.0,
            Sample::F32 => 0.0,
        }
    }
}

type Decoded = Result<(ImageInfo, Vec<[f32; 4]>)>;

const REMEDY: &str = "restore the file, or export it again";

fn damaged(detail: impl Display) -> Error {
    Error::new(format!("the image cannot be decoded: {detail}"), REMEDY)
}

fn check_size(width: usize, height: usize) -> Result<()> {
    if (1..=MAX_TEXELS).contains(&width.saturating_mul(height)) {
        return Ok(());
    }
    Err(damaged(format_args!("it is {width} x {height}, and the limit is {MAX_TEXELS} texels")))
}

/// `image` is not used for these or for TIFF, because it hides half floats and colour tags, which the rules ask about.
fn read_png_or_exr(path: &Path) -> Decoded {
    let mut reader = ImageReader::open(path)?;
    let info = reader.info;
    check_size(info.width, info.height)?;
    let (mut texels, mut row) = (Vec::new(), [const { Vec::new() }; 4]);
    for y in 0..info.height {
        row.iter_mut().for_each(Vec::clear);
        reader.append_row(y, &mut row)?;
        texels.extend((0..info.width).map(|x| row.each_ref().map(|channel| channel[x])));
    }
    Ok((info, texels))
}

fn read_tiff(path: &Path) -> Decoded {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MAX_TEXELS * size_of::<[f32; 4]>();
    let mut decoder = Decoder::new(BufReader::new(open_file(path)?.0)).map_err(damaged)?.with_limits(limits);
    let (width, height) = decoder.dimensions().map(|(w, h)| (w as usize, h as usize)).map_err(damaged)?;
    check_size(width, height)?;
    let channels = match decoder.colortype().map_err(damaged)? {
        ColorType::RGB(_) => 3,
        ColorType::RGBA(_) | ColorType::Multiband { num_samples: 4, .. } => 4,
        _ => return Err(damaged("it is not RGB or RGBA")),
    };
    let (sample, texels) = match decoder.read_image().map_err(damaged)? {
        DecodingResult::U8(data) => (Sample::U8, to_rgba(&data, channels, |value| f32::from(value) / 255.0)),
        DecodingResult::U16(data) => (Sample::U16, to_rgba(&data, channels, |value| f32::from(value) / 65535.0)),
        DecodingResult::F16(data) => (Sample::F16, to_rgba(&data, channels, f32::from)),
        DecodingResult::F32(data) => (Sample::F32, to_rgba(&data, channels, f32::from)),
        _ => return Err(damaged("its samples are not 8- or 16-bit integers, or floats")),
    };
    if texels.len() != width * height {
        return Err(damaged("its channels are stored apart"));
    }
    Ok((ImageInfo { width, height, has_alpha: channels == 4, sample, color_tagged: false }, texels))
}

fn to_rgba<T: Copy>(data: &[T], channels: usize, value: impl Fn(T) -> f32) -> Vec<[f32; 4]> {
    let texel = |samples: &[T]| std::array::from_fn(|channel| samples.get(channel).map_or(1.0, |&s| value(s)));
    data.chunks_exact(channels).map(texel).collect()
}

fn read_tga(bytes: &[u8]) -> Decoded {
    let decoder = TgaDecoder::new(bytes).map_err(damaged)?;
    let ((width, height), channels) = (decoder.dimensions(), usize::from(decoder.color_type().channel_count()));
    let (width, height) = (width as usize, height as usize);
    check_size(width, height)?;
    // One packet of two bytes or more repeats a texel at most 128 times.
    if channels < 3 || width * height > 64 * bytes.len() {
        return Err(damaged("it is not RGB or RGBA, or it ends early"));
    }
    let mut data = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut data).map_err(damaged)?;
    let info = ImageInfo { width, height, has_alpha: channels == 4, sample: Sample::U8, color_tagged: false };
    Ok((info, to_rgba(&data, channels, |value| f32::from(value) / 255.0)))
}

#[cfg(test)]
mod tests {
    use tiff::encoder::{TiffEncoder, colortype};

    use super::*;

    #[test]
    fn a_tga_is_stored_bottom_up_in_blue_green_red_runs() {
        let header = [0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 24, 0];
        let file = [&header[..], &[0x81, 255, 0, 0], &[0x01, 0, 0, 255, 0, 51, 0]].concat();
        let blue = [0.0, 0.0, 1.0, 1.0];
        assert_eq!(read_tga(&file).unwrap().1, [[1.0, 0.0, 0.0, 1.0], [0.0, 0.2, 0.0, 1.0], blue, blue]);
        assert!((0..file.len()).all(|length| read_tga(&file[..length]).is_err()));
    }

    #[test]
    fn a_float_tiff_keeps_values_outside_0_to_1() {
        let file = tempfile::Builder::new().suffix(".tiff").tempfile().unwrap();
        let texels = [[-3.0, 0.5, 200.0, 0.25], [1.0, 2.0, 3.0, 4.0]];
        let mut encoder = TiffEncoder::new(file.as_file()).unwrap();
        encoder.write_image::<colortype::RGBA32Float>(1, 2, texels.as_flattened()).unwrap();
        assert_eq!(Image::read(file.path()).unwrap().texels, texels);
    }
}

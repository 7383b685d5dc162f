//! Weight and height maps. Each covers the whole area, with +X to the right and +Z downwards.

use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use image::codecs::png::PngDecoder;
use image::{ImageDecoder, ImageError};
use vatforge_core::{Context, Error, Result, open_file};

/// Terrain tools stop at about 8193 x 8193.
const MAX_PIXELS: u64 = 100_000_000;
const WHITE: f64 = 65535.0;

#[derive(Debug)]
pub(crate) struct GreyMap {
    width: usize,
    height: usize,
    values: Vec<u16>,
}

impl GreyMap {
    pub fn read(path: &Path) -> Result<Self> {
        let decoder = PngDecoder::new(BufReader::new(open_file(path)?.0)).map_err(undecodable).in_file(path)?;
        let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
        if u64::from(width) * u64::from(height) > MAX_PIXELS {
            let cause = format!("{width} x {height} is over the limit of {MAX_PIXELS} pixels");
            return Err(Error::new(cause, "scale the map down").in_file(path));
        }
        let mut bytes = vec![0; decoder.total_bytes() as usize];
        decoder.read_image(&mut bytes).map_err(undecodable).in_file(path)?;
        let sample_bytes = usize::from(color.bytes_per_pixel() / color.channel_count());
        let values =
            bytes.chunks_exact(color.bytes_per_pixel().into()).map(|pixel| brightness(pixel, sample_bytes)).collect();
        Ok(Self { width: width as usize, height: height as usize, values })
    }

    pub fn pixels(&self) -> usize {
        self.values.len()
    }

    fn value(&self, x: usize, y: usize) -> f64 {
        f64::from(self.values[y.min(self.height - 1) * self.width + x.min(self.width - 1)]) / WHITE
    }

    /// The pixel under a point, so that nothing strays over the edge of a mask.
    pub fn nearest(&self, uv: DVec2) -> f64 {
        self.value((uv.x * self.width as f64) as usize, (uv.y * self.height as f64) as usize)
    }

    /// Steps from the first pixel to the last, which lie on the area's edges as a terrain's vertices do.
    fn steps(&self) -> DVec2 {
        DVec2::new((self.width - 1) as f64, (self.height - 1) as f64)
    }

    fn smooth(&self, uv: DVec2) -> f64 {
        let at = uv * self.steps();
        let (x, y) = (at.x as usize, at.y as usize);
        let along = |y: usize| self.value(x, y) + (self.value(x + 1, y) - self.value(x, y)) * (at.x - x as f64);
        along(y) + (along(y + 1) - along(y)) * (at.y - y as f64)
    }
}

/// The brightest colour channel, times alpha: paint of any colour counts, and erased paint does not.
fn brightness(pixel: &[u8], sample_bytes: usize) -> u16 {
    // Repeating an 8-bit sample widens it exactly.
    let mut samples = pixel
        .chunks_exact(sample_bytes)
        .map(|bytes| u32::from(u16::from_ne_bytes([bytes[0], bytes[sample_bytes - 1]])));
    let alpha = if samples.len() % 2 == 0 { samples.next_back() } else { None };
    (samples.max().unwrap_or(0) * alpha.unwrap_or(65535) / 65535) as u16
}

fn undecodable(error: ImageError) -> Error {
    Error::new(format!("this is not a readable PNG ({error})"), "save the map as a PNG of 8 or 16 bits")
}

#[derive(Debug)]
pub(crate) struct Terrain {
    pub map: Arc<GreyMap>,
    /// The heights of black and white.
    pub range: [f64; 2],
    pub size: DVec2,
}

impl Terrain {
    pub fn height(&self, point: DVec2) -> f64 {
        self.range[0] + (self.range[1] - self.range[0]) * self.map.smooth(point / self.size + 0.5)
    }

    /// Measured a pixel to each side, which hides the map's facets.
    pub fn normal(&self, point: DVec2) -> DVec3 {
        let pixel = self.size / self.map.steps().max(DVec2::ONE);
        let (low, high) = ((point - pixel).max(-self.size / 2.0), (point + pixel).min(self.size / 2.0));
        let along_x = (self.height(point.with_x(high.x)) - self.height(point.with_x(low.x))) / (high.x - low.x);
        let along_z = (self.height(point.with_y(high.y)) - self.height(point.with_y(low.y))) / (high.y - low.y);
        DVec3::new(-along_x, 1.0, -along_z).normalize()
    }
}

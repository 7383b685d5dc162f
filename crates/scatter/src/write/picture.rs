//! The placement from above, laid out as the plan's maps are.

use glam::{DVec2, DVec3, Vec3Swizzles};
use vatforge_core::{Error, Result, StagedFile};

use crate::instance::Instance;
use crate::{Field, Plan};

const LONG_SIDE: f64 = 1200.0;
const GROUND: DVec3 = DVec3::new(246.0, 243.0, 234.0);
const INK: DVec3 = DVec3::splat(30.0);
/// The sizes are in pixels. Smaller cells would be all border, and smaller discs have no room to show their front.
const LEAST_OUTLINED_CELL: f64 = 6.0;
const LEAST_RADIUS_WITH_FRONT: f64 = 3.0;

/// A variant's sRGB colour, from Okabe and Ito's palette for colour-blind readers.
pub fn color_of(variant: usize) -> [u8; 3] {
    const PALETTE: [[u8; 3]; 7] =
        [[213, 94, 0], [0, 114, 178], [0, 158, 115], [204, 121, 167], [230, 159, 0], [86, 180, 233], [240, 228, 66]];
    // Each later round of the palette is darker.
    PALETTE[variant % PALETTE.len()].map(|byte| (usize::from(byte) * 2 / (2 + variant / PALETTE.len())) as u8)
}

/// A map is a PNG of eight-bit RGB with our long side, and has no chunk before its pixels, as painting programs add.
pub(super) fn is_map(head: &[u8]) -> bool {
    let Ok(reader) = png::Decoder::new(std::io::Cursor::new(head)).read_info() else { return false };
    let info = reader.info();
    f64::from(info.width.max(info.height)) == LONG_SIDE
        && (info.color_type, info.bit_depth) == (png::ColorType::Rgb, png::BitDepth::Eight)
        && head.get(37..41) == Some(b"IDAT")
}

struct Canvas {
    width: usize,
    height: usize,
    pixels_per_metre: DVec2,
    pixels: Vec<DVec3>,
}

pub(super) fn write(field: &Field, file: &mut StagedFile) -> Result<()> {
    let plan = field.plan;
    let mut canvas = Canvas::with_ground(plan);
    let count: u64 = field.tallies.iter().map(|tally| tally.placed).sum();
    // Dots shrink as they multiply, so that a dense field still shows its density.
    let least_radius = (0.3 * (canvas.pixels.len() as f64 / count as f64).sqrt()).min(2.0);
    for (variant, instances) in field.cells.iter().flat_map(|cell| cell.batches()) {
        let radius = plan.variants[variant].rules.spacing / 2.0 * canvas.pixels_per_metre.min_element();
        let color = DVec3::from(color_of(variant).map(f64::from));
        instances.iter().for_each(|instance| canvas.mark(instance, radius.max(least_radius), color));
    }
    canvas.outline_cells(plan);
    let cannot_encode = |error| Error::write(format!("the map cannot be encoded ({error})"), "leave it out");
    file.append(&canvas.to_png().map_err(cannot_encode)?)
}

impl Canvas {
    fn with_ground(plan: &Plan) -> Self {
        let size = (plan.size / plan.size.max_element() * LONG_SIDE).round().max(DVec2::ONE);
        let (width, height) = (size.x as usize, size.y as usize);
        let mut canvas =
            Self { width, height, pixels_per_metre: size / plan.size, pixels: vec![GROUND; width * height] };
        if let Some(terrain) = &plan.terrain {
            let sun = DVec3::new(-1.0, 1.2, -1.0).normalize();
            for index in 0..canvas.pixels.len() {
                let light = terrain.normal(canvas.ground_at(index % width, index / width)).dot(sun);
                canvas.pixels[index] *= 0.6 + 0.42 * light;
            }
        }
        canvas
    }

    fn centre(&self) -> DVec2 {
        DVec2::new(self.width as f64, self.height as f64) / 2.0
    }

    fn ground_at(&self, x: usize, y: usize) -> DVec2 {
        (DVec2::new(x as f64, y as f64) + 0.5 - self.centre()) / self.pixels_per_metre
    }

    fn mark(&mut self, instance: &Instance, radius: f64, color: DVec3) {
        let at = DVec3::from(instance.translation.map(f64::from)).xz() * self.pixels_per_metre + self.centre();
        self.disc(at, radius, color);
        if radius >= LEAST_RADIUS_WITH_FRONT {
            let front = (instance.quaternion().normalize() * DVec3::Z).xz();
            self.disc(at + front * radius * 0.6, radius * 0.3, INK);
        }
    }

    fn disc(&mut self, at: DVec2, radius: f64, color: DVec3) {
        // A disc smaller than a pixel is drawn fainter instead.
        let (strength, radius) = ((radius * radius * 4.0).min(1.0), radius.max(0.5));
        let (low, high) = (at - radius - 0.5, at + radius + 1.5);
        for y in low.y as usize..self.height.min(high.y as usize) {
            for x in low.x as usize..self.width.min(high.x as usize) {
                let cover = radius + 0.5 - at.distance(DVec2::new(x as f64, y as f64) + 0.5);
                self.blend(x, y, color, cover.clamp(0.0, 1.0) * strength);
            }
        }
    }

    fn outline_cells(&mut self, plan: &Plan) {
        if plan.cell * self.pixels_per_metre.min_element() < LEAST_OUTLINED_CELL {
            return;
        }
        for index in 0..self.pixels.len() {
            let (x, y) = (index % self.width, index / self.width);
            let before = self.ground_at(x.saturating_sub(1), y.saturating_sub(1));
            if plan.cell_of(self.ground_at(x, y)) != plan.cell_of(before) {
                self.blend(x, y, INK, 0.35);
            }
        }
    }

    fn blend(&mut self, x: usize, y: usize, color: DVec3, share: f64) {
        let pixel = &mut self.pixels[y * self.width + x];
        *pixel = pixel.lerp(color, share);
    }

    fn to_png(&self) -> std::result::Result<Vec<u8>, png::EncodingError> {
        let samples: Vec<_> = self.pixels.iter().flat_map(|pixel| pixel.to_array().map(|value| value as u8)).collect();
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&samples)?;
        writer.finish()?;
        Ok(bytes)
    }
}

//! The box that two helper triangles give a VAT 3 mesh, and the settings hidden in it.
//!
//! Each face lies on a grid of 10 cm, pushed outwards by a share of a cell. That share is its code.

use glam::{DVec3, Vec3};

use crate::axes::Bounds;

const CELLS_PER_METRE: f64 = 10.0;
/// The short sides of a helper triangle, in metres.
const HELPER_SIDE: f32 = 0.01;

/// The index UV of helper triangles, which the shaders hide.
pub(super) const HELPER_UV: [f32; 2] = [0.0, 1.0];

pub(super) fn helper_triangles(Bounds { min, max }: Bounds) -> [[Vec3; 3]; 2] {
    let (y, z) = (Vec3::Y * HELPER_SIDE, Vec3::Z * HELPER_SIDE);
    [[max, max - y, max - z], [min, min + y, min + z]]
}

/// How many of the mesh's units make a metre, which the size of the helper triangles shows.
pub(super) fn units_per_metre(helpers: &[[Vec3; 3]]) -> Option<f32> {
    let corner = Bounds::around(helpers.as_flattened().iter().copied()).max;
    let triangle = helpers.iter().find(|triangle| triangle.contains(&corner))?;
    let units = Bounds::around(*triangle).extent().max_element() / HELPER_SIDE;
    // So short a side is imprecise in a float far from the origin.
    let powers = [1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0, 1e3, 1e4];
    Some(powers.into_iter().find(|power| (units / power - 1.0).abs() < 0.05).unwrap_or(units))
        .filter(|units| units.is_normal())
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Codes {
    pub is_hdr: bool,
    /// Whether there are two position textures. Some codes do not say.
    pub is_split: Option<bool>,
    /// The share of the texture's width and height that is not padding.
    pub active: [f64; 2],
    /// A count that was read from a file has only its last two digits.
    pub rows: usize,
    /// What a rigid piece's greatest stored scale stands for.
    pub max_scale: f32,
    /// What the mode keeps in the highest X face.
    pub of_mode: f64,
}

impl Codes {
    /// `bounds` is in source axes and metres. Codes of 0 and 0.5 are often a rounding error short.
    pub fn read(bounds: Bounds) -> Self {
        let upper = (bounds.max.as_dvec3() * CELLS_PER_METRE).fract_gl();
        let lower = (bounds.min.as_dvec3() * -CELLS_PER_METRE).fract_gl();
        let hundredths = |code: f64| (100.0 * code).round() as usize % 100;
        let format = hundredths(upper.z);
        Self {
            is_hdr: format >= 50,
            is_split: (!format.is_multiple_of(10)).then_some(format % 50 >= 25),
            // Padding is less than half of a side.
            active: [lower.z, lower.x].map(|code| if code > 0.75 { 1.0 } else { 1.0 - code }),
            rows: hundredths(lower.y),
            max_scale: if (0.001..0.999).contains(&upper.y) { (1.0 / (1.0 - upper.y)) as f32 } else { 1.0 },
            of_mode: hundredths(upper.x) as f64 / 100.0,
        }
    }

    /// A box that encloses `content` and carries these codes.
    pub fn write(&self, content: Bounds) -> Bounds {
        let upper = DVec3::new(self.of_mode, 1.0 - 1.0 / f64::from(self.max_scale), self.format_code());
        let lower = DVec3::new(1.0 - self.active[1], (self.rows % 100) as f64 / 100.0, 1.0 - self.active[0]);
        // A float holds multiples of half a metre exactly, so a code of 0 is never read as 0.9999.
        let face = |reach: f32, code: f64| {
            let cells = if code == 0.0 { 5.0 } else { 1.0 };
            let whole = (f64::from(reach) * CELLS_PER_METRE / cells).ceil() * cells;
            ((whole + code) / CELLS_PER_METRE) as f32
        };
        Bounds {
            min: -Vec3::from_array([0, 1, 2].map(|axis| face(-content.min[axis], lower[axis]))),
            max: Vec3::from_array([0, 1, 2].map(|axis| face(content.max[axis], upper[axis]))),
        }
    }

    fn format_code(&self) -> f64 {
        let (base, hundreds) = (if self.is_hdr { 0.5 } else { 0.0 }, self.rows / 100);
        // Multiples of ten are skipped, since they mean "under 100 rows".
        let step = (hundreds + usize::from(hundreds > 9) + usize::from(hundreds > 18)) as f64 / 100.0;
        match (hundreds, self.is_split) {
            (0, _) if self.is_hdr => 0.7,
            (0, _) => 0.3,
            (_, Some(true)) => base + 0.5 - step,
            _ => base + step,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_a_rounding_error_short_are_read_as_meant() {
        let codes = Codes::read(Bounds { min: Vec3::new(-1.4, -0.301, -2.1), max: Vec3::new(1.6, 4.0, 1.349_999_9) });
        assert_eq!(
            codes,
            Codes { is_hdr: true, is_split: None, active: [1.0; 2], rows: 1, max_scale: 1.0, of_mode: 0.0 }
        );
    }

    #[test]
    fn every_code_lands_on_its_face() {
        let codes = Codes {
            is_hdr: false,
            is_split: Some(true),
            active: [0.75, 0.6],
            rows: 1042,
            max_scale: 2.0,
            of_mode: 0.0,
        };
        let written = codes.write(Bounds::cube(-0.12, 0.61));
        assert_eq!((written.min.to_array(), written.max.to_array()), ([-0.24, -0.242, -0.225], [1.0, 0.75, 0.739]));
        let read = Codes::read(written);
        assert_eq!((read.is_hdr, read.is_split, read.rows, read.max_scale), (false, Some(true), 42, 2.0));
        assert!((read.active[0] - 0.75).abs() + (read.active[1] - 0.6).abs() < 1e-6);
    }
}

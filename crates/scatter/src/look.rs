//! Which parts and which tint each instance has.

use vatforge_package::manifest::PartMask;

use crate::random::{Random, pick};

/// Values to draw from, with shares that add up to 1.
#[derive(Debug)]
pub(crate) struct Lottery<T> {
    pub values: Vec<T>,
    pub shares: Vec<f64>,
}

impl<T: Copy> Lottery<T> {
    fn draw(&self, mut random: Random) -> T {
        // The shares may add up to a hair under 1.
        self.values[pick(&self.shares, random.unit()).or_else(|| pick(&self.shares, 0.0)).unwrap_or(0)]
    }
}

/// A colour that multiplies an instance's own.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tint {
    pub srgb: [u8; 3],
}

impl Tint {
    const WHITE: Self = Self { srgb: [255; 3] };

    /// Reads `#rrggbb` or `#rgb`, with or without the `#`.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('#').unwrap_or(text).chars().map(|digit| Some(digit.to_digit(16)? as u8));
        let srgb = match digits.collect::<Option<Vec<u8>>>()?[..] {
            [red, green, blue] => [red, green, blue].map(|digit| 17 * digit),
            [r1, r0, g1, g0, b1, b0] => [16 * r1 + r0, 16 * g1 + g0, 16 * b1 + b0],
            _ => return None,
        };
        Some(Self { srgb })
    }

    pub fn linear(self) -> [f32; 3] {
        let decode =
            |value: f64| if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) };
        self.srgb.map(|byte| decode(f64::from(byte) / 255.0) as f32)
    }
}

/// What a variant's instances choose from.
#[derive(Debug)]
pub(crate) struct Wardrobe {
    /// An instance draws one part, or none, from each group. Without groups it shows every part.
    pub groups: Option<Vec<Lottery<Option<usize>>>>,
    pub tints: Option<Lottery<Tint>>,
    pub part_count: usize,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Look {
    pub parts: PartMask,
    pub tint: Tint,
}

impl Wardrobe {
    pub fn is_varied(&self) -> bool {
        self.groups.is_some() || self.tints.is_some()
    }

    /// The look of every instance of a variant that is not varied.
    pub fn plain(&self) -> Look {
        Look { parts: (0..self.part_count).collect(), tint: Tint::WHITE }
    }

    /// Each choice has a random stream of its own, so that adding one changes neither the others nor the pose.
    pub fn draw(&self, random: Random) -> Look {
        let plain = self.plain();
        let draw_parts = |groups: &Vec<Lottery<Option<usize>>>| {
            groups.iter().zip(1..).filter_map(|(group, key)| group.draw(random.branch(key))).collect()
        };
        Look {
            parts: self.groups.as_ref().map_or(plain.parts, draw_parts),
            tint: self.tints.as_ref().map_or(plain.tint, |tints| tints.draw(random.branch(0))),
        }
    }
}

//! Widens a range of offsets until zero is exactly one of a format's levels, so that what does not move stays in place.

use super::{Format, eleven_bits};
use crate::manifest::Box3;

/// An extent keeps 12 bits, so that its product with a level of 11 is exact, in float32 or in anything wider.
const EXTENT_MASK: u32 = !0xFFF;
/// Where that product is rounded, one of the first few extents rounds in the right way.
const EXTENTS_TRIED: u32 = 16;

impl Format {
    /// No range grows by more than this share of its extent.
    pub const MOST_WIDENING: f64 = 0.02;

    /// The range to store these offsets in.
    pub fn range_for(self, offsets: Box3) -> Box3 {
        let ends = [0, 1, 2].map(|axis| self.ends_for(axis, offsets.min[axis], offsets.max[axis]));
        Box3 { min: ends.map(|[low, _]| low), max: ends.map(|[_, high]| high) }
    }

    /// The steps from 0 to 1, and the highest level. A float holds every level of 11 bits.
    fn levels(self, axis: usize) -> (f32, f32) {
        match self {
            Self::Png8 => (255.0, 255.0),
            Self::Png16 | Self::Png8x2 => (65535.0, 65535.0),
            Self::Png11 => (eleven_bits::STEPS[axis], eleven_bits::STEPS[axis] - 1.0),
            Self::Exr16 | Self::Exr32 | Self::Exr15 => (2048.0, 2048.0),
        }
    }

    fn ends_for(self, axis: usize, low: f32, high: f32) -> [f32; 2] {
        let (steps, top) = self.levels(axis);
        let unaligned = [low, if top < steps { low + (high - low) * (steps / top) } else { high }];
        let is_exact = |&[low, high]: &[f32; 2]| {
            let share = -low * (1.0 / (high - low));
            // Whole floats are not rounded to a level, so the baker must arrive at the very one.
            let stored = if self == Self::Exr32 { share } else { (share * steps).round().min(top) / steps };
            low + stored * (high - low) == 0.0
        };
        if low >= 0.0 || high < 0.0 || high - low < 1e-20 || high == 0.0 && is_exact(&unaligned) {
            return unaligned;
        }
        let extent_with = |level: f32| steps * f32::max(-low / level, high / (top - level));
        let place = top * (-low / (high - low));
        // Near the top, rounding may leave no level below the place.
        let levels = [place.floor(), place.ceil(), top - 1.0];
        let level = levels.into_iter().min_by(|&a, &b| extent_with(a).total_cmp(&extent_with(b))).unwrap_or(place);
        let (share, least) = (level / steps, extent_with(level).to_bits());
        let extents = (1..=EXTENTS_TRIED).map(|step| f32::from_bits((least & EXTENT_MASK) + step * (!EXTENT_MASK + 1)));
        let ends = |extent: f32| [-(share * extent), extent - share * extent];
        extents.clone().map(ends).find(is_exact).or(extents.map(ends).next()).unwrap_or(unaligned)
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::super::Rounder;
    use super::*;
    use crate::Quantizer;

    #[test]
    fn zero_comes_back_exactly_from_a_range_that_holds_the_offsets_and_little_more() {
        let mut random = fastrand::Rng::with_seed(7);
        for format in [Format::Exr16, Format::Exr32, Format::Png16, Format::Png8, Format::Png8x2, Format::Png11] {
            for _ in 0..2000 {
                let mut end = || if random.u8(..8) == 0 { 0.0 } else { 10f32.powf(random.f32() * 9.0 - 6.0) };
                let offsets = Box3 { min: [(); 3].map(|()| 0.0 - end()), max: [(); 3].map(|()| end()) };
                let range = format.range_for(offsets);
                let mut channels = vec![Vec::new(); 3];
                Quantizer(Level::new()).offsets([&[1.0]; 3], [&[1.0]; 3], Some(&range), &mut channels);
                Rounder::new(format, Level::new()).round(&mut channels);
                for (axis, channel) in channels.iter().enumerate() {
                    let (steps, top) = format.levels(axis);
                    let read = if format.is_float() { channel[0] } else { (channel[0] * steps).round() / steps };
                    let (low, extent) = (range.min[axis], range.extent()[axis]);
                    assert_eq!(low + read * extent, 0.0, "{format} {offsets:?}");
                    assert!(low <= offsets.min[axis], "{format} {offsets:?}");
                    assert!(low + top / steps * extent >= offsets.max[axis] - 1e-6 * extent, "{format} {offsets:?}");
                    assert!(extent <= offsets.extent()[axis] * (1.0 + Format::MOST_WIDENING as f32), "{offsets:?}");
                }
            }
        }
    }
}

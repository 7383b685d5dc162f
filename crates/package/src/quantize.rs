//! From positions and directions to texel values, and how far the stored ones are off.
//!
//! The loops are written for the compiler to vectorise: maxima are taken on the bits of non-negative floats, which order
//! as the floats do, and put a NaN above them all.

use fearless_simd::{Level, dispatch};
use glam::Vec3;

use crate::manifest::Box3;
use crate::octahedral;

/// Every x, every y and every z.
pub type Vectors<'a> = [&'a [f32]; 3];

/// The squared distance between unit vectors that differ only by the rounding of float32.
const SAME_DIRECTION: f32 = 1e-10;

#[derive(Debug, Clone, Copy)]
pub struct Quantizer(pub Level);

impl Quantizer {
    /// The box of some positions, and the box of their offsets from `rest`.
    pub fn boxes(self, positions: Vectors<'_>, rest: Vectors<'_>) -> (Box3, Box3) {
        let (mut bounds, mut range) = (Box3::EMPTY, Box3::EMPTY);
        for axis in 0..3 {
            let ends = dispatch!(self.0, _ => ends(positions[axis], rest[axis]));
            [bounds.min[axis], bounds.max[axis], range.min[axis], range.max[axis]] = ends;
        }
        (bounds, range)
    }

    /// Offsets from `rest` as shares of `range`, or as they are when there is none.
    pub fn offsets(self, positions: Vectors<'_>, rest: Vectors<'_>, range: Option<&Box3>, channels: &mut [Vec<f32>]) {
        let (least, most) = if range.is_some() { (0.0, 1.0) } else { (f32::MIN, f32::MAX) };
        let range = range.unwrap_or(&Box3::UNIT);
        for (axis, (channel, extent)) in channels.iter_mut().zip(range.extent()).enumerate() {
            let (low, scale) = (range.min[axis], if extent > 1e-30 { 1.0 / extent } else { 0.0 });
            channel.resize(positions[axis].len(), 0.0);
            dispatch!(self.0, _ => shares(positions[axis], rest[axis], [low, scale, least, most], channel));
        }
    }

    /// The longest distance between a position and what a shader makes of its stored texel.
    pub fn position_error(self, positions: Vectors<'_>, rest: Vectors<'_>, range: &Box3, stored: &[Vec<f32>]) -> f32 {
        dispatch!(self.0, _ => worst_squared_distance(positions, rest, range, stored)).sqrt()
    }

    pub fn directions(self, directions: Vectors<'_>, channels: &mut [Vec<f32>]) {
        for (channel, values) in channels.iter_mut().zip(directions) {
            channel.resize(values.len(), 0.0);
            dispatch!(self.0, _ => for (texel, value) in channel.iter_mut().zip(values) {
                *texel = value * 0.5 + 0.5;
            });
        }
    }

    /// The sine of the widest angle between a unit direction and its stored texel.
    pub fn direction_error(self, directions: Vectors<'_>, stored: &[Vec<f32>]) -> f32 {
        dispatch!(self.0, _ => worst_squared_sine(directions, stored)).sqrt()
    }

    /// Fills an alpha channel with octahedral normals, and gives the sine of the widest angle that this costs.
    pub fn packed_normals(self, [x, y, z]: Vectors<'_>, alpha: &mut Vec<f32>) -> f32 {
        let mut worst = 0f32;
        alpha.clear();
        alpha.extend(x.iter().zip(y).zip(z).map(|((&x, &y), &z)| {
            let normal = Vec3::new(x, y, z);
            let code = octahedral::encode(normal);
            worst = worst.max(octahedral::decode(code).cross(normal).length_squared());
            f32::from(code) / 65535.0
        }));
        worst.sqrt()
    }

    /// Fills two channels with the bytes of octahedral codes, and gives the sine of the widest angle that this costs. A
    /// direction that is nearer to the mesh's own than to any code gets the code that says so.
    pub fn paired_directions(self, directions: Vectors<'_>, own: Vectors<'_>, channels: &mut [Vec<f32>]) -> f32 {
        let [high, low, ..] = channels else { return 0.0 };
        high.resize(directions[0].len(), 0.0);
        low.resize(directions[0].len(), 0.0);
        dispatch!(self.0, _ => direction_codes(directions, own, high, low)).sqrt()
    }
}

#[inline(always)]
fn direction_codes(directions: Vectors<'_>, own: Vectors<'_>, high: &mut [f32], low: &mut [f32]) -> f32 {
    let count = high.len();
    let ([x, y, z], [u, v, w], low) = (first(directions, count), first(own, count), &mut low[..count]);
    let mut worst = 0;
    for point in 0..count {
        let direction = Vec3::new(x[point], y[point], z[point]);
        let (levels, miss) = octahedral::nearest(direction);
        let turn = direction.distance_squared(Vec3::new(u[point], v[point], w[point]));
        let keeps_own = turn <= miss + SAME_DIRECTION;
        high[point] = if keeps_own { 1.0 } else { levels[0] / 255.0 };
        low[point] = if keeps_own { 1.0 } else { levels[1] / 255.0 };
        worst = worst.max(if keeps_own { turn } else { miss }.to_bits());
    }
    f32::from_bits(worst)
}

/// Maps a float's bits to an integer that orders as the floats do, and back again.
#[inline(always)]
fn ordered(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}

/// The numbers come by value, or the check inside `clamp` stays in the loop and keeps it scalar.
#[inline(always)]
fn shares(positions: &[f32], rest: &[f32], [low, scale, least, most]: [f32; 4], texels: &mut [f32]) {
    assert!(least <= most);
    for (texel, (position, rest)) in texels.iter_mut().zip(positions.iter().zip(rest)) {
        *texel = ((position - rest - low) * scale).clamp(least, most) + 0.0;
    }
}

#[inline(always)]
fn ends(positions: &[f32], rest: &[f32]) -> [f32; 4] {
    let (mut low, mut high, mut low_offset, mut high_offset) = (i32::MAX, i32::MIN, i32::MAX, i32::MIN);
    for (position, rest) in positions.iter().zip(rest) {
        let (value, offset) = (ordered(position.to_bits() as i32), ordered((position - rest).to_bits() as i32));
        (low, high) = (low.min(value), high.max(value));
        (low_offset, high_offset) = (low_offset.min(offset), high_offset.max(offset));
    }
    // Adding zero turns -0 into 0.
    [low, high, low_offset, high_offset].map(|end| f32::from_bits(ordered(end) as u32) + 0.0)
}

#[inline(always)]
fn worst_squared_distance(positions: Vectors<'_>, rest: Vectors<'_>, range: &Box3, stored: &[Vec<f32>]) -> f32 {
    let (count, low, extent) = (positions[0].len(), range.min, range.extent());
    let (positions, rest) = (first(positions, count), first(rest, count));
    let stored = first([&stored[0], &stored[1], &stored[2]], count);
    let mut worst = 0;
    for point in 0..count {
        let mut squared = 0.0;
        for axis in 0..3 {
            let miss = rest[axis][point] + (low[axis] + stored[axis][point] * extent[axis]) - positions[axis][point];
            squared += miss * miss;
        }
        worst = worst.max(f32::to_bits(squared));
    }
    f32::from_bits(worst)
}

#[inline(always)]
fn worst_squared_sine(directions: Vectors<'_>, stored: &[Vec<f32>]) -> f32 {
    let count = directions[0].len();
    let ([x, y, z], [r, g, b]) = (first(directions, count), first([&stored[0], &stored[1], &stored[2]], count));
    let mut worst = 0;
    for point in 0..count {
        let decoded = Vec3::new(r[point], g[point], b[point]) * 2.0 - 1.0;
        let across = decoded.cross(Vec3::new(x[point], y[point], z[point]));
        worst = worst.max((across.length_squared() / decoded.length_squared()).to_bits());
    }
    f32::from_bits(worst)
}

/// Cutting every list to one length lets the compiler drop its bounds checks.
#[inline(always)]
pub(crate) fn first([x, y, z]: Vectors<'_>, count: usize) -> Vectors<'_> {
    [&x[..count], &y[..count], &z[..count]]
}

#[cfg(test)]
mod tests {
    use super::*;

    const POSITIONS: Vectors<'_> = [&[-3.0, 1.0, 5.0], &[2.0, 2.0, 2.0], &[-1.0, -2.0, -4.0]];
    const REST: Vectors<'_> = [&[1.0, 1.0, 1.0], &[2.0, 2.0, 2.0], &[0.0, 0.0, 0.0]];

    #[test]
    fn offsets_fill_their_range_and_an_axis_may_have_none() {
        let quantizer = Quantizer(Level::new());
        let (bounds, range) = quantizer.boxes(POSITIONS, REST);
        assert_eq!(bounds, Box3 { min: [-3.0, 2.0, -4.0], max: [5.0, 2.0, -1.0] });
        assert_eq!(range, Box3 { min: [-4.0, 0.0, -4.0], max: [4.0, 0.0, -1.0] });
        let mut channels = vec![Vec::new(); 3];
        quantizer.offsets(POSITIONS, REST, Some(&range), &mut channels);
        assert_eq!(channels, [[0.0, 0.5, 1.0], [0.0; 3], [1.0, 2.0 / 3.0, 0.0]]);
        // 3 m off in x and 4 m off in z.
        (channels[0][2], channels[2][2]) = (5.0 / 8.0, 4.0 / 3.0);
        assert_eq!(quantizer.position_error(POSITIONS, REST, &range, &channels), 5.0);
    }

    #[test]
    fn a_direction_error_is_a_sine() {
        // The texel decodes to (0.75, 1, 0), which is a 3-4-5 triangle away from Y.
        let stored = [vec![0.875], vec![1.0], vec![0.5]];
        assert!((Quantizer(Level::new()).direction_error([&[0.0], &[1.0], &[0.0]], &stored) - 0.6).abs() < 1e-6);
    }
}

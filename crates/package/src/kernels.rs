//! Decodes runs of texels and measures them against other vectors. The loops are written for the compiler to vectorise.

use fearless_simd::{Level, dispatch};
use glam::Vec3;

use crate::manifest::Box3;
use crate::quantize::{Quantizer, Vectors, first};

/// The inner loops of decoding and comparing, at one SIMD level.
#[derive(Debug, Clone, Copy)]
pub struct Kernels(pub Level);

impl Kernels {
    /// What a shader makes of one axis: a position `share` of the way from one frame's texel to the next's.
    pub fn positions(self, rest: &[f32], [from, to]: [&[f32]; 2], share: f32, ends: [f32; 2], out: &mut Vec<f32>) {
        let (low, extent) = (ends[0], ends[1] - ends[0]);
        out.resize(rest.len(), 0.0);
        if share == 0.0 {
            return dispatch!(self.0, _ => for (position, (rest, texel)) in out.iter_mut().zip(rest.iter().zip(from)) {
                *position = rest + (low + texel * extent);
            });
        }
        dispatch!(self.0, _ => for ((position, rest), (from, to)) in out.iter_mut().zip(rest).zip(from.iter().zip(to)) {
            *position = rest + (low + (from + (to - from) * share) * extent);
        });
    }

    /// One axis of some directions, which are not yet of unit length.
    pub fn directions(self, texels: &[f32], out: &mut Vec<f32>) {
        out.resize(texels.len(), 0.0);
        dispatch!(self.0, _ => for (value, texel) in out.iter_mut().zip(texels) {
            *value = 2.0 * texel - 1.0;
        });
    }

    /// One that is not a number becomes infinite.
    pub fn squared_distances(self, a: Vectors<'_>, b: Vectors<'_>, out: &mut Vec<f32>) {
        dispatch!(self.0, _ => each_pair(a, b, out, #[inline(always)] |a, b| a.distance_squared(b)));
    }

    /// The same once each of `a` has unit length, as each of `b` has already.
    pub fn squared_chords(self, a: Vectors<'_>, b: Vectors<'_>, out: &mut Vec<f32>) {
        dispatch!(self.0, _ => each_pair(a, b, out, #[inline(always)] |a, b| {
            // The root in glam's `length` is libm's, which does not vectorise.
            (a * (1.0 / a.length_squared().sqrt().max(1e-20))).distance_squared(b)
        }));
    }

    /// Raises each of `worst` to its value, and gives the largest value. None of them is negative.
    pub fn raise(self, worst: &mut [f32], values: &[f32]) -> f32 {
        dispatch!(self.0, _ => {
            let mut largest = 0;
            for (worst, value) in worst.iter_mut().zip(values) {
                *worst = f32::from_bits(worst.to_bits().max(value.to_bits()));
                largest = largest.max(value.to_bits());
            }
            f32::from_bits(largest)
        })
    }

    /// Always in the same order, so that every instruction set gives the same bits.
    pub fn sum(self, values: &[f32]) -> f64 {
        let (blocks, tail) = values.as_chunks::<16>();
        let mut lanes = [0f32; 16];
        dispatch!(self.0, _ => for block in blocks {
            lanes = std::array::from_fn(|lane| lanes[lane] + block[lane]);
        });
        lanes.iter().chain(tail).map(|&value| f64::from(value)).sum()
    }

    /// How many values are not from `low` to `high`, which includes any that is not a number.
    pub fn count_outside(self, values: &[f32], low: f32, high: f32) -> usize {
        let inside: u32 =
            dispatch!(self.0, _ => values.iter().map(|&value| u32::from((value >= low) & (value <= high))).sum());
        values.len() - inside as usize
    }

    /// How many texels decode to a vector whose squared length is further from 1 than `slack`.
    pub fn count_not_unit(self, texels: Vectors<'_>, slack: f32) -> usize {
        let [r, g, b] = first(texels, texels[0].len());
        let is_off =
            |index: usize| ((Vec3::new(r[index], g[index], b[index]) * 2.0 - 1.0).length_squared() - 1.0).abs() > slack;
        dispatch!(self.0, _ => (0..r.len()).map(|index| u32::from(is_off(index))).sum::<u32>()) as usize
    }

    pub fn bounds(self, positions: Vectors<'_>) -> Box3 {
        Quantizer(self.0).boxes(positions, positions).0
    }
}

#[inline(always)]
fn each_pair(a: Vectors<'_>, b: Vectors<'_>, out: &mut Vec<f32>, measure: impl Fn(Vec3, Vec3) -> f32) {
    let count = a[0].len();
    out.resize(count, 0.0);
    let ([x, y, z], [u, v, w], out) = (first(a, count), first(b, count), &mut out[..count]);
    for index in 0..count {
        let value = measure(Vec3::new(x[index], y[index], z[index]), Vec3::new(u[index], v[index], w[index]));
        out[index] = if value < f32::INFINITY { value } else { f32::INFINITY };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_is_blended_within_its_range() {
        let mut out = Vec::new();
        Kernels(Level::new()).positions(&[10.0], [&[0.25], &[0.75]], 0.5, [-2.0, 6.0], &mut out);
        assert_eq!(out, [12.0]);
    }

    #[test]
    fn distances_are_squared_and_a_nan_is_the_worst() {
        let (kernels, mut out) = (Kernels(Level::new()), Vec::new());
        kernels.squared_distances([&[3.0, f32::NAN], &[4.0, 0.0], &[0.0; 2]], [&[0.0; 2]; 3], &mut out);
        assert_eq!(out, [25.0, f32::INFINITY]);
        kernels.squared_chords([&[4.0], &[0.0], &[0.0]], [&[0.0], &[1.0], &[0.0]], &mut out);
        assert_eq!(out, [2.0]);
        assert_eq!(kernels.count_outside(&[0.0, 1.0, 1.5, f32::NAN], 0.0, 1.0), 2);
        assert_eq!(kernels.sum(&[0.5; 35]), 17.5);
    }
}

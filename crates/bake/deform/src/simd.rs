//! Skinning in the widest registers that the CPU has. `scalar.rs` is the readable twin.
//!
//! Multiplies and adds stay apart, and there are no estimates, so that every CPU gives the same bits.
//! Everything is `inline(always)` and free of closures, or it would be compiled without the wide instructions.

use std::ops::Range;

use fearless_simd::prelude::*;
use vatforge_scene::Ragged;

use crate::Skinning;
use crate::blocks::{BLOCK, JointWeights};
use crate::planes::{NORMALS, POSITIONS, Planes, TANGENTS};
use crate::rig::Palette;
use crate::scalar::{LEAST_SQUARED_LENGTH, LEAST_SQUARED_SINE};

/// A normal that skinning shrinks to a hundredth belongs to a hidden part, whose shading nobody sees.
const HIDDEN_SQUARED_LENGTH: f32 = 1e-4;

/// Skins whole blocks from `first_block` on: those of `unposed`, or without it, `planes` in place.
#[inline(always)]
pub(crate) fn skin<S: Simd>(
    simd: S,
    blocks: &Ragged<JointWeights>,
    first_block: usize,
    palette: &Palette,
    unposed: Option<&Planes>,
    planes: &mut Planes,
) {
    for at in (0..planes.0[POSITIONS][0].len()).step_by(S::f32s::LEN) {
        let (joints, lane) = (&blocks[first_block + at / BLOCK], at % BLOCK);
        let from = if unposed.is_some() { first_block * BLOCK + at } else { at };
        let matrix = blend(simd, joints, lane, &palette.matrices);
        let moved = Wide::load(simd, &unposed.unwrap_or(planes).0[POSITIONS], from).turned(&matrix);
        Wide::<S>(moved.0 + matrix[9], moved.1 + matrix[10], moved.2 + matrix[11]).store(&mut planes.0[POSITIONS], at);
        if planes.kinds() <= NORMALS {
            continue;
        }
        let normal = Wide::load(simd, &unposed.unwrap_or(planes).0[NORMALS], from);
        let normal = if palette.normal_matrices.is_empty() {
            normal.turned(&matrix)
        } else {
            normal.turned(&blend(simd, joints, lane, &palette.normal_matrices))
        };
        let normal = normal.unit_or(LEAST_SQUARED_LENGTH, Wide::splat(simd, 0.0, 1.0));
        normal.store(&mut planes.0[NORMALS], at);
        if planes.kinds() > TANGENTS {
            let tangent = Wide::load(simd, &unposed.unwrap_or(planes).0[TANGENTS], from).turned(&matrix);
            across(simd, normal, tangent).store(&mut planes.0[TANGENTS], at);
        }
    }
}

/// Skins whole blocks of a binding's `points` as a shader does, and keeps only the squares of their longest gaps from
/// `posed`, which starts at point `first`.
#[inline(always)]
pub(crate) fn compare<S: Simd>(
    simd: S,
    shape: &Planes,
    weights: &Ragged<JointWeights>,
    skinning: &Skinning,
    points: Range<usize>,
    first: usize,
    posed: &Planes,
) -> [f32; 3] {
    let (shape, zero) = (&shape.0, S::f32s::splat(simd, 0.0));
    let mut worst = [zero; 3];
    for point in points.step_by(S::f32s::LEN) {
        let (at, lane) = (point - first, point % BLOCK);
        let joints = &weights[point / BLOCK];
        let matrix = blend(simd, joints, lane, &skinning.matrices);
        let moved = Wide::load(simd, &shape[POSITIONS], point).turned(&matrix);
        let moved = Wide::<S>(moved.0 + matrix[9], moved.1 + matrix[10], moved.2 + matrix[11]);
        worst[POSITIONS] = worst[POSITIONS].max(moved.squared_gap(Wide::load(simd, &posed.0[POSITIONS], at)));
        if posed.kinds() <= NORMALS {
            continue;
        }
        let normal = Wide::load(simd, &shape[NORMALS], point);
        let normal = if skinning.normal_matrices.is_empty() {
            normal.turned(&matrix)
        } else {
            normal.turned(&blend(simd, joints, lane, &skinning.normal_matrices))
        };
        let squared = normal.dot(normal);
        let (is_shown, normal) = (squared.simd_gt(HIDDEN_SQUARED_LENGTH), normal.times(squared.sqrt().recip()));
        let gap = normal.squared_gap(Wide::load(simd, &posed.0[NORMALS], at));
        worst[NORMALS] = worst[NORMALS].max(is_shown.select(gap, zero));
        if posed.kinds() > TANGENTS {
            let tangent = across(simd, normal, Wide::load(simd, &shape[TANGENTS], point).turned(&matrix));
            let gap = tangent.squared_gap(Wide::load(simd, &posed.0[TANGENTS], at));
            worst[TANGENTS] = worst[TANGENTS].max(is_shown.select(gap, zero));
        }
    }
    worst.map(|lanes| lanes.as_slice().iter().copied().fold(0.0, f32::max))
}

#[inline(always)]
fn blend<S: Simd, const N: usize>(
    simd: S,
    joints: &[JointWeights],
    lane: usize,
    matrices: &[[f32; N]],
) -> [S::f32s; N] {
    let mut sum = [S::f32s::splat(simd, 0.0); N];
    for JointWeights { joint, weights } in joints {
        let weights = S::f32s::from_slice(simd, &weights[lane..lane + S::f32s::LEN]);
        let matrix = &matrices[*joint as usize];
        for entry in 0..N {
            sum[entry] += weights * matrix[entry];
        }
    }
    sum
}

#[inline(always)]
fn across<S: Simd>(simd: S, normal: Wide<S>, tangent: Wide<S>) -> Wide<S> {
    let zero = Wide::splat(simd, 0.0, 0.0);
    let tangent = tangent.unit_or(LEAST_SQUARED_LENGTH, zero);
    let along = normal.times(normal.dot(tangent));
    let flat = Wide::<S>(tangent.0 - along.0, tangent.1 - along.1, tangent.2 - along.2);
    let Wide(x, y, z) = normal;
    let any = Wide::<S>(z, zero.0, -x).or(y.abs().simd_lt(0.9), Wide(y, -x, zero.0));
    any.or(flat.dot(flat).simd_le(LEAST_SQUARED_SINE), flat).unit_or(0.0, Wide::splat(simd, 1.0, 0.0))
}

/// One vector in each lane.
#[derive(Clone, Copy)]
struct Wide<S: Simd>(S::f32s, S::f32s, S::f32s);

impl<S: Simd> Wide<S> {
    #[inline(always)]
    fn splat(simd: S, x: f32, y: f32) -> Self {
        Self(S::f32s::splat(simd, x), S::f32s::splat(simd, y), S::f32s::splat(simd, 0.0))
    }

    #[inline(always)]
    fn load(simd: S, [x, y, z]: &[Vec<f32>; 3], at: usize) -> Self {
        let end = at + S::f32s::LEN;
        Self(
            S::f32s::from_slice(simd, &x[at..end]),
            S::f32s::from_slice(simd, &y[at..end]),
            S::f32s::from_slice(simd, &z[at..end]),
        )
    }

    #[inline(always)]
    fn store(self, [x, y, z]: &mut [Vec<f32>; 3], at: usize) {
        let end = at + S::f32s::LEN;
        self.0.store_slice(&mut x[at..end]);
        self.1.store_slice(&mut y[at..end]);
        self.2.store_slice(&mut z[at..end]);
    }

    /// By the first three columns of a matrix.
    #[inline(always)]
    fn turned<const N: usize>(self, m: &[S::f32s; N]) -> Self {
        Self(self.dot(Self(m[0], m[3], m[6])), self.dot(Self(m[1], m[4], m[7])), self.dot(Self(m[2], m[5], m[8])))
    }

    #[inline(always)]
    fn dot(self, other: Self) -> S::f32s {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    #[inline(always)]
    fn squared_gap(self, other: Self) -> S::f32s {
        let gap = Self(self.0 - other.0, self.1 - other.1, self.2 - other.2);
        gap.dot(gap)
    }

    #[inline(always)]
    fn times(self, factor: S::f32s) -> Self {
        Self(self.0 * factor, self.1 * factor, self.2 * factor)
    }

    /// This where `keep` is set, and `other` elsewhere.
    #[inline(always)]
    fn or(self, keep: S::mask32s, other: Self) -> Self {
        Self(keep.select(self.0, other.0), keep.select(self.1, other.1), keep.select(self.2, other.2))
    }

    #[inline(always)]
    fn unit_or(self, least_squared_length: f32, fallback: Self) -> Self {
        let squared = self.dot(self);
        let has_direction = squared.simd_gt(least_squared_length) & squared.simd_lt(f32::INFINITY);
        self.times(squared.sqrt().recip()).or(has_direction, fallback)
    }
}

//! Bounds how far two ways to pose a model can be apart, from its joints alone, which spares most of its points.

use std::collections::BTreeMap;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use glam::Vec3;

use crate::model::Model;
use crate::rig::Palette;

/// Few enough to have few joints, and enough to be worth a bound.
const GROUP_POINTS: usize = 256;

/// Where each joint's points are, and which joints and morphs move each group of points.
#[derive(Debug)]
pub struct Extents {
    level: Level,
    groups: Vec<Group>,
    /// A cache moves points as it likes.
    is_unbounded: bool,
}

#[derive(Debug)]
struct Group {
    points: Range<usize>,
    /// Each joint that moves the group, with the box around its unposed points there.
    joints: Vec<(u32, Corners)>,
    /// Each morph that moves the group, with its longest delta there.
    morphs: Vec<(u32, f32)>,
}

/// Every x, every y and every z of a box's corners.
type Corners = [[f32; 8]; 3];
/// Four columns, as a palette has them.
type Matrix = [f32; 12];

/// What one joint does to the distance that a morph adds.
struct Leverage {
    /// By how much the joint's two matrices can differ over a metre.
    difference: f32,
    /// The most that the joint lengthens a vector on the first frame.
    scale: f32,
    /// By how much its matrices on the two frames can differ over a metre.
    turn: f32,
}

impl Extents {
    pub fn new(model: &Model<'_>) -> Self {
        let mut groups = Vec::new();
        for first in (0..model.point_count()).step_by(GROUP_POINTS) {
            let points = first..model.point_count().min(first + GROUP_POINTS);
            let mut joints = BTreeMap::new();
            let mut morphs = BTreeMap::new();
            for point in points.clone().map(|point| model.control_point(point)) {
                for influence in point.influences {
                    let [low, high] = joints.entry(influence.joint).or_insert([point.position; 2]);
                    *low = low.min(point.position);
                    *high = high.max(point.position);
                }
                for delta in point.deltas {
                    let longest: &mut f32 = morphs.entry(delta.morph).or_default();
                    *longest = longest.max(delta.vectors[0].length());
                }
            }
            let joints = joints.into_iter().map(|(joint, ends)| (joint, corners(ends))).collect();
            groups.push(Group { points, joints, morphs: morphs.into_iter().collect() });
        }
        Self { level: model.settings.level, groups, is_unbounded: !model.rig.caches.is_empty() }
    }

    /// The groups of points, in order.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        self.groups.iter().map(|group| group.points.clone())
    }

    /// Gives, for each group, a distance that no point exceeds between a straight blend of two poses and a third pose.
    ///
    /// A point is a weighted mean of what its joints do to it, so it is no farther off than its worst joint puts it.
    pub fn bound_blend(&self, [from, to]: [&Palette; 2], share: f32, wanted: &Palette, bounds: &mut Vec<f32>) {
        bounds.clear();
        if self.is_unbounded {
            return bounds.resize(self.groups.len(), f32::INFINITY);
        }
        dispatch!(self.level, simd => self.bound_groups(simd, [from, to], share, wanted, bounds));
    }

    /// Free of closures around the wide instructions, or it would be compiled without them.
    #[inline(always)]
    fn bound_groups<S: Simd>(
        &self,
        simd: S,
        [from, to]: [&Palette; 2],
        share: f32,
        wanted: &Palette,
        bounds: &mut Vec<f32>,
    ) {
        // Each of these takes an unposed point to the difference between its two places.
        let mut gaps: Vec<Matrix> = from.matrices.clone();
        let others = to.matrices.as_flattened().iter().zip(wanted.matrices.as_flattened());
        for (gap, (second, wanted)) in gaps.as_flattened_mut().iter_mut().zip(others) {
            *gap = *gap + (second - *gap) * share - wanted;
        }
        let leverages = if from.morph_weights.is_empty() { Vec::new() } else { leverages(from, to, &gaps) };
        for group in &self.groups {
            if group.morphs.is_empty() {
                let mut farthest = f32x8::splat(simd, 0.0);
                for (joint, corners) in &group.joints {
                    farthest = farthest.max(squared_lengths(simd, &gaps[*joint as usize], corners));
                }
                bounds.push(farthest.reduce_max().sqrt());
                continue;
            }
            // These are how far the morphs reach in the wanted pose, how far their blend misses it, and how far the
            // second frame's part of the blend is from it.
            let (mut reach, mut miss, mut ahead) = (0.0, 0.0, 0.0);
            for &(morph, length) in &group.morphs {
                let [first, second, wanted] = [from, to, wanted].map(|palette| palette.morph_weights[morph as usize]);
                reach += length * wanted.abs();
                miss += length * (first + (second - first) * share - wanted).abs();
                ahead += length * (share * (second - wanted)).abs();
            }
            let mut bound = 0f32;
            for (joint, corners) in &group.joints {
                let Leverage { difference, scale, turn } = leverages[*joint as usize];
                let unmorphed = squared_lengths(simd, &gaps[*joint as usize], corners).reduce_max().sqrt();
                bound = bound.max(unmorphed + difference * reach + scale * miss + turn * ahead);
            }
            bounds.push(bound);
        }
    }
}

fn leverages(from: &Palette, to: &Palette, gaps: &[Matrix]) -> Vec<Leverage> {
    // This is the Frobenius norm, which is at least the most that the matrix lengthens a vector.
    let norm = |matrix: &Matrix| matrix[..9].iter().map(|entry| entry * entry).sum::<f32>().sqrt();
    let leverage = |((first, second), gap): ((&Matrix, &Matrix), &Matrix)| Leverage {
        difference: norm(gap),
        scale: norm(first),
        turn: norm(&std::array::from_fn(|entry| second[entry] - first[entry])),
    };
    from.matrices.iter().zip(&to.matrices).zip(gaps).map(leverage).collect()
}

fn corners(ends: [Vec3; 2]) -> Corners {
    std::array::from_fn(|axis| std::array::from_fn(|corner| ends[corner >> axis & 1][axis]))
}

/// For each corner, the square of the length of what a matrix makes of it.
#[inline(always)]
fn squared_lengths<S: Simd>(simd: S, matrix: &Matrix, [x, y, z]: &Corners) -> f32x8<S> {
    let (x, y, z) = (f32x8::from_slice(simd, x), f32x8::from_slice(simd, y), f32x8::from_slice(simd, z));
    let mut sum = f32x8::splat(simd, 0.0);
    for axis in 0..3 {
        let along = x * matrix[axis] + y * matrix[3 + axis] + z * matrix[6 + axis] + matrix[9 + axis];
        sum += along * along;
    }
    sum
}

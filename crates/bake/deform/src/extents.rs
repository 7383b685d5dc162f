//! Bounds how far two ways to pose a model can be apart, from its joints alone, which spares most of its points.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use crate::model::Model;
use crate::rig::Palette;

/// Few enough to have few joints, and enough to be worth a bound.
const GROUP_POINTS: usize = 256;

/// Where each joint's points are, and which joints and morphs move each group of points.
#[derive(Debug)]
pub struct Extents {
    joint_count: u32,
    groups: Vec<Group>,
    /// A cache moves points as it likes.
    is_unbounded: bool,
}

#[derive(Debug)]
struct Group {
    points: Range<usize>,
    /// Each joint that moves the group, with the lowest and highest corner of its unposed points there.
    joints: Vec<(u32, [Vec3; 2])>,
    /// Each morph that moves the group, with its longest delta there.
    morphs: Vec<(u32, f32)>,
}

/// What one joint contributes to the distance.
#[derive(Clone, Copy, Default)]
struct JointGap {
    /// Takes an unposed point to the difference between its two places.
    map: Affine3A,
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
            groups.push(Group { points, joints: joints.into_iter().collect(), morphs: morphs.into_iter().collect() });
        }
        Self { joint_count: model.rig.joints.len() as u32, groups, is_unbounded: !model.rig.caches.is_empty() }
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
        let gap_of = |joint: u32| {
            let [first, second, wanted] = [from, to, wanted].map(|palette| palette.matrix(joint));
            let turn = second.matrix3 - first.matrix3;
            let map = Affine3A {
                matrix3: first.matrix3 + turn * share - wanted.matrix3,
                translation: first.translation.lerp(second.translation, share) - wanted.translation,
            };
            if from.morph_weights.is_empty() {
                return JointGap { map, ..JointGap::default() };
            }
            JointGap { map, difference: norm(map.matrix3), scale: norm(first.matrix3), turn: norm(turn) }
        };
        let gaps: Vec<JointGap> = (0..self.joint_count).map(gap_of).collect();
        bounds.extend(self.groups.iter().map(|group| {
            // These are how far the morphs reach in the wanted pose, how far their blend misses it, and how far the
            // second frame's part of the blend is from it.
            let (mut reach, mut miss, mut ahead) = (0.0, 0.0, 0.0);
            for &(morph, length) in &group.morphs {
                let [first, second, wanted] = [from, to, wanted].map(|palette| palette.morph_weights[morph as usize]);
                reach += length * wanted.abs();
                miss += length * (first + (second - first) * share - wanted).abs();
                ahead += length * (share * (second - wanted)).abs();
            }
            let bound_of = |(joint, corners): &(u32, [Vec3; 2])| {
                let gap = &gaps[*joint as usize];
                farthest_corner(&gap.map, corners) + gap.difference * reach + gap.scale * miss + gap.turn * ahead
            };
            group.joints.iter().map(bound_of).fold(0.0, f32::max)
        }));
    }
}

/// The Frobenius norm, which is at least the most that the matrix lengthens a vector.
fn norm(matrix: Mat3A) -> f32 {
    (matrix.x_axis.length_squared() + matrix.y_axis.length_squared() + matrix.z_axis.length_squared()).sqrt()
}

fn farthest_corner(map: &Affine3A, [low, high]: &[Vec3; 2]) -> f32 {
    let size = *high - *low;
    let start = map.transform_point3a(Vec3A::from(*low));
    let [x, y, z] = [map.x_axis * size.x, map.y_axis * size.y, map.z_axis * size.z];
    let face = [start, start + x, start + y, start + x + y];
    face.into_iter().map(|corner| corner.length_squared().max((corner + z).length_squared())).fold(0.0, f32::max).sqrt()
}

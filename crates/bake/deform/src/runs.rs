//! Cuts the points into runs, so that a whole rigid run can be cleared without skinning it.
//!
//! On one joint, the error is an affine function of a point. So it is largest at a corner of the run's box, and a run whose
//! corners are within the worst error so far cannot raise it.

use std::ops::Range;

use glam::{Affine3A, BVec3, Mat3, Vec3};
use vatforge_scene::Ragged;

use crate::blocks::{BLOCK, JointWeights};
use crate::planes::POSITIONS;
use crate::rig::Palette;
use crate::{Model, Skinning};

/// Few enough to stay in the CPU's first cache.
const RUN_BLOCKS: usize = 32;
/// Below this, skinning the run costs no more than bounding it.
const LEAST_RIGID_BLOCKS: usize = 3;

#[derive(Debug)]
pub(crate) struct Run {
    pub points: Range<usize>,
    pub rigid: Option<Rigid>,
}

#[derive(Debug)]
pub(crate) struct Rigid {
    joint: u32,
    /// These are the least and greatest corners of the box around the unposed points.
    corners: [Vec3; 2],
    /// This takes unposed points to the binding's shape.
    placement: Affine3A,
    normal_placement: Mat3,
}

pub(crate) fn runs(model: &Model<'_>, weights: &Ragged<JointWeights>, placed: &Palette) -> Vec<Run> {
    let is_plain = model.tables.is_only_skinned() && model.surface.is_empty() && !model.settings.tangents;
    let sole_joint = |block: usize| match (&weights[block], model.tables.joints_of(block)) {
        ([ours], [theirs]) if is_plain && ours.joint == theirs.joint => Some(ours.joint),
        _ => None,
    };
    let blocks: Vec<usize> = (0..weights.len()).collect();
    let mut runs: Vec<Run> = Vec::new();
    for group in blocks.chunk_by(|&a, &b| sole_joint(a) == sole_joint(b)).flat_map(|group| group.chunks(RUN_BLOCKS)) {
        let points = group[0] * BLOCK..model.point_count().min((group[0] + group.len()) * BLOCK);
        let rigid = sole_joint(group[0]).filter(|_| group.len() >= LEAST_RIGID_BLOCKS).map(|joint| {
            let places = points.clone().map(|point| model.tables.unposed.get(POSITIONS, point as u32));
            let corners = places.fold([Vec3::MAX, Vec3::MIN], |[low, high], at| [low.min(at), high.max(at)]);
            Rigid { joint, corners, placement: placed.matrix(joint), normal_placement: placed.normal_matrix(joint) }
        });
        match runs.last_mut() {
            Some(last)
                if last.rigid.is_none()
                    && rigid.is_none()
                    && last.points.len() + points.len() <= RUN_BLOCKS * BLOCK =>
            {
                last.points.end = points.end;
            }
            _ => runs.push(Run { points, rigid }),
        }
    }
    runs
}

impl Rigid {
    pub fn is_within(&self, source: &Palette, skinning: &Skinning, squared_distance: f32) -> bool {
        let (ours, theirs) = (skinning.matrix(self.joint) * self.placement, source.matrix(self.joint));
        let gap =
            Affine3A { matrix3: ours.matrix3 - theirs.matrix3, translation: ours.translation - theirs.translation };
        (0..8).all(|corner| {
            let is_high = BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
            gap.transform_point3(Vec3::select(is_high, self.corners[1], self.corners[0])).length_squared()
                <= squared_distance
        })
    }

    /// Two maps that differ by `e`, and shorten nothing below `s`, turn a direction apart by a chord of at most `e / s`.
    pub fn turns_within(&self, source: &Palette, skinning: &Skinning, squared_chord: f32) -> bool {
        let [ours, theirs] =
            [skinning.normal_matrix(self.joint) * self.normal_placement, source.normal_matrix(self.joint)]
                .map(|map| map * (3.0 / map.to_cols_array().iter().map(|value| value * value).sum::<f32>()).sqrt());
        let gap = ours - theirs;
        let apart = largest_eigenvalue(gap.transpose() * gap).sqrt();
        let shortest = (1.0 - largest_eigenvalue(theirs.transpose() * theirs - Mat3::IDENTITY)).sqrt() - apart;
        apart <= shortest * squared_chord.sqrt()
    }
}

/// An upper bound, for a symmetric matrix.
fn largest_eigenvalue(matrix: Mat3) -> f32 {
    let sums = matrix.x_axis.abs() + matrix.y_axis.abs() + matrix.z_axis.abs();
    if sums.is_nan() { f32::INFINITY } else { sums.max_element() }
}

#[cfg(test)]
mod tests {
    use glam::DAffine3;

    use super::*;

    #[test]
    fn a_run_is_cleared_only_when_its_farthest_corner_is() {
        let rigid = Rigid {
            joint: 0,
            corners: [Vec3::ZERO, Vec3::new(3.0, 4.0, 9.0)],
            placement: Affine3A::IDENTITY,
            normal_placement: Mat3::IDENTITY,
        };
        let (source, mut skinning) = (Palette::of_matrices(&[DAffine3::IDENTITY]), Skinning::default());
        let turn = Mat3::from_rotation_z(0.01);
        skinning.set([(Affine3A::from_mat3(turn), turn)].into_iter());
        // The corner is 5 m from the axis.
        assert_eq!([0.049f32, 0.051].map(|limit| rigid.is_within(&source, &skinning, limit * limit)), [false, true]);
        assert_eq!(
            [0.0099f32, 0.0102].map(|limit| rigid.turns_within(&source, &skinning, limit * limit)),
            [false, true]
        );
        skinning.set([(Affine3A::ZERO, Mat3::ZERO)].into_iter());
        assert!(!rigid.turns_within(&source, &skinning, 4.0));
    }
}

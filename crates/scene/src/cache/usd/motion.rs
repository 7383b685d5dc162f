//! Turns a matrix that changes into keys of translation, rotation and scale.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use vatforge_core::Result;

use super::clock::JUMP;
use crate::animation::{slerp, unit};
use crate::{Transform, Trs};

/// Axes whose cosine is below this are at right angles.
const SQUARE: f64 = 1e-4;
/// Keys are added until the axes are within this share of their length between any two...
const AXIS_TOLERANCE: f64 = 1e-4;
/// ...and the origin is within this share of the way that it goes in that frame.
const TRAVEL_TOLERANCE: f64 = 1e-3;
/// Each halving leaves a quarter of the error.
const MOST_HALVINGS: u32 = 4;

pub(super) enum Placement {
    Still(DAffine3),
    Moving(Motion),
}

#[derive(Default)]
pub(super) struct Motion {
    pub times: Vec<f64>,
    pub poses: Vec<Trs>,
    /// A turn that applies before each pose. A scale along turned axes is a shear, so the two can make any matrix.
    pub inner_turns: Vec<DQuat>,
}

#[derive(Clone, Copy, Default)]
struct Split {
    pose: Trs,
    inner: DQuat,
}

impl Motion {
    pub fn push_pose(&mut self, time: f64, pose: Trs) {
        self.add(time, Split { pose, inner: DQuat::IDENTITY });
    }

    pub fn push(&mut self, time: f64, matrix: &DAffine3) {
        self.add(time, split(matrix, self.last()));
    }

    /// Adds a key, after as many others as it takes to stay on the path that `matrix_at` gives.
    pub fn follow(&mut self, time: f64, matrix: &DAffine3, matrix_at: &dyn Fn(f64) -> Result<DAffine3>) -> Result<()> {
        let travel = self.last().pose.translation.distance(matrix.translation);
        let slack = TRAVEL_TOLERANCE * travel + 1e-7 * matrix.translation.length();
        self.approach(time, matrix, matrix_at, slack, MOST_HALVINGS)
    }

    pub fn has_shear(&self) -> bool {
        self.inner_turns.iter().any(|turn| *turn != DQuat::IDENTITY)
    }

    fn approach(
        &mut self,
        time: f64,
        matrix: &DAffine3,
        matrix_at: &dyn Fn(f64) -> Result<DAffine3>,
        slack: f64,
        halvings: u32,
    ) -> Result<()> {
        let (from, to) = (self.last(), split(matrix, self.last()));
        let start = self.times.last().copied().unwrap_or(time);
        // An eased move passes through its own middle, so the test is made away from there.
        for share in [0.25, 0.6].into_iter().filter(|_| halvings > 0 && time - start > 2.0 * JUMP) {
            let (wanted, played) = (matrix_at(start + share * (time - start))?, from.toward(&to, share));
            let size = wanted.matrix3.to_cols_array().into_iter().fold(0.0, |most, part| part.abs().max(most));
            if !played.matrix3.abs_diff_eq(wanted.matrix3, AXIS_TOLERANCE * size)
                || played.translation.distance(wanted.translation) > slack
            {
                let middle = start.midpoint(time);
                self.approach(middle, &matrix_at(middle)?, matrix_at, slack, halvings - 1)?;
                return self.approach(time, matrix, matrix_at, slack, halvings - 1);
            }
        }
        self.add(time, to);
        Ok(())
    }

    fn add(&mut self, time: f64, split: Split) {
        self.times.push(time);
        self.poses.push(split.pose);
        self.inner_turns.push(split.inner);
    }

    fn last(&self) -> Split {
        self.poses.last().zip(self.inner_turns.last()).map(|(&pose, &inner)| Split { pose, inner }).unwrap_or_default()
    }
}

impl Split {
    /// The matrix that tracks play between two keys.
    fn toward(&self, next: &Self, share: f64) -> DAffine3 {
        let pose = Trs {
            translation: self.pose.translation.lerp(next.pose.translation, share),
            rotation: slerp(self.pose.rotation, next.pose.rotation, share),
            scale: self.pose.scale.lerp(next.pose.scale, share),
        };
        Transform::Trs(pose).matrix() * DAffine3::from_quat(unit(slerp(self.inner, next.inner, share)))
    }
}

/// Gives a matrix as a pose, if it has no shear.
pub(super) fn as_pose(matrix: &DAffine3) -> Option<Trs> {
    Some(split(matrix, Split::default())).filter(|split| split.inner == DQuat::IDENTITY).map(|split| split.pose)
}

/// A singular value decomposition by Jacobi's rotations. Starting from the key before keeps the parts continuous.
fn split(matrix: &DAffine3, before: Split) -> Split {
    let mut inner = before.inner;
    let axes_with = |inner: DQuat| {
        let turned = matrix.matrix3 * DMat3::from_quat(inner.conjugate());
        [turned.x_axis, turned.y_axis, turned.z_axis]
    };
    for (first, second, third) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)].into_iter().cycle().take(18) {
        let axes = axes_with(inner);
        let (a, b) = (axes[first], axes[second]);
        if a.dot(b).abs() > SQUARE * a.length() * b.length() {
            let angle = libm::atan(2.0 * a.dot(b) / (a.length_squared() - b.length_squared())) / 2.0;
            inner = unit(DQuat::from_axis_angle(DVec3::AXES[third], -angle) * inner);
        }
    }
    let axes = axes_with(inner);
    let rotation = rotation_of(axes, &before.pose);
    let scale = DVec3::from_array([0, 1, 2].map(|axis| axes[axis].dot(rotation * DVec3::AXES[axis])));
    Split { pose: Trs { translation: matrix.translation, rotation, scale }, inner }
}

/// The turn of axes that are at right angles. What a mirror or a scale of zero leaves open stays as it was before.
fn rotation_of(axes: [DVec3; 3], before: &Trs) -> DQuat {
    let longest = axes.iter().fold(0.0, |most, axis| axis.length().max(most));
    let old = DVec3::AXES.map(|axis| before.rotation * axis);
    let is_lost = axes.map(|axis| axis.length() <= 1e-9 * longest || !axis.is_finite());
    let mut new = [0, 1, 2].map(|axis| axes[axis].normalize_or_zero() * 1f64.copysign(before.scale[axis]));
    // An axis that has just grown from nothing may have grown the other way.
    for axis in (0..3).filter(|&axis| before.scale[axis] == 0.0 && before.scale != DVec3::ZERO) {
        new[axis] *= 1f64.copysign(new[axis].dot(old[axis]));
    }
    let find = |lost: bool| is_lost.iter().position(|&is_lost| is_lost == lost).unwrap_or(0);
    match is_lost.iter().filter(|&&lost| lost).count() {
        0 => {}
        1 => new[find(true)] = new[(find(true) + 1) % 3].cross(new[(find(true) + 2) % 3]),
        2 => return unit(DQuat::from_rotation_arc(old[find(false)], new[find(false)]) * before.rotation),
        _ => return before.rotation,
    }
    if new[0].cross(new[1]).dot(new[2]) < 0.0 {
        let farthest = (0..3).min_by(|&a, &b| new[a].dot(old[a]).total_cmp(&new[b].dot(old[b]))).unwrap_or(0);
        new[farthest] = -new[farthest];
    }
    unit(DQuat::from_mat3(&DMat3::from_cols(new[0], new[1], new[2])))
}

//! Small sums on rotations and lengths, which copying and retargeting share.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DQuat, DVec3};

use crate::Trs;

/// The 24 rotations that take axes to axes: six places for Y, and four turns about it. The first is no turn.
pub(super) fn quarter_turns() -> impl Iterator<Item = DQuat> {
    let angle = |quarters: i32| f64::from(quarters) * FRAC_PI_2;
    let tilts = (0..4).map(angle).map(DQuat::from_rotation_x).chain([1, 3].map(angle).map(DQuat::from_rotation_z));
    tilts.flat_map(move |tilt| (0..4).map(move |quarters| tilt * DQuat::from_rotation_y(angle(quarters))))
}

pub(super) fn nearest_quarter_turn(rotation: DQuat) -> DQuat {
    quarter_turns().max_by(|a, b| a.dot(rotation).abs().total_cmp(&b.dot(rotation).abs())).unwrap_or(rotation)
}

/// The one of the six directions of the axes that is nearest to this one.
pub(super) fn nearest_axis(direction: DVec3) -> DVec3 {
    let axis = DVec3::AXES[direction.abs().max_position()];
    axis * direction.dot(axis).signum()
}

pub(super) fn rotation_of(matrix: &DAffine3) -> DQuat {
    Trs::nearest(matrix).rotation
}

pub(super) fn scale_of(matrix: &DAffine3) -> f64 {
    libm::cbrt(matrix.matrix3.determinant().abs())
}

/// The least rotation from one direction to another, or none if either has no length.
pub(super) fn swing(from: DVec3, to: DVec3) -> DQuat {
    from.try_normalize()
        .zip(to.try_normalize())
        .map_or(DQuat::IDENTITY, |(from, to)| DQuat::from_rotation_arc(from, to))
}

/// The angle about `axis`, which has unit length, that brings one direction nearest to another.
pub(super) fn angle_about(axis: DVec3, from: DVec3, to: DVec3) -> f64 {
    let [from, to] = [from, to].map(|direction| direction.reject_from_normalized(axis));
    libm::atan2(from.cross(to).dot(axis), from.dot(to))
}

pub(super) fn degrees_between(a: DVec3, b: DVec3) -> f64 {
    libm::atan2(a.cross(b).length(), a.dot(b)).to_degrees()
}

/// Of the values that are neither zero nor infinite.
pub(super) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.filter(|value| value.is_normal()).collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

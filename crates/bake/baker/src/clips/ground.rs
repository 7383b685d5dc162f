//! Moves on the ground plane.

use glam::{DAffine3, DQuat, DVec2, DVec3};

/// A turn about the Y axis, and then a shift along X and Z.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Move {
    pub shift: DVec2,
    /// In radians. It counts whole turns, so that it can be interpolated.
    pub yaw: f64,
}

pub(super) fn on_ground(place: DVec3) -> DVec2 {
    DVec2::new(place.x, place.z)
}

fn turned(place: DVec2, yaw: f64) -> DVec2 {
    // Seen with Z as the second axis, a turn about Y is clockwise.
    DVec2::from_angle(-yaw).rotate(place)
}

impl Move {
    /// The move with this yaw that takes one place to another.
    pub fn carrying(from: DVec2, to: DVec2, yaw: f64) -> Self {
        Self { shift: to - turned(from, yaw), yaw }
    }

    pub fn apply(self, place: DVec2) -> DVec2 {
        self.shift + turned(place, self.yaw)
    }

    pub fn matrix(self) -> DAffine3 {
        let shift = DVec3::new(self.shift.x, 0.0, self.shift.y);
        DAffine3::from_rotation_translation(DQuat::from_rotation_y(self.yaw), shift)
    }

    /// `next` is taken from where this move ends.
    pub fn then(self, next: Self) -> Self {
        Self { shift: self.apply(next.shift), yaw: self.yaw + next.yaw }
    }

    pub fn inverse(self) -> Self {
        Self::carrying(self.shift, DVec2::ZERO, -self.yaw)
    }

    /// As a player blends two entries of a track.
    pub fn lerp(self, other: Self, share: f64) -> Self {
        Self { shift: self.shift.lerp(other.shift, share), yaw: self.yaw + (other.yaw - self.yaw) * share }
    }

    /// A share of the move at a steady speed and rate of turn: along a line or an arc.
    pub fn part(self, share: f64) -> Self {
        let half = self.yaw / 2.0;
        let chord = if half.abs() < 1e-9 { share } else { libm::sin(half * share) / libm::sin(half) };
        Self { shift: turned(self.shift, half * (share - 1.0)) * chord, yaw: self.yaw * share }
    }

    /// An entry of a clip's track. Adding zero leaves no `-0` in the manifest.
    pub fn entry(self) -> [f32; 3] {
        [self.shift.x, self.shift.y, self.yaw].map(|value| value as f32 + 0.0)
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn half_of_a_u_turn_is_a_quarter_circle() {
        // It sets off along +Z and turns left, about (1, 0).
        let half = Move { shift: DVec2::new(2.0, 0.0), yaw: PI }.part(0.5);
        assert!(half.shift.abs_diff_eq(DVec2::ONE, 1e-12) && half.yaw == PI / 2.0, "{half:?}");
        assert!(half.then(half).shift.abs_diff_eq(DVec2::new(2.0, 0.0), 1e-12));
        assert!(half.inverse().matrix().abs_diff_eq(half.matrix().inverse(), 1e-12));
    }
}

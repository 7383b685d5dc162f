//! What one frame holds, and the moments between two frames.

use glam::{Quat, Vec2, Vec3, Vec4};

/// A fluid's points or a sprite package's slots. Each list but `corners` is empty, or has an entry for each of them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Points {
    pub positions: Vec<Vec3>,
    pub colors: Vec<Vec4>,
    pub attributes: Vec<Vec4>,
    /// Where a fluid's velocities take its points by the next frame.
    pub ends: Vec<Vec3>,
    /// They are only about of unit length.
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// The point of each corner of a fluid's mesh, in order. Any further corners are on point 0.
    pub corners: Vec<u32>,
    /// A free slot has 0.
    pub scales: Vec<f32>,
    pub rotations: Vec<Quat>,
}

impl Points {
    /// Moves a fluid this share of the way to its next frame.
    pub fn advance(&mut self, share: f32) {
        mix(&mut self.positions, &self.ends, |from, to| from.lerp(to, share));
        self.ends.clear();
    }

    /// Moves slots this share of the way to their next frame.
    pub fn blend(&mut self, next: &Self, share: f32) {
        mix(&mut self.positions, &next.positions, |from, to| from.lerp(to, share));
        mix(&mut self.colors, &next.colors, |from, to| from.lerp(to, share));
        mix(&mut self.attributes, &next.attributes, |from, to| from.lerp(to, share));
        mix(&mut self.scales, &next.scales, |from, to| from + (to - from) * share);
        mix(&mut self.rotations, &next.rotations, |from, to| from.lerp(to, share));
    }
}

fn mix<T: Copy>(own: &mut [T], other: &[T], toward: impl Fn(T, T) -> T) {
    own.iter_mut().zip(other).for_each(|(own, &other)| *own = toward(*own, other));
}

//! A joint's transform in bone mode: how it blends and moves a vertex. `vat.glsl` does the same.

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::manifest::Box3;

/// Stretches the mesh about the joint's pivot, turns it, and puts the pivot at `translation`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct JointPose {
    pub translation: Vec3,
    pub rotation: Quat,
    /// The diagonal of a symmetric matrix. It is negative for a mirrored joint.
    pub scale: Vec3,
    /// Its other entries: xy, yz and zx.
    pub shear: Vec3,
}

impl JointPose {
    /// Moves nothing, if the pivot is at the origin.
    pub const STILL: Self =
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE, shear: Vec3::ZERO };

    /// Blending turns instead of matrices is what keeps a limb its length.
    #[inline]
    #[must_use]
    pub fn mix(&self, other: &Self, share: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, share),
            rotation: self.rotation.lerp(other.rotation, share),
            scale: self.scale.lerp(other.scale, share),
            shear: self.shear.lerp(other.shear, share),
        }
    }

    #[inline]
    pub fn stretch(&self) -> Mat3 {
        let (Vec3 { x, y, z }, [xy, yz, zx]) = (self.scale, self.shear.to_array());
        Mat3::from_cols_array(&[x, xy, zx, xy, y, yz, zx, yz, z])
    }

    /// The matrix for positions and tangents.
    #[inline]
    pub fn matrix(&self, pivot: Vec3) -> Affine3A {
        let linear = Mat3::from_quat(self.rotation) * self.stretch();
        Affine3A::from_mat3_translation(linear, self.translation - linear * pivot)
    }

    /// That matrix, and the one for normals.
    pub fn matrices(&self, pivot: Vec3) -> (Affine3A, Mat3) {
        let matrix = self.matrix(pivot);
        if self.scale == Vec3::splat(self.scale.x) && self.shear == Vec3::ZERO {
            return (matrix, matrix.matrix3.into());
        }
        let (turn, stretch) = (Mat3::from_quat(self.rotation), self.stretch());
        let (Mat3 { x_axis: a, y_axis: b, z_axis: c }, volume) = (stretch, stretch.determinant());
        let size = libm::cbrtf(volume.abs().max(1e-12));
        (matrix, turn * Mat3::from_cols(b.cross(c), c.cross(a), a.cross(b)) / if volume < 0.0 { -size } else { size })
    }
}

impl Box3 {
    /// The place that a texel's three values stand for.
    pub fn at(&self, shares: Vec3) -> Vec3 {
        Vec3::from(self.min) + shares * Vec3::from(self.extent())
    }

    /// The reverse of [`Self::at`]. An axis without extent gives 0.
    pub fn shares(&self, place: Vec3) -> Vec3 {
        let extent = Vec3::from(self.extent());
        Vec3::select(extent.cmpgt(Vec3::splat(1e-30)), (place - Vec3::from(self.min)) / extent, Vec3::ZERO)
    }

    pub fn around(places: impl IntoIterator<Item = Vec3>) -> Self {
        places.into_iter().fold(Self::EMPTY, |all, place| all.union(Self { min: place.into(), max: place.into() }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limb_keeps_its_length_halfway_through_a_turn_of_either_sign() {
        let turned = JointPose { rotation: -Quat::from_rotation_z(120f32.to_radians()), ..JointPose::STILL };
        let tip = JointPose::STILL.mix(&turned, 0.5).matrices(Vec3::X).0.transform_point3(3.0 * Vec3::X);
        assert!(tip.abs_diff_eq(Vec3::new(1.0, 3f32.sqrt(), 0.0), 1e-6), "{tip}");
    }

    #[test]
    fn a_stretch_tilts_normals_the_other_way() {
        let normal =
            JointPose { scale: Vec3::new(8.0, 1.0, 1.0), ..JointPose::STILL }.matrices(Vec3::ZERO).1 * Vec3::ONE;
        assert_eq!(normal, Vec3::new(0.5, 4.0, 4.0));
    }
}

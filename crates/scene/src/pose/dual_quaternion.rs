//! Blends joints as dual quaternions (Kavan et al. 2008), which keeps the volume of a limb that twists.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::animation::unit;
use crate::{Influence, Trs};

pub(crate) struct Joint {
    matrix: DAffine3,
    real: DQuat,
    dual: DQuat,
    scale: DVec3,
}

impl Joint {
    pub fn new(matrix: DAffine3) -> Self {
        let Trs { translation, rotation, scale } = Trs::nearest(&matrix);
        let dual = DQuat::from_vec4((translation * 0.5).extend(0.0)) * rotation;
        Self { matrix, real: rotation, dual, scale }
    }
}

/// `share` is how far the blend goes from linear to dual-quaternion.
pub(crate) fn blend(joints: &[Joint], influences: &[Influence], share: f64) -> DAffine3 {
    let zero = DQuat::from_array([0.0; 4]);
    let (mut real, mut dual, mut scale) = (zero, zero, DVec3::ZERO);
    let (mut linear, mut offset) = (DMat3::ZERO, DVec3::ZERO);
    let strongest = influences.iter().max_by(|a, b| a.weight.total_cmp(&b.weight));
    let lead = strongest.map_or(DQuat::IDENTITY, |influence| joints[influence.joint as usize].real);
    for influence in influences {
        let (joint, weight) = (&joints[influence.joint as usize], f64::from(influence.weight));
        // q and -q are the same rotation; the one nearer the strongest joint's blends the short way.
        let signed = if joint.real.dot(lead) < 0.0 { -weight } else { weight };
        (real, dual) = (real + joint.real * signed, dual + joint.dual * signed);
        scale += joint.scale * weight;
        linear += joint.matrix.matrix3 * weight;
        offset += joint.matrix.translation * weight;
    }
    let translation = (dual * real.conjugate()).xyz() * (2.0 / real.length_squared());
    let screw = DAffine3::from_scale_rotation_translation(scale, unit(real), translation);
    DAffine3::from_mat3_translation(linear * (1.0 - share) + screw.matrix3 * share, offset.lerp(translation, share))
}

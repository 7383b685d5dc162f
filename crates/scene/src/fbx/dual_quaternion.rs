//! Dual-quaternion skinning (Kavan et al. 2008), alone or mixed with linear. It is not linear in the joints' matrices, so
//! it is computed per point, as a cache.

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use vatforge_core::Result;
use vatforge_fbx::convert::{narrow, turn_normal};
use vatforge_fbx::surface::ShadingPoint;

use crate::animation::unit;
use crate::{CacheFrame, Influence, Influences, MorphDelta, Pose, Ragged, Skin, Trs, VertexCache};

#[derive(Debug)]
pub(super) struct DualQuaternionSkin {
    /// The mesh's node. Results are in its space, since it is applied after a cache.
    pub node: usize,
    pub skin: Skin,
    pub points: Vec<ShadingPoint>,
    /// Each point has a list of joints and weights.
    pub influences: Influences,
    /// Per point, how far it goes from linear to dual-quaternion.
    pub shares: Vec<f64>,
    /// These come before the skin, so they are applied here.
    pub morphs: Ragged<MorphDelta>,
}

struct Joint {
    matrix: DAffine3,
    real: DQuat,
    dual: DQuat,
    scale: DVec3,
}

impl Joint {
    fn new(matrix: DAffine3) -> Self {
        let Trs { translation, rotation, scale } = Trs::nearest(&matrix);
        let dual = DQuat::from_vec4((translation * 0.5).extend(0.0)) * rotation;
        Self { matrix, real: rotation, dual, scale }
    }
}

impl DualQuaternionSkin {
    pub fn deform(&self, world: &[DAffine3], morph_weights: &[f64]) -> impl Iterator<Item = ShadingPoint> {
        let binds = self.skin.joints.iter().zip(&self.skin.inverse_binds);
        let joints: Vec<Joint> = binds.map(|(&joint, bind)| Joint::new(world[joint] * *bind)).collect();
        // A node that is scaled to nothing hides its mesh, wherever the points are.
        let to_node = Some(world[self.node].inverse()).filter(DAffine3::is_finite).unwrap_or(DAffine3::IDENTITY);

        let skinned = self.morphed(morph_weights).into_iter().zip(self.influences.lists().iter()).zip(&self.shares);
        skinned.map(move |((point, influences), &share)| {
            let matrix = to_node * blend(&joints, influences, share);
            let (position, normal) =
                (matrix.transform_point3(point.position), turn_normal(&matrix.matrix3, point.normal));
            ShadingPoint { position, normal, ..point }
        })
    }

    fn morphed(&self, weights: &[f64]) -> Vec<ShadingPoint> {
        let mut points = self.points.clone();
        for (deltas, &weight) in self.morphs.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            for delta in deltas {
                let point = &mut points[delta.vertex as usize];
                point.position += Vec3::from(delta.position).as_dvec3() * weight;
                point.normal += Vec3::from(delta.normal).as_dvec3() * weight;
            }
        }
        points
    }
}

impl VertexCache for DualQuaternionSkin {
    fn point_count(&self) -> usize {
        self.points.len()
    }

    fn has_normals(&self) -> bool {
        true
    }

    fn sample(&self, pose: &Pose, frame: &mut CacheFrame) -> Result<()> {
        frame.positions.clear();
        frame.normals.clear();
        for point in self.deform(&pose.world, &pose.morph_weights[self.node]) {
            frame.positions.push(narrow(point.position));
            frame.normals.push(narrow(point.normal));
        }
        Ok(())
    }
}

fn blend(joints: &[Joint], influences: &[Influence], share: f64) -> DAffine3 {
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

//! Dual-quaternion skinning, alone or mixed with linear. It is not linear in the joints' matrices, so
//! it is computed per point, as a cache.

use glam::{DAffine3, Vec3};
use vatforge_core::Result;
use vatforge_fbx::convert::{narrow, turn_normal};
use vatforge_fbx::surface::ShadingPoint;

use crate::pose::dual_quaternion::{Joint, blend};
use crate::{CacheFrame, Influences, MorphDelta, Pose, Ragged, Skin, VertexCache};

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

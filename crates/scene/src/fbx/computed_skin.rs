//! Skins that a sum of joint matrices cannot express, and that are therefore computed per point, as a cache: those with
//! dual quaternions, and those that the mesh's node carries along afterwards.

use glam::{DAffine3, Vec3};
use vatforge_core::Result;
use vatforge_fbx::convert::{narrow, turn_normal};
use vatforge_fbx::surface::ShadingPoint;

use crate::pose::dual_quaternion::{Joint, blend};
use crate::{CacheFrame, Influences, MorphDelta, Pose, Ragged, Skin, VertexCache};

#[derive(Debug)]
pub(super) struct ComputedSkin {
    /// The mesh's node, whose transform is applied after any cache.
    pub node: usize,
    /// Results are in this node's space. Where it is the mesh's own, that cancels out and the joints alone place the mesh.
    pub space: usize,
    pub skin: Skin,
    pub points: Vec<ShadingPoint>,
    /// Each point has a list of joints and weights.
    pub influences: Influences,
    /// Per point, how far it goes from linear to dual-quaternion.
    pub shares: Vec<f64>,
    /// These come before the skin, so they are applied here.
    pub morphs: Ragged<MorphDelta>,
}

impl ComputedSkin {
    /// Each point's transform. `world` gives that of a node.
    pub fn matrices(&self, world: impl Fn(usize) -> DAffine3) -> impl Iterator<Item = DAffine3> {
        let binds = self.skin.joints.iter().zip(&self.skin.inverse_binds);
        let joints: Vec<Joint> = binds.map(|(&joint, bind)| Joint::new(world(joint) * *bind)).collect();
        // A node that is scaled to nothing hides its mesh, wherever the points are.
        let to_space = Some(world(self.space).inverse()).filter(DAffine3::is_finite).unwrap_or(DAffine3::IDENTITY);
        let weighted = self.influences.lists().iter().zip(&self.shares);
        weighted.map(move |(influences, &share)| to_space * blend(&joints, influences, share))
    }

    pub fn deform(
        &self,
        world: impl Fn(usize) -> DAffine3,
        morph_weights: &[f64],
    ) -> impl Iterator<Item = ShadingPoint> {
        self.morphed(morph_weights).into_iter().zip(self.matrices(world)).map(|(point, matrix)| ShadingPoint {
            position: matrix.transform_point3(point.position),
            normal: turn_normal(&matrix.matrix3, point.normal),
            ..point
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

impl VertexCache for ComputedSkin {
    fn point_count(&self) -> usize {
        self.points.len()
    }

    fn has_normals(&self) -> bool {
        true
    }

    fn sample(&self, pose: &Pose, frame: &mut CacheFrame) -> Result<()> {
        frame.positions.clear();
        frame.normals.clear();
        for point in self.deform(|node| pose.world[node], &pose.morph_weights[self.node]) {
            frame.positions.push(narrow(point.position));
            frame.normals.push(narrow(point.normal));
        }
        Ok(())
    }
}

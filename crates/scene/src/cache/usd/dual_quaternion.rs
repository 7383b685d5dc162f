//! UsdSkel's dual-quaternion skinning. It is not linear in the joints' matrices, so it is played as a cache.

use std::sync::Arc;

use glam::{DAffine3, Vec3};
use vatforge_core::Result;

use crate::pose::dual_quaternion::{Joint, blend};
use crate::{CacheBinding, CacheFrame, Geometry, Pose, Skin, VertexCache};

#[derive(Debug)]
struct DualQuaternionSkin {
    /// The mesh's node. Results are in its space, since it is applied after a cache.
    node: usize,
    skin: Skin,
    /// Takes the mesh to the space in which it was bound, about whose origin the joints scale it.
    bind: DAffine3,
    /// With its weights, and the cache and morph targets that come before them.
    bound: Arc<Geometry>,
}

/// Gives geometry that needs no skin or morph targets. `rest` is the scene's rest pose.
pub(super) fn skinned(bound: Arc<Geometry>, node: usize, skin: Skin, bind: DAffine3, rest: &Pose) -> Result<Geometry> {
    let mut geometry = Geometry { influences: Default::default(), morphs: Default::default(), ..(*bound).clone() };
    let (cache, mut frame) = (DualQuaternionSkin { node, skin, bind, bound }, CacheFrame::default());
    cache.sample(rest, &mut frame)?;
    geometry.cache = Some(CacheBinding { points: (0..frame.positions.len() as u32).collect(), cache: Arc::new(cache) });
    (geometry.vertices.positions, geometry.vertices.normals) = (frame.positions, frame.normals);
    Ok(geometry)
}

impl VertexCache for DualQuaternionSkin {
    fn point_count(&self) -> usize {
        self.bound.vertices.positions.len()
    }

    fn has_normals(&self) -> bool {
        self.bound.cache.is_none()
    }

    fn key_times(&self, animation: usize) -> Vec<f64> {
        self.bound.cache.as_ref().map_or(Vec::new(), |binding| binding.cache.key_times(animation))
    }

    fn sample(&self, pose: &Pose, frame: &mut CacheFrame) -> Result<()> {
        let mut positions = self.bound.vertices.positions.clone();
        if let Some(binding) = &self.bound.cache {
            binding.cache.sample(pose, frame)?;
            positions = binding.points.iter().map(|&point| frame.positions[point as usize]).collect();
        }
        frame.positions = positions;
        frame.normals.clone_from(&self.bound.vertices.normals);
        let add = |to: &mut [f32; 3], delta, weight| *to = (Vec3::from(*to) + Vec3::from(delta) * weight as f32).into();
        for (deltas, &weight) in self.bound.morphs.iter().zip(&pose.morph_weights[self.node]) {
            for delta in deltas {
                add(&mut frame.positions[delta.vertex as usize], delta.position, weight);
                add(&mut frame.normals[delta.vertex as usize], delta.normal, weight);
            }
        }
        let binds = self.skin.joints.iter().zip(&self.skin.inverse_binds);
        let joints: Vec<Joint> = binds.map(|(&joint, bind)| Joint::new(pose.world[joint] * *bind)).collect();
        let to_node = Some(pose.world[self.node].inverse()).filter(DAffine3::is_finite).unwrap_or(DAffine3::IDENTITY);
        let vertices = frame.positions.iter_mut().zip(&mut frame.normals);
        for ((position, normal), influences) in vertices.zip(self.bound.influences.lists().iter()) {
            let matrix = to_node * blend(&joints, influences, 1.0) * self.bind;
            *position = matrix.transform_point3(Vec3::from(*position).into()).as_vec3().into();
            let turned = matrix.matrix3.inverse().transpose() * Vec3::from(*normal).as_dvec3();
            *normal = turned.as_vec3().normalize_or((*normal).into()).into();
        }
        Ok(())
    }
}

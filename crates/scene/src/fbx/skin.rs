//! A skin deformer's joints and weights.

use vatforge_core::Result;
use vatforge_fbx::convert::{affine, index};

use crate::{Influence, Influences, Skin, limits};

pub(super) struct Weights<'a> {
    pub deformer: &'a ufbx::SkinDeformer,
    pub skin: Skin,
    /// The joint that is the mesh's own node, which moves the vertices that have no weight.
    fallback: u32,
}

impl<'a> Weights<'a> {
    /// Gives nothing for a mesh that no joint moves.
    pub fn of(node: &'a ufbx::Node, mesh: &'a ufbx::Mesh) -> Result<Option<Self>> {
        let Some(deformer) = mesh.skin_deformers.first().filter(|skin| !skin.weights.is_empty()) else {
            return Ok(None);
        };
        limits::check(deformer.max_weights_per_vertex, limits::INFLUENCES * 16, "joints on one vertex")?;
        let mut skin = Skin::default();
        for cluster in &deformer.clusters {
            skin.joints.push(index(cluster.bone_node.as_deref().unwrap_or(node)));
            skin.inverse_binds.push(affine(&cluster.geometry_to_bone));
        }
        let mut weights = Self { deformer, fallback: skin.joints.len() as u32, skin };
        if (0..mesh.num_vertices).any(|point| !weights.raw(point as u32).any(|influence| influence.weight > 0.0)) {
            weights.skin.joints.push(index(node));
            weights.skin.inverse_binds.push(affine(&node.geometry_to_node));
        }
        Ok(Some(weights))
    }

    /// The skin, with the vertices that have no weight held by this node instead of the mesh's own.
    pub fn into_skin(mut self, holder: usize) -> Skin {
        self.skin.joints.iter_mut().skip(self.fallback as usize).for_each(|joint| *joint = holder);
        self.skin
    }

    fn raw(&self, control_point: u32) -> impl Iterator<Item = Influence> {
        let range =
            self.deformer.vertices.get(control_point as usize).map_or(0..0, |vertex| {
                vertex.weight_begin as usize..(vertex.weight_begin + vertex.num_weights) as usize
            });
        let weights = self.deformer.weights.get(range).unwrap_or_default();
        weights.iter().map(|weight| Influence { joint: weight.cluster_index, weight: weight.weight as f32 })
    }

    pub fn influences(&self, control_points: impl Iterator<Item = u32>) -> Result<Influences> {
        let (mut influences, mut raw) = (Influences::default(), Vec::new());
        for point in control_points {
            raw.clear();
            raw.push(Influence { joint: self.fallback, weight: 0.0 });
            raw.extend(self.raw(point));
            influences.push(&mut raw);
            limits::check(influences.lists().items().len(), limits::DEFORMER_ENTRIES, "skin weights")?;
        }
        Ok(influences)
    }

    /// How much of a control point's motion is dual-quaternion, from 0 to 1. With one joint it makes no difference.
    pub fn dual_quaternion_share(&self, control_point: u32) -> f64 {
        let is_blended = self.raw(control_point).filter(|influence| influence.weight > 0.0).count() > 1;
        let vertex = self.deformer.vertices.get(control_point as usize).filter(|_| is_blended);
        vertex.map_or(0.0, |vertex| if vertex.dq_weight > 0.0 { vertex.dq_weight.min(1.0) } else { 0.0 })
    }
}

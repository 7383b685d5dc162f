//! How a mesh is bound to a skeleton.

use glam::DAffine3;
use vatforge_core::{Error, Result};

use super::prim::Prim;
use super::primvars::indexed;
use super::skeleton::Skeleton;
use crate::{Geometry, Influence, Skin, limits};

const JOINTS: &str = "primvars:skel:jointIndices";
const WEIGHTS: &str = "primvars:skel:jointWeights";

pub(super) struct Skinning {
    pub skin: Skin,
    /// Where the mesh was in the world when it was bound, if the joints blend as dual quaternions. A linear skin has
    /// this in its inverse binds.
    pub dual_bind: Option<DAffine3>,
    influences: Vec<Influence>,
    per_point: usize,
    /// Whether one set of influences is for every point.
    is_rigid: bool,
}

/// The prim, from a mesh up, that has its joint indices.
pub(super) fn weighted_by(prim: &Prim) -> Result<Option<&Prim>> {
    Ok(prim.inherited::<Vec<u32>>(JOINTS)?.filter(|(joints, _)| !joints.is_empty()).map(|(_, owner)| owner))
}

impl Skinning {
    /// Every part of a binding may be on a prim above the mesh.
    pub fn read(prim: &Prim, points: usize, skeleton: &Skeleton) -> Result<Option<Self>> {
        let Some(owner) = weighted_by(prim)? else { return Ok(None) };
        if !skeleton.is_bound {
            let cause = "its skeleton does not have one of bindTransforms for each joint";
            return Err(Error::new(cause, "bind the mesh to its skeleton again, and export both together"));
        }
        let per_point = owner.metadata::<f64>(JOINTS, "elementSize")?.map_or(1, |size| size as usize).max(1);
        let is_rigid = owner.metadata::<String>(JOINTS, "interpolation")?.is_none_or(|kind| kind == "constant");
        let joints: Vec<u32> = indexed(owner, JOINTS, per_point)?;
        let weights: Vec<f32> = match prim.inherited::<Vec<f32>>(WEIGHTS)? {
            Some((_, owner)) => indexed(owner, WEIGHTS, per_point)?,
            None => Vec::new(),
        };
        let needed = per_point.saturating_mul(if is_rigid { 1 } else { points });
        if joints.len() != needed || weights.len() != needed {
            let (joints, weights) = (joints.len(), weights.len());
            let cause = format!("it needs {needed} joint indices and weights, and has {joints} and {weights}");
            return Err(Error::new(cause, "bind the mesh to its skeleton again, and export both together"));
        }
        limits::check(per_point.saturating_mul(points), 4 * limits::DEFORMER_ENTRIES, "skin weights")?;
        let method = prim.inherited::<String>("primvars:skel:skinningMethod")?;
        let is_dual = !is_rigid && method.is_some_and(|(method, _)| method == "dualQuaternion");
        let bound_at =
            prim.inherited("primvars:skel:geomBindTransform")?.map_or(DAffine3::IDENTITY, |(matrix, _)| matrix);
        Ok(Some(Self {
            skin: skin(prim, skeleton, if is_dual { DAffine3::IDENTITY } else { bound_at })?,
            dual_bind: is_dual.then_some(bound_at),
            influences: joints.into_iter().zip(weights).map(|(joint, weight)| Influence { joint, weight }).collect(),
            per_point,
            is_rigid,
        }))
    }

    pub fn apply(&self, geometry: &mut Geometry) -> Result<()> {
        let (mut own, joints) = (Vec::new(), self.skin.joints.len());
        for &point in &geometry.source_points {
            let start = if self.is_rigid { 0 } else { point as usize * self.per_point };
            own.clear();
            // Exporters pad a short list with weights of zero, on any joint or on none.
            own.extend(self.influences[start..][..self.per_point].iter().filter(|it| it.weight != 0.0));
            if let Some(far) = own.iter().find(|it: &&Influence| it.joint as usize >= joints) {
                let cause = format!("point {point} is weighted to joint {}, of {joints}", far.joint.cast_signed());
                return Err(Error::new(cause, "bind the mesh to its skeleton again, and export both together"));
            }
            geometry.influences.push(&mut own);
        }
        Ok(())
    }
}

/// The mesh may number the joints in an order of its own. One that the skeleton lacks stays with the skeleton's prim.
fn skin(prim: &Prim, skeleton: &Skeleton, bound_at: DAffine3) -> Result<Skin> {
    let numbers: Vec<Option<usize>> = match prim.inherited::<Vec<String>>("skel:joints")? {
        Some((paths, _)) if !paths.is_empty() => paths.iter().map(|path| skeleton.numbers.get(path).copied()).collect(),
        _ => (0..skeleton.joints.len()).map(Some).collect(),
    };
    let mut skin = Skin::default();
    for joint in numbers.into_iter().map(|number| number.map(|number| &skeleton.joints[number])) {
        // A joint that no point follows often has a bind transform of zeros.
        let unbind = joint.map(|joint| joint.bind.inverse()).filter(DAffine3::is_finite);
        skin.joints.push(joint.map_or(skeleton.node, |joint| joint.node));
        skin.inverse_binds.push(unbind.unwrap_or(DAffine3::IDENTITY) * bound_at);
    }
    limits::check_magnitude(skin.inverse_binds.iter().flat_map(DAffine3::to_cols_array), "a bind transform")?;
    Ok(skin)
}

//! The one pose in which the static meshes of a cast stand.
//!
//! The joint texture takes each node from that pose to where a clip has it, so a vertex must be stored where that pose
//! puts it. If its model was bound in another pose, two of its joints may disagree on where that is, and no one place
//! is right for both. Such a vertex stays in its model's own bind pose, and follows stand-ins for its joints that are
//! bound there. Only the stand-ins cost room in the texture, and models that are bound alike share those too.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use vatforge_core::{Error, Result};

use super::Stage;
use super::skeleton::{Skeleton, weighted_joints};
use crate::data::listed;
use crate::{Geometry, Influence, Influences, Node, Part};

/// Joints agree on a vertex if they put it this close together, as a share of the first model's size. That costs at most
/// a tenth of a bake's usual error limit.
const SAME_PLACE: f64 = 2.5e-5;
/// They must also turn its normal alike, to within about this many radians.
const SAME_TURN: f64 = 1e-3;

pub(super) fn is_invertible(matrix: &DAffine3) -> bool {
    matrix.matrix3.determinant().abs() > 1e-12 * norm(matrix.matrix3).powi(3)
}

fn norm(matrix: DMat3) -> f64 {
    matrix.to_cols_array().iter().map(|value| value * value).sum::<f64>().sqrt()
}

/// The first model's bind pose, placed where its topmost joint rests. A node that no skin binds rests on its parent.
pub(super) fn of_lead(skeleton: &Skeleton<'_>) -> Vec<DAffine3> {
    let Skeleton { scene, rest, .. } = skeleton;
    // Exporters may write anything for a joint that has no weights, so a skin that uses the joint knows better.
    let mut binders: Vec<Option<(bool, usize, DAffine3)>> = vec![None; rest.len()];
    for (index, skin) in scene.skins.iter().enumerate() {
        let weighted = weighted_joints(&scene.parts, index);
        for (place, (&node, inverse_bind)) in skin.joints.iter().zip(&skin.inverse_binds).enumerate() {
            let is_used = weighted.contains(&place);
            if is_invertible(inverse_bind) && binders[node].is_none_or(|(was_used, ..)| is_used && !was_used) {
                binders[node] = Some((is_used, index, *inverse_bind));
            }
        }
    }
    let mut placements = vec![None; scene.skins.len()];
    let mut pose = rest.clone();
    for &node in scene.parents_first() {
        if let Some(parent) = scene.nodes[node].parent {
            pose[node] = pose[parent] * rest[parent].inverse() * rest[node];
        }
        if let Some((_, skin, inverse_bind)) = binders[node] {
            pose[node] = *placements[skin].get_or_insert(pose[node] * inverse_bind) * inverse_bind.inverse();
        }
    }
    pose
}

impl Stage {
    /// Gives stand-ins to the vertices of one member whose joints disagree. How the parts move does not change.
    pub(super) fn untie(&mut self, skeleton: &Skeleton<'_>, parts: &mut [Part]) -> Result<()> {
        let skins: BTreeSet<usize> = parts.iter().filter_map(|part| part.skin).collect();
        skins.into_iter().try_for_each(|skin| self.untie_skin(skeleton, skin, parts))
    }

    fn untie_skin(&mut self, skeleton: &Skeleton<'_>, index: usize, parts: &mut [Part]) -> Result<()> {
        let skin = self.skins[index].clone();
        let flat =
            weighted_joints(parts, index).into_iter().filter(|&joint| !is_invertible(&skin.inverse_binds[joint]));
        let flat: Vec<&String> = flat.map(|joint| &self.nodes[skin.joints[joint]].name).collect();
        if !flat.is_empty() {
            let cause = format!("it cannot share its joints: the bind matrices of {} flatten the mesh", listed(flat));
            return Err(Error::new(cause, "bind the skin again, or bake it without --cast"));
        }
        let placement = |(&node, &inverse_bind): (&usize, &DAffine3)| self.bind_pose[node] * inverse_bind;
        let placements: Vec<DAffine3> = skin.joints.iter().zip(&skin.inverse_binds).map(placement).collect();
        let mut disputed = BTreeSet::new();
        for part in parts.iter().filter(|part| part.skin == Some(index)) {
            let vertices = part.geometry.vertices.positions.iter().zip(part.geometry.influences.lists().iter());
            for (&position, influences) in vertices {
                if !agree(&placements, influences, Vec3::from(position).as_dvec3(), SAME_PLACE * skeleton.size) {
                    disputed.extend(influences.iter().map(|influence| influence.joint));
                }
            }
        }
        // The topmost joint stays where it is, so that outfits which are bound alike get the same stand-ins.
        let depth = |node: usize| std::iter::successors(Some(node), |&node| self.nodes[node].parent).count();
        let rank = |joint: &&u32| (depth(skin.joints[**joint as usize]), skin.joints[**joint as usize]);
        let Some(&topmost) = disputed.iter().min_by_key(rank) else { return Ok(()) };

        let mut stand_ins = BTreeMap::new();
        for joint in disputed {
            let (parent, inverse_bind) = (skin.joints[joint as usize], skin.inverse_binds[joint as usize]);
            let node = Node { name: self.nodes[parent].name.clone(), parent: Some(parent), ..Node::default() };
            let node = self.add_node(node, placements[topmost as usize] * inverse_bind.inverse());
            stand_ins.insert(joint, self.skins[index].joints.len() as u32);
            self.skins[index].joints.push(node);
            self.skins[index].inverse_binds.push(inverse_bind);
        }
        for part in parts.iter_mut().filter(|part| part.skin == Some(index)) {
            let influences = with_stand_ins(&part.geometry.influences, &stand_ins);
            part.geometry = Arc::new(Geometry { influences, ..Geometry::clone(&part.geometry) });
        }
        Ok(())
    }
}

/// Whether one place, and one direction, will do for all of a vertex's joints.
fn agree(placements: &[DAffine3], influences: &[Influence], position: DVec3, tolerance: f64) -> bool {
    let weighted = || influences.iter().map(|one| (f64::from(one.weight), &placements[one.joint as usize]));
    let total: f64 = weighted().map(|(weight, _)| weight).sum();
    let place = weighted().map(|(weight, own)| weight * own.transform_point3(position)).sum::<DVec3>() / total;
    let linear = weighted().map(|(weight, own)| own.matrix3 * weight).sum::<DMat3>() / total;
    let spread: f64 = weighted().map(|(weight, own)| weight * own.transform_point3(position).distance(place)).sum();
    let turn: f64 = weighted().map(|(weight, own)| weight * norm(own.matrix3 - linear)).sum();
    spread <= tolerance && turn <= SAME_TURN * norm(linear)
}

/// A vertex follows stand-ins whenever all of its joints have one, which keeps as much of the mesh as possible whole.
fn with_stand_ins(influences: &Influences, stand_ins: &BTreeMap<u32, u32>) -> Influences {
    let mut changed = Influences::default();
    for own in influences.lists().iter() {
        let stand_in = |one: &Influence| Some(Influence { joint: *stand_ins.get(&one.joint)?, ..*one });
        changed.push(&mut own.iter().map(stand_in).collect::<Option<_>>().unwrap_or_else(|| own.to_vec()));
    }
    (changed.rescaled, changed.unweighted) = (influences.rescaled, influences.unweighted);
    changed
}

//! Decides whether a skinned mesh's own node moves it after the skin has.
//!
//! In Maya it does: a point goes where its joints take it, and then as far again as the node has gone since it was bound.
//! That is also what sets instances apart. In 3ds Max and Blender it does not. Motion that the node shares with the
//! skeleton is never applied, since it would count twice.

use std::collections::{BTreeMap, BTreeSet};

use glam::DAffine3;
use vatforge_core::Result;
use vatforge_fbx::convert::{affine, index};
use vatforge_fbx::maker::Maker;

use super::curves::{Curves, varies};
use super::hierarchy::lineage;
use super::key_times::Sampler;

/// How many of a take's moments are compared.
const MOST_MOMENTS: usize = 16;
/// Transforms that differ by less than this, in metres or as a share, are the same.
const TOLERANCE: f64 = 5e-4;

/// The space that the skin's result is taken to be in, and from which the mesh's node then carries it away.
#[derive(Debug, Clone, Copy)]
pub(super) enum Placement {
    /// The joints alone place it.
    ByJoints,
    /// Where the node was when it was bound.
    FromBind(DAffine3),
    /// Another instance, which the joints alone place.
    FromInstance(usize),
}

pub(super) struct Placed {
    pub placement: Placement,
    /// The takes, by their place in the file, in which the node has a motion of its own that is not applied.
    pub unplayed: Vec<usize>,
}

pub(super) struct Placer<'a> {
    pub fbx: &'a ufbx::Scene,
    pub takes: &'a [Curves<'a>],
    pub sampler: &'a mut Sampler,
}

fn is_same(a: DAffine3, b: DAffine3) -> bool {
    let reach = 1.0 + a.translation.length();
    let size = a.matrix3.abs().to_cols_array().into_iter().fold(0.0, f64::max);
    a.matrix3.abs_diff_eq(b.matrix3, TOLERANCE * size) && a.translation.abs_diff_eq(b.translation, TOLERANCE * reach)
}

/// Where a node's bind pose has it, if it is in one.
fn stated_bind(node: &ufbx::Node) -> Option<DAffine3> {
    ufbx::get_bone_pose(node.bind_pose.as_deref()?, node).map(|pose| affine(&pose.bone_to_world))
}

impl Placer<'_> {
    pub fn place(&mut self, node: &ufbx::Node, mesh: &ufbx::Mesh, skin: &ufbx::SkinDeformer) -> Result<Placed> {
        let maker = Maker::of(self.fbx);
        let bind = skin.clusters.first().map(|first| affine(&first.bind_to_world) * affine(&first.mesh_node_to_bone));
        let bind = bind.filter(|bind| bind.inverse().is_finite());
        let instances = || (&mesh.element.instances).into_iter();
        self.sampler.charge(instances().count())?;
        let is_at_bind = |one: &&ufbx::Node| bind.is_some_and(|bind| is_same(affine(&one.node_to_world), bind));
        let original = instances().find(|one| one.bind_pose.is_some()).or(instances().find(is_at_bind));
        let original = original.or(instances().next()).unwrap_or(node);

        let moving = if maker == Maker::Max { Vec::new() } else { self.takes_that_move_alone(original, skin)? };
        let follows_node = ![Maker::Max, Maker::Blender].contains(&maker);
        let placement =
            match bind.filter(|&bind| follows_node && (!moving.is_empty() || was_moved(original, skin, bind))) {
                Some(bind) => return Ok(Placed { placement: Placement::FromBind(bind), unplayed: Vec::new() }),
                None if index(original) == index(node) => Placement::ByJoints,
                None => Placement::FromInstance(index(original)),
            };
        Ok(Placed { placement, unplayed: moving })
    }

    /// The takes in which a node leaves its rest, in a way that no joint and nothing above a joint does.
    fn takes_that_move_alone(&mut self, node: &ufbx::Node, skin: &ufbx::SkinDeformer) -> Result<Vec<usize>> {
        let own: BTreeSet<usize> = lineage(node).map(index).collect();
        let mut skeleton = BTreeSet::new();
        for joint in skin.clusters.iter().filter_map(|cluster| cluster.bone_node.as_deref()) {
            // The rest of a lineage is there already once one of its nodes is.
            lineage(joint).all(|ancestor| skeleton.insert(index(ancestor)));
        }
        let mut found = Vec::new();
        for (number, take) in self.takes.iter().enumerate() {
            self.sampler.charge(own.len())?;
            let mut companions = skeleton.clone();
            let mut has_moved = false;
            for time in telling_moments(take, node) {
                self.sampler.charge(own.len())?;
                let travel = self.travels(take, &own, time)[&index(node)];
                if is_same(travel, DAffine3::IDENTITY) {
                    continue;
                }
                has_moved = true;
                self.sampler.charge(skeleton.len())?;
                let travels = self.travels(take, &skeleton, time);
                companions.retain(|other| is_same(travel, travels[other]));
            }
            found.extend((has_moved && companions.is_empty()).then_some(number));
        }
        Ok(found)
    }

    /// How each of some nodes, which include their ancestors, has moved from its rest. Scale is taken to be inherited
    /// in the ordinary way, which is near enough to tell what moves together.
    fn travels(&self, take: &Curves, nodes: &BTreeSet<usize>, time: f64) -> BTreeMap<usize, DAffine3> {
        let mut worlds = BTreeMap::<usize, [DAffine3; 2]>::new();
        // ufbx lists parents first.
        for node in nodes.iter().map(|&node| &self.fbx.nodes[node]) {
            let [rest, posed] = node.parent.as_deref().map_or_else(Default::default, |parent| worlds[&index(parent)]);
            let local = |transform: ufbx::Transform| affine(&ufbx::transform_to_matrix(&transform));
            let now = local(node.evaluate_transform(take.anim(), time));
            worlds.insert(index(node), [rest * local(node.local_transform), posed * now]);
        }
        // A node that rests at no size has no travel to compare.
        let travel = |[rest, posed]: [DAffine3; 2]| Some(posed * rest.inverse()).filter(DAffine3::is_finite);
        worlds.into_iter().map(|(node, both)| (node, travel(both).unwrap_or_default())).collect()
    }
}

/// The times at which the curves of a node and its ancestors are at their extremes. There are none without curves.
fn telling_moments(take: &Curves, node: &ufbx::Node) -> Vec<f64> {
    let curves: Vec<_> = lineage(node).flat_map(|ancestor| take.on(&ancestor.element, |_| true)).collect();
    let mut times = Vec::from_iter(curves.iter().find_map(|curve| Some(curve.keyframes.first()?.time)));
    for curve in curves.iter().filter(|curve| varies(curve)).take(MOST_MOMENTS / 2) {
        let by_value = |a: &&ufbx::Keyframe, b: &&ufbx::Keyframe| a.value.total_cmp(&b.value);
        let extremes = [curve.keyframes.iter().min_by(by_value), curve.keyframes.iter().max_by(by_value)];
        times.extend(extremes.into_iter().flatten().map(|key| key.time));
    }
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

/// Whether a node was moved by itself after it was bound. Many files have stale bind matrices, so this needs a bind pose
/// that agrees with the skin, and a skeleton that was not moved along with the node.
fn was_moved(node: &ufbx::Node, skin: &ufbx::SkinDeformer, bind: DAffine3) -> bool {
    let rest = affine(&node.node_to_world);
    if is_same(rest, bind) || !stated_bind(node).is_some_and(|stated| is_same(stated, bind)) {
        return false;
    }
    let joints = || skin.clusters.iter().filter_map(|cluster| Some((cluster.bone_node.as_deref()?, cluster)));
    let travel = rest * bind.inverse();
    let went_along =
        joints().any(|(joint, cluster)| is_same(affine(&joint.node_to_world), travel * affine(&cluster.bind_to_world)));
    let above_skeleton: BTreeSet<usize> = joints().take(1).flat_map(|(joint, _)| lineage(joint)).map(index).collect();
    let shared = lineage(node).find(|ancestor| above_skeleton.contains(&index(ancestor)));
    let is_in_place =
        |shared: &ufbx::Node| is_same(affine(&shared.node_to_world), stated_bind(shared).unwrap_or_default());
    !went_along && shared.is_none_or(|shared| shared.is_root || is_in_place(shared))
}

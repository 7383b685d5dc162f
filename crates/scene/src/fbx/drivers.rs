//! Finds what would move a node in the program that made the file, and is not played here: constraints that were not
//! baked into keys, and keys that have no counterpart in the scene.

use std::collections::{BTreeSet, HashSet};

use ufbx::{Constraint, ConstraintType, ElementType};
use vatforge_core::{Result, excerpt};
use vatforge_fbx::convert::index;

use super::curves::{Curves, is_set, varies};
use super::dropped::Dropped;
use super::hierarchy::lineage;
use super::key_times::{BAKED_SPACING, Sampler};
use crate::Unbaked;

const BAKE: &str = "export with baked animation, which turns constraints, IK and control rigs into keys";

/// A node that follows others.
struct Follower<'a> {
    node: &'a ufbx::Node,
    /// What it follows, and its own parent, without the ancestors that they all share.
    leaders: BTreeSet<usize>,
    /// The word in the names of the properties that it takes. An empty one is in all of them.
    property: &'static str,
    /// The constraint, whose own weights and offsets may be keyed.
    constraint: Option<&'a Constraint>,
}

pub(super) struct Drivers<'a> {
    fbx: &'a ufbx::Scene,
    followers: Vec<Follower<'a>>,
}

impl<'a> Drivers<'a> {
    pub fn new(fbx: &'a ufbx::Scene, sampler: &mut Sampler, dropped: &mut Dropped) -> Result<Self> {
        let mut followers = Vec::new();
        for constraint in (&fbx.constraints).into_iter().filter(|constraint| constraint.active) {
            let Some(node) = constraint.node.as_deref() else {
                dropped.opaque_constraints.insert(constraint.element.name.to_string());
                continue;
            };
            let property = match constraint.type_ {
                ConstraintType::Position => "Translation",
                ConstraintType::Aim | ConstraintType::Rotation | ConstraintType::SingleChainIk => "Rotation",
                ConstraintType::Scale => "Scaling",
                ConstraintType::Parent | ConstraintType::Unknown => "",
            };
            let helpers = [&constraint.aim_up_node, &constraint.ik_effector].into_iter().flatten().map(|node| &**node);
            let targets = constraint.targets.iter().map(|target| &*target.node).chain(helpers);
            let leaders = leaders(node, targets, sampler)?;
            followers.push(Follower { node, leaders, property, constraint: Some(constraint) });
        }
        for node in &fbx.nodes {
            if let Some(target) = ufbx::find_prop_element(&node.element, "LookAtProperty", ElementType::Node) {
                let leaders = leaders(node, ufbx::as_node(target).into_iter(), sampler)?;
                followers.push(Follower { node, leaders, property: "Rotation", constraint: None });
            }
        }
        Ok(Self { fbx, followers })
    }

    /// What is not played in a take, which is the scene's `animation`.
    pub fn unbaked(&self, take: &Curves, animation: usize, sampler: &mut Sampler) -> Result<Vec<Unbaked>> {
        let unbaked = |node: &ufbx::Node, cause: String, remedy| Unbaked {
            node: Some(index(node)),
            animation: Some(animation),
            cause,
            remedy,
        };
        let mut found = Vec::new();
        let mut moving: HashSet<usize> = HashSet::new();
        for node in &self.fbx.nodes {
            moving.extend(take.on(&node.element, |_| true).any(varies).then_some(index(node)));
            if take.on(&node.element, |property| property.starts_with("Geometric")).any(varies) {
                let remedy = "key the node itself, or a group above it";
                found.push(unbaked(node, "a keyed geometric transform is not played".into(), remedy));
            }
        }
        found.extend(self.unplotted_joint(take, &moving).map(|joint| {
            unbaked(joint, "the take moves a character's control rig, but has no keys on its skeleton".into(), BAKE)
        }));
        // A follower that has keys of its own was baked. One that is not played moves those that follow it in turn.
        let has_keys = |one: &Follower| take.on(&one.node.element, |name| name.contains(one.property)).next().is_some();
        let mut waiting: Vec<&Follower> = self.followers.iter().filter(|one| !has_keys(one)).collect();
        loop {
            sampler.charge(waiting.iter().map(|one| one.leaders.len() + 1).sum())?;
            let moved: Vec<&Follower> = waiting.extract_if(.., |one| one.moves(take, &moving)).collect();
            if moved.is_empty() {
                return Ok(found);
            }
            moving.extend(moved.iter().map(|one| index(one.node)));
            found.extend(moved.iter().map(|one| unbaked(one.node, one.cause(), BAKE)));
        }
    }

    /// A joint of a file with a HumanIK character, if the take moves other nodes and has no keys on any joint.
    fn unplotted_joint(&self, take: &Curves, moving: &HashSet<usize>) -> Option<&'a ufbx::Node> {
        let joints = || self.fbx.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_deref());
        let moves_effector = || moving.iter().any(|&node| self.fbx.nodes[node].attrib_type == ElementType::Marker);
        let is_unplotted =
            !self.fbx.characters.is_empty() && moves_effector() && !joints().any(|joint| take.poses(&joint.element));
        joints().next().filter(|_| is_unplotted)
    }
}

impl Follower<'_> {
    fn moves(&self, take: &Curves, moving: &HashSet<usize>) -> bool {
        let is_keyed = self.constraint.is_some_and(|own| take.others_on(&own.element, |_| true).any(varies));
        let has_weight = self.constraint.is_none_or(|own| own.weight > 0.0);
        is_keyed || has_weight && self.leaders.iter().any(|leader| moving.contains(leader))
    }

    fn cause(&self) -> String {
        let kind = self.constraint.map_or("Look At", |own| &own.type_name);
        format!("a constraint of type {} moves nodes that have no keys", excerpt(kind))
    }
}

fn leaders<'a>(
    node: &ufbx::Node,
    targets: impl Iterator<Item = &'a ufbx::Node>,
    sampler: &mut Sampler,
) -> Result<BTreeSet<usize>> {
    let own: BTreeSet<usize> = lineage(node).skip(1).map(index).collect();
    let mut leaders = BTreeSet::new();
    for target in targets {
        let theirs: BTreeSet<usize> = lineage(target).map(index).collect();
        sampler.charge(own.len() + theirs.len())?;
        leaders.extend(own.symmetric_difference(&theirs));
    }
    Ok(leaders)
}

/// Notes the keys of a take that are played, but not quite as their program would, and those that change materials.
pub(super) fn note_differences(fbx: &ufbx::Scene, take: &Curves, dropped: &mut Dropped) {
    for node in fbx.nodes.iter().filter(|node| take.poses(&node.element)) {
        let name = || node.element.name.to_string();
        dropped.limited.extend(passes_a_limit(take, node).then(name));
        let is_sparse = |curve: &ufbx::AnimCurve| {
            curve
                .keyframes
                .windows(2)
                .any(|pair| pair[1].time - pair[0].time > BAKED_SPACING && pair[0].value != pair[1].value)
        };
        // Euler angles turn as a quaternion does if only one of them changes.
        let turning = || take.on(&node.element, |property| property == "Lcl Rotation").filter(|curve| is_sparse(curve));
        if is_set(&node.element, "QuaternionInterpolate") == Some(true) && turning().count() > 1 {
            dropped.quaternion_curves.insert(name());
        }
    }
    let shading = fbx.materials.iter().map(|it| &it.element).chain(fbx.textures.iter().map(|it| &it.element));
    for element in shading.filter(|element| take.others_on(element, |_| true).any(varies)) {
        dropped.animated_materials.insert(element.name.to_string());
    }
}

fn passes_a_limit(take: &Curves, node: &ufbx::Node) -> bool {
    let element = &node.element;
    let is_beyond = |kind: &str, axis: usize, curve: &ufbx::AnimCurve| {
        let limit = |end: &str| {
            let is_on = is_set(element, &format!("{kind}{end}{}", ["X", "Y", "Z"][axis])) == Some(true);
            let value = element.props.find_prop(&format!("{kind}{end}")).filter(|_| is_on)?.value_vec4;
            Some([value.x, value.y, value.z][axis])
        };
        limit("Min").is_some_and(|least| curve.min_value < least - 0.01)
            || limit("Max").is_some_and(|most| curve.max_value > most + 0.01)
    };
    let active = ["Translation", "Rotation", "Scaling"].into_iter();
    active.filter(|kind| is_set(element, &format!("{kind}Active")) == Some(true)).any(|kind| {
        let property = format!("Lcl {kind}");
        let mut axes = take.values_on(element, &property).flat_map(|value| value.curves.iter().enumerate());
        axes.any(|(axis, curve)| curve.as_deref().is_some_and(|curve| is_beyond(kind, axis, curve)))
    })
}

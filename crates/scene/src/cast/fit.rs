//! Makes sure that a model has the cast's skeleton, and finds how each of its joints relates to its twin:
//!
//! ```text
//! joint's world matrix = its twin's world matrix * its frame
//! ```
//!
//! The two may rest in different poses, or have different axes, but not both: then nothing says which way a joint points.

use std::collections::{BTreeSet, HashSet};

use glam::{DAffine3, DVec3};
use vatforge_core::{Error, Result, describe_length, excerpt};

use super::skeleton::{Skeleton, in_skin, weighted_joints};
use crate::data::listed;
use crate::{Scene, Trs};

/// Joints this close are in the same place. It is a share of the first model's size, and a bake's usual error limit.
const SAME_PLACE: f64 = 5e-4;
/// Scales that differ by less than this share are the same.
const SAME_SCALE: f64 = 1e-3;
/// Axes that differ by fewer radians than this are the same.
const SAME_AXES: f64 = 0.1;
const BAKE_ALONE: &str = "or bake it without --cast, which gives it a joint texture of its own";

/// A node of the model that some vertex depends on, and its twin.
struct Joint {
    node: usize,
    twin: usize,
    /// The nearest node above it that has a twin, and that twin.
    parent: Option<(usize, usize)>,
}

struct Comparison<'a> {
    skeleton: &'a Skeleton<'a>,
    model: &'a Scene,
    /// The model's world transforms at rest.
    rest: Vec<DAffine3>,
    /// Each comes after its parent.
    joints: Vec<Joint>,
}

/// Gives a frame for each of the model's nodes.
pub(super) fn frames(skeleton: &Skeleton<'_>, model: &Scene, twins: &[Option<usize>]) -> Result<Vec<DAffine3>> {
    let rest = model.unhidden_rest_pose().world;
    let comparison = Comparison { skeleton, model, rest, joints: used_joints(model, twins)? };
    comparison.require_same_hierarchy(twins)?;
    let unit = comparison.unit();
    let same_axes = comparison.require_same_bones(unit);
    let Some(shift) = comparison.common_rest().filter(|_| same_axes.is_err() || comparison.has_other_axes()) else {
        return same_axes.map(|()| vec![DAffine3::from_scale(DVec3::splat(unit)); model.nodes.len()]);
    };
    let frame = |(twin, own): (&Option<usize>, &DAffine3)| {
        twin.map_or(DAffine3::IDENTITY, |twin| skeleton.rest[twin].inverse() * shift * *own)
    };
    Ok(twins.iter().zip(&comparison.rest).map(frame).collect())
}

fn refusal(reason: String, remedy: &str) -> Error {
    Error::new(format!("it cannot share the first model's joints: {reason}"), format!("{remedy}, {BAKE_ALONE}"))
}

fn used_joints(model: &Scene, twins: &[Option<usize>]) -> Result<Vec<Joint>> {
    let mut used = BTreeSet::new();
    for (index, skin) in model.skins.iter().enumerate() {
        used.extend(weighted_joints(&model.parts, index).into_iter().map(|joint| skin.joints[joint]));
    }
    // An FBX skin may list its own mesh, for the vertices that have no weight. That node is grafted like a rigid part.
    let meshes: HashSet<usize> = model.parts.iter().map(|part| part.node).collect();
    let missing = used.iter().filter(|&&node| twins[node].is_none() && !meshes.contains(&node));
    let missing: Vec<String> = missing.map(|&node| model.node_label(node)).collect();
    if !missing.is_empty() {
        let remedy = "put first the model that has every joint, and give the joints the same names in all";
        return Err(refusal(format!("the first model has no joint {}", listed(missing)), remedy));
    }
    used.extend(model.parts.iter().filter(|part| part.skin.is_none()).map(|part| part.node));
    let used: HashSet<usize> = used.into_iter().flat_map(|node| model.lineage(node)).collect();
    let paired = |node: usize| Some((node, twins[node]?));
    let joints: Vec<Joint> = (model.parents_first().iter().filter(|node| used.contains(node)))
        .filter_map(|&node| {
            Some(Joint { node, twin: twins[node]?, parent: model.lineage(node).skip(1).find_map(paired) })
        })
        .collect();
    if joints.is_empty() && !model.parts.is_empty() {
        let names = listed(model.parts.iter().map(|part| model.node_label(part.node)).collect::<BTreeSet<_>>());
        let remedy = "skin it or parent it to one of the first model's joints, or attach it to a --socket as a prop";
        return Err(Error::new(format!("it would not move with the cast: no joint carries {names}"), remedy));
    }
    Ok(joints)
}

impl Comparison<'_> {
    /// The model may leave joints out, but not put them in another order.
    fn require_same_hierarchy(&self, twins: &[Option<usize>]) -> Result<()> {
        let lead = self.skeleton.scene;
        let paired: HashSet<usize> = twins.iter().flatten().copied().collect();
        let fault = |joint: &Joint| {
            let (parent, its_twin) = joint.parent?;
            let theirs = lead.lineage(joint.twin).skip(1).find(|node| paired.contains(node));
            (theirs != Some(its_twin)).then(|| {
                let [name, ours] = [joint.node, parent].map(|node| excerpt(&self.model.node_label(node)));
                let theirs = theirs.map_or("no joint".into(), |node| excerpt(&lead.node_label(node)));
                format!("{name} is under {ours} here, but under {theirs} there")
            })
        };
        let faults: Vec<String> = self.joints.iter().filter_map(fault).take(8).collect();
        if faults.is_empty() {
            Ok(())
        } else {
            Err(refusal(faults.join("; "), "skin it to the first model's skeleton"))
        }
    }

    /// How large the model's joints are beside their twins. An exporter makes up for centimetres with such a scale.
    fn unit(&self) -> f64 {
        let volume = |matrix: &DAffine3| matrix.matrix3.determinant().abs();
        let ratio =
            |joint: &Joint| libm::cbrt(volume(&self.rest[joint.node]) / volume(&self.skeleton.rest[joint.twin]));
        let mut ratios: Vec<f64> = self.joints.iter().map(ratio).filter(|ratio| ratio.is_normal()).collect();
        ratios.sort_by(f64::total_cmp);
        ratios.get(ratios.len() / 2).copied().unwrap_or(1.0)
    }

    /// Compares where each joint sits in its parent's axes, which no pose changes.
    fn require_same_bones(&self, unit: f64) -> Result<()> {
        let skeleton = self.skeleton;
        let is_joint = in_skin(self.model);
        // What is above the joints of a skinned model only says where it stands.
        let is_bone = |(node, twin): &(usize, usize)| {
            is_joint[*node] || skeleton.in_skin[*twin] || skeleton.scene.skins.is_empty()
        };
        let offset = |world: &[DAffine3], node: usize, parent: usize| {
            Trs::nearest(&world[parent]).rotation.inverse() * (world[node].translation - world[parent].translation)
        };
        let (mut misplaced, mut resized, mut farthest) = (Vec::new(), Vec::new(), 0f64);
        for joint in &self.joints {
            let Some((parent, its_twin)) = joint.parent.filter(is_bone) else { continue };
            let gap = offset(&self.rest, joint.node, parent).distance(offset(&skeleton.rest, joint.twin, its_twin));
            // A file may rest in any frame of a clip, so a joint that clips slide may be off by as much.
            if gap > SAME_PLACE * skeleton.size + skeleton.slides[joint.twin] {
                misplaced.push(self.model.node_label(joint.node));
                farthest = farthest.max(gap);
            }
            let [ours, theirs] = [&self.rest[joint.node], &skeleton.rest[joint.twin]].map(|at| Trs::nearest(at).scale);
            if (ours / unit).distance(theirs) > SAME_SCALE * theirs.length() {
                resized.push(self.model.node_label(joint.node));
            }
        }
        let reason = match (&misplaced[..], &resized[..]) {
            ([], []) => return Ok(()),
            ([], _) => format!("{} are scaled differently", listed(resized)),
            _ => format!(
                "the bones that lead to {} differ, by up to {} in their parents' axes",
                listed(misplaced),
                describe_length(farthest)
            ),
        };
        Err(refusal(reason, "skin it to the first model's skeleton"))
    }

    /// If every joint rests where its twin does, gives the shift that puts the model on the skeleton.
    fn common_rest(&self) -> Option<DAffine3> {
        let gap = |joint: &Joint| self.skeleton.rest[joint.twin].translation - self.rest[joint.node].translation;
        let shift = gap(self.joints.first()?);
        let is_near = |joint| gap(joint).distance(shift) <= SAME_PLACE * self.skeleton.size;
        self.joints.iter().all(is_near).then(|| DAffine3::from_translation(shift))
    }

    /// A joint at the end of a limb may only be posed differently, but one that is turned without moving its child has
    /// other axes.
    fn has_other_axes(&self) -> bool {
        self.joints.iter().filter_map(|joint| joint.parent).any(|(node, twin)| {
            let [ours, theirs] = [&self.rest[node], &self.skeleton.rest[twin]].map(|at| Trs::nearest(at).rotation);
            ours.angle_between(theirs) > SAME_AXES
        })
    }
}

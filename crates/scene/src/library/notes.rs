//! What the report says of one library.

use std::collections::BTreeSet;

use glam::{DQuat, DVec3};
use vatforge_core::{Finding, Rule};

use super::binding::Binding;
use super::fit::{Axes, Bone, Fit};
use super::morphs::Morphs;
use super::retarget::Plan;
use super::rig::Rig;
use crate::Scene;
use crate::data::listed;

/// Smaller differences are rounding: a share of the skeleton's size, and degrees.
const LEAST_OFFSET: f64 = 0.001;
const LEAST_DEGREES: f64 = 1.0;
/// The library's own notes are passed on only when they concern its clips.
const PASSED_ON: [Rule; 2] = [Rule::DroppedChannel, Rule::EmptyTake];

pub(super) fn of_copy(binding: &Binding, fit: &Fit, sheared: &BTreeSet<usize>) -> Vec<Finding> {
    let sheared: Vec<_> = sheared.iter().map(|&node| binding.model.scene.node_label(node)).collect();
    let bound: Vec<usize> = binding.links.iter().map(|link| link.nodes.library).collect();
    let mut notes = vec![
        unmoved(binding.unmatched_joints()),
        strangers(binding.library, &bound, |node| {
            binding.library.in_skin[node] && binding.twins.of_library[node].is_none()
        }),
        naming(
            Rule::RestPoseDifference,
            sheared,
            "joints follow only roughly, because the clips stretch their parents in a way that the model's rig cannot undo",
            "export the model and the clips in the same format, or scale joints uniformly",
        ),
    ];
    notes.extend(differences(binding, fit));
    notes.extend(conversions(fit));
    notes
}

pub(super) fn of_retarget(plan: &Plan, model: &Rig, library: &Rig) -> Vec<Finding> {
    let is_followed = |node: usize| plan.drives.iter().any(|drive| drive.node == node && drive.source().is_some());
    let mut is_driven = vec![false; model.in_skin.len()];
    plan.drives.iter().for_each(|drive| is_driven[drive.node] = true);
    // A twist joint has no motion of its own to miss.
    let leads_on = model.above(&is_driven);
    let joints =
        (0..is_driven.len()).filter(|&node| model.in_skin[node] && plan.model.body.has_flesh[node] && !leads_on[node]);
    let stiff = joints.filter(|&node| !is_followed(node)).map(|node| model.scene.node_label(node));
    vec![unmoved(stiff.collect()), strangers(library, &plan.watched(), |_| false)]
}

/// Adds what is said of a copy and of a retarget alike.
pub(super) fn finish(mut notes: Vec<Finding>, library: &Scene, morphs: &Morphs) -> Vec<Finding> {
    notes.push(naming(
        Rule::DroppedChannel,
        morphs.unmatched.iter().cloned().collect(),
        "animated morph targets are not in the model, and were left out",
        "give the mesh and its targets the same names in both files",
    ));
    notes.extend(library.notes.iter().filter(|note| PASSED_ON.contains(&note.rule)).cloned());
    notes.retain(|note| note.count > 0);
    notes
}

/// Makes one finding of those that several files have alike, since a folder may hold a hundred clips of one rig.
pub(super) fn merged(notes: Vec<(String, Finding)>) -> Vec<Finding> {
    let mut groups: Vec<(Vec<String>, Finding)> = Vec::new();
    for (file, note) in notes {
        match groups.iter_mut().find(|(_, known)| *known == note) {
            Some((files, _)) => files.push(file),
            None => groups.push((vec![file], note)),
        }
    }
    let named = |(files, mut note): (Vec<String>, Finding)| {
        let others = if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
        note.message = format!("{}{others}: {}", files[0], note.message);
        note
    };
    groups.into_iter().map(named).collect()
}

fn unmoved(joints: Vec<String>) -> Finding {
    naming(
        Rule::UnmatchedJoint,
        joints,
        "joints of the model are not in this file, and keep their rest pose",
        "if they should move, export the clips with the whole skeleton, or pair them with --joint-map",
    )
}

fn naming(rule: Rule, names: Vec<String>, message: &str, fix: &str) -> Finding {
    Finding::new(rule, names.len(), format!("{message}: {}", listed(&names)), fix)
}

/// The library's keyed nodes that are not `used`. One that is above a used node still moves the model, through that node.
fn strangers(library: &Rig, used: &[usize], also_matters: impl Fn(usize) -> bool) -> Finding {
    let mut is_used = vec![false; library.scene.nodes.len()];
    used.iter().for_each(|&node| is_used[node] = true);
    let is_carried = library.above(&is_used);
    let matters = |node: usize| library.is_keyed[node] || also_matters(node);
    let lost = (0..is_used.len()).filter(|&node| matters(node) && !is_used[node] && !is_carried[node]);
    naming(
        Rule::UnmatchedJoint,
        lost.map(|node| library.scene.node_label(node)).collect(),
        "joints in this file are not in the model, and were left out",
        "nothing, unless they should move the model: then pair them with --joint-map",
    )
}

fn differences(binding: &Binding, fit: &Fit) -> [Finding; 2] {
    let axes = |node: usize| fit.frames[node].rotation;
    let offset = |bone: &Bone| fit.gap(bone);
    let degrees = |bone: &Bone| {
        let ours = binding.model.rotation(bone.parent.model).inverse() * binding.model.rotation(bone.joint.model);
        let [parent, joint] = [bone.parent, bone.joint].map(|it| binding.library.rotation(it.library) * axes(it.model));
        ours.angle_between(parent.inverse() * joint).to_degrees()
    };
    let worst_first = |measure: &dyn Fn(&Bone) -> f64, least: f64| {
        let mut found: Vec<_> = fit.bones.iter().map(|bone| (measure(bone), bone.joint.model)).collect();
        found.retain(|&(amount, _)| amount > least);
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let names = found.iter().map(|&(_, node)| binding.model.scene.node_label(node)).collect();
        (found.first().map_or(0.0, |worst| worst.0), names)
    };
    let ((metres, moved), (degrees, turned)) =
        (worst_first(&offset, LEAST_OFFSET * fit.size), worst_first(&degrees, LEAST_DEGREES));
    [
        naming(
            Rule::RestPoseDifference,
            moved,
            &format!("bones differ from the model's by up to {:.1} mm", metres * 1000.0),
            "look at the clips; if limbs stretch or feet slide, export them from this model's own skeleton",
        ),
        naming(
            Rule::RestPoseDifference,
            turned,
            &format!("joints rest up to {degrees:.0} degrees from where the model's do"),
            "nothing, if the file was saved in a pose; if limbs twist, export the clips from this model's own skeleton",
        ),
    ]
}

fn conversions(fit: &Fit) -> impl Iterator<Item = Finding> {
    let scaled = format!("its skeleton is of another size, so its clips were scaled by {:.4}", fit.world.scale);
    let is_upright = (fit.world.rotation * DVec3::Y).y > 0.99;
    let changes = [
        (fit.world.scale != 1.0, scaled),
        (!is_upright, "its skeleton has another up axis, so its clips were stood up".into()),
        (
            is_upright && fit.world.rotation != DQuat::IDENTITY,
            "its skeleton faces another way, so its clips were turned".into(),
        ),
        (
            fit.shift != DVec3::ZERO,
            "its skeleton stands elsewhere, so its clips were moved to the model's place".into(),
        ),
        (fit.axes != Axes::Shared(DQuat::IDENTITY), "its joints have other axes, which were converted".into()),
    ];
    changes.into_iter().map(|(applies, message)| {
        Finding::new(
            Rule::RestPoseDifference,
            applies.into(),
            message,
            "look at the clips, or export them with the same settings as the model",
        )
    })
}

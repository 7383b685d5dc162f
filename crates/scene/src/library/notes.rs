//! What the report says of one library.

use std::collections::BTreeSet;

use glam::DQuat;
use vatforge_core::{Finding, Rule};

use super::binding::Binding;
use super::fit::{Axes, Bone, Fit};
use super::morphs::Morphs;
use super::rig::above;
use crate::data::listed;

/// Smaller differences are rounding: a share of the skeleton's size, and degrees.
const LEAST_OFFSET: f64 = 0.001;
const LEAST_DEGREES: f64 = 1.0;
/// The library's own notes are passed on only when they concern its clips.
const PASSED_ON: [Rule; 2] = [Rule::DroppedChannel, Rule::EmptyTake];

pub(super) fn collect(binding: &Binding, fit: &Fit, morphs: &Morphs, sheared: &BTreeSet<usize>) -> Vec<Finding> {
    let library = binding.library.scene;
    let sheared: Vec<_> = sheared.iter().map(|&node| binding.model.scene.node_label(node)).collect();
    let mut notes = vec![
        naming(
            Rule::UnmatchedJoint,
            binding.unmatched_joints(),
            "joints of the model are not in this file, and keep their rest pose",
            "if they should move, export the clips with the whole skeleton and the model's names",
        ),
        naming(
            Rule::UnmatchedJoint,
            strangers(binding),
            "joints in this file are not in the model, and were left out",
            "nothing, unless they should move the model: then give them the model's names",
        ),
        naming(
            Rule::DroppedChannel,
            morphs.unmatched.iter().cloned().collect(),
            "animated morph targets are not in the model, and were left out",
            "give the mesh and its targets the same names in both files",
        ),
        naming(
            Rule::RestPoseDifference,
            sheared,
            "joints follow only roughly, because the clips stretch their parents in a way that the model's rig cannot undo",
            "export the model and the clips in the same format, or scale joints uniformly",
        ),
    ];
    notes.extend(differences(binding, fit));
    notes.extend(conversions(fit));
    notes.extend(library.notes.iter().filter(|note| PASSED_ON.contains(&note.rule)).cloned());
    notes.retain(|note| note.count > 0);
    notes.iter_mut().for_each(|note| note.message = format!("{}: {}", library.sources[0].name, note.message));
    notes
}

fn naming(rule: Rule, names: Vec<String>, message: &str, fix: &str) -> Finding {
    Finding::new(rule, names.len(), format!("{message}: {}", listed(&names)), fix)
}

/// One that is above a bound node still moves the model, through that node.
fn strangers(binding: &Binding) -> Vec<String> {
    let library = binding.library;
    let mut is_bound = vec![false; library.scene.nodes.len()];
    binding.links.iter().for_each(|link| is_bound[link.nodes.library] = true);
    let is_carried = above(library.scene, &is_bound);
    let matters =
        |node: usize| library.is_keyed[node] || (library.in_skin[node] && binding.twins.of_library[node].is_none());
    let lost = (0..is_bound.len()).filter(|&node| matters(node) && !is_bound[node] && !is_carried[node]);
    lost.map(|node| library.scene.node_label(node)).collect()
}

fn differences(binding: &Binding, fit: &Fit) -> [Finding; 2] {
    let axes = |node: usize| fit.frames[node].rotation;
    let offset = |bone: &Bone| (axes(bone.parent.model) * bone.ours).distance(bone.theirs * fit.world.scale);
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
    let changes = [
        (fit.world.scale != 1.0, scaled),
        (fit.world.rotation != DQuat::IDENTITY, "its skeleton has another up axis, so its clips were stood up".into()),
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

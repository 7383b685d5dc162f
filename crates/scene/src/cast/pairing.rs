//! Finds a model's nodes among those of the cast's skeleton, by their names.

use std::collections::HashMap;

use super::skeleton::{Skeleton, in_skin};
use crate::Scene;

/// Gives each of the model's nodes the skeleton's node that it follows.
///
/// A joint follows its namesake. Any other node does so only if that is a joint or is animated, so that two hats may both
/// be called `Hat` and sit differently.
pub(super) fn twins(skeleton: &Skeleton<'_>, model: &Scene) -> Vec<Option<usize>> {
    let lead = skeleton.scene;
    let mut namesakes: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, node) in lead.nodes.iter().enumerate() {
        namesakes.entry(without_prefix(&node.name)).or_default().push(index);
    }
    let is_joint = in_skin(model);
    let (ours_has_mesh, theirs_has_mesh) = (has_mesh(model), has_mesh(lead));
    let mut twins = vec![None; model.nodes.len()];
    for &node in model.parents_first() {
        let own = &model.nodes[node];
        let mut found = namesakes.get(without_prefix(&own.name)).cloned().unwrap_or_default();
        if !is_joint[node] {
            // Exporters often give a mesh the name of the joint that it hangs from.
            let is_alike = |twin: usize| !ours_has_mesh[node] || theirs_has_mesh[twin];
            found.retain(|&twin| (skeleton.in_skin[twin] || skeleton.is_animated[twin]) && is_alike(twin));
        }
        if own.name.is_empty() {
            found.retain(|&twin| twin == node);
        }
        let parent = own.parent.and_then(|parent| twins[parent]);
        prefer(&mut found, |twin| lead.nodes[twin].name == own.name);
        prefer(&mut found, |twin| skeleton.in_skin[twin] == is_joint[node]);
        prefer(&mut found, |twin| theirs_has_mesh[twin] == ours_has_mesh[node]);
        prefer(&mut found, |twin| lead.nodes[twin].parent == parent);
        prefer(&mut found, |twin| twin == node);
        twins[node] = found.first().copied().filter(|_| found.len() == 1);
    }
    twins
}

/// Narrows a choice, unless that would leave nothing.
fn prefer(choices: &mut Vec<usize>, is_better: impl Fn(usize) -> bool) {
    if choices.iter().any(|&choice| is_better(choice)) {
        choices.retain(|&choice| is_better(choice));
    }
}

/// `Hips` for `mixamorig:Hips`, since each download of a character may have a prefix of its own.
fn without_prefix(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

fn has_mesh(scene: &Scene) -> Vec<bool> {
    let mut marks = vec![false; scene.nodes.len()];
    scene.parts.iter().for_each(|part| marks[part.node] = true);
    marks
}

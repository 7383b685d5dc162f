//! Reports the motion that a reader could not play, where it concerns what is baked.

use std::collections::{BTreeMap, HashSet};

use vatforge_core::names::list;
use vatforge_core::{Finding, Rule};
use vatforge_scene::{Scene, Unbaked};

use super::showing::carriers;
use crate::clips::PlannedClip;

/// A file with more causes than this is beyond listing.
const MOST_CAUSES: usize = 12;

/// One finding for each cause. `parts` are indices into the scene's parts.
pub(super) fn findings(scene: &Scene, parts: &[usize], clips: &[PlannedClip]) -> Vec<Finding> {
    if scene.unbaked.is_empty() {
        return Vec::new();
    }
    let mut matters = vec![false; scene.nodes.len()];
    for part in parts.iter().map(|&part| &scene.parts[part]) {
        carriers(scene, part).into_iter().chain([part.node]).for_each(|node| matters[node] = true);
    }
    for &node in scene.parents_first().iter().rev() {
        if let Some(parent) = scene.nodes[node].parent {
            matters[parent] |= matters[node];
        }
    }
    let baked: HashSet<usize> = clips.iter().filter_map(|planned| planned.animation).collect();
    let mut by_cause: BTreeMap<&str, Vec<&Unbaked>> = BTreeMap::new();
    for one in &scene.unbaked {
        if one.node.is_none_or(|node| matters[node]) && one.animation.is_none_or(|index| baked.contains(&index)) {
            by_cause.entry(&one.cause).or_default().push(one);
        }
    }
    let finding = |(cause, all): (&str, Vec<&Unbaked>)| {
        let mut nodes: Vec<String> = all.iter().filter_map(|one| Some(scene.node_label(one.node?))).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let message = if nodes.is_empty() { cause.to_owned() } else { format!("{cause}: {}", list(&nodes)) };
        let fix = format!("{}; to bake without it, add --waive unbaked-motion=REASON", all[0].remedy);
        Finding::new(Rule::UnbakedMotion, all.len(), message, fix)
    };
    by_cause.into_iter().take(MOST_CAUSES).map(finding).collect()
}

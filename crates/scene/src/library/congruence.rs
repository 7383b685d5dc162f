//! Recognises one skeleton under two sets of names, by where its joints are at rest.

use glam::{DQuat, DVec3};

use super::fit::Frame;
use super::names::{Pair, Twins};
use super::rig::Rig;

/// Joints are in the same place when they are within this share of the skeleton's size.
const SAME_PLACE: f64 = 1e-3;
/// Looking among all nodes for each of them is slow in a file that is more than a character.
const MOST_NODES: usize = 4096;

/// Pairs every node that has a twin in the same place, if the `known` pairs are, once the library is scaled and turned.
pub(super) fn twins(model: &Rig, library: &Rig, known: &[Pair], turn: DQuat) -> Option<(Twins, Frame)> {
    let &first = known.first().filter(|_| model.scene.nodes.len().max(library.scene.nodes.len()) <= MOST_NODES)?;
    let own = |node: usize| model.position(node) - model.position(first.model);
    let theirs = |node: usize| turn * (library.position(node) - library.position(first.library));
    let reach = |place: &dyn Fn(&Pair) -> DVec3| known.iter().map(|pair| place(pair).length()).fold(0.0, f64::max);
    let size = reach(&|pair| own(pair.model));
    let scale = Some(size / reach(&|pair| theirs(pair.library))).filter(|scale| scale.is_normal())?;
    let coincide = |pair: Pair| own(pair.model).distance(theirs(pair.library) * scale) <= SAME_PLACE * size;
    if !known.iter().all(|&pair| coincide(pair)) {
        return None;
    }
    let mut twins = Twins::none(model, library);
    known.iter().for_each(|&pair| twins.join(pair));
    let [own_counts, their_counts] = [model, library].map(joints_under);
    for &node in model.scene.parents_first() {
        if twins.of_model[node].is_some() {
            continue;
        }
        let anchor = model.ancestors(node).find_map(|up| twins.of_model[up]);
        let is_free = |&twin: &usize| twins.of_library[twin].is_none() && coincide(Pair { model: node, library: twin });
        let fits = |&twin: &usize| library.ancestors(twin).find(|&up| twins.of_library[up].is_some()) == anchor;
        // Rigs pile several nodes in one place, and those differ in what hangs on them.
        let unlikeness = |&twin: &usize| {
            let kinds =
                [model.has_mesh[node] != library.has_mesh[twin], model.is_joint[node] != library.is_joint[twin]];
            (own_counts[node].abs_diff(their_counts[twin]), kinds)
        };
        let best = library.scene.parents_first().iter().copied().filter(is_free).filter(fits).min_by_key(unlikeness);
        // Above the skeleton, only a joint is sure to be the same thing in both files.
        if let Some(twin) = best.filter(|_| anchor.is_some() || model.is_joint[node]) {
            twins.join(Pair { model: node, library: twin });
        }
    }
    Some((twins, Frame { rotation: turn, scale }))
}

/// For each node, how many nodes without a mesh are under it.
fn joints_under(rig: &Rig) -> Vec<usize> {
    let mut counts = vec![0; rig.scene.nodes.len()];
    for &node in rig.scene.parents_first().iter().rev() {
        if let Some(parent) = rig.scene.nodes[node].parent {
            counts[parent] += counts[node] + usize::from(!rig.has_mesh[node]);
        }
    }
    counts
}

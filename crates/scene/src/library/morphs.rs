//! Binds morph weights: by the targets' names, or by their order where a file has no names.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::names::{Twins, letters, without_namespace};
use crate::{Animation, Channel, Interpolation, Node, Property, Scene, Track};

pub(super) struct Morphs<'a> {
    model: &'a [Node],
    /// By library node: the model's node, and for each of its targets the library's.
    bound: BTreeMap<usize, (usize, Vec<Option<usize>>)>,
    /// Animated targets that the model lacks, or their nodes.
    pub unmatched: BTreeSet<String>,
}

impl<'a> Morphs<'a> {
    pub fn new(model: &'a Scene, library: &Scene, twins: &Twins) -> Self {
        let model = &model.nodes;
        let mut morphs = Self { model, bound: BTreeMap::new(), unmatched: BTreeSet::new() };
        let channels = library.animations.iter().flat_map(|clip| &clip.channels);
        let keyed: BTreeSet<usize> = channels.filter(|it| it.property == Property::Weights).map(|it| it.node).collect();
        for node in keyed {
            let theirs = &library.nodes[node];
            let found = twins.of_library[node].map(|twin| (twin, targets(&model[twin], theirs)));
            let Some((twin, targets)) = found.filter(|(_, targets)| targets.iter().any(Option::is_some)) else {
                morphs.unmatched.insert(library.node_label(node));
                continue;
            };
            let used: BTreeSet<usize> = targets.iter().flatten().copied().collect();
            let unused = theirs.morph_names.iter().enumerate().filter(|(target, _)| !used.contains(target));
            morphs.unmatched.extend(unused.map(|(_, name)| name.clone()));
            morphs.bound.insert(node, (twin, targets));
        }
        morphs
    }

    pub fn is_empty(&self) -> bool {
        self.bound.is_empty()
    }

    pub fn channels(&self, clip: &Animation) -> impl Iterator<Item = Channel> {
        clip.channels.iter().filter(|channel| channel.property == Property::Weights).filter_map(|channel| {
            let (node, targets) = self.bound.get(&channel.node)?;
            let track = reorder(&channel.track, targets, &self.model[*node].morph_weights);
            Some(Channel { node: *node, property: Property::Weights, track })
        })
    }
}

fn targets(ours: &Node, theirs: &Node) -> Vec<Option<usize>> {
    let count = ours.morph_weights.len();
    let are_named = !ours.morph_names.is_empty() && !theirs.morph_names.is_empty();
    if !are_named || ours.morph_names == theirs.morph_names {
        return (0..count).map(|target| (count == theirs.morph_weights.len()).then_some(target)).collect();
    }
    let key = |name: &String| letters(without_namespace(name));
    let exact: HashMap<&String, usize> = theirs.morph_names.iter().zip(0..).collect();
    let loose: HashMap<String, usize> = theirs.morph_names.iter().map(key).zip(0..).collect();
    ours.morph_names.iter().map(|name| exact.get(name).or_else(|| loose.get(&key(name))).copied()).collect()
}

/// A target that the library lacks keeps its rest weight.
fn reorder(track: &Track, targets: &[Option<usize>], rest: &[f64]) -> Track {
    let rows = track.values.chunks(track.width()).enumerate().flat_map(|(row, weights)| {
        let is_tangent = track.interpolation == Interpolation::CubicSpline && row % 3 != 1;
        let held = move |rest: f64| if is_tangent { 0.0 } else { rest as f32 };
        targets.iter().zip(rest).map(move |(target, &rest)| target.map_or(held(rest), |target| weights[target]))
    });
    Track { values: rows.collect(), ..track.clone() }
}

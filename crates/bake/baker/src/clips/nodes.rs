//! Finds the nodes that options name, and the joint that carries a model.

use std::collections::HashSet;

use vatforge_core::names::list;
use vatforge_core::{Error, Result, excerpt, suggest};
use vatforge_scene::{Property, Scene};

/// Finds a node by its name, by its name without a prefix such as `mixamorig:`, or as `node` and its index.
pub fn find_node(scene: &Scene, option: &'static str, wanted: &str) -> Result<usize> {
    let named = |is_meant: &dyn Fn(&str) -> bool| -> Vec<usize> {
        scene.nameable_nodes().filter(|&node| !wanted.is_empty() && is_meant(&scene.nodes[node].name)).collect()
    };
    let mut found = named(&|name| name == wanted);
    if found.is_empty() {
        found = named(&|name| name.rsplit([':', '|']).next() == Some(wanted));
    }
    if found.is_empty() {
        let index = wanted.strip_prefix("node").and_then(|index| index.parse::<usize>().ok());
        found.extend(index.filter(|node| scene.nameable_nodes().contains(node)));
    }
    // Exporters often give a mesh the name of the joint that it hangs from.
    let joints: HashSet<usize> = scene.skins.iter().flat_map(|skin| skin.joints.iter().copied()).collect();
    if found.iter().any(|node| joints.contains(node)) {
        found.retain(|node| joints.contains(node));
    }
    match found[..] {
        [node] => Ok(node),
        [] => {
            let labels: Vec<String> = scene.nameable_nodes().map(|node| scene.node_label(node)).collect();
            let remedy = suggest(wanted, labels.iter().map(String::as_str));
            Err(Error::of_option(option, format!("{} matches no node", excerpt(wanted)), remedy))
        }
        _ => {
            let numbered: Vec<String> = found.iter().map(|node| format!("node{node}")).collect();
            let fault = format!("{} matches {} nodes", excerpt(wanted), found.len());
            Err(Error::of_option(option, fault, format!("give the whole name, or one of {}", list(&numbered))))
        }
    }
}

/// The nodes that move vertices, and the line of nodes that has most of them below it.
pub(super) struct Trunk {
    pub carriers: Vec<usize>,
    /// From the top down, each with whether the model has branched above it.
    nodes: Vec<(usize, bool)>,
}

impl Trunk {
    pub fn new(scene: &Scene) -> Self {
        let mut below = vec![0usize; scene.nodes.len()];
        let carriers = scene.carriers();
        carriers.iter().for_each(|&node| below[node] = 1);
        let mut branches = vec![0usize; below.len()];
        for &node in scene.parents_first().iter().rev() {
            if let Some(parent) = scene.nodes[node].parent.filter(|_| below[node] > 0) {
                below[parent] += below[node];
                branches[parent] += 1;
            }
        }
        let mut has_branched = false;
        let trunk = scene.parents_first().iter().filter(|&&node| 2 * below[node] > carriers.len());
        let nodes = trunk.map(|&node| {
            let entry = (node, has_branched);
            has_branched |= branches[node] > 1;
            entry
        });
        Self { nodes: nodes.collect(), carriers }
    }

    /// The nodes that may be a clip's root, best first. Past a fork, one that only rotates is a spine.
    pub fn candidates(&self, scene: &Scene, animation: usize) -> Vec<usize> {
        let moving: HashSet<(usize, Property)> = (scene.animations[animation].channels.iter())
            .filter(|channel| channel.track.moves())
            .map(|channel| (channel.node, channel.property))
            .collect();
        let may_carry = |&&(node, has_branched): &&(usize, bool)| {
            moving.contains(&(node, Property::Translation))
                || (!has_branched && moving.contains(&(node, Property::Rotation)))
        };
        self.nodes.iter().filter(may_carry).map(|&(node, _)| node).collect()
    }
}

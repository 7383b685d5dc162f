//! Chooses one of a file's scenes, and says where the other nodes are.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;
use vatforge_core::names::list;
use vatforge_core::{Context, Error, Finding, Result, Rule, excerpt};
use vatforge_gltf::json::{self, Root, Whole};

use crate::Node;

pub(super) const LOD_EXTENSION: &str = "MSFT_lod";

/// For each node, why it is not drawn, if it is not. It also fills in each node's `other_scene`.
pub(super) fn choose(root: &Root, wanted: Option<&str>, nodes: &mut [Node]) -> Result<Vec<Option<&'static str>>> {
    let labels = labels(root);
    let chosen = match wanted {
        Some(wanted) => find(root, &labels, wanted)?,
        None if root.scenes.is_empty() => return without_lower_levels(root, vec![None; nodes.len()]),
        None => root.scene.unwrap_or_default().index_in(&root.scenes, "scenes").at("scene")?,
    };
    let mut reasons = vec![Some("it is in no scene"); nodes.len()];
    let mut is_reached = vec![false; nodes.len()];
    let own = reach(root, &root.scenes[chosen].nodes, &mut is_reached).at(format_args!("scenes[{chosen}]"))?;
    own.into_iter().for_each(|node| reasons[node] = None);
    for (scene, label) in root.scenes.iter().zip(labels) {
        let label: Arc<str> = label.into();
        // A fault in a scene that is not baked stops nothing.
        for node in reach(root, &scene.nodes, &mut is_reached).unwrap_or_default() {
            reasons[node] = Some("it is in another scene, which --scene chooses");
            nodes[node].other_scene = Some(label.clone());
        }
    }
    without_lower_levels(root, reasons)
}

/// What `--scene` calls each scene: its name, or its index where the name would not find it.
fn labels(root: &Root) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let label = |(index, scene): (usize, &json::Scene)| {
        scene.name.clone().filter(|name| !name.is_empty() && taken.insert(name.clone())).unwrap_or(index.to_string())
    };
    root.scenes.iter().enumerate().map(label).collect()
}

fn find(root: &Root, labels: &[String], wanted: &str) -> Result<usize> {
    let named = root.scenes.iter().position(|scene| scene.name.as_deref() == Some(wanted));
    named.or(wanted.parse().ok().filter(|&index| index < labels.len())).ok_or_else(|| {
        let remedy =
            if labels.is_empty() { "the file has none".into() } else { format!("choose from {}", list(labels)) };
        Error::of_option("scene", format!("{} matches no scene", excerpt(wanted)), remedy)
    })
}

/// Marks some nodes and all below them, and gives those that were not marked before.
fn reach(root: &Root, tops: &[Whole], is_reached: &mut [bool]) -> Result<Vec<usize>> {
    let (mut waiting, mut found) = (tops.to_vec(), Vec::new());
    while let Some(node) = waiting.pop() {
        let children = &node.pick(&root.nodes, "nodes")?.children;
        if !std::mem::replace(&mut is_reached[node.0], true) {
            found.push(node.0);
            waiting.extend(children);
        }
    }
    Ok(found)
}

/// A node with MSFT_lod is the highest level, and names the nodes that stand in for it.
fn without_lower_levels(root: &Root, mut reasons: Vec<Option<&'static str>>) -> Result<Vec<Option<&'static str>>> {
    #[derive(Deserialize)]
    struct Levels {
        #[serde(default)]
        ids: Vec<Whole>,
    }
    let mut is_reached = vec![false; reasons.len()];
    for (index, node) in root.nodes.iter().enumerate() {
        let mut lower = || match json::extension(&node.extensions, LOD_EXTENSION)? {
            Some(Levels { ids }) => reach(root, &ids, &mut is_reached),
            None => Ok(Vec::new()),
        };
        for node in lower().at(format_args!("nodes[{index}]"))? {
            reasons[node] = Some("it is a lower level of detail, by MSFT_lod");
        }
    }
    Ok(reasons)
}

/// Names the other scenes that have meshes.
pub(super) fn note(root: &Root, nodes: &[Node]) -> Option<Finding> {
    let meshes = root.nodes.iter().zip(nodes).filter(|(source, _)| source.mesh.is_some());
    let others: Vec<&str> = meshes.filter_map(|(_, node)| node.other_scene.as_deref()).collect();
    let names = Vec::from_iter(BTreeSet::from_iter(&others));
    let message = format!("the meshes of other scenes were left out: {}", list(&names));
    (!others.is_empty()).then(|| Finding::new(Rule::DroppedGeometry, others.len(), message, "choose one with --scene"))
}

//! Sorts the mesh nodes into sections, by the part that each belongs to and by whether a tint spares it.

use std::collections::{BTreeMap, BTreeSet};

use vatforge_core::names::{glob, list};
use vatforge_core::{Error, Result, excerpt};
use vatforge_deform::Drawing;
use vatforge_package::manifest::{Part, PartMask, Section};
use vatforge_scene::Scene;

use super::parts::PartChoice;
use crate::settings::SectionSettings;

/// There are no parts and no sections when the user names no part and spares no node.
#[derive(Debug, Default)]
pub struct Sections {
    pub parts: Vec<Part>,
    /// Their first points are zero, since those depend on the mode.
    pub list: Vec<Section>,
    /// The drawings of the chosen meshes, each with the index of its section.
    pub(super) drawings: Vec<Drawing>,
}

/// What the mesh nodes of one section have in common. Those that are always shown sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Role {
    part: Option<usize>,
    is_spared: bool,
}

impl Sections {
    pub fn new(scene: &Scene, choice: &PartChoice, settings: &SectionSettings) -> Result<Self> {
        if settings.parts.is_empty() && settings.untinted.is_empty() {
            return Ok(Self { drawings: choice.drawings.clone(), ..Self::default() });
        }
        let nodes: Vec<usize> = choice.drawings.iter().map(|drawing| scene.parts[drawing.part].node).collect();
        let owners = named_owners(scene, choice, "part", &settings.parts)?;
        let spared = named_owners(scene, choice, "untinted", &settings.untinted)?;

        let mut parts: Vec<Part> = Vec::new();
        let mut roles = Vec::new();
        for &node in &nodes {
            let part = owners[node].map(|owner| number(&mut parts, Part { name: scene.node_label(owner) }));
            if parts.len() > PartMask::MAX_PARTS {
                let fault = format!("names more than {} parts", PartMask::MAX_PARTS);
                let remedy = "put meshes that switch together under one node and name that, or bake several packages";
                return Err(Error::of_option("part", fault, remedy));
            }
            roles.push(Role { part, is_spared: spared[node].is_some() });
        }

        let mut members: BTreeMap<Role, BTreeSet<String>> = BTreeMap::new();
        for (&role, &node) in roles.iter().zip(&nodes) {
            members.entry(role).or_default().insert(scene.node_label(node));
        }
        let in_section =
            |(drawing, role): (&Drawing, &Role)| Drawing { section: members.range(..role).count() as u32, ..*drawing };
        let drawings = choice.drawings.iter().zip(&roles).map(in_section).collect();
        let section = |(role, names): (Role, BTreeSet<String>)| Section {
            first_point: 0,
            part: role.part,
            tint: !role.is_spared,
            nodes: names.into_iter().collect(),
        };
        Ok(Self { parts, list: members.into_iter().map(section).collect(), drawings })
    }
}

/// Nodes of one name are one part.
fn number(parts: &mut Vec<Part>, part: Part) -> usize {
    parts.iter().position(|known| *known == part).unwrap_or_else(|| {
        parts.push(part);
        parts.len() - 1
    })
}

/// For each node, the nearest that the patterns name, among itself and those above it.
fn named_owners(
    scene: &Scene,
    choice: &PartChoice,
    option: &'static str,
    patterns: &[String],
) -> Result<Vec<Option<usize>>> {
    let mut is_named = vec![false; scene.nodes.len()];
    for pattern in patterns {
        let named = named_nodes(scene, choice, pattern);
        if named.is_empty() {
            return Err(unmatched(choice, option, pattern));
        }
        named.into_iter().for_each(|node| is_named[node] = true);
    }
    let mut owners = vec![None; scene.nodes.len()];
    for &node in scene.parents_first() {
        owners[node] = if is_named[node] { Some(node) } else { scene.nodes[node].parent.and_then(|up| owners[up]) };
    }
    Ok(owners)
}

/// The baked mesh nodes that match a glob. If there are none, the nodes of this exact name that have a baked mesh below.
///
/// A glob never takes such a group, or `Knight*` would make a part of the whole character.
pub fn named_nodes(scene: &Scene, choice: &PartChoice, pattern: &str) -> Vec<usize> {
    let baked = || choice.nodes.iter().filter(|node| node.baked);
    let matches = glob(pattern);
    let meshes: Vec<usize> = baked().filter(|node| matches(&node.name)).map(|node| node.node).collect();
    if !meshes.is_empty() {
        return meshes;
    }
    let mut holds_a_mesh = vec![false; scene.nodes.len()];
    baked().for_each(|node| holds_a_mesh[node.node] = true);
    for &node in scene.parents_first().iter().rev() {
        if let Some(parent) = scene.nodes[node].parent {
            holds_a_mesh[parent] |= holds_a_mesh[node];
        }
    }
    (0..scene.nodes.len()).filter(|&node| holds_a_mesh[node] && scene.node_label(node) == pattern).collect()
}

fn unmatched(choice: &PartChoice, option: &'static str, pattern: &str) -> Error {
    let matches = glob(pattern);
    if let Some(skipped) = choice.nodes.iter().find(|node| matches(&node.name)) {
        let fault = format!("{} matches only nodes that are skipped", excerpt(pattern));
        let remedy =
            format!("drop it, or bake {}, which is skipped because {}", excerpt(&skipped.name), skipped.reason);
        return Error::of_option(option, fault, remedy);
    }
    let names: Vec<&String> = choice.nodes.iter().filter(|node| node.baked).map(|node| &node.name).collect();
    Error::of_option(
        option,
        format!("{} matches no mesh node", excerpt(pattern)),
        format!("choose from {}", list(&names)),
    )
}

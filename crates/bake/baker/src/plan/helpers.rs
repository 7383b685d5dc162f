//! Tells collision shapes and lower levels of detail by their names, as game engines' importers do.

use std::collections::HashSet;

use vatforge_scene::Scene;

const COLLISION_PREFIXES: [&str; 4] = ["UCX_", "UBX_", "USP_", "UCP_"];
const LEVEL_MARK: &str = "_lod";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Helper {
    Collision,
    LowerLevel,
}

#[derive(Debug, Clone, PartialEq)]
struct Level {
    /// The name without its level, in lower case.
    stem: String,
    number: u32,
}

/// Those of some mesh nodes that are helpers to the others. A name on a group counts for the meshes in it.
///
/// A level is a helper only beside a more detailed one, so that a file of one level still bakes.
pub(super) fn find(scene: &Scene, meshes: &[usize]) -> Vec<(usize, Helper)> {
    let mut has_mesh = vec![false; scene.nodes.len()];
    scene.parts.iter().for_each(|part| has_mesh[part.node] = true);
    let (mut is_collision, mut level_node) = (vec![false; has_mesh.len()], vec![None; has_mesh.len()]);
    let own_levels: Vec<Option<Level>> = scene.nodes.iter().map(|node| level(&node.name)).collect();
    for &node in scene.parents_first() {
        let group = scene.nodes[node].parent.filter(|&parent| !has_mesh[parent]);
        is_collision[node] =
            has_collision_name(&scene.nodes[node].name) || group.is_some_and(|group| is_collision[group]);
        level_node[node] = own_levels[node].as_ref().map(|_| node).or_else(|| level_node[group?]);
    }
    let level_of = |node: usize| own_levels[level_node[node]?].as_ref();
    let drawn = || meshes.iter().copied().filter(|&node| !is_collision[node]);
    let plain: Vec<String> =
        drawn().filter(|&node| level_of(node).is_none()).map(|node| scene.nodes[node].name.to_lowercase()).collect();
    let plain: HashSet<&str> = plain.iter().map(String::as_str).collect();
    let best = drawn().filter_map(level_of).map(|level| level.number).min();
    let has_others = drawn().next().is_some();
    let helper = |node: usize| {
        let is_lower = |level: &Level| Some(level.number) > best || level.number > 0 && plain.contains(&*level.stem);
        if is_collision[node] {
            has_others.then_some(Helper::Collision)
        } else {
            level_of(node).is_some_and(is_lower).then_some(Helper::LowerLevel)
        }
    };
    meshes.iter().filter_map(|&node| Some((node, helper(node)?))).collect()
}

/// Maya and Blender put a namespace or a path before a name.
fn has_collision_name(name: &str) -> bool {
    let bare = name.rsplit([':', '|', '/']).next().unwrap_or(name);
    COLLISION_PREFIXES.iter().any(|prefix| bare.starts_with(prefix))
}

/// The level may be followed by something that an exporter has added, as in `rock_LOD2.001`.
fn level(name: &str) -> Option<Level> {
    let lower = name.to_lowercase();
    let (stem, after) = lower.rsplit_once(LEVEL_MARK)?;
    let (digits, rest) = after.split_at(after.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(after.len()));
    let number = digits.parse().ok().filter(|_| !rest.starts_with(char::is_alphabetic))?;
    Some(Level { stem: stem.to_owned(), number })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_is_a_number_after_the_mark() {
        let number = |name| level(name).map(|level| level.number);
        assert_eq!(["a_LOD0", "a_lod12", "a_LOD2.001", "a_LOD3_1"].map(number), [0, 12, 2, 3].map(Some));
        assert_eq!(["a_LODGroup", "a_lodge", "a_LOD", "LOD1", "a_LOD1st"].map(number), [None; 5]);
    }
}

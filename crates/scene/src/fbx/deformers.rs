//! What the takes need to know of the meshes.

use std::collections::HashSet;

use vatforge_core::Result;
use vatforge_fbx::convert::index;

use super::hierarchy::lineage;
use super::key_times::{Sampler, Span};
use super::shapes::Shapes;
use crate::{Skin, Unbaked};

#[derive(Default)]
pub(super) struct Deformers<'a> {
    /// With the node that has them.
    pub shapes: Vec<(usize, Shapes<'a>)>,
    /// The time that geometry caches cover.
    pub cached: Option<Span>,
    /// Each take, by its place in the file, with a skinned mesh's node that it moves to no effect.
    pub unplayed: Vec<(usize, usize)>,
    /// The node of each skin that is computed as a cache, with its joints and their ancestors.
    computed_skins: Vec<(usize, HashSet<usize>)>,
}

impl Deformers<'_> {
    pub fn add_computed_skin(&mut self, fbx: &ufbx::Scene, node: usize, skin: &Skin) {
        let mut movers = HashSet::new();
        for &joint in &skin.joints {
            // The rest of a lineage is there already once one of its nodes is.
            lineage(&fbx.nodes[joint]).all(|ancestor| movers.insert(index(ancestor)));
        }
        self.computed_skins.push((node, movers));
    }

    /// Adds what the meshes do not play in a take to what its nodes do not. A bake cannot tell which joints move a cache,
    /// so what concerns those is said of the mesh too.
    pub fn unbaked(
        &self,
        take: usize,
        animation: usize,
        of_nodes: Vec<Unbaked>,
        sampler: &mut Sampler,
    ) -> Result<Vec<Unbaked>> {
        sampler.charge(self.unplayed.len() + self.computed_skins.len() * of_nodes.len())?;
        let of_skins = self.computed_skins.iter().filter_map(|(node, movers)| {
            let cause = of_nodes.iter().find(|one| one.node.is_some_and(|node| movers.contains(&node)))?;
            Some(Unbaked { node: Some(*node), ..cause.clone() })
        });
        let unplayed = self.unplayed.iter().filter(|(own_take, _)| *own_take == take).map(|&(_, node)| Unbaked {
            node: Some(node),
            animation: Some(animation),
            cause: "the node of a skinned mesh is keyed to move apart from its skeleton, which is not played".into(),
            remedy: "key the skeleton's root instead",
        });
        let added: Vec<Unbaked> = of_skins.chain(unplayed).collect();
        Ok([of_nodes, added].concat())
    }
}

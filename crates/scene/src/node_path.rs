//! Where one node goes in one animation, for much less than a whole pose costs.

use std::collections::HashMap;

use glam::DAffine3;

use crate::{Property, Scene, Track, Transform};

#[derive(Debug, Clone)]
pub struct NodePath {
    root: DAffine3,
    /// From the top of the hierarchy down to the node.
    links: Vec<(Transform, Vec<(Property, Track)>)>,
}

impl NodePath {
    pub fn new(scene: &Scene, animation: usize, node: usize) -> Self {
        let mut tracks: HashMap<usize, Vec<(Property, Track)>> = HashMap::new();
        for channel in scene.animations[animation].channels.iter().filter(|it| it.property.is_of_transform()) {
            tracks.entry(channel.node).or_default().push((channel.property, channel.track.clone()));
        }
        let link = |node: usize| (scene.nodes[node].transform, tracks.remove(&node).unwrap_or_default());
        let mut links: Vec<_> = scene.lineage(node).map(link).collect();
        links.reverse();
        Self { root: scene.root, links }
    }

    /// The number of nodes that one call of [`Self::world`] visits.
    pub fn depth(&self) -> usize {
        self.links.len()
    }

    /// `time` is on the source's timeline.
    pub fn world(&self, time: f64) -> DAffine3 {
        self.links.iter().fold(self.root, |above, (rest, tracks)| {
            let mut local = *rest;
            tracks.iter().for_each(|(property, track)| local.play(*property, track, time));
            above * local.matrix()
        })
    }
}

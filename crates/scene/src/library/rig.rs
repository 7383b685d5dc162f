//! What binding needs to know of either file.

use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::maths::{rotation_of, scale_of};
use crate::{Property, Scene};

/// A joint whose position changes by more than this share of its bone's length is not on a fixed bone.
const SLIDING: f32 = 0.05;

pub(super) struct Rig<'a> {
    pub scene: &'a Scene,
    /// The rest pose. This and the lists below are per node.
    pub world: Vec<DAffine3>,
    pub has_mesh: Vec<bool>,
    has_skinned_mesh: Vec<bool>,
    pub in_skin: Vec<bool>,
    /// In a skin, or between two nodes that are: an FBX skin lists only the joints that have weights.
    pub is_joint: Vec<bool>,
    pub is_above_joint: Vec<bool>,
    /// A clip sets its transform.
    pub is_keyed: Vec<bool>,
    /// A clip moves it towards or away from its parent.
    pub slides: Vec<bool>,
}

impl<'a> Rig<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let marked = |nodes: &mut dyn Iterator<Item = usize>| {
            let mut marks = vec![false; scene.nodes.len()];
            nodes.for_each(|node| marks[node] = true);
            marks
        };
        let in_skin = marked(&mut scene.skins.iter().flat_map(|skin| skin.joints.iter().copied()));
        let is_above_joint = above(scene, &in_skin);
        let mut is_joint = in_skin.clone();
        for &node in scene.parents_first() {
            is_joint[node] |= is_above_joint[node] && scene.nodes[node].parent.is_some_and(|parent| is_joint[parent]);
        }
        let channels = || scene.animations.iter().flat_map(|clip| &clip.channels);
        let sliding = channels().filter(|channel| channel.property == Property::Translation).filter(|channel| {
            let mut keys = channel.track.keys().map(Vec3::from_slice);
            keys.next().is_some_and(|first| keys.any(|key| key.distance(first) > SLIDING * first.length()))
        });
        Self {
            scene,
            world: scene.unhidden_rest_pose().world,
            has_mesh: marked(&mut scene.parts.iter().map(|part| part.node)),
            has_skinned_mesh: marked(&mut scene.parts.iter().filter(|part| part.skin.is_some()).map(|part| part.node)),
            is_keyed: marked(&mut channels().filter(|it| it.property.is_of_transform()).map(|it| it.node)),
            slides: marked(&mut sliding.map(|channel| channel.node)),
            in_skin,
            is_joint,
            is_above_joint,
        }
    }

    pub fn name(&self, node: usize) -> &'a str {
        &self.scene.nodes[node].name
    }

    /// A node's name, with its number if another node has that name too.
    pub fn unique_label(&self, node: usize) -> String {
        let is_shared = self.scene.nodes.iter().filter(|other| other.name == self.name(node)).count() > 1;
        if is_shared { format!("{} (node{node})", self.name(node)) } else { self.scene.node_label(node) }
    }

    /// The parts of a rigid character are its joints. Beside a skin, a mesh only hangs on one.
    pub fn may_be_joint(&self, node: usize) -> bool {
        !self.has_skinned_mesh[node] && (self.is_joint[node] || !self.has_mesh[node] || self.scene.skins.is_empty())
    }

    pub fn position(&self, node: usize) -> DVec3 {
        self.world[node].translation
    }

    pub fn rotation(&self, node: usize) -> DQuat {
        rotation_of(&self.world[node])
    }

    pub fn scale(&self, node: usize) -> f64 {
        scale_of(&self.world[node])
    }

    /// Gives a node's ancestors, from its parent upwards.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.scene.nodes[node].parent, |&node| self.scene.nodes[node].parent)
    }

    pub fn is_under(&self, node: usize, top: usize) -> bool {
        self.ancestors(node).any(|up| up == top)
    }

    /// The nodes under `top` on the way down to `node`, which is the last of them.
    pub fn path(&self, top: usize, node: usize) -> Vec<usize> {
        let mut nodes: Vec<usize> = self.scene.lineage(node).take_while(|&up| up != top).collect();
        nodes.reverse();
        nodes
    }

    /// The lowest node that is each of these or above it.
    pub fn common_ancestor(&self, nodes: impl IntoIterator<Item = usize>) -> Option<usize> {
        let mut nodes = nodes.into_iter();
        let first = nodes.next()?;
        nodes.try_fold(first, |known, node| self.scene.lineage(known).find(|&up| up == node || self.is_under(node, up)))
    }

    /// Per node, whether a marked one is somewhere under it.
    pub fn above(&self, marked: &[bool]) -> Vec<bool> {
        above(self.scene, marked)
    }

    /// Per node, its nearest ancestor that is `wanted`.
    pub fn nearest(&self, wanted: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let mut found = vec![None; self.scene.nodes.len()];
        for &node in self.scene.parents_first() {
            found[node] = self.scene.nodes[node].parent.and_then(|up| if wanted(up) { Some(up) } else { found[up] });
        }
        found
    }
}

fn above(scene: &Scene, marked: &[bool]) -> Vec<bool> {
    let mut above = vec![false; marked.len()];
    for &node in scene.parents_first().iter().rev() {
        if let Some(parent) = scene.nodes[node].parent {
            above[parent] |= marked[node] || above[node];
        }
    }
    above
}

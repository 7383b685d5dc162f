//! Which of the model's nodes follow which of the library's, and the refusal of a skeleton that is built differently.

use vatforge_core::{Error, Result, excerpt};

use super::names::{Pair, Twins};
use super::rig::Rig;
use crate::data::listed;

pub(super) const REMEDY: &str = "pair the joints with --joint-map, or use clips that were made for this kind of rig";

#[derive(Debug, Clone, Copy)]
pub(super) struct Link {
    pub nodes: Pair,
    /// The nearest bound pair above, in both files.
    pub anchor: Option<Pair>,
}

pub(super) struct Binding<'a> {
    pub model: &'a Rig<'a>,
    pub library: &'a Rig<'a>,
    pub twins: Twins,
    /// A parent's link comes before its children's.
    pub links: Vec<Link>,
}

impl<'a> Binding<'a> {
    pub fn new(model: &'a Rig, library: &'a Rig, twins: Twins) -> Self {
        let mut binding = Self { model, library, twins, links: Vec::new() };
        binding.link();
        binding
    }

    pub fn joints(&self) -> impl Iterator<Item = Pair> {
        let joints = self.model.scene.parents_first().iter().filter(|&&node| self.model.is_joint[node]);
        joints.filter_map(|&node| self.pair(node))
    }

    /// Per model node, the nearest joint above it that has a twin.
    pub fn joint_parents(&self) -> Vec<Option<Pair>> {
        let parents = self.model.nearest(|node| self.model.is_joint[node] && self.twins.of_model[node].is_some());
        parents.into_iter().map(|parent| self.pair(parent?)).collect()
    }

    pub fn unmatched_joints(&self) -> Vec<String> {
        let nodes = 0..self.twins.of_model.len();
        let unmatched = nodes.filter(|&node| self.model.in_skin[node] && self.twins.of_model[node].is_none());
        unmatched.map(|node| self.model.scene.node_label(node)).collect()
    }

    fn pair(&self, model: usize) -> Option<Pair> {
        Some(Pair { model, library: self.twins.of_model[model]? })
    }

    /// Either rig may have extras, such as a face or IK targets, so the smaller one sets the bar.
    pub fn check_coverage(&self) -> Result<()> {
        let count = |marks: &[bool]| marks.iter().filter(|&&mark| mark).count();
        let (joints, keyed) = (count(&self.model.in_skin), count(&self.library.is_keyed));
        let twins = self.twins.of_library.iter().zip(&self.library.is_keyed);
        let followed = twins.filter(|(twin, is_keyed)| twin.is_some() && **is_keyed).count();
        let matched = self.joints().count();
        if 2 * matched.max(followed) < joints.min(keyed) { Err(self.too_few_matches()) } else { Ok(()) }
    }

    pub fn too_few_matches(&self) -> Error {
        let matched = self.joints().count();
        let channels = self.library.scene.animations.iter().flat_map(|clip| &clip.channels);
        let mut strangers: Vec<usize> = channels.map(|channel| channel.node).collect();
        strangers.sort_unstable();
        strangers.dedup();
        strangers.retain(|&node| self.twins.of_library[node].is_none());
        let strangers = listed(strangers.into_iter().map(|node| self.library.scene.node_label(node)));
        let ours = match self.unmatched_joints() {
            unmatched if unmatched.is_empty() => String::new(),
            unmatched => format!(" ({matched} joints match; the model's {} do not)", listed(unmatched)),
        };
        let cause = match strangers.as_str() {
            "" => "its clips animate nothing that the model has".to_owned(),
            _ => format!("its clips are for another rig: the model has no {strangers}{ours}"),
        };
        Error::new(cause, REMEDY)
    }

    /// Extra joints in between are fine. Two joints that swap places are not.
    pub fn check_hierarchy(&self) -> Result<()> {
        let ours = self.joint_parents();
        let theirs =
            self.library.nearest(|node| self.twins.of_library[node].is_some_and(|twin| self.model.is_joint[twin]));
        // An FBX skin may list its mesh, for the vertices that have no weight, and exporters move meshes about.
        let mut joints = self.joints().filter(|joint| !self.model.has_mesh[joint.model]);
        let Some(joint) = joints.find(|joint| ours[joint.model].map(|it| it.library) != theirs[joint.library]) else {
            return Ok(());
        };
        let label = |rig: &Rig, node: Option<usize>| node.map_or("no joint".to_owned(), |node| excerpt(rig.name(node)));
        let cause = format!(
            "its skeleton is built differently: {} is under {} here, but under {} in the model",
            excerpt(self.library.name(joint.library)),
            label(self.library, theirs[joint.library]),
            label(self.model, ours[joint.model].map(|parent| parent.model)),
        );
        Err(Error::new(cause, REMEDY))
    }

    /// Joints always follow. Any other node follows only if a clip keys it, so a prop stays where the model has it.
    fn link(&mut self) {
        let mut anchors: Vec<Option<Pair>> = vec![None; self.twins.of_model.len()];
        for &node in self.model.scene.parents_first() {
            let anchor = self.model.scene.nodes[node].parent.and_then(|parent| anchors[parent]);
            let follows = |pair: &Pair| {
                (self.model.is_joint[node] || self.library.is_keyed[pair.library])
                    && anchor.is_none_or(|anchor| self.library.is_under(pair.library, anchor.library))
            };
            let pair = self.pair(node).filter(|pair| follows(pair) && !self.is_misplaced(*pair));
            self.links.extend(pair.map(|nodes| Link { nodes, anchor }));
            anchors[node] = pair.or(anchor);
        }
    }

    /// A group that holds the skeleton in the model but not in the library would cut the joints off from their twins.
    fn is_misplaced(&self, group: Pair) -> bool {
        self.model.is_above_joint[group.model]
            && !self.model.is_joint[group.model]
            && self.joints().any(|joint| {
                self.model.is_under(joint.model, group.model) && !self.library.is_under(joint.library, group.library)
            })
    }
}

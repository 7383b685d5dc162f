//! Hangs a model's meshes on the cast's skeleton.

use std::collections::{BTreeSet, HashSet};

use glam::DAffine3;
use vatforge_core::{Finding, Rule, Severity};

use super::bind_pose::is_invertible;
use super::skeleton::Skeleton;
use super::{Member, Stage};
use crate::data::listed;
use crate::{Faulty, Node, Part, Property, Scene, Skin, Transform, Undrawn};

impl Stage {
    /// `twins` and `frames` say what each of the model's nodes follows, and how.
    pub(super) fn graft(
        &mut self,
        skeleton: &Skeleton<'_>,
        model: &Scene,
        twins: &[Option<usize>],
        frames: &[DAffine3],
    ) -> Member {
        let copies = self.copy_mesh_nodes(skeleton, model, twins, frames);
        let first_skin = self.skins.len();
        for skin in &model.skins {
            let entry = |(&joint, &inverse_bind): (&usize, &DAffine3)| match twins[joint] {
                Some(twin) => (twin, frames[joint] * inverse_bind),
                // Unless this is a mesh's own node, no vertex follows it, and any node will do.
                None => (copies[joint].unwrap_or(0), inverse_bind),
            };
            let (joints, inverse_binds) = skin.joints.iter().zip(&skin.inverse_binds).map(entry).unzip();
            self.skins.push(Skin { joints, inverse_binds });
        }
        let copy_of = |node: usize| copies[node].expect("every node with a mesh has been copied");
        let part = |part: &Part| Part {
            node: copy_of(part.node),
            skin: part.skin.map(|skin| first_skin + skin),
            ..part.clone()
        };
        Member {
            parts: model.parts.iter().map(part).collect(),
            undrawn: model.undrawn.iter().map(|one| Undrawn { node: copy_of(one.node), ..one.clone() }).collect(),
            faulty: model.faulty.iter().map(|one| Faulty { node: copy_of(one.node), ..one.clone() }).collect(),
            appearance: model.appearance.clone(),
            notes: model.notes.iter().cloned().chain(dropped_motion(skeleton.scene, model, twins, &copies)).collect(),
            sources: model.sources.clone(),
        }
    }

    /// Copies each node that has a mesh, and those above it as far as one that has a twin. Gives each copy's number.
    fn copy_mesh_nodes(
        &mut self,
        skeleton: &Skeleton<'_>,
        model: &Scene,
        twins: &[Option<usize>],
        frames: &[DAffine3],
    ) -> Vec<Option<usize>> {
        let mut is_wanted = vec![false; model.nodes.len()];
        model.parts.iter().for_each(|part| is_wanted[part.node] = true);
        model.undrawn.iter().for_each(|one| is_wanted[one.node] = true);
        model.faulty.iter().for_each(|one| is_wanted[one.node] = true);
        for &node in model.parents_first().iter().rev() {
            if let Some(parent) = model.nodes[node].parent.filter(|_| is_wanted[node] && twins[node].is_none()) {
                is_wanted[parent] = true;
            }
        }
        let root = skeleton.scene.root;
        let mut copies = vec![None; model.nodes.len()];
        for &node in model.parents_first().iter().filter(|&&node| is_wanted[node]) {
            let own = &model.nodes[node];
            let (parent, local) = match (twins[node], own.parent) {
                (Some(twin), _) => (Some(twin), frames[node]),
                (None, Some(parent)) => (copies[parent], own.transform.matrix()),
                (None, None) => (None, root.inverse() * model.root * own.transform.matrix()),
            };
            let shown = if is_invertible(&local) { local } else { DAffine3::from_translation(local.translation) };
            let bound_at = parent.map_or(root, |parent| self.bind_pose[parent]) * shown;
            let copy = Node {
                name: model.node_label(node),
                parent,
                transform: Transform::Matrix(local),
                constraint: None,
                ..own.clone()
            };
            copies[node] = Some(self.add_node(copy, bound_at));
        }
        copies
    }
}

/// A member's own clips are not played. That is only worth a word where the cast's clips do not stand in for them.
fn dropped_motion(lead: &Scene, model: &Scene, twins: &[Option<usize>], copies: &[Option<usize>]) -> Vec<Finding> {
    let known: HashSet<&String> = lead.animations.iter().map(|clip| &clip.name).collect();
    let strangers: Vec<&String> =
        model.animations.iter().map(|clip| &clip.name).filter(|name| !known.contains(name)).collect();
    let clips = (!strangers.is_empty()).then(|| {
        let message =
            format!("a cast plays the first model's clips, so this model's {} were left out", listed(&strangers));
        Finding::new(
            Rule::DroppedChannel,
            strangers.len(),
            message,
            "to play them, also give this file to --clips-from",
        )
    });
    let channels = model.animations.iter().flat_map(|clip| &clip.channels).filter(|channel| channel.track.moves());
    let is_followed = |node: usize, property: Property| twins[node].is_some() && property.is_of_transform();
    let frozen = channels.filter(|it| copies[it.node].is_some() && !is_followed(it.node, it.property));
    let frozen: BTreeSet<String> = frozen.map(|channel| model.node_label(channel.node)).collect();
    let nodes = (!frozen.is_empty()).then(|| {
        let message =
            format!("a cast moves only the first model's nodes, so the keys on {} were left out", listed(&frozen));
        let fix = "if they should move, add them to the first model, or bake this one without --cast";
        Finding::new(Rule::DroppedChannel, frozen.len(), message, fix).with_severity(Severity::Warning)
    });
    clips.into_iter().chain(nodes).collect()
}

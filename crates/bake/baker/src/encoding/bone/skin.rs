//! One mesh as bone mode skins it: its shape, its weights, and the joints of the texture that they name.

use glam::{DAffine3, Vec3};
use vatforge_core::Result;
use vatforge_deform::{Binding, Palette, Skinning};
use vatforge_package::manifest::{Bones, Box3};
use vatforge_scene::Influence;

use super::influences::InfluenceLists;
use crate::plan::Plan;

#[derive(Debug)]
pub(super) struct Skin {
    pub binding: Binding,
    pub influences: InfluenceLists,
    /// For each of the rig's joints, its number in the texture. A still joint has none, unless it is blended with one
    /// that moves.
    pub columns: Vec<Option<u32>>,
    /// For each of the rig's joints, whether it counts as still.
    pub still: Vec<bool>,
    /// Whether normals that should follow bending faces are skinned instead, as the user allowed.
    pub skins_face_normals: bool,
}

impl Skin {
    /// `first` is the source on the first frame. A point whose joints are all `still` gets an empty list. Each of the
    /// rig's joints that is needed starts with its own number.
    pub fn new(plan: &Plan<'_>, first: &Palette, still: &[bool]) -> Result<Self> {
        let model = &plan.model;
        let most = plan.settings.skin.influences.unwrap_or(Bones::MAX_INFLUENCES);
        let has_tiers = plan.settings.packs_joints() && !plan.settings.lods.shares.is_empty();
        let influences = InfluenceLists::new(model, most, still, has_tiers);
        let mut columns: Vec<Option<u32>> = (0..).zip(still).map(|(joint, still)| (!still).then_some(joint)).collect();
        influences.lists.items().iter().for_each(|read| columns[read.joint as usize] = Some(read.joint));
        // `joints` ends with a joint that never moves. A point's own is better, since whole runs of those are cleared at once.
        let unmoved = [Influence { joint: columns.len() as u32, weight: 1.0 }];
        let played = |point| match (influences.of_point(point), model.influences(point)) {
            ([], own @ [only]) if columns[only.joint as usize].is_none() => own,
            ([], _) => &unmoved[..],
            (list, _) => list,
        };
        Ok(Self {
            binding: Binding::new(model, first, played)?,
            influences,
            columns,
            still: still.into(),
            skins_face_normals: plan.settings.skin.skins_normals && model.has_deforming_faces(),
        })
    }

    pub fn has_cut_influences(&self) -> bool {
        self.influences.cut_points > 0
    }

    /// From the static mesh back to the unposed points of each of the rig's joints.
    pub fn unplacements(&self) -> Vec<DAffine3> {
        self.binding.placements.iter().map(DAffine3::inverse).collect()
    }

    /// The box around the points that follow each of the rig's joints, in the static mesh.
    pub fn joint_boxes(&self) -> Vec<Box3> {
        let (shape, mut boxes) = (self.binding.shape(), vec![Box3::EMPTY; self.columns.len()]);
        for point in 0..self.influences.list_of.len() {
            for influence in self.influences.of_point(point) {
                let known = &mut boxes[influence.joint as usize];
                *known = known.union(Box3::around([shape.position(point)]));
            }
        }
        boxes
    }

    /// The matrices that skin the binding. `moved` takes one of the rig's joints and its number in the texture.
    pub fn joints<T: Copy>(&self, unmoved: T, moved: impl Fn(u32, usize) -> T) -> impl Iterator<Item = T> {
        let columns = (0..).zip(self.columns.iter().copied().chain([None]));
        columns.map(move |(joint, column)| column.map_or(unmoved, |column| moved(joint, column as usize)))
    }
}

/// Where a list of influences takes a place in the static mesh.
pub(super) fn skinned(place: Vec3, list: &[Influence], skinning: &Skinning) -> Vec3 {
    let moved =
        list.iter().map(|influence| influence.weight * skinning.matrix(influence.joint).transform_point3(place));
    if list.is_empty() { place } else { moved.sum() }
}

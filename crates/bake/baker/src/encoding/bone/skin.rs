//! One mesh as bone mode skins it: its shape, its weights, and the joints of the texture that they name.

use glam::{Affine3A, Mat3};
use vatforge_core::Result;
use vatforge_deform::{Binding, Palette, Skinning};
use vatforge_package::manifest::{Bones, Box3};

use super::influences::InfluenceLists;
use crate::plan::Plan;

#[derive(Debug)]
pub(super) struct Skin {
    pub binding: Binding,
    pub influences: InfluenceLists,
    /// For each of the rig's joints, its number in the texture.
    pub columns: Vec<u32>,
    /// Whether normals that should follow bending faces are skinned instead, as the user allowed.
    pub skins_face_normals: bool,
}

impl Skin {
    /// `first` is the source on the first frame. Each of the rig's joints starts with its own number.
    pub fn new(plan: &Plan<'_>, first: &Palette) -> Result<Self> {
        let influences =
            InfluenceLists::new(&plan.model, plan.settings.skin.influences.unwrap_or(Bones::MAX_INFLUENCES));
        Ok(Self {
            binding: Binding::new(&plan.model, first, |point| influences.of_point(point))?,
            influences,
            columns: (0..plan.model.rig.joints.len() as u32).collect(),
            skins_face_normals: plan.settings.skin.skins_normals && plan.model.has_deforming_faces(),
        })
    }

    pub fn has_cut_influences(&self) -> bool {
        self.influences.cut_points > 0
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

    /// `matrices` gives a joint of the texture's matrix for positions, and its matrix for normals.
    pub fn pose(&self, skinning: &mut Skinning, matrices: impl Fn(usize) -> (Affine3A, Mat3)) {
        skinning.set(self.columns.iter().map(|&column| matrices(column as usize)));
    }
}

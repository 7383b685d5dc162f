//! Blends two frames of joints, and skins the mesh with the result.

use std::ops::Range;

use glam::{Affine3A, Vec3};
use vatforge_core::Result;
use vatforge_deform::{Deformer, Extents, Palette, Skinning};
use vatforge_package::JointPose;

use super::skin::{Skin, skinned};
use crate::clips::PlannedClip;
use crate::encoding::contract::Replay;
use crate::plan::farthest;

/// Rounding leaves a hidden joint less scale than this.
const HIDDEN_SCALE: f32 = 1e-2;

/// Gives the joints on a clip's `k`th frame.
type JointsOnFrame<'a> = dyn Fn(&PlannedClip, u32) -> Result<Vec<JointPose>> + 'a;

pub(super) struct JointReplay<'a> {
    extents: &'a Extents,
    skin: &'a Skin,
    pivots: &'a [Vec3],
    joints_on: Box<JointsOnFrame<'a>>,
    slots: [Vec<JointPose>; 2],
    skinning: Skinning,
}

impl<'a> JointReplay<'a> {
    pub fn new(
        extents: &'a Extents,
        skin: &'a Skin,
        pivots: &'a [Vec3],
        joints_on: impl Fn(&PlannedClip, u32) -> Result<Vec<JointPose>> + 'a,
    ) -> Self {
        let joints_on = Box::new(joints_on);
        Self { extents, skin, pivots, joints_on, slots: Default::default(), skinning: Skinning::default() }
    }
}

impl Replay for JointReplay<'_> {
    fn blends_straight(&self) -> bool {
        false
    }

    /// The bounds come from the rounded joints, so only the weights' 16 bits and float32 are left.
    fn noise(&self, planned: &PlannedClip) -> f32 {
        planned.clip.bounds.diagonal() as f32 / 65535.0 + 4.0 * f32::EPSILON * farthest(&planned.clip.bounds).length()
    }

    fn load(&mut self, slot: usize, planned: &PlannedClip, k: u32) -> Result<()> {
        self.slots[slot] = (self.joints_on)(planned, k)?;
        Ok(())
    }

    fn swap_slots(&mut self) {
        self.slots.swap(0, 1);
    }

    fn blend(&mut self, share: f32, source: &Palette, bounds: &mut Vec<f32>) {
        let [from, to] = &self.slots;
        let played = |joint: u32, column: usize| {
            let mut pose = from[column].mix(&to[column], share);
            // Nobody sees where a hidden part is, so the corners that it cuts between frames are no error.
            if let Some(place) = source.hiding_place(joint).filter(|_| pose.scale.abs().max_element() < HIDDEN_SCALE) {
                pose.translation = place;
            }
            pose.matrix(self.pivots[column])
        };
        self.skinning.set_for_positions(self.skin.joints(Affine3A::IDENTITY, played));
        let played = self.skin.binding.palette(&self.skinning);
        self.extents.bound_blend([&played; 2], 0.0, source, bounds);
        if self.skin.has_cut_influences() {
            // A point that has lost a joint is off even when every joint is right.
            bounds.fill(f32::INFINITY);
        }
    }

    fn miss(&mut self, _: &PlannedClip, points: Range<usize>, source: &mut Deformer<'_>) -> f32 {
        source.distance_from(&self.skin.binding, &self.skinning, points)
    }

    fn position(&self, _: &PlannedClip, point: usize) -> Vec3 {
        skinned(self.skin.binding.shape().position(point), self.skin.influences.of_point(point), &self.skinning)
    }
}

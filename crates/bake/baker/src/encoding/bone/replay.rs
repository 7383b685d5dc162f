//! Blends two frames of joints, and skins the mesh with the result.

use glam::Vec3;
use vatforge_core::Result;
use vatforge_deform::{Deformer, Deviation, Skinning};
use vatforge_package::JointPose;

use super::skeleton::Skeleton;
use crate::clips::PlannedClip;
use crate::encoding::contract::Replay;

/// Gives the joints on a clip's `k`th frame.
type JointsOnFrame<'a> = dyn Fn(&PlannedClip, u32) -> Result<Vec<JointPose>> + 'a;

pub(super) struct JointReplay<'a> {
    skeleton: &'a Skeleton,
    pivots: &'a [Vec3],
    joints_on: Box<JointsOnFrame<'a>>,
    slots: [Vec<JointPose>; 2],
    skinning: Skinning,
}

impl<'a> JointReplay<'a> {
    pub fn new(
        skeleton: &'a Skeleton,
        pivots: &'a [Vec3],
        joints_on: impl Fn(&PlannedClip, u32) -> Result<Vec<JointPose>> + 'a,
    ) -> Self {
        Self {
            skeleton,
            pivots,
            joints_on: Box::new(joints_on),
            slots: Default::default(),
            skinning: Skinning::default(),
        }
    }
}

impl Replay for JointReplay<'_> {
    fn load(&mut self, slot: usize, planned: &PlannedClip, k: u32, _: &mut Deformer<'_>) -> Result<()> {
        self.slots[slot] = (self.joints_on)(planned, k)?;
        Ok(())
    }

    fn swap_slots(&mut self) {
        self.slots.swap(0, 1);
    }

    fn miss(&mut self, _: &PlannedClip, share: f32, source: &mut Deformer<'_>) -> f32 {
        let joints = self.slots[0].iter().zip(&self.slots[1]).zip(self.pivots);
        self.skinning.set(joints.map(|((from, to), &pivot)| from.mix(to, share).matrices(pivot)));
        source.deviation(&self.skeleton.binding, &self.skinning, Deviation::default()).position
    }
}

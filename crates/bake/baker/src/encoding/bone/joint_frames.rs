//! Every joint on every frame, before any rounding.

use std::sync::Arc;

use glam::Vec3;
use vatforge_core::Result;
use vatforge_deform::Palette;
use vatforge_package::manifest::Box3;
use vatforge_package::texture::Format;
use vatforge_package::{JointCodec, JointPose};

use super::skeleton::Skeleton;
use crate::clips::PlannedClip;
use crate::plan::Plan;

/// Joints times frames in one job.
const JOB_POSES: usize = 1 << 13;
/// A joint that is scaled below this has no direction to speak of.
const COLLAPSED: f32 = 1e-6;

#[derive(Debug)]
pub(super) struct JointFrames {
    pub skeleton: Arc<Skeleton>,
    /// The source on each frame of the texture.
    pub(super) palettes: Arc<[Palette]>,
    /// Frame by frame, then joint by joint.
    pub(super) poses: Vec<JointPose>,
    has_uneven_scale: bool,
    pub(super) max_stretch: f32,
}

/// The source on each frame of the texture. They are small, and keeping them saves posing the scene on every pass.
pub(super) fn palettes(plan: &Plan<'_>) -> Result<Vec<Palette>> {
    let frames = plan.timeline.frame_count() as usize;
    let step = JOB_POSES.div_ceil(plan.model.scene.nodes.len());
    let pose = |(): &mut (), job: usize| {
        let located = (job * step..frames.min((job + 1) * step)).filter_map(|frame| plan.timeline.locate(frame as u32));
        located.map(|(planned, k)| plan.model.palette(&planned.frame_pose(plan.model.scene, k))).collect()
    };
    let jobs: Vec<Vec<Palette>> = plan.workers.run("posing", frames.div_ceil(step), || (), pose)?;
    Ok(jobs.into_iter().flatten().collect())
}

impl JointFrames {
    /// Uneven scale that is far below the error limit is taken for the exporter's noise.
    pub fn new(plan: &Plan<'_>, skeleton: Arc<Skeleton>, palettes: Arc<[Palette]>) -> Result<Self> {
        let mut frames = Self::split(plan, skeleton, palettes, false)?;
        let is_even = |(pose, radius): (&JointPose, &f32)| {
            let unevenness =
                (pose.scale.max_element() - pose.scale.min_element()).max(2.0 * pose.shear.abs().max_element());
            unevenness <= 2e-3 * size(pose).max(COLLAPSED) && f64::from(unevenness * radius) <= plan.error_limit() / 4.0
        };
        frames.has_uneven_scale = !frames.poses.iter().zip(frames.skeleton.radii.iter().cycle()).all(is_even);
        Ok(frames)
    }

    /// Gives the joints on other frames of the same clips.
    pub fn retimed(&self, plan: &Plan<'_>, palettes: Vec<Palette>) -> Result<Self> {
        Self::split(plan, self.skeleton.clone(), palettes.into(), self.has_uneven_scale)
    }

    fn split(
        plan: &Plan<'_>,
        skeleton: Arc<Skeleton>,
        palettes: Arc<[Palette]>,
        has_uneven_scale: bool,
    ) -> Result<Self> {
        let joints = skeleton.pivots.len();
        let jobs: Vec<_> = palettes.chunks(JOB_POSES.div_ceil(joints)).collect();
        let split =
            |(): &mut (), job: usize| Ok(jobs[job].iter().flat_map(|one| skeleton.poses(one)).collect::<Vec<_>>());
        let mut poses = plan.workers.run("posing joints", jobs.len(), || (), split)?.concat();
        for frames in plan.timeline.stored().map(PlannedClip::frames) {
            turn_collapsed_joints(&mut poses[frames.start * joints..frames.end * joints], joints);
        }
        let max_stretch = poses.iter().map(size).fold(COLLAPSED, f32::max);
        Ok(Self { skeleton, palettes, poses, has_uneven_scale, max_stretch })
    }

    pub fn codec(&self, format: Format) -> JointCodec {
        JointCodec::new(format, self.has_uneven_scale, self.max_stretch)
    }

    pub(super) fn of_clip(&self, planned: &PlannedClip) -> &[JointPose] {
        let (joints, frames) = (self.skeleton.pivots.len(), planned.frames());
        &self.poses[frames.start * joints..frames.end * joints]
    }

    /// For each clip, about the farthest that storing its joints can move a point.
    pub fn rounding_bounds(&self, plan: &Plan<'_>, format: Format) -> Vec<f64> {
        let range = |planned| Box3::around(self.of_clip(planned).iter().map(|pose| pose.translation));
        let ranges: Vec<Box3> = plan.timeline.clips.iter().map(range).collect();
        // A quaternion's four errors, doubled by the texel's sign and again into an angle, and the scale's one.
        let lever = 10.0 * self.max_stretch * self.skeleton.radii.iter().copied().fold(0.0, f32::max);
        let of_pivots = plan.rounding_bounds(&ranges, format);
        of_pivots.into_iter().map(|bound| bound + f64::from(lever) * format.rounding_error()).collect()
    }

    /// Between frames a point swings along an arc. This bounds how far that takes it from the straight line.
    pub(super) fn swing(&self, planned: &PlannedClip) -> f32 {
        let (poses, radii) = (self.of_clip(planned), &self.skeleton.radii);
        let frame = |k: u32| &poses[k as usize * radii.len()..][..radii.len()];
        let gaps = (0..planned.clip.frame_count - 1).filter(|_| planned.clip.interpolate);
        let stretches = gaps.flat_map(|k| planned.timing().stretches(k));
        let steps = stretches.flat_map(|stretch| frame(stretch.frames[0]).iter().zip(frame(stretch.frames[1])));
        let swing = |((from, to), radius): ((&JointPose, &JointPose), &f32)| {
            let cosine = from.rotation.dot(to.rotation).abs().min(1.0);
            let growth = longest_axis(to.scale - from.scale, to.shear - from.shear);
            let stretch = longest_axis(from.scale, from.shear).max(longest_axis(to.scale, to.shear));
            radius * (stretch * (1.0 - cosine) + growth * (1.0 - cosine * cosine).sqrt() / 2.0)
        };
        steps.zip(radii.iter().cycle()).map(swing).fold(0.0, f32::max)
    }
}

/// The largest entry of the stretch.
fn size(pose: &JointPose) -> f32 {
    pose.scale.abs().max(pose.shear.abs()).max_element()
}

/// The most that a symmetric matrix can lengthen a vector.
fn longest_axis(scale: Vec3, shear: Vec3) -> f32 {
    scale.abs().max_element() + shear.abs().element_sum()
}

/// Gives a hidden joint the direction that it has when it shows, so that it does not spin as it grows.
fn turn_collapsed_joints(poses: &mut [JointPose], joints: usize) {
    let forwards = (joints..poses.len()).map(|index| (index, index - joints));
    let backwards = (joints..poses.len()).rev().map(|index| (index - joints, index));
    let is_hidden = |pose: &JointPose| size(pose) < COLLAPSED;
    for (index, neighbour) in forwards.chain(backwards) {
        if is_hidden(&poses[index]) && !is_hidden(&poses[neighbour]) {
            poses[index].rotation = poses[neighbour].rotation;
        }
    }
}

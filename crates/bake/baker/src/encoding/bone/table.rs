//! The joint texture in memory, rounded as its format will round it.

use glam::{Vec3, Vec4};
use vatforge_core::Result;
use vatforge_package::manifest::Box3;
use vatforge_package::texture::{Format, Rounder};
use vatforge_package::{JointCodec, JointPose};

use super::joint_frames::JointFrames;
use crate::clips::PlannedClip;
use crate::plan::Plan;

#[derive(Debug)]
pub(super) struct JointTable {
    /// RGBA. Each is by frame, then by joint, and the last frame holds the pivots.
    channels: [Vec<f32>; 4],
    codec: JointCodec,
    /// The pivots after rounding, as a shader reads them.
    pub pivots: Vec<Vec3>,
    pub pivot_range: Box3,
}

impl JointTable {
    /// Gives each clip the range of its pivots' places.
    pub fn new(plan: &mut Plan<'_>, frames: &JointFrames, format: Format) -> Result<Self> {
        let (exact, codec) = (&frames.skeleton.pivots, frames.codec(format));
        let mut rounder = Rounder::new(format, plan.model.settings.level);
        let pivot_range = Box3::around(exact.iter().copied());
        let mut last_frame: [Vec<f32>; 4] = Default::default();
        for &pivot in exact {
            push(&mut last_frame, codec.pivot_texels(pivot, &pivot_range));
        }
        rounder.round(&mut last_frame);
        let pivots: Vec<Vec3> =
            (0..exact.len()).map(|joint| codec.pivot(joint, &pivot_range, |at| texel(&last_frame, at))).collect();

        // Following the rounded pivot instead of the exact one makes its rounding cost nothing.
        let shifts: Vec<Vec3> = pivots.iter().zip(exact).map(|(stored, exact)| stored - exact).collect();
        let poses = |planned: &PlannedClip| {
            frames.of_clip(planned).iter().zip(shifts.iter().cycle()).map(|(pose, &shift)| JointPose {
                translation: pose.translation + pose.rotation * (pose.stretch() * shift),
                ..*pose
            })
        };
        let range = |planned: &PlannedClip| Box3::around(poses(planned).map(|pose| pose.translation));
        let ranges = plan.for_each_clip("measuring joints", range)?;
        plan.timeline.clips.iter_mut().zip(ranges).for_each(|(planned, range)| planned.clip.range = range);
        plan.settle_ranges(format)?;

        let stored: Vec<&PlannedClip> = plan.timeline.stored().collect();
        let encode = |rounder: &mut Rounder, clip: usize| {
            let count = frames.of_clip(stored[clip]).len() * codec.texels_per_joint() as usize;
            let mut channels: [Vec<f32>; 4] = std::array::from_fn(|_| Vec::with_capacity(count));
            for pose in poses(stored[clip]) {
                push(&mut channels, codec.pose_texels(&pose, &stored[clip].clip.range));
            }
            rounder.round(&mut channels);
            Ok(channels)
        };
        let mut pieces = plan.workers.run("rounding joints", stored.len(), || rounder.clone(), encode)?;
        pieces.push(last_frame);
        let channels =
            [0, 1, 2, 3].map(|channel| pieces.iter().map(|piece| &piece[channel][..]).collect::<Vec<_>>().concat());
        Ok(Self { channels, codec, pivots, pivot_range })
    }

    /// Gives zero past the last texel.
    pub fn texel(&self, index: usize) -> Vec4 {
        if index < self.channels[0].len() { texel(&self.channels, index) } else { Vec4::ZERO }
    }

    /// The joints on a clip's `k`th frame, as a shader reads them.
    pub fn frame(&self, planned: &PlannedClip, k: u32) -> Vec<JointPose> {
        let first = (planned.clip.first_frame + k) as usize * self.pivots.len();
        let pose = |joint| self.codec.pose(joint, &planned.clip.range, |at| texel(&self.channels, at));
        (first..first + self.pivots.len()).map(pose).collect()
    }
}

fn push(channels: &mut [Vec<f32>; 4], texels: impl Iterator<Item = Vec4>) {
    for texel in texels {
        channels.iter_mut().zip(texel.to_array()).for_each(|(channel, value)| channel.push(value));
    }
}

fn texel([r, g, b, a]: &[Vec<f32>; 4], index: usize) -> Vec4 {
    Vec4::new(r[index], g[index], b[index], a[index])
}

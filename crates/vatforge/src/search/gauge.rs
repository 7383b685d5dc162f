//! Measures how far playback strays from the source between two frames.

use vatforge_deform::{Deformer, Detail, Skinning};
use vatforge_package::manifest::Box3;
use vatforge_package::texture::{Format, Rounder};
use vatforge_package::{JointPose, Quantizer};

use crate::Result;
use crate::bone::Skeleton;
use crate::plan::{Plan, PlannedClip};
use crate::store::Store;

/// Where the frames that are blended come from.
#[derive(Clone, Copy)]
pub(super) enum Replay<'a> {
    ExactPoints,
    ExactJoints(&'a Skeleton),
    /// Rounded as they will be written.
    Stored(&'a Store),
}

/// One frame, in whichever of the two forms the mode blends.
#[derive(Default)]
struct Frame {
    /// The clip, its frame count and the frame.
    key: Option<(usize, u32, u32)>,
    texels: [Vec<f32>; 3],
    joints: Vec<JointPose>,
}

/// One thread's buffers.
pub(super) struct Gauge<'a> {
    plan: &'a Plan<'a>,
    replay: Replay<'a>,
    source: Deformer<'a>,
    rounder: Rounder,
    frames: [Frame; 2],
    blended: [Vec<f32>; 3],
    skinning: Skinning,
}

impl<'a> Gauge<'a> {
    pub fn new(plan: &'a Plan<'a>, replay: Replay<'a>) -> Self {
        let format = if let Replay::Stored(store) = replay { store.format() } else { Format::Exr32 };
        let (source, rounder) =
            (Deformer::new(&plan.model, Detail::Positions), Rounder::new(format, plan.model.settings.level));
        let (frames, blended, skinning) = Default::default();
        Self { plan, replay, source, rounder, frames, blended, skinning }
    }

    /// The worst error between frames `k` and `k + 1` of the `clip`th clip: halfway, and wherever it would have a frame
    /// if it had `full_count` of them. Halfway alone can be fooled, as by a swing that passes through its middle.
    pub fn gap(&mut self, clip: usize, planned: &PlannedClip, k: u32, full_count: u32) -> Result<f32> {
        let count = planned.clip.frame_count;
        if self.frames[1].key == Some((clip, count, k)) {
            self.frames.swap(0, 1);
        }
        for (slot, k) in [k, k + 1].into_iter().enumerate() {
            if self.frames[slot].key != Some((clip, count, k)) {
                self.frames[slot].key = None;
                self.load(slot, planned, k)?;
                self.frames[slot].key = Some((clip, count, k));
            }
        }
        shares(k, count, full_count).try_fold(0f32, |worst, share| {
            let time = (f64::from(k) + share) * planned.clip.duration / f64::from(count - 1);
            self.source.set_pose(&planned.pose(self.plan.model.scene, time))?;
            Ok(worst.max(self.miss(planned, if planned.clip.interpolate { share as f32 } else { 0.0 })))
        })
    }

    /// None when texels are offsets in metres.
    fn range<'c>(&self, planned: &'c PlannedClip) -> Option<&'c Box3> {
        (matches!(self.replay, Replay::Stored(_)) && !self.plan.options.no_normalize).then_some(&planned.clip.range)
    }

    fn load(&mut self, slot: usize, planned: &PlannedClip, k: u32) -> Result<()> {
        let (model, range) = (&self.plan.model, self.range(planned));
        let (frame, all) = (&mut self.frames[slot], 0..model.point_count());
        match self.replay {
            Replay::Stored(Store::Bone(bone)) => frame.joints = bone.frame(planned, k).collect(),
            Replay::ExactJoints(skeleton) => {
                frame.joints = skeleton.poses(&model.palette(&planned.frame_pose(model.scene, k))?).collect();
            }
            Replay::ExactPoints | Replay::Stored(Store::Soft(_)) => {
                self.source.set_pose(&planned.frame_pose(model.scene, k))?;
                let (positions, rest) = (self.source.span(all.clone()).positions, model.rest(all).positions);
                Quantizer(model.settings.level).offsets(positions, rest, range, &mut frame.texels);
                self.rounder.round(&mut frame.texels);
            }
        }
        Ok(())
    }

    /// From the blend of the two frames to the source as it is posed.
    fn miss(&mut self, planned: &PlannedClip, share: f32) -> f32 {
        let (skeleton, pivots) = match self.replay {
            Replay::Stored(Store::Bone(bone)) => (&*bone.motion.skeleton, bone.pivots()),
            Replay::ExactJoints(skeleton) => (skeleton, &skeleton.pivots[..]),
            Replay::ExactPoints | Replay::Stored(Store::Soft(_)) => return self.miss_of_points(planned, share),
        };
        let joints = self.frames[0].joints.iter().zip(&self.frames[1].joints).zip(pivots);
        self.skinning.set(joints.map(|((from, to), &pivot)| from.mix(to, share).matrices(pivot)));
        self.source.deviation(&skeleton.binding, &self.skinning, Default::default()).position
    }

    fn miss_of_points(&mut self, planned: &PlannedClip, share: f32) -> f32 {
        let (model, range, mut worst) = (&self.plan.model, self.range(planned).unwrap_or(&Box3::UNIT), 0f32);
        for points in self.plan.spans() {
            for (axis, blended) in self.blended.iter_mut().enumerate() {
                let [from, to] = self.frames.each_ref().map(|frame| &frame.texels[axis][points.clone()]);
                blended.clear();
                blended.extend(from.iter().zip(to).map(|(from, to)| from + (to - from) * share));
            }
            let (positions, rest) = (self.source.span(points.clone()).positions, model.rest(points).positions);
            worst = worst.max(Quantizer(model.settings.level).position_error(positions, rest, range, &self.blended));
        }
        worst
    }
}

/// How far into the gap after frame `k` each moment is.
fn shares(k: u32, count: u32, full_count: u32) -> impl Iterator<Item = f64> {
    let (k, gaps, full_gaps) = (u64::from(k), u64::from(count - 1), u64::from(full_count - 1));
    let inside = k * full_gaps / gaps + 1..((k + 1) * full_gaps).div_ceil(gaps);
    let of_full = inside.map(move |frame| (frame * gaps - k * full_gaps) as f64 / full_gaps as f64);
    [0.5].into_iter().chain(of_full.filter(|&share| share != 0.5))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_probed_halfway_and_at_every_dropped_frame() {
        let probes = |k, count, full_count| shares(k, count, full_count).collect::<Vec<_>>();
        assert_eq!(probes(0, 2, 5), [0.5, 0.25, 0.75]);
        assert_eq!([0, 1].map(|k| probes(k, 3, 6)), [[0.5, 0.4, 0.8], [0.5, 0.2, 0.6]]);
        assert_eq!(probes(3, 5, 5), [0.5]);
    }
}

//! Measures how far playback strays from the source between two frames.

use vatforge_core::Result;
use vatforge_deform::{Deformer, Detail};

use crate::clips::PlannedClip;
use crate::encoding::Replay;
use crate::plan::Plan;

/// One thread's means of measuring the gaps between frames.
pub(super) struct GapMeasurer<'a> {
    plan: &'a Plan<'a>,
    replay: Box<dyn Replay + 'a>,
    source: Deformer<'a>,
    /// For each of the replay's slots: the clip, its frame count, and the frame that the slot holds.
    loaded: [Option<(usize, u32, u32)>; 2],
}

impl<'a> GapMeasurer<'a> {
    pub fn new(plan: &'a Plan<'a>, replay: Box<dyn Replay + 'a>) -> Self {
        Self { plan, replay, source: Deformer::new(&plan.model, Detail::Positions), loaded: [None; 2] }
    }

    /// The worst error between frames `k` and `k + 1` of the `clip`th clip: halfway, and wherever it would have a frame
    /// if it had `full_count` of them. Halfway alone can be fooled, as by a swing that passes through its middle.
    pub fn gap(&mut self, clip: usize, planned: &PlannedClip, k: u32, full_count: u32) -> Result<f32> {
        let count = planned.clip.frame_count;
        if self.loaded[1] == Some((clip, count, k)) {
            self.loaded.swap(0, 1);
            self.replay.swap_slots();
        }
        for (slot, k) in [k, k + 1].into_iter().enumerate() {
            if self.loaded[slot] != Some((clip, count, k)) {
                self.loaded[slot] = None;
                self.replay.load(slot, planned, k, &mut self.source)?;
                self.loaded[slot] = Some((clip, count, k));
            }
        }
        shares(k, count, full_count).try_fold(0f32, |worst, share| {
            let time = (f64::from(k) + share) * planned.clip.duration / f64::from(count - 1);
            self.source.set_pose(&planned.pose(self.plan.model.scene, time))?;
            let share = if planned.clip.interpolate { share as f32 } else { 0.0 };
            Ok(worst.max(self.replay.miss(planned, share, &mut self.source)))
        })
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

//! Finds each clip's fewest frames, and the clips that can share theirs.
//!
//! The error does not fall steadily with more frames, since it matters whether they land on the extremes. So counts are
//! tried from the least up. A count that is too low fails in its first gap, because that is where the last one failed.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use vatforge_core::{Hasher, Result};

use super::gaps::GapMeasurer;
use crate::clips::{PlannedClip, Timeline};
use crate::encoding::Encoding;
use crate::plan::Plan;

/// Above this many frames, the counts that are tried grow by this share, which keeps the work near linear.
const FINENESS: u32 = 128;

/// Remembers what it has measured, since a search asks again with other limits.
pub(super) struct Thinning(Vec<Mutex<ClipSearch>>);

#[derive(Default)]
struct ClipSearch {
    count_if_alike: Option<Option<u32>>,
    trials: HashMap<u32, Trial>,
    /// Where the last count failed, as a share of the clip.
    trouble: f64,
    /// Of the poses on all frames, by frame count.
    hashes: HashMap<u32, String>,
}

/// One count's gaps, measured round the clip from `first` for as long as they were within a limit.
struct Trial {
    first: u32,
    measured: u32,
    worst: f64,
}

impl Thinning {
    pub fn new(plan: &Plan<'_>) -> Self {
        Self(plan.timeline.clips.iter().map(|_| Mutex::default()).collect())
    }

    /// `room` gives each clip's limit in metres. A clip that cannot meet it keeps the frames that it has in `plan`.
    pub fn timeline(
        &self,
        plan: &Plan<'_>,
        encoding: &dyn Encoding,
        room: impl Fn(usize) -> f64 + Sync,
    ) -> Result<Timeline> {
        let found = plan.workers.run(
            "choosing frames",
            self.0.len(),
            || GapMeasurer::new(plan, encoding.replay(plan)),
            |measurer, clip| {
                let mut search = self.0[clip].lock().unwrap_or_else(PoisonError::into_inner);
                let mut planned = plan.timeline.clips[clip].clone();
                let full_count = planned.clip.frame_count;
                let count =
                    if let Some(count) = *search.count_if_alike.get_or_insert_with(|| count_if_alike(plan, &planned)) {
                        count
                    } else {
                        search.fewest(full_count, room(clip), |count, k| {
                            planned.clip.frame_count = count;
                            measurer.gap(clip, &planned, k, full_count)
                        })?
                    };
                planned.clip.frame_count = count;
                Ok((count, search.hashes.entry(count).or_insert_with(|| hash(plan, &planned, 0..count)).clone()))
            },
        )?;
        let mut firsts = HashMap::new();
        let owners: Vec<usize> =
            found.iter().enumerate().map(|(clip, key)| *firsts.entry(key).or_insert(clip)).collect();
        Ok(plan.timeline.retimed(&found.iter().map(|found| found.0).collect::<Vec<_>>(), &owners))
    }
}

impl ClipSearch {
    /// `gap` measures the gap after a frame, for a count.
    fn fewest(&mut self, full_count: u32, limit: f64, mut gap: impl FnMut(u32, u32) -> Result<f32>) -> Result<u32> {
        if limit == f64::INFINITY {
            return Ok(full_count.min(2));
        }
        let counts = std::iter::successors(Some(2), |count| Some(count + 1 + count / FINENESS));
        for count in counts.take_while(|&count| count < full_count && limit > 0.0) {
            let gaps = count - 1;
            let first = (self.trouble * f64::from(gaps)) as u32;
            let trial = self.trials.entry(count).or_insert(Trial { first, measured: 0, worst: 0.0 });
            while trial.worst <= limit && trial.measured < gaps {
                let k = (trial.first + outwards(trial.measured, gaps)) % gaps;
                trial.worst = trial.worst.max(gap(count, k)?.into());
                trial.measured += 1;
                if trial.worst > limit {
                    self.trouble = (f64::from(k) + 0.5) / f64::from(gaps);
                }
            }
            if trial.worst <= limit {
                return Ok(count);
            }
        }
        Ok(full_count)
    }
}

/// 0, -1, 1, -2, 2 and so on, round a ring of `count` places.
fn outwards(step: u32, count: u32) -> u32 {
    if step.is_multiple_of(2) { step / 2 } else { count - step.div_ceil(2) }
}

/// The count of a clip whose frames are all alike, which leaves a search nothing to measure.
fn count_if_alike(plan: &Plan<'_>, planned: &PlannedClip) -> Option<u32> {
    let (first, full_count) = (hash(plan, planned, 0..1), planned.clip.frame_count);
    let are_alike = |count: u32| {
        let mut sampled = planned.clone();
        sampled.clip.frame_count = count;
        (1..count).all(|k| hash(plan, &sampled, k..k + 1) == first)
    };
    // Root motion may curve under a pose that holds still.
    let seems_still = !planned.is_edited() && are_alike(full_count);
    // A rotor that turns once a frame shows only between the frames.
    seems_still.then(|| if are_alike(2 * full_count - 1) { full_count.min(2) } else { full_count })
}

/// Takes in every node, not only the joints, because sockets are stored by frame too.
fn hash(plan: &Plan<'_>, planned: &PlannedClip, frames: std::ops::Range<u32>) -> String {
    let (mut hasher, mut bytes) = (Hasher::default(), Vec::new());
    for pose in frames.map(|k| planned.frame_pose(plan.model.scene, k)) {
        // A cache's points are not in the pose, so only the very same moment counts as equal.
        let moment = [pose.animation.map_or(-1.0, |index| index as f64), pose.time];
        let values = (pose.world.iter().flat_map(|matrix| matrix.to_cols_array()))
            .chain(pose.morph_weights.iter().flatten().copied())
            .map(|value| f64::from(value as f32 + 0.0))
            .chain(moment.into_iter().filter(|_| !plan.model.rig.caches.is_empty()));
        bytes.clear();
        values.for_each(|value| bytes.extend(value.to_le_bytes()));
        hasher.update(&bytes);
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_count_wins_even_when_higher_ones_fail_and_no_gap_is_measured_twice() {
        let (mut search, mut seen) = (ClipSearch::default(), std::collections::HashSet::new());
        let mut fewest = |limit| {
            let gap = |count, k| {
                assert!(k < count - 1 && seen.insert((count, k)));
                Ok(if count == 7 {
                    1.0
                } else if k == count / 3 {
                    30.0 / count as f32
                } else {
                    0.0
                })
            };
            search.fewest(40, limit, gap).unwrap()
        };
        assert_eq!([1.0, 0.9, 10.0, 0.1].map(&mut fewest), [7, 34, 3, 40]);
    }
}

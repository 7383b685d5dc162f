//! Finds each clip's frame count, and the clips that can share their frames.
//!
//! The error does not fall steadily with more frames, since it matters whether they land on the extremes. So counts are
//! tried from the least up. A count that is too low fails in its first gap, because that is where the last one failed.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use vatforge_core::{Hasher, Result};

use super::gaps::{GapMeasurer, Miss};
use super::rates::{counts, ladder};
use crate::clips::{Path, PlannedClip, Timeline, frame_count};
use crate::colors;
use crate::encoding::Encoding;
use crate::plan::Plan;
use crate::settings::Pace;

/// Gives the error that each clip may have between its frames, in metres.
pub(super) type Room<'a> = dyn Fn(usize) -> f64 + Sync + 'a;

/// Remembers what it has measured, since a search asks again with other limits.
pub(super) struct FrameSearch(Vec<Mutex<ClipSearch>>);

/// What a search for frames came to.
pub(super) struct Frames {
    pub timeline: Timeline,
    /// For each clip, whether even its most frames leave it outside its room.
    pub is_hopeless: Vec<bool>,
}

#[derive(Default)]
struct ClipSearch {
    trials: HashMap<u32, Trial>,
    /// Where the last count failed, as a share of the clip.
    trouble: f64,
    /// The worst that blending does to a colour, by frame count.
    color_gaps: HashMap<u32, f32>,
    /// The hash of the poses on all frames, by frame count.
    hashes: HashMap<u32, String>,
}

/// One count's gaps, measured round the clip from `first` for as long as they were within a limit.
struct Trial {
    first: u32,
    measured: u32,
    worst: Miss,
}

impl FrameSearch {
    pub fn new(plan: &Plan<'_>) -> Self {
        Self(plan.timeline.clips.iter().map(|_| Mutex::default()).collect())
    }

    fn of(&self, clip: usize) -> MutexGuard<'_, ClipSearch> {
        self.0[clip].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives each clip the first count that blends to within its room, before any rounding, or else the most that it may
    /// have.
    pub fn frames(&self, plan: &Plan<'_>, encoding: &dyn Encoding, room: &Room<'_>) -> Result<Frames> {
        let search = &plan.settings.search;
        let clips = &plan.timeline.clips;
        let rates = ladder(plan.settings.clips.fps, plan.max_fps);
        if search.pace == Pace::Fixed {
            return Ok(Frames { timeline: plan.timeline.clone(), is_hopeless: vec![false; clips.len()] });
        }
        if search.shares_rate && search.pace == Pace::Raised && !clips.iter().any(|planned| is_baked(plan, planned)) {
            let passing = self.shared_rate(plan, encoding, &rates, room)?;
            let fps = passing.unwrap_or(plan.max_fps);
            let counts: Vec<u32> = clips.iter().map(|planned| frame_count(planned.clip.duration, fps)).collect();
            let mut timeline = plan.timeline.retimed(&counts, None);
            timeline.fps = fps;
            return Ok(Frames { timeline, is_hopeless: vec![passing.is_none(); clips.len()] });
        }
        let measurer = || GapMeasurer::new(plan, encoding.replay(plan));
        let found = plan.workers.run("choosing frames", clips.len(), measurer, |measurer, clip| {
            self.of(clip).choose(plan, measurer, clip, &rates, room(clip))
        })?;
        let counts: Vec<u32> = found.iter().map(|&(count, _)| count).collect();
        let owners = (search.pace == Pace::Fewest).then(|| self.owners(plan, &counts)).transpose()?;
        let mut timeline = plan.timeline.retimed(&counts, owners.as_deref());
        if counts[0] > clips[0].clip.frame_count {
            timeline.fps = (f64::from(counts[0] - 1) / clips[0].clip.duration).round();
        }
        Ok(Frames { timeline, is_hopeless: found.iter().map(|&(_, passes)| !passes).collect() })
    }

    /// The first of some rates at which every clip blends to within its room.
    pub fn shared_rate(
        &self,
        plan: &Plan<'_>,
        encoding: &dyn Encoding,
        rates: &[f64],
        room: &Room<'_>,
    ) -> Result<Option<f64>> {
        let measurer = || GapMeasurer::new(plan, encoding.replay(plan));
        let passes = |measurer: &mut GapMeasurer<'_>, clip: usize, fps: f64| {
            let planned = &plan.timeline.clips[clip];
            self.of(clip).passes(measurer, clip, planned, frame_count(planned.clip.duration, fps), room(clip))
        };
        // The clip that ruled out the last rate goes first, since it usually rules out the next at once.
        let mut suspect = None;
        for &fps in rates {
            if suspect.map(|clip| passes(&mut measurer(), clip, fps)).transpose()? == Some(false) {
                continue;
            }
            let verdicts =
                plan.workers.run("choosing frames", self.0.len(), measurer, |own, clip| passes(own, clip, fps))?;
            suspect = verdicts.iter().position(|passes| !passes);
            if suspect.is_none() {
                return Ok(Some(fps));
            }
        }
        Ok(None)
    }

    /// Names, for each clip, the first clip that has the same frames.
    fn owners(&self, plan: &Plan<'_>, counts: &[u32]) -> Result<Vec<usize>> {
        let hash_of = |(): &mut (), clip: usize| {
            let mut planned = plan.timeline.clips[clip].clone();
            planned.set_frame_count(counts[clip]);
            let hash_all = || hash(plan, &planned, 0..planned.clip.stored_frames());
            Ok((counts[clip], self.of(clip).hashes.entry(counts[clip]).or_insert_with(hash_all).clone()))
        };
        let keys = plan.workers.run("comparing clips", counts.len(), || (), hash_of)?;
        let mut firsts = HashMap::new();
        Ok(keys.iter().enumerate().map(|(clip, key)| *firsts.entry(key).or_insert(clip)).collect())
    }
}

/// A clip that another tool has baked has nothing between its frames that more of them could show.
fn is_baked(plan: &Plan<'_>, planned: &PlannedClip) -> bool {
    planned.animation.is_some_and(|index| plan.model.scene.animations[index].fps.is_some())
}

impl ClipSearch {
    /// Gives a count, and whether that is within the limit.
    fn choose(
        &mut self,
        plan: &Plan<'_>,
        measurer: &mut GapMeasurer<'_>,
        clip: usize,
        rates: &[f64],
        limit: f64,
    ) -> Result<(u32, bool)> {
        let planned = &plan.timeline.clips[clip];
        let usual = planned.clip.frame_count;
        let goes_below = plan.settings.search.pace == Pace::Fewest;
        let mut counts = counts(planned, rates, goes_below);
        if is_baked(plan, planned) {
            counts.retain(|&count| goes_below && count < usual);
            counts.push(usual);
        }
        if goes_below && is_still(plan, planned) {
            return Ok((usual.min(2), true));
        }
        if !planned.clip.interpolate {
            // Frames that land on a stepped clip's keys cost one for each key, and any others cost two.
            let stored = |&count: &u32| {
                let mut retimed = planned.clone();
                retimed.set_frame_count(count);
                retimed.clip.stored_frames()
            };
            counts.sort_by_cached_key(stored);
        }
        let most = counts.iter().copied().max().unwrap_or(usual);
        if limit <= 0.0 {
            return Ok((most, false));
        }
        if let Some(count) = self.first_passing(measurer, clip, planned, &counts, limit)? {
            return Ok((count, true));
        }
        // More frames do not bring back what the frames themselves have lost, so only the blending is held to the limit.
        let floor = (limit / 2.0) as f32;
        let lost = measurer.worst_frame(clip, planned, floor)?;
        let widened = if lost > floor { limit + f64::from(lost) } else { limit };
        Ok((self.first_passing(measurer, clip, planned, &counts, widened)?.unwrap_or(most), false))
    }

    fn first_passing(
        &mut self,
        measurer: &mut GapMeasurer<'_>,
        clip: usize,
        planned: &PlannedClip,
        counts: &[u32],
        limit: f64,
    ) -> Result<Option<u32>> {
        for &count in counts {
            if self.passes(measurer, clip, planned, count, limit)? {
                return Ok(Some(count));
            }
        }
        Ok(None)
    }

    fn passes(
        &mut self,
        measurer: &mut GapMeasurer<'_>,
        clip: usize,
        planned: &PlannedClip,
        count: u32,
        limit: f64,
    ) -> Result<bool> {
        if limit == f64::INFINITY {
            return Ok(true);
        }
        if !self.colors_pass(measurer.plan, planned, count, limit)? {
            return Ok(false);
        }
        let mut retimed = None;
        self.trial(count, limit as f32, |k, worst| {
            let planned = retimed.get_or_insert_with(|| {
                let mut planned = planned.clone();
                planned.set_frame_count(count);
                planned
            });
            measurer.gap(clip, planned, k, worst, limit as f32)
        })
    }

    /// Where a budget gives the points more room than their limit, the colours get as much more.
    fn colors_pass(&mut self, plan: &Plan<'_>, planned: &PlannedClip, count: u32, room: f64) -> Result<bool> {
        if !plan.model.has_changing_colors() {
            return Ok(true);
        }
        let limit = (colors::BETWEEN_LIMIT - colors::FRAME_LIMIT) * (room / plan.between_limit()).max(1.0) as f32;
        if let Some(&gap) = self.color_gaps.get(&count) {
            return Ok(gap <= limit);
        }
        let mut retimed = planned.clone();
        retimed.set_frame_count(count);
        // Only a budget comes back with more room, and so needs the whole clip measured.
        let enough = if plan.settings.search.budget.is_some() { f32::INFINITY } else { limit };
        let gap = colors::blend_miss(&plan.model, &retimed, enough)?.gap;
        self.color_gaps.insert(count, gap);
        Ok(gap <= limit)
    }

    /// `gap` raises the worst error to that of the gap after a frame, and may stop short once that is over the limit.
    fn trial(&mut self, count: u32, limit: f32, mut gap: impl FnMut(u32, &mut Miss) -> Result<()>) -> Result<bool> {
        let gaps = count - 1;
        let first = (self.trouble * f64::from(gaps)) as u32;
        let trial = self.trials.entry(count).or_insert(Trial { first, measured: 0, worst: Miss::default() });
        while trial.worst.metres <= limit && trial.measured < gaps {
            let k = (trial.first + outwards(trial.measured, gaps)) % gaps;
            gap(k, &mut trial.worst)?;
            if trial.worst.metres > limit {
                self.trouble = (f64::from(k) + 0.5) / f64::from(gaps);
            } else {
                trial.measured += 1;
            }
        }
        Ok(trial.worst.metres <= limit)
    }
}

/// 0, -1, 1, -2, 2 and so on, round a ring of `count` places.
fn outwards(step: u32, count: u32) -> u32 {
    if step.is_multiple_of(2) { step / 2 } else { count - step.div_ceil(2) }
}

/// Whether nothing in a clip is keyed to move, not even a node that only a socket follows.
fn is_still(plan: &Plan<'_>, planned: &PlannedClip) -> bool {
    planned.course.path == Path::Straight && !has_caches(plan)
}

/// Whether points or colours change in ways that a pose does not show.
fn has_caches(plan: &Plan<'_>) -> bool {
    !plan.model.rig.caches.is_empty() || plan.model.has_changing_colors() || plan.carrying.is_some()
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
            .chain(moment.into_iter().filter(|_| has_caches(plan)));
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
    fn the_least_count_wins_even_when_higher_ones_fail_and_no_passed_gap_is_measured_twice() {
        let mut search = ClipSearch::default();
        let mut passed = std::collections::HashSet::new();
        let mut fewest = |limit: f32| {
            let passes = |&count: &u32| {
                let gap = |k, worst: &mut Miss| {
                    let bump = if k == count / 3 { 30.0 / count as f32 } else { 0.0 };
                    worst.metres = worst.metres.max(if count == 7 { 1.0 } else { bump });
                    assert!(k < count - 1 && (worst.metres > limit || passed.insert((count, k))));
                    Ok(())
                };
                search.trial(count, limit, gap).unwrap()
            };
            (2..40).find(passes)
        };
        assert_eq!([1.0, 0.9, 10.0, 0.1].map(&mut fewest), [Some(7), Some(34), Some(3), None]);
    }
}

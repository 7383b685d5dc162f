//! Finds one clip's frame count.
//!
//! The error does not fall steadily with more frames, since it matters whether they land on the extremes. So counts are
//! tried from the least up. A count that is too low fails in its first gap, because that is where the last one failed.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use vatforge_core::Result;

use super::gaps::{GapMeasurer, Miss};
use super::rates::counts;
use super::trial::{Trial, Troubles};
use crate::clips::{Path, PlannedClip};
use crate::colors;
use crate::encoding::Encoding;
use crate::plan::Plan;
use crate::settings::Pace;

/// When one clip has all threads, this many counts are probed together, and a job sweeps this many gaps.
const COUNTS_AT_ONCE: usize = 16;
const JOB_GAPS: u32 = 16;

/// The means of measuring one clip.
pub(super) struct Gauge<'m, 'a> {
    pub clip: usize,
    pub measurer: &'m mut GapMeasurer<'a>,
    /// What other threads replay, if this clip is to be shared out among them.
    pub shared: Option<&'a dyn Encoding>,
}

impl<'a> Gauge<'_, 'a> {
    fn plan(&self) -> &'a Plan<'a> {
        self.measurer.plan
    }

    pub fn planned(&self) -> &'a PlannedClip {
        &self.plan().timeline.clips[self.clip]
    }

    /// Gives `work` for each of some jobs, on all threads.
    fn share_out<T: Send>(
        &self,
        encoding: &dyn Encoding,
        jobs: usize,
        work: impl Fn(&mut GapMeasurer<'_>, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let plan = self.plan();
        let measurer = || GapMeasurer::new(plan, encoding.replay(plan));
        plan.workers.run("choosing frames", jobs, measurer, |measurer, job| work(measurer, job))
    }
}

#[derive(Default)]
pub(super) struct ClipSearch {
    trials: HashMap<u32, Trial>,
    troubles: Troubles,
    /// The worst that blending does to a colour, by frame count.
    color_gaps: HashMap<u32, f32>,
}

impl ClipSearch {
    /// Gives a count, and whether that is within the limit.
    pub fn choose(&mut self, gauge: &mut Gauge<'_, '_>, rates: &[f64], limit: f64) -> Result<(u32, bool)> {
        let (plan, planned) = (gauge.plan(), gauge.planned());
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
            counts.sort_by_cached_key(|&count| planned.with_frame_count(count).clip.stored_frames());
        }
        let most = counts.iter().copied().max().unwrap_or(usual);
        if limit <= 0.0 {
            return Ok((most, false));
        }
        if let Some(count) = self.first_passing(gauge, &counts, limit)? {
            return Ok((count, true));
        }
        // More frames do not bring back what the frames themselves have lost, so only the blending is held to the limit.
        let floor = (limit / 2.0) as f32;
        let lost = gauge.measurer.worst_frame(gauge.clip, planned, floor)?;
        let widened = if lost > floor { limit + f64::from(lost) } else { limit };
        Ok((self.first_passing(gauge, &counts, widened)?.unwrap_or(most), false))
    }

    fn first_passing(&mut self, gauge: &mut Gauge<'_, '_>, counts: &[u32], limit: f64) -> Result<Option<u32>> {
        // The first is tried alone, since most clips at a usual rate need no other.
        let (first, others) = counts.split_at(counts.len().min(1));
        for batch in [first].into_iter().chain(others.chunks(COUNTS_AT_ONCE)) {
            if let Some(encoding) = gauge.shared.filter(|_| batch.len() > 1) {
                self.probe_together(gauge, encoding, batch, limit as f32)?;
            }
            for &count in batch {
                if self.passes(gauge, count, limit)? {
                    return Ok(Some(count));
                }
            }
        }
        Ok(None)
    }

    /// Probes the counts that have had no trial, each on a thread of its own.
    fn probe_together(
        &mut self,
        gauge: &Gauge<'_, '_>,
        encoding: &dyn Encoding,
        counts: &[u32],
        limit: f32,
    ) -> Result<()> {
        let untried: Vec<u32> = counts.iter().copied().filter(|count| !self.trials.contains_key(count)).collect();
        if untried.is_empty() {
            return Ok(());
        }
        let (clip, planned) = (gauge.clip, gauge.planned());
        let probes = gauge.share_out(encoding, untried.len(), |measurer, job| {
            let (mut trial, planned) = (Trial::new(untried[job], limit), planned.with_frame_count(untried[job]));
            let mut gap = |k, worst: &mut Miss| measurer.gap(clip, &planned, k, worst, limit);
            Ok((trial.probe(&self.troubles, limit, &mut gap)?, trial))
        })?;
        for (count, (failure, trial)) in untried.into_iter().zip(probes) {
            failure.inspect(|&k| self.troubles.add(k, trial.gaps));
            self.trials.insert(count, trial);
        }
        Ok(())
    }

    pub fn passes(&mut self, gauge: &mut Gauge<'_, '_>, count: u32, limit: f64) -> Result<bool> {
        if limit == f64::INFINITY {
            return Ok(true);
        }
        if !self.colors_pass(gauge.plan(), gauge.planned(), count, limit)? {
            return Ok(false);
        }
        let limit = limit as f32;
        let trial = self.trials.entry(count).or_insert_with(|| Trial::new(count, limit));
        if !trial.serves(limit) {
            *trial = Trial::new(count, limit);
        }
        if let Some(verdict) = trial.verdict(limit) {
            return Ok(verdict);
        }
        let (clip, planned) = (gauge.clip, gauge.planned().with_frame_count(count));
        let mut gap = |k, worst: &mut Miss| gauge.measurer.gap(clip, &planned, k, worst, limit);
        let failure = match (trial.probe(&self.troubles, limit, &mut gap)?, gauge.shared) {
            (Some(k), _) => Some(k),
            (None, None) => trial.add(trial.sweep(trial.unswept(), limit, &mut gap)?),
            (None, Some(encoding)) => sweep_together(gauge, encoding, &planned, trial, limit)?,
        };
        failure.inspect(|&k| self.troubles.add(k, trial.gaps));
        Ok(failure.is_none())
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
        // Only a budget comes back with more room, and so needs the whole clip measured.
        let enough = if plan.settings.search.budget.is_some() { f32::INFINITY } else { limit };
        let gap = colors::blend_miss(&plan.model, &planned.with_frame_count(count), enough)?.gap;
        self.color_gaps.insert(count, gap);
        Ok(gap <= limit)
    }
}

/// Sweeps a trial's gaps on all threads, and gives the first that is over the limit. Whatever the threads measured beyond
/// that one is forgotten, so that nothing depends on how far they got.
fn sweep_together(
    gauge: &Gauge<'_, '_>,
    encoding: &dyn Encoding,
    planned: &PlannedClip,
    trial: &mut Trial,
    limit: f32,
) -> Result<Option<u32>> {
    let firsts: Vec<u32> = trial.unswept().step_by(JOB_GAPS as usize).collect();
    let (clip, first_failed) = (gauge.clip, AtomicUsize::new(usize::MAX));
    let sweeps = gauge.share_out(encoding, firsts.len(), |measurer, job| {
        if job > first_failed.load(Relaxed) {
            return Ok(None);
        }
        let run = firsts[job]..trial.gaps.min(firsts[job] + JOB_GAPS);
        let sweep = trial.sweep(run, limit, &mut |k, worst| measurer.gap(clip, planned, k, worst, limit));
        if !sweep.as_ref().is_ok_and(|sweep| !sweep.has_failed) {
            first_failed.fetch_min(job, Relaxed);
        }
        Ok(Some(sweep))
    })?;
    for sweep in sweeps.into_iter().flatten() {
        if let Some(k) = trial.add(sweep?) {
            return Ok(Some(k));
        }
    }
    Ok(None)
}

/// A clip that another tool has baked has nothing between its frames that more of them could show.
pub(super) fn is_baked(plan: &Plan<'_>, planned: &PlannedClip) -> bool {
    planned.animation.is_some_and(|index| plan.model.scene.animations[index].fps.is_some())
}

/// Whether nothing in a clip is keyed to move, not even a node that only a socket follows.
fn is_still(plan: &Plan<'_>, planned: &PlannedClip) -> bool {
    planned.course.path == Path::Straight && !has_caches(plan)
}

/// Whether points or colours change in ways that a pose does not show.
pub(super) fn has_caches(plan: &Plan<'_>) -> bool {
    !plan.model.rig.caches.is_empty() || plan.model.has_changing_colors() || plan.carrying.is_some()
}

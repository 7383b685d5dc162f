//! Finds every clip's frame count, on all threads.

use std::sync::{Mutex, PoisonError};

use vatforge_core::Result;

use super::clip_search::{ClipSearch, Gauge, is_baked};
use super::gaps::GapMeasurer;
use super::rates::ladder;
use super::twins::Twins;
use crate::clips::{Timeline, frame_count};
use crate::encoding::Encoding;
use crate::plan::Plan;
use crate::settings::Pace;

/// A clip is long when it has more than one in this many of all frames, for the other threads would then wait for it.
const LONG_SHARE: u64 = 8;
/// It must also be worth starting threads for, in the units of `Model::frame_cost`.
const LEAST_LONG_WORK: u64 = 10_000_000;

/// Gives the error that each clip may have between its frames, in metres.
pub(super) type Room<'a> = dyn Fn(usize) -> f64 + Sync + 'a;

/// Remembers what it has measured, since a search asks again with other limits.
pub(super) struct FrameSearch {
    clips: Vec<Mutex<ClipSearch>>,
    twins: Twins,
}

/// What a search for frames came to.
pub(super) struct Frames {
    pub timeline: Timeline,
    /// For each clip, whether even its most frames leave it outside its room.
    pub is_hopeless: Vec<bool>,
}

impl FrameSearch {
    pub fn new(plan: &Plan<'_>) -> Self {
        Self { clips: plan.timeline.clips.iter().map(|_| Mutex::default()).collect(), twins: Twins::default() }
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
        let all: Vec<usize> = (0..clips.len()).collect();
        let found = self.each(plan, encoding, &all, |search, gauge| search.choose(gauge, &rates, room(gauge.clip)))?;
        let counts: Vec<u32> = found.iter().map(|&(count, _)| count).collect();
        let owners = (search.pace == Pace::Fewest).then(|| self.twins.owners(plan, &counts)).transpose()?;
        let mut timeline = plan.timeline.retimed(&counts, owners.as_deref());
        if counts[0] > clips[0].clip.frame_count {
            timeline.fps = (f64::from(counts[0] - 1) / clips[0].clip.duration).round();
        }
        Ok(Frames { timeline, is_hopeless: found.iter().map(|&(_, passes)| !passes).collect() })
    }

    /// The first of some rates at which every clip blends to within its room. It is quickest if the worst clips come first.
    pub fn shared_rate(
        &self,
        plan: &Plan<'_>,
        encoding: &dyn Encoding,
        rates: &[f64],
        room: &Room<'_>,
    ) -> Result<Option<f64>> {
        let mut order: Vec<usize> = (0..self.clips.len()).collect();
        'rates: for &fps in rates {
            let passes = |search: &mut ClipSearch, gauge: &mut Gauge<'_, '_>| {
                search.passes(gauge, frame_count(gauge.planned().clip.duration, fps), room(gauge.clip))
            };
            // The clips go in growing waves, so that a rate which fails costs little.
            let mut done = 0;
            while done < order.len() {
                let wave = done..order.len().min(3 * done + 1);
                if let Some(failed) = self.each(plan, encoding, &order[wave.clone()], passes)?.iter().position(|ok| !ok)
                {
                    // The clip that ruled out this rate goes first, since it usually rules out the next at once.
                    order[..=done + failed].rotate_right(1);
                    continue 'rates;
                }
                done = wave.end;
            }
            return Ok(Some(fps));
        }
        Ok(None)
    }

    /// Does some work for each of some clips. Short clips run side by side, and then each long one has all threads.
    /// Which is which depends on the plan alone, so that the threads do not shape what is found.
    fn each<T: Send>(
        &self,
        plan: &Plan<'_>,
        encoding: &dyn Encoding,
        clips: &[usize],
        work: impl Fn(&mut ClipSearch, &mut Gauge<'_, '_>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let least_long =
            (plan.timeline.frame_count() / LONG_SHARE).max(LEAST_LONG_WORK / plan.model.frame_cost() as u64);
        let is_long = |&place: &usize| u64::from(plan.timeline.clips[clips[place]].clip.frame_count) > least_long;
        let (long, short): (Vec<usize>, Vec<usize>) = (0..clips.len()).partition(is_long);
        let measurer = || GapMeasurer::new(plan, encoding.replay(plan));
        let work_on = |place: usize, mut gauge: Gauge<'_, '_>| {
            let mut search = self.clips[gauge.clip].lock().unwrap_or_else(PoisonError::into_inner);
            Ok((place, work(&mut search, &mut gauge)?))
        };
        let mut found = plan.workers.run("choosing frames", short.len(), measurer, |measurer, job| {
            work_on(short[job], Gauge { clip: clips[short[job]], measurer, shared: None })
        })?;
        for place in long {
            found
                .push(work_on(place, Gauge { clip: clips[place], measurer: &mut measurer(), shared: Some(encoding) })?);
        }
        found.sort_unstable_by_key(|&(place, _)| place);
        Ok(found.into_iter().map(|(_, value)| value).collect())
    }
}

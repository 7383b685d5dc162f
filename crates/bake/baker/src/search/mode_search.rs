//! The search among one mode's formats and frame counts.

use std::sync::Arc;

use vatforge_core::{ErrorKind, Finding, Result};
use vatforge_package::texture::Format;

use super::candidate::{Candidate, Limits, SAFETY};
use super::frame_search::{FrameSearch, Frames, Room};
use crate::clips::Timeline;
use crate::encoding::{self, Encoding, Ready, Tolerance};
use crate::plan::Plan;
use crate::settings::Pace;
use crate::sockets::Sockets;

/// How much of a format's worst rounding is set aside when a clip's frames are chosen. The first leaves the clip as it is,
/// unmeasured. Half is nearly always enough; a clip that misses the limit goes on to the next, and the last gives it the
/// most frames that it may have.
const RESERVES: [f64; 4] = [f64::NEG_INFINITY, 0.5, 1.0, f64::INFINITY];

pub(super) struct ModeSearch<'a> {
    /// The plan at the usual frame rate, after its survey.
    pub plan: Plan<'a>,
    pub encoding: Arc<dyn Encoding>,
    formats: Vec<Format>,
    pub passed_over: Option<(u64, Finding)>,
    frame_search: FrameSearch,
}

impl<'a> ModeSearch<'a> {
    /// Gives a search for each mode that may be used, which is at least one, and the reasons why others may not.
    pub fn all(mut plan: Plan<'a>) -> Result<(Vec<Self>, Vec<Finding>)> {
        let prepared = encoding::prepare(&mut plan)?;
        let search = |Ready { encoding, formats, passed_over }| Self {
            passed_over,
            formats,
            plan: plan.clone(),
            encoding: encoding.into(),
            frame_search: FrameSearch::new(&plan),
        };
        Ok((prepared.modes.into_iter().map(search).collect(), prepared.refusals))
    }

    pub fn formats(&self) -> Vec<Format> {
        self.formats.clone()
    }

    pub fn is_fitted(&self) -> bool {
        self.encoding.fitted().is_some()
    }

    /// The format to use when none meets the limit. More bits do not bring back what the mode has given up.
    pub fn last_resort(&self, limit: f64) -> Format {
        let formats = self.formats();
        let is_enough =
            |format: &&Format| self.encoding.is_lossy() && self.rounding(**format).iter().all(|&bound| bound <= limit);
        formats.iter().find(is_enough).or(formats.last()).copied().unwrap_or(Format::Exr32)
    }

    fn rounding(&self, format: Format) -> Vec<f64> {
        self.encoding.rounding_bounds(&self.plan, format)
    }

    /// Gives nothing when the frames do not fit a texture.
    pub fn gpu_bytes(&self, format: Format, timeline: &Timeline) -> Option<u64> {
        let frames = timeline.frame_count();
        Some(self.encoding.gpu_bytes(&self.plan, format, frames)? + Sockets::gpu_bytes(self.plan.settings, frames))
    }

    /// The first frames that blend to within each clip's `room`, before any rounding.
    pub fn frames(&self, room: &Room<'_>) -> Result<Frames> {
        self.frame_search.frames(&self.plan, &*self.encoding, room)
    }

    /// The frames that blend to within a limit once each clip's reserve for rounding is set aside.
    fn frames_within(&self, format: Format, limit: f64, reserve: impl Fn(usize) -> f64 + Sync) -> Result<Frames> {
        if self.plan.settings.search.pace == Pace::Fixed {
            return self.frames(&|_| f64::INFINITY);
        }
        let rounding = self.rounding(format);
        // A rounding bound is loose, so it may take no more than half of the limit.
        self.frames(&|clip| limit / SAFETY - reserve(clip) * rounding[clip].min(limit / 2.0).max(1e-30))
    }

    /// The frames that [`Self::meeting`] nearly always ends with.
    pub fn likely_frames(&self, format: Format, limit: f64) -> Result<Frames> {
        self.frames_within(format, limit, |_| RESERVES[1])
    }

    /// `timeline` is one that this search gave.
    pub fn candidate(&self, format: Format, timeline: Timeline) -> Result<Candidate<'a>> {
        let (mut plan, is_retimed) = self.plan_with(timeline)?;
        let encoded = self.encoding.encode(&mut plan, format, is_retimed)?;
        Ok(Candidate::new(plan, self.encoding.clone(), encoded))
    }

    /// Gives the plan with these frames, and whether they are others than those that were surveyed.
    pub fn plan_with(&self, timeline: Timeline) -> Result<(Plan<'a>, bool)> {
        let mut plan = self.plan.clone();
        plan.timeline = timeline;
        let is_retimed = plan.timeline.counts() != self.plan.timeline.counts()
            || plan.timeline.frame_count() != self.plan.timeline.frame_count();
        if is_retimed {
            plan.require_affordable()?;
            // Other frames may catch the model at another size, which must not change what loops.
            plan.timeline.clips.iter_mut().for_each(|planned| planned.forced_loop = Some(planned.clip.looping));
        }
        Ok((plan, is_retimed))
    }

    /// Gives nothing when the format is too coarse for the limits. A clip that no frame rate helps is let through.
    pub fn meeting(&self, format: Format, limits: Limits) -> Result<Option<Candidate<'a>>> {
        let search = &self.plan.settings.search;
        // Most bakes need no higher rate, and then the one measure that every bake makes has proved it.
        // That measure does not look at colours.
        let is_hopeful = search.pace == Pace::Raised
            && !search.goes_by_size()
            && !search.is_between_stated
            && !self.plan.model.has_changing_colors();
        let mut reserves = vec![usize::from(!is_hopeful); self.plan.timeline.clips.len()];
        loop {
            let frames = self.frames_within(format, limits.between, |clip| RESERVES[reserves[clip]])?;
            let mut candidate = self.candidate(format, frames.timeline)?;
            if !candidate.meets(limits.stored)? {
                return Ok(None);
            }
            if search.pace == Pace::Fixed {
                return Ok(Some(candidate));
            }
            candidate.measure_between()?;
            let can_improve = |&clip: &usize| !frames.is_hopeless[clip] && reserves[clip] + 1 < RESERVES.len();
            let missed: Vec<usize> = candidate.clips_over(limits.between / SAFETY).filter(can_improve).collect();
            if missed.is_empty() {
                let is_rounding_to_blame = candidate.clips_over(limits.between).next().is_some()
                    && !self.frames(&|_| limits.between)?.is_hopeless.contains(&true);
                return Ok(Some(candidate).filter(|_| !is_rounding_to_blame));
            }
            missed.into_iter().for_each(|clip| reserves[clip] += 1);
        }
    }

    /// Gives a candidate whose stored frames are measured, whatever its errors are. It has fewer frames than the limit asks
    /// for if those do not fit a texture.
    pub fn unchecked(&self, format: Format, limit: f64) -> Result<Candidate<'a>> {
        let mut timeline = self.likely_frames(format, limit)?.timeline;
        if self.gpu_bytes(format, &timeline).is_none() {
            let fitting = self.most_frames(format, u64::MAX, limit, f64::INFINITY)?;
            timeline = fitting.map_or_else(|| self.frames(&|_| f64::INFINITY).map(|fewest| fewest.timeline), Ok)?;
        }
        let mut candidate = self.candidate(format, timeline)?;
        candidate.measure(Tolerance::ANY)?;
        Ok(candidate)
    }
}

/// A way that these options rule out is no reason to end a search.
pub(super) fn unless_unfit<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Options => Ok(None),
        other => other.map(Some),
    }
}

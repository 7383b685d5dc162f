//! The search among one mode's formats and frame counts.

use vatforge_core::{ErrorKind, Finding, Result};
use vatforge_package::texture::Format;

use super::candidate::{Candidate, Limits};
use super::thinning::Thinning;
use crate::clips::Timeline;
use crate::encoding::{self, Encoding, Tolerance};
use crate::plan::Plan;
use crate::sockets::Sockets;

/// How much of a format's worst rounding is set aside when frames are chosen. Half is nearly always enough; a clip
/// that misses the limit with it goes on to the next, and the last leaves it all its frames.
const RESERVES: [f64; 3] = [0.5, 1.0, f64::INFINITY];

pub(super) struct ModeSearch<'a> {
    /// The plan at the full frame rate, after its survey.
    pub plan: Plan<'a>,
    encoding: Box<dyn Encoding>,
    /// There is none when the frame rate is fixed.
    pub thinning: Option<Thinning>,
}

impl<'a> ModeSearch<'a> {
    /// Gives a search for each mode that may be used, which is at least one, and the reasons why others may not.
    pub fn all(mut plan: Plan<'a>) -> Result<(Vec<Self>, Vec<Finding>)> {
        let prepared = encoding::prepare(&mut plan)?;
        let thinning = || plan.settings.search.thins_frames.then(|| Thinning::new(&plan));
        let search = |encoding| Self { plan: plan.clone(), encoding, thinning: thinning() };
        Ok((prepared.encodings.into_iter().map(search).collect(), prepared.refusals))
    }

    pub fn formats(&self) -> Vec<Format> {
        self.plan.settings.formats().into_iter().filter(|&format| self.encoding.takes(&self.plan, format)).collect()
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

    /// The fewest frames that blend to within each clip's `room`, before any rounding.
    pub fn timeline(&self, room: impl Fn(usize) -> f64 + Sync) -> Result<Timeline> {
        let Some(thinning) = &self.thinning else { return Ok(self.plan.timeline.clone()) };
        thinning.timeline(&self.plan, &*self.encoding, room)
    }

    /// The frames that [`Self::meeting`] tries first, and nearly always keeps.
    pub fn first_timeline(&self, format: Format, limit: f64) -> Result<Timeline> {
        let rounding = if self.thinning.is_some() { self.rounding(format) } else { Vec::new() };
        self.timeline(|clip| limit - RESERVES[0] * rounding[clip])
    }

    /// `timeline` is one that [`Self::timeline`] gave.
    pub fn candidate(&self, format: Format, timeline: Timeline) -> Result<Candidate<'a>> {
        let mut plan = self.plan.clone();
        plan.timeline = timeline;
        let is_retimed = plan.timeline.frame_count() != self.plan.timeline.frame_count();
        if is_retimed {
            // Fewer frames may miss the model at its largest, which must not change what loops.
            plan.timeline.clips.iter_mut().for_each(|planned| planned.forced_loop = Some(planned.clip.looping));
        }
        let encoded = self.encoding.encode(&mut plan, format, is_retimed)?;
        Ok(Candidate::new(plan, encoded, &self.plan.timeline))
    }

    /// Gives nothing when the stored frames miss the limits.
    pub fn meeting(&self, format: Format, limits: Limits) -> Result<Option<Candidate<'a>>> {
        let mut candidate = self.candidate(format, self.first_timeline(format, limits.between)?)?;
        if !candidate.meets(limits.stored)? {
            return Ok(None);
        }
        if self.thinning.is_none() {
            return Ok(Some(candidate));
        }
        let (rounding, mut reserves) = (self.rounding(format), vec![0; self.plan.timeline.clips.len()]);
        loop {
            candidate.measure_between()?;
            let missed = candidate.thinned_errors().filter(|&(_, error)| error > limits.between);
            let missed: Vec<usize> =
                missed.map(|(clip, _)| clip).filter(|&clip| reserves[clip] + 1 < RESERVES.len()).collect();
            if missed.is_empty() {
                return Ok(Some(candidate));
            }
            missed.into_iter().for_each(|clip| reserves[clip] += 1);
            let timeline = self.timeline(|clip| limits.between - RESERVES[reserves[clip]] * rounding[clip])?;
            candidate = self.candidate(format, timeline)?;
            if !candidate.meets(limits.stored)? {
                return Ok(None);
            }
        }
    }

    /// Gives a candidate that is measured, whatever its errors are.
    pub fn unchecked(&self, format: Format, limit: f64) -> Result<Candidate<'a>> {
        let mut candidate = self.candidate(format, self.first_timeline(format, limit)?)?;
        candidate.measure(Tolerance::ANY)?;
        if self.thinning.is_some() {
            candidate.measure_between()?;
        }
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

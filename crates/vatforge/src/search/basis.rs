//! One mode at the full frame rate: what all of its formats and frame counts have in common.

use std::sync::Arc;

use vatforge_package::texture::Format;

use super::gauge::Replay;
use super::thinning::Thinning;
use super::{Candidate, Limits};
use crate::bone::{self, BonePlan, Motion, Skeleton};
use crate::plan::{Plan, Survey, Timeline};
use crate::soft::SoftPlan;
use crate::store::Store;
use crate::{Error, ErrorKind, Mode, Normals, Result};

/// How much of a format's worst rounding is set aside when frames are chosen. Half is nearly always enough; a clip
/// that misses the limit with it goes on to the next, and the last leaves it all its frames.
const RESERVES: [f64; 3] = [0.5, 1.0, f64::INFINITY];

pub(super) struct Basis<'a> {
    /// Surveyed.
    pub plan: Plan<'a>,
    pub survey: Survey,
    /// None in soft mode.
    motion: Option<Arc<Motion>>,
    /// None when the frame rate is fixed.
    pub thinning: Option<Thinning>,
}

impl<'a> Basis<'a> {
    /// At least one, bone first. With a choice of modes, also the reason why bone mode is not among them.
    pub fn all(mut plan: Plan<'a>, mode: Mode) -> Result<(Vec<Self>, Option<Error>)> {
        let (skeleton, palettes, refusal) = match (mode != Mode::Soft).then(|| Skeleton::with_palettes(&plan)) {
            None => (None, Vec::new(), None),
            Some(Ok((skeleton, palettes))) => (Some(skeleton), palettes, None),
            Some(Err(error)) if mode == Mode::Auto && error.kind() == ErrorKind::Options => {
                (None, Vec::new(), Some(error))
            }
            Some(Err(error)) => return Err(error),
        };
        let thins = plan.options.thins_frames();
        if skeleton.is_none() && !thins {
            plan.layout(plan.model.point_count())?;
        }
        plan.require_affordable()?;
        let survey = plan.survey(&palettes)?;
        let motion = skeleton.map(|skeleton| Motion::new(&plan, skeleton.into(), palettes, survey.error_limit));
        let motions = motion.transpose()?.map(|motion| Some(motion.into())).into_iter();
        let basis = |motion| Self { plan: plan.clone(), survey, motion, thinning: thins.then(|| Thinning::new(&plan)) };
        Ok((motions.chain((mode != Mode::Bone).then_some(None)).map(basis).collect(), refusal))
    }

    pub fn formats(&self) -> Result<Vec<Format>> {
        self.plan.options.position_formats(if self.motion.is_some() { Mode::Bone } else { Mode::Soft })
    }

    /// The format to use when none meets the limit. More bits do not bring back dropped influences.
    pub fn last_resort(&self, limit: f64) -> Result<Format> {
        let formats = self.formats()?;
        let is_cut = self.motion.as_ref().is_some_and(|motion| motion.skeleton.has_cut_influences());
        let is_enough = |format: &&Format| is_cut && self.rounding(**format).iter().all(|&bound| bound <= limit);
        Ok(*formats.iter().find(is_enough).unwrap_or(&formats[formats.len() - 1]))
    }

    fn rounding(&self, format: Format) -> Vec<f64> {
        match &self.motion {
            Some(motion) => motion.rounding_bounds(&self.plan, format),
            None => SoftPlan::rounding_bounds(&self.plan, format),
        }
    }

    /// Gives nothing when the frames do not fit a texture.
    pub fn gpu_bytes(&self, format: Format, timeline: &Timeline) -> Option<u64> {
        let (plan, frames) = (&self.plan, timeline.frame_count());
        let sockets = crate::motion::socket_bytes(plan.options, frames);
        if let Some(motion) = &self.motion {
            return Some(sockets + BonePlan::gpu_bytes(plan, motion, format, frames)?);
        }
        let layout = plan.options.layout_limits().fit(plan.model.point_count() as u32, frames)?;
        let directions = u64::from(plan.options.normals == Normals::Texture) + u64::from(plan.model.settings.tangents);
        Some(
            sockets
                + layout.texels() * (format.gpu_bytes_per_texel() + directions * Format::Png8.gpu_bytes_per_texel()),
        )
    }

    /// The fewest frames that blend to within each clip's `room`, before any rounding.
    pub fn timeline(&self, room: impl Fn(usize) -> f64 + Sync) -> Result<Timeline> {
        let Some(thinning) = &self.thinning else { return Ok(self.plan.timeline.clone()) };
        let replay = self.motion.as_ref().map_or(Replay::ExactPoints, |motion| Replay::ExactJoints(&motion.skeleton));
        thinning.timeline(&self.plan, replay, room)
    }

    /// The frames that [`Self::meeting`] tries first, and nearly always keeps.
    pub fn first_timeline(&self, format: Format, limit: f64) -> Result<Timeline> {
        let rounding = if self.thinning.is_some() { self.rounding(format) } else { Vec::new() };
        self.timeline(|clip| limit - RESERVES[0] * rounding[clip])
    }

    /// `timeline` is one that [`Self::timeline`] gave.
    pub fn candidate(&self, format: Format, timeline: Timeline) -> Result<Candidate<'a>> {
        let (mut plan, mut motion) = (Plan { timeline, ..self.plan.clone() }, self.motion.clone());
        if plan.timeline.frame_count() != self.plan.timeline.frame_count() {
            // Fewer frames may miss the model at its largest, which must not change what loops.
            plan.timeline.clips.iter_mut().for_each(|planned| planned.forced_loop = Some(planned.clip.looping));
            let palettes = if motion.is_some() { bone::palettes(&plan)? } else { Vec::new() };
            plan.survey(&palettes)?;
            motion = motion.map(|full| full.retimed(&plan, palettes).map(Arc::new)).transpose()?;
        }
        let store = match motion {
            Some(motion) => Store::Bone(BonePlan::new(&mut plan, motion, format)?.into()),
            None => Store::Soft(SoftPlan::new(&mut plan, format)?),
        };
        Ok(Candidate::new(plan, store, self.survey, &self.plan.timeline))
    }

    /// Gives nothing when the stored frames miss the limits.
    pub fn meeting(&self, format: Format, limits: Limits) -> Result<Option<Candidate<'a>>> {
        let mut candidate = self.candidate(format, self.first_timeline(format, limits.between)?)?;
        if !candidate.meets(limits)? {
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
            if !candidate.meets(limits)? {
                return Ok(None);
            }
        }
    }

    /// Measured, whatever its errors are.
    pub fn unchecked(&self, format: Format, limit: f64) -> Result<Candidate<'a>> {
        let mut candidate = self.candidate(format, self.first_timeline(format, limit)?)?;
        candidate.measure(Limits::NONE)?;
        if self.thinning.is_some() {
            candidate.measure_between()?;
        }
        Ok(candidate)
    }
}

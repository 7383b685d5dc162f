//! Says what a candidate does between its frames, and what would cure it.

use vatforge_core::{Finding, Result, Severity};

use super::advice::passing_rate_in;
use super::candidate::{Candidate, SAFETY};
use super::gaps::GapMeasurer;
use crate::clips::{Stretch, frame_count};
use crate::encoding::FrameErrors;
use crate::motion_findings::between_frames;
use crate::plan::Place;
use crate::settings::{DEFAULT_MAX_FPS, Pace};

/// The farthest that any point is from the source at any instant.
#[derive(Debug, Clone)]
pub struct WorstInPlay {
    pub metres: f64,
    pub place: Place,
}

impl Candidate<'_> {
    /// The blends must have been measured. `stored` are the errors on the frames themselves.
    pub fn worst_in_play(&self, stored: FrameErrors) -> Result<WorstInPlay> {
        let timeline = &self.plan.timeline;
        let mut measurer = GapMeasurer::new(&self.plan, self.encoded.replay(&self.plan));
        let between = self.between.iter().enumerate().rev().max_by(|a, b| a.1.metres.total_cmp(&b.1.metres));
        if let Some((clip, miss)) = between.filter(|(_, miss)| miss.metres > stored.worst.position)
            && let Some(stretch) = &miss.stretch
        {
            return Ok(WorstInPlay { metres: miss.metres.into(), place: measurer.place(clip, stretch, miss.time)? });
        }
        let clip =
            timeline.clips.iter().position(|planned| planned.frames().contains(&(stored.frame as usize))).unwrap_or(0);
        let k = stored.frame - timeline.clips[clip].clip.first_frame;
        let time = timeline.clips[clip].timing().time(k);
        let frame = Stretch::on_frame(k, time);
        Ok(WorstInPlay { metres: stored.worst.position.into(), place: measurer.place(clip, &frame, time)? })
    }

    /// Reports the clips whose blending is over the limit. Where the frames themselves are, blending is not to blame.
    pub fn between_finding(&self, worst: &WorstInPlay, stored_error: f64) -> Result<Option<Finding>> {
        let plan = &self.plan;
        let limit = plan.between_limit();
        let clips = &plan.timeline.clips;
        let mut failing: Vec<usize> = self.clips_over(limit).collect();
        if failing.is_empty() || stored_error > limit {
            return Ok(None);
        }
        failing.sort_by(|&a, &b| self.between[b].metres.total_cmp(&self.between[a].metres));
        let search = &plan.settings.search;
        let is_at_most =
            |&clip: &usize| clips[clip].clip.frame_count >= frame_count(clips[clip].clip.duration, plan.max_fps);
        let rate_that_passes = |clips| {
            let room = limit / SAFETY - stored_error.min(limit / 2.0);
            passing_rate_in(self.ensemble.as_ref().unwrap_or(plan), &*self.encoding, clips, plan.max_fps, room)
        };
        let mut cures = Vec::new();
        if search.pace == Pace::Fixed {
            let others = (0..clips.len()).filter(|&clip| f64::from(self.between[clip].metres) <= limit);
            let worst_first = failing.iter().copied().chain(others);
            let rate = rate_that_passes(worst_first.map(|clip| clips[clip].clone()).collect())?;
            cures.extend(rate.map(|fps| format!("bake with --fps {fps}, which passes")));
            if rate.is_some_and(|fps| fps <= DEFAULT_MAX_FPS) {
                cures.push("leave out --fps, so that each clip gets the rate that it needs".into());
            }
        } else if !failing.iter().all(is_at_most) || plan.max_fps < plan.settings.clips.max_fps {
            let cramped = if search.budget.is_some() { "raise --budget" } else { "raise --max-size" };
            cures.push(format!("{cramped} or bake fewer clips, since more frames do not fit"));
        } else {
            let rate = rate_that_passes(failing.iter().map(|&clip| clips[clip].clone()).collect())?;
            cures.push(
                rate.map_or("slow the fastest motion".into(), |fps| format!("bake with --max-fps {fps}, which passes")),
            );
        }
        // The margin covers the search's own, and a coarser format that the wider limit would let in.
        let allowed = (worst.metres * 1.1e6).ceil() / 1e3;
        let is_max_error = search.is_between_stated && search.between_limit == search.max_error;
        let option = if is_max_error { "--max-error " } else { "--limit between-frames=" };
        cures.push(format!("allow it with {option}{allowed}mm"));
        let names: Vec<&str> = failing.iter().map(|&clip| clips[clip].clip.name.as_str()).collect();
        let finding = between_frames(&names, worst.metres, &worst.place, limit, cures.join(", or "));
        Ok(Some(if search.is_between_stated { finding.with_severity(Severity::Error) } else { finding }))
    }
}

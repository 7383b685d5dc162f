//! Finds a frame rate that would cure a clip whose blending cuts corners.

use vatforge_core::Result;

use super::frame_search::FrameSearch;
use super::rates::ladder;
use crate::clips::{PlannedClip, Timeline};
use crate::encoding::{Encoding, plain_encoding};
use crate::plan::Plan;

/// No engine plays faster rates to any purpose.
const HIGHEST_RATE: f64 = 960.0;
/// In the units of `Model::frame_cost`, this keeps advice from taking more than some seconds.
const MOST_WORK: f64 = 1e10;

/// Gives the lowest rate above `failed` at which a soft bake of all these clips blends to within `limit`.
pub fn passing_rate(plan: &Plan<'_>, clips: Vec<PlannedClip>, failed: f64, limit: f64) -> Result<Option<f64>> {
    passing_rate_in(plan, &*plain_encoding(), clips, failed, limit)
}

pub(super) fn passing_rate_in(
    plan: &Plan<'_>,
    encoding: &dyn Encoding,
    clips: Vec<PlannedClip>,
    failed: f64,
    limit: f64,
) -> Result<Option<f64>> {
    let seconds: f64 = clips.iter().map(|planned| planned.clip.duration).sum();
    let most = HIGHEST_RATE.min((MOST_WORK / (seconds * plan.model.frame_cost() as f64)).floor());
    let mut plan = plan.clone();
    plan.timeline = Timeline::of(clips, failed);
    FrameSearch::new(&plan).shared_rate(&plan, encoding, &ladder(failed, most)[1..], &|_| limit)
}

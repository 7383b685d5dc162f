//! What a format does to the positions, found without writing them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use vatforge_core::Result;
use vatforge_deform::{Deformer, Detail};
use vatforge_package::Quantizer;
use vatforge_package::texture::{Format, Rounder};

use crate::clips::PlannedClip;
use crate::encoding::contract::FrameErrors;
use crate::plan::Plan;

/// The worst error on the wanted clips' frames. Gives nothing, and stops early, once that is over `limit`.
pub(super) fn position_error(
    plan: &Plan<'_>,
    format: Format,
    limit: f64,
    is_wanted: impl Fn(&PlannedClip) -> bool,
) -> Result<Option<FrameErrors>> {
    let (model, quantizer) = (&plan.model, Quantizer(plan.model.settings.level));
    let (jobs, missed) = (plan.frame_jobs(is_wanted), AtomicBool::new(false));
    let scratch = || (Deformer::new(model, Detail::Positions), Rounder::new(format, quantizer.0), vec![Vec::new(); 3]);
    let errors = plan.workers.run("choosing a format", jobs.len(), scratch, |(deformer, rounder, channels), job| {
        let (planned, mut worst) = (&plan.timeline.clips[jobs[job].0], FrameErrors::default());
        let range = &planned.clip.range;
        for k in jobs[job].1.clone().take_while(|_| !missed.load(Relaxed)) {
            deformer.set_pose(&planned.frame_pose(model.scene, k))?;
            for points in plan.spans() {
                let (positions, rest) = (deformer.span(points.clone()).positions, model.rest(points).positions);
                quantizer.offsets(positions, rest, plan.settings.textures.is_normalized.then_some(range), channels);
                rounder.round(channels);
                let error = quantizer.position_error(positions, rest, range, channels);
                worst = worst.with(FrameErrors::of_position(error, planned.clip.first_frame + k));
            }
            missed.fetch_or(f64::from(worst.worst.position) > limit, Relaxed);
        }
        Ok(worst)
    })?;
    Ok((!missed.into_inner()).then(|| errors.into_iter().fold(FrameErrors::default(), FrameErrors::with)))
}

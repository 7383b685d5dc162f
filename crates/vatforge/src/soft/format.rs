//! Chooses the first position format that meets the error limit.

use glam::Vec3;
use vatforge_deform::{Deformer, Detail};
use vatforge_package::Quantizer;
use vatforge_package::manifest::{Box3, Clip};
use vatforge_package::texture::{Format, Rounder};

use crate::plan::Plan;
use crate::{Error, Result};

const LARGEST_HALF: f32 = 65504.0;

/// Falls back on the last candidate, which is the most exact.
pub(super) fn choose(plan: &Plan<'_>, limit: f64) -> Result<Format> {
    let candidates = plan.options.position_formats()?;
    let last = candidates[candidates.len() - 1];
    for format in candidates.into_iter().filter(|&format| format != last) {
        if f64::from(measured_error(plan, format, limit)?) <= limit {
            return Ok(format);
        }
    }
    let overflows = |clip: &Clip| farthest(&clip.range).max_element() > LARGEST_HALF;
    if plan.options.no_normalize
        && last == Format::Exr16
        && plan.timeline.clips.iter().any(|planned| overflows(&planned.clip))
    {
        let cause = format!("a vertex moves farther than {LARGEST_HALF} m, which is the most that exr16 holds");
        return Err(Error::options(cause, "use --position-format exr32, or drop --no-normalize"));
    }
    Ok(last)
}

fn farthest(corners: &Box3) -> Vec3 {
    Vec3::from(corners.min).abs().max(Vec3::from(corners.max).abs())
}

/// No texel of the clip can be farther off than this.
fn error_bound(clip: &Clip, format: Format, is_raw: bool) -> f64 {
    // A raw value may be anywhere in its power of two, where a share is at worst in the one below 1.
    let reach = if is_raw { 2.0 * farthest(&clip.range) } else { clip.range.extent().into() };
    let float32 = 4.0 * f32::EPSILON * (farthest(&clip.bounds) + farthest(&clip.range)).length();
    let overflows = is_raw && reach.max_element() > LARGEST_HALF;
    if overflows { f64::INFINITY } else { f64::from(reach.length()) * format.rounding_error() + f64::from(float32) }
}

/// Poses only the clips that could miss the limit, which is usually none.
fn measured_error(plan: &Plan<'_>, format: Format, limit: f64) -> Result<f32> {
    let (model, is_raw) = (&plan.model, plan.options.no_normalize);
    let quantizer = Quantizer(model.settings.level);
    let jobs = plan.frame_jobs(|planned| error_bound(&planned.clip, format, is_raw) > limit);
    let scratch = || (Deformer::new(model, Detail::Positions), Rounder::new(format, quantizer.0), vec![Vec::new(); 3]);
    let errors = plan.workers.run("choosing a format", jobs.len(), scratch, |(deformer, rounder, channels), job| {
        let (planned, mut worst) = (&plan.timeline.clips[jobs[job].0], 0f32);
        let range = (!is_raw).then_some(&planned.clip.range);
        for k in jobs[job].1.clone() {
            deformer.set_pose(&planned.frame_pose(model.scene, k))?;
            for points in plan.spans() {
                let (positions, rest) = (deformer.span(points.clone()).positions, model.rest(points).positions);
                quantizer.offsets(positions, rest, range, channels);
                rounder.round(channels);
                worst = worst.max(quantizer.position_error(positions, rest, range.unwrap_or(&Box3::UNIT), channels));
            }
        }
        Ok(worst)
    })?;
    Ok(errors.into_iter().fold(0.0, f32::max))
}

//! What would cure a clip whose blending cuts corners: a frame rate that is tried on the source, unless the clip jumps.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::Vec3;
use vatforge_bake::{Plan, PlannedClip, frame_count};
use vatforge_core::{Result, excerpt};
use vatforge_deform::{Deformer, Detail};
use vatforge_package::{Kernels, Manifest};

use crate::matching::Matched;
use crate::tally::{Moment, Peak};
use crate::words::length;

const RATES: [f64; 13] = [5.0, 10.0, 15.0, 20.0, 24.0, 30.0, 48.0, 60.0, 90.0, 120.0, 180.0, 240.0, 480.0];
/// Leaves a thousandth of a frame, in which no motion that blending could follow gets far.
const HALVINGS: usize = 10;
const JOB_FRAMES: u32 = 16;
/// In the units of `Model::frame_cost`: advice is not worth more than about a minute.
const MAX_WORK: f64 = 6e10;
const JUMPS_LISTED: usize = 6;

pub(crate) struct Advice {
    /// To end the message with.
    pub jumps: String,
    pub fix: String,
}

/// `failing` has the worst moment of each clip that is over the limit.
pub(crate) fn advise(
    matched: &Matched<'_>,
    manifest: &Manifest,
    failing: &[(&Moment, Peak)],
    limit: f64,
) -> Result<Advice> {
    let reference = matched.reference;
    let (mut jumps, mut fixes, mut troubles) = (Vec::new(), Vec::new(), Vec::new());
    let mut smooth: Vec<Option<&PlannedClip>> = reference.clips.iter().map(Option::as_ref).collect();
    for &(moment, peak) in failing {
        let (clip, Some(planned)) = (&manifest.clips[moment.clip], smooth[moment.clip]) else { continue };
        let times = [moment.k, moment.k + 1].map(|k| clip.frame_time(k));
        let (time, distance) = fastest_instant(&reference.plan, planned, matched.points[peak.vertex] as usize, times)?;
        if distance > limit {
            jumps.push(format!("; clip {} jumps by {} at {time:.3} s", excerpt(&clip.name), length(distance)));
            smooth[moment.clip] = None;
        } else {
            troubles.push((planned, times));
        }
    }
    if let Some(least) = troubles.iter().map(|(_, [from, to])| 1.0 / (to - from)).reduce(f64::min) {
        let clips: Vec<&PlannedClip> =
            smooth.into_iter().flatten().filter(|planned| planned.clip.interpolate).collect();
        fixes.push(match passing_rate(&reference.plan, &clips, &troubles, least, limit)? {
            Some(fps) if !manifest.has_texel_per_point() => format!("try --fps {fps}, at which a soft bake passes"),
            Some(fps) => format!("bake with --fps {fps}, which passes"),
            None => "slow the fastest motion, as no frame rate that was tried passes, or raise the limit".into(),
        });
    }
    if !jumps.is_empty() {
        fixes.push("no frame rate cures a jump, so cut the clip in two there, or give it stepped keys".into());
    }
    jumps.truncate(JUMPS_LISTED);
    Ok(Advice { jumps: jumps.concat(), fix: fixes.join("; ") })
}

/// Follows the half of an interval in which a point moves farther. Gives the time, and how far it moves in that instant.
fn fastest_instant(plan: &Plan<'_>, planned: &PlannedClip, point: usize, times: [f64; 2]) -> Result<(f64, f64)> {
    let mut deformer = Deformer::new(&plan.model, Detail::Positions);
    let mut at = |time: f64| -> Result<(f64, Vec3)> {
        deformer.set_pose(&planned.pose(plan.model.scene, time))?;
        Ok((time, deformer.span(point..point + 1).position(0)))
    };
    let (mut from, mut to) = (at(times[0])?, at(times[1])?);
    for _ in 0..HALVINGS {
        let middle = at(from.0.midpoint(to.0))?;
        *(if from.1.distance(middle.1) > middle.1.distance(to.1) { &mut to } else { &mut from }) = middle;
    }
    Ok((to.0, from.1.distance(to.1).into()))
}

fn passing_rate(
    plan: &Plan<'_>,
    clips: &[&PlannedClip],
    troubles: &[(&PlannedClip, [f64; 2])],
    above: f64,
    limit: f64,
) -> Result<Option<f64>> {
    let seconds: f64 = clips.iter().map(|planned| planned.clip.duration).sum();
    let is_worth_trying =
        |fps: &f64| *fps > 1.05 * above && 2.0 * fps * seconds * plan.model.frame_cost() as f64 <= MAX_WORK;
    for fps in RATES.into_iter().filter(is_worth_trying) {
        // The moments that failed before go first, since they usually rule a rate out at once.
        let whole = clips.iter().map(|&planned| (planned, [0.0, planned.clip.duration]));
        let mut jobs = Vec::new();
        for (planned, [from, to]) in troubles.iter().copied().chain(whole).filter(|one| one.0.clip.duration > 0.0) {
            let intervals = frame_count(planned.clip.duration, fps) - 1;
            let step = planned.clip.duration / f64::from(intervals);
            let (first, end) = ((from / step) as u32, intervals.min((to / step).ceil() as u32));
            jobs.extend((first..end).step_by(JOB_FRAMES as usize).map(|k| (planned, step, k..end.min(k + JOB_FRAMES))));
        }
        let has_failed = AtomicBool::new(false);
        let deformers = || [(); 3].map(|()| Deformer::new(&plan.model, Detail::Positions));
        plan.workers.run("trying a frame rate", jobs.len(), deformers, |deformers, job| {
            let (planned, step, intervals) = jobs[job].clone();
            if !has_failed.load(Relaxed) && !blends_within(plan, deformers, planned, step, intervals, limit)? {
                has_failed.store(true, Relaxed);
            }
            Ok(())
        })?;
        if !has_failed.into_inner() {
            return Ok(Some(fps));
        }
    }
    Ok(None)
}

fn blends_within(
    plan: &Plan<'_>,
    [from, to, halfway]: &mut [Deformer<'_>; 3],
    planned: &PlannedClip,
    step: f64,
    intervals: std::ops::Range<u32>,
    limit: f64,
) -> Result<bool> {
    let (kernels, all) = (Kernels(plan.model.settings.level), 0..plan.model.point_count());
    let pose = |k: f64| planned.pose(plan.model.scene, k * step);
    let (mut from, mut to) = (from, to);
    to.set_pose(&pose(intervals.start.into()))?;
    for k in intervals.map(f64::from) {
        std::mem::swap(&mut from, &mut to);
        to.set_pose(&pose(k + 1.0))?;
        halfway.set_pose(&pose(k + 0.5))?;
        let ends = [from.span(all.clone()).positions, to.span(all.clone()).positions];
        if f64::from(kernels.midpoint_error(ends, halfway.span(all.clone()).positions)) > limit {
            return Ok(false);
        }
    }
    Ok(true)
}

//! Plays a fluid or sprite package frame by frame, and holds it against the rules and the source.

use std::sync::{Mutex, PoisonError};

use glam::Vec3;
use vatforge_bake::settings::Pace;
use vatforge_bake::simulation::{Frames, Misses, SimulationPlan, Tally};
use vatforge_core::{ErrorKind, Finding, InOrder, Result, Rule, describe_length, excerpt};
use vatforge_package::manifest::{Box3, Clip};
use vatforge_package::play::{Player, PointReader, Points};
use vatforge_package::{Manifest, StaticMesh};

use crate::errors::{ClipErrors, Errors};
use crate::examine::Examined;
use crate::images::{add_failure, fault};
use crate::simulation_mesh;
use crate::standards::{Original, Standards};
use crate::tally::Histogram;
use crate::texels::UNIT_SLACK;
use crate::verdicts::{Accuracy, finite};
use crate::words::REBAKE;

/// What one frame shows.
#[derive(Default)]
struct Seen {
    /// How far its vertices are beyond the bounds.
    outside: f32,
    size: f64,
    not_finite: usize,
    not_unit: usize,
    misses: Misses,
    squares: f64,
}

/// What all frames add to.
struct Totals {
    histogram: Histogram,
    /// For each clip, the worst distance of each corner or slot. It is empty unless they are to be drawn.
    by_point: Vec<Vec<f32>>,
}

struct Pass<'a> {
    manifest: &'a Manifest,
    standards: &'a Standards<'a>,
    plan: Option<&'a SimulationPlan<'a>>,
    /// How far a sprite's shape is from its centre at most.
    reach: f32,
    totals: Mutex<Totals>,
}

/// `findings` are those about the files.
pub(crate) fn examine(
    player: &Player<'_>,
    mesh: Option<&StaticMesh>,
    original: Option<&Original<'_>>,
    standards: &Standards<'_>,
    mut findings: Vec<Finding>,
) -> Result<Examined> {
    let manifest = &player.manifest;
    let plan = original.map(|original| plan(original, manifest, standards, &mut findings)).transpose()?.flatten();
    findings.extend(mesh.and_then(|mesh| simulation_mesh::examine(manifest, mesh, plan.as_ref())));
    let clips = if standards.keeps_clip_errors && plan.is_some() { manifest.clips.len() } else { 0 };
    let pass = Pass {
        manifest,
        standards,
        plan: plan.as_ref(),
        reach: mesh.map_or(0.0, |mesh| simulation_mesh::reach(manifest, mesh)),
        totals: Totals { histogram: Histogram::default(), by_point: vec![Vec::new(); clips] }.into(),
    };
    let frames: Vec<(usize, u32)> = manifest
        .clips
        .iter()
        .enumerate()
        .flat_map(|(index, clip)| (0..clip.frame_count).map(move |k| (index, k)))
        .collect();
    let Some(seen) = pass.run(player, &frames, &mut findings)? else {
        return Ok(Examined { findings, ..Examined::default() });
    };
    let size =
        plan.as_ref().map_or_else(|| seen.iter().map(|seen| seen.size).fold(0.0, f64::max), SimulationPlan::size);
    findings.extend(pass.own_faults(&frames, &seen, size));
    let mut examined =
        Examined { accuracy: Accuracy { size: Some(size), ..Accuracy::default() }, findings, ..Examined::default() };
    plan.iter().try_for_each(|plan| pass.judge(plan, &seen, &mut examined))?;
    Ok(examined)
}

/// A source that can no longer be played as it was is a finding.
fn plan<'a>(
    original: &Original<'a>,
    manifest: &Manifest,
    standards: &Standards<'a>,
    findings: &mut Vec<Finding>,
) -> Result<Option<SimulationPlan<'a>>> {
    let cause = match SimulationPlan::of_clips(
        original.scene,
        standards.settings,
        manifest.clips.clone(),
        &standards.workers,
    ) {
        Ok(Some(plan)) if plan.mode() == manifest.mode => return Ok(Some(plan)),
        Ok(_) => format!("it is not a source for {} mode", manifest.mode),
        Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
        Err(error) => error.cause.into(),
    };
    let message = format!("the source can no longer be played as the bake did: {cause}");
    findings.push(Finding::new(Rule::PositionError, 1, message, REBAKE));
    Ok(None)
}

impl Pass<'_> {
    /// Gives nothing when a texture cannot be read, which is a finding.
    fn run(
        &self,
        player: &Player<'_>,
        frames: &[(usize, u32)],
        findings: &mut Vec<Finding>,
    ) -> Result<Option<Vec<Seen>>> {
        let manifest = self.manifest;
        let (reader, wanted) = (InOrder::new(PointReader::new(player)), self.plan.map(Frames::new));
        let seen = self.standards.workers.run("checking", frames.len(), Vec::new, |distances, job| {
            let (index, k) = frames[job];
            let clip = &manifest.clips[index];
            let played = reader.turn(job).take(|reader| {
                let read = reader.as_mut().ok()?.read(manifest, &clip.range, clip.first_frame + k);
                read.map_err(|error| *reader = Err(error)).ok()
            });
            let wanted = wanted.as_ref().map(|frames| frames.get(job)).transpose()?;
            let Some(played) = played else { return Ok(Seen::default()) };
            let mut seen = self.look(clip, &played);
            if let Some((plan, wanted)) = self.plan.zip(wanted) {
                seen.misses = plan.compare(manifest, &wanted, &played, distances);
                seen.squares = self.count(index, &played, distances);
            }
            Ok(seen)
        })?;
        if let Err(error) = reader.into_inner().and_then(PointReader::finish) {
            add_failure(manifest, &manifest.position, &error, findings);
            return Ok(None);
        }
        Ok(Some(seen))
    }

    fn look(&self, clip: &Clip, played: &Points) -> Seen {
        let low = Vec3::from(clip.bounds.min).max(self.manifest.bounds.min.into());
        let high = Vec3::from(clip.bounds.max).min(self.manifest.bounds.max.into());
        let (mut seen, mut own) = (Seen::default(), Box3::EMPTY);
        for (point, &position) in played.positions.iter().chain(&played.ends).enumerate() {
            let radius = self.reach * played.scales.get(point).copied().unwrap_or(0.0).abs();
            if !(position + radius).is_finite() {
                seen.not_finite += 1;
                continue;
            }
            let rounding = (position.abs() + radius) * 4.0 * f32::EPSILON;
            seen.outside = seen.outside.max(((low - position).max(position - high) + radius - rounding).max_element());
            if point < played.positions.len() && played.scales.get(point) != Some(&0.0) {
                own = own.union(Box3 { min: (position - radius).into(), max: (position + radius).into() });
            }
        }
        seen.size = if own == Box3::EMPTY { 0.0 } else { own.diagonal() };
        seen.not_unit =
            played.normals.iter().filter(|normal| (normal.length_squared() - 1.0).abs() > UNIT_SLACK).count();
        seen
    }

    /// Adds the distances of what is drawn to the totals, and gives the sum of their squares.
    fn count(&self, clip: usize, played: &Points, distances: &[f32]) -> f64 {
        let drawn = distances.iter().enumerate().filter(|&(point, _)| played.scales.get(point) != Some(&0.0));
        let squares: Vec<f32> = drawn.map(|(_, distance)| (distance * distance).min(f32::INFINITY)).collect();
        let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        totals.histogram.count(&squares);
        if let Some(worst) = totals.by_point.get_mut(clip).filter(|_| !distances.is_empty()) {
            worst.resize(self.manifest.layout.points as usize, 0.0);
            let slots = 0..played.scales.len() as u32;
            let points = played.corners.iter().copied().chain(slots);
            worst.iter_mut().zip(points).for_each(|(worst, point)| *worst = worst.max(distances[point as usize]));
        }
        squares.into_iter().map(f64::from).sum()
    }

    /// What can be told without the source.
    fn own_faults(&self, frames: &[(usize, u32)], seen: &[Seen], size: f64) -> Vec<Finding> {
        let manifest = self.manifest;
        let not_finite: usize = seen.iter().map(|seen| seen.not_finite).sum();
        let not_unit: usize = seen.iter().map(|seen| seen.not_unit).sum();
        let mut found = Vec::new();
        if not_finite > 0 {
            found.push(fault(&manifest.position.files[0], not_finite, "it has values that are not finite"));
        }
        if let Some(texture) = manifest.normal_texture().filter(|_| not_unit > 0) {
            let cause = "it has texels that are not unit vectors, as after a colour conversion or a blur";
            found.push(fault(&texture.files[0], not_unit, cause));
        }
        let limit = self.standards.limits.bounds.map_or(0.0, |limit| limit.metres(size));
        let over = || frames.iter().zip(seen).filter(|(_, seen)| f64::from(seen.outside) > limit);
        if let Some((&(index, k), worst)) = over().max_by(|a, b| a.1.outside.total_cmp(&b.1.outside)) {
            let (clip, count) = (&manifest.clips[index], over().count());
            let message = format!(
                "the bounds leave out vertices on {count} frames, by up to {} in clip {} at {:.3} s, so an engine may cull \
                 the model while it is in view",
                describe_length(worst.outside.into()),
                excerpt(&clip.name),
                clip.frame_time(k)
            );
            found.push(Finding::new(Rule::Bounds, count, message, REBAKE));
        }
        found
    }

    fn judge(&self, plan: &SimulationPlan<'_>, seen: &[Seen], examined: &mut Examined) -> Result<()> {
        let Standards { limits, settings, .. } = self.standards;
        let (search, size) = (&settings.search, plan.size());
        let tally = Tally::new(plan, self.manifest, seen.iter().map(|seen| seen.misses).collect())?;
        let limit = limits.position_error.unwrap_or(search.max_error).metres(size);
        let max_error = limits.position_error.filter(|_| limits.is_max_error && search.pace != Pace::Fixed);
        let between_limit = limits.between_frames.or(max_error).unwrap_or(search.between_limit).metres(size);
        let is_damaged =
            examined.findings.iter().any(|one| matches!(one.rule, Rule::Stale | Rule::IndexUv | Rule::Texture));
        let fix = if is_damaged {
            REBAKE
        } else {
            "bake again with --position-format auto and no higher --max-error, or raise the limit"
        };
        examined.findings.extend(tally.on_frames(
            plan,
            limit,
            limits.normal_error.unwrap_or(search.normal_limit()),
            fix,
        ));
        examined.findings.extend(tally.between_frames(between_limit, search.is_between_stated || max_error.is_some()));
        let mut clips = self.manifest.clips.iter().zip(&plan.clips);
        if let Some((clip, _)) = clips.find(|(own, planned)| own.interpolate != planned.interpolate) {
            let message = format!("clip {} is not blended between its frames as its source needs", excerpt(&clip.name));
            examined.findings.push(Finding::new(Rule::BetweenFrames, 1, message, REBAKE));
        }
        let totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        let worst = f64::from(tally.position.value);
        examined.accuracy = Accuracy {
            size: Some(size),
            error_limit: Some(limit),
            error_limit_between_frames: Some(between_limit),
            max_error: finite(worst),
            p99_error: finite(totals.histogram.quantile(0.99).min(worst)),
            rms_error: finite(
                (seen.iter().map(|seen| seen.squares).sum::<f64>() / totals.histogram.total() as f64).sqrt(),
            ),
            max_error_between_frames: finite(tally.in_play.metres),
            max_normal_degrees: tally.normal_degrees.map(f64::from),
            max_tangent_degrees: None,
            worst: Some(plan.place(tally.position.frame, 0.0)),
            worst_between_frames: Some(tally.in_play.place.clone()),
        };
        let mut first = 0;
        let of_clip = |(clip, points): (&Clip, &Vec<f32>)| {
            let own = first..first + clip.frame_count as usize;
            first = own.end;
            let mut points = points.clone();
            points.resize(self.manifest.layout.points as usize, 0.0);
            ClipErrors {
                on_frames: Errors {
                    worst: seen[own.clone()].iter().map(|seen| seen.misses.position).collect(),
                    points: points.clone(),
                },
                between_frames: Errors { worst: tally.by_frame[own.start..own.end - 1].to_vec(), points },
            }
        };
        examined.clip_errors = self
            .standards
            .keeps_clip_errors
            .then(|| self.manifest.clips.iter().zip(&totals.by_point).map(of_clip).collect());
        Ok(())
    }
}

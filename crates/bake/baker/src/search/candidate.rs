//! One way to bake, and what has been measured of it.

use serde_json::{Map, Value};
use vatforge_core::names::list;
use vatforge_core::{Finding, Result, Rule, excerpt};
use vatforge_deform::Deviation;
use vatforge_package::Manifest;
use vatforge_package::manifest::{self, Box3, Clip, Levels, Source};

use super::gaps::GapMeasurer;
use super::trade_off::TradeOff;
use crate::clips::Timeline;
use crate::encoding::{Encoded, Storage, Tolerance};
use crate::plan::{Plan, farthest};
use crate::sockets::Sockets;

/// With a budget and no stated error, blending is worth a word when it misses by this share of the model's size.
pub(super) const VISIBLE_SHARE: f64 = 0.01;

#[derive(Debug, Clone, Copy)]
pub(super) struct Limits {
    pub stored: Tolerance,
    /// In metres, between the frames of a clip that has fewer than it could.
    pub between: f64,
}

impl Limits {
    pub const NONE: Self = Self { stored: Tolerance::ANY, between: f64::INFINITY };
}

/// What a manifest holds besides the frames and their textures.
#[derive(Default)]
pub(crate) struct Additions {
    pub sockets: Sockets,
    pub levels: Levels,
    pub sources: Vec<Source>,
    pub settings: Map<String, Value>,
    /// The worst error on the stored frames, by which the bounds must grow.
    pub position_error: f32,
}

pub(crate) struct Candidate<'a> {
    pub plan: Plan<'a>,
    pub encoded: Box<dyn Encoded>,
    /// The worst on the stored frames. A soft bake may leave this until it is written, and its angles always.
    pub stored: Option<Deviation>,
    /// The worst between frames, by clip. Empty unless it was measured.
    between: Vec<f32>,
    /// Each clip's frame count at the full rate.
    full_counts: Vec<u32>,
    /// What the search has to say.
    pub(super) findings: Vec<Finding>,
    /// The nearest ways on each side of limits that nothing meets.
    pub nearest: Vec<TradeOff>,
}

impl<'a> Candidate<'a> {
    pub(super) fn new(plan: Plan<'a>, encoded: Box<dyn Encoded>, full: &Timeline) -> Self {
        let full_counts = full.clips.iter().map(|planned| planned.clip.frame_count).collect();
        Self {
            plan,
            encoded,
            stored: None,
            between: Vec::new(),
            full_counts,
            findings: Vec::new(),
            nearest: Vec::new(),
        }
    }

    /// Whether the stored frames meet the limits, found with the least work.
    pub(super) fn meets(&mut self, tolerance: Tolerance) -> Result<bool> {
        self.encoded.passes_quickly(&self.plan, tolerance)?.map_or_else(|| self.measure(tolerance), Ok)
    }

    /// Fills in [`Self::stored`], unless it is over the tolerance.
    pub(super) fn measure(&mut self, tolerance: Tolerance) -> Result<bool> {
        self.stored = self.encoded.measure(&self.plan, tolerance)?;
        Ok(self.stored.is_some())
    }

    /// Whether it has been measured, and is within the limits.
    pub(super) fn is_within(&self, limits: Limits) -> bool {
        self.stored.is_some_and(|worst| limits.stored.allows(worst, self.encoded.has_excused_normals()))
            && self.thinned_errors().all(|(_, error)| error <= limits.between)
    }

    pub(super) fn stored_error(&self) -> f64 {
        self.stored.map_or(f64::INFINITY, |worst| worst.position.into())
    }

    /// Replays the rounded frames against the source, at the moments that the search for frames looks at.
    pub(super) fn measure_between(&mut self) -> Result<()> {
        let plan = &self.plan;
        let jobs = plan.frame_jobs(|_| true);
        let errors = plan.workers.run(
            "measuring blends",
            jobs.len(),
            || GapMeasurer::new(plan, self.encoded.replay(plan)),
            |measurer, job| {
                let (clip, frames) = &jobs[job];
                let planned = &plan.timeline.clips[*clip];
                let mut gaps = frames.start..frames.end.min(planned.clip.frame_count - 1);
                gaps.try_fold(0f32, |worst, k| {
                    Ok(worst.max(measurer.gap(*clip, planned, k, self.full_counts[*clip])?))
                })
            },
        )?;
        self.between = vec![0.0; plan.timeline.clips.len()];
        jobs.iter().zip(errors).for_each(|(job, error)| self.between[job.0] = self.between[job.0].max(error));
        Ok(())
    }

    /// Each clip that has fewer frames than it could, with its error between them.
    pub(super) fn thinned_errors(&self) -> impl Iterator<Item = (usize, f64)> {
        let errors = self.between.iter().map(|&error| f64::from(error)).enumerate();
        errors.filter(|&(clip, _)| self.plan.timeline.clips[clip].clip.frame_count < self.full_counts[clip])
    }

    pub fn between_error(&self) -> Option<f64> {
        self.between.iter().copied().reduce(f32::max).map(f64::from)
    }

    pub fn all_findings(&self) -> Vec<Finding> {
        let mut findings = self.findings.clone();
        findings.extend(self.encoded.findings(self.stored.unwrap_or_default()));
        findings.extend(self.between_finding());
        findings
    }

    /// For the clips that a search for frames left over the limit.
    fn between_finding(&self) -> Option<Finding> {
        let plan = &self.plan;
        let limit =
            if plan.settings.search.limits_blending() { plan.error_limit() } else { VISIBLE_SHARE * plan.size() };
        let mut missed: Vec<_> = self.between.iter().zip(&self.plan.timeline.clips).collect();
        missed.retain(|(error, _)| f64::from(**error) > limit);
        missed.sort_by(|a, b| b.0.total_cmp(a.0));
        let names: Vec<&str> = missed.iter().map(|(_, planned)| planned.clip.name.as_str()).collect();
        let worst = missed.first()?.0;
        let rate = plan.settings.clips.fps;
        let (frames, fix) = if self.thinned_errors().any(|(_, error)| error > limit) {
            ("with the frames that it has".into(), "raise --budget, or allow it with --max-error")
        } else {
            (
                format!("even at {rate} fps"),
                "raise --max-fps, or allow it with --max-error; no rate helps a clip that jumps",
            )
        };
        let message = format!(
            "blending misses the limit of {:.3} mm {frames} in {}; {} is the worst, {:.3} mm from the source",
            limit * 1e3,
            list(&names),
            excerpt(names[0]),
            worst * 1e3
        );
        Some(Finding::new(Rule::BetweenFrames, missed.len(), message, fix))
    }

    /// Builds the whole manifest, but for the hashes of the files.
    pub fn manifest(&self, name: &str, additions: Additions) -> Manifest {
        let plan = &self.plan;
        let Storage { mode, layout, position, normal, tangent, color, bones } = self.encoded.storage(plan, name);
        let clips = plan.timeline.clips.iter().map(|planned| planned.to_manifest());
        let clips: Vec<Clip> = clips.map(|clip| with_safe_bounds(clip, additions.position_error)).collect();
        let features = [
            (manifest::PACKED_NORMALS, normal == Some(manifest::Normals::PositionAlpha)),
            (manifest::COLOR, color.is_some()),
        ];
        let mesh = &plan.settings.mesh;
        Manifest {
            format: manifest::FORMAT.into(),
            version: manifest::VERSION,
            requires: features.into_iter().filter(|(_, is_used)| *is_used).map(|(name, _)| name.into()).collect(),
            mode,
            fps: plan.timeline.fps,
            frame_count: plan.timeline.frame_count() as u32,
            mesh: manifest::Mesh { file: format!("{name}_mesh.{}", mesh.format), index_uv: mesh.index_uv },
            layout,
            bounds: clips.iter().fold(Box3::EMPTY, |all, clip| all.union(clip.bounds)),
            position,
            normal,
            tangent,
            color,
            bones,
            clips,
            sockets: additions.sockets.list,
            socket_texture: additions.sockets.texture,
            levels: additions.levels,
            sources: additions.sources,
            hashes: Default::default(),
            settings: additions.settings,
        }
    }

    /// Describes a candidate that has been measured.
    pub(super) fn trade_off(&self) -> TradeOff {
        let manifest = self.manifest("", Additions::default());
        TradeOff {
            mode: manifest.mode.into(),
            format: manifest.position.format.to_string(),
            frames: manifest.frame_count.into(),
            gpu_bytes: manifest.gpu_bytes() + Sockets::gpu_bytes(self.plan.settings, manifest.frame_count.into()),
            fetches_per_vertex: manifest.fetches_per_vertex(),
            max_error: self.stored_error(),
            max_error_between_frames: self.between_error(),
        }
    }
}

/// Makes the bounds hold every decoded position, also where a GPU rounds differently.
fn with_safe_bounds(clip: Clip, error: f32) -> Clip {
    let reach = farthest(&clip.bounds).max_element() + farthest(&clip.range).max_element();
    Clip { bounds: clip.bounds.grown(error + 4.0 * f32::EPSILON * reach), ..clip }
}

//! One way to bake, and what has been measured of it.

use vatforge_core::{Rule, excerpt};
use vatforge_deform::Deviation;
use vatforge_package::Manifest;
use vatforge_package::manifest::{self, Box3, Clip};

use super::gauge::{Gauge, Replay};
use crate::plan::{Plan, Survey, Timeline};
use crate::store::{Store, Textures};
use crate::{Finding, Result, TradeOff, motion};
use vatforge_core::names::list;

/// With a budget and no stated error, blending is worth a word when it misses by this share of the model's size.
pub(super) const VISIBLE_SHARE: f64 = 0.01;

#[derive(Debug, Clone, Copy)]
pub(super) struct Limits {
    /// In metres, on the stored frames.
    pub stored: f64,
    /// In metres, between the frames of a clip that has fewer than it could.
    pub between: f64,
    pub normal_degrees: f32,
}

impl Limits {
    pub const NONE: Self = Self { stored: f64::INFINITY, between: f64::INFINITY, normal_degrees: f32::INFINITY };
}

#[derive(Debug)]
pub(crate) struct Candidate<'a> {
    pub plan: Plan<'a>,
    pub store: Store,
    /// At the full frame rate.
    pub survey: Survey,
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
    pub(super) fn new(plan: Plan<'a>, store: Store, survey: Survey, full: &Timeline) -> Self {
        let full_counts = full.clips.iter().map(|planned| planned.clip.frame_count).collect();
        let (between, findings, nearest) = Default::default();
        Self { plan, store, survey, stored: None, between, full_counts, findings, nearest }
    }

    /// Whether the stored frames meet the limits, found with the least work.
    pub(super) fn meets(&mut self, limits: Limits) -> Result<bool> {
        match &self.store {
            Store::Soft(soft) => soft.meets(&self.plan, limits.stored),
            Store::Bone(_) => self.measure(limits),
        }
    }

    /// Fills in [`Self::stored`], unless it is over the limits.
    pub(super) fn measure(&mut self, limits: Limits) -> Result<bool> {
        self.stored = match &self.store {
            Store::Soft(soft) => soft
                .position_error(&self.plan, limits.stored)?
                .map(|position| Deviation { position, ..Deviation::default() }),
            Store::Bone(bone) => bone.measure(&self.plan, |worst| self.is_within(worst, limits))?,
        };
        Ok(self.stored.is_some())
    }

    pub(super) fn is_within(&self, worst: Deviation, limits: Limits) -> bool {
        let is_waived = matches!(&self.store, Store::Bone(bone) if bone.motion.skeleton.skins_face_normals);
        f64::from(worst.position) <= limits.stored && (is_waived || worst.normal_degrees <= limits.normal_degrees)
    }

    pub(super) fn stored_error(&self) -> f64 {
        self.stored.map_or(f64::INFINITY, |worst| worst.position.into())
    }

    /// Replays the rounded frames against the source, at the moments that the search for frames looks at.
    pub(super) fn measure_between(&mut self) -> Result<()> {
        let (plan, replay) = (&self.plan, Replay::Stored(&self.store));
        let jobs = plan.frame_jobs(|_| true);
        let errors = plan.workers.run(
            "measuring blends",
            jobs.len(),
            || Gauge::new(plan, replay),
            |gauge, job| {
                let (clip, frames) = &jobs[job];
                let planned = &plan.timeline.clips[*clip];
                let mut gaps = frames.start..frames.end.min(planned.clip.frame_count - 1);
                gaps.try_fold(0f32, |worst, k| Ok(worst.max(gauge.gap(*clip, planned, k, self.full_counts[*clip])?)))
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
        if let Store::Bone(bone) = &self.store {
            findings.extend(bone.findings(self.stored.unwrap_or_default()));
        }
        findings.extend(self.between_finding());
        findings
    }

    /// For the clips that a search for frames left over the limit.
    fn between_finding(&self) -> Option<Finding> {
        let options = self.plan.options;
        let limit = if options.limits_blending() { self.survey.error_limit } else { VISIBLE_SHARE * self.survey.size };
        let mut missed: Vec<_> = self.between.iter().zip(&self.plan.timeline.clips).collect();
        missed.retain(|(error, _)| f64::from(**error) > limit);
        missed.sort_by(|a, b| b.0.total_cmp(a.0));
        let names: Vec<&str> = missed.iter().map(|(_, planned)| planned.clip.name.as_str()).collect();
        let (rate, worst) = (options.frame_rate(), missed.first()?.0);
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

    /// Without sources or hashes, and with bounds that do not yet allow for rounding.
    pub fn manifest(&self, name: &str) -> Manifest {
        let (plan, options) = (&self.plan, self.plan.options);
        let Textures { mode, layout, position, normal, tangent, bones } = self.store.textures(plan, name);
        let clips: Vec<Clip> = plan.timeline.clips.iter().map(|planned| planned.to_manifest()).collect();
        let is_packed = normal == Some(manifest::Normals::PositionAlpha);
        Manifest {
            format: manifest::FORMAT.into(),
            version: manifest::VERSION,
            requires: is_packed.then(|| manifest::PACKED_NORMALS.into()).into_iter().collect(),
            mode,
            fps: plan.timeline.fps,
            frame_count: plan.timeline.frame_count() as u32,
            mesh: manifest::Mesh { file: options.mesh_file(&format!("{name}_mesh")), index_uv: options.index_uv },
            layout,
            bounds: clips.iter().fold(Box3::EMPTY, |all, clip| all.union(clip.bounds)),
            position,
            normal,
            tangent,
            color: None,
            bones,
            clips,
            sockets: Vec::new(),
            socket_texture: None,
            levels: Default::default(),
            sources: Vec::new(),
            hashes: Default::default(),
            settings: options.to_settings(self.survey.error_limit),
        }
    }

    /// Of a candidate that has been measured.
    pub(super) fn trade_off(&self) -> TradeOff {
        let manifest = self.manifest("");
        TradeOff {
            mode: manifest.mode.into(),
            format: manifest.position.format.to_string(),
            frames: manifest.frame_count.into(),
            gpu_bytes: manifest.gpu_bytes() + motion::socket_bytes(self.plan.options, manifest.frame_count.into()),
            fetches_per_vertex: manifest.fetches_per_vertex(),
            max_error: self.stored_error(),
            max_error_between_frames: self.between_error(),
        }
    }
}

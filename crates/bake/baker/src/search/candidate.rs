//! One way to bake, and what has been measured of it.

use std::sync::Arc;

use serde_json::{Map, Value};
use vatforge_core::{Finding, Result};
use vatforge_package::Manifest;
use vatforge_package::manifest::{self, Box3, Clip, Levels, Source};

use super::gaps::{GapMeasurer, Miss};
use super::trade_off::TradeOff;
use crate::encoding::{Encoded, Encoding, FrameErrors, Replay, Storage, Tolerance};
use crate::plan::{Plan, farthest};
use crate::sockets::Sockets;

/// A search stays this many times inside the limit between frames, because the worst instant is found to within 2%.
pub(super) const SAFETY: f64 = 1.025;
/// Gaps in one job. A job learns its worst error as it goes, and then poses fewer and fewer points.
const JOB_GAPS: u32 = 16;
/// Jobs run in waves. The first has this many, and each later one ends this many times as far along.
const FIRST_WAVE: usize = 2;
const WAVE_GROWTH: usize = 2;

#[derive(Debug, Clone, Copy)]
pub(super) struct Limits {
    pub stored: Tolerance,
    /// The error between frames that the choice of frames must hold, in metres.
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
    pub(super) encoding: Arc<dyn Encoding>,
    /// For a member of a cast, the plan of the whole cast, which is the one that `encoding` was made ready for.
    pub(super) ensemble: Option<Plan<'a>>,
    pub encoded: Box<dyn Encoded>,
    /// The worst on the stored frames. A soft bake may leave this until it is written, and its angles always.
    pub stored: Option<FrameErrors>,
    /// The worst moment between frames, by clip. It is empty until that has been measured.
    pub(super) between: Vec<Miss>,
    /// What the search has to say.
    pub findings: Vec<Finding>,
    /// The nearest ways on each side of limits that nothing meets.
    pub nearest: Vec<TradeOff>,
}

impl<'a> Candidate<'a> {
    pub(super) fn new(plan: Plan<'a>, encoding: Arc<dyn Encoding>, encoded: Box<dyn Encoded>) -> Self {
        Self {
            plan,
            encoding,
            ensemble: None,
            encoded,
            stored: None,
            between: Vec::new(),
            findings: Vec::new(),
            nearest: Vec::new(),
        }
    }

    /// One member of the cast that this is the whole of, with its stored frames measured.
    pub fn member(&self, plan: Plan<'a>, encoded: Box<dyn Encoded>) -> Result<Self> {
        let mut member = Self { ensemble: Some(self.plan.clone()), ..Self::new(plan, self.encoding.clone(), encoded) };
        member.measure(Tolerance::ANY)?;
        Ok(member)
    }

    /// Whether the stored frames meet the limits, found with the least work.
    pub(super) fn meets(&mut self, tolerance: Tolerance) -> Result<bool> {
        self.encoded.passes_quickly(&self.plan, tolerance)?.map_or_else(|| self.measure(tolerance), Ok)
    }

    /// Fills in [`Self::stored`], unless it is over the tolerance.
    pub fn measure(&mut self, tolerance: Tolerance) -> Result<bool> {
        self.stored = self.encoded.measure(&self.plan, tolerance)?;
        Ok(self.stored.is_some())
    }

    /// Whether it has been measured, and is within the limits.
    pub(super) fn is_within(&self, limits: Limits) -> bool {
        self.stored.is_some_and(|stored| limits.stored.allows(stored.worst, self.encoded.has_excused_normals()))
            && self.clips_over(limits.between).next().is_none()
    }

    pub(super) fn stored_error(&self) -> f64 {
        self.stored.map_or(f64::INFINITY, |stored| stored.worst.position.into())
    }

    /// Replays the rounded frames against the source, unless that has been done.
    pub fn measure_between(&mut self) -> Result<()> {
        if self.between.is_empty() {
            self.between = blend_misses(&self.plan, &|| self.encoded.replay(&self.plan))?;
        }
        Ok(())
    }

    /// The clips whose blending has been measured, and is over a limit.
    pub(super) fn clips_over(&self, limit: f64) -> impl Iterator<Item = usize> {
        (0..self.between.len()).filter(move |&clip| f64::from(self.between[clip].metres) > limit)
    }

    /// The worst error at any instant, once the stored frames and the blends have both been measured.
    pub(super) fn error_in_play(&self) -> f64 {
        self.between.iter().map(|miss| f64::from(miss.metres)).fold(self.stored_error(), f64::max)
    }

    /// Builds the whole manifest, but for the hashes of the files.
    pub fn manifest(&self, name: &str, additions: Additions) -> Manifest {
        let plan = &self.plan;
        let Storage {
            mode,
            layout,
            position,
            normal,
            tangent,
            color,
            attributes,
            bones,
            basis,
            still_points,
            has_paired_directions,
        } = self.encoded.storage(plan, name);
        let clips = plan.timeline.clips.iter().map(|planned| planned.to_manifest());
        let clips: Vec<Clip> = clips.map(|clip| with_safe_bounds(clip, additions.position_error)).collect();
        let features = [
            (manifest::PACKED_NORMALS, normal == Some(manifest::Normals::PositionAlpha)),
            (manifest::PAIRED_DIRECTIONS, has_paired_directions),
            (manifest::COLOR, color.is_some()),
            (manifest::JUMPS, clips.iter().any(|clip| !clip.jumps.is_empty())),
        ];
        let mesh = &plan.settings.mesh;
        Manifest {
            requires: features.into_iter().filter(|(_, is_used)| *is_used).map(|(name, _)| name.into()).collect(),
            fps: plan.timeline.fps,
            frame_count: plan.timeline.frame_count() as u32,
            bounds: clips.iter().fold(Box3::EMPTY, |all, clip| all.union(clip.bounds)),
            normal,
            tangent,
            color,
            bones,
            basis,
            still_points,
            attributes,
            clips,
            sockets: additions.sockets.list,
            socket_texture: additions.sockets.texture,
            levels: additions.levels,
            sources: additions.sources,
            settings: additions.settings,
            ..Manifest::new(
                mode,
                manifest::Mesh { file: format!("{name}_mesh.{}", mesh.format), index_uv: mesh.index_uv },
                layout,
                position,
            )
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
            max_error_between_frames: (!self.between.is_empty()).then(|| self.error_in_play()),
        }
    }
}

/// The worst moment between frames, by clip. It is exact only for the worst clip and for those near the limit or over it.
pub(super) fn blend_misses<'p>(
    plan: &'p Plan<'p>,
    replay: &(dyn Fn() -> Box<dyn Replay + 'p> + Sync),
) -> Result<Vec<Miss>> {
    let gaps = |clip: usize| 0..plan.timeline.clips[clip].clip.frame_count - 1;
    let firsts = |clip: usize| gaps(clip).step_by(JOB_GAPS as usize).map(move |first| (clip, first));
    let mut jobs: Vec<(usize, u32)> = (0..plan.timeline.clips.len()).flat_map(firsts).collect();
    // Taking the start of every clip first finds a fast clip early.
    jobs.sort_by_key(|&(_, first)| first);
    let measurer = || GapMeasurer::new(plan, replay());
    let mut between = vec![Miss::default(); plan.timeline.clips.len()];
    let mut done = 0;
    while done < jobs.len() {
        // Each wave starts from what the earlier ones found, in an order that does not depend on the threads.
        let wave = &jobs[done..jobs.len().min(FIRST_WAVE + WAVE_GROWTH * done)];
        let worst_so_far = between.iter().map(|miss| miss.metres).fold(0.0, f32::max);
        let known = worst_so_far.min((plan.between_limit() / SAFETY) as f32 * (1.0 - f32::EPSILON));
        let misses = plan.workers.run("measuring blends", wave.len(), measurer, |measurer, job| {
            let (clip, first) = wave[job];
            let mut worst = Miss { metres: known, ..Miss::default() };
            for k in first..gaps(clip).end.min(first + JOB_GAPS) {
                measurer.gap(clip, &plan.timeline.clips[clip], k, &mut worst, f32::INFINITY)?;
            }
            Ok(worst)
        })?;
        for (&(clip, _), miss) in wave.iter().zip(misses) {
            if miss.stretch.is_some() && miss.metres > between[clip].metres {
                between[clip] = miss;
            }
        }
        done += wave.len();
    }
    Ok(between)
}

/// Makes the bounds hold every decoded position, also where a GPU rounds differently.
fn with_safe_bounds(clip: Clip, error: f32) -> Clip {
    let reach = farthest(&clip.bounds).max_element() + farthest(&clip.range).max_element();
    Clip { bounds: clip.bounds.grown(error + 4.0 * f32::EPSILON * reach), ..clip }
}

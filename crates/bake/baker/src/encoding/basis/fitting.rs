//! Puts the moving points into clusters, and fits each one.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use glam::Vec3;
use vatforge_basis::{Cluster, Fit, MOMENTS, Traits, fit_directions, fit_offsets};
use vatforge_core::Result;
use vatforge_deform::{Deformer, Detail, Gathered, Span};
use vatforge_package::SAFE_SIDE;
use vatforge_package::basis::FIELDS;

use crate::plan::{Plan, Stillness};

/// A larger cluster shares its weights among more points, but needs more vectors. The sum is least at about this many
/// points for each frame.
const POINTS_PER_FRAME: f64 = 0.6;
const LEAST_POINTS: usize = 48;
/// Each cluster takes a row of the layout, and more when it is split. This leaves room for that.
const MOST_CLUSTERS: usize = 400;
/// Points times frames in one cluster, and in all those that are posed at once. Each takes up to 36 bytes.
const CLUSTER_SAMPLES: usize = 1 << 20;
const BATCH_SAMPLES: usize = 1 << 22;
/// When there are bytes to beat, this many clusters are tried first. The others are not, if those suggest that they would
/// take [`HOPELESS`] times too many.
const PROBES: usize = 6;
const HOPELESS: f64 = 1.3;
const TEXEL_BYTES: usize = 16;

#[derive(Debug, Clone, Copy)]
pub(super) struct Goal {
    pub metres: f32,
    pub degrees: f32,
    /// For a point's position, normal and tangent together.
    pub most_groups: usize,
    pub most_bytes: u64,
}

pub(super) struct FittedCluster {
    /// In rising order.
    pub points: Vec<u32>,
    /// Of the positions, the normals and the tangents.
    pub fits: [Fit; 3],
}

struct Fitter<'p, 'a> {
    plan: &'p Plan<'a>,
    goal: Goal,
    /// The points that move. Clusters are lists of places in this.
    moving: Vec<u32>,
    traits: Traits,
    /// The bytes of the clusters that are done. Whether it passes the goal does not depend on their order.
    spent: AtomicU64,
    /// Some cluster cannot be fitted, so the others need not be.
    has_failed: AtomicBool,
}

/// Gives nothing if the goal is out of reach.
pub(super) fn fit(plan: &Plan<'_>, stillness: &Stillness, goal: Goal) -> Result<Option<Vec<FittedCluster>>> {
    let moving: Vec<u32> =
        (0..).zip(&stillness.is_still).filter(|(_, is_still)| !**is_still).map(|one| one.0).collect();
    let (count, frames) = (moving.len(), plan.timeline.frame_count() as usize);
    if count == 0 {
        return Ok(Some(Vec::new()));
    }
    let size = ((POINTS_PER_FRAME * frames as f64) as usize).min(CLUSTER_SAMPLES / frames);
    let size = size.clamp(LEAST_POINTS, SAFE_SIDE as usize).max(count.div_ceil(MOST_CLUSTERS));
    let traits = traits(plan, &moving)?;
    let fitter = Fitter { plan, goal, traits, moving, spent: 0.into(), has_failed: false.into() };
    let mut waiting = fitter.traits.split((0..count as u32).collect(), count.div_ceil(size));

    let mut done = Vec::new();
    if goal.most_bytes < u64::MAX && waiting.len() >= 3 * PROBES {
        let stride = waiting.len() / PROBES;
        let probes: Vec<_> = (0..PROBES).rev().map(|probe| waiting.remove(probe * stride + stride / 2)).collect();
        let share = probes.iter().map(Vec::len).sum::<usize>() as f64 / count as f64;
        let most_bytes = (HOPELESS * share * goal.most_bytes as f64) as u64;
        let Some(fitted) = fitter.fit_batch(&probes, most_bytes.min(goal.most_bytes))? else { return Ok(None) };
        done = fitted;
    }
    for batch in waiting.chunks((BATCH_SAMPLES / (size * frames)).max(2)) {
        let Some(fitted) = fitter.fit_batch(batch, goal.most_bytes)? else { return Ok(None) };
        done.extend(fitted);
    }
    done.sort_by_key(|cluster| cluster.points[0]);
    Ok(Some(done))
}

/// Copies some points on some frames of the texture.
fn sample(plan: &Plan<'_>, detail: Detail, points: &[u32], frames: &[u32]) -> Result<Vec<Gathered>> {
    let ends = points.iter().map(|&point| point as usize);
    let (first, last) = (ends.clone().min().unwrap_or(0), ends.clone().max().unwrap_or(0));
    let deformer = || Deformer::new(&plan.model, detail);
    plan.workers.run("posing", frames.len(), deformer, |deformer, frame| {
        let mut gathered = Gathered::default();
        if let Some((planned, k)) = plan.timeline.locate(frames[frame]) {
            deformer.set_pose(&planned.frame_pose(plan.model.scene, k))?;
            gathered.gather(deformer.span(first..last + 1), ends.clone().map(|point| point - first));
        }
        Ok(gathered)
    })
}

fn traits(plan: &Plan<'_>, points: &[u32]) -> Result<Traits> {
    let moment = |index: usize| (plan.timeline.frame_count() * (2 * index as u64 + 1) / (2 * MOMENTS as u64)) as u32;
    let samples = sample(plan, Detail::Positions, points, &std::array::from_fn::<_, MOMENTS, _>(moment))?;
    let spans: Vec<Span<'_>> = samples.iter().map(|own| own.span(0..points.len())).collect();
    let at_rest = plan.model.rest(0..plan.model.point_count());
    Ok(Traits::new(points.iter().enumerate().map(|(index, &point)| {
        let rest = at_rest.position(point as usize);
        (rest, std::array::from_fn(|moment| spans[moment].position(index) - rest))
    })))
}

impl Fitter<'_, '_> {
    /// Poses every frame once for these clusters, so that memory does not grow with the model.
    fn fit_batch(&self, batch: &[Vec<u32>], most_bytes: u64) -> Result<Option<Vec<FittedCluster>>> {
        let points: Vec<u32> = batch.iter().flatten().map(|&member| self.moving[member as usize]).collect();
        let frames: Vec<u32> = (0..self.plan.timeline.frame_count() as u32).collect();
        let samples = sample(self.plan, Detail::Shading, &points, &frames)?;
        let fit = |(): &mut (), job: usize| {
            let first: usize = batch[..job].iter().map(Vec::len).sum();
            let spans: Vec<Span<'_>> = samples.iter().map(|own| own.span(first..first + batch[job].len())).collect();
            Ok(self.fit_or_split(&batch[job], &spans, most_bytes))
        };
        let fitted = self.plan.workers.run("fitting vectors", batch.len(), || (), fit)?;
        let fitted = fitted.into_iter().collect::<Option<Vec<_>>>().filter(|_| self.spent.load(Relaxed) <= most_bytes);
        Ok(fitted.map(|fitted| fitted.into_iter().flatten().collect()))
    }

    /// Fewer points need fewer vectors, so a cluster that needs too many is halved. `spans` has its members on each frame.
    fn fit_or_split(&self, whole: &[u32], spans: &[Span<'_>], most_bytes: u64) -> Option<Vec<FittedCluster>> {
        let (mut waiting, mut done) = (vec![whole.to_vec()], Vec::new());
        while let Some(members) = waiting.pop() {
            if self.spent.load(Relaxed) > most_bytes || self.has_failed.load(Relaxed) {
                return None;
            }
            let places: Vec<usize> =
                members.iter().map(|member| whole.partition_point(|other| other < member)).collect();
            let points: Vec<u32> = members.iter().map(|&member| self.moving[member as usize]).collect();
            if let Some(fits) = self.fit_cluster(&points, &places, spans) {
                let groups: usize = fits.iter().map(|fit| fit.weights.len()).sum();
                self.spent.fetch_add((TEXEL_BYTES * groups * (points.len() + spans.len() / FIELDS)) as u64, Relaxed);
                done.push(FittedCluster { points, fits });
                continue;
            }
            let has_room = members.len() * SAFE_SIDE as usize >= 2 * self.moving.len();
            let halves = self.traits.split(members, 2);
            if !has_room || halves.len() < 2 {
                self.has_failed.store(true, Relaxed);
                return None;
            }
            waiting.extend(halves);
        }
        Some(done)
    }

    /// `places` says where each of the points is in the spans.
    fn fit_cluster(&self, points: &[u32], places: &[usize], spans: &[Span<'_>]) -> Option<[Fit; 3]> {
        let model = &self.plan.model;
        let (simd, Goal { metres, degrees, most_groups, .. }) = (model.settings.level, self.goal);
        let mut cluster = Cluster { simd, points: points.len(), frames: spans.len(), most_groups };
        let mut fits = <[Fit; 3]>::default();
        for (kind, at_rest) in model.rest(0..model.point_count()).kinds().enumerate() {
            let frames: Vec<_> = spans.iter().filter_map(|span| span.kinds().nth(kind)).collect();
            let rest = |point: usize| Vec3::from(at_rest.map(|axis| axis[points[point] as usize]));
            let posed = |frame: usize, point: usize| Vec3::from(frames[frame].map(|axis| axis[places[point]]));
            fits[kind] = match kind {
                0 => fit_offsets(cluster, |frame, point| posed(frame, point) - rest(point), metres),
                _ => fit_directions(cluster, posed, rest, degrees),
            }?;
            cluster.most_groups -= fits[kind].weights.len();
        }
        Some(fits)
    }
}

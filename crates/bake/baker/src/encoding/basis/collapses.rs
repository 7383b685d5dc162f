//! Finds geometry that is hidden by shrinking it to a point, be that by a joint, a morph target or a cache.
//!
//! A fit would scatter those vertices by as much as its limit, and so leave a speck where nothing should be.

use glam::Vec3;
use vatforge_core::{Result, UnionFind};
use vatforge_deform::{Deformer, Detail, MeshPart, Span};

use crate::plan::Plan;

/// An island is hidden when it shrinks to this share of its largest size.
const HIDDEN_SHARE: f32 = 1e-2;

/// For each island, its least and its greatest size.
type Sizes = Vec<[f32; 2]>;

pub(super) fn hides_an_island(plan: &Plan<'_>) -> Result<bool> {
    let (model, jobs) = (&plan.model, plan.frame_jobs(|_| true));
    let islands = islands(plan);
    let widen = |sizes: &mut Sizes, others: Sizes| {
        sizes.iter_mut().zip(others).for_each(|(own, other)| *own = [own[0].min(other[0]), own[1].max(other[1])]);
    };
    // The mesh has opened what is collapsed at rest, which counts as a size that it can have.
    let mut all: Sizes = sizes(&islands, model.rest(0..model.point_count()));
    all.iter_mut().for_each(|[least, _]| *least = f32::INFINITY);
    let deformer = || Deformer::new(model, Detail::Positions);
    let found = plan.workers.run("posing", jobs.len(), deformer, |deformer, job| {
        let mut own = all.clone();
        for k in jobs[job].1.clone() {
            deformer.set_pose(&plan.timeline.clips[jobs[job].0].frame_pose(model.scene, k))?;
            widen(&mut own, sizes(&islands, deformer.span(0..model.point_count())));
        }
        Ok(own)
    })?;
    found.into_iter().for_each(|own| widen(&mut all, own));
    Ok(all.into_iter().any(|[least, most]| least < HIDDEN_SHARE * most))
}

/// The points that triangles join.
fn islands(plan: &Plan<'_>) -> Vec<Vec<u32>> {
    let mut sets = UnionFind::new(plan.model.point_count());
    for [a, b, c] in plan.model.parts.iter().flat_map(MeshPart::triangle_points) {
        sets.join(a, b);
        sets.join(a, c);
    }
    let mut points: Vec<(u32, u32)> =
        (0..plan.model.point_count() as u32).map(|point| (sets.leader(point), point)).collect();
    points.sort_unstable();
    points.chunk_by(|a, b| a.0 == b.0).map(|own| own.iter().map(|&(_, point)| point).collect()).collect()
}

fn sizes(islands: &[Vec<u32>], posed: Span<'_>) -> Sizes {
    let size = |points: &Vec<u32>| {
        let places = points.iter().map(|&point| posed.position(point as usize));
        let (low, high) = places.fold((Vec3::MAX, Vec3::MIN), |(low, high), place| (low.min(place), high.max(place)));
        [low.distance(high); 2]
    };
    islands.iter().map(size).collect()
}

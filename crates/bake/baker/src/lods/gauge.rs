//! Measures a level against the full mesh, on every frame.

use glam::Vec3;
use vatforge_core::Result;
use vatforge_deform::{Deformer, Detail};
use vatforge_lod::{SurfaceDistance, Triangle};

use super::joined::Joined;
use crate::clips::PlannedClip;
use crate::plan::Plan;

/// Each section is measured alone, since another that lies close to it may be hidden.
pub(super) struct Gauge(Vec<SurfaceDistance>);

impl Gauge {
    /// `corners` are the simplifier's. `entry` says which of a pose's positions is a point's place in the level.
    pub fn new(
        plan: &Plan<'_>,
        joined: &Joined,
        corners: &[u32],
        kept: &[Triangle],
        entry: &dyn Fn(u32) -> u32,
    ) -> Self {
        let by_section = |triangles: &[Triangle], entry: &dyn Fn(u32) -> u32| {
            let mut lists = vec![Vec::new(); plan.sections.list.len().max(1)];
            for triangle in triangles {
                let points = triangle.map(|vertex| joined.vertices[corners[vertex as usize] as usize].point);
                lists[joined.vertices[triangle[0] as usize].section as usize].push(points.map(entry));
            }
            lists
        };
        let surfaces = by_section(&joined.triangles, &|point| point).into_iter().zip(by_section(kept, entry));
        Self(surfaces.map(|(full, kept)| SurfaceDistance::new(full, kept)).collect())
    }

    pub fn add_pose(&mut self, positions: &[Vec3]) {
        self.0.iter_mut().for_each(|section| section.add_pose(positions));
    }

    pub fn worst(&self) -> f32 {
        self.0.iter().map(SurfaceDistance::worst).fold(0.0, f32::max)
    }
}

/// `visit` takes a clip, the number of one of its frames, and every point on that frame. It may add more positions.
pub(super) fn for_each_frame(plan: &Plan<'_>, mut visit: impl FnMut(&PlannedClip, u32, &mut Vec<Vec3>)) -> Result<()> {
    let (mut deformer, mut positions) = (Deformer::new(&plan.model, Detail::Positions), Vec::new());
    for (done, planned) in plan.timeline.clips.iter().enumerate() {
        for k in 0..planned.clip.stored_frames() {
            plan.workers.tell("measuring LODs", done, plan.timeline.clips.len())?;
            deformer.set_pose(&planned.frame_pose(plan.model.scene, k))?;
            positions.clear();
            for points in plan.spans() {
                let span = deformer.span(points.clone());
                positions.extend((0..points.len()).map(|index| span.position(index)));
            }
            visit(planned, k, &mut positions);
        }
    }
    Ok(())
}

//! Finds the points that never leave the static mesh's pose, and so need no texels.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec4;
use vatforge_core::Result;
use vatforge_deform::{Deformer, Detail, Deviation};
use vatforge_package::Kernels;

use super::frames::Plan;
use crate::clips::PlannedClip;

/// A point that is keyed to stay where it is may still move by the rounding of float32. It counts as still within this share
/// of the model's size, this length and this angle. More would freeze real motion, and part it from a neighbour that moves.
const STILL_SHARE: f64 = 1e-6;
const STILL_METRES: f64 = 1e-5;
const STILL_DEGREES: f64 = 0.05;

#[derive(Debug)]
pub(crate) struct Stillness {
    /// By point. A point whose normal, tangent, colour or attributes change is not still.
    pub is_still: Vec<bool>,
    pub has_turning_normals: bool,
    /// The most that is lost by leaving out the still points, and the normals if none turns.
    pub loss: Deviation,
}

/// For each point, the squares of the farthest that its position, normal and tangent get from those at rest.
type Travels = [Vec<f32>; 3];

impl Plan<'_> {
    /// The frames must have been surveyed. The answer is kept until they change.
    pub(crate) fn find_still_points(&mut self) -> Result<Arc<Stillness>> {
        let stillness = self.stillness.clone().map_or_else(|| self.measure_stillness().map(Arc::new), Ok)?;
        Ok(self.stillness.insert(stillness).clone())
    }

    fn measure_stillness(&self) -> Result<Stillness> {
        let (count, kernels) = (self.model.point_count(), Kernels(self.model.settings.level));
        let metres = (STILL_SHARE * self.size()).min(STILL_METRES).min(self.error_limit() / 4.0) as f32;
        let chord = STILL_DEGREES.min(self.settings.search.normal_limit() / 2.0).to_radians() as f32;
        let limits = [metres, chord, chord].map(|length| length * length);
        let is_still = |all: &Travels, point: usize| (0..3).all(|kind| all[kind][point] <= limits[kind]);
        let has_turning_normals = |all: &Travels| all[1].iter().any(|&square| square > limits[1]);

        let (jobs, all) = (self.frame_jobs(|_| true), Mutex::new([(); 3].map(|()| vec![0.0; count])));
        // In most models everything soon moves, and then no later frame can change the answer.
        let is_settled = AtomicBool::new(false);
        let scratch = || Deformer::new(&self.model, Detail::Shading);
        self.workers.run("finding still points", jobs.len(), scratch, |deformer, job| {
            if !is_settled.load(Relaxed) {
                let own = self.travels(deformer, &self.timeline.clips[jobs[job].0], jobs[job].1.clone())?;
                let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
                for (all, own) in all.iter_mut().zip(own) {
                    kernels.raise(all, &own);
                }
                let needs_normals = !self.model.settings.normals || has_turning_normals(&all);
                is_settled.fetch_or(needs_normals && (0..count).all(|point| !is_still(&all, point)), Relaxed);
            }
            Ok(())
        })?;

        let all = all.into_inner().unwrap_or_else(PoisonError::into_inner);
        let is_still: Vec<bool> = (0..count).map(|point| is_still(&all, point)).collect();
        let has_turning_normals = has_turning_normals(&all);
        let loss = |kind: usize| {
            let is_left_out = |&(point, _): &(usize, &f32)| is_still[point] || kind == 1 && !has_turning_normals;
            all[kind].iter().enumerate().filter(is_left_out).fold(0f32, |most, (_, &square)| most.max(square))
        };
        Ok(Stillness { loss: Deviation::of_squares([0, 1, 2].map(loss)), is_still, has_turning_normals })
    }

    fn travels(&self, deformer: &mut Deformer<'_>, planned: &PlannedClip, frames: Range<u32>) -> Result<Travels> {
        let (model, kernels) = (&self.model, Kernels(self.model.settings.level));
        let (mut travels, mut squares) = ([(); 3].map(|()| vec![0.0; model.point_count()]), Vec::new());
        for pose in frames.map(|k| planned.frame_pose(model.scene, k)) {
            deformer.set_pose(&pose)?;
            for points in self.spans() {
                let kinds = deformer.span(points.clone()).kinds().zip(model.rest(points.clone()).kinds());
                for (travels, (posed, rest)) in travels.iter_mut().zip(kinds) {
                    kernels.squared_distances(posed, rest, &mut squares);
                    kernels.raise(&mut travels[points.clone()], &squares);
                }
            }
            let colors = self.color_format.map(|_| model.colors(&pose)).transpose()?;
            let attributes = self.carrying.as_ref().map(|carrying| carrying.in_pose(model, &pose)).transpose()?;
            for (values, neutral) in [(colors, Vec4::ONE), (attributes, Vec4::ZERO)] {
                let changed =
                    travels[0].iter_mut().zip(values.iter().flatten()).filter(|(_, value)| **value != neutral);
                changed.for_each(|(travel, _)| *travel = f32::INFINITY);
            }
        }
        Ok(travels)
    }
}

//! The first pass over the frames: how far each clip reaches. Posing twice is cheaper than keeping the poses.

use std::ops::Range;

use vatforge_core::{Result, excerpt};
use vatforge_deform::{Deformer, Detail, Palette};
use vatforge_package::Quantizer;
use vatforge_package::manifest::Box3;
use vatforge_scene::limits::check_magnitude;

use super::frames::Plan;
use crate::clips::PlannedClip;
use crate::colors;

/// A clip loops when its ends are within this share of the model's size, and have the same colours.
const LOOP_SHARE: f64 = 0.01;

struct Reach {
    bounds: Box3,
    range: Box3,
    size: f64,
    /// How far the last frame is from the first; measured by the job that has the first.
    gap: f32,
}

impl Plan<'_> {
    /// Finds the model's size along with [`Self::measure_reach`], unless that is known already.
    pub(crate) fn survey(&mut self, palettes: &[Palette]) -> Result<()> {
        if self.size.is_none() {
            self.size = Some(self.measure_reach(palettes)?);
        }
        Ok(())
    }

    /// The size that a bake takes its limits from. It is measured at the usual rate, before any search changes the frames.
    pub fn size_before_search(&self) -> Result<f64> {
        self.clone().measure_reach(&[])
    }

    /// Fills in each clip's loop flag, its exact bounds, and the range of its offsets from the static mesh.
    /// `palettes` has every frame of the texture, or else is empty. Gives the model's size on these frames.
    pub(crate) fn measure_reach(&mut self, palettes: &[Palette]) -> Result<f64> {
        self.stillness = None;
        let jobs = self.frame_jobs(|_| true);
        let deformers = || [(); 2].map(|()| Deformer::new(&self.model, Detail::Positions));
        let reaches = self.workers.run("measuring", jobs.len(), deformers, |deformers, job| {
            self.reach(deformers, palettes, &self.timeline.clips[jobs[job].0], jobs[job].1.clone())
        })?;
        let size = reaches.iter().map(|reach| reach.size).fold(0.0, f64::max);
        for ((clip, frames), reach) in jobs.into_iter().zip(reaches) {
            let ends = [0.0, self.timeline.clips[clip].clip.duration];
            let colors_meet = frames.start == 0
                && colors::change(&self.model, &self.timeline.clips[clip], ends)? <= colors::BETWEEN_LIMIT
                && self.attributes_meet(&self.timeline.clips[clip])?;
            let PlannedClip { clip, forced_loop, seam, .. } = &mut self.timeline.clips[clip];
            if frames.start == 0 {
                *seam = reach.gap.into();
                clip.looping = forced_loop.unwrap_or(colors_meet && f64::from(reach.gap) <= LOOP_SHARE * size);
                (clip.bounds, clip.range) = (Box3::EMPTY, Box3::EMPTY);
            }
            (clip.bounds, clip.range) = (clip.bounds.union(reach.bounds), clip.range.union(reach.range));
        }
        Ok(size)
    }

    /// Whether a clip ends with the attributes that it starts with, as nearly as its colours must.
    fn attributes_meet(&self, planned: &PlannedClip) -> Result<bool> {
        let Some(carrying) = &self.carrying else { return Ok(true) };
        let [first, last] = [0.0, planned.clip.duration]
            .map(|time| carrying.in_pose(&self.model, &planned.pose(self.model.scene, time)));
        let gauge = carrying.gauge();
        Ok(first?.into_iter().zip(last?).all(|(first, last)| gauge(first, last) <= colors::BETWEEN_LIMIT))
    }

    fn reach(
        &self,
        [deformer, other]: &mut [Deformer<'_>; 2],
        palettes: &[Palette],
        planned: &PlannedClip,
        frames: Range<u32>,
    ) -> Result<Reach> {
        let (scene, quantizer) = (self.model.scene, Quantizer(self.model.settings.level));
        let mut reach = Reach { bounds: Box3::EMPTY, range: Box3::EMPTY, size: 0.0, gap: 0.0 };
        // A palette has only the joints, so it cannot stand for the pose of a model that has caches too.
        let palettes = if self.model.rig.caches.is_empty() { palettes } else { &[] };
        let pose = |deformer: &mut Deformer<'_>, k: u32| match palettes.get((planned.clip.first_frame + k) as usize) {
            Some(palette) => deformer.set_palette(palette),
            None => deformer.set_pose(&planned.frame_pose(scene, k)),
        };
        for k in frames {
            pose(deformer, k)?;
            if k == 0 {
                pose(other, planned.clip.frame_count - 1)?;
            }
            let mut frame_bounds = Box3::EMPTY;
            for points in self.spans() {
                let span = deformer.span(points.clone());
                let (bounds, range) = quantizer.boxes(span.positions, self.model.rest(points.clone()).positions);
                check_magnitude(
                    [bounds.min, bounds.max, range.min, range.max].into_iter().flatten().map(f64::from),
                    "a posed vertex",
                )
                .map_err(|error| error.at(format_args!("clip {}", excerpt(&planned.clip.name))))?;
                (frame_bounds, reach.range) = (frame_bounds.union(bounds), reach.range.union(range));
                if k == 0 {
                    let last = other.span(points.clone());
                    let gaps = (0..points.len()).map(|index| span.position(index).distance(last.position(index)));
                    reach.gap = gaps.fold(reach.gap, f32::max);
                }
            }
            (reach.bounds, reach.size) = (reach.bounds.union(frame_bounds), reach.size.max(frame_bounds.diagonal()));
        }
        Ok(reach)
    }
}

//! The first pass over the frames: how far each clip reaches. Posing twice is cheaper than keeping the poses.

use std::ops::Range;

use vatforge_core::excerpt;
use vatforge_deform::{Deformer, Detail, Palette};
use vatforge_package::Quantizer;
use vatforge_package::manifest::Box3;
use vatforge_scene::limits::check_magnitude;

use super::{Plan, PlannedClip};
use crate::Result;

/// Points posed at a time, so that they stay in the CPU's first cache.
pub(crate) const SPAN: usize = 1024;
/// Points times frames in one job.
const JOB_TEXELS: usize = 1 << 18;
/// A clip loops when its ends are within this share of the model's size.
const LOOP_SHARE: f64 = 0.01;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Survey {
    /// The longest diagonal of any one frame's bounding box.
    pub size: f64,
    /// In metres.
    pub error_limit: f64,
}

struct Reach {
    bounds: Box3,
    range: Box3,
    size: f64,
    /// How far the last frame is from the first; measured by the job that has the first.
    gap: f32,
}

impl Plan<'_> {
    /// Fills in each clip's loop flag, its exact bounds, and the range of its offsets from the static mesh.
    /// `palettes` has every frame of the texture, or else is empty.
    pub fn survey(&mut self, palettes: &[Palette]) -> Result<Survey> {
        let jobs = self.frame_jobs(|_| true);
        let deformers = || [(); 2].map(|()| Deformer::new(&self.model, Detail::Positions));
        let reaches = self.workers.run("measuring", jobs.len(), deformers, |deformers, job| {
            self.reach(deformers, palettes, &self.timeline.clips[jobs[job].0], jobs[job].1.clone())
        })?;
        let size = reaches.iter().map(|reach| reach.size).fold(0.0, f64::max);
        for ((clip, frames), reach) in jobs.into_iter().zip(reaches) {
            let PlannedClip { clip, forced_loop, .. } = &mut self.timeline.clips[clip];
            if frames.start == 0 {
                clip.looping = forced_loop.unwrap_or(f64::from(reach.gap) <= LOOP_SHARE * size);
                (clip.bounds, clip.range) = (Box3::EMPTY, Box3::EMPTY);
            }
            (clip.bounds, clip.range) = (clip.bounds.union(reach.bounds), clip.range.union(reach.range));
        }
        Ok(Survey { size, error_limit: self.options.error_limit(size) })
    }

    /// Cuts the wanted clips into jobs of a few milliseconds: a clip's index, and some of its frames.
    pub fn frame_jobs(&self, is_wanted: impl Fn(&PlannedClip) -> bool) -> Vec<(usize, Range<u32>)> {
        let step = (JOB_TEXELS / self.model.point_count()).clamp(1, 64);
        let clips = self.timeline.clips.iter().enumerate().filter(|(_, planned)| is_wanted(planned));
        let jobs = clips.flat_map(|(index, PlannedClip { clip, .. })| {
            (0..clip.frame_count)
                .step_by(step)
                .map(move |first| (index, first..clip.frame_count.min(first + step as u32)))
        });
        jobs.collect()
    }

    pub fn for_each_clip<T: Send>(
        &self,
        stage: &'static str,
        work: impl Fn(&PlannedClip) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.workers.run(stage, self.timeline.clips.len(), || (), |(), clip| Ok(work(&self.timeline.clips[clip])))
    }

    /// Every point, [`SPAN`] at a time.
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let count = self.model.point_count();
        (0..count).step_by(SPAN).map(move |first| first..count.min(first + SPAN))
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

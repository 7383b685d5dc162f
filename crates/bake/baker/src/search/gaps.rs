//! Measures how far playback strays from the source between two frames.

use vatforge_core::Result;
use vatforge_deform::{Deformer, Detail};

use crate::clips::{PlannedClip, Stretch};
use crate::encoding::Replay;
use crate::instants::{Instant, Scrutiny, worst_instant};
use crate::plan::{Place, Plan};

/// Blending that adds less than this share to the rounding is not worth posing a point for.
const NEGLIGIBLE: f32 = 0.01;

/// The worst moment that was found in a clip.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Miss {
    pub metres: f32,
    pub time: f64,
    /// What plays at that moment. There is none until something has been found.
    pub stretch: Option<Stretch>,
}

/// One thread's means of measuring the gaps between frames.
pub(crate) struct GapMeasurer<'a> {
    pub plan: &'a Plan<'a>,
    replay: Box<dyn Replay + 'a>,
    source: Deformer<'a>,
    /// For each of the replay's slots: the clip, its frame count, and the frame that the slot holds.
    loaded: [Option<(usize, u32, u32)>; 2],
    bounds: Vec<f32>,
}

impl<'a> GapMeasurer<'a> {
    pub fn new(plan: &'a Plan<'a>, replay: Box<dyn Replay + 'a>) -> Self {
        let source = Deformer::new(&plan.model, Detail::Positions);
        Self { plan, replay, source, loaded: [None; 2], bounds: Vec::new() }
    }

    /// Raises `worst` to the worst moment between regular frames `k` and `k + 1` of the `clip`th clip. It may stop short
    /// once that is over `enough`.
    pub fn gap(&mut self, clip: usize, planned: &PlannedClip, k: u32, worst: &mut Miss, enough: f32) -> Result<()> {
        let noise = self.replay.noise(planned);
        let blends_straight = self.replay.blends_straight();
        for stretch in planned.timing().stretches(k) {
            let scrutiny = Scrutiny { known: worst.metres, enough, noise, blends_straight };
            let mut error_at = |time, floor| self.error_at(clip, planned, &stretch, time, floor, noise);
            let Instant { time, metres } = worst_instant(planned, &stretch, scrutiny, &mut error_at)?;
            if metres > worst.metres {
                *worst = Miss { metres, time, stretch: Some(stretch) };
            }
        }
        Ok(())
    }

    /// The worst error on a clip's regular frames, or else `floor`. It is what a mode has given up before any blending.
    pub fn worst_frame(&mut self, clip: usize, planned: &PlannedClip, floor: f32) -> Result<f32> {
        let noise = self.replay.noise(planned);
        (0..planned.clip.frame_count).try_fold(floor, |worst, k| {
            let time = planned.clip.frame_time(k);
            Ok(worst.max(self.error_at(clip, planned, &Stretch::on_frame(k, time), time, worst, noise)?))
        })
    }

    /// Poses only the groups of points whose joints are far enough off to matter.
    fn error_at(
        &mut self,
        clip: usize,
        planned: &PlannedClip,
        stretch: &Stretch,
        time: f64,
        floor: f32,
        noise: f32,
    ) -> Result<f32> {
        self.play(clip, planned, stretch, time)?;
        let mut worst = 0f32;
        for (points, &bound) in self.plan.extents().groups().zip(&self.bounds) {
            if bound + noise > floor.max(worst) && bound > NEGLIGIBLE * noise {
                worst = worst.max(self.replay.miss(planned, points, &mut self.source));
            }
        }
        Ok(worst)
    }

    fn play(&mut self, clip: usize, planned: &PlannedClip, stretch: &Stretch, time: f64) -> Result<()> {
        let keys = stretch.frames.map(|k| Some((clip, planned.clip.frame_count, k)));
        if self.loaded[1] == keys[0] && self.loaded[0] != keys[0] {
            self.loaded.swap(0, 1);
            self.replay.swap_slots();
        }
        for (slot, (key, k)) in keys.into_iter().zip(stretch.frames).enumerate() {
            if self.loaded[slot] != key {
                self.loaded[slot] = None;
                self.replay.load(slot, planned, k)?;
                self.loaded[slot] = key;
            }
        }
        self.source.set_pose(&planned.pose(self.plan.model.scene, time))?;
        let share = if planned.clip.interpolate { stretch.share(time) as f32 } else { 0.0 };
        self.replay.blend(share, self.source.palette(), &mut self.bounds);
        Ok(())
    }

    /// Finds the point that is farthest off at a moment of the `clip`th clip.
    pub fn place(&mut self, clip: usize, stretch: &Stretch, time: f64) -> Result<Place> {
        let planned = &self.plan.timeline.clips[clip];
        self.play(clip, planned, stretch, time)?;
        let groups = self.plan.extents().groups();
        let misses = groups.map(|points| (self.replay.miss(planned, points.clone(), &mut self.source), points));
        let points = misses.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0..1, |(_, points)| points);
        let wanted = self.source.span(points.clone());
        let gap = |point: &usize| self.replay.position(planned, *point).distance(wanted.position(point - points.start));
        let point = points.clone().max_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
        Ok(self.plan.place(&planned.clip.name, time, point as u32))
    }
}

//! Which moments of a simulation become frames.

use vatforge_core::{Error, Result};
use vatforge_package::manifest::Clip;
use vatforge_scene::Scene;

use crate::clips::{Timeline, frame_count};
use crate::settings::{Pace, Settings};

/// Over nine hours at 30 fps.
const MAX_FRAMES: u64 = 1_000_000;
/// A frame that is within this share of a step from a sample is on it. The numbers of substeps' files are rounded.
const ON_SAMPLE: f64 = 0.025;

/// The times of a simulation's samples.
#[derive(Debug, Clone, Copy)]
pub(super) struct Samples<'a> {
    pub times: &'a [f64],
    /// The shortest time between two of them.
    step: f64,
}

impl<'a> Samples<'a> {
    pub fn new(times: &'a [f64]) -> Self {
        Self { times, step: times.array_windows().map(|[from, to]| to - from).reduce(f64::min).unwrap_or(1.0) }
    }

    pub fn slack(self) -> f64 {
        ON_SAMPLE * self.step
    }

    /// The sample that holds at a time, and the seconds since it. They are 0 on a sample, and after the last.
    pub fn locate(self, time: f64) -> (usize, f64) {
        let sample = self.times.partition_point(|&at| at <= time + self.slack()).saturating_sub(1);
        let since = time - self.times[sample];
        (sample, if since > self.slack() && sample + 1 < self.times.len() { since } else { 0.0 })
    }

    fn nearest(self, time: f64) -> usize {
        let (sample, since) = self.locate(time);
        sample + usize::from(since > 0.0 && self.times[sample + 1] - time < since)
    }

    /// How many even steps it takes to land on each of some samples, or as near as the shortest step allows.
    fn steps(self, first: usize, last: usize) -> f64 {
        let gaps = || self.times[first..=last].array_windows().map(|[from, to]| to - from);
        let shortest = gaps().fold(f64::INFINITY, f64::min);
        gaps().map(|gap| (gap / shortest).round()).sum()
    }
}

/// Gives the clips with their frames, and what the user said of each one's looping.
/// Unless a rate is stated, a frame is a sample of the source.
pub(super) fn plan_clips(
    scene: &Scene,
    settings: &Settings,
    samples: Samples<'_>,
) -> Result<Vec<(Clip, Option<bool>)>> {
    let (mut clips, mut end) = (Vec::new(), 0u32);
    for planned in Timeline::new(scene, &settings.clips)?.clips {
        if planned.is_edited() {
            let cause = "a fluid or particles cannot be blended from their last frame to their first";
            return Err(Error::options(cause, "drop --close-loop, and make the simulation loop before the export"));
        }
        let mut clip = planned.clip;
        let [first, last] = [0.0, clip.duration].map(|time| samples.nearest(clip.source.start + time));
        clip.source.start = samples.times[first];
        clip.duration = samples.times[last] - samples.times[first];
        clip.events.iter_mut().for_each(|event| event.time = event.time.min(clip.duration));
        let at_most = frame_count(clip.duration, settings.clips.max_fps);
        let own = (samples.steps(first, last) + 1.0) as u32;
        clip.frame_count = if settings.search.pace == Pace::Fixed { at_most } else { own.min(at_most) };
        (clip.first_frame, clip.interpolate) = (end, true);
        end = end.saturating_add(clip.frame_count);
        clips.push((clip, planned.forced_loop));
    }
    Ok(clips)
}

pub(super) fn require_affordable<'a>(clips: impl Iterator<Item = &'a Clip>) -> Result<()> {
    let frames: u64 = clips.map(|clip| u64::from(clip.frame_count)).sum();
    if frames <= MAX_FRAMES {
        return Ok(());
    }
    let cause = format!("{frames} frames are too many: the limit is {MAX_FRAMES}");
    Err(Error::options(cause, "bake a shorter clip, or use a lower --fps"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_land_on_substeps_with_rounded_names_and_bridge_missing_frames() {
        let thirds = Samples::new(&[1.0, 1.333, 1.667, 2.0, 3.0]);
        assert_eq!([thirds.steps(0, 3), thirds.steps(0, 4), thirds.steps(2, 2)], [3.0, 6.0, 0.0]);
        assert_eq!([1.0 + 2.0 / 3.0, 2.5, 9.0].map(|time| thirds.locate(time)), [(2, 0.0), (3, 0.5), (4, 0.0)]);
        assert_eq!([2.4, 2.6].map(|time| thirds.nearest(time)), [3, 4]);
    }
}

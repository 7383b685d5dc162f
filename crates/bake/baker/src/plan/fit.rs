//! Fits a bake into its textures, or says what would fit.

use vatforge_core::names::list;
use vatforge_core::{Error, Result, excerpt};
use vatforge_package::{Layout, LayoutLimits, MAX_SIDE};

use super::frames::Plan;
use crate::clips::{PlannedClip, frame_count};

/// Over nine hours at 30 fps.
const MAX_FRAMES: u64 = 1_000_000;
/// In the units of `Model::frame_cost`: some minutes of one core, and a hundred times a 200,000-vertex character's.
const MAX_WORK: u64 = 200_000_000_000;

impl Plan<'_> {
    /// The layout of a texture with this many texels to a frame.
    pub(crate) fn layout(&self, points: usize) -> Result<Layout> {
        self.layout_within(self.settings.textures.limits, points, 0)
    }

    /// Refuses a timeline that would take too long to pose, whether or not it would fit a texture.
    pub(crate) fn require_affordable(&self) -> Result<()> {
        if self.timeline.frame_count() > self.affordable_frames() {
            self.layout(self.model.point_count())?;
        }
        Ok(())
    }

    /// Gives a layout with room for `extra` frames after the clips'.
    pub(crate) fn layout_within(&self, limits: LayoutLimits, points: usize, extra: u64) -> Result<Layout> {
        let (frames, points) = (self.timeline.frame_count(), points as u32);
        let affordable = self.affordable_frames();
        if let Some(layout) = limits.fit(points, frames + extra).filter(|_| frames <= affordable) {
            return Ok(layout);
        }
        let capacity = limits.capacity(points).saturating_sub(extra).min(affordable);
        let longest =
            self.timeline.clips.iter().map(|planned| &planned.clip).max_by(|a, b| a.duration.total_cmp(&b.duration));
        let longest = longest.map_or(String::new(), |clip| {
            format!("the longest clip, {}, lasts {} s", excerpt(&clip.name), clip.duration as f32)
        });
        let (side, fps) = (limits.max_size, self.timeline.fps);
        let frames_text = if frames >= u32::MAX.into() { "billions of".into() } else { frames.to_string() };
        let room = if frames > affordable {
            format!("are too many: the limit for this model is {affordable} frames")
        } else {
            format!("do not fit: a texture of {side} x {side} holds {capacity} such frames")
        };
        let cause = format!("{frames_text} frames of {points} points at {fps} fps {room} ({longest})");
        let size = (frames <= affordable).then(|| size_that_fits(limits, points, frames + extra)).flatten();
        let size = size.filter(|&size| size <= self.settings.textures.longest_loadable_side);
        let columns =
            LayoutLimits { columns: None, ..limits }.fit(points, frames + extra).filter(|_| frames <= affordable);
        let can_resample = self.model.scene.animations.iter().all(|animation| animation.fps.is_none());
        let cures: Vec<String> = [
            columns.map(|layout| format!("--columns {}", layout.columns)),
            fps_that_fits(&self.timeline.clips, fps, capacity)
                .filter(|_| can_resample)
                .map(|fps| format!("--{} {fps}", self.settings.search.rate_option())),
            size.map(|size| format!("--max-size {size}")),
            clips_that_fit(&self.timeline.clips, capacity)
                .map(|names| format!("--clip for fewer clips, such as {names}")),
        ]
        .into_iter()
        .flatten()
        .collect();
        if cures.is_empty() {
            return Err(Error::new(
                cause,
                "check the clips' key times and shorten them, or simplify the model; no --fps or --max-size fits",
            ));
        }
        Err(Error::options(cause, format!("use {}", cures.join(", or "))))
    }

    fn affordable_frames(&self) -> u64 {
        let animations = self.timeline.clips.iter().filter_map(|planned| planned.animation);
        let channels = animations.map(|index| self.model.scene.animations[index].channels.len()).max().unwrap_or(0);
        let weights: usize = self.model.scene.nodes.iter().map(|node| node.morph_weights.len()).sum();
        MAX_FRAMES.min(MAX_WORK / (self.model.frame_cost() + 100 * channels + 5 * weights) as u64)
    }
}

/// Gives the highest whole rate at which the clips fit.
fn fps_that_fits(clips: &[PlannedClip], fps: f64, capacity: u64) -> Option<u32> {
    let frames =
        |fps: u32| clips.iter().map(|planned| u64::from(frame_count(planned.clip.duration, fps.into()))).sum::<u64>();
    let rates: Vec<u32> = (1..=fps as u32).collect();
    rates[..rates.partition_point(|&fps| frames(fps) <= capacity)].last().copied()
}

fn size_that_fits(limits: LayoutLimits, points: u32, frames: u64) -> Option<u32> {
    let mut sizes = (0..=MAX_SIDE.ilog2()).map(|power| 1 << power).filter(|&size| size > limits.max_size);
    sizes.find(|&max_size| LayoutLimits { max_size, ..limits }.fit(points, frames).is_some())
}

fn clips_that_fit(clips: &[PlannedClip], mut capacity: u64) -> Option<String> {
    let fits = |planned: &&PlannedClip| {
        capacity.checked_sub(planned.clip.frame_count.into()).map(|left| capacity = left).is_some()
    };
    let real = clips.iter().filter(|planned| planned.animation.is_some());
    let names: Vec<&str> = real.filter(fits).map(|planned| planned.clip.name.as_str()).collect();
    (!names.is_empty()).then(|| list(&names))
}

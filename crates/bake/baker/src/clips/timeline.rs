//! The clips' frames, one clip after another.

use vatforge_core::Result;
use vatforge_scene::Scene;

use super::planned::{PlannedClip, frame_count};
use super::selection::select;
use crate::settings::ClipSettings;

/// The clips one after another, as the textures have them.
#[derive(Debug, Clone)]
pub struct Timeline {
    pub clips: Vec<PlannedClip>,
    /// The clips that have frames of their own. Each of the others plays the frames of one of these.
    stored: Vec<usize>,
    /// The frame rate of the first clip.
    pub fps: f64,
}

impl Timeline {
    pub fn new(scene: &Scene, settings: &ClipSettings) -> Result<Self> {
        let mut clips = select(scene, settings)?;
        let rate = |planned: &PlannedClip| {
            planned.animation.and_then(|index| scene.animations[index].fps).unwrap_or(settings.fps)
        };
        for planned in &mut clips {
            // What the file says of a clip does not hold for a cut of it.
            let animation = planned.animation.map(|index| &scene.animations[index]);
            let whole = animation.filter(|animation| planned.clip.duration == animation.end - animation.start);
            planned.forced_loop = planned.forced_loop.or(whole.and_then(|animation| animation.looping));
        }
        let counts: Vec<u32> = clips.iter().map(|planned| frame_count(planned.clip.duration, rate(planned))).collect();
        let fps = rate(&clips[0]);
        Ok(Self::of(clips, fps).retimed(&counts, None))
    }

    /// Takes clips as they are, for measuring them one by one.
    pub(crate) fn of(clips: Vec<PlannedClip>, fps: f64) -> Self {
        Self { stored: (0..clips.len()).collect(), clips, fps }
    }

    pub fn frame_count(&self) -> u64 {
        self.stored().map(|planned| planned.frames().len() as u64).sum()
    }

    /// Each clip's count of regular frames.
    pub(crate) fn counts(&self) -> Vec<u32> {
        self.clips.iter().map(|planned| planned.clip.frame_count).collect()
    }

    /// The clips whose frames, end to end, are the texture's.
    pub fn stored(&self) -> impl Iterator<Item = &PlannedClip> {
        self.stored.iter().map(|&index| &self.clips[index])
    }

    /// Gives the clips other frame counts. `owners` names, for each clip, the first clip that has the same frames.
    pub(crate) fn retimed(&self, counts: &[u32], owners: Option<&[usize]>) -> Self {
        let mut retimed = Self { stored: Vec::new(), ..self.clone() };
        let mut end = 0u32;
        for (index, &count) in counts.iter().enumerate() {
            let owner = owners.map_or(index, |owners| owners[index]);
            let first_frame = if owner == index { end } else { retimed.clips[owner].clip.first_frame };
            let planned = &mut retimed.clips[index];
            planned.set_frame_count(count);
            planned.clip.first_frame = first_frame;
            if owner == index {
                retimed.stored.push(index);
                end = end.saturating_add(count).saturating_add(2 * planned.clip.jumps.len() as u32);
            }
        }
        retimed
    }

    /// The clip that stores a frame of the texture, and which of its frames that is.
    pub fn locate(&self, frame: u32) -> Option<(&PlannedClip, u32)> {
        let after = self.stored.partition_point(|&index| self.clips[index].clip.first_frame <= frame);
        let planned = &self.clips[self.stored[after - 1]];
        let k = frame - planned.clip.first_frame;
        (k < planned.clip.stored_frames()).then_some((planned, k))
    }
}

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
        let mut first_frame = 0u32;
        let rate =
            |animation: Option<usize>| animation.and_then(|index| scene.animations[index].fps).unwrap_or(settings.fps);
        for PlannedClip { clip, animation, .. } in &mut clips {
            clip.first_frame = first_frame;
            clip.frame_count = frame_count(clip.duration, rate(*animation));
            first_frame = first_frame.saturating_add(clip.frame_count);
        }
        for planned in &mut clips {
            // What the file says of a clip does not hold for a cut of it.
            let animation = planned.animation.map(|index| &scene.animations[index]);
            let whole = animation.filter(|animation| planned.clip.duration == animation.end - animation.start);
            planned.forced_loop = planned.forced_loop.or(whole.and_then(|animation| animation.looping));
        }
        Ok(Self { fps: rate(clips[0].animation), stored: (0..clips.len()).collect(), clips })
    }

    pub fn frame_count(&self) -> u64 {
        self.stored().map(|planned| u64::from(planned.clip.frame_count)).sum()
    }

    /// The clips whose frames, end to end, are the texture's.
    pub fn stored(&self) -> impl Iterator<Item = &PlannedClip> {
        self.stored.iter().map(|&index| &self.clips[index])
    }

    /// Gives the clips other frame counts. `owners` names, for each clip, the first clip that has the same frames.
    pub fn retimed(&self, counts: &[u32], owners: &[usize]) -> Self {
        let (mut clips, mut stored, mut end) = (self.clips.clone(), Vec::new(), 0);
        for (index, (&count, &owner)) in counts.iter().zip(owners).enumerate() {
            clips[index].clip.frame_count = count;
            clips[index].clip.first_frame = if owner == index { end } else { clips[owner].clip.first_frame };
            if owner == index {
                stored.push(index);
                end += count;
            }
        }
        Self { clips, stored, fps: self.fps }
    }

    /// The clip that stores a frame of the texture, and which of its frames that is.
    pub fn locate(&self, frame: u32) -> Option<(&PlannedClip, u32)> {
        let after = self.stored.partition_point(|&index| self.clips[index].clip.first_frame <= frame);
        let planned = &self.clips[self.stored[after - 1]];
        let k = frame - planned.clip.first_frame;
        (k < planned.clip.frame_count).then_some((planned, k))
    }
}

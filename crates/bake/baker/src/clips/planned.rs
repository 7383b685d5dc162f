//! One clip as it will be baked, and the one way to pose it.

use std::ops::Range;
use std::sync::Arc;

use vatforge_package::manifest::Clip;
use vatforge_scene::{Pose, Scene};

use super::edits::Edits;

#[derive(Debug, Clone, Default)]
pub struct PlannedClip {
    /// The manifest's entry. Its range, bounds and loop flag are filled in by the survey.
    pub clip: Clip,
    /// An index into the scene's animations, or none for the rest pose.
    pub animation: Option<usize>,
    /// What the user or the file said about looping.
    pub forced_loop: Option<bool>,
    /// What the user said about closing its loop.
    pub(super) closes: Option<bool>,
    pub(super) edits: Option<Arc<Edits>>,
}

impl PlannedClip {
    /// Poses the scene at a time that counts from the clip's start.
    pub fn pose(&self, scene: &Scene, time: f64) -> Pose {
        match &self.edits {
            Some(edits) => edits.pose(scene, self.animation, &self.clip, time),
            None => scene.pose(self.animation, self.clip.source.start + time),
        }
    }

    pub fn frame_pose(&self, scene: &Scene, k: u32) -> Pose {
        self.pose(scene, self.clip.frame_time(k))
    }

    /// Its frames of the texture.
    pub fn frames(&self) -> Range<usize> {
        self.clip.first_frame as usize..(self.clip.first_frame + self.clip.frame_count) as usize
    }

    /// Whether its loop was closed or its root motion extracted.
    pub fn is_edited(&self) -> bool {
        self.edits.is_some()
    }

    /// The manifest's entry, once the frames are settled.
    pub fn to_manifest(&self) -> Clip {
        let entry = |k| self.edits.as_ref().map_or([0.0; 3], |edits| edits.travel(self.clip.frame_time(k)).entry());
        let frames = if self.clip.speed.is_some() { self.clip.frame_count } else { 0 };
        Clip { track: (0..frames).map(entry).collect(), ..self.clip.clone() }
    }
}

/// Both ends are stored. The count saturates, so that an endless clip can be measured and refused.
pub fn frame_count(duration: f64, fps: f64) -> u32 {
    if duration > 0.0 { ((duration * fps).round() + 1.0).max(2.0) as u32 } else { 1 }
}

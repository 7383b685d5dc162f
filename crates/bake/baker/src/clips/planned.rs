//! One clip as it will be baked, and the one way to pose it.

use std::ops::Range;
use std::sync::Arc;

use vatforge_package::manifest::Clip;
use vatforge_scene::{Pose, Scene};

use super::closing::Closing;
use super::course::{Course, Jump, key_slack};
use super::edits::Edits;
use super::frames::ClipFrames;
use super::speed::Speeds;

#[derive(Debug, Clone, Default)]
pub struct PlannedClip {
    /// The manifest's entry. Its range, bounds and loop flag are filled in by the survey.
    pub clip: Clip,
    /// An index into the scene's animations, or none for the rest pose.
    pub animation: Option<usize>,
    /// What the user or the file said about looping.
    pub forced_loop: Option<bool>,
    /// How far its last pose is from its first, which the survey measures.
    pub(crate) seam: f64,
    pub(crate) course: Arc<Course>,
    /// The jumps that have frames of their own, which `clip` lists by their times.
    pub(super) stored_jumps: Arc<[Jump]>,
    /// What the user said about closing its loop.
    pub(super) closes: Option<bool>,
    pub(super) edits: Option<Arc<Edits>>,
    pub(super) speeds: Speeds,
}

impl PlannedClip {
    pub fn timing(&self) -> ClipFrames<'_> {
        ClipFrames { clip: &self.clip, jumps: &self.stored_jumps }
    }

    /// Poses the scene at a time that counts from the clip's start.
    pub fn pose(&self, scene: &Scene, time: f64) -> Pose {
        let mut pose = self.travelling_pose(scene, time);
        if let Some(edits) = &self.edits {
            edits.hold_in_place(&mut pose, self.timing(), time);
        }
        pose
    }

    /// The pose with its loop closed, but with its root motion still in it. It does not depend on the clip's frames.
    pub(super) fn travelling_pose(&self, scene: &Scene, time: f64) -> Pose {
        self.closing().map_or_else(|| self.unedited_pose(scene, time), |closing| closing.pose(scene, time))
    }

    pub(crate) fn unedited_pose(&self, scene: &Scene, time: f64) -> Pose {
        scene.pose(self.animation, self.clip.source.start + time)
    }

    pub(super) fn closing(&self) -> Option<&Closing> {
        self.edits.as_ref()?.closing.as_ref()
    }

    /// Poses the scene as the clip's `k`th stored frame has it.
    pub fn frame_pose(&self, scene: &Scene, k: u32) -> Pose {
        self.pose(scene, self.timing().time(k))
    }

    /// Its frames of the texture, with those of its jumps.
    pub fn frames(&self) -> Range<usize> {
        let first = self.clip.first_frame as usize;
        first..first + self.clip.frame_count as usize + 2 * self.clip.jumps.len()
    }

    /// The source's jumps, whether or not they have frames of their own.
    pub fn jumps(&self) -> &[Jump] {
        &self.course.jumps
    }

    /// Gives it this many regular frames. A clip that does not blend needs no more for a jump that is on one of them.
    pub(crate) fn set_frame_count(&mut self, count: u32) {
        self.clip.frame_count = count;
        let clip = &self.clip;
        let is_on_a_frame = |jump: &Jump| {
            let nearest = clip.frame_time(clip.place_of(jump.time).round() as u32);
            (jump.time - nearest).abs() < key_slack(clip.source.start + nearest) / 2.0
        };
        let stored = self.course.jumps.iter().filter(|jump| clip.interpolate || !is_on_a_frame(jump));
        self.stored_jumps = stored.take(Clip::MAX_JUMPS).copied().collect();
        self.clip.jumps = self.stored_jumps.iter().map(|jump| jump.time).collect();
    }

    pub(crate) fn with_frame_count(&self, count: u32) -> Self {
        let mut retimed = self.clone();
        retimed.set_frame_count(count);
        retimed
    }

    /// Takes the frames that a package has for it.
    pub fn follow(&mut self, baked: &Clip) {
        self.clip.source.start = baked.source.start;
        self.clip.duration = baked.duration;
        self.clip.frame_count = baked.frame_count;
        self.clip.jumps.clone_from(&baked.jumps);
        let known = &self.course.suspects;
        let find = |&time: &f64| {
            let slack = key_slack(baked.source.start + time);
            let found = known.get(known.partition_point(|jump| jump.time < time - slack));
            let unknown = Jump { before: time - 2.0 * slack, time, distance: 0.0, point: 0 };
            found.filter(|jump| jump.time <= time + slack).copied().unwrap_or(unknown)
        };
        self.stored_jumps = baked.jumps.iter().map(find).collect();
    }

    /// Whether its loop was closed or its root motion extracted.
    pub fn is_edited(&self) -> bool {
        self.edits.is_some()
    }

    /// The speeds that a package may rightly have for it. Earlier releases took none from the feet.
    pub fn right_speeds(&self) -> [Option<f64>; 2] {
        [self.speeds.chosen(), Speeds { of_feet: None, ..self.speeds }.chosen()]
    }

    /// The manifest's entry, once the frames are settled.
    pub fn to_manifest(&self) -> Clip {
        let entry = |k| self.edits.as_ref().map_or([0.0; 3], |edits| edits.travel(self.timing().time(k)).entry());
        let frames = if self.speeds.of_root.is_some() { self.clip.stored_frames() } else { 0 };
        Clip { track: (0..frames).map(entry).collect(), ..self.clip.clone() }
    }
}

/// Both ends are stored. The count saturates, so that an endless clip can be measured and refused.
pub fn frame_count(duration: f64, fps: f64) -> u32 {
    if duration > 0.0 { ((duration * fps).round() + 1.0).max(2.0) as u32 } else { 1 }
}

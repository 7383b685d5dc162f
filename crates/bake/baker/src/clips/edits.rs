//! Poses a clip whose loop was closed, or whose root motion was extracted.

use vatforge_package::manifest::Clip;
use vatforge_scene::Pose;

use super::closing::Closing;
use super::frames::ClipFrames;
use super::ground::Move;
use super::root::Root;

/// How a clip differs from the source's animation.
#[derive(Debug)]
pub(super) struct Edits {
    pub root: Option<Root>,
    pub closing: Option<Closing>,
    /// How long the source's part of the clip is, without a loop's bridge.
    pub duration: f64,
}

impl Edits {
    /// Takes the root's travel out of a pose. `time` counts from the clip's start.
    pub fn hold_in_place(&self, pose: &mut Pose, frames: ClipFrames<'_>, time: f64) {
        if let Some(root) = &self.root {
            // Taking out the track as it is played, straight from frame to frame, puts what that misses into the pose,
            // where it is measured.
            let on_bridge = self.travel(time).then(root.at(time.min(self.duration)).inverse());
            let change = self.played_travel(frames, time).inverse().then(on_bridge).matrix();
            pose.world.iter_mut().for_each(|world| *world = change * *world);
        }
    }

    /// On a loop's bridge, the root goes on as it went over the last key.
    pub fn travel(&self, time: f64) -> Move {
        let Some(root) = &self.root else { return Move::default() };
        let bridge = self.closing.as_ref().map_or(0.0, |closing| closing.bridge);
        if time <= self.duration || bridge == 0.0 {
            return root.at(time.min(self.duration));
        }
        let end = root.at(self.duration);
        end.then(root.at(self.duration - bridge).inverse().then(end).part((time - self.duration) / bridge))
    }

    fn played_travel(&self, frames: ClipFrames<'_>, time: f64) -> Move {
        let clip = frames.clip;
        // A player is on a jump a little early, which would put the moment before it on the wrong side.
        let next = frames.jumps.get(frames.jumps.partition_point(|jump| jump.time <= time));
        if next.is_some_and(|jump| time >= jump.before || clip.place_of(jump.time - time) <= Clip::MARGIN) {
            return self.travel(time);
        }
        let blend = clip.frames_at(time);
        let [from, to] = [blend.from, blend.to].map(|frame| self.travel(frames.time(frame - clip.first_frame)));
        from.lerp(to, blend.share.into())
    }
}

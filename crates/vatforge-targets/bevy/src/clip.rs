//! What the shader works out from a clip and a time, for the CPU: frames, events and root motion.

use bevy::prelude::*;
use serde::Deserialize;

/// A time that is this many frames short of a frame or a jump counts as on it.
const MARGIN: f32 = 0.001;
/// A game that was suspended for an hour should not wake to thousands of footsteps.
const MAX_PASSES: f64 = 16.0;

/// One animation of a package.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct VatClip {
    pub name: String,
    /// In seconds.
    pub duration: f32,
    #[serde(rename = "loop")]
    pub looping: bool,
    /// Metres a second of extracted root motion, or zero.
    pub speed: f32,
    pub events: Vec<VatEvent>,
    /// x, z and yaw for each key.
    track: Vec<f32>,
    /// Each key's seconds, unless the keys are evenly spaced.
    #[serde(default)]
    track_times: Vec<f32>,
    #[serde(default)]
    first_frame: usize,
    #[serde(default)]
    frame_count: usize,
    #[serde(default)]
    interpolate: bool,
    #[serde(default)]
    jumps: Vec<f32>,
}

/// A named moment of a clip.
#[derive(Clone, Deserialize)]
#[non_exhaustive]
pub struct VatEvent {
    pub name: String,
    /// In seconds.
    pub time: f32,
}

impl VatClip {
    /// Where extracted root motion has taken the character, some seconds into one pass.
    pub fn root_at(&self, time: f32) -> Transform {
        let Some(last @ 1..) = (self.track.len() / 3).checked_sub(1) else { return Transform::IDENTITY };
        let place = self.place_among_keys(time, last);
        let first = (place as usize).min(last - 1);
        let [before, after] = [first, first + 1].map(|index| Vec3::from_slice(&self.track[index * 3..]));
        let [x, z, yaw] = before.lerp(after, place - first as f32).to_array();
        Transform::from_xyz(x, 0.0, z).with_rotation(Quat::from_rotation_y(yaw))
    }

    pub(crate) fn repeats(&self) -> bool {
        self.looping && self.duration > 0.0
    }

    /// Wraps a time into a loop, or clamps it to a clip that plays once. The very end stays the end.
    pub(crate) fn time_within(&self, time: f64) -> f64 {
        let duration = f64::from(self.duration);
        match self.repeats() && !(0.0..=duration).contains(&time) {
            true => time.rem_euclid(duration),
            false => time.clamp(0.0, duration),
        }
    }

    /// The root's move between two times that are not wrapped, seen from where it stands at the first.
    pub(crate) fn travel(&self, from: f64, to: f64) -> Isometry3d {
        let root = |time: f64| self.root_at(time as f32).to_isometry();
        let (start, end, duration) = (self.time_within(from), self.time_within(to), f64::from(self.duration));
        let passes = if self.repeats() { ((to - end - from + start) / duration).round() as i64 } else { 0 };
        let mut whole = if passes < 0 { root(duration).inverse() } else { root(duration) };
        let (mut moved, mut left) = (root(start).inverse(), passes.unsigned_abs());
        while left > 0 {
            moved = if left & 1 == 1 { moved * whole } else { moved };
            whole = whole * whole;
            left >>= 1;
        }
        moved * root(end)
    }

    /// The events on the way between two times, in order. The start counts and the end does not.
    pub(crate) fn events_between(&self, from: f64, to: f64) -> Vec<&VatEvent> {
        if self.events.is_empty() {
            return Vec::new();
        }
        let (direction, duration) = ((to - from).signum(), f64::from(self.duration));
        let (mut from, mut passes) = (from, 0..=0);
        if self.repeats() {
            from = from.clamp(to - MAX_PASSES * duration, to + MAX_PASSES * duration);
            let pass = |time: f64| (time / duration).floor() as i64;
            passes = pass(from.min(to)).saturating_sub(1)..=pass(from.max(to));
        }
        let along = |pass: i64, event: &VatEvent| direction * (f64::from(event.time) + pass as f64 * duration);
        let all = passes.flat_map(|pass| self.events.iter().map(move |event| (along(pass, event), event)));
        let mut passed: Vec<_> = all.filter(|(along, _)| (direction * from..direction * to).contains(along)).collect();
        passed.sort_by(|a, b| a.0.total_cmp(&b.0));
        passed.into_iter().map(|(_, event)| event).collect()
    }

    /// The two frames of the texture to blend, which have no jump between them, and the second one's share.
    pub(crate) fn frames_at(&self, time: f32) -> ([usize; 2], f32) {
        let last = self.frame_count.saturating_sub(1);
        let rate = if self.duration > 0.0 { last as f32 / self.duration } else { 0.0 };
        let place = time * rate;
        let whole = ((place + MARGIN) as usize).min(last);
        let mut frames = [whole, (whole + 1).min(last)];
        let mut places = frames.map(|frame| frame as f32);
        let reached = self.jumps.partition_point(|jump| jump * rate <= place + MARGIN);
        if let Some(jump) = self.jumps[..reached].last().filter(|&jump| jump * rate >= whole as f32 - MARGIN) {
            (frames[0], places[0]) = (last + 2 * reached, jump * rate);
        }
        if let Some(jump) = self.jumps.get(reached).filter(|&jump| jump * rate <= whole as f32 + 1.0 + MARGIN) {
            (frames[1], places[1]) = (last + 2 * reached + 1, jump * rate);
        }
        let span = places[1] - places[0];
        let share = if self.interpolate && span > 0.0 { ((place - places[0]) / span).clamp(0.0, 1.0) } else { 0.0 };
        (frames.map(|frame| self.first_frame + frame), share)
    }

    fn place_among_keys(&self, time: f32, last: usize) -> f32 {
        let times = &self.track_times;
        if times.is_empty() {
            return (time / self.duration).clamp(0.0, 1.0) * last as f32;
        }
        match times.partition_point(|&key| key <= time) {
            0 => 0.0,
            next if next > last => last as f32,
            next => (next - 1) as f32 + (time - times[next - 1]) / (times[next] - times[next - 1]),
        }
    }
}

//! From a time to the frames that show it.

use crate::manifest::Clip;

/// Two frames of the texture, and how far to go from the first to the second.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FrameBlend {
    pub from: u32,
    pub to: u32,
    pub share: f32,
}

/// A frame of the texture, and where in its clip it stands, counted in regular frames.
#[derive(Clone, Copy)]
struct Stop {
    frame: u32,
    place: f64,
}

impl Clip {
    /// Four to a texel, this many keep the clip table narrow enough for any GPU.
    pub const MAX_JUMPS: usize = 4096;

    /// A time that is this many frames short of a frame or a jump counts as on it, which absorbs rounding errors.
    pub const MARGIN: f64 = 0.001;

    /// The regular frames, and after them two for each jump: the poses just before it and just after.
    pub fn stored_frames(&self) -> u32 {
        self.frame_count + 2 * self.jumps.len() as u32
    }

    /// A time from 0 to the duration, counted in regular frames.
    pub fn place_of(&self, time: f64) -> f64 {
        if self.duration > 0.0 { time / self.duration * f64::from(self.frame_count - 1) } else { 0.0 }
    }

    /// Seconds from the clip's start to its `k`th frame.
    pub fn frame_time(&self, k: u32) -> f64 {
        f64::from(k) * self.duration / f64::from(self.frame_count.max(2) - 1)
    }

    /// Times from 0 to the duration stay as they are, the end included. Others wrap or clamp.
    pub fn local_time(&self, time: f64) -> f64 {
        // A caller who computes or types the duration may land a rounding error past it.
        let is_inside = (0.0..=self.duration * (1.0 + 1e-6) + 1e-6).contains(&time);
        if self.looping && !is_inside && self.duration > 0.0 {
            time.rem_euclid(self.duration)
        } else {
            time.clamp(0.0, self.duration)
        }
    }

    /// The nearest stored frames on either side of a time that have no jump between them.
    pub fn frames_at(&self, time: f64) -> FrameBlend {
        let last = self.frame_count - 1;
        let place = self.place_of(self.local_time(time));
        let k = ((place + Self::MARGIN) as u32).min(last);
        let reached = self.jumps.partition_point(|&jump| self.place_of(jump) <= place + Self::MARGIN);
        let from = (reached.checked_sub(1).and_then(|jump| self.after_jump(jump)))
            .filter(|stop| stop.place >= f64::from(k) - Self::MARGIN)
            .unwrap_or(self.regular(k));
        let to = (self.before_jump(reached))
            .filter(|stop| stop.place <= f64::from(k) + (1.0 + Self::MARGIN))
            .unwrap_or(self.regular((k + 1).min(last)));
        let span = to.place - from.place;
        let share = if self.interpolate && span > 0.0 { ((place - from.place) / span).clamp(0.0, 1.0) } else { 0.0 };
        FrameBlend { from: from.frame, to: to.frame, share: share as f32 }
    }

    fn regular(&self, k: u32) -> Stop {
        Stop { frame: self.first_frame + k, place: k.into() }
    }

    fn before_jump(&self, jump: usize) -> Option<Stop> {
        let place = self.place_of(*self.jumps.get(jump)?);
        Some(Stop { frame: self.first_frame + self.frame_count + 2 * jump as u32, place })
    }

    fn after_jump(&self, jump: usize) -> Option<Stop> {
        self.before_jump(jump).map(|before| Stop { frame: before.frame + 1, ..before })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(looping: bool, interpolate: bool, time: f64) -> (u32, u32, f32) {
        let clip = Clip { first_frame: 10, frame_count: 5, duration: 2.0, looping, interpolate, ..Clip::default() };
        let blend = clip.frames_at(time);
        (blend.from, blend.to, blend.share)
    }

    #[test]
    fn the_end_is_reached_and_later_times_wrap_or_clamp() {
        assert_eq!(at(true, true, 0.625), (11, 12, 0.25));
        assert_eq!(at(true, true, 2.0), (14, 14, 0.0));
        assert_eq!(at(true, true, 4.625), (11, 12, 0.25));
        assert_eq!(at(true, true, -0.25), (13, 14, 0.5));
        assert_eq!(at(false, true, 4.625), (14, 14, 0.0));
    }

    #[test]
    fn a_stepped_clip_does_not_blend_and_a_time_just_short_is_on_the_frame() {
        assert_eq!(at(false, false, 0.9), (11, 12, 0.0));
        assert_eq!(at(false, false, 0.9999), (12, 13, 0.0));
    }

    /// Frames 10 to 14 are a second apart, and the jumps have 15 and 16, 17 and 18, and so on.
    fn jumping(jumps: &[f64]) -> Clip {
        let jumps = jumps.into();
        Clip { first_frame: 10, frame_count: 5, duration: 4.0, interpolate: true, jumps, ..Clip::default() }
    }

    fn blend(from: u32, to: u32, share: f32) -> FrameBlend {
        FrameBlend { from, to, share }
    }

    #[test]
    fn no_blend_crosses_a_jump() {
        let clip = jumping(&[1.25, 1.75]);
        assert_eq!(clip.stored_frames(), 9);
        assert_eq!(clip.frames_at(0.5), blend(10, 11, 0.5));
        assert_eq!(clip.frames_at(1.125), blend(11, 15, 0.5));
        assert_eq!(clip.frames_at(1.2495), blend(16, 17, 0.0));
        assert_eq!(clip.frames_at(1.375), blend(16, 17, 0.25));
        assert_eq!(clip.frames_at(1.9375), blend(18, 12, 0.75));
        assert_eq!(clip.frames_at(2.5), blend(12, 13, 0.5));
        assert_eq!(Clip { looping: true, ..clip.clone() }.frames_at(5.375), blend(16, 17, 0.25));
        assert_eq!(Clip { interpolate: false, ..clip }.frames_at(1.375), blend(16, 17, 0.0));
    }

    #[test]
    fn a_jump_on_a_frame_or_a_rounding_error_from_it_takes_its_place() {
        for jump in [2.0 - 1e-9, 2.0, 2.0 + 1e-9] {
            let clip = jumping(&[jump, 4.0]);
            assert_eq!(clip.frames_at(1.75), blend(11, 15, 0.75));
            assert_eq!(clip.frames_at(2.25), blend(16, 13, 0.25));
            assert_eq!(clip.frames_at(3.5), blend(13, 17, 0.5));
            assert_eq!(clip.frames_at(4.0), blend(18, 14, 0.0));
        }
    }
}

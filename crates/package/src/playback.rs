//! From a time to the frames that show it.

use crate::manifest::Clip;

/// Two frames of the texture, and how far to go from the first to the second.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FrameBlend {
    pub from: u32,
    pub to: u32,
    pub share: f32,
}

impl Clip {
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

    pub fn frames_at(&self, time: f64) -> FrameBlend {
        let last = self.frame_count - 1;
        let place = if self.duration > 0.0 { self.local_time(time) / self.duration * f64::from(last) } else { 0.0 };
        let k = ((place + 0.001) as u32).min(last);
        let share = if self.interpolate { (place - f64::from(k)).max(0.0) as f32 } else { 0.0 };
        FrameBlend { from: self.first_frame + k, to: self.first_frame + (k + 1).min(last), share }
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
}

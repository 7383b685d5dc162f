//! When a clip's stored frames are, and which two of them play at each moment.

use vatforge_package::manifest::Clip;

use super::course::Jump;

/// A clip's regular frames, and after them two frames for each of its jumps.
#[derive(Clone, Copy)]
pub struct ClipFrames<'a> {
    pub clip: &'a Clip,
    /// There is one for each of the clip's `jumps`.
    pub jumps: &'a [Jump],
}

/// A time in which a player blends one pair of frames.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stretch {
    /// The two frames, counted from the clip's first.
    pub frames: [u32; 2],
    /// The times at which the blend is wholly the one and wholly the other.
    pub span: [f64; 2],
    /// Where the stretch ends. It is short of the span's end by the instant that a jump takes.
    pub end: f64,
}

impl Stretch {
    /// The one moment at which frame `k` plays alone.
    pub fn on_frame(k: u32, time: f64) -> Self {
        Self { frames: [k; 2], span: [time, time + 1.0], end: time }
    }

    /// How far the blend has come at a time.
    pub fn share(&self, time: f64) -> f64 {
        ((time - self.span[0]) / (self.span[1] - self.span[0])).clamp(0.0, 1.0)
    }
}

impl ClipFrames<'_> {
    /// The moment whose pose the `k`th stored frame holds.
    pub fn time(self, k: u32) -> f64 {
        let Some(extra) = k.checked_sub(self.clip.frame_count) else { return self.clip.frame_time(k) };
        let jump = self.jumps[extra as usize / 2];
        if extra.is_multiple_of(2) { jump.before } else { jump.time }
    }

    /// What plays between regular frames `k` and `k + 1`. That is one stretch, unless the clip jumps there.
    pub fn stretches(self, k: u32) -> Vec<Stretch> {
        let [start, end] = [k, k + 1].map(|k| self.clip.frame_time(k));
        let margin = Clip::MARGIN * (end - start);
        let first = self.jumps.partition_point(|jump| jump.time < start - margin);
        let inside = self.jumps[first..].iter().take_while(|jump| jump.time <= end + margin);
        let mut stretches = Vec::new();
        let mut from = k;
        let mut since = start;
        for (jump, before) in inside.zip((self.clip.frame_count + 2 * first as u32..).step_by(2)) {
            if jump.time > since + margin {
                stretches.push(Stretch { frames: [from, before], span: [since, jump.time], end: jump.before });
            }
            from = before + 1;
            since = jump.time;
        }
        if since < end - margin {
            stretches.push(Stretch { frames: [from, k + 1], span: [since, end], end });
        }
        stretches
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stretches_are_those_that_a_player_blends() {
        let times = [0.25, 0.75, 2.0];
        let jumps = times.map(|time| Jump { before: time - 0.01, time, distance: 1.0, point: 0 });
        let clip = Clip { frame_count: 4, duration: 3.0, interpolate: true, jumps: times.into(), ..Clip::default() };
        let frames = ClipFrames { clip: &clip, jumps: &jumps };
        let all: Vec<Stretch> = (0..3).flat_map(|k| frames.stretches(k)).collect();
        assert_eq!(all.iter().map(|one| one.frames).collect::<Vec<_>>(), [[0, 4], [5, 6], [7, 1], [1, 8], [9, 3]]);
        for stretch in all {
            let time = stretch.span[0] + 0.125;
            let blend = clip.frames_at(time);
            assert_eq!(([blend.from, blend.to], blend.share), (stretch.frames, stretch.share(time) as f32));
        }
        assert_eq!([3, 4, 5].map(|k| frames.time(k)), [3.0, 0.24, 0.25]);
    }
}

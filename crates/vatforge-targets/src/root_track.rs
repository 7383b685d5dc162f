//! A clip's root motion as keys to blend between, so that no engine's script has to know about jumps.

use serde::Serialize;
use vatforge_package::manifest::Clip;

#[derive(Debug, Default, Serialize)]
pub(crate) struct RootTrack {
    /// Each key's x, z and yaw, end to end, because Unity's JSON reader has no arrays of arrays.
    #[serde(rename = "track")]
    moves: Vec<f32>,
    /// Each key's seconds, with two keys at the time of a leap. Empty when the keys are evenly spaced.
    #[serde(rename = "trackTimes", skip_serializing_if = "Vec::is_empty")]
    times: Vec<f64>,
}

/// A moment with a stored pose: the entries of the clip's track on the way to it, and from it on.
struct Stop {
    time: f64,
    arriving: usize,
    leaving: usize,
}

impl RootTrack {
    pub fn new(clip: &Clip) -> Self {
        if clip.track.is_empty() || (clip.interpolate && clip.jumps.is_empty()) {
            return Self { moves: clip.track.concat(), times: Vec::new() };
        }
        let mut track = Self::default();
        let mut held = 0;
        for stop in stops(clip) {
            let arriving = if clip.interpolate { stop.arriving } else { held };
            if arriving == stop.leaving {
                track.push(stop.time, clip.track[arriving]);
            } else {
                // The mesh leaps this much early, and the root must leap with it.
                let time = stop.time - Clip::MARGIN * clip.frame_time(1);
                track.push(time, clip.track[arriving]);
                track.push(time, clip.track[stop.leaving]);
            }
            held = stop.leaving;
        }
        track
    }

    fn push(&mut self, time: f64, entry: [f32; 3]) {
        self.times.push(time);
        self.moves.extend(entry);
    }
}

/// In the order of play. A jump that falls on a frame takes its place.
fn stops(clip: &Clip) -> Vec<Stop> {
    let has_jump = |k: u32| {
        let next = clip.jumps.partition_point(|&time| clip.place_of(time) < f64::from(k) - Clip::MARGIN);
        clip.jumps.get(next).is_some_and(|&time| clip.place_of(time) <= f64::from(k) + Clip::MARGIN)
    };
    let frame = |k: u32| Stop { time: clip.frame_time(k), arriving: k as usize, leaving: k as usize };
    let befores = (clip.frame_count as usize..).step_by(2);
    let jumps = clip.jumps.iter().zip(befores).map(|(&time, arriving)| Stop { time, arriving, leaving: arriving + 1 });
    let mut stops: Vec<Stop> = (0..clip.frame_count).filter(|&k| !has_jump(k)).map(frame).chain(jumps).collect();
    stops.sort_by(|a, b| a.time.total_cmp(&b.time));
    stops
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The time in milliseconds and the x of each key, for three frames a second apart.
    fn keys(interpolate: bool, jumps: &[f64], xs: &[f32]) -> Vec<(i32, f32)> {
        let track = xs.iter().map(|&x| [x, 0.0, 0.0]).collect();
        let clip = Clip { frame_count: 3, duration: 2.0, interpolate, jumps: jumps.into(), track, ..Clip::default() };
        let RootTrack { moves, times } = RootTrack::new(&clip);
        times.iter().map(|time| (time * 1000.0).round() as i32).zip(moves.into_iter().step_by(3)).collect()
    }

    #[test]
    fn a_jump_is_two_keys_at_one_time() {
        assert_eq!(
            keys(true, &[0.5, 2.0], &[0.0, 11.0, 22.0, 0.5, 10.5, 12.0, 22.0]),
            [(0, 0.0), (499, 0.5), (499, 10.5), (1000, 11.0), (1999, 12.0), (1999, 22.0)]
        );
    }

    #[test]
    fn a_stepped_clip_holds_each_entry_until_the_next() {
        assert_eq!(keys(false, &[], &[0.0, 1.0, 2.0]), [(0, 0.0), (999, 0.0), (999, 1.0), (1999, 1.0), (1999, 2.0)]);
    }
}

//! The frame rates and frame counts that a search tries.

use crate::clips::{PlannedClip, frame_count};

/// Sources are keyed at these rates or at their halves, and a frame on every key blends far better than one beside it.
const RATES: [f64; 23] = [
    5.0, 10.0, 15.0, 20.0, 24.0, 30.0, 36.0, 40.0, 45.0, 48.0, 50.0, 60.0, 72.0, 75.0, 90.0, 96.0, 100.0, 120.0, 144.0,
    150.0, 180.0, 200.0, 240.0,
];
/// When the fewest frames are wanted, the counts that are tried grow by this share, which keeps the work near linear.
const FINENESS: u32 = 128;
/// The same above a clip's usual count, where each trial costs more and saves a smaller share.
const COARSENESS: u32 = 16;

/// The rates from `least` to `most`, rising, with both of those among them.
pub fn ladder(least: f64, most: f64) -> Vec<f64> {
    let doublings = (1..).flat_map(|octave| [180.0, 240.0].map(|rate| rate * 2f64.powi(octave)));
    let between = RATES.into_iter().chain(doublings).take_while(|&rate| rate < most).filter(|&rate| rate > least);
    [least].into_iter().chain(between).chain((most > least).then_some(most)).collect()
}

/// The counts of regular frames to try for a clip, rising. The last is the most that it may have.
pub(super) fn counts(planned: &PlannedClip, rates: &[f64], goes_below: bool) -> Vec<u32> {
    let mut counts: Vec<u32> = rates.iter().map(|&rate| frame_count(planned.clip.duration, rate)).collect();
    if goes_below {
        let usual = counts[0];
        let most = counts[counts.len() - 1];
        let next = |&count: &u32| Some(count + 1 + count / if count < usual { FINENESS } else { COARSENESS });
        counts.extend(std::iter::successors(Some(2), next).take_while(|&count| count < most));
    }
    counts.sort_unstable();
    counts.dedup();
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ladder_has_both_of_its_ends() {
        assert_eq!(ladder(30.0, 47.0), [30.0, 36.0, 40.0, 45.0, 47.0]);
        assert_eq!(ladder(200.0, 1000.0), [200.0, 240.0, 360.0, 480.0, 720.0, 960.0, 1000.0]);
        assert_eq!(ladder(12.0, 12.0), [12.0]);
    }
}

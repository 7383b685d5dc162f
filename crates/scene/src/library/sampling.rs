//! Chooses the times at which tracks are sampled, where their keys cannot be converted one by one.

use std::sync::Arc;

use vatforge_core::Result;

use crate::{Animation, Interpolation, Track};

/// How long a stepped key takes among smooth ones.
pub(super) const STEP_SECONDS: f32 = 1e-4;
const MAX_GAP_SAMPLES: f32 = 1024.0;

/// Every key of the tracks, with the gaps between sparse ones filled at `rate`. `check` is told the count as it grows.
pub(super) fn times(
    tracks: &[&Track],
    clip: &Animation,
    rate: f32,
    check: impl Fn(usize) -> Result<()>,
) -> Result<(Arc<[f32]>, Interpolation)> {
    let mut moving: Vec<&Track> = tracks.iter().copied().filter(|track| track.moves()).collect();
    let all_stepped = moving.iter().all(|track| track.interpolation == Interpolation::Step);
    let mut keys = vec![clip.start as f32];
    if !all_stepped {
        keys.extend(moving.iter().flat_map(|track| leaps(track)).map(|time| time - STEP_SECONDS));
    }
    moving.dedup_by(|a, b| a.times == b.times);
    keys.extend(moving.iter().flat_map(|track| track.times.iter()));
    keys.sort_by(f32::total_cmp);
    keys.dedup();
    let mut times = vec![keys[0]];
    for gap in keys.windows(2) {
        let length = gap[1] - gap[0];
        let pieces = if all_stepped { 1.0 } else { (length * rate).round().clamp(1.0, MAX_GAP_SAMPLES) };
        check(times.len() + pieces as usize)?;
        times.extend((1..pieces as usize).map(|piece| gap[1].min(gap[0] + length * piece as f32 / pieces)));
        times.push(gap[1]);
    }
    Ok((times.into(), if all_stepped { Interpolation::Step } else { Interpolation::Linear }))
}

/// The times at which a track may change at once: its stepped keys, and two keys at one time.
fn leaps(track: &Track) -> impl Iterator<Item = f32> {
    let is_leap = |pair: &&[f32]| track.interpolation == Interpolation::Step || pair[0] == pair[1];
    track.times.windows(2).filter(is_leap).map(|pair| pair[1])
}

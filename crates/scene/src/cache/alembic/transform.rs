//! An Xform's samples as keys.

use vatforge_alembic::Xform;
use vatforge_core::Result;

use super::Clock;
use crate::cache::sampled::Key;
use crate::limits::{self, check_magnitude};

/// Keys turn the short way round, so a longer turn is cut into steps of at most this many degrees.
const STEP_DEGREES: f64 = 90.0;
const MOST_STEPS: f64 = 64.0;

/// There is at least one.
pub(super) fn keys(xform: &Xform, clock: &Clock) -> Result<Vec<Key>> {
    let times = clock.times(xform.times()?);
    if times.is_empty() {
        return Ok(vec![Key { time: 0.0, matrix: xform.matrix(&xform.values(0)?) }]);
    }
    let read = |(sample, &time): (usize, &f64)| {
        let checked = |values: Vec<f64>| check_magnitude(values.iter().copied(), "its transform").map(|()| values);
        xform.values(sample).and_then(checked).map_err(|error| clock.locate(error, time))
    };
    let samples: Vec<Vec<f64>> = times.iter().enumerate().map(read).collect::<Result<_>>()?;
    let counting: Vec<usize> = xform.angles().filter(|&angle| counts_turns(&samples, angle)).collect();
    let mut keys = vec![Key { time: times[0], matrix: xform.matrix(&samples[0]) }];
    for ([from, to], [start, end]) in samples.array_windows().zip(times.array_windows()) {
        let degrees: f64 = counting.iter().map(|&angle| (to[angle] - from[angle]).abs()).sum();
        let steps = if degrees < 180.0 { 1.0 } else { (degrees / STEP_DEGREES).ceil().min(MOST_STEPS) };
        for share in (1..steps as u32).map(|step| f64::from(step) / steps) {
            let values: Vec<f64> = from.iter().zip(to).map(|(from, to)| from + (to - from) * share).collect();
            keys.push(Key { time: start + (end - start) * share, matrix: xform.matrix(&values) });
        }
        keys.push(Key { time: *end, matrix: xform.matrix(to) });
        limits::check(keys.len(), limits::CACHE_FRAMES, "keys of one transform")?;
    }
    Ok(keys)
}

/// An angle that stays within one turn may have been wrapped, and then a step from 179 to -179 degrees is a short one.
fn counts_turns(samples: &[Vec<f64>], angle: usize) -> bool {
    let is_within = |low: f64| samples.iter().all(|values| (low - 0.01..=low + 360.01).contains(&values[angle]));
    !is_within(-180.0) && !is_within(0.0)
}

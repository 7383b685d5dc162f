//! Finds the instant between two frames at which playback is farthest from the source. A bake and a check both use this,
//! so they look at the same moments.
//!
//! The error is smooth between the source's keys, and may have a corner at each. So it is taken at every key, at even
//! steps between keys that are far apart, and then ever closer around each peak that could be the worst.

use vatforge_core::Result;

use crate::clips::{Path, PlannedClip, Stretch, key_slack};

/// A peak below this share of the worst so far cannot overtake it between two samples.
const NEAR_WORST: f32 = 0.75;
/// A peak whose neighbours reach this share of it is flat enough to be within 2% of its true top.
const FLAT: f32 = 0.9;
/// A parabola is 0.75 of its top at its quarters. More than this shows that it leans.
const LEANING: f32 = 0.82;
/// Rounding alone explains an error of up to this many times itself, and has no peaks between frames.
const NOISE_MULTIPLE: f32 = 3.0;
const HALVINGS: usize = 4;

/// How closely to look at one stretch.
#[derive(Debug, Clone, Copy)]
pub struct Scrutiny {
    /// The worst error that is known already. A smaller one need not be found exactly.
    pub known: f32,
    /// An error at which the search may stop, since the caller only wants to know whether there is one.
    pub enough: f32,
    /// About how far rounding moves the stored frames.
    pub noise: f32,
    /// Whether the player moves points in straight lines from frame to frame.
    pub blends_straight: bool,
}

/// A moment, and how far off playback is at it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Instant {
    pub time: f64,
    pub metres: f32,
}

/// Gives the error at a time. Its second argument is a floor: an error below that may be given as anything less.
pub type ErrorAt<'a> = dyn FnMut(f64, f32) -> Result<f32> + 'a;

/// Gives the worst of the instants inside a stretch. Its own two frames are left to the measure of the stored frames.
pub fn worst_instant(
    planned: &PlannedClip,
    stretch: &Stretch,
    scrutiny: Scrutiny,
    error_at: &mut ErrorAt<'_>,
) -> Result<Instant> {
    let start = stretch.span[0];
    let slack = key_slack(planned.clip.source.start + stretch.end);
    let keys = &planned.course.keys[planned.course.keys.partition_point(|&key| key <= start + slack)..];
    let keys = &keys[..keys.partition_point(|&key| key < stretch.end - slack)];
    let mut search = Search { scrutiny, error_at, worst: Instant { time: start, metres: 0.0 } };
    if stretch.end <= start + slack {
        return Ok(search.worst);
    }
    let path = planned.course.path;
    let ends = [start, stretch.end].map(|time| Instant { time, metres: 0.0 });
    if path == Path::Arcs && keys.is_empty() && scrutiny.blends_straight && planned.clip.interpolate {
        search.parabola(ends)?;
        return Ok(search.worst);
    }
    let mut times = if path == Path::Straight { keys.to_vec() } else { sample_times(start, keys, stretch.end, path) };
    if !planned.clip.interpolate {
        // A held frame is at its worst just before the next.
        times.push(stretch.end - slack);
    }
    // A stretch that is far too long nearly always shows it in its middle.
    if keys.len() > 4 && scrutiny.enough.is_finite() {
        search.at(times[times.len() / 2])?;
    }
    let mut samples = vec![ends[0]];
    for time in times {
        if search.has_enough() {
            return Ok(search.worst);
        }
        samples.push(search.at(time)?);
    }
    samples.push(ends[1]);
    if path != Path::Straight && planned.clip.interpolate {
        samples.array_windows().try_for_each(|&around| search.climb(around))?;
    }
    Ok(search.worst)
}

/// The keys, and enough times between them that no piece is over a quarter of the stretch.
fn sample_times(start: f64, keys: &[f64], end: f64, path: Path) -> Vec<f64> {
    let corners: Vec<f64> = [start].into_iter().chain(keys.iter().copied()).chain([end]).collect();
    // A spline can leave a key and come back within one piece, in a single swing or in two.
    let least = if path == Path::Curves { 3.0 } else { 1.0 };
    let mut times = Vec::new();
    for &[from, to] in corners.array_windows() {
        let pieces = (4.0 * (to - from) / (end - start) - 1e-6).ceil().max(least);
        times.extend((1..=pieces as u32).map(|piece| from + (to - from) * f64::from(piece) / pieces));
    }
    times.pop();
    times
}

struct Search<'a, 'f> {
    scrutiny: Scrutiny,
    error_at: &'a mut ErrorAt<'f>,
    worst: Instant,
}

impl Search<'_, '_> {
    fn floor(&self) -> f32 {
        NEAR_WORST * self.scrutiny.known.max(self.worst.metres)
    }

    fn has_enough(&self) -> bool {
        self.worst.metres > self.scrutiny.enough
    }

    fn at(&mut self, time: f64) -> Result<Instant> {
        self.at_least(time, self.floor())
    }

    /// An error below `floor` may come back as anything less.
    fn at_least(&mut self, time: f64, floor: f32) -> Result<Instant> {
        let instant = Instant { time, metres: (self.error_at)(time, floor)? };
        if instant.metres > self.worst.metres {
            self.worst = instant;
        }
        Ok(instant)
    }

    /// Whether a closer look around a sample could find a new worst.
    fn is_promising(&self, metres: f32) -> bool {
        let stands_out = metres > self.scrutiny.known || metres > NOISE_MULTIPLE * self.scrutiny.noise;
        metres >= self.floor() && stands_out && !self.has_enough()
    }

    /// A chord misses an arc by a parabola, so its middle nearly always tells all.
    fn parabola(&mut self, [start, end]: [Instant; 2]) -> Result<()> {
        let near_known = FLAT * self.scrutiny.known;
        let middle = self.at_least(start.time.midpoint(end.time), near_known)?;
        if middle.metres < near_known || !self.is_promising(middle.metres) {
            return Ok(());
        }
        let early = self.at_least(start.time.midpoint(middle.time), LEANING * middle.metres)?;
        let late = self.at_least(middle.time.midpoint(end.time), LEANING * middle.metres)?;
        if early.metres.max(late.metres) <= LEANING * middle.metres {
            return Ok(());
        }
        [start, early, middle, late, end].array_windows().try_for_each(|&around| self.climb(around))
    }

    /// Closes in on the top of the middle sample, if that is a peak.
    fn climb(&mut self, [mut left, mut peak, mut right]: [Instant; 3]) -> Result<()> {
        if peak.metres < left.metres.max(right.metres) || !self.is_promising(peak.metres) {
            return Ok(());
        }
        for _ in 0..HALVINGS {
            if left.metres.min(right.metres) >= FLAT * peak.metres || self.has_enough() {
                break;
            }
            let early = self.at(left.time.midpoint(peak.time))?;
            let late = self.at(peak.time.midpoint(right.time))?;
            [left, peak, right] = if peak.metres >= early.metres.max(late.metres) {
                [early, peak, late]
            } else if early.metres >= late.metres {
                [left, early, peak]
            } else {
                [peak, late, right]
            };
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::clips::Course;

    fn worst_of(keys: &[f64], path: Path, error: impl Fn(f64) -> f64) -> f32 {
        let mut planned = PlannedClip::default();
        planned.clip.interpolate = true;
        planned.course = Arc::new(Course { keys: keys.into(), path, ..Course::default() });
        let stretch = Stretch { frames: [0, 1], span: [0.0, 1.0], end: 1.0 };
        let scrutiny = Scrutiny { known: 0.0, enough: f32::INFINITY, noise: 0.0, blends_straight: true };
        worst_instant(&planned, &stretch, scrutiny, &mut |time, _| Ok(error(time).abs() as f32)).unwrap().metres
    }

    #[test]
    fn peaks_are_found_wherever_they_are() {
        let within = |found: f32, top: f32| (0.98 * top..=top * 1.0001).contains(&found);
        // A corner at a key, a lean to one side, and a double swing that passes through the middle.
        assert_eq!(worst_of(&[0.1], Path::Straight, |t| (t / 0.1).min((1.0 - t) / 0.9)), 1.0);
        assert!(within(worst_of(&[], Path::Arcs, |t| t * t * (1.0 - t)), 4.0 / 27.0));
        assert!(within(worst_of(&[], Path::Curves, |t| t * (t - 0.5) * (t - 1.0)), 3f32.sqrt() / 36.0));
    }
}

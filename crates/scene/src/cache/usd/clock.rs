//! The stage's time codes.

use std::sync::Arc;

use vatforge_core::Result;

use crate::limits;

/// A jump is two keys: its new value at its time, and its old one this many time codes earlier.
pub(super) const JUMP: f64 = 1e-6;
/// Layer offsets leave a time code up to this far from its sample.
pub(super) const ROUNDING: f64 = 1e-8;
/// An exporter that keeps time as float32 leaves a sample up to this far from its frame.
pub(super) const OFF_FRAME: f64 = 1e-3;
/// A stage with more time codes a second than this counts in ticks, and not in frames.
const MOST_FRAMES_A_SECOND: f64 = 240.0;

#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub codes_per_second: f64,
    /// The stage's own range, if it has one that is not empty.
    pub range: Option<Span>,
}

/// From one time code to a later one.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: f64,
    pub end: f64,
}

impl Span {
    pub fn of(times: &[f64]) -> Option<Self> {
        if let [start, .., end] = *times { Some(Self { start, end }) } else { None }
    }

    pub fn hull(spans: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        spans.into_iter().flatten().reduce(|a, b| Self { start: a.start.min(b.start), end: a.end.max(b.end) })
    }
}

impl Clock {
    pub fn seconds(&self, code: f64) -> f64 {
        code / self.codes_per_second
    }

    pub fn track_times(&self, codes: &[f64]) -> Arc<[f32]> {
        codes.iter().map(|&code| self.seconds(code) as f32).collect()
    }

    /// The time codes in one frame.
    pub fn frame(&self) -> f64 {
        (self.codes_per_second / MOST_FRAMES_A_SECOND).ceil()
    }

    /// Leaves out pre-roll. A range that misses the span altogether was never set for it.
    pub fn cut(&self, span: Span) -> Span {
        let within = self.range.map(|range| Span { start: range.start.max(span.start), end: range.end.min(span.end) });
        within.filter(|within| within.start < within.end).unwrap_or(span)
    }

    /// The samples that the stage's range needs.
    pub fn needed<'a>(&self, times: &'a [f64]) -> &'a [f64] {
        let Some(span) = Span::of(times).map(|span| self.cut(span)) else { return times };
        let first = times.partition_point(|&time| time <= span.start + ROUNDING).saturating_sub(1);
        let last = times.partition_point(|&time| time < span.end - ROUNDING);
        &times[first..=last.clamp(first, times.len() - 1)]
    }

    /// The samples that the stage's range needs, and every whole frame between them.
    pub fn with_frames(&self, times: &[f64]) -> Result<Vec<f64>> {
        let mut times = self.needed(times).to_vec();
        if let Some(span) = Span::of(&times).map(|span| self.cut(span)) {
            let [first, last] = [(span.start / self.frame()).ceil(), (span.end / self.frame()).floor()];
            limits::check((last - first) as usize, limits::CACHE_FRAMES, "frames")?;
            let is_free = |time: &f64| {
                let nearest = times.get(times.partition_point(|&sample| sample < time - OFF_FRAME));
                nearest.is_none_or(|&sample| sample > time + OFF_FRAME)
            };
            let frames = (first as i64..=last as i64).map(|frame| frame as f64 * self.frame());
            times.extend(frames.filter(is_free).collect::<Vec<_>>());
        }
        Ok(merged(times))
    }
}

/// Sorts time codes, and drops those that only rounding tells apart.
pub(super) fn merged(times: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut times: Vec<f64> = times.into_iter().collect();
    times.sort_by(f64::total_cmp);
    times.dedup_by(|next, kept| *next - *kept <= ROUNDING);
    times
}

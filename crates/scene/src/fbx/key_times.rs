//! When to sample FBX curves, so that straight lines between the samples follow them.

use ufbx::{AnimCurve, ExtrapolationMode, Keyframe};
use vatforge_core::{Error, Result};

use crate::Interpolation;

/// Keys this close together were baked by the exporter. Their Euler angles may flip from one to the next, so the
/// rotations are blended and the curves between them are not followed.
pub(super) const BAKED_SPACING: f64 = 1.0 / 19.5;
/// Wider gaps are sampled at the first multiple of the file's frame rate that reaches this.
const MIN_RATE: f64 = 120.0;
/// How long a stepped key takes among smooth ones: longer than a track's snapping to keys, shorter than any frame.
const STEP_SECONDS: f64 = 1e-4;
/// Node transforms and blend weights, over all takes.
const MAX_SAMPLES: usize = 20_000_000;

/// Seconds, from and to.
pub(super) type Span = (f64, f64);

pub(super) struct KeyTimes {
    pub times: Vec<f64>,
    pub interpolation: Interpolation,
}

pub(super) struct Sampler {
    rate: f64,
    samples: usize,
}

impl Sampler {
    pub fn new(fbx: &ufbx::Scene) -> Self {
        let fps = frame_rate(fbx);
        Self { rate: fps * (MIN_RATE / fps).ceil(), samples: 0 }
    }

    /// Counts work against the limit before it is done.
    pub fn charge(&mut self, samples: usize) -> Result<()> {
        self.samples = self.samples.saturating_add(samples);
        if self.samples <= MAX_SAMPLES {
            return Ok(());
        }
        Err(Error::new(
            format!("the takes need more than the limit of {MAX_SAMPLES} samples of a node or a blend shape"),
            "shorten the takes, or export them to several files",
        ))
    }

    /// The times for `width` values that depend on `curves`.
    pub fn times(&mut self, curves: &[&AnimCurve], span: Span, width: usize) -> Result<KeyTimes> {
        let (mut keys, mut all_stepped) = (Vec::new(), true);
        self.charge(width + curves.len())?;
        for curve in curves.iter().filter(|curve| moves(curve, span)) {
            all_stepped &= !runs_on(curve, span);
            // A node's nine curves cost about one sample between them.
            self.charge(window(curve, span).len() / 9)?;
            for pair in window(curve, span).windows(2) {
                keys.extend([pair[0].time, pair[1].time]);
                match pair[0].interpolation {
                    ufbx::Interpolation::ConstantPrev => keys.push(pair[1].time - STEP_SECONDS),
                    ufbx::Interpolation::ConstantNext => keys.push(pair[0].time + STEP_SECONDS),
                    _ => all_stepped = false,
                }
            }
        }
        if keys.is_empty() && all_stepped {
            return Ok(KeyTimes { times: vec![span.0], interpolation: Interpolation::Linear });
        }
        keys.retain(|&time| span.0 < time && time < span.1);
        keys.extend([span.0, span.1]);
        keys.sort_by(f64::total_cmp);
        keys.dedup();
        self.charge(keys.len().saturating_mul(width))?;
        if all_stepped {
            return Ok(KeyTimes { times: keys, interpolation: Interpolation::Step });
        }
        Ok(KeyTimes { times: self.fill_gaps(&keys, width)?, interpolation: Interpolation::Linear })
    }

    fn fill_gaps(&mut self, keys: &[f64], width: usize) -> Result<Vec<f64>> {
        let mut times = vec![keys[0]];
        for pair in keys.windows(2) {
            if pair[1] - pair[0] > BAKED_SPACING {
                let (first, last) = ((pair[0] * self.rate + 0.1).ceil(), (pair[1] * self.rate - 0.1).floor());
                let count = (last - first + 1.0) as usize;
                self.charge(count.saturating_mul(width))?;
                times.extend((0..count).map(|step| (first + step as f64) / self.rate));
            }
            times.push(pair[1]);
        }
        Ok(times)
    }
}

pub(super) fn frame_rate(fbx: &ufbx::Scene) -> f64 {
    Some(fbx.settings.frames_per_second).filter(|fps| (1.0..=1000.0).contains(fps)).unwrap_or(30.0)
}

/// The times that a curve has something to say about: from its first key to its last, or without end if it repeats.
pub(super) fn reach(curve: &AnimCurve) -> Option<Span> {
    let (first, last) = keyed_span(curve)?;
    let holds = |end: &ufbx::Extrapolation| end.mode == ExtrapolationMode::Constant || first == last;
    Some((
        if holds(&curve.pre_extrapolation) { first } else { f64::NEG_INFINITY },
        if holds(&curve.post_extrapolation) { last } else { f64::INFINITY },
    ))
}

pub(super) fn keyed_span(curve: &AnimCurve) -> Option<Span> {
    Some((curve.keyframes.first()?.time, curve.keyframes.last()?.time))
}

pub(super) fn hull(a: Span, b: Span) -> Span {
    (a.0.min(b.0), a.1.max(b.1))
}

/// The keys within a span, and one on either side.
pub(super) fn window(curve: &AnimCurve, span: Span) -> &[Keyframe] {
    let keys: &[Keyframe] = &curve.keyframes;
    let first = keys.partition_point(|key| key.time <= span.0).saturating_sub(1);
    let end = keys.len().min(keys.partition_point(|key| key.time < span.1) + 1);
    &keys[first.min(end)..end]
}

/// Whether the span reaches a part of the curve that is extrapolated.
pub(super) fn runs_on(curve: &AnimCurve, span: Span) -> bool {
    keyed_span(curve)
        .zip(reach(curve))
        .is_some_and(|(keyed, reach)| span.0.max(reach.0) < keyed.0 || span.1.min(reach.1) > keyed.1)
}

fn moves(curve: &AnimCurve, span: Span) -> bool {
    let changes = |pair: &[Keyframe]| {
        let is_curved = pair[0].interpolation == ufbx::Interpolation::Cubic;
        pair[0].value != pair[1].value || (is_curved && (pair[0].right.dy != 0.0 || pair[1].left.dy != 0.0))
    };
    runs_on(curve, span) || window(curve, span).windows(2).any(changes)
}

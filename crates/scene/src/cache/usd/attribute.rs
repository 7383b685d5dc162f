//! An attribute's value at any time, whether it is a constant, samples, value clips or a spline.

use std::rc::Rc;

use openusd::sdf::{LayerOffset, Value};
use vatforge_core::{Context, Error, Result};

use super::arrays::Arrays;
use super::clock::{Clock, JUMP, ROUNDING, Span, merged};
use super::spline::Spline;
use super::values::Typed;
use crate::limits;

/// A stored value, or a place between two.
#[derive(Clone)]
pub(super) struct Key {
    value: Rc<Value>,
    toward: Option<(Rc<Value>, f64)>,
}

impl From<Value> for Key {
    fn from(value: Value) -> Self {
        Self { value: Rc::new(value), toward: None }
    }
}

/// Keys at rising times.
#[derive(Default)]
pub(super) struct Samples {
    pub times: Vec<f64>,
    keys: Vec<Key>,
}

impl Samples {
    pub fn new(mut keys: Vec<(f64, Key)>) -> Result<Self> {
        limits::check(keys.len(), limits::CACHE_FRAMES, "time samples")?;
        limits::check_magnitude(keys.iter().map(|key| key.0), "a time code")?;
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        keys.dedup_by(|next, kept| next.0 - kept.0 <= ROUNDING);
        let (times, keys) = keys.into_iter().unzip();
        Ok(Self { times, keys })
    }

    /// A layer's field of time samples, if it has any.
    pub fn of_field(field: Option<Value>, offset: LayerOffset) -> Result<Option<Self>> {
        let Some(Value::TimeSamples(samples)) = field else { return Ok(None) };
        let keys = samples.into_iter().map(|(time, value)| (offset.apply(time), value.into()));
        Ok(Some(Self::new(keys.collect())?).filter(|samples| !samples.times.is_empty()))
    }

    /// Of samples that are all stored values.
    pub fn key_at(&self, time: f64) -> Key {
        let (key, next) = self.around(time);
        Key { value: key.value.clone(), toward: next.map(|(next, share)| (next.value.clone(), share)) }
    }

    /// The key that holds at a time, and the next one with its share if the time is between them.
    fn around(&self, time: f64) -> (&Key, Option<(&Key, f64)>) {
        let next = self.times.partition_point(|&at| at <= time + ROUNDING);
        let held = next.saturating_sub(1);
        let is_between = next > 0 && next < self.times.len() && time - self.times[held] > ROUNDING;
        let share = || (time - self.times[held]) / (self.times[next] - self.times[held]);
        (&self.keys[held], is_between.then(|| (&self.keys[next], share())))
    }
}

pub(super) enum Source {
    Constant(Key),
    Samples(Samples),
    /// With the offset from its layer's time to the stage's.
    Spline(Spline, LayerOffset),
}

pub(super) struct Attribute {
    name: String,
    source: Source,
    arrays: Rc<Arrays>,
    /// The time codes of its keys, between which it changes evenly. A constant has none.
    pub times: Vec<f64>,
}

impl Attribute {
    pub fn new(name: &str, source: Source, arrays: Rc<Arrays>, clock: Clock) -> Result<Self> {
        let times = match &source {
            Source::Constant(_) => Vec::new(),
            Source::Samples(samples) => samples.times.clone(),
            Source::Spline(spline, offset) => spline_times(spline, *offset, clock)?,
        };
        Ok(Self { name: name.to_owned(), source, arrays, times })
    }

    pub fn is_keyed(&self) -> bool {
        self.times.len() > 1
    }

    /// Whether its keys only sketch a curve.
    pub fn is_spline(&self) -> bool {
        matches!(self.source, Source::Spline(..))
    }

    pub fn first<T: Typed>(&self) -> Result<Option<T>> {
        self.at(self.times.first().copied().unwrap_or(0.0))
    }

    /// Nothing if it has no value then, and an error if it has one of the wrong type.
    pub fn at<T: Typed>(&self, time: f64) -> Result<Option<T>> {
        let found = match &self.source {
            Source::Constant(key) => self.key(key),
            Source::Samples(samples) => {
                let (key, next) = samples.around(time);
                blended(self.key(key), next.map(|(next, share)| (self.key(next), share)))
            }
            Source::Spline(spline, offset) => {
                let value = spline.value(offset.inverse().apply(time + ROUNDING));
                value.map(|value| T::of(&Value::Double(value)).ok_or_else(wrong_type)).transpose()
            }
        };
        found.at(&self.name)
    }

    /// Whether its value differs from one key to another.
    pub fn changes<T: Typed + PartialEq>(&self) -> Result<bool> {
        let first = self.first::<T>()?;
        for &time in self.times.iter().skip(1) {
            if self.at::<T>(time)? != first {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn key<T: Typed>(&self, key: &Key) -> Result<Option<T>> {
        blended(self.stored(&key.value), key.toward.as_ref().map(|(next, share)| (self.stored(next), *share)))
    }

    fn stored<T: Typed>(&self, value: &Value) -> Result<Option<T>> {
        let found = match value {
            Value::None | Value::ValueBlock => return Ok(None),
            Value::Double(ticket) if T::IS_LIST => self.arrays.fetch(*ticket as usize)?.as_ref().and_then(T::of),
            plain => T::of(plain),
        };
        found.ok_or_else(wrong_type).map(Some)
    }
}

/// A value is held up to a sample that blocks it.
fn blended<T: Typed>(from: Result<Option<T>>, next: Option<(Result<Option<T>>, f64)>) -> Result<Option<T>> {
    let Some((to, share)) = next else { return from };
    Ok(match (from?, to?) {
        (Some(from), Some(to)) => Some(from.toward(to, share)),
        (held, _) => held,
    })
}

fn wrong_type() -> Error {
    Error::malformed("it has the wrong type")
}

/// Every knot and whole frame, and the moment before each knot at which it jumps.
fn spline_times(spline: &Spline, offset: LayerOffset, clock: Clock) -> Result<Vec<f64>> {
    let ([first, last], [runs_before, runs_after]) = (spline.span().map(|time| offset.apply(time)), spline.runs_on());
    let mut span = Span { start: first, end: last };
    if let Some(range) = clock.range {
        span.start = if runs_before { first.min(range.start) } else { first };
        span.end = if runs_after { last.max(range.end) } else { last };
    }
    limits::check_magnitude([span.start, span.end], "a time code")?;
    let local = |time: f64| offset.inverse().apply(time);
    let mut times = vec![span.start, span.end];
    for corner in spline.corners(local(span.start), local(span.end))? {
        let time = offset.apply(corner);
        if !(span.start..=span.end).contains(&time) {
            continue;
        }
        let [earlier, before, after] = [-2.0 * JUMP, -JUMP, ROUNDING].map(|step| spline.value(local(time + step)));
        let jumps = match (earlier, before, after) {
            (Some(earlier), Some(before), Some(after)) => {
                (after - before).abs() > 10.0 * (before - earlier).abs() + 1e-6 * (1.0 + after.abs())
            }
            _ => before.is_some() != after.is_some(),
        };
        times.push(time);
        times.extend(jumps.then_some(time - JUMP));
    }
    clock.with_frames(&merged(times))
}

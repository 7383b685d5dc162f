//! Attributes, and their values as plain numbers whatever their precision.

use openusd::sdf::Value;
use openusd::usd::{AttributeQuery, Prim, TimeCode};
use vatforge_core::{Context, Error, Result, excerpt};

use super::errors::unreadable;
use crate::limits;

/// The library decodes all of an attribute's samples for every question, unless it is asked through one query.
pub(super) struct Sampled {
    query: AttributeQuery,
    name: String,
    /// The samples' times are in time codes. A constant has none.
    pub times: Vec<f64>,
}

impl Sampled {
    pub fn new(prim: &Prim, name: &str) -> Result<Self> {
        // The library would take such a name for part of a path, and can then search for ever.
        if name.contains(['{', '}', '[', ']', '/', '.']) {
            return Err(Error::malformed(format!("{} is not the name of an attribute", excerpt(name))));
        }
        let query = prim.attribute(name).query();
        let times = query.time_sample_times().map_err(unreadable).at(name)?;
        limits::check(times.len(), limits::CACHE_FRAMES, "time samples").at(name)?;
        limits::check_magnitude(times.iter().copied(), "a time code").at(name)?;
        Ok(Self { query, name: name.to_owned(), times })
    }

    pub fn first_time(&self) -> f64 {
        self.times.first().copied().unwrap_or(0.0)
    }

    pub fn value(&self, time: f64) -> Result<Option<Value>> {
        let value = self.query.get_at::<Value>(TimeCode::new(time)).map_err(unreadable).at(&self.name)?;
        Ok(value.filter(|value| !matches!(value, Value::None | Value::ValueBlock)))
    }

    /// Nothing if the attribute has no value, and an error if it has one of the wrong type.
    pub fn read<T>(&self, time: f64, convert: impl FnOnce(Value) -> Option<T>) -> Result<Option<T>> {
        self.value(time)?.map(|value| convert(value).ok_or_else(|| self.wrong_type())).transpose()
    }

    /// The library takes a whole number in a text layer for an integer, which it holds, so scalars are blended here.
    pub fn numbers(&self, time: f64) -> Result<Option<Vec<f64>>> {
        // A layer offset can leave a time just short of its sample.
        let at = |time: f64| self.read(time + 1e-9, |value| numbers(&value));
        let next = self.times.partition_point(|&at| at <= time);
        if let Some(&[from, to]) = self.times.get(next.saturating_sub(1)..next + 1)
            && let (Some(&[a]), Some(&[b])) = (at(from)?.as_deref(), at(to)?.as_deref())
        {
            return Ok(Some(vec![a + (b - a) * (time - from) / (to - from)]));
        }
        self.read(time, |value| numbers(&value))
    }

    pub fn wrong_type(&self) -> Error {
        Error::malformed("it has the wrong type").at(&self.name)
    }
}

/// An attribute that is not expected to change.
pub(super) fn constant<T>(prim: &Prim, name: &str, convert: impl FnOnce(Value) -> Option<T>) -> Result<Option<T>> {
    let attribute = Sampled::new(prim, name)?;
    attribute.read(attribute.first_time(), convert)
}

pub(super) fn is_token(prim: &Prim, name: &str, wanted: &[&str]) -> Result<bool> {
    Ok(constant(prim, name, |value| Some(value.as_str().is_some_and(|token| wanted.contains(&token))))? == Some(true))
}

/// A scalar, a vector, a quaternion with W last, or a matrix.
pub(super) fn numbers(value: &Value) -> Option<Vec<f64>> {
    fn widened<const N: usize>(parts: [impl Into<f64>; N]) -> Option<Vec<f64>> {
        Some(parts.map(Into::into).into())
    }
    match *value {
        Value::Int(number) => widened([number]),
        Value::Int64(number) => widened([number as f64]),
        Value::Half(number) => widened([number]),
        Value::Float(number) => widened([number]),
        Value::Double(number) => widened([number]),
        Value::Vec3h(vector) => widened([vector.x, vector.y, vector.z]),
        Value::Vec3f(vector) => widened([vector.x, vector.y, vector.z]),
        Value::Vec3d(vector) => widened([vector.x, vector.y, vector.z]),
        Value::Quath(turn) => widened([turn.x, turn.y, turn.z, turn.w]),
        Value::Quatf(turn) => widened([turn.x, turn.y, turn.z, turn.w]),
        Value::Quatd(turn) => widened([turn.x, turn.y, turn.z, turn.w]),
        Value::Matrix4d(matrix) => widened(matrix.0),
        _ => None,
    }
}

/// A list of vectors; those of two components get a zero.
pub(super) fn vectors(value: Value) -> Option<Vec<[f32; 3]>> {
    Some(match value {
        Value::Vec3fVec(list) => list.into_iter().map(|v| [v.x, v.y, v.z]).collect(),
        Value::Vec3dVec(list) => list.into_iter().map(|v| [v.x, v.y, v.z].map(|part| part as f32)).collect(),
        Value::Vec3hVec(list) => list.into_iter().map(|v| [v.x, v.y, v.z].map(f32::from)).collect(),
        Value::Vec2fVec(list) => list.into_iter().map(|v| [v.x, v.y, 0.0]).collect(),
        Value::Vec2dVec(list) => list.into_iter().map(|v| [v.x as f32, v.y as f32, 0.0]).collect(),
        Value::Vec2hVec(list) => list.into_iter().map(|v| [v.x.into(), v.y.into(), 0.0]).collect(),
        _ => return None,
    })
}

/// A negative one becomes too large for any list.
pub(super) fn indices(value: Value) -> Option<Vec<u32>> {
    let Value::IntVec(list) = value else { return None };
    Some(list.into_iter().map(i32::cast_unsigned).collect())
}

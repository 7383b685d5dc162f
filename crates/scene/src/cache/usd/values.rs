//! The types that attributes are read as, whatever their precision in the file, and how each is interpolated.

use glam::{DAffine3, DMat4, DQuat};
use openusd::sdf::Value;

use crate::animation::{slerp, unit};
use crate::cache::frames::blend;

pub(super) trait Typed: Sized {
    const IS_LIST: bool = false;

    /// Nothing if the value has another type.
    fn of(value: &Value) -> Option<Self>;

    /// Goes `share` of the way to the next sample. Most types hold their value, as do lists whose lengths differ.
    fn toward(self, _next: Self, _share: f64) -> Self {
        self
    }
}

/// A scalar, a vector, a quaternion with W last, or a matrix.
#[derive(PartialEq)]
pub(super) struct Numbers(pub Vec<f64>);

impl Typed for Numbers {
    fn of(value: &Value) -> Option<Self> {
        fn widened<const N: usize>(parts: [impl Into<f64>; N]) -> Option<Numbers> {
            Some(Numbers(parts.map(Into::into).into()))
        }
        match *value {
            Value::Vec2f(vector) => widened([vector.x, vector.y]),
            Value::Vec3h(vector) => widened([vector.x, vector.y, vector.z]),
            Value::Vec3f(vector) => widened([vector.x, vector.y, vector.z]),
            Value::Vec3d(vector) => widened([vector.x, vector.y, vector.z]),
            Value::Quath(turn) => widened([turn.x, turn.y, turn.z, turn.w]),
            Value::Quatf(turn) => widened([turn.x, turn.y, turn.z, turn.w]),
            Value::Quatd(turn) => widened([turn.x, turn.y, turn.z, turn.w]),
            Value::Matrix4d(matrix) => widened(matrix.0),
            _ => widened([f64::of(value)?]),
        }
    }

    fn toward(self, next: Self, share: f64) -> Self {
        if let (4, 4) = (self.0.len(), next.0.len()) {
            let [from, to] = [self, next].map(|turn| unit(DQuat::from_slice(&turn.0)));
            return Self(slerp(from, to, share).to_array().into());
        }
        Self(each_toward(self.0, next.0, |from, to| from.toward(to, share)))
    }
}

impl Typed for f64 {
    /// The library takes a whole number in a text layer's samples for an integer.
    fn of(value: &Value) -> Option<Self> {
        Some(match *value {
            Value::Int(number) => number.into(),
            Value::Int64(number) => number as f64,
            Value::Half(number) => number.into(),
            Value::Float(number) => number.into(),
            Value::Double(number) => number,
            _ => return None,
        })
    }

    fn toward(self, next: Self, share: f64) -> Self {
        self + share * (next - self)
    }
}

impl Typed for bool {
    fn of(value: &Value) -> Option<Self> {
        if let Value::Bool(flag) = value { Some(*flag) } else { f64::of(value).map(|number| number != 0.0) }
    }
}

impl Typed for String {
    fn of(value: &Value) -> Option<Self> {
        value.as_str().map(str::to_owned)
    }
}

impl Typed for DAffine3 {
    fn of(value: &Value) -> Option<Self> {
        if let Value::Matrix4d(matrix) = value { Some(affine(&matrix.0)) } else { None }
    }
}

/// USD's rows are our columns.
pub(super) fn affine(parts: &[f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(parts))
}

fn each_toward<T: Copy>(mut from: Vec<T>, to: Vec<T>, toward: impl Fn(T, T) -> T) -> Vec<T> {
    if from.len() == to.len() {
        from.iter_mut().zip(to).for_each(|(from, to)| *from = toward(*from, to));
    }
    from
}

fn each<T, U>(list: &[T], convert: impl Fn(&T) -> U) -> Option<Vec<U>> {
    Some(list.iter().map(convert).collect())
}

/// Vectors of two components get a zero, and colours lose their alpha.
impl Typed for Vec<[f32; 3]> {
    const IS_LIST: bool = true;

    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Vec4fVec(list) => each(list, |v| [v.x, v.y, v.z]),
            Value::Vec3fVec(list) => each(list, |v| [v.x, v.y, v.z]),
            Value::Vec3dVec(list) => each(list, |v| [v.x, v.y, v.z].map(|part| part as f32)),
            Value::Vec3hVec(list) => each(list, |v| [v.x, v.y, v.z].map(f32::from)),
            Value::Vec2fVec(list) => each(list, |v| [v.x, v.y, 0.0]),
            Value::Vec2dVec(list) => each(list, |v| [v.x as f32, v.y as f32, 0.0]),
            Value::Vec2hVec(list) => each(list, |v| [v.x.into(), v.y.into(), 0.0]),
            _ => None,
        }
    }

    fn toward(mut self, next: Self, share: f64) -> Self {
        if self.len() == next.len() {
            blend(&mut self, &next, share as f32);
        }
        self
    }
}

impl Typed for Vec<f32> {
    const IS_LIST: bool = true;

    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::FloatVec(list) => Some(list.clone()),
            Value::HalfVec(list) => each(list, |&number| number.into()),
            Value::DoubleVec(list) => each(list, |&number| number as f32),
            Value::IntVec(list) => each(list, |&number| number as f32),
            Value::Int64Vec(list) => each(list, |&number| number as f32),
            _ => None,
        }
    }

    fn toward(self, next: Self, share: f64) -> Self {
        each_toward(self, next, |from, to| from + share as f32 * (to - from))
    }
}

impl Typed for Vec<DQuat> {
    const IS_LIST: bool = true;

    fn of(value: &Value) -> Option<Self> {
        let turn = |parts| unit(DQuat::from_array(parts));
        match value {
            Value::QuathVec(list) => each(list, |q| turn([q.x, q.y, q.z, q.w].map(f64::from))),
            Value::QuatfVec(list) => each(list, |q| turn([q.x, q.y, q.z, q.w].map(f64::from))),
            Value::QuatdVec(list) => each(list, |q| turn([q.x, q.y, q.z, q.w])),
            _ => None,
        }
    }

    fn toward(self, next: Self, share: f64) -> Self {
        each_toward(self, next, |from, to| unit(slerp(from, to, share)))
    }
}

/// Indices. A negative one becomes too large for any list.
impl Typed for Vec<u32> {
    const IS_LIST: bool = true;

    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::IntVec(list) => each(list, |index| index.cast_unsigned()),
            Value::UintVec(list) => Some(list.clone()),
            Value::Vec3iVec(list) => Some(list.iter().flat_map(|v| [v.x, v.y, v.z].map(i32::cast_unsigned)).collect()),
            _ => None,
        }
    }
}

impl Typed for Vec<i64> {
    const IS_LIST: bool = true;

    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Int64Vec(list) => Some(list.clone()),
            Value::IntVec(list) => each(list, |&id| id.into()),
            _ => None,
        }
    }
}

impl Typed for Vec<String> {
    const IS_LIST: bool = true;

    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::TokenVec(list) => each(list, |token| token.as_str().to_owned()),
            Value::StringVec(list) => Some(list.clone()),
            Value::AssetPathVec(list) => each(list, |path| path.as_str().to_owned()),
            _ => None,
        }
    }
}

impl Typed for Vec<DAffine3> {
    const IS_LIST: bool = true;

    fn of(value: &Value) -> Option<Self> {
        if let Value::Matrix4dVec(list) = value { each(list, |matrix| affine(&matrix.0)) } else { None }
    }
}

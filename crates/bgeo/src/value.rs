//! The tree that both the text and the binary encoding hold.

use std::borrow::Cow;
use std::sync::Arc;

use half::f16;
use vatforge_core::{Error, Result};

pub(crate) fn damaged(detail: impl std::fmt::Display) -> Error {
    Error::new(format!("the geometry is damaged: {detail}"), "copy or export it again, and let the export finish")
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Value {
    #[default]
    Null,
    /// Booleans are 0 and 1.
    Number(f64),
    Text(Arc<str>),
    /// Houdini writes most records as lists of alternating keys and values, so a map is kept as one too.
    List(Vec<Value>),
    /// Numbers of one type, still as their bytes.
    Array(NumberType, Box<[u8]>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NumberType {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    F16,
    F32,
    F64,
}

/// A type that a file's numbers are read into.
pub(crate) trait Number: Copy + Default {
    fn of(value: f64) -> Self;
}

impl Number for f64 {
    fn of(value: f64) -> Self {
        value
    }
}

impl Number for f32 {
    fn of(value: f64) -> Self {
        value as f32
    }
}

/// A negative index becomes one that is too large to be in any range.
impl Number for u32 {
    fn of(value: f64) -> Self {
        if value >= 0.0 { value as u32 } else { u32::MAX }
    }
}

impl NumberType {
    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    pub fn decode<T: Number>(self, bytes: &[u8]) -> Vec<T> {
        fn each<const N: usize, T: Number>(bytes: &[u8], convert: impl Fn([u8; N]) -> f64) -> Vec<T> {
            bytes.as_chunks().0.iter().map(|&word| T::of(convert(word))).collect()
        }
        match self {
            Self::I8 => each(bytes, |word| i8::from_le_bytes(word).into()),
            Self::I16 => each(bytes, |word| i16::from_le_bytes(word).into()),
            Self::I32 => each(bytes, |word| i32::from_le_bytes(word).into()),
            Self::I64 => each(bytes, |word| i64::from_le_bytes(word) as f64),
            Self::U8 => each(bytes, |[byte]| byte.into()),
            Self::U16 => each(bytes, |word| u16::from_le_bytes(word).into()),
            Self::F16 => each(bytes, |word| f16::from_le_bytes(word).into()),
            Self::F32 => each(bytes, |word| f32::from_le_bytes(word).into()),
            Self::F64 => each(bytes, f64::from_le_bytes),
        }
    }
}

impl Value {
    /// Anything but a list has none.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The value of a key in a record.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.items().as_chunks().0.iter().find(|[name, _]| name.text() == Some(key)).map(|[_, value]| value)
    }

    pub fn required(&self, key: &str) -> Result<&Self> {
        self.get(key).ok_or_else(|| damaged(format!("a record has no \"{key}\"")))
    }

    /// Takes the value of a key out of a record. A missing one is null.
    pub fn take(&mut self, key: &str) -> Self {
        let Self::List(items) = self else { return Self::Null };
        let found = items.as_chunks_mut().0.iter_mut().find(|[name, _]| name.text() == Some(key));
        found.map(|[_, value]| std::mem::take(value)).unwrap_or_default()
    }

    pub fn into_items(self) -> Vec<Self> {
        if let Self::List(items) = self { items } else { Vec::new() }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn count(&self) -> Result<usize> {
        let count = self.number().filter(|number| (0.0..=f64::from(u32::MAX)).contains(number));
        count.map(|count| count as usize).ok_or_else(|| damaged("a count is negative, too large or not a number"))
    }

    pub fn numbers<T: Number>(&self) -> Result<Vec<T>> {
        let not_numbers = || damaged("a list of numbers holds something else");
        match self {
            Self::Array(number_type, bytes) => Ok(number_type.decode(bytes)),
            Self::List(items) => items.iter().map(|item| item.number().map(T::of).ok_or_else(not_numbers)).collect(),
            _ => Err(not_numbers()),
        }
    }

    pub fn fixed<const N: usize>(&self) -> Result<[f64; N]> {
        self.numbers()?.try_into().map_err(|_| damaged(format!("a list should hold {N} numbers")))
    }

    /// Its items, even if they were all numbers and so were written as an array.
    pub fn unpacked(&self) -> Cow<'_, [Self]> {
        match self {
            Self::Array(number_type, bytes) => number_type.decode(bytes).into_iter().map(Self::Number).collect(),
            _ => self.items().into(),
        }
    }
}

//! One value or array that is sampled over time.

use std::sync::Arc;

use half::f16;
use vatforge_core::{Error, Result};

use crate::ogawa::{Link, damaged};
use crate::{Archive, MAX_SAMPLES};

/// Each sample opens with a hash of its values.
const HASH_BYTES: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Type {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
    Text,
}

/// In the order of their codes. The first is a boolean, which takes a byte.
const TYPES: [Type; 13] = {
    use Type::*;
    [U8, U8, I8, U16, I16, U32, I32, U64, I64, F16, F32, F64, Text]
};

impl Type {
    fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 | Self::Text => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }
}

/// What a property's header says.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Layout {
    pub is_array: bool,
    pub number_type: usize,
    pub extent: usize,
    pub samples: usize,
    /// The samples before the first change and after the last are not stored.
    pub first_change: usize,
    pub last_change: usize,
    pub sampling: usize,
}

/// It has at least one sample. A sample past the last is the last.
#[derive(Debug, Clone)]
pub struct Property {
    archive: Arc<Archive>,
    layout: Layout,
    stored: Arc<[Link]>,
}

impl Property {
    pub(crate) fn open(archive: &Arc<Archive>, group: Link, layout: Layout) -> Result<Self> {
        if layout.samples > MAX_SAMPLES {
            let cause = format!("{} samples are too many: the limit is {MAX_SAMPLES}", layout.samples);
            return Err(Error::new(cause, "export a shorter range of frames"));
        }
        // An array's values are followed by its dimensions, which their length already tells.
        let stored = archive.container.children(group)?.into_iter().step_by(1 + usize::from(layout.is_array));
        let property = Self { archive: archive.clone(), layout, stored: stored.collect() };
        if layout.extent == 0 || property.place(layout.samples - 1) >= property.stored.len() {
            return Err(damaged(format!("it declares {} samples, and holds fewer", layout.samples)));
        }
        Ok(property)
    }

    pub fn sample_count(&self) -> usize {
        self.layout.samples
    }

    /// The numbers in one element, such as 3 for a position.
    pub fn extent(&self) -> usize {
        self.layout.extent
    }

    pub fn is_text(&self) -> bool {
        TYPES.get(self.layout.number_type) == Some(&Type::Text)
    }

    pub(crate) fn is_bytes(&self) -> bool {
        TYPES.get(self.layout.number_type) == Some(&Type::U8)
    }

    /// Each sample's time in seconds. They rise.
    pub fn times(&self) -> Result<Vec<f64>> {
        let sampling = self.archive.samplings.get(self.layout.sampling);
        sampling.ok_or_else(|| damaged("it names a time sampling that is missing"))?.times(self.layout.samples)
    }

    /// The first sample, and each that may differ from the one before it.
    pub fn changes(&self) -> impl Iterator<Item = usize> {
        (0..self.layout.samples).filter(|&sample| sample == 0 || self.link(sample) != self.link(sample - 1))
    }

    pub fn is_constant(&self) -> bool {
        self.changes().nth(1).is_none()
    }

    fn place(&self, sample: usize) -> usize {
        let Layout { first_change, last_change, samples, .. } = self.layout;
        if last_change == 0 { 0 } else { (sample.min(samples - 1).min(last_change) + 1).saturating_sub(first_change) }
    }

    fn link(&self, sample: usize) -> Link {
        self.stored[self.place(sample)]
    }

    fn number_type(&self) -> Result<Type> {
        let found = TYPES.get(self.layout.number_type).filter(|&&found| found != Type::Text);
        found.copied().ok_or_else(|| damaged("a property that should hold numbers does not"))
    }

    /// The elements in a sample of numbers, found without reading them.
    pub fn count(&self, sample: usize) -> Result<usize> {
        let bytes = self.archive.container.block_size(self.link(sample))?.saturating_sub(HASH_BYTES as u64);
        Ok((bytes / (self.number_type()?.bytes() * self.layout.extent) as u64) as usize)
    }

    fn decode<T>(&self, sample: usize, decode: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let block = self.archive.container.block(self.link(sample))?;
        Ok(decode(block.get(HASH_BYTES..).unwrap_or_default()))
    }

    /// Every number of a sample, whichever type it is stored as.
    pub fn doubles(&self, sample: usize) -> Result<Vec<f64>> {
        let number_type = self.number_type()?;
        self.decode(sample, |bytes| match number_type {
            Type::U8 | Type::Text => each(bytes, |[byte]| byte.into()),
            Type::I8 => each(bytes, |word| i8::from_le_bytes(word).into()),
            Type::U16 => each(bytes, |word| u16::from_le_bytes(word).into()),
            Type::I16 => each(bytes, |word| i16::from_le_bytes(word).into()),
            Type::U32 => each(bytes, |word| u32::from_le_bytes(word).into()),
            Type::I32 => each(bytes, |word| i32::from_le_bytes(word).into()),
            Type::U64 => each(bytes, |word| u64::from_le_bytes(word) as f64),
            Type::I64 => each(bytes, |word| i64::from_le_bytes(word) as f64),
            Type::F16 => each(bytes, |word| f16::from_le_bytes(word).into()),
            Type::F32 => each(bytes, |word| f32::from_le_bytes(word).into()),
            Type::F64 => each(bytes, f64::from_le_bytes),
        })
    }

    pub fn floats(&self, sample: usize) -> Result<Vec<f32>> {
        match self.number_type()? {
            Type::F32 => self.decode(sample, |bytes| each(bytes, f32::from_le_bytes)),
            _ => Ok(self.doubles(sample)?.into_iter().map(|value| value as f32).collect()),
        }
    }

    /// A sample of positions or velocities.
    pub fn vectors(&self, sample: usize) -> Result<Vec<[f32; 3]>> {
        if self.layout.extent != 3 {
            return Err(damaged(format!("a vector has {} numbers instead of 3", self.layout.extent)));
        }
        if self.number_type()? != Type::F32 {
            return Ok(self.floats(sample)?.as_chunks().0.to_vec());
        }
        let vector = |words: &[[u8; 4]; 3]| words.map(f32::from_le_bytes);
        self.decode(sample, |bytes| bytes.as_chunks().0.as_chunks().0.iter().map(vector).collect())
    }

    /// A negative index comes back too large to be in any range.
    pub fn indices(&self, sample: usize) -> Result<Vec<u32>> {
        match self.number_type()? {
            Type::U32 | Type::I32 => self.decode(sample, |bytes| each(bytes, u32::from_le_bytes)),
            _ => Ok(self.ids(sample)?.into_iter().map(|id| id.try_into().unwrap_or(u32::MAX)).collect()),
        }
    }

    /// Whole numbers, with all 64 of their bits.
    pub fn ids(&self, sample: usize) -> Result<Vec<u64>> {
        match self.number_type()? {
            Type::U64 | Type::I64 => self.decode(sample, |bytes| each(bytes, u64::from_le_bytes)),
            _ => Ok(self.doubles(sample)?.into_iter().map(|value| (value as i64).cast_unsigned()).collect()),
        }
    }

    pub fn strings(&self, sample: usize) -> Result<Vec<String>> {
        if !self.is_text() {
            return Err(damaged("a property that should hold text does not"));
        }
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes.strip_suffix(&[0]).unwrap_or(bytes)).into_owned();
        self.decode(sample, |bytes| bytes.split_inclusive(|&byte| byte == 0).map(text).collect())
    }
}

fn each<const N: usize, T>(bytes: &[u8], convert: impl Fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().map(|&word| convert(word)).collect()
}

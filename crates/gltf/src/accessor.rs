//! One reader for every accessor: any component type, normalized or not, strided or sparse.

use vatforge_core::{Context, Error, Result, excerpt};

use crate::Document;
use crate::json::{Accessor, SparsePart, Whole};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Kind {
    fn from_code(code: Whole) -> Result<Self> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(Error::malformed(format!("{code} is not a component type"))),
        })
    }

    fn unsigned(code: Whole) -> Result<Self> {
        match Self::from_code(code)? {
            kind @ (Self::U8 | Self::U16 | Self::U32) => Ok(kind),
            _ => Err(Error::malformed(format!("unsigned integers are needed here, not component type {code}"))),
        }
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// Elements whose every byte is known to lie in their buffer.
struct Elements<'a> {
    bytes: &'a [u8],
    kind: Kind,
    count: usize,
    width: usize,
    stride: usize,
}

impl Elements<'_> {
    fn convert<const SIZE: usize, T>(&self, component: impl Fn([u8; SIZE]) -> T) -> Vec<T> {
        let mut values = Vec::with_capacity(self.count * self.width);
        let mut append = |bytes: &[u8]| values.extend(bytes.as_chunks().0.iter().map(|&bytes| component(bytes)));
        if self.stride == SIZE * self.width {
            append(self.bytes);
        } else {
            self.bytes.chunks(self.stride).for_each(|element| append(&element[..SIZE * self.width]));
        }
        values
    }

    fn floats(&self, normalized: bool) -> Vec<f32> {
        let scaled = |value: f32, most: f32| if normalized { (value / most).max(-1.0) } else { value };
        match self.kind {
            Kind::I8 => self.convert(|bytes| scaled(i8::from_le_bytes(bytes).into(), 127.0)),
            Kind::U8 => self.convert(|bytes| scaled(u8::from_le_bytes(bytes).into(), 255.0)),
            Kind::I16 => self.convert(|bytes| scaled(i16::from_le_bytes(bytes).into(), 32767.0)),
            Kind::U16 => self.convert(|bytes| scaled(u16::from_le_bytes(bytes).into(), 65535.0)),
            Kind::U32 => self.convert(|bytes| scaled(u32::from_le_bytes(bytes) as f32, u32::MAX as f32)),
            Kind::F32 => self.convert(f32::from_le_bytes),
        }
    }

    fn integers(&self) -> Vec<u32> {
        match self.kind.size() {
            1 => self.convert(|[byte]| byte.into()),
            2 => self.convert(|bytes| u16::from_le_bytes(bytes).into()),
            _ => self.convert(u32::from_le_bytes),
        }
    }
}

impl Document<'_> {
    /// How many elements an accessor claims.
    pub fn count(&self, index: Whole) -> Result<usize> {
        Ok(index.pick(&self.root.accessors, "accessors")?.count.0)
    }

    /// Gives the number of components in each element of an accessor.
    pub fn width(&self, index: Whole) -> Result<usize> {
        self.with_accessor(index, width_of)
    }

    /// An accessor of `width` components an element, as finite floats in one run.
    pub fn floats(&self, index: Whole, width: usize) -> Result<Vec<f32>> {
        self.with_accessor(index, |accessor| {
            let kind = Kind::from_code(accessor.component_type)?;
            let values = self.dense(accessor, kind, width, |elements| elements.floats(accessor.normalized))?;
            check_finite(&values, width)?;
            Ok(values)
        })
    }

    /// [`Self::floats`], an array per element.
    pub fn vectors<const N: usize>(&self, index: Whole) -> Result<Vec<[f32; N]>> {
        Ok(self.floats(index, N)?.as_chunks().0.to_vec())
    }

    /// An accessor of unsigned integers, `width` an element.
    pub fn integers(&self, index: Whole, width: usize) -> Result<Vec<u32>> {
        self.with_accessor(index, |accessor| {
            self.dense(accessor, Kind::unsigned(accessor.component_type)?, width, |elements| elements.integers())
        })
    }

    /// The elements of a VEC3 accessor that are not zero, with their indices. A sparse accessor is never expanded,
    /// because a face rig has hundreds of them.
    pub fn nonzero_vectors(&self, index: Whole) -> Result<Vec<(u32, [f32; 3])>> {
        let nonzero = |(_, vector): &(u32, [f32; 3])| *vector != [0.0; 3];
        if index.pick(&self.root.accessors, "accessors")?.buffer_view.is_some() {
            return Ok((0..).zip(self.vectors(index)?).filter(nonzero).collect());
        }
        self.with_accessor(index, |accessor| {
            expect_width(accessor, 3)?;
            let kind = Kind::from_code(accessor.component_type)?;
            let (rows, values) = self.sparse(accessor, kind, 3, |elements| elements.floats(accessor.normalized))?;
            check_finite(&values, 3)?;
            Ok(rows.into_iter().zip(values.as_chunks().0.iter().copied()).filter(nonzero).collect())
        })
    }

    fn with_accessor<T>(&self, index: Whole, read: impl FnOnce(&Accessor) -> Result<T>) -> Result<T> {
        read(index.pick(&self.root.accessors, "accessors")?).at(format_args!("accessors[{index}]"))
    }

    fn dense<T: Copy + Default>(
        &self,
        accessor: &Accessor,
        kind: Kind,
        width: usize,
        convert: impl Fn(&Elements) -> Vec<T>,
    ) -> Result<Vec<T>> {
        expect_width(accessor, width)?;
        let count = accessor.count.0;
        let mut values = match accessor.buffer_view {
            Some(view) => convert(&self.elements(view, accessor.byte_offset, kind, count, width)?),
            None => {
                self.charge_elements(count, width).at(format_args!("count {count} with no data"))?;
                vec![T::default(); count * width]
            }
        };
        let (rows, replacements) = self.sparse(accessor, kind, width, convert)?;
        for (row, replacement) in rows.into_iter().zip(replacements.chunks(width)) {
            values[row as usize * width..][..width].copy_from_slice(replacement);
        }
        Ok(values)
    }

    fn sparse<T>(
        &self,
        accessor: &Accessor,
        kind: Kind,
        width: usize,
        convert: impl Fn(&Elements) -> Vec<T>,
    ) -> Result<(Vec<u32>, Vec<T>)> {
        let Some(sparse) = &accessor.sparse else { return Ok((Vec::new(), Vec::new())) };
        let part = |part: &SparsePart, kind, width| {
            self.elements(part.buffer_view, part.byte_offset, kind, sparse.count.0, width).at("sparse")
        };
        let rows = part(&sparse.indices, Kind::unsigned(sparse.indices.component_type).at("sparse")?, 1)?.integers();
        if let Some(row) = rows.iter().find(|&&row| row as usize >= accessor.count.0) {
            return Err(Error::malformed(format!("sparse index {row} is past the count of {}", accessor.count)));
        }
        Ok((rows, convert(&part(&sparse.values, kind, width)?)))
    }

    fn elements(&self, view: Whole, offset: Whole, kind: Kind, count: usize, width: usize) -> Result<Elements<'_>> {
        let (bytes, stride) = self.view(view)?;
        let size = kind.size() * width;
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(Error::malformed(format!("a stride of {stride} bytes is less than an element's {size}")));
        }
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = bytes.get(offset.0..offset.0.saturating_add(length)).ok_or_else(|| {
            let room = bytes.len();
            Error::malformed(format!("a count of {count} runs past the end of bufferViews[{view}], of {room} bytes"))
        })?;
        self.charge_elements(count, width)?;
        Ok(Elements { bytes, kind, count, width, stride })
    }

    fn charge_elements(&self, count: usize, width: usize) -> Result<()> {
        self.charge((count as u64).saturating_mul(4 * width as u64))
    }
}

fn width_of(accessor: &Accessor) -> Result<usize> {
    Ok(match accessor.shape.as_str() {
        "SCALAR" => 1,
        "VEC2" => 2,
        "VEC3" => 3,
        "VEC4" => 4,
        "MAT4" => 16,
        other => return Err(Error::malformed(format!("type {} does not belong here", excerpt(other)))),
    })
}

fn expect_width(accessor: &Accessor, width: usize) -> Result<()> {
    if width_of(accessor)? == width {
        return Ok(());
    }
    Err(Error::malformed(format!("its type is {}, where {width} components are needed", accessor.shape)))
}

fn check_finite(values: &[f32], width: usize) -> Result<()> {
    match values.iter().position(|value| !value.is_finite()) {
        None => Ok(()),
        Some(at) => Err(Error::new(
            format!("element {} is {}, not a finite number", at / width, values[at]),
            "find the broken vertex or key in the authoring tool, and export again",
        )),
    }
}

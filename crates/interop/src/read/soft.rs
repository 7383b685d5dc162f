//! Soft-body textures, and the ways in which they can be read.

use glam::{Quat, Vec3};

use super::{Grid, Image};
use crate::axes::{Axes, Bounds};
use crate::packing::unpack_normal;

#[derive(Debug)]
pub(crate) struct SoftTextures {
    pub grid: Grid,
    pub position: Image,
    /// The gap between neighbouring position values.
    pub step: f32,
    pub normals: Normals,
}

#[derive(Debug)]
pub(crate) enum Normals {
    None,
    /// Quaternions that turn +Y into the normal and +X into the tangent. `raw` is false for `(q + 1) / 2`.
    Rotation {
        image: Image,
        raw: bool,
    },
    Vectors {
        image: Image,
        raw: bool,
    },
    /// A normal is in the position texture, this many texels after its position.
    Below(usize),
    /// In the position's alpha, in these axes or else in the position's.
    Packed(Option<Axes>),
}

/// One interpretation of the stored numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Reading {
    pub axes: Axes,
    /// What texels of 0 and 1 stand for.
    pub range: Bounds,
    /// This many of the units of `range` make a metre.
    pub units: f32,
    /// Turns the mesh into metres.
    pub mesh_scale: f32,
    /// The texels are positions, not offsets from the mesh.
    pub absolute: bool,
}

impl Reading {
    pub fn new(axes: Axes, range: Bounds, units: f32) -> Self {
        Self { axes, range, units, mesh_scale: 1.0, absolute: false }
    }

    /// Decodes a texel into source axes and metres.
    pub fn vector(&self, texel: Vec3) -> Vec3 {
        self.axes.load(self.range.at(texel)) / self.units
    }
}

impl SoftTextures {
    pub fn has_normals(&self) -> bool {
        !matches!(self.normals, Normals::None)
    }

    /// `rest` is in metres.
    pub fn position(&self, reading: &Reading, rest: Vec3, texel: usize) -> Vec3 {
        let vector = reading.vector(self.position.get(texel).truncate());
        if reading.absolute { vector } else { rest + vector }
    }

    pub fn normal(&self, axes: Axes, texel: usize) -> Option<Vec3> {
        let signed = |value: Vec3, raw: bool| axes.load(if raw { value } else { 2.0 * value - 1.0 });
        let normal = match &self.normals {
            Normals::None => return None,
            Normals::Rotation { .. } => self.rotation(axes, texel)? * Vec3::Y,
            Normals::Vectors { image, raw } => signed(image.get(texel).truncate(), *raw),
            Normals::Below(skip) => signed(self.position.get(texel + skip).truncate(), false),
            Normals::Packed(own) => own.unwrap_or(axes).load(unpack_normal(self.position.get(texel).w)),
        };
        Some(normal.normalize_or(Vec3::Y))
    }

    pub fn tangent(&self, axes: Axes, texel: usize) -> Option<Vec3> {
        self.rotation(axes, texel).map(|rotation| rotation * Vec3::X)
    }

    fn rotation(&self, axes: Axes, texel: usize) -> Option<Quat> {
        let Normals::Rotation { image, raw } = &self.normals else { return None };
        let stored = if *raw { image.get(texel) } else { 2.0 * image.get(texel) - 1.0 };
        Some(axes.load_rotation(stored.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)))
    }
}

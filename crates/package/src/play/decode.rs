//! What each mode's decoder does, and the vertices that it gives.

use glam::{Vec3, Vec4};

use super::layers::Texels;
use super::vertices::UniqueVertices;
use crate::manifest::Clip;

/// Every x, every y and every z.
pub type Axes = [Vec<f32>; 3];

/// How much of a pose the caller needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Positions,
    /// Also normals, tangents and colours.
    Everything,
}

/// Turns texels into vertices, as one mode's shader code does.
pub(super) trait Decode: Send + Sync {
    /// Poses the vertices `share` of the way from one frame to another. Both frames have their position texture.
    fn decode(&self, vertices: &UniqueVertices, clip: &Clip, frames: [Texels<'_>; 2], share: f32, out: &mut Posed);
}

/// Every unique vertex at one moment. Directions have any length, and a list is empty when it is not played or wanted.
#[derive(Debug, Clone)]
pub struct Posed {
    pub positions: Axes,
    pub normals: Axes,
    pub tangents: Axes,
    /// What the vertex colours are multiplied by.
    pub tints: Vec<Vec4>,
    /// What the material is handed.
    pub attributes: Vec<Vec4>,
    /// The vertices that are scaled to nothing, and so have no direction.
    pub hidden: Vec<usize>,
    pub wanted: Wanted,
    pub(super) scratch: [Vec<f32>; 2],
}

impl Posed {
    pub fn new(wanted: Wanted) -> Self {
        Self {
            positions: Axes::default(),
            normals: Axes::default(),
            tangents: Axes::default(),
            tints: Vec::new(),
            attributes: Vec::new(),
            hidden: Vec::new(),
            wanted,
            scratch: Default::default(),
        }
    }

    pub fn position(&self, vertex: usize) -> Vec3 {
        vector(&self.positions, vertex).unwrap_or_default()
    }

    pub fn normal(&self, vertex: usize) -> Option<Vec3> {
        vector(&self.normals, vertex)
    }

    pub fn tangent(&self, vertex: usize) -> Option<Vec3> {
        vector(&self.tangents, vertex)
    }
}

pub(super) fn vector(axes: &[Vec<f32>], index: usize) -> Option<Vec3> {
    Some(Vec3::new(*axes[0].get(index)?, axes[1][index], axes[2][index]))
}

/// The four channels of one texel.
pub(super) fn rgba(channels: &[Vec<f32>], texel: usize) -> Vec4 {
    Vec4::from_array(std::array::from_fn(|channel| channels[channel][texel]))
}

pub(super) fn push([x, y, z]: &mut Axes, vector: Vec3) {
    x.push(vector.x);
    y.push(vector.y);
    z.push(vector.z);
}

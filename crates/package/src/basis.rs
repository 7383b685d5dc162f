//! The numbers of basis mode: how vectors and weights are packed, and how they add up. `vat.glsl` does the same.

use fearless_simd::{Level, dispatch};

use crate::play::Axes;
use crate::word;

/// A texel holds a group of this many vectors.
pub const GROUP: usize = 4;
/// A word has this many fields: the axes of a vector, or the weights of as many groups.
pub const FIELDS: usize = 3;
/// A field holds a level from minus this to this, which stand for -1 and 1.
pub const TOP_LEVEL: f32 = 511.0;
/// What the sum for a normal or a tangent is multiplied by, since no two directions are farther apart.
pub const DIRECTION_SCALE: f32 = 2.0;

const FIELD_BITS: usize = 10;
const ZERO_CODE: i32 = 512;

pub fn pack(levels: [i16; FIELDS]) -> u32 {
    levels.iter().rev().fold(0, |word, &level| word << FIELD_BITS | (i32::from(level) + ZERO_CODE) as u32)
}

#[inline(always)]
fn level(word: u32, field: usize) -> f32 {
    (((word >> (FIELD_BITS * field)) & 1023) as i32 - ZERO_CODE) as f32
}

/// Squaring gives the many small weights finer steps than the few large ones.
pub fn weight(level: f32) -> f32 {
    let root = level / TOP_LEVEL;
    root * root.abs()
}

/// Says where one row of the layout has its vectors and its weights.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Header {
    /// The entry at which its first point's vectors start.
    pub start: u32,
    /// Where its weights start in a frame, counted in groups.
    pub first_group: u32,
    /// How many groups its positions, its normals and its tangents have.
    pub groups: [u8; 3],
    /// What the sum for a position is multiplied by, in metres.
    pub scale: f32,
}

impl Header {
    pub fn to_texel(self) -> [f32; 4] {
        let [positions, normals, tangents] = self.groups;
        let groups = u32::from_le_bytes([positions, normals, tangents, 0]);
        [self.start as f32, self.first_group as f32, groups as f32, self.scale]
    }

    pub fn from_texel([start, first_group, groups, scale]: [f32; 4]) -> Self {
        let [positions, normals, tangents, _] = (groups as u32).to_le_bytes();
        Self { start: start as u32, first_group: first_group as u32, groups: [positions, normals, tangents], scale }
    }

    pub fn group_count(&self) -> usize {
        self.groups.iter().map(|&count| usize::from(count)).sum()
    }
}

/// The points of one row of the layout.
#[derive(Debug, Clone, Default)]
pub struct Row {
    pub header: Header,
    pub points: usize,
    /// The words of the first vector for every point, then those of the second, and so on.
    pub vectors: Vec<u32>,
}

impl Row {
    /// Gives what is added to each point's position (`kind` 0), normal (1) or tangent (2), `share` of the way from one
    /// frame's texels to another's.
    pub fn offsets(&self, simd: Level, kind: usize, frames: [&[Vec<f32>]; 2], share: f32, out: &mut Axes) {
        let Header { first_group, groups, scale, .. } = self.header;
        let before: usize = groups[..kind].iter().map(|&count| usize::from(count)).sum();
        let scale = if kind == 0 { scale } else { DIRECTION_SCALE } / TOP_LEVEL;
        for axis in out.iter_mut() {
            axis.clear();
            axis.resize(self.points, 0.0);
        }
        for vector in GROUP * before..GROUP * (before + usize::from(groups[kind])) {
            let group = first_group as usize + vector / GROUP;
            let [from, to] = frames
                .map(|texels| weight(level(word::from_float(texels[vector % GROUP][group / FIELDS]), group % FIELDS)));
            let words = &self.vectors[vector * self.points..][..self.points];
            dispatch!(simd, _ => add(words, scale * (from + (to - from) * share), out));
        }
    }
}

#[inline(always)]
fn add(words: &[u32], weight: f32, out: &mut Axes) {
    for (field, axis) in out.iter_mut().enumerate() {
        for (sum, &word) in axis.iter_mut().zip(words) {
            *sum += weight * level(word, field);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_field_is_in_the_lowest_bits() {
        assert_eq!(pack([-511, 0, 511]), 1 + (512 << 10) + (1023 << 20));
    }

    #[test]
    fn a_header_survives_its_texel() {
        let header = Header { start: 16_777_215, first_group: 7, groups: [255, 2, 255], scale: 0.25 };
        assert_eq!(header.to_texel(), [16_777_215.0, 7.0, 255.0 + 512.0 + 255.0 * 65536.0, 0.25]);
        assert_eq!(Header::from_texel(header.to_texel()), header);
    }

    #[test]
    fn weights_are_squared_before_they_are_blended() {
        // The row's one group is the second field of the first texel. Only its third vector has any weight.
        let frame = |level: i16| [0, 0, level, 0].map(|own| vec![word::to_float(pack([100, own, 100]))]);
        let header = Header { start: 0, first_group: 1, groups: [1, 0, 0], scale: 8.0 };
        let row = Row { header, points: 1, vectors: [[1; 3], [2; 3], [511, 0, -511], [3; 3]].map(pack).into() };
        let mut out = Axes::default();
        row.offsets(Level::new(), 0, [&frame(511), &frame(-511)], 0.25, &mut out);
        assert_eq!(out, [[4.0], [0.0], [-4.0]]);
        row.offsets(Level::new(), 1, [&frame(511); 2], 0.0, &mut out);
        assert_eq!(out, [[0.0]; 3]);
        assert_eq!(weight(-255.5), -0.25);
    }
}

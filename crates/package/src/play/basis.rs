//! The decoder of basis mode, in which a point's motion is a weighted sum of a few vectors.

use fearless_simd::Level;
use vatforge_core::{Error, Result};

use super::decode::{Axes, Decode, Posed, Wanted, push, rgba, vector};
use super::layers::{Channels, Holds, Layer, Texels, Textures};
use super::vertices::{UniqueVertex, UniqueVertices};
use crate::basis::{FIELDS, GROUP, Header, Row};
use crate::manifest::{Basis, Clip, Manifest};
use crate::word;

pub(super) struct BasisDecoder {
    simd: Level,
    columns: u32,
    /// The rows that have a vertex, in order.
    rows: Vec<Row>,
    has_tangents: bool,
}

impl BasisDecoder {
    pub fn new(
        manifest: &Manifest,
        basis: &Basis,
        textures: &dyn Textures<'_>,
        vertices: &UniqueVertices,
    ) -> Result<Self> {
        let layer = Layer { holds: Holds::Vectors, texture: &basis.vectors, layout: basis.vector_layout, channels: 4 };
        let (mut stream, mut texels) = (textures.open(layer)?, Channels::new());
        stream.read_frame(0, &mut texels)?;
        stream.finish()?;
        let (columns, entries) = (manifest.layout.columns, basis.vector_layout.points as usize);
        let mut taken = 0;
        let read_row = |own: &[UniqueVertex]| {
            let (row, points) = (own[0].texel / columns, (own[own.len() - 1].texel % columns) as usize + 1);
            let texel = rgba(&texels, row as usize).to_array();
            let header = Header::from_texel(texel);
            let (start, groups) = (header.start as usize, header.group_count());
            taken += points * groups;
            let is_sound = header.to_texel() == texel
                && (basis.tangents || header.groups[2] == 0)
                && groups <= basis.groups as usize
                && taken.max(start + points * groups) <= entries
                && header.first_group as usize + groups <= FIELDS * basis.layout.points as usize
                && header.scale.is_finite();
            if !is_sound {
                let cause = format!("the header of row {row} does not agree with the manifest");
                let error = Error::new(cause, "bake it again, and keep image tools away from it");
                return Err(error.in_file(basis.vectors.files[0].as_ref()));
            }
            let words = (0..GROUP * groups).flat_map(|vector| {
                let channel = &texels[vector % GROUP][start + vector / GROUP..];
                (0..points).map(move |point| word::from_float(channel[point * groups]))
            });
            Ok(Row { header, points, vectors: words.collect() })
        };
        Ok(Self {
            simd: Level::new(),
            columns,
            rows: by_row(vertices, columns).map(read_row).collect::<Result<_>>()?,
            has_tangents: basis.tangents,
        })
    }
}

fn by_row(vertices: &UniqueVertices, columns: u32) -> impl Iterator<Item = &[UniqueVertex]> {
    vertices.list.chunk_by(move |a, b| a.texel / columns == b.texel / columns)
}

impl Decode for BasisDecoder {
    fn decode(&self, vertices: &UniqueVertices, _: &Clip, frames: [Texels<'_>; 2], share: f32, out: &mut Posed) {
        let [[Some(from), ..], [Some(to), ..]] = frames else { return };
        let kinds = if out.wanted == Wanted::Positions { 1 } else { 2 + usize::from(self.has_tangents) };
        let mut played = [&mut out.positions, &mut out.normals, &mut out.tangents];
        played.iter_mut().flat_map(|axes| axes.iter_mut()).for_each(Vec::clear);
        let mut offsets = Axes::default();
        for (row, own) in self.rows.iter().zip(by_row(vertices, self.columns)) {
            let first = own[0].texel - own[0].texel % self.columns;
            for (kind, played) in played.iter_mut().enumerate().take(kinds) {
                row.offsets(self.simd, kind, [from, to], share, &mut offsets);
                for vertex in own {
                    let offset = vector(&offsets, (vertex.texel - first) as usize).unwrap_or_default();
                    push(played, [vertex.position, vertex.normal, vertex.tangent][kind] + offset);
                }
            }
        }
    }
}

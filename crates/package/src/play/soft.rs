//! The decoder of soft mode, in which each point has a texel on every frame.

use fearless_simd::Level;
use glam::Vec3;

use super::decode::{Axes, Decode, Posed, Wanted, push, rgba, vector};
use super::layers::{Channels, Texels};
use super::vertices::{UniqueVertex, UniqueVertices};
use crate::kernels::Kernels;
use crate::manifest::{Clip, Manifest, Normals};
use crate::octahedral;

pub(super) struct SoftDecoder {
    kernels: Kernels,
    rest: Axes,
    texels: Vec<u32>,
    /// Whether each vertex has the texel of its own number, as in a mesh that nobody has touched.
    is_in_order: bool,
    has_packed_normals: bool,
    keeps_mesh_normals: bool,
}

impl SoftDecoder {
    pub fn new(manifest: &Manifest, vertices: &UniqueVertices) -> Self {
        let texels: Vec<u32> = vertices.list.iter().map(|vertex| vertex.texel).collect();
        Self {
            kernels: Kernels(Level::new()),
            rest: [0, 1, 2].map(|axis| vertices.list.iter().map(|vertex| vertex.position[axis]).collect()),
            is_in_order: texels.iter().copied().eq(0..texels.len() as u32),
            texels,
            has_packed_normals: manifest.has_packed_normals(),
            keeps_mesh_normals: manifest.normal == Some(Normals::Mesh),
        }
    }

    /// Gives each vertex its value from one channel.
    fn fetch<'a>(&self, channel: &'a [f32], scratch: &'a mut Vec<f32>) -> &'a [f32] {
        if self.is_in_order {
            return &channel[..self.texels.len()];
        }
        scratch.clear();
        scratch.extend(self.texels.iter().map(|&texel| channel[texel as usize]));
        scratch
    }

    /// `own` are the mesh's directions, which a paired texel may ask for.
    fn directions(
        &self,
        channels: Option<&Channels>,
        own: impl Iterator<Item = Vec3>,
        scratch: &mut Vec<f32>,
        out: &mut Axes,
    ) {
        if let Some([high, low]) = channels.map(Vec::as_slice) {
            out.iter_mut().for_each(Vec::clear);
            for (&texel, own) in self.texels.iter().zip(own) {
                let code = u16::from_be_bytes([high, low].map(|bytes| (bytes[texel as usize] * 255.0 + 0.5) as u8));
                push(out, if code == octahedral::AS_IN_MESH { own } else { octahedral::decode(code) });
            }
            return;
        }
        for (axis, values) in out.iter_mut().enumerate() {
            let texels = channels.map_or(&[][..], |channels| self.fetch(&channels[axis], scratch));
            self.kernels.directions(texels, values);
        }
    }

    fn shade(&self, vertices: &[UniqueVertex], texels: Texels<'_>, out: &mut Posed) {
        let [position, normal, tangent, color, attributes] = texels;
        self.directions(normal, vertices.iter().map(|own| own.normal), &mut out.scratch[0], &mut out.normals);
        self.directions(tangent, vertices.iter().map(|own| own.tangent), &mut out.scratch[0], &mut out.tangents);
        if self.keeps_mesh_normals {
            vertices.iter().for_each(|own| push(&mut out.normals, own.normal));
        }
        if let Some(channels) = position.filter(|_| self.has_packed_normals) {
            for alpha in self.fetch(&channels[3], &mut out.scratch[0]) {
                push(&mut out.normals, octahedral::decode((alpha * 65535.0 + 0.5) as u16));
            }
        }
        for (values, channels) in [(&mut out.tints, color), (&mut out.attributes, attributes)] {
            values.clear();
            values.extend(
                channels.iter().flat_map(|channels| self.texels.iter().map(|&texel| rgba(channels, texel as usize))),
            );
        }
    }
}

impl Decode for SoftDecoder {
    fn decode(&self, vertices: &UniqueVertices, clip: &Clip, frames: [Texels<'_>; 2], share: f32, out: &mut Posed) {
        let [[Some(from), ..], [Some(to), ..]] = frames else { return };
        let [first, second] = &mut out.scratch;
        for (axis, positions) in out.positions.iter_mut().enumerate() {
            let from = self.fetch(&from[axis], first);
            let to = if share == 0.0 { from } else { self.fetch(&to[axis], second) };
            let ends = [clip.range.min[axis], clip.range.max[axis]];
            self.kernels.positions(&self.rest[axis], [from, to], share, ends, positions);
        }
        if out.wanted == Wanted::Positions {
            return;
        }
        self.shade(&vertices.list, frames[0], out);
        if share > 0.0 {
            let mut next = Posed::new(Wanted::Everything);
            self.shade(&vertices.list, frames[1], &mut next);
            mix_directions(&mut out.normals, &next.normals, share);
            mix_directions(&mut out.tangents, &next.tangents, share);
            let values = out.tints.iter_mut().zip(next.tints).chain(out.attributes.iter_mut().zip(next.attributes));
            values.for_each(|(value, next)| *value = value.lerp(next, share));
        }
    }
}

fn mix_directions(from: &mut Axes, to: &Axes, share: f32) {
    let unit = |axes: &Axes, index: usize| vector(axes, index).map_or(Vec3::ZERO, Vec3::normalize_or_zero);
    let mut mixed = Axes::default();
    (0..from[0].len()).for_each(|index| push(&mut mixed, unit(from, index).lerp(unit(to, index), share)));
    *from = mixed;
}

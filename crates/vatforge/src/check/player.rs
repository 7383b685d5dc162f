//! Turns texels into vertices as a shader does. This is all that a check knows about a package's mode.

use std::ops::Range;

use vatforge_deform::{Span, Vectors};
use vatforge_package::manifest::Clip;
use vatforge_package::{BoneDecoder, Meter, Package, octahedral};

use super::bone_player::BonePlayer;
use super::probes::Probes;
use super::texels::Texels;

/// Every x, every y and every z.
pub(super) type Axes = [Vec<f32>; 3];

/// Every probe at one moment. Directions have any length, and are empty when they are not played.
#[derive(Debug, Default)]
pub(super) struct Posed {
    pub positions: Axes,
    pub normals: Axes,
    pub tangents: Axes,
    /// The probes that are scaled to nothing, and so have no direction.
    pub hidden: Vec<usize>,
    scratch: [Vec<f32>; 2],
}

impl Posed {
    pub fn span(&self, probes: Range<usize>) -> Span<'_> {
        let cut = |axes| cut(axes, probes.clone());
        Span {
            positions: cut(&self.positions).unwrap_or_default(),
            normals: cut(&self.normals),
            tangents: cut(&self.tangents),
        }
    }

    /// Takes these points of a span.
    pub fn gather(&mut self, from: Span<'_>, points: &[u32]) {
        let kinds = [Some(from.positions), from.normals, from.tangents];
        for (axes, from) in [&mut self.positions, &mut self.normals, &mut self.tangents].into_iter().zip(kinds) {
            axes.iter_mut().for_each(Vec::clear);
            axes.iter_mut().zip(from.into_iter().flatten()).for_each(|(axis, from)| gather(from, points, axis));
        }
    }
}

fn cut(axes: &Axes, range: Range<usize>) -> Option<Vectors<'_>> {
    (!axes[0].is_empty()).then(|| axes.each_ref().map(|axis| &axis[range.clone()]))
}

fn gather(values: &[f32], indices: &[u32], out: &mut Vec<f32>) {
    out.clear();
    out.extend(indices.iter().map(|&index| values[index as usize]));
}

/// Both frames have the position texture.
pub(super) trait Player: Sync {
    fn on_frame(&self, clip: &Clip, frame: Texels<'_>, out: &mut Posed);

    /// Only positions are wanted.
    fn between(&self, clip: &Clip, frames: [Texels<'_>; 2], share: f32, out: &mut Posed);
}

/// `bones` is for a package in bone mode.
pub(super) fn for_package<'a>(
    package: &Package,
    bones: Option<BoneDecoder<'a>>,
    probes: &'a Probes,
    meter: Meter,
) -> Box<dyn Player + 'a> {
    if let Some(decoder) = bones {
        return Box::new(BonePlayer::new(decoder, probes));
    }
    let texels: Vec<u32> = probes.list.iter().map(|probe| probe.texel).collect();
    Box::new(Soft {
        meter,
        rest: [0, 1, 2].map(|axis| probes.list.iter().map(|probe| probe.position[axis]).collect()),
        is_in_order: texels.iter().copied().eq(0..texels.len() as u32),
        texels,
        has_packed_normals: package.manifest.has_packed_normals(),
    })
}

struct Soft {
    meter: Meter,
    rest: Axes,
    texels: Vec<u32>,
    /// Each probe has the texel of its own number, as in a mesh that nobody has touched.
    is_in_order: bool,
    has_packed_normals: bool,
}

impl Soft {
    fn fetch<'a>(&self, channel: &'a [f32], scratch: &'a mut Vec<f32>) -> &'a [f32] {
        if self.is_in_order {
            return &channel[..self.texels.len()];
        }
        gather(channel, &self.texels, scratch);
        scratch
    }
}

impl Player for Soft {
    fn on_frame(&self, clip: &Clip, frame: Texels<'_>, out: &mut Posed) {
        self.between(clip, [frame; 2], 0.0, out);
        let [position, normal, tangent] = frame;
        for (axes, channels) in [(&mut out.normals, normal), (&mut out.tangents, tangent)] {
            for (axis, values) in axes.iter_mut().enumerate() {
                let texels = channels.map_or(&[][..], |channels| self.fetch(&channels[axis], &mut out.scratch[0]));
                self.meter.directions(texels, values);
            }
        }
        if let Some(channels) = position.filter(|_| self.has_packed_normals) {
            for alpha in self.fetch(&channels[3], &mut out.scratch[0]) {
                let normal = octahedral::decode((alpha * 65535.0 + 0.5) as u16);
                out.normals.iter_mut().zip(normal.to_array()).for_each(|(axis, value)| axis.push(value));
            }
        }
    }

    fn between(&self, clip: &Clip, frames: [Texels<'_>; 2], share: f32, out: &mut Posed) {
        let [[Some(from), ..], [Some(to), ..]] = frames else { return };
        let [first, second] = &mut out.scratch;
        for (axis, positions) in out.positions.iter_mut().enumerate() {
            let from = self.fetch(&from[axis], first);
            let to = if share == 0.0 { from } else { self.fetch(&to[axis], second) };
            let ends = [clip.range.min[axis], clip.range.max[axis]];
            self.meter.positions(&self.rest[axis], [from, to], share, ends, positions);
        }
    }
}

//! Skins the mesh from a bone package's texels.

use glam::Vec3;
use vatforge_package::manifest::Clip;
use vatforge_package::{BoneDecoder, JointMatrices};

use super::player::{Axes, Player, Posed};
use super::probes::Probes;
use super::texels::Texels;

/// A normal that skinning shrinks to a hundredth belongs to a hidden part, whose shading nobody sees.
const HIDDEN_SQUARED_LENGTH: f32 = 1e-4;

pub(super) struct BonePlayer<'a> {
    decoder: BoneDecoder<'a>,
    probes: &'a Probes,
    has_tangents: bool,
}

impl<'a> BonePlayer<'a> {
    pub fn new(decoder: BoneDecoder<'a>, probes: &'a Probes) -> Self {
        Self { decoder, probes, has_tangents: probes.list.iter().any(|probe| probe.tangent != Vec3::ZERO) }
    }

    fn skin(&self, matrices: &JointMatrices, is_shaded: bool, out: &mut Posed) {
        [&mut out.positions, &mut out.normals, &mut out.tangents].into_iter().flatten().for_each(Vec::clear);
        out.hidden.clear();
        for group in self.probes.list.chunk_by(|a, b| a.texel == b.texel) {
            let (matrix, for_normals) = self.decoder.weighted(matrices, group[0].texel);
            group.iter().for_each(|probe| push(&mut out.positions, matrix.transform_point3(probe.position)));
            for probe in group.iter().filter(|_| is_shaded) {
                let normal = for_normals * probe.normal;
                if normal.length_squared() < HIDDEN_SQUARED_LENGTH * probe.normal.length_squared() {
                    out.hidden.push(out.normals[0].len());
                }
                push(&mut out.normals, normal);
                if self.has_tangents {
                    // Shaders keep only the part that is across the normal.
                    let tangent = matrix.transform_vector3(probe.tangent);
                    push(&mut out.tangents, tangent.reject_from_normalized(normal.normalize_or(Vec3::Y)));
                }
            }
        }
    }
}

fn push([x, y, z]: &mut Axes, vector: Vec3) {
    x.push(vector.x);
    y.push(vector.y);
    z.push(vector.z);
}

impl Player for BonePlayer<'_> {
    fn on_frame(&self, clip: &Clip, frame: Texels<'_>, out: &mut Posed) {
        let [Some(texels), ..] = frame else { return };
        let joints = self.decoder.joints(clip, texels);
        self.skin(&self.decoder.blend(&joints, &joints, 0.0), true, out);
    }

    fn between(&self, clip: &Clip, frames: [Texels<'_>; 2], share: f32, out: &mut Posed) {
        let [[Some(from), ..], [Some(to), ..]] = frames else { return };
        let [from, to] = [from, to].map(|texels| self.decoder.joints(clip, texels));
        self.skin(&self.decoder.blend(&from, &to, share), false, out);
    }
}

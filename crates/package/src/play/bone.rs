//! The decoder of bone mode, which skins the mesh with the joints that each frame stores.

use glam::{Affine3A, Mat3, Vec3};
use vatforge_core::{Error, Result};

use super::decode::{Decode, Posed, Wanted, push, rgba};
use super::layers::{Channels, Holds, Layer, Texels, Textures};
use super::player::Player;
use super::vertices::{UniqueVertex, UniqueVertices};
use crate::joint_codec::JointCodec;
use crate::manifest::{Bones, Clip, Manifest};
use crate::texture::Format;

/// A normal that skinning shrinks to a hundredth belongs to a hidden part, whose shading nobody sees.
const HIDDEN_SQUARED_LENGTH: f32 = 1e-4;

/// A point's joints and their weights, strongest first.
type Influences = Vec<(usize, f32)>;

/// Holds what is the same on every frame, so that it is read once.
pub(super) struct BoneDecoder {
    codec: JointCodec,
    pivots: Vec<Vec3>,
    /// There is one list for every texel of the influence texture's block.
    influences: Vec<Influences>,
    /// Whether an empty list leaves its vertices as they are. The shaders of the other formats lose them.
    keeps_still_vertices: bool,
    has_tangents: bool,
}

impl BoneDecoder {
    pub fn new(
        manifest: &Manifest,
        bones: &Bones,
        textures: &dyn Textures<'_>,
        vertices: &UniqueVertices,
    ) -> Result<Self> {
        let mut last = Channels::new();
        textures.open(Layer::positions(manifest))?.read_frame(manifest.frame_count, &mut last)?;
        let codec = JointCodec::of(bones, manifest.position.format);
        let pivot = |joint| codec.pivot(joint, &bones.pivot_range, |texel| rgba(&last, texel));
        Ok(Self {
            codec,
            pivots: (0..bones.joints as usize).map(pivot).collect(),
            influences: read_influences(manifest, bones, textures)?,
            keeps_still_vertices: manifest.position.format == Format::Exr15,
            has_tangents: vertices.list.iter().any(|vertex| vertex.tangent != Vec3::ZERO),
        })
    }

    /// Gives each joint's matrix for positions, and its matrix for normals.
    fn matrices(&self, clip: &Clip, frames: [&Channels; 2], share: f32) -> Vec<(Affine3A, Mat3)> {
        let of_joint = |(joint, &pivot): (usize, &Vec3)| {
            let [from, to] = frames.map(|texels| self.codec.pose(joint, &clip.range, |texel| rgba(texels, texel)));
            from.mix(&to, share).matrices(pivot)
        };
        self.pivots.iter().enumerate().map(of_joint).collect()
    }

    /// Gives the same two matrices for the vertices whose index UV finds `texel`.
    fn weighted(&self, matrices: &[(Affine3A, Mat3)], texel: u32) -> (Affine3A, Mat3) {
        let mut sum = Affine3A::ZERO;
        let mut for_normals = Mat3::ZERO;
        for &(joint, weight) in &self.influences[texel as usize] {
            sum.matrix3 += matrices[joint].0.matrix3 * weight;
            sum.translation += matrices[joint].0.translation * weight;
            for_normals += matrices[joint].1 * weight;
        }
        (sum, for_normals)
    }

    fn keep(&self, vertex: &UniqueVertex, out: &mut Posed) {
        push(&mut out.positions, vertex.position);
        if out.wanted == Wanted::Everything {
            push(&mut out.normals, vertex.normal);
            if self.has_tangents {
                push(&mut out.tangents, vertex.tangent);
            }
        }
    }
}

impl Decode for BoneDecoder {
    fn decode(&self, vertices: &UniqueVertices, clip: &Clip, frames: [Texels<'_>; 2], share: f32, out: &mut Posed) {
        let [[Some(from), ..], [Some(to), ..]] = frames else { return };
        let matrices = self.matrices(clip, [from, to], share);
        [&mut out.positions, &mut out.normals, &mut out.tangents].into_iter().flatten().for_each(Vec::clear);
        out.hidden.clear();
        for group in vertices.list.chunk_by(|a, b| a.texel == b.texel) {
            if self.keeps_still_vertices && self.influences[group[0].texel as usize].is_empty() {
                group.iter().for_each(|vertex| self.keep(vertex, out));
                continue;
            }
            let (matrix, for_normals) = self.weighted(&matrices, group[0].texel);
            group.iter().for_each(|vertex| push(&mut out.positions, matrix.transform_point3(vertex.position)));
            for vertex in group.iter().filter(|_| out.wanted == Wanted::Everything) {
                let normal = for_normals * vertex.normal;
                if normal.length_squared() < HIDDEN_SQUARED_LENGTH * vertex.normal.length_squared() {
                    out.hidden.push(out.normals[0].len());
                }
                push(&mut out.normals, normal);
                if self.has_tangents {
                    push(&mut out.tangents, matrix.transform_vector3(vertex.tangent));
                }
            }
        }
    }
}

impl Player<'_> {
    /// Reads the list that each point of the layout stands for. There are none outside bone mode.
    pub fn influences(&self) -> Result<Vec<Influences>> {
        let read = |bones| read_influences(&self.manifest, bones, &*self.textures);
        self.manifest.bones.as_ref().map_or(Ok(Vec::new()), read)
    }
}

fn read_influences(manifest: &Manifest, bones: &Bones, textures: &dyn Textures<'_>) -> Result<Vec<Influences>> {
    let texture = &bones.influence_texture;
    let mut stream =
        textures.open(Layer { holds: Holds::Influences, texture, layout: manifest.layout, channels: 4 })?;
    let mut texels = Channels::new();
    let mut lists: Vec<Influences> = Vec::new();
    for slot in 0..bones.influences {
        stream.read_frame(slot, &mut texels)?;
        lists.resize(texels[0].len(), Vec::new());
        // A list that is shorter than this has ended at a weight of 0.
        for (point, list) in lists.iter_mut().enumerate().filter(|(_, list)| list.len() == slot as usize) {
            let [r, g, b, a] = (rgba(&texels, point) * 255.0).round().to_array().map(|byte| byte as u32);
            let joint = 256 * r + g;
            let weight = 256 * b + a;
            if weight > 0 && joint >= bones.joints {
                let cause = format!("point {point} follows joint {joint}, but there are {} joints", bones.joints);
                let error = Error::new(cause, "bake it again, and keep image tools away from it");
                return Err(error.in_file(texture.files[0].as_ref()));
            }
            list.extend((weight > 0).then_some((joint as usize, weight as f32 / 65535.0)));
        }
    }
    stream.finish().map(|()| lists)
}

//! The reference decoder for bone mode.

use glam::{Affine3A, Mat3, Vec3, Vec4};
use vatforge_core::{Error, Result};

use crate::manifest::{Bones, Clip};
use crate::{FrameBlend, JointPose, Package, StaticMesh};

/// A point's joints and their weights, strongest first.
type Influences = Vec<(usize, f32)>;

/// Each joint's matrix for positions, and its matrix for normals.
pub type JointMatrices = Vec<(Affine3A, Mat3)>;

/// Holds what is the same on every frame.
#[derive(Debug)]
pub struct BoneDecoder<'a> {
    bones: &'a Bones,
    pivots: Vec<Vec3>,
    /// For every texel of the influence texture's block.
    influences: Vec<Influences>,
}

impl<'a> BoneDecoder<'a> {
    pub fn new(package: &Package, bones: &'a Bones) -> Result<Self> {
        let manifest = &package.manifest;
        let mut joints = package.open_texture(&manifest.position, 4, bones.layout)?;
        let last = joints.frame(manifest.frame_count)?;
        let pivot = |joint| bones.pivot_range.at(texel(last, (joint * bones.texels_per_joint) as usize).truncate());
        Ok(Self { bones, pivots: (0..bones.joints).map(pivot).collect(), influences: read_influences(package, bones)? })
    }

    /// `texels` are the four channels of one of the clip's frames.
    pub fn joints(&self, clip: &Clip, texels: &[Vec<f32>]) -> Vec<JointPose> {
        let firsts = (0..self.bones.layout.points as usize).step_by(self.bones.texels_per_joint as usize);
        firsts.map(|first| JointPose::decode(self.bones, &clip.range, |part| texel(texels, first + part))).collect()
    }

    pub fn blend(&self, from: &[JointPose], to: &[JointPose], share: f32) -> JointMatrices {
        from.iter().zip(to).zip(&self.pivots).map(|((from, to), &pivot)| from.mix(to, share).matrices(pivot)).collect()
    }

    /// The matrices for the vertices whose index UV finds `point`.
    pub fn weighted(&self, matrices: &JointMatrices, point: u32) -> (Affine3A, Mat3) {
        let (mut sum, mut for_normals) = (Affine3A::ZERO, Mat3::ZERO);
        for &(joint, weight) in &self.influences[point as usize] {
            sum.matrix3 += matrices[joint].0.matrix3 * weight;
            sum.translation += matrices[joint].0.translation * weight;
            for_normals += matrices[joint].1 * weight;
        }
        (sum, for_normals)
    }

    /// Moves a vertex's position, normal and tangent.
    fn skin(&self, matrices: &JointMatrices, point: u32, [position, normal, tangent]: [Vec3; 3]) -> [Vec3; 3] {
        let (matrix, for_normals) = self.weighted(matrices, point);
        let turned = matrix.transform_vector3(tangent);
        [matrix.transform_point3(position), (for_normals * normal).normalize_or(normal), turned.normalize_or(tangent)]
    }

    pub(crate) fn pose(&self, package: &Package, mesh: &mut StaticMesh, clip: &Clip, at: FrameBlend) -> Result<()> {
        let mut reader = package.open_texture(&package.manifest.position, 4, self.bones.layout)?;
        let from = self.joints(clip, reader.frame(at.from)?);
        let to = self.joints(clip, reader.frame(at.to)?);
        let matrices = self.blend(&from, &to, at.share);
        for primitive in &mut mesh.primitives {
            let points = package.points_of(primitive)?;
            let vertices = &mut primitive.vertices;
            for (vertex, point) in points.into_iter().enumerate() {
                let normal = vertices.normals.get_mut(vertex);
                let tangent = vertices.tangents.get_mut(vertex).and_then(|tangent| tangent.first_chunk_mut());
                let slots = [vertices.positions.get_mut(vertex), normal, tangent];
                let rest = slots.each_ref().map(|slot| slot.as_deref().map_or(Vec3::ZERO, |&value| value.into()));
                for (slot, moved) in slots.into_iter().zip(self.skin(&matrices, point, rest)) {
                    slot.into_iter().for_each(|slot| *slot = moved.into());
                }
            }
        }
        Ok(())
    }
}

fn texel(channels: &[Vec<f32>], point: usize) -> Vec4 {
    Vec4::from_array(std::array::from_fn(|channel| channels[channel][point]))
}

fn read_influences(package: &Package, bones: &Bones) -> Result<Vec<Influences>> {
    let mut reader = package.open_texture(&bones.influence_texture, 4, package.manifest.layout)?;
    let mut lists: Vec<Influences> = Vec::new();
    for slot in 0..bones.influences {
        let texels = reader.frame(slot)?;
        lists.resize(texels[0].len(), Vec::new());
        // A list that is shorter than this has ended at a weight of 0.
        for (point, list) in lists.iter_mut().enumerate().filter(|(_, list)| list.len() == slot as usize) {
            let [r, g, b, a] = (texel(texels, point) * 255.0).round().to_array().map(|byte| byte as u32);
            let (joint, weight) = (256 * r + g, 256 * b + a);
            if weight > 0 && joint >= bones.joints {
                let cause = format!("point {point} follows joint {joint}, but there are {} joints", bones.joints);
                let error = Error::new(cause, "bake it again, and keep image tools away from it");
                return Err(error.in_file(&package.file(&bones.influence_texture.files[0])));
            }
            list.extend((weight > 0).then_some((joint as usize, weight as f32 / 65535.0)));
        }
    }
    reader.finish().map(|()| lists)
}

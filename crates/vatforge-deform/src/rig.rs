//! Everything that moves a model, numbered across all of its parts, and its state in one pose.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine3A, DAffine3, DMat3, Mat3, Vec3};
use vatforge_input::{Context, Result, excerpt};
use vatforge_scene::limits::check_magnitude;
use vatforge_scene::{Pose, Scene, VertexCache};

/// A skin's joint, or the node of a rigid part.
#[derive(Debug, Clone, Copy)]
pub struct Joint {
    pub node: usize,
    pub inverse_bind: DAffine3,
}

impl Joint {
    pub fn matrix(&self, pose: &Pose) -> DAffine3 {
        pose.world[self.node] * self.inverse_bind
    }
}

/// Holds only what some vertex uses.
#[derive(Debug, Default)]
pub struct Rig {
    pub joints: Vec<Joint>,
    /// Each as a node and one of its morph targets.
    pub morphs: Vec<(usize, usize)>,
    pub caches: Vec<Arc<dyn VertexCache>>,
    joint_numbers: HashMap<(usize, [u64; 12]), u32>,
    morph_numbers: HashMap<(usize, usize), u32>,
    cache_numbers: HashMap<usize, u32>,
}

fn number<K: std::hash::Hash + Eq, T>(numbers: &mut HashMap<K, u32>, key: K, list: &mut Vec<T>, item: T) -> u32 {
    *numbers.entry(key).or_insert_with(|| {
        list.push(item);
        list.len() as u32 - 1
    })
}

impl Rig {
    /// Skins that share a joint get one number for it, so that their vertices can weld.
    pub(crate) fn add_joint(&mut self, joint: Joint) -> u32 {
        let key = (joint.node, joint.inverse_bind.to_cols_array().map(f64::to_bits));
        number(&mut self.joint_numbers, key, &mut self.joints, joint)
    }

    pub(crate) fn add_morph(&mut self, node: usize, target: usize) -> u32 {
        number(&mut self.morph_numbers, (node, target), &mut self.morphs, (node, target))
    }

    pub(crate) fn add_cache(&mut self, cache: &Arc<dyn VertexCache>) -> u32 {
        number(&mut self.cache_numbers, Arc::as_ptr(cache).addr(), &mut self.caches, cache.clone())
    }
}

/// A [`Rig`] in one pose.
#[derive(Debug, Clone, Default)]
pub(crate) struct Palette {
    /// Four columns each.
    pub matrices: Vec<[f32; 12]>,
    /// Three columns each. Empty when no joint is stretched, for then `matrices` turn normals correctly.
    pub normal_matrices: Vec<[f32; 9]>,
    pub mirrored: Vec<bool>,
    pub morph_weights: Vec<f32>,
}

impl Palette {
    pub fn new(scene: &Scene, rig: &Rig, pose: &Pose) -> Result<Self> {
        let mut palette = Self::default();
        let mut is_stretched = false;
        for joint in &rig.joints {
            let matrix = joint.matrix(pose);
            check_magnitude(matrix.to_cols_array(), "its world transform")
                .map_err(|error| error.at(format_args!("node {}", excerpt(&scene.node_label(joint.node)))))?;
            let linear = matrix.matrix3;
            let reach =
                [linear.x_axis, linear.y_axis, linear.z_axis].map(|axis| axis.length()).into_iter().fold(0.0, f64::max);
            let for_normals = normal_matrix(linear, reach);
            is_stretched |= !for_normals.abs_diff_eq(linear, 1e-4 * reach);
            palette.matrices.push(matrix.to_cols_array().map(|value| value as f32));
            palette.normal_matrices.push(for_normals.as_mat3().to_cols_array());
            palette.mirrored.push(linear.determinant() < 0.0);
        }
        if !is_stretched {
            palette.normal_matrices.clear();
        }
        let weights = rig.morphs.iter().map(|&(node, target)| pose.morph_weights[node][target]);
        check_magnitude(weights.clone(), "a morph weight").at("morph targets")?;
        palette.morph_weights.extend(weights.map(|weight| weight as f32));
        Ok(palette)
    }

    pub fn matrix(&self, joint: u32) -> Affine3A {
        Affine3A::from_cols_array(&self.matrices[joint as usize])
    }

    pub fn normal_matrix(&self, joint: u32) -> Mat3 {
        self.normal_matrices.get(joint as usize).map_or(self.matrix(joint).matrix3.into(), Mat3::from_cols_array)
    }

    /// Turns the direction that a face's winding gives into the one that points out of the model.
    pub fn outwards(&self, joint: u32, normal: Vec3) -> Vec3 {
        if self.mirrored[joint as usize] { -normal } else { normal }
    }
}

/// The inverse transpose, rescaled to the matrix's own volume so that joints of different sizes blend as positions do.
fn normal_matrix(linear: DMat3, reach: f64) -> DMat3 {
    let (a, b, c) = (linear.x_axis, linear.y_axis, linear.z_axis);
    let determinant = linear.determinant();
    // The floor keeps a joint that is squashed flat finite.
    let size = libm::cbrt(determinant.abs()).max(1e-4 * reach).max(1e-100);
    DMat3::from_cols(b.cross(c), c.cross(a), a.cross(b)) / if determinant < 0.0 { -size } else { size }
}

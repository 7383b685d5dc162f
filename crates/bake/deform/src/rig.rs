//! Everything that moves a model, numbered across all of its parts, and its state in one pose.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine3A, DAffine3, DMat3, Mat3, Vec3};
use vatforge_core::{Context, Result, excerpt};
use vatforge_scene::limits::{check_floats, check_magnitude};
use vatforge_scene::{Pose, Scene, VertexCache};

use crate::hiding::Switch;

/// A skin's joint, or the node of a rigid part.
#[derive(Debug, Clone, Copy)]
pub struct Joint {
    pub node: usize,
    pub inverse_bind: DAffine3,
    /// One of the rig's switches. Parts that are hidden at times have joints of their own, which collapse meanwhile.
    pub switch: Option<u32>,
}

impl Joint {
    #[inline]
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
    pub switches: Vec<Switch>,
    switch_numbers: HashMap<Switch, u32>,
    joint_numbers: HashMap<(usize, [u64; 12], Option<u32>), u32>,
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
        let key = (joint.node, joint.inverse_bind.to_cols_array().map(f64::to_bits), joint.switch);
        number(&mut self.joint_numbers, key, &mut self.joints, joint)
    }

    pub(crate) fn add_switch(&mut self, switch: Switch) -> u32 {
        number(&mut self.switch_numbers, switch, &mut self.switches, switch)
    }

    pub(crate) fn add_morph(&mut self, node: usize, target: usize) -> u32 {
        number(&mut self.morph_numbers, (node, target), &mut self.morphs, (node, target))
    }

    pub(crate) fn add_cache(&mut self, cache: &Arc<dyn VertexCache>) -> u32 {
        number(&mut self.cache_numbers, Arc::as_ptr(cache).addr(), &mut self.caches, cache.clone())
    }
}

/// A [`Rig`] in one pose.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Palette {
    /// Each joint's matrix is stored as four columns.
    pub(crate) matrices: Vec<[f32; 12]>,
    /// Three columns each. Empty when no joint is stretched, for then `matrices` turn normals correctly.
    pub(crate) normal_matrices: Vec<[f32; 9]>,
    pub(crate) mirrored: Vec<bool>,
    pub morph_weights: Vec<f32>,
    /// Whether each of the rig's switches is on. It is empty in the static mesh's pose, where all are.
    pub switches: Vec<bool>,
    /// Whether a switch has hidden each joint. It is empty while none has.
    pub(crate) collapsed: Vec<bool>,
}

impl Palette {
    pub(crate) fn new(scene: &Scene, rig: &Rig, pose: &Pose) -> Result<Self> {
        let matrices: Vec<DAffine3> = rig.joints.iter().map(|joint| joint.matrix(pose)).collect();
        let mut palette = Self::of_matrices(&matrices);
        // One look at all of them vectorizes, and the culprit is named only when there is one.
        if check_floats(palette.matrices.as_flattened(), "").is_err() {
            for (joint, matrix) in rig.joints.iter().zip(&matrices) {
                check_magnitude(matrix.to_cols_array(), "its world transform")
                    .map_err(|error| error.at(format_args!("node {}", excerpt(&scene.node_label(joint.node)))))?;
            }
        }
        let weights = rig.morphs.iter().map(|&(node, target)| pose.morph_weights[node][target]);
        check_magnitude(weights.clone(), "a morph weight").at("morph targets")?;
        palette.morph_weights.extend(weights.map(|weight| weight as f32));
        Ok(palette)
    }

    pub(crate) fn of_matrices(matrices: &[DAffine3]) -> Self {
        let linears = matrices.iter().map(|matrix| matrix.matrix3);
        let normal_matrices = if linears.clone().any(is_stretched) {
            linears.clone().map(|linear| normal_matrix(linear).as_mat3().to_cols_array()).collect()
        } else {
            Vec::new()
        };
        Self {
            matrices: matrices.iter().map(|matrix| matrix.to_cols_array().map(|value| value as f32)).collect(),
            normal_matrices,
            mirrored: linears.map(|linear| linear.determinant() < 0.0).collect(),
            ..Self::default()
        }
    }

    /// Makes a joint take all of its points to one place.
    pub(crate) fn collapse(&mut self, joint: usize, place: Vec3) {
        self.matrices[joint] = Affine3A::from_mat3_translation(Mat3::ZERO, place).to_cols_array();
        self.collapsed.resize(self.matrices.len(), false);
        self.collapsed[joint] = true;
        if let Some(normal_matrix) = self.normal_matrices.get_mut(joint) {
            *normal_matrix = [0.0; 9];
        }
    }

    /// Where a joint's points are, if a switch has hidden them. Such a joint moves only points that are hidden with it.
    #[inline]
    pub fn hiding_place(&self, joint: u32) -> Option<Vec3> {
        (self.collapsed.get(joint as usize) == Some(&true)).then(|| self.matrix(joint).translation.into())
    }

    #[inline]
    pub fn matrix(&self, joint: u32) -> Affine3A {
        Affine3A::from_cols_array(&self.matrices[joint as usize])
    }

    pub(crate) fn normal_matrix(&self, joint: u32) -> Mat3 {
        self.normal_matrices.get(joint as usize).map_or(self.matrix(joint).matrix3.into(), Mat3::from_cols_array)
    }

    /// Turns the direction that a face's winding gives into the one that points out of the model.
    pub(crate) fn outwards(&self, joint: u32, normal: Vec3) -> Vec3 {
        if self.mirrored[joint as usize] { -normal } else { normal }
    }
}

/// Whether its axes differ in length, or are askew, by enough to tilt a normal 0.01 degree.
fn is_stretched(DMat3 { x_axis: a, y_axis: b, z_axis: c }: DMat3) -> bool {
    let squared = a.length_squared();
    let gaps = [b.length_squared() - squared, c.length_squared() - squared, a.dot(b), b.dot(c), c.dot(a)];
    gaps.iter().fold(false, |any, gap| any | (gap.abs() > 1e-4 * squared))
}

/// The inverse transpose, rescaled to the matrix's own volume so that joints of different sizes blend as positions do.
fn normal_matrix(linear: DMat3) -> DMat3 {
    let (a, b, c) = (linear.x_axis, linear.y_axis, linear.z_axis);
    let reach = a.length().max(b.length()).max(c.length());
    let determinant = linear.determinant();
    // The floor keeps a joint that is squashed flat finite.
    let size = libm::cbrt(determinant.abs()).max(1e-4 * reach).max(1e-100);
    DMat3::from_cols(b.cross(c), c.cross(a), a.cross(b)) / if determinant < 0.0 { -size } else { size }
}

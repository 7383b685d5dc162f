//! The matrices with which a shader skins.

use glam::{Affine3A, Mat3};

/// A binding's joints in one pose.
#[derive(Debug, Clone, Default)]
pub struct Skinning {
    pub(crate) matrices: Vec<[f32; 12]>,
    /// This list is empty while `matrices` serve for normals too.
    pub(crate) normal_matrices: Vec<[f32; 9]>,
}

impl Skinning {
    pub fn matrix(&self, joint: u32) -> Affine3A {
        Affine3A::from_cols_array(&self.matrices[joint as usize])
    }

    pub(crate) fn normal_matrix(&self, joint: u32) -> Mat3 {
        self.normal_matrices.get(joint as usize).map_or(self.matrix(joint).matrix3.into(), Mat3::from_cols_array)
    }

    /// Takes each joint's matrix, when no normal will be skinned.
    pub fn set_for_positions(&mut self, joints: impl Iterator<Item = Affine3A>) {
        self.matrices.clear();
        self.normal_matrices.clear();
        self.matrices.extend(joints.map(|matrix| matrix.to_cols_array()));
    }

    /// Takes each joint's matrix for positions, and its matrix for normals.
    pub fn set(&mut self, joints: impl Iterator<Item = (Affine3A, Mat3)>) {
        self.matrices.clear();
        self.normal_matrices.clear();
        let mut is_stretched = false;
        for (matrix, for_normals) in joints {
            is_stretched |= Mat3::from(matrix.matrix3) != for_normals;
            self.matrices.push(matrix.to_cols_array());
            self.normal_matrices.push(for_normals.to_cols_array());
        }
        if !is_stretched {
            self.normal_matrices.clear();
        }
    }
}

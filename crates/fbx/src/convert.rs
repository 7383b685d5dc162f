//! ufbx's values as glam's.

use glam::{DAffine3, DMat3, DVec3};

pub fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

pub fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}

pub fn narrow(v: DVec3) -> [f32; 3] {
    v.as_vec3().to_array()
}

/// Turns a normal as `matrix` turns its surface. Cofactors do this without an inverse, which a zero scale lacks.
pub fn turn_normal(matrix: &DMat3, normal: DVec3) -> DVec3 {
    let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
    let turned = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * normal;
    (turned * matrix.determinant().signum()).try_normalize().unwrap_or(normal)
}

/// A node's index, which is the same in the file and in the scene.
pub fn index(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

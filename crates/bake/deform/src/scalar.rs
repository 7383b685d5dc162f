//! Morphs and skins one point at a time. The tests hold `simd.rs` and `morph_runs.rs` to this, bit for bit.

use glam::{Mat3, Vec3};

use crate::control_point::ControlPoint;
use crate::rig::Palette;

/// A shorter vector than this has lost its direction.
pub(crate) const LEAST_SQUARED_LENGTH: f32 = 1e-30;
/// Of a unit tangent, what must be left across the normal.
pub(crate) const LEAST_SQUARED_SINE: f32 = 1e-8;

/// The position, normal and tangent of a point that has this normal and tangent in its mesh.
pub(crate) fn deform(control_point: ControlPoint<'_>, normal: Vec3, tangent: Vec3, palette: &Palette) -> [Vec3; 3] {
    let mut morphed = [control_point.position, normal, tangent];
    for delta in control_point.deltas {
        let weight = palette.morph_weights[delta.morph as usize];
        morphed.iter_mut().zip(delta.vectors).for_each(|(value, change)| *value += change * weight);
    }
    let (mut linear, mut translation, mut for_normals) = (Mat3::ZERO, Vec3::ZERO, Mat3::ZERO);
    for influence in control_point.influences {
        let matrix = palette.matrix(influence.joint);
        linear += Mat3::from(matrix.matrix3) * influence.weight;
        translation += Vec3::from(matrix.translation) * influence.weight;
        for_normals += palette.normal_matrix(influence.joint) * influence.weight;
    }
    let [position, normal, tangent] = morphed;
    let normal = unit_or(for_normals * normal, LEAST_SQUARED_LENGTH, Vec3::Y);
    [linear * position + translation, normal, across(normal, linear * tangent)]
}

fn unit_or(vector: Vec3, least_squared_length: f32, fallback: Vec3) -> Vec3 {
    let squared = vector.dot(vector);
    if squared > least_squared_length && squared < f32::INFINITY { vector * (1.0 / squared.sqrt()) } else { fallback }
}

/// The unit vector at right angles to a unit `normal` that is nearest to `tangent`, or any if none is.
pub(crate) fn across(normal: Vec3, tangent: Vec3) -> Vec3 {
    let tangent = unit_or(tangent, LEAST_SQUARED_LENGTH, Vec3::ZERO);
    let mut flat = tangent - normal * normal.dot(tangent);
    if flat.dot(flat) <= LEAST_SQUARED_SINE {
        let Vec3 { x, y, z } = normal;
        flat = if y.abs() < 0.9 { Vec3::new(z, 0.0, -x) } else { Vec3::new(y, -x, 0.0) };
    }
    unit_or(flat, 0.0, Vec3::X)
}

//! Splits a matrix into a turn and a symmetric stretch, the two of which blend without shrinking anything.

use glam::{DMat3, DQuat, DVec3};

/// `linear` is the rotation times the stretch. A mirror goes into the stretch.
pub(super) fn split(linear: DMat3) -> (DQuat, DMat3) {
    let rotation = nearest_rotation(if linear.determinant() < 0.0 { -linear } else { linear });
    let rotation = rotation * rotation.length_recip();
    let stretch = DMat3::from_quat(rotation).transpose() * linear;
    (rotation, (stretch + stretch.transpose()) * 0.5)
}

/// Newton's iteration, with the cofactors in place of the inverse so that a flat matrix works too.
fn nearest_rotation(mut matrix: DMat3) -> DQuat {
    for _ in 0..40 {
        let size = norm(matrix);
        if size < 1e-30 {
            return DQuat::IDENTITY;
        }
        matrix *= 1.0 / size;
        let DMat3 { x_axis: a, y_axis: b, z_axis: c } = matrix;
        let cofactors = DMat3::from_cols(b.cross(c), c.cross(a), a.cross(b));
        let area = norm(cofactors);
        if area < 1e-7 {
            return onto_line(matrix);
        }
        let (ours, theirs) = (matrix, cofactors * (1.0 / area));
        matrix = (ours + theirs) * 0.5;
        // Each step doubles the digits.
        if ours.abs_diff_eq(theirs, 1e-5) {
            break;
        }
    }
    DQuat::from_mat3(&matrix)
}

/// 1 for a rotation.
fn norm(matrix: DMat3) -> f64 {
    ((matrix.x_axis.length_squared() + matrix.y_axis.length_squared() + matrix.z_axis.length_squared()) * (1.0 / 3.0))
        .sqrt()
}

/// For a matrix that squeezes everything onto one line.
fn onto_line(matrix: DMat3) -> DQuat {
    let longer = |a: DVec3, b: DVec3| if a.length_squared() >= b.length_squared() { a } else { b };
    let line = longer(longer(matrix.x_axis, matrix.y_axis), matrix.z_axis).normalize();
    DQuat::from_rotation_arc((matrix.transpose() * line).normalize(), line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_matrix_is_put_together_again_even_when_mirrored_flat_or_gone() {
        let (turn, axes) = (DMat3::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), 2.5), DMat3::from_rotation_y(0.4));
        for scale in [[2.0; 3], [1.0, 300.0, 0.01], [-1.0, 2.0, 3.0], [1.0, 0.0, 2.0], [0.0, 0.0, 5.0], [0.0; 3]] {
            let linear = turn * axes * DMat3::from_diagonal(scale.into()) * axes.transpose();
            let (rotation, stretch) = split(linear);
            assert!((DMat3::from_quat(rotation) * stretch).abs_diff_eq(linear, 1e-7), "{scale:?}");
            if scale.iter().all(|&axis| axis > 0.0) {
                assert!(DMat3::from_quat(rotation).abs_diff_eq(turn, 1e-7), "{scale:?}");
            }
        }
    }
}

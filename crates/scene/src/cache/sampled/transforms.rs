//! Turns sampled matrices into keys of translation, rotation and scale, without losing any shear.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::Trs;

/// A shear below this moves a point by less than this share of its distance from the origin.
const LEAST_SHEAR: f64 = 1e-5;
/// The two axes of each shear, in the order in which their nodes are nested.
const SHEAR_AXES: [[usize; 2]; 3] = [[1, 2], [0, 2], [0, 1]];

/// A transform at a time in seconds.
#[derive(Debug, Clone, Copy)]
pub(in crate::cache) struct Key {
    pub time: f64,
    pub matrix: DAffine3,
}

/// Gives the keys of each of a chain of nodes, outermost first, whose product is the matrices. Without shear there is
/// one node.
pub(super) fn chain(keys: &[Key]) -> Vec<Vec<Trs>> {
    let mut splitter = Splitter { axes: DMat3::IDENTITY, signs: [1.0; 2], is_mirrored: false };
    let (outer, shears): (Vec<Trs>, Vec<[f64; 3]>) = keys.iter().map(|key| splitter.split(&key.matrix)).unzip();
    let mut nodes = vec![outer];
    for (index, axes) in SHEAR_AXES.into_iter().enumerate() {
        if shears.iter().any(|shear| shear[index].abs() > LEAST_SHEAR) {
            let (stretches, turns) = shears.iter().map(|shear| shear_as_pair(axes, shear[index])).unzip();
            nodes.extend([stretches, turns]);
        }
    }
    nodes
}

/// A shear is a stretch between two turns. Both change smoothly with it, and cancel when it is zero.
fn shear_as_pair([along, across]: [usize; 2], shear: f64) -> (Trs, Trs) {
    let stretch = libm::exp(libm::asinh(shear / 2.0));
    let (axis, angle) = (DVec3::AXES[along].cross(DVec3::AXES[across]), libm::atan(1.0 / stretch));
    let mut scale = DVec3::ONE;
    (scale[along], scale[across]) = (stretch, 1.0 / stretch);
    let turn = |angle| Trs { rotation: DQuat::from_axis_angle(axis, angle), ..Trs::default() };
    (Trs { scale, ..turn(angle) }, turn(angle - std::f64::consts::FRAC_PI_2))
}

/// Remembers the key before, which settles what a collapsed or newly mirrored matrix leaves open.
struct Splitter {
    axes: DMat3,
    /// Of the scales along X and Y. That along Z follows from them.
    signs: [f64; 2],
    is_mirrored: bool,
}

impl Splitter {
    /// Gives the shears in the order of [`SHEAR_AXES`].
    fn split(&mut self, matrix: &DAffine3) -> (Trs, [f64; 3]) {
        let DMat3 { x_axis: a, y_axis: b, z_axis: c } = matrix.matrix3;
        let tiny = 1e-12 * a.length().max(b.length()).max(c.length());
        let direction =
            |vector: DVec3| (vector.length() > tiny).then(|| vector.normalize()).filter(|it| it.is_finite());
        let x = (direction(a).or_else(|| b.cross(c).try_normalize()))
            .or_else(|| direction(b).or(direction(c)).map(|only| only.any_orthonormal_vector()))
            .unwrap_or(self.axes.x_axis * self.signs[0]);
        let y = (direction(b.reject_from_normalized(x)).or_else(|| direction(c.cross(x))))
            .or_else(|| (self.axes.y_axis * self.signs[1]).reject_from_normalized(x).try_normalize())
            .unwrap_or_else(|| x.any_orthonormal_vector());
        // A scale that passes through zero must not be taken for half a turn.
        let determinant = matrix.matrix3.determinant();
        if determinant != 0.0 && (determinant < 0.0) != self.is_mirrored {
            self.is_mirrored = determinant < 0.0;
            self.signs = [x.dot(self.axes.x_axis).signum(), y.dot(self.axes.y_axis).signum()];
        }
        let (x, y) = (x * self.signs[0], y * self.signs[1]);
        self.axes = DMat3::from_cols(x, y, x.cross(y));
        let upper = self.axes.transpose() * matrix.matrix3;
        let scale = DVec3::new(upper.x_axis.x, upper.y_axis.y, upper.z_axis.z);
        let shear = |[along, across]: [usize; 2]| {
            if scale[along].abs() > tiny { upper.col(across)[along] / scale[along] } else { 0.0 }
        };
        (Trs { translation: matrix.translation, rotation: DQuat::from_mat3(&self.axes), scale }, SHEAR_AXES.map(shear))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Transform;

    fn chain_of(matrices: &[DAffine3]) -> Vec<Vec<Trs>> {
        chain(&matrices.iter().map(|&matrix| Key { time: 0.0, matrix }).collect::<Vec<_>>())
    }

    #[test]
    fn the_chain_multiplies_back_to_sheared_mirrored_and_collapsed_matrices() {
        let turn = DAffine3::from_rotation_translation(DQuat::from_xyzw(0.1, 0.7, 0.5, 0.5), DVec3::X);
        let sheared = DAffine3::from_cols_array(&[2., 0., 1., -3., 1., 0., 0.5, 4., -1., 7., 8., 9.]);
        let scales =
            [[1., 1., 1.], [0., 2., 3.], [2., 0., 3.], [2., 3., 0.], [0., 0., 2.], [0., 0., 0.], [-1., 2., 3.]];
        let mut matrices = scales.map(|scale| turn * DAffine3::from_scale(scale.into())).to_vec();
        assert_eq!(chain_of(&matrices).len(), 1);
        matrices.extend([sheared, sheared.inverse()]);
        let nodes = chain_of(&matrices);
        for (key, matrix) in matrices.iter().enumerate() {
            let product =
                nodes.iter().fold(DAffine3::IDENTITY, |outer, node| outer * Transform::Trs(node[key]).matrix());
            assert!(product.abs_diff_eq(*matrix, 1e-9), "{key}: {product} is not {matrix}");
        }
    }

    #[test]
    fn a_scale_that_turns_negative_turns_nothing() {
        let keys = &chain_of(&[1.0, -1.0].map(|x| DAffine3::from_scale(DVec3::new(x, 1.0, 1.0))))[0];
        assert_eq!((keys[1].rotation, keys[1].scale.x), (DQuat::IDENTITY, -1.0));
    }
}

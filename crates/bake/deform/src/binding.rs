//! The model as a shader can skin it: one fixed shape, which each joint moves by one matrix.

use fearless_simd::dispatch;
use glam::{Affine3A, DAffine3, Mat3};
use vatforge_core::Result;
use vatforge_scene::{Influence, Ragged};

use crate::blocks::{JointWeights, weight_blocks};
use crate::planes::{Planes, Span};
use crate::rig::Palette;
use crate::runs::{Run, runs};
use crate::{Deformer, Detail, Model, simd};

#[derive(Debug)]
pub struct Binding {
    /// For each joint, what puts its unposed points into the shape.
    pub placements: Vec<DAffine3>,
    pub(crate) shape: Planes,
    pub(crate) weights: Ragged<JointWeights>,
    pub(crate) runs: Vec<Run>,
    points: usize,
}

/// A [`Binding`]'s joints in one pose.
#[derive(Debug, Clone, Default)]
pub struct Skinning {
    pub(crate) matrices: Vec<[f32; 12]>,
    /// Empty while `matrices` serve for normals too.
    pub(crate) normal_matrices: Vec<[f32; 9]>,
}

/// The worst differences between a skinned [`Binding`] and the model.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Deviation {
    /// In metres.
    pub position: f32,
    pub normal_degrees: f32,
    pub tangent_degrees: f32,
}

impl Binding {
    /// Morphs stay as `morphed` has them. `influences` are the ones that the shader will have for each point.
    pub fn new<'a>(
        model: &Model<'_>,
        morphed: &Palette,
        influences: impl Fn(usize) -> &'a [Influence],
    ) -> Result<Self> {
        let placements = placements(model);
        let mut palette = Palette::of_matrices(&placements);
        palette.morph_weights.clone_from(&morphed.morph_weights);
        let mut deformer = Deformer::new(model, Detail::Shading);
        deformer.set_palette(&palette)?;
        let points = model.point_count();
        let weights = weight_blocks(points, influences);
        Ok(Self { placements, shape: deformer.into_planes(), runs: runs(model, &weights, &palette), weights, points })
    }

    pub fn shape(&self) -> Span<'_> {
        self.shape.span(0..self.points)
    }

    /// The squares of the longest gaps in position, normal and tangent. `posed` holds whole blocks from `first` on.
    pub(crate) fn compare(&self, model: &Model<'_>, skinning: &Skinning, first: usize, posed: &Planes) -> [f32; 3] {
        dispatch!(model.settings.level, simd => simd::compare(simd, self, skinning, first, posed))
    }
}

impl Skinning {
    pub(crate) fn matrix(&self, joint: u32) -> Affine3A {
        Affine3A::from_cols_array(&self.matrices[joint as usize])
    }

    pub(crate) fn normal_matrix(&self, joint: u32) -> Mat3 {
        self.normal_matrices.get(joint as usize).map_or(self.matrix(joint).matrix3.into(), Mat3::from_cols_array)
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

impl Deviation {
    /// The squares of its distance, and of its normals' chord.
    pub(crate) fn squares(self) -> [f32; 2] {
        [self.position, 2.0 * libm::sinf(self.normal_degrees.to_radians() / 2.0)].map(|length| length * length)
    }

    pub(crate) fn of_squares([distance, normal, tangent]: [f32; 3]) -> Self {
        let degrees = |squared_chord: f32| 2.0 * libm::asinf((squared_chord.sqrt() / 2.0).min(1.0)).to_degrees();
        Self { position: distance.sqrt(), normal_degrees: degrees(normal), tangent_degrees: degrees(tangent) }
    }

    #[must_use]
    pub fn worst(self, other: Self) -> Self {
        Self {
            position: self.position.max(other.position),
            normal_degrees: self.normal_degrees.max(other.normal_degrees),
            tangent_degrees: self.tangent_degrees.max(other.tangent_degrees),
        }
    }
}

/// A blend of joints cannot be undone joint by joint, so a skin's shape must be its bind pose, whatever the rest pose is.
/// The joints of parts that are tied together all take the place that their weightiest one has at rest.
fn placements(model: &Model<'_>) -> Vec<DAffine3> {
    let joints = &model.rig.joints;
    let (mut leaders, mut weights): (Vec<usize>, _) = ((0..joints.len()).collect(), vec![0.0; joints.len()]);
    for part in &model.parts {
        let mut first = None;
        for influence in part.vertices.iter().flat_map(|vertex| model.influences(vertex.point as usize)) {
            let joint = influence.joint as usize;
            weights[joint] += f64::from(influence.weight);
            let [ours, theirs] = [*first.get_or_insert(joint), joint].map(|joint| leader(&mut leaders, joint));
            leaders[theirs] = ours;
        }
    }
    let mut best = vec![(0.0, DAffine3::IDENTITY); joints.len()];
    for (index, joint) in joints.iter().enumerate() {
        let (matrix, known) = (joint.matrix(&model.mesh_pose), &mut best[leader(&mut leaders, index)]);
        let lengths = matrix.matrix3.to_cols_array().iter().map(|value| value * value).sum::<f64>().sqrt();
        if weights[index] > known.0 && matrix.matrix3.determinant().abs() > 1e-12 * lengths.powi(3) {
            *known = (weights[index], matrix);
        }
    }
    (0..joints.len()).map(|joint| best[leader(&mut leaders, joint)].1).collect()
}

fn leader(leaders: &mut [usize], mut joint: usize) -> usize {
    while leaders[joint] != joint {
        leaders[joint] = leaders[leaders[joint]];
        joint = leaders[joint];
    }
    joint
}

//! The model as a shader can skin it: one fixed shape, which each joint moves by one matrix.

use std::ops::Range;

use fearless_simd::dispatch;
use glam::DAffine3;
use vatforge_core::{Result, UnionFind};
use vatforge_scene::{Influence, Ragged};

use crate::blocks::{JointWeights, weight_blocks};
use crate::deformer::whole_blocks;
use crate::planes::{Planes, Span};
use crate::rig::Palette;
use crate::runs::{Run, runs};
use crate::{Deformer, Detail, Model, Skinning, simd};

#[derive(Debug)]
pub struct Binding {
    /// For each joint, what puts its unposed points into the shape.
    pub placements: Vec<DAffine3>,
    pub(crate) shape: Planes,
    pub(crate) weights: Ragged<JointWeights>,
    pub(crate) runs: Vec<Run>,
    points: usize,
    /// The placements, and the morph weights that the shape has.
    placed: Palette,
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
        Ok(Self {
            placements,
            shape: deformer.into_planes(),
            runs: runs(model, &weights, &palette),
            weights,
            points,
            placed: palette,
        })
    }

    pub fn shape(&self) -> Span<'_> {
        self.shape.span(0..self.points)
    }

    /// The palette with which the model's own points would go where this skinning puts the shape.
    pub fn palette(&self, skinning: &Skinning) -> Palette {
        let matrix = |joint: u32| (skinning.matrix(joint) * self.placed.matrix(joint)).to_cols_array();
        let matrices = (0..self.placements.len() as u32).map(matrix).collect();
        Palette { matrices, morph_weights: self.placed.morph_weights.clone(), ..Palette::default() }
    }

    /// The squares of the longest gaps in position, normal and tangent. `source` has posed the points.
    pub(crate) fn compare(&self, skinning: &Skinning, source: &Deformer<'_>, points: &Range<usize>) -> [f32; 3] {
        let (points, first, posed) = (whole_blocks(points), source.posed.start, &source.planes);
        dispatch!(source.model.settings.level, simd => {
            simd::compare(simd, &self.shape, &self.weights, skinning, points, first, posed)
        })
    }
}

/// A blend of joints cannot be undone joint by joint, so a skin's shape must be its bind pose, whatever the rest pose is.
/// The joints of parts that are tied together all take the place that their weightiest one has at rest. A cast has
/// one bind pose for all of its members.
fn placements(model: &Model<'_>) -> Vec<DAffine3> {
    let joints = &model.rig.joints;
    if let Some(casting) = &model.scene.casting {
        return joints.iter().map(|joint| casting.bind_pose[joint.node] * joint.inverse_bind).collect();
    }
    let mut tied = UnionFind::new(joints.len());
    let mut weights = vec![0.0; joints.len()];
    for part in &model.parts {
        let mut first = None;
        for influence in part.vertices.iter().flat_map(|vertex| model.influences(vertex.point as usize)) {
            weights[influence.joint as usize] += f64::from(influence.weight);
            tied.join(*first.get_or_insert(influence.joint), influence.joint);
        }
    }
    let mut best = vec![(0.0, DAffine3::IDENTITY); joints.len()];
    for (index, joint) in joints.iter().enumerate() {
        let (matrix, known) = (joint.matrix(&model.mesh_pose), &mut best[tied.leader(index as u32) as usize]);
        let lengths = matrix.matrix3.to_cols_array().iter().map(|value| value * value).sum::<f64>().sqrt();
        if weights[index] > known.0 && matrix.matrix3.determinant().abs() > 1e-12 * lengths.powi(3) {
            *known = (weights[index], matrix);
        }
    }
    (0..joints.len()).map(|joint| best[tied.leader(joint as u32) as usize].1).collect()
}

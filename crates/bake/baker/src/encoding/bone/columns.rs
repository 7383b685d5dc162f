//! Which joint of the texture each of a rig's joints plays. In a cast, those that move alike play the same one.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, Vec3};
use vatforge_deform::Palette;
use vatforge_package::manifest::Box3;

use crate::plan::Plan;

/// Playing another joint may move a point by this share of the error limit, and turn its normal by about these radians.
const SHARE_OF_LIMIT: f64 = 0.1;
const SAME_TURN: f64 = 2e-3;

#[derive(Debug)]
pub(super) struct Columns {
    /// For each of the rig's joints, its number in the texture.
    pub of_joint: Vec<u32>,
    /// For each joint of the texture, the rig's joint whose motion it holds.
    pub joints: Vec<usize>,
}

impl Columns {
    /// `boxes` hold each joint's points in the static mesh, and `motion` takes those to where a palette has them.
    pub fn new(
        plan: &Plan<'_>,
        palettes: &[Palette],
        boxes: &[Box3],
        motion: impl Fn(&Palette, usize) -> DAffine3,
    ) -> Self {
        let scene = plan.model.scene;
        if scene.casting.is_none() {
            return Self { of_joint: (0..boxes.len() as u32).collect(), joints: (0..boxes.len()).collect() };
        }
        let mut is_keyed = vec![false; scene.nodes.len()];
        scene.animations.iter().flat_map(|clip| &clip.channels).for_each(|channel| is_keyed[channel.node] = true);
        let mut columns = Self { of_joint: Vec::new(), joints: Vec::new() };
        // Joints that agree on the frames may still part between them, unless the same keys move both.
        let mut by_mover: HashMap<Option<usize>, Vec<u32>> = HashMap::new();
        for (joint, own) in plan.model.rig.joints.iter().enumerate() {
            let candidates = by_mover.entry(scene.lineage(own.node).find(|&node| is_keyed[node])).or_default();
            let moves_alike = |column: &u32| {
                let pair = |palette| [joint, columns.joints[*column as usize]].map(|joint| motion(palette, joint));
                palettes
                    .iter()
                    .all(|palette| are_alike(pair(palette), &boxes[joint], SHARE_OF_LIMIT * plan.error_limit()))
            };
            let column = candidates.iter().copied().find(moves_alike).unwrap_or(columns.joints.len() as u32);
            if column as usize == columns.joints.len() {
                candidates.push(column);
                columns.joints.push(joint);
            }
            columns.of_joint.push(column);
        }
        columns
    }

    /// The box around all the points that follow each joint of the texture.
    pub fn gather(&self, boxes: &[Box3]) -> Vec<Box3> {
        let mut all = vec![Box3::EMPTY; self.joints.len()];
        for (&column, own) in self.of_joint.iter().zip(boxes) {
            all[column as usize] = all[column as usize].union(*own);
        }
        all
    }
}

fn are_alike([ours, theirs]: [DAffine3; 2], points: &Box3, metres: f64) -> bool {
    let norm = |matrix: DMat3| matrix.to_cols_array().iter().map(|value| value * value).sum::<f64>().sqrt();
    let turn = norm(ours.matrix3 - theirs.matrix3);
    let points = if *points == Box3::EMPTY { Box3::default() } else { *points };
    let centre = Vec3::from(points.min).midpoint(points.max.into()).as_dvec3();
    let shift = ours.transform_point3(centre).distance(theirs.transform_point3(centre));
    shift + turn * points.diagonal() / 2.0 <= metres && turn <= SAME_TURN * norm(ours.matrix3)
}

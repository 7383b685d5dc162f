//! Which joint of the texture each of a rig's joints plays. Those that move alike may play the same one.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, Vec3};
use vatforge_deform::Palette;
use vatforge_package::manifest::Box3;
use vatforge_scene::Property;

use super::skin::Skin;
use crate::plan::{Plan, farthest};

/// Outside a cast, a joint is held against no more than this many others, so that the work stays linear.
const LOOK_BACK: usize = 16;

#[derive(Debug)]
pub(super) struct Columns {
    /// For each of the rig's joints, its number in the texture, unless no vertex reads it.
    pub of_joint: Vec<Option<u32>>,
    /// For each joint of the texture, the rig's joint whose motion it holds.
    pub joints: Vec<usize>,
}

impl Columns {
    /// `boxes` hold each joint's points in the static mesh, and `motion` takes those to where a palette has them.
    pub fn new(
        plan: &Plan<'_>,
        skin: &Skin,
        palettes: &[Palette],
        boxes: &[Box3],
        motion: impl Fn(&Palette, usize) -> DAffine3,
    ) -> Self {
        let scene = plan.model.scene;
        let is_cast = scene.casting.is_some();
        let (movers, look_back) = match is_cast {
            true => (keyed_nodes(plan), usize::MAX),
            false => (moved_nodes(plan), if plan.settings.packs_joints() { LOOK_BACK } else { 0 }),
        };
        let mut columns = Self { of_joint: vec![None; boxes.len()], joints: Vec::new() };
        // Joints that agree on the frames may still part between them, unless the same keys move both.
        let mut by_mover: HashMap<_, Vec<u32>> = HashMap::new();
        for (joint, own) in plan.model.rig.joints.iter().enumerate().filter(|(joint, _)| skin.columns[*joint].is_some())
        {
            let mover = scene.lineage(own.node).find(|&node| movers[node]);
            let candidates = by_mover.entry((mover, own.switch.filter(|_| !is_cast))).or_default();
            let likeness = if is_cast { Likeness::in_cast } else { Likeness::noise }(plan, &boxes[joint]);
            let moves_alike = |column: &u32| {
                let pair = |palette| [joint, columns.joints[*column as usize]].map(|joint| motion(palette, joint));
                palettes.iter().all(|palette| likeness.holds(pair(palette)))
            };
            let latest = &candidates[candidates.len().saturating_sub(look_back)..];
            let column = latest.iter().copied().find(moves_alike).unwrap_or(columns.joints.len() as u32);
            if column as usize == columns.joints.len() {
                candidates.push(column);
                columns.joints.push(joint);
            }
            columns.of_joint[joint] = Some(column);
        }
        // An image has at least one texel, even when nothing moves.
        columns.joints.resize(columns.joints.len().max(1), 0);
        columns
    }

    /// The box around all the points that follow each joint of the texture.
    pub fn gather(&self, boxes: &[Box3]) -> Vec<Box3> {
        let mut all = vec![Box3::EMPTY; self.joints.len()];
        for (column, own) in self.of_joint.iter().zip(boxes) {
            column.iter().for_each(|&column| all[column as usize] = all[column as usize].union(*own));
        }
        all
    }
}

fn keyed_nodes(plan: &Plan<'_>) -> Vec<bool> {
    let scene = plan.model.scene;
    let mut is_keyed = vec![false; scene.nodes.len()];
    scene.animations.iter().flat_map(|clip| &clip.channels).for_each(|channel| is_keyed[channel.node] = true);
    is_keyed
}

/// Says for each node whether its own transform changes within one of the baked clips.
pub(super) fn moved_nodes(plan: &Plan<'_>) -> Vec<bool> {
    let scene = plan.model.scene;
    let mut is_moved = vec![false; scene.nodes.len()];
    let animations = plan.timeline.clips.iter().filter_map(|planned| planned.animation);
    for channel in animations.flat_map(|index| &scene.animations[index].channels) {
        let places = matches!(channel.property, Property::Translation | Property::Rotation | Property::Scale);
        is_moved[channel.node] = is_moved[channel.node] || places && channel.track.moves();
    }
    is_moved
}

/// How close two motions of one joint's points must be for one to stand for the other.
pub(super) struct Likeness {
    points: Box3,
    metres: f64,
    /// About the radians by which a normal may turn.
    turn: f64,
}

impl Likeness {
    /// The members of a cast were exported apart, so they get a share of the error limit.
    fn in_cast(plan: &Plan<'_>, points: &Box3) -> Self {
        let points = if *points == Box3::EMPTY { Box3::default() } else { *points };
        Self { points, metres: 0.1 * plan.error_limit(), turn: 2e-3 }
    }

    /// Allows only what an exporter's float32 leaves, which is less than 15 bits would round away.
    pub fn noise(plan: &Plan<'_>, points: &Box3) -> Self {
        let Self { points, metres, .. } = Self::in_cast(plan, points);
        let noise = 1e-5 * points.diagonal() + f64::from(32.0 * f32::EPSILON * farthest(&points).length());
        Self { points, metres: noise.min(0.1 * metres), turn: 2e-5 }
    }

    pub fn holds(&self, [ours, theirs]: [DAffine3; 2]) -> bool {
        let norm = |matrix: DMat3| matrix.to_cols_array().iter().map(|value| value * value).sum::<f64>().sqrt();
        let turn = norm(ours.matrix3 - theirs.matrix3);
        let centre = Vec3::from(self.points.min).midpoint(self.points.max.into()).as_dvec3();
        let shift = ours.transform_point3(centre).distance(theirs.transform_point3(centre));
        shift + turn * self.points.diagonal() / 2.0 <= self.metres && turn <= self.turn * norm(ours.matrix3)
    }
}

//! Turns a take's poses into tracks for the model's own nodes.

use std::sync::Arc;

use glam::{DAffine3, DMat3};

use super::plan::Plan;
use super::take::Take;
use crate::library::reference::Placed;
use crate::library::rig::Rig;
use crate::{Channel, Property, Track, Transform, Trs};

/// A joint is never scaled to nothing, since the joints under it could then not be placed.
const LEAST_SIZE: f64 = 1e-4;
/// Values that differ by less than this share are the same, apart from rounding.
const ROUNDING: f64 = 1e-6;

/// Also moves the take's joints to where the keys really put them, so that the keys are what is measured.
pub fn channels(plan: &Plan, rig: &Rig, take: &mut Take) -> Vec<Channel> {
    let (scene, reference) = (rig.scene, &plan.model);
    let mut is_driven = vec![false; scene.nodes.len()];
    plan.drives.iter().for_each(|drive| is_driven[drive.node] = true);
    let leads_on = rig.above(&is_driven);
    let top = reference.to_world.inverse() * scene.root;
    let held = held_transforms(plan, rig);

    let mut world = vec![top; scene.nodes.len()];
    let mut poses: Vec<Vec<Trs>> = vec![Vec::new(); scene.nodes.len()];
    for moment in &mut take.moments {
        for &node in scene.parents_first().iter().filter(|&&node| is_driven[node] || leads_on[node]) {
            let above = scene.nodes[node].parent.map_or(top, |parent| world[parent]);
            if !is_driven[node] {
                world[node] = above * held[node].matrix();
                continue;
            }
            let Placed { attitude, position, size } = moment.pose[node];
            let turned =
                DMat3::from_quat(attitude * reference.straightening[node]) * reference.body.world[node].matrix3;
            let local = Trs::nearest(
                &(above.inverse() * DAffine3::from_mat3_translation(turned * size.max(LEAST_SIZE), position)),
            );
            world[node] = above * Transform::Trs(local).matrix();
            moment.pose[node].position = world[node].translation;
            poses[node].push(local);
        }
    }

    let times: Arc<[f32]> = take.moments.iter().map(|moment| moment.time).collect();
    let mut channels = Vec::new();
    for (node, mut poses) in poses.into_iter().enumerate() {
        let rest = Trs::nearest(&scene.nodes[node].transform.matrix());
        if poses.is_empty() {
            poses.push(Trs::nearest(&held[node].matrix()));
        }
        // A node that is keyed with a mirror needs all three tracks, as its rest pose may hold the mirror another way.
        let is_as_rest = |property| poses.iter().all(|pose| is_same(pose, &rest, property));
        let is_mirrored = matches!(scene.nodes[node].transform, Transform::Trs(own) if own.scale.min_element() < 0.0);
        let is_kept = |&property: &Property| !is_as_rest(property) || is_mirrored && is_driven[node];
        for property in Property::OF_TRANSFORM.into_iter().filter(is_kept) {
            let count = if poses.iter().all(|pose| is_same(pose, &poses[0], property)) { 1 } else { poses.len() };
            let values = poses[..count].iter().flat_map(|pose| pose.components(property)).map(|value| value as f32);
            let times = if count == 1 { times[..1].into() } else { Arc::clone(&times) };
            channels.push(Channel {
                node,
                property,
                track: Track { interpolation: take.interpolation, times, values: values.collect() },
            });
        }
    }
    channels
}

/// Each node's own transform in the reference pose, which those that are not driven keep.
fn held_transforms(plan: &Plan, rig: &Rig) -> Vec<Transform> {
    let world = |node: usize| plan.model.to_world * plan.model.body.world[node];
    let held = |node: usize| {
        let own = &rig.scene.nodes[node];
        let local = own.parent.map_or(rig.scene.root, world).inverse() * world(node);
        let unhidden = own.parent.map_or(rig.scene.root, |parent| rig.world[parent]).inverse() * rig.world[node];
        let size = unhidden.to_cols_array().into_iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        let is_reposed = local.is_finite() && !local.abs_diff_eq(unhidden, ROUNDING * size);
        if is_reposed { Transform::Trs(Trs::nearest(&local)) } else { own.transform }
    };
    (0..rig.scene.nodes.len()).map(held).collect()
}

fn is_same(a: &Trs, b: &Trs, property: Property) -> bool {
    match property {
        Property::Translation => a.translation.distance(b.translation) <= ROUNDING * b.translation.length().max(1e-3),
        Property::Scale => a.scale.distance(b.scale) <= ROUNDING * b.scale.length(),
        _ => (a.rotation - b.rotation).length().min((a.rotation + b.rotation).length()) <= ROUNDING,
    }
}

//! The difference between a cycle's two ends, which a pose can take any share of.

use std::collections::HashSet;

use glam::{DAffine3, DQuat, DVec3};
use vatforge_core::Result;

use crate::animation::{slerp, unit};
use crate::{CacheFrame, CacheSeam, Interpolation, Pose, Property, Scene, Transform, Trs, VertexCache};

/// What must be added to an animation's pose at `end` to make it the pose at `start`.
#[derive(Debug, Clone)]
pub struct Seam {
    animation: usize,
    start: f64,
    end: f64,
    offsets: Vec<Offset>,
}

#[derive(Debug, Clone)]
struct Offset {
    node: usize,
    change: Change,
    /// A stepped track hides or swaps things, so it jumps at the very end instead of drifting.
    is_stepped: bool,
}

/// In the node's own space, so that bones keep their lengths.
#[derive(Debug, Clone)]
enum Change {
    Translation(DVec3),
    Rotation(DQuat),
    Scale(DVec3),
    Weights(Vec<f64>),
}

impl Seam {
    /// `travel` is a root joint and the move by which it carries the model from `start` to `end`. That is no seam.
    pub fn new(scene: &Scene, animation: usize, [start, end]: [f64; 2], travel: Option<(usize, DAffine3)>) -> Self {
        let [(mut wanted, wanted_weights), (found, found_weights)] =
            [start, end].map(|time| scene.locals(Some(animation), time));
        if let Some((joint, travel)) = travel {
            carry_along(scene, joint, travel, &mut wanted, &found);
        }
        let stepped: HashSet<(usize, Property)> = (scene.animations[animation].channels.iter())
            .filter(|channel| channel.track.interpolation == Interpolation::Step && channel.track.moves())
            .map(|channel| (channel.node, channel.property))
            .collect();
        let mut offsets = Vec::new();
        for node in 0..scene.nodes.len() {
            let mut add = |property, change| {
                offsets.push(Offset { node, change, is_stepped: stepped.contains(&(node, property)) });
            };
            if let (Transform::Trs(wanted), Transform::Trs(found)) = (wanted[node], found[node])
                && wanted != found
            {
                let turn = unit(found.rotation).conjugate() * unit(wanted.rotation);
                add(Property::Translation, Change::Translation(wanted.translation - found.translation));
                add(Property::Rotation, Change::Rotation(turn));
                add(Property::Scale, Change::Scale(wanted.scale - found.scale));
            }
            if wanted_weights[node] != found_weights[node] {
                let gaps = wanted_weights[node].iter().zip(&found_weights[node]).map(|(wanted, found)| wanted - found);
                add(Property::Weights, Change::Weights(gaps.collect()));
            }
        }
        Self { animation, start, end, offsets }
    }

    /// The animation's pose at `time`, with a share of the seam added.
    pub fn pose(&self, scene: &Scene, time: f64, share: f64) -> Pose {
        let (mut locals, mut morph_weights) = scene.locals(Some(self.animation), time);
        for Offset { node, change, is_stepped } in &self.offsets {
            let share = if *is_stepped { (share + 1e-6).floor() } else { share };
            match (change, &mut locals[*node]) {
                (Change::Weights(gaps), _) => {
                    morph_weights[*node].iter_mut().zip(gaps).for_each(|(weight, gap)| *weight += gap * share);
                }
                (Change::Translation(gap), Transform::Trs(trs)) => trs.translation += gap * share,
                (Change::Rotation(turn), Transform::Trs(trs)) => trs.rotation *= slerp(DQuat::IDENTITY, *turn, share),
                (Change::Scale(gap), Transform::Trs(trs)) => trs.scale += gap * share,
                (_, Transform::Matrix(_)) => {}
            }
        }
        let cache_seam = Some(CacheSeam { start: self.start, end: self.end, share: share as f32 });
        let world = scene.world_transforms(&locals);
        let hidden = scene.hidden_nodes(Some(self.animation), if share + 1e-6 >= 1.0 { self.start } else { time });
        Pose { animation: Some(self.animation), time, world, morph_weights, hidden, cache_seam }
    }
}

/// Makes the joint, and every branch beside it or its ancestors, want to be where `travel` takes it.
fn carry_along(scene: &Scene, joint: usize, travel: DAffine3, wanted: &mut [Transform], found: &[Transform]) {
    let (first, last) = (scene.world_transforms(wanted), scene.world_transforms(found));
    let ancestors: HashSet<usize> = scene.lineage(joint).skip(1).collect();
    for (node, local) in wanted.iter_mut().enumerate() {
        let parent = scene.nodes[node].parent;
        if ancestors.contains(&node) {
            *local = found[node];
        } else if parent.is_none_or(|parent| ancestors.contains(&parent)) {
            let above = parent.map_or(scene.root, |parent| last[parent]);
            let carried = above.inverse() * travel * first[node];
            if let (Transform::Trs(trs), true) = (local, carried.is_finite()) {
                // Travel scales nothing, and the node's own signs say on which axes it is mirrored.
                let unmirrored = carried * DAffine3::from_scale(trs.scale.signum());
                let nearest = Trs::nearest(&unmirrored);
                *trs = Trs { scale: nearest.scale * trs.scale.signum(), ..nearest };
            }
        }
    }
}

impl Pose {
    /// A cache's points in this pose.
    pub fn sample_cache(&self, cache: &dyn VertexCache, frame: &mut CacheFrame) -> Result<()> {
        cache.sample(self, frame)?;
        let Some(CacheSeam { start, end, share }) = self.cache_seam.filter(|seam| seam.share > 0.0) else {
            return Ok(());
        };
        let (mut pose, mut other) = (self.clone(), CacheFrame::default());
        for (time, weight) in [(start, share), (end, -share)] {
            pose.time = time;
            cache.sample(&pose, &mut other)?;
            let sums = [&mut frame.positions, &mut frame.normals, &mut frame.tangents];
            for (sums, terms) in sums.into_iter().zip([&other.positions, &other.normals, &other.tangents]) {
                let pairs = sums.as_flattened_mut().iter_mut().zip(terms.as_flattened());
                pairs.for_each(|(sum, term)| *sum += term * weight);
            }
        }
        Ok(())
    }
}

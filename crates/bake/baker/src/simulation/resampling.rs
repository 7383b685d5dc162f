//! What it costs to have frames that are not the source's own samples.

use std::collections::HashSet;

use glam::{Quat, Vec3};
use vatforge_core::{KdTree, Result};
use vatforge_scene::simulation::Snapshot;

use super::pairing::pair;
use super::plan::SimulationPlan;

/// The samples that fall between one frame and the next.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Skipped {
    /// The farthest that what plays, before rounding, is from any of them.
    pub metres: f32,
    /// How far towards the next frame that one is.
    pub share: f32,
    /// Particles that neither frame has.
    pub unseen: usize,
}

impl SimulationPlan<'_> {
    /// Gives one for each frame.
    pub(super) fn skipped_samples(&self) -> Result<Vec<Skipped>> {
        self.workers.run("measuring between frames", self.frame_count(), || (), |(), frame| self.skipped_after(frame))
    }

    fn skipped_after(&self, frame: usize) -> Result<Skipped> {
        let (start, step, times) = (self.time(frame), self.step(frame), self.samples.times);
        let first = self.samples.locate(start).0 + 1;
        let inside = first..times.partition_point(|&time| time < start + step - self.samples.slack());
        let mut worst = Skipped::default();
        if inside.is_empty() {
            return Ok(worst);
        }
        let from = self.on_frame(frame)?;
        let to = (self.shape.is_some() && self.has_lives).then(|| self.on_frame(frame + 1)).transpose()?;
        let mut unseen = HashSet::new();
        for sample in inside {
            let (wanted, since) = (self.sample(sample)?, (times[sample] - start) as f32);
            let share = since / step as f32;
            let metres = match &to {
                Some(to) => self.particle_miss([&from, to], share, &wanted, &mut unseen),
                None => {
                    let velocity = |point: usize| from.velocities.get(point).copied().filter(|_| self.shape.is_none());
                    let moved = |(point, &position): (usize, &Vec3)| {
                        (position + velocity(point).unwrap_or_default() * since).to_array()
                    };
                    let played: Vec<_> = from.positions.iter().enumerate().map(moved).collect();
                    cloud_distance(&played, &wanted.positions.iter().map(Vec3::to_array).collect::<Vec<_>>())
                }
            };
            if metres > worst.metres {
                worst = Skipped { metres, share, unseen: 0 };
            }
        }
        Ok(Skipped { unseen: unseen.len(), ..worst })
    }

    /// A particle that only one of the frames has grows or shrinks where that frame has it.
    fn particle_miss(&self, frames: [&Snapshot; 2], share: f32, wanted: &Snapshot, unseen: &mut HashSet<i64>) -> f32 {
        let state = |snapshot: &Snapshot, place: usize| {
            let turn = snapshot.orientations.get(place).copied().filter(|_| !self.faces_camera());
            (snapshot.positions[place], self.scale_of(snapshot.radii.get(place)), turn.unwrap_or(Quat::IDENTITY))
        };
        let mut later = vec![None; wanted.positions.len()];
        for (place, own) in pair(wanted, frames[1]).into_iter().enumerate() {
            own.into_iter().for_each(|own| later[own as usize] = Some(place));
        }
        let mut worst = 0f32;
        for (particle, (before, after)) in pair(frames[0], wanted).into_iter().zip(later).enumerate() {
            let (position, scale, turn) = state(wanted, particle);
            let miss = match (
                before.map(|place| state(frames[0], place as usize)),
                after.map(|place| state(frames[1], place)),
            ) {
                (Some(from), Some(to)) => {
                    let resized = (from.1 + (to.1 - from.1) * share - scale).abs();
                    let turned = scale * from.2.lerp(to.2, share).angle_between(turn);
                    from.0.lerp(to.0, share).distance(position) + self.reach * (resized + turned)
                }
                (Some(only), None) | (None, Some(only)) => only.0.distance(position),
                (None, None) => {
                    unseen.insert(wanted.ids[particle]);
                    0.0
                }
            };
            worst = worst.max(miss);
        }
        worst
    }
}

/// The farthest that a point of either set is from the other set. Against nothing, that is the set's own width.
fn cloud_distance(a: &[[f32; 3]], b: &[[f32; 3]]) -> f32 {
    let one_way = |from: &[[f32; 3]], to: &[[f32; 3]]| {
        let tree = KdTree::new(to);
        let nearest =
            |point: &[f32; 3]| tree.nearest_within(point, f32::INFINITY).map_or(from[0], |place| to[place as usize]);
        from.iter().map(|point| Vec3::from(*point).distance(nearest(point).into())).fold(0.0, f32::max)
    };
    one_way(a, b).max(one_way(b, a))
}

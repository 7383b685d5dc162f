//! The points that each frame should hold, before any rounding.

use std::collections::BTreeMap;

use glam::{Quat, Vec2, Vec3, Vec4};
use vatforge_core::{Error, InOrder, Result};
use vatforge_package::play::Points;
use vatforge_scene::simulation::Snapshot;

use super::plan::SimulationPlan;
use super::slots::Slots;
use super::survey::material_runs;
use crate::settings::Normals;

/// Serves one [`Workers::run`](vatforge_core::Workers::run) that has a job for each frame.
pub struct Frames<'a> {
    plan: &'a SimulationPlan<'a>,
    first_corners: BTreeMap<u32, usize>,
    /// The slots, and what they hold on the next frame to be given out.
    slots: InOrder<(Slots, Points)>,
}

fn has_changed() -> Error {
    Error::new("the source changed while it was being read", "let its export finish, and try again")
}

impl SimulationPlan<'_> {
    pub(super) fn on_frame(&self, frame: usize) -> Result<Snapshot> {
        self.at(self.time(frame))
    }

    pub(super) fn scale_of(&self, radius: Option<&f32>) -> f32 {
        radius.copied().filter(|&radius| radius >= 0.0).unwrap_or_else(|| self.usual_radius())
            * self.settings.particles.scale as f32
    }

    fn attribute_texels(&self, snapshot: &Snapshot) -> Vec<Vec4> {
        let values = snapshot.attributes.iter().map(|carried| carried.values.as_slice());
        self.carrying.as_ref().map_or(Vec::new(), |carrying| carrying.texels(snapshot.positions.len(), values))
    }
}

/// A list that only some frames have is neutral on the others.
fn filled<T: Copy>(mut list: Vec<T>, is_stored: bool, count: usize, neutral: T) -> Vec<T> {
    list.resize(if is_stored { count } else { 0 }, neutral);
    list
}

impl<'a> Frames<'a> {
    pub fn new(plan: &'a SimulationPlan<'a>) -> Self {
        Self { plan, first_corners: plan.survey.first_corners(), slots: InOrder::new(Default::default()) }
    }

    /// Every job calls this once, before anything in it can fail.
    pub fn get(&self, frame: usize) -> Result<Points> {
        if self.plan.shape.is_some() { self.sprites(frame) } else { self.fluid(frame) }
    }

    fn fluid(&self, frame: usize) -> Result<Points> {
        let (plan, all) = (self.plan, &self.plan.survey.all);
        let mut snapshot = plan.on_frame(frame)?;
        if snapshot.positions.len() != plan.survey.counts[frame].points {
            return Err(has_changed());
        }
        // Unused corners need a point to shrink onto.
        let count = snapshot.positions.len().max(1);
        snapshot.positions.resize(count, plan.locate(frame).0.range.min.into());
        let step = plan.step(frame) as f32;
        let velocities = snapshot.velocities.iter().copied().chain(std::iter::repeat(Vec3::ZERO));
        let moving = if all.has_velocities { &snapshot.positions[..] } else { &[] };
        Ok(Points {
            ends: moving.iter().zip(velocities).map(|(&position, velocity)| position + velocity * step).collect(),
            corners: self.corners(frame, &snapshot).ok_or_else(has_changed)?,
            attributes: plan.attribute_texels(&snapshot),
            normals: filled(snapshot.normals, plan.settings.textures.normals != Normals::None, count, Vec3::Y),
            uvs: filled(snapshot.uvs, all.uvs.is_some(), count, all.uvs.map_or(Vec2::ZERO, |[min, _]| min)),
            colors: filled(snapshot.colors, all.has_colors, count, Vec4::ONE),
            positions: snapshot.positions,
            ..Points::default()
        })
    }

    /// Puts each triangle among those of its material's primitive.
    fn corners(&self, frame: usize, snapshot: &Snapshot) -> Option<Vec<u32>> {
        let mut next = self.first_corners.clone();
        let mut corners = vec![0; self.corner_count(frame)];
        for (material, run) in material_runs(snapshot) {
            let start = next.get_mut(&material)?;
            corners.get_mut(*start..*start + 3 * run.len())?.copy_from_slice(run.as_flattened());
            *start += 3 * run.len();
        }
        Some(corners)
    }

    /// How many corners a fluid's lookup has for a frame.
    pub(super) fn corner_count(&self, frame: usize) -> usize {
        self.plan.survey.counts[frame]
            .last
            .map_or(0, |(material, triangles)| self.first_corners[&material] + 3 * triangles)
    }

    /// A frame also holds the particles that are born on the next, so each job reads one frame ahead.
    fn sprites(&self, frame: usize) -> Result<Points> {
        let turn = self.slots.turn(frame);
        let (clip, k) = self.plan.locate(frame);
        let read = |frame| self.plan.on_frame(frame).map(|snapshot| (self.particles(&snapshot), snapshot));
        let first = (k == 0).then(|| read(frame)).transpose()?;
        let next = (k + 1 < clip.frame_count).then(|| read(frame + 1)).transpose()?;
        turn.take(|(slots, held)| {
            if let Some((particles, snapshot)) = first {
                (*slots, *held) =
                    (Slots::default(), self.blank(self.plan.survey.slots as usize, clip.range.min.into()));
                slots.advance(snapshot);
                paint(held, &particles, 0..particles.scales.len(), &slots.of_particle)?;
            }
            let mut own = held.clone();
            if let Some((particles, snapshot)) = next {
                let born = slots.advance(snapshot);
                paint(&mut own, &particles, born.iter().copied(), &slots.of_particle)?;
                born.iter().for_each(|&particle| own.scales[slots.of_particle[particle] as usize] = 0.0);
                held.scales.fill(0.0);
                paint(held, &particles, 0..particles.scales.len(), &slots.of_particle)?;
            }
            Ok(own)
        })
    }

    fn has_rotations(&self) -> bool {
        self.plan.survey.all.has_orientations && !self.plan.faces_camera()
    }

    fn blank(&self, count: usize, position: Vec3) -> Points {
        Points {
            positions: vec![position; count],
            scales: vec![0.0; count],
            colors: filled(Vec::new(), self.plan.survey.all.has_colors, count, Vec4::ZERO),
            rotations: filled(Vec::new(), self.has_rotations(), count, Quat::IDENTITY),
            attributes: filled(Vec::new(), self.plan.carrying.is_some(), count, Vec4::ZERO),
            ..Points::default()
        }
    }

    /// The values of each particle, in the source's order.
    fn particles(&self, snapshot: &Snapshot) -> Points {
        let count = snapshot.positions.len();
        let usual = self.plan.scale_of(None);
        let scales = snapshot.radii.iter().map(|radius| self.plan.scale_of(Some(radius))).collect();
        Points {
            positions: snapshot.positions.clone(),
            scales: filled(scales, true, count, usual),
            colors: filled(snapshot.colors.clone(), self.plan.survey.all.has_colors, count, Vec4::ONE),
            rotations: filled(snapshot.orientations.clone(), self.has_rotations(), count, Quat::IDENTITY),
            attributes: self.plan.attribute_texels(snapshot),
            ..Points::default()
        }
    }
}

/// Copies some particles into their slots.
fn paint(held: &mut Points, particles: &Points, which: impl Iterator<Item = usize>, slots: &[u32]) -> Result<()> {
    fn copy<T: Copy>(to: &mut [T], slot: usize, from: &[T], particle: usize) {
        if let Some(&value) = from.get(particle) {
            to[slot] = value;
        }
    }
    for particle in which {
        let slot =
            Some(slots[particle] as usize).filter(|&slot| slot < held.positions.len()).ok_or_else(has_changed)?;
        copy(&mut held.positions, slot, &particles.positions, particle);
        copy(&mut held.scales, slot, &particles.scales, particle);
        copy(&mut held.colors, slot, &particles.colors, particle);
        copy(&mut held.rotations, slot, &particles.rotations, particle);
        copy(&mut held.attributes, slot, &particles.attributes, particle);
    }
    Ok(())
}

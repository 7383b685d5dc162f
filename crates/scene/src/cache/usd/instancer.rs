//! A point instancer's instances: which prototype each one draws, where, and when.

use std::collections::{HashMap, HashSet};

use glam::{DQuat, DVec3, Vec3};
use openusd::sdf::Value;
use vatforge_core::{Error, Result};

use super::attribute::Attribute;
use super::clock::{Clock, JUMP, OFF_FRAME, ROUNDING, Span, merged};
use super::colors::{Colors, Tint};
use super::motion::Motion;
use super::prim::Prim;
use super::values::Typed;
use super::visibility::Visibility;
use crate::{Trs, limits};

/// The keys of all of one instancer's instances, at some 170 bytes each.
const MOST_KEYS: usize = 20_000_000;

/// One id, for as long as it draws one prototype.
pub(super) struct Instance {
    pub id: i64,
    pub prototype: usize,
    pub motion: Motion,
    pub visibility: Visibility,
    pub tint: Option<Tint>,
}

struct Instancer {
    clock: Clock,
    prototypes: Attribute,
    ids: Attribute,
    invisible: Attribute,
    positions: Attribute,
    velocities: Attribute,
    accelerations: Attribute,
    orientations: Attribute,
    /// In degrees a second.
    spins: Attribute,
    scales: Attribute,
    colors: Option<Colors>,
}

/// Gives the instances in order of birth, and the time in which any of them changes.
pub(super) fn read(prim: &Prim) -> Result<(Vec<Instance>, Option<Span>)> {
    let instancer = Instancer::new(prim)?;
    let (times, inactive) = (instancer.times()?, inactive_ids(prim)?);
    let (mut instances, mut known) = (Vec::<Instance>::new(), HashMap::new());
    let (mut shown, mut keys) = (HashSet::new(), 0);
    for (step, &time) in times.iter().enumerate() {
        let (poses, mut repeats) = (instancer.poses(time)?, HashMap::<i64, usize>::new());
        let (prototypes, ids) = (instancer.prototypes.at::<Vec<u32>>(time)?.unwrap_or_default(), instancer.ids(time)?);
        let invisible: HashSet<i64> = instancer.invisible.at::<Vec<i64>>(time)?.into_iter().flatten().collect();
        let colors = instancer.colors.as_ref().map(|colors| colors.of_points(time, poses.len())).transpose()?;
        keys += poses.len();
        limits::check(keys, MOST_KEYS, "keys of instances")?;
        let mut shown_before = std::mem::take(&mut shown);
        for (index, ((pose, prototype), id)) in poses.into_iter().zip(prototypes).zip(ids).enumerate() {
            // Copied points keep their id, so one id may stand for several instances.
            let repeat = *repeats.entry(id).and_modify(|count| *count += 1).or_default();
            if inactive.contains(&id) {
                continue;
            }
            let number = *known.entry((id, repeat, prototype)).or_insert_with(|| {
                instances.push(Instance::unborn(id, prototype as usize, times[0], step));
                instances.len() - 1
            });
            let instance = &mut instances[number];
            instance.motion.push_pose(time, pose);
            instance.visibility.set(time, invisible.contains(&id));
            if let Some(colors) = &colors {
                instance.tint.get_or_insert_default().push(time, colors[index]);
            }
            shown_before.remove(&number);
            shown.insert(number);
        }
        for number in shown_before {
            let Instance { motion, visibility, .. } = &mut instances[number];
            visibility.set(time, true);
            // It stays where it was until it is gone, and does not set out for where its id turns up next.
            motion.push_pose(time, motion.poses[motion.poses.len() - 1]);
        }
        limits::check(instances.len(), limits::NODES, "instances")?;
    }
    Ok((instances, Span::of(&times)))
}

impl Instance {
    /// `step` counts the samples that it has missed since the one at `start`.
    fn unborn(id: i64, prototype: usize, start: f64, step: usize) -> Self {
        let mut visibility = Visibility::default();
        if step > 0 {
            visibility.set(start, true);
        }
        Self { id, prototype, motion: Motion::default(), visibility, tint: None }
    }
}

/// In a text layer, each edit of the list is a field of its own.
fn inactive_ids(prim: &Prim) -> Result<HashSet<i64>> {
    let mut ids = HashSet::new();
    for site in prim.sites.iter().rev() {
        for edit in ["", "delete_", "add_", "prepend_", "append_"] {
            let Some(value) = prim.layers.field(&site.layer, &site.path, &format!("{edit}inactiveIds"))? else {
                continue;
            };
            let named: HashSet<i64> = Vec::<i64>::of(&value).into_iter().flatten().collect();
            match (value, edit) {
                (Value::Int64ListOp(edits), _) => ids = edits.compose_over(&Vec::from_iter(ids)).into_iter().collect(),
                (_, "") => ids = named,
                (_, "delete_") => ids.retain(|id| !named.contains(id)),
                _ => ids.extend(named),
            }
        }
    }
    Ok(ids)
}

/// The last of an attribute's samples at or before a time.
fn sample_before(attribute: &Attribute, time: f64) -> Option<usize> {
    attribute.times.partition_point(|&at| at <= time + ROUNDING).checked_sub(1)
}

fn widened(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

impl Instancer {
    fn new(prim: &Prim) -> Result<Self> {
        let precise = prim.attribute("orientationsf")?;
        let has_precise = precise.first::<Vec<DQuat>>()?.is_some_and(|turns| !turns.is_empty()) || precise.is_keyed();
        Ok(Self {
            clock: prim.clock(),
            prototypes: prim.attribute("protoIndices")?,
            ids: prim.attribute("ids")?,
            invisible: prim.attribute("invisibleIds")?,
            positions: prim.attribute("positions")?,
            velocities: prim.attribute("velocities")?,
            accelerations: prim.attribute("accelerations")?,
            orientations: if has_precise { precise } else { prim.attribute("orientations")? },
            spins: prim.attribute("angularVelocities")?,
            scales: prim.attribute("scales")?,
            colors: Colors::of_instances(prim)?,
        })
    }

    /// The time codes at which every instance gets a key.
    fn times(&self) -> Result<Vec<f64>> {
        let own = [&self.prototypes, &self.ids, &self.invisible, &self.positions, &self.orientations, &self.scales];
        let sampled = own.into_iter().filter(|attribute| attribute.is_keyed()).flat_map(|it| it.times.clone());
        let mut times = merged(sampled.chain(self.colors.iter().flat_map(Colors::times)));
        for (attribute, rate) in [(&self.positions, &self.velocities), (&self.orientations, &self.spins)] {
            for (sample, &start) in attribute.times.iter().enumerate() {
                let next = attribute.times.get(sample + 1).copied();
                let Some(end) = next.or(self.clock.range.map(|range| range.end)) else { continue };
                if start < end && self.drifts(attribute, rate, sample)? {
                    times.extend(self.clock.with_frames(&[start, end])?);
                    times.extend(next.map(|next| next - JUMP));
                    limits::check(times.len(), limits::CACHE_FRAMES, "frames")?;
                }
            }
        }
        // Without ids, nothing says which instance is which after their number changes, so USD holds them until then.
        if self.ids.first::<Vec<i64>>()?.is_none() {
            let count = |time| Ok(self.positions.at::<Vec<[f32; 3]>>(time)?.map_or(0, |positions| positions.len()));
            let counts = self.positions.times.iter().map(|&time| count(time)).collect::<Result<Vec<usize>>>()?;
            let changes = (1..counts.len()).filter(|&sample| counts[sample] != counts[sample - 1]);
            times.extend(changes.map(|sample| self.positions.times[sample] - JUMP));
        }
        let times = merged(times);
        Ok(if times.is_empty() { vec![0.0] } else { self.clock.needed(&times).to_vec() })
    }

    /// Whether instances leave a sample at their stated rate, and do not head for the next one.
    ///
    /// In USD they always do. But a simulation that is sampled on every frame states rates for motion blur, and
    /// following them would put a small jump at every frame.
    fn drifts(&self, attribute: &Attribute, rate: &Attribute, sample: usize) -> Result<bool> {
        let (times, time) = (&attribute.times, attribute.times[sample]);
        let is_sparse = |pair: &[f64]| pair[1] - pair[0] > self.clock.frame() + OFF_FRAME;
        let is_dense = times.len() > 1 && !is_sparse(&times[sample.min(times.len() - 2)..]);
        let is_rated = sample_before(rate, time).is_some_and(|own| time - rate.times[own] <= ROUNDING);
        Ok(!is_dense && is_rated && rate.at::<Vec<[f32; 3]>>(time)?.is_some_and(|rates| !rates.is_empty()))
    }

    /// The sample that instances drift from at a time, and the seconds since then.
    fn drift(&self, attribute: &Attribute, rate: &Attribute, time: f64) -> Result<Option<(f64, f64)>> {
        let Some(sample) = sample_before(attribute, time) else { return Ok(None) };
        let from = attribute.times[sample];
        Ok((time > from && self.drifts(attribute, rate, sample)?).then(|| (from, self.clock.seconds(time - from))))
    }

    fn ids(&self, time: f64) -> Result<impl Iterator<Item = i64> + use<>> {
        let ids = self.ids.at::<Vec<i64>>(time)?.unwrap_or_default();
        let unnamed = ids.len() as i64..;
        Ok(ids.into_iter().chain(unnamed))
    }

    fn poses(&self, time: f64) -> Result<Vec<Trs>> {
        let count = self.prototypes.at::<Vec<u32>>(time)?.map_or(0, |prototypes| prototypes.len());
        let vectors = |attribute: &Attribute, time| attribute.at::<Vec<[f32; 3]>>(time).map(Option::unwrap_or_default);
        let checked = |name: &str, found: usize| match found == count || found == 0 && name != "positions" {
            true => Ok(()),
            false => Err(Error::malformed(format!("it has {count} protoIndices and {found} {name} at frame {time}"))),
        };
        let mut poses = vec![Trs::default(); count];

        let drift = self.drift(&self.positions, &self.velocities, time)?;
        let positions = vectors(&self.positions, drift.map_or(time, |(from, _)| from))?;
        checked("positions", positions.len())?;
        poses.iter_mut().zip(positions).for_each(|(pose, place)| pose.translation = widened(place));
        if let Some((from, seconds)) = drift {
            for (rate, factor) in [(&self.velocities, seconds), (&self.accelerations, seconds * seconds / 2.0)] {
                let rates = vectors(rate, from)?.into_iter().map(widened);
                poses.iter_mut().zip(rates).for_each(|(pose, rate)| pose.translation += rate * factor);
            }
        }

        let drift = self.drift(&self.orientations, &self.spins, time)?;
        let turns: Vec<DQuat> = self.orientations.at(drift.map_or(time, |(from, _)| from))?.unwrap_or_default();
        checked("orientations", turns.len())?;
        poses.iter_mut().zip(turns).for_each(|(pose, turn)| pose.rotation = turn);
        if let Some((from, seconds)) = drift {
            for (pose, spin) in poses.iter_mut().zip(vectors(&self.spins, from)?) {
                pose.rotation = DQuat::from_scaled_axis(widened(spin) * seconds.to_radians()) * pose.rotation;
            }
        }

        let scales = vectors(&self.scales, time)?;
        checked("scales", scales.len())?;
        poses.iter_mut().zip(scales).for_each(|(pose, scale)| pose.scale = widened(scale));
        let numbers = poses.iter().flat_map(|pose| [pose.translation, pose.scale, pose.rotation.xyz()]);
        limits::check_magnitude(numbers.flat_map(|vector| vector.to_array()), "an instance's transform")?;
        Ok(poses)
    }
}

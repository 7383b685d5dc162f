//! The first pass over a simulation's frames: how much each one holds, and how far they all reach.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};
use vatforge_core::{InOrder, Result};
use vatforge_package::manifest::Box3;
use vatforge_scene::limits::check_magnitude;
use vatforge_scene::simulation::{Doubts, Snapshot};

use super::pairing::{have_changed_places, only_count};
use super::plan::SimulationPlan;
use super::slots::Slots;
use crate::attributes::Spread;

/// A byte that was written as text with four decimals is within this many steps of its value.
const BYTE_SLACK: f32 = 0.02;

#[derive(Debug, Default)]
pub(super) struct Survey {
    /// One for each frame.
    pub counts: Vec<Count>,
    /// The box around each clip's points, wherever their velocities take them.
    pub ranges: Vec<Box3>,
    /// The most triangles that any frame has of each material.
    pub capacities: BTreeMap<u32, usize>,
    pub slots: u32,
    pub all: Summary,
    /// Whether the number of particles ever rises, and whether it ever falls without reaching zero.
    grows: bool,
    shrinks: bool,
    /// Whether particles that have no ids are seen to change places.
    reshuffles: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Count {
    pub points: usize,
    /// The last material that it draws, and its triangles of that one.
    pub last: Option<(u32, usize)>,
}

/// What some frames have.
#[derive(Debug, Clone)]
pub(super) struct Summary {
    pub range: Box3,
    /// The longest diagonal of any one of them.
    pub size: f64,
    pub has_velocities: bool,
    /// The least and the greatest UV.
    pub uvs: Option<[Vec2; 2]>,
    pub has_colors: bool,
    pub colors_fit_bytes: bool,
    pub brightest: f32,
    pub is_translucent: bool,
    pub max_radius: f32,
    pub lacks_radii: bool,
    pub has_orientations: bool,
    pub spreads: Vec<Spread>,
    pub doubts: Doubts,
    ids_only_count: bool,
}

impl Default for Summary {
    fn default() -> Self {
        Self::of(&Snapshot::default(), 0.0, 0)
    }
}

fn bounds(positions: impl Iterator<Item = Vec3>) -> Box3 {
    let (min, max) =
        positions.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), own| (min.min(own), max.max(own)));
    // Adding zero turns -0 into 0.
    Box3 { min: (min + 0.0).into(), max: (max + 0.0).into() }
}

impl Summary {
    /// `step` is the seconds for which its velocities will be followed.
    fn of(snapshot: &Snapshot, step: f32, attributes: usize) -> Self {
        let Snapshot { positions, velocities, colors, radii, .. } = snapshot;
        let own = bounds(positions.iter().copied());
        let is_byte =
            |value: f32| value <= 1.0 && (255.0 * value - f32::from((255.0 * value + 0.5) as u8)).abs() <= BYTE_SLACK;
        let spread = |index: usize| {
            snapshot.attributes.get(index).map_or(Spread::EMPTY, |own| Spread::of(own.components, &own.values))
        };
        let lacks = |index: usize| snapshot.attributes.get(index).is_none_or(|own| own.values.is_empty());
        let has_misfits = snapshot.doubts.has_misfits || !positions.is_empty() && (0..attributes).any(lacks);
        Self {
            range: own.union(bounds(
                positions.iter().zip(velocities).map(|(&position, &velocity)| position + velocity * step),
            )),
            size: if positions.is_empty() { 0.0 } else { own.diagonal() },
            has_velocities: step > 0.0 && velocities.iter().any(|&velocity| velocity != Vec3::ZERO),
            uvs: snapshot.uvs.iter().map(|&uv| [uv; 2]).reduce(join),
            has_colors: colors.iter().any(|&color| color != Vec4::ONE),
            colors_fit_bytes: colors.iter().all(|color| color.to_array().into_iter().all(is_byte)),
            brightest: colors.iter().map(|color| color.max_element()).fold(0.0, f32::max),
            is_translucent: colors.iter().any(|color| color.w < 1.0),
            max_radius: radii.iter().copied().fold(0.0, f32::max),
            lacks_radii: radii.len() < positions.len() || radii.iter().any(|&radius| radius < 0.0),
            has_orientations: snapshot.orientations.iter().any(|turn| turn.xyz() != Vec3::ZERO),
            spreads: (0..attributes).map(spread).collect(),
            doubts: Doubts { has_misfits, ..snapshot.doubts },
            ids_only_count: only_count(&snapshot.ids),
        }
    }

    fn add(&mut self, other: &Self) {
        self.range = self.range.union(other.range);
        self.size = self.size.max(other.size);
        self.has_velocities |= other.has_velocities;
        self.uvs = self.uvs.into_iter().chain(other.uvs).reduce(join);
        self.has_colors |= other.has_colors;
        self.colors_fit_bytes &= other.colors_fit_bytes;
        self.brightest = self.brightest.max(other.brightest);
        self.is_translucent |= other.is_translucent;
        self.max_radius = self.max_radius.max(other.max_radius);
        self.lacks_radii |= other.lacks_radii;
        self.has_orientations |= other.has_orientations;
        self.spreads.resize(other.spreads.len(), Spread::EMPTY);
        self.spreads.iter_mut().zip(&other.spreads).for_each(|(own, &other)| *own = own.union(other));
        self.doubts.lacks_ids |= other.doubts.lacks_ids;
        self.doubts.has_uneven_scales |= other.doubts.has_uneven_scales;
        self.doubts.has_misfits |= other.doubts.has_misfits;
        self.ids_only_count &= other.ids_only_count;
    }
}

fn join([min, max]: [Vec2; 2], [low, high]: [Vec2; 2]) -> [Vec2; 2] {
    [min.min(low), max.max(high)]
}

/// Each run of triangles that have one material.
pub(super) fn material_runs(snapshot: &Snapshot) -> impl Iterator<Item = (u32, &[[u32; 3]])> {
    let mut rest = snapshot.triangles.as_slice();
    let runs = snapshot.materials.chunk_by(|a, b| a == b).map(|run| (run[0], run.len()));
    let plain = (snapshot.materials.is_empty() && !rest.is_empty()).then_some((Snapshot::NO_MATERIAL, rest.len()));
    runs.chain(plain).map(move |(material, count)| (material, rest.split_off(..count).unwrap_or_default()))
}

impl Survey {
    pub fn new(plan: &SimulationPlan<'_>) -> Result<Self> {
        let is_fluid = plan.shape.is_none();
        let state =
            InOrder::new((Self { ranges: vec![Box3::EMPTY; plan.clips.len()], ..Self::default() }, Slots::default()));
        plan.workers.run(
            "measuring",
            plan.frame_count(),
            || (),
            |(), frame| {
                let turn = state.turn(frame);
                let snapshot = plan.on_frame(frame)?;
                let step = if is_fluid { plan.step(frame) as f32 } else { 0.0 };
                let summary = Summary::of(&snapshot, step, plan.settings.attributes.len());
                let mut triangles = BTreeMap::new();
                material_runs(&snapshot)
                    .for_each(|(material, run)| *triangles.entry(material).or_insert(0) += run.len());
                let (clip, k) = plan.frames[frame];
                turn.take(|(survey, slots)| {
                    survey.add(clip as usize, k, snapshot.positions.len(), &triangles, &summary);
                    if !is_fluid {
                        if k == 0 {
                            *slots = Slots::default();
                        } else if snapshot.doubts.lacks_ids {
                            let seconds = plan.step(frame - 1) as f32;
                            survey.reshuffles |= have_changed_places(&slots.shown, &snapshot, seconds);
                        }
                        slots.advance(snapshot);
                        survey.slots = survey.slots.max(slots.count);
                    }
                });
                Ok(())
            },
        )?;
        let (survey, _) = state.into_inner();
        let reached =
            survey.ranges.iter().filter(|&&range| range != Box3::EMPTY).flat_map(|range| [range.min, range.max]);
        check_magnitude(reached.flatten().map(f64::from), "a point's path")?;
        Ok(survey)
    }

    fn add(&mut self, clip: usize, k: u32, points: usize, triangles: &BTreeMap<u32, usize>, summary: &Summary) {
        if let Some(before) = self.counts.last().filter(|before| k > 0 && before.points > 0 && points > 0) {
            self.grows |= points > before.points;
            self.shrinks |= points < before.points;
        }
        self.counts
            .push(Count { points, last: triangles.last_key_value().map(|(&material, &count)| (material, count)) });
        for (&material, &count) in triangles {
            let most = self.capacities.entry(material).or_default();
            *most = count.max(*most);
        }
        self.ranges[clip] = self.ranges[clip].union(summary.range);
        self.all.add(summary);
    }

    /// Whether particles come or go while only their order tells them apart, so that blending would join strangers.
    pub fn loses_track(&self) -> bool {
        self.slots > 0
            && (self.all.doubts.lacks_ids && (self.grows || self.reshuffles)
                || (self.all.doubts.lacks_ids || self.all.ids_only_count) && self.shrinks)
    }

    /// The first corner of each material's primitive.
    pub fn first_corners(&self) -> BTreeMap<u32, usize> {
        let mut end = 0;
        let start = |(&material, &triangles): (&u32, &usize)| {
            end += 3 * triangles;
            (material, end - 3 * triangles)
        };
        self.capacities.iter().map(start).collect()
    }
}

//! Lets a level's vertices follow fewer joints, where that costs little beside what its lost triangles have cost.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;
use vatforge_core::Result;
use vatforge_deform::Span;
use vatforge_lod::Triangle;
use vatforge_package::manifest::Box3;

use super::gauge::{Gauge, for_each_frame};
use super::joined::Joined;
use super::places::by_place;
use crate::encoding::{FULL_TIER, Lightening, Shifts, TIERS};
use crate::plan::Plan;

/// A level's error may grow by this share, and a vertex may move by this share of that error just to be cheaper.
const GROWTH: f32 = 0.25;
/// Where a few vertices keep a level's cap high, the others may move by its whole error to get down to this tier.
const USUAL_AIM: usize = 1;
/// Saving less than this share of the joints that a level reads is not worth changing it for.
const LEAST_SAVING: f32 = 0.1;
/// These are shares of the model's size at rest. Points within the first share a place. While they are within the second
/// they touch, and then they may not be moved apart by more than the third.
const SAME_PLACE: f32 = 1e-5;
const TOUCHING: f32 = 2e-4;
const CRACK: f32 = 1e-4;
/// More points than this in one place keep their influences, since trying every pair would take too long.
const MOST_IN_PLACE: usize = 32;

/// One level, and the means to play it more cheaply.
pub(super) struct Level<'a> {
    pub plan: &'a Plan<'a>,
    pub lightening: &'a dyn Lightening,
    /// The static mesh's points.
    pub shape: Span<'a>,
    pub joined: &'a Joined,
    /// The simplifier's corner for each vertex.
    pub corners: &'a [u32],
    pub triangles: &'a [Triangle],
}

/// How a level is played.
#[derive(Debug, Default)]
pub(super) struct Lightened {
    /// The index UVs of the points that follow fewer joints than in the full mesh.
    pub index_uvs: HashMap<u32, [f32; 2]>,
    /// The most joints that one of its vertices follows, in a mode that can lighten it.
    pub influences: Option<u32>,
    pub error: f32,
    /// How far it may reach outside the box around the full mesh.
    pub overhang: f32,
}

/// Points that share a place, and so are all played in one tier.
struct Place {
    /// Which of the points that could be lightened they are.
    members: Range<usize>,
    /// The farthest that each tier moves one of them. It is infinite for a tier that would open a crack.
    costs: [f32; TIERS],
}

impl Level<'_> {
    /// `error` is the level's while all of its vertices play as the full mesh's do.
    pub fn lighten(&self, error: f32) -> Result<Lightened> {
        let used = self.triangles.as_flattened().iter().flat_map(|&vertex| [vertex, self.corners[vertex as usize]]);
        let mut kept: Vec<u32> = used.map(|vertex| self.joined.vertices[vertex as usize].point).collect();
        kept.sort_unstable();
        kept.dedup();
        let reads = |tiers: &HashMap<u32, usize>| -> Vec<usize> {
            let tier = |point| tiers.get(point).copied().unwrap_or(FULL_TIER);
            kept.iter().map(|point| self.lightening.influences(*point)[tier(point)]).collect()
        };
        let most = |reads: &[usize]| Some(reads.iter().copied().max().unwrap_or(0) as u32);
        let in_full = reads(&HashMap::new());
        let (points, places) = self.places(&kept)?;
        let mut tried = Vec::new();
        // Vertices are shaded in groups, each as slowly as its slowest, so a low cap for all of them comes first.
        let caps = (0..TIERS).filter(|&cap| places.iter().all(|place| place.costs[cap] <= (1.0 + GROWTH) * error));
        for (aim, cap) in caps.flat_map(|cap| [(USUAL_AIM, cap), (cap, cap)]) {
            let allowance = |tier: usize| if tier < aim { GROWTH * error } else { error };
            let mut tiers = HashMap::new();
            for Place { members, costs } in &places {
                let tier = (0..cap).find(|&tier| costs[tier] <= allowance(tier)).unwrap_or(cap);
                tiers.extend(points[members.clone()].iter().map(|&point| (point, tier)));
            }
            tiers.retain(|&point, &mut tier| {
                self.lightening.index_uv(point, tier) != self.lightening.index_uv(point, FULL_TIER)
            });
            let own = reads(&tiers);
            let saving = 1.0 - own.iter().sum::<usize>() as f32 / in_full.iter().sum::<usize>().max(1) as f32;
            if tiers.is_empty() || saving < LEAST_SAVING || tried.contains(&tiers) {
                continue;
            }
            let lightened = self.measure(&tiers)?;
            if lightened.error <= (1.0 + saving.min(GROWTH)) * error {
                return Ok(Lightened { influences: most(&own), ..lightened });
            }
            tried.push(tiers);
        }
        Ok(Lightened { influences: most(&in_full), error, ..Lightened::default() })
    }

    /// Gives the kept points whose place has some joint to lose, place by place, and what each tier would cost there.
    fn places(&self, kept: &[u32]) -> Result<(Vec<u32>, Vec<Place>)> {
        let model = &self.plan.model;
        let size = self.plan.rest_bounds().diagonal() as f32;
        let blends = |point: &u32| self.lightening.influences(*point)[FULL_TIER] > 1;
        let (mut points, mut places) = (Vec::new(), Vec::new());
        for group in by_place(kept, &[model.rest(0..model.point_count()), self.shape], SAME_PLACE * size) {
            if group.len() <= MOST_IN_PLACE && group.iter().any(blends) {
                places.push(Place { members: points.len()..points.len() + group.len(), costs: [0.0; TIERS] });
                points.extend(group);
            }
        }
        if !places.is_empty() {
            for_each_frame(self.plan, |planned, k, positions| {
                let shifts = self.lightening.shifts(planned, k, &points);
                let position = |member: usize| positions[points[member] as usize];
                places.iter_mut().for_each(|place| place.add_frame(&shifts, position, size));
            })?;
        }
        Ok((points, places))
    }

    /// A vertex that slides along the surface drags its texture with it, so its own shift counts as an error too.
    fn measure(&self, tiers: &HashMap<u32, usize>) -> Result<Lightened> {
        let mut points: Vec<u32> = tiers.keys().copied().collect();
        points.sort_unstable();
        let own_tiers: Vec<usize> = points.iter().map(|point| tiers[point]).collect();
        let count = self.plan.model.point_count();
        let entry = |point: u32| points.binary_search(&point).map_or(point, |index| (count + index) as u32);
        let mut gauge = Gauge::new(self.plan, self.joined, self.corners, self.triangles, &entry);
        let (mut farthest, mut overhang) = (0f32, 0f32);
        for_each_frame(self.plan, |planned, k, positions| {
            let Box3 { min, max } = Box3::around(positions.iter().copied());
            for ((&point, &tier), shifts) in
                points.iter().zip(&own_tiers).zip(self.lightening.shifts(planned, k, &points))
            {
                let moved = positions[point as usize] + shifts[tier];
                farthest = farthest.max(shifts[tier].length());
                overhang = overhang.max((Vec3::from(min) - moved).max(moved - Vec3::from(max)).max_element());
                positions.push(moved);
            }
            gauge.add_pose(positions);
        })?;
        let index_uvs = tiers.iter().map(|(&point, &tier)| (point, self.lightening.index_uv(point, tier))).collect();
        Ok(Lightened { index_uvs, influences: None, error: gauge.worst().max(farthest), overhang })
    }
}

impl Place {
    fn add_frame(&mut self, shifts: &[Shifts], position: impl Fn(usize) -> Vec3, size: f32) {
        for member in self.members.clone() {
            for (cost, shift) in self.costs.iter_mut().zip(shifts[member]) {
                *cost = cost.max(shift.length());
            }
            let differing = (self.members.start..member).filter(|&other| shifts[other] != shifts[member]);
            for other in differing.filter(|&other| position(other).distance(position(member)) <= TOUCHING * size) {
                let opens = |tier: &usize| shifts[other][*tier].distance(shifts[member][*tier]) > CRACK * size;
                (0..TIERS).filter(opens).for_each(|tier| self.costs[tier] = f32::INFINITY);
            }
        }
    }
}

//! What a mode offers when the vertices of a far LOD can be played with less work.

use glam::Vec3;

use crate::clips::PlannedClip;

/// The ways in which a point can be played, from the cheapest up. The last is the full mesh's.
pub(crate) const TIERS: usize = 4;
pub(crate) const FULL_TIER: usize = TIERS - 1;

/// How far each tier puts a point from where the full mesh has it.
pub(crate) type Shifts = [Vec3; TIERS];

pub(crate) trait Lightening: Sync {
    /// How many joints a shader reads for a point in each tier.
    fn influences(&self, point: u32) -> [usize; TIERS];

    fn index_uv(&self, point: u32, tier: usize) -> [f32; 2];

    /// Gives the shifts of some points on a clip's `k`th frame, as it is stored.
    fn shifts(&self, planned: &PlannedClip, k: u32, points: &[u32]) -> Vec<Shifts>;
}

//! Tells apart points that are in one place and whose normals part on only a few frames, as on nearly flat faces.

use std::collections::HashMap;

use glam::Vec3;
use vatforge_core::Result;
use vatforge_package::play::Player;

use crate::poses::Poses;
use crate::reference::Reference;

/// Rounding can bring a vertex nearer to its point's twin than to its point, but not by this factor of the squared miss.
const DOUBT: f32 = 4.0;
/// More points than this in one place are a collapsed mesh, where trying every pair would take too long.
const MOST_TWINS: usize = 32;

/// The source's points, grouped by their place at rest.
pub(crate) struct Twins {
    groups: Vec<Vec<u32>>,
    group_of_point: Vec<usize>,
    group_of_place: HashMap<[u32; 3], usize>,
}

impl Twins {
    pub fn new(reference: &Reference<'_>) -> Self {
        let rest = reference.rest();
        let mut twins = Self { groups: Vec::new(), group_of_point: Vec::new(), group_of_place: HashMap::new() };
        for point in 0..reference.plan.model.point_count() {
            let group = *twins.group_of_place.entry(bits(rest.position(point))).or_insert(twins.groups.len());
            twins.groups.resize(twins.group_of_place.len(), Vec::new());
            twins.groups[group].push(point as u32);
            twins.group_of_point.push(group);
        }
        twins
    }

    /// The points in the same place as this one, itself included, in rising order.
    pub fn of(&self, point: u32) -> &[u32] {
        &self.groups[self.group_of_point[point as usize]]
    }

    /// The point that is exactly at a vertex's `place`, if it misses the vertex by hardly more than the `nearest` does.
    /// Rounded motion cannot tell it from one that is a hair away, but the triangles can.
    pub fn prefer_exact(&self, place: Vec3, nearest: u32, miss: impl Fn(u32) -> f32) -> u32 {
        let exact = self.group_of_place.get(&bits(place)).map_or(&[][..], |&group| &self.groups[group]);
        if exact.binary_search(&nearest).is_ok() {
            return nearest;
        }
        let best = exact.iter().copied().take(MOST_TWINS).min_by(|&a, &b| miss(a).total_cmp(&miss(b)));
        best.filter(|&best| miss(best) <= DOUBT * miss(nearest)).unwrap_or(nearest)
    }
}

/// Adding zero makes -0 and 0 alike.
fn bits(place: Vec3) -> [u32; 3] {
    (place + 0.0).to_array().map(f32::to_bits)
}

/// One point that a vertex may be.
struct Suspect {
    point: u32,
    /// The sum over the frames of the squared distance between the two normals.
    miss: f32,
    /// Whether it has been where the point that was chosen first is, on every frame.
    is_twin: bool,
}

/// Gives each vertex whose `points` entry is in doubt the twin whose normal follows its own best over every frame.
/// `sampled_miss` is the squared distance between a vertex and a point on the few frames that chose those entries.
pub(crate) fn tell_apart(
    reference: &Reference<'_>,
    player: &Player<'_>,
    all_twins: &Twins,
    sampled_miss: impl Fn(usize, u32) -> f32,
    points: &mut [u32],
) -> Result<()> {
    let suspects_of = |(vertex, &chosen): (usize, &u32)| {
        let twins = Some(all_twins.of(chosen)).filter(|twins| twins.len() <= MOST_TWINS)?;
        let is_near =
            |&twin: &u32| twin != chosen && sampled_miss(vertex, twin) <= DOUBT * sampled_miss(vertex, chosen);
        let all = [chosen].into_iter().chain(twins.iter().copied().filter(is_near));
        let suspects: Vec<Suspect> = all.map(|point| Suspect { point, miss: 0.0, is_twin: true }).collect();
        (suspects.len() > 1).then_some((vertex, suspects))
    };
    let mut doubts: Vec<(usize, Vec<Suspect>)> = points.iter().enumerate().filter_map(suspects_of).collect();
    if doubts.is_empty() {
        return Ok(());
    }
    let mut poses = Poses::new(reference, player);
    for frame in 0..player.manifest.frame_count {
        let Some([ours, theirs]) = poses.on_frame(frame)? else { continue };
        for (vertex, suspects) in &mut doubts {
            let chosen = theirs.position(points[*vertex] as usize);
            for suspect in suspects {
                let point = suspect.point as usize;
                let Some((own, twins)) = ours.normal(*vertex).zip(theirs.normal(point)) else { return Ok(()) };
                suspect.is_twin &= theirs.position(point) == chosen;
                suspect.miss += own.normalize_or_zero().distance_squared(twins.normalize_or_zero());
            }
        }
    }
    for (vertex, suspects) in doubts {
        let best = suspects.iter().filter(|suspect| suspect.is_twin).min_by(|a, b| a.miss.total_cmp(&b.miss));
        points[vertex] = best.map_or(points[vertex], |best| best.point);
    }
    Ok(())
}

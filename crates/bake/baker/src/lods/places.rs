//! Finds the points that share a place, between which a LOD must open no crack.

use glam::Vec3;
use vatforge_core::UnionFind;
use vatforge_deform::Span;

/// No row of a regular mesh is likely to be at right angles to this, so few points are level along it.
const SKEW: Vec3 = Vec3::new(0.801_783_7, 0.534_522_5, 0.267_261_24);
/// Keeps a pile of points at one spot from taking quadratic time. They are still joined, each to its neighbours.
const LOOK_BACK: usize = 64;

/// Groups the points that are within `reach` of each other in any of the shapes.
pub(super) fn by_place(points: &[u32], shapes: &[Span<'_>], reach: f32) -> Vec<Vec<u32>> {
    let mut groups = UnionFind::new(points.len());
    for shape in shapes {
        let mut order: Vec<(Vec3, u32)> = points.iter().map(|&point| shape.position(point as usize)).zip(0..).collect();
        order.sort_by(|a, b| a.0.dot(SKEW).total_cmp(&b.0.dot(SKEW)));
        for (rank, &(place, index)) in order.iter().enumerate() {
            let earlier = order[..rank].iter().rev().take(LOOK_BACK);
            let level = earlier.take_while(|other| (place - other.0).dot(SKEW) <= reach);
            level.filter(|other| other.0.distance(place) <= reach).for_each(|other| groups.join(index, other.1));
        }
    }
    let mut places = vec![Vec::new(); points.len()];
    (0..).zip(points).for_each(|(index, &point)| places[groups.leader(index) as usize].push(point));
    places.retain(|place| !place.is_empty());
    places
}

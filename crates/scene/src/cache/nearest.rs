//! Finds the nearest of a fixed set of points.

use glam::Vec3;

/// A k-d tree laid out in one list: the middle of each run splits it.
pub(super) struct PointTree(Vec<(Vec3, u32)>);

impl PointTree {
    /// Of points in the very same place, the lowest number is kept.
    pub fn new(points: impl Iterator<Item = (Vec3, u32)>) -> Self {
        let mut points: Vec<_> = points.collect();
        points.sort_unstable_by_key(|(place, number)| (place.to_array().map(f32::to_bits), *number));
        points.dedup_by_key(|(place, _)| *place);
        arrange(&mut points, 0);
        Self(points)
    }

    /// The number of the nearest point, if one is within `reach`.
    pub fn nearest(&self, place: Vec3, reach: f32) -> Option<u32> {
        let mut best = (reach * reach, None);
        search(&self.0, 0, place, &mut best);
        best.1
    }
}

fn arrange(points: &mut [(Vec3, u32)], axis: usize) {
    if points.len() > 1 {
        let (below, _, above) = points.select_nth_unstable_by(points.len() / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        arrange(below, (axis + 1) % 3);
        arrange(above, (axis + 1) % 3);
    }
}

fn search(points: &[(Vec3, u32)], axis: usize, place: Vec3, best: &mut (f32, Option<u32>)) {
    let (below, rest) = points.split_at(points.len() / 2);
    let Some((&(middle, number), above)) = rest.split_first() else { return };
    let squared = middle.distance_squared(place);
    if squared < best.0 {
        *best = (squared, Some(number));
    }
    let across = place[axis] - middle[axis];
    let (near, far) = if across < 0.0 { (below, above) } else { (above, below) };
    search(near, (axis + 1) % 3, place, best);
    if across * across < best.0 {
        search(far, (axis + 1) % 3, place, best);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_point_of_a_flat_grid_is_found_from_nearby_and_not_from_afar() {
        let place = |number: u32| Vec3::new((number % 17) as f32, 0.0, (number / 17) as f32);
        let tree = PointTree::new((0..289).map(|number| (place(number), number)));
        for number in 0..289 {
            assert_eq!(tree.nearest(place(number) + Vec3::new(0.3, 0.1, -0.4), 2.0), Some(number));
            assert_eq!(tree.nearest(place(number) + Vec3::Y, 0.9), None);
        }
    }
}

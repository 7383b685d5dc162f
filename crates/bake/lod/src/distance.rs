//! How far a simplified surface strays from the full one, pose after pose.

use glam::Vec3;

use crate::Triangle;

/// Triangles under one bounding box. Neighbours in a list are mostly neighbours in space.
const CHUNK: usize = 32;

/// Keeps the largest distance from a full vertex to the simplified surface, or from the centre of a simplified triangle
/// to the full surface. Triangles are made of points, whose positions come with each pose.
#[derive(Debug)]
pub struct SurfaceDistance {
    removed_points: Vec<u32>,
    simplified: Surface,
    full: Surface,
    worst_squared: f32,
}

impl SurfaceDistance {
    pub fn new(full: Vec<Triangle>, simplified: Vec<Triangle>) -> Self {
        let last = full.iter().chain(&simplified).flatten().max();
        let mut is_seen = vec![false; last.map_or(0, |&last| last as usize + 1)];
        simplified.as_flattened().iter().for_each(|&point| is_seen[point as usize] = true);
        let mut removed_points = full.as_flattened().to_vec();
        removed_points.retain(|&point| !std::mem::replace(&mut is_seen[point as usize], true));
        let full = Surface { triangles: full, nearby: vec![0; simplified.len()], boxes: Vec::new() };
        let simplified = Surface { triangles: simplified, nearby: vec![0; removed_points.len()], boxes: Vec::new() };
        Self { removed_points, simplified, full, worst_squared: 0.0 }
    }

    pub fn add_pose(&mut self, positions: &[Vec3]) {
        let removed = self.removed_points.iter().map(|&point| positions[point as usize]);
        self.simplified.raise(&mut self.worst_squared, positions, removed);
        let centre = |triangle: &Triangle| corners(triangle, positions).into_iter().sum::<Vec3>() / 3.0;
        self.full.raise(&mut self.worst_squared, positions, self.simplified.triangles.iter().map(centre));
    }

    /// Gives the largest distance so far, in the positions' units.
    pub fn worst(&self) -> f32 {
        self.worst_squared.sqrt()
    }
}

#[derive(Debug)]
struct Surface {
    triangles: Vec<Triangle>,
    /// For each probe, the triangle that was nearest when it was last searched for.
    nearby: Vec<usize>,
    /// Made only for a pose that needs a search.
    boxes: Vec<[Vec3; 2]>,
}

impl Surface {
    /// Any triangle within the worst so far clears a probe, so after the first poses hardly one needs a search.
    fn raise(&mut self, worst_squared: &mut f32, positions: &[Vec3], probes: impl Iterator<Item = Vec3>) {
        self.boxes.clear();
        let mut last_found = 0;
        for (probe, place) in probes.enumerate() {
            if self.distance_squared(self.nearby[probe], positions, place) > *worst_squared {
                let distance;
                (distance, last_found) = self.nearest(positions, place, last_found);
                (*worst_squared, self.nearby[probe]) = (worst_squared.max(distance), last_found);
            }
        }
    }

    fn nearest(&mut self, positions: &[Vec3], place: Vec3, guess: usize) -> (f32, usize) {
        if self.boxes.is_empty() {
            self.boxes.extend(self.triangles.chunks(CHUNK).map(|chunk| {
                let points = chunk.as_flattened().iter().map(|&point| positions[point as usize]);
                points.fold([Vec3::MAX, Vec3::MIN], |[low, high], at| [low.min(at), high.max(at)])
            }));
        }
        let mut best = (self.distance_squared(guess, positions, place), guess);
        for (chunk, &[low, high]) in self.boxes.iter().enumerate() {
            if place.max(low).min(high).distance_squared(place) < best.0 {
                for triangle in chunk * CHUNK..self.triangles.len().min((chunk + 1) * CHUNK) {
                    let distance = self.distance_squared(triangle, positions, place);
                    best = if distance < best.0 { (distance, triangle) } else { best };
                }
            }
        }
        best
    }

    fn distance_squared(&self, triangle: usize, positions: &[Vec3], place: Vec3) -> f32 {
        let [a, b, c] = corners(&self.triangles[triangle], positions).map(|corner| corner - place);
        let (edges, normal) = ([[a, b], [b, c], [c, a]], (b - a).cross(c - a));
        if edges.iter().all(|[from, to]| from.cross(*to).dot(normal) > 0.0) {
            return normal.dot(a).powi(2) / normal.length_squared().max(f32::MIN_POSITIVE);
        }
        let to_edge = |[from, to]: [Vec3; 2]| {
            let along = to - from;
            let share = -from.dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
            (from + along * share.clamp(0.0, 1.0)).length_squared()
        };
        edges.into_iter().map(to_edge).fold(f32::MAX, f32::min)
    }
}

fn corners(triangle: &Triangle, positions: &[Vec3]) -> [Vec3; 3] {
    triangle.map(|point| positions[point as usize])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A tent over a triangle, simplified to that triangle.
    fn worst(peaks: &[[f32; 3]]) -> f32 {
        let mut distance = SurfaceDistance::new(vec![[0, 1, 3], [1, 2, 3], [2, 0, 3]], vec![[0, 1, 2]]);
        peaks.iter().for_each(|&peak| distance.add_pose(&[Vec3::ZERO, Vec3::X * 9.0, Vec3::Y * 9.0, peak.into()]));
        distance.worst()
    }

    #[test]
    fn the_worst_pose_counts_whether_it_is_over_the_face_an_edge_or_a_corner() {
        assert_eq!(worst(&[[1.0, 1.0, 0.0]]), 0.0);
        assert_eq!(worst(&[[3.0, 3.0, 0.5], [3.0, 3.0, -2.0], [3.0, 3.0, 1.0]]), 2.0);
        assert_eq!(worst(&[[2.0, -3.0, 4.0]]), 5.0);
        assert_eq!(worst(&[[-2.0, -3.0, 6.0]]), 7.0);
    }

    #[test]
    fn a_triangle_across_empty_space_counts_though_it_loses_no_vertex() {
        let mut distance = SurfaceDistance::new(vec![[0, 0, 1], [0, 0, 2]], vec![[0, 1, 2]]);
        distance.add_pose(&[Vec3::ZERO, Vec3::X * 9.0, Vec3::Y * 9.0]);
        assert_eq!(distance.worst(), 3.0);
    }
}

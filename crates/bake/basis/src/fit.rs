//! Adds groups of vectors until no miss is over the limit.
//!
//! Each group is rounded as it will be stored before the next one is sought. So later groups make up for the rounding of
//! earlier ones, and ten bits are enough for any limit.

use fearless_simd::{Level, dispatch};
use glam::Vec3;
use vatforge_package::basis::{self, DIRECTION_SCALE, GROUP, TOP_LEVEL};

use crate::blocks::{self, Block, LANES, ZERO};
use crate::group::{self, Group, Remainder};

/// One vector can reach a little farther than any point does, where the others take some of that back.
const HEADROOM: f32 = 1.5;
/// A player adds in another order, and so rounds differently. This share of the limit is left for that.
const SPARE: f32 = 2e-3;

/// What is fitted, and how much it may take.
#[derive(Debug, Clone, Copy)]
pub struct Cluster {
    pub simd: Level,
    pub points: usize,
    pub frames: usize,
    pub most_groups: usize,
}

/// A cluster's motion as it is stored. Points that move alike get the same words.
#[derive(Debug, Default, PartialEq)]
pub struct Fit {
    /// What the sums are multiplied by.
    pub scale: f32,
    /// For each vector, a word for each point.
    pub vectors: Vec<Vec<u32>>,
    /// For each group, the levels of its weights on each frame.
    pub weights: Vec<Vec<[i16; GROUP]>>,
}

/// `offset` takes a frame and a point. It gives nothing if the cluster's groups are too few for the limit.
pub fn fit_offsets(cluster: Cluster, offset: impl Fn(usize, usize) -> Vec3, limit: f32) -> Option<Fit> {
    let mut misses = cluster.gather(offset);
    let values = misses.as_flattened_mut().as_flattened_mut();
    let scale = HEADROOM * values.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
    values.iter_mut().for_each(|value| *value /= scale);
    let fit = cluster.fit(misses, Vec::new(), limit / scale, 1.0)?;
    Some(Fit { scale, ..fit })
}

/// Fits what must be added to each point's `rest` to make it point along `direction`. Both have unit length.
pub fn fit_directions(
    cluster: Cluster,
    direction: impl Fn(usize, usize) -> Vec3,
    rest: impl Fn(usize) -> Vec3,
    degrees: f32,
) -> Option<Fit> {
    let misses = cluster.gather(|frame, point| direction(frame, point) - rest(point));
    cluster.fit(misses, cluster.gather(direction), libm::tanf(degrees.min(80.0).to_radians()), DIRECTION_SCALE)
}

impl Cluster {
    fn blocks_per_frame(self) -> usize {
        self.points.div_ceil(LANES)
    }

    fn gather(self, value: impl Fn(usize, usize) -> Vec3) -> Vec<Block> {
        let mut all = vec![ZERO; self.frames * self.blocks_per_frame()];
        for (frame, blocks) in all.chunks_mut(self.blocks_per_frame()).enumerate() {
            for point in 0..self.points {
                let [x, y, z] = &mut blocks[point / LANES];
                (x[point % LANES], y[point % LANES], z[point % LANES]) = value(frame, point).into();
            }
        }
        all
    }

    fn fit(self, misses: Vec<Block>, directions: Vec<Block>, limit: f32, scale: f32) -> Option<Fit> {
        let (mut targets, limit) = (vec![ZERO; misses.len()], limit * (1.0 - SPARE));
        let mut remainder = Remainder { blocks_per_frame: self.blocks_per_frame(), misses, directions };
        let mut fit = Fit { scale, ..Fit::default() };
        loop {
            let worst = dispatch!(self.simd, simd => remainder.worst(simd));
            if worst <= limit {
                return Some(fit);
            }
            if fit.weights.len() == self.most_groups {
                return None;
            }
            let mut group = dispatch!(self.simd, simd => group::find(simd, &remainder, worst, limit, &mut targets));
            fit.store(&mut group, self.points);
            if group.weights.as_flattened().iter().all(|&weight| weight == 0.0) {
                // What is left is below the smallest weight, so every later group would be the same.
                return None;
            }
            for (frame, weights) in remainder.misses.chunks_mut(self.blocks_per_frame()).zip(&group.weights) {
                let taken = weights.map(|weight| -weight);
                dispatch!(self.simd, simd => blocks::add(simd, frame, &group.vectors, taken));
            }
        }
    }
}

impl Fit {
    /// Appends a group, and leaves it with the values that a player will read.
    fn store(&mut self, group: &mut Group, points: usize) {
        let mut levels = vec![[0; GROUP]; group.weights.len()];
        for own in 0..GROUP {
            let values = group.vectors.iter().flat_map(|block| block[own].as_flattened());
            let largest = values.fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
            let word_of = |point: usize| {
                basis::pack(group.vectors[point / LANES][own].each_mut().map(|axis| {
                    let level = (axis[point % LANES] / largest * TOP_LEVEL).round();
                    axis[point % LANES] = level / TOP_LEVEL;
                    level as i16
                }))
            };
            self.vectors.push((0..points).map(word_of).collect());
            for (weights, levels) in group.weights.iter_mut().zip(&mut levels) {
                let share = (weights[own] * largest / self.scale).clamp(-1.0, 1.0);
                let level = (share.abs().sqrt() * TOP_LEVEL).round().copysign(share);
                (levels[own], weights[own]) = (level as i16, basis::weight(level) * self.scale);
            }
        }
        self.weights.push(levels);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cluster(points: usize, frames: usize) -> Cluster {
        Cluster { simd: Level::new(), points, frames, most_groups: 20 }
    }

    /// Adds up a fit by the formulas of the format.
    fn sum(fit: &Fit, frame: usize, point: usize) -> Vec3 {
        let term = |(vector, words): (usize, &Vec<u32>)| {
            let root = f32::from(fit.weights[vector / 4][frame][vector % 4]) / 511.0;
            let fields = [0, 10, 20].map(|shift| ((words[point] >> shift & 1023) as f32 - 512.0) / 511.0);
            root * root.abs() * Vec3::from(fields)
        };
        fit.scale * fit.vectors.iter().enumerate().map(term).sum::<Vec3>()
    }

    /// A travelling wave is the sum of two standing ones on each axis.
    fn wave(frame: usize, point: usize) -> Vec3 {
        let (time, place) = (frame as f32, (point % 50) as f32);
        Vec3::new((0.3 * time - 0.2 * place).sin(), 0.1 * (0.7 * time + 0.5 * place).sin(), 0.0)
    }

    fn worst(cluster: Cluster, miss: impl Fn(usize, usize) -> f32) -> f32 {
        (0..cluster.frames * cluster.points)
            .map(|at| miss(at / cluster.points, at % cluster.points))
            .fold(0.0, f32::max)
    }

    #[test]
    fn motion_of_rank_four_takes_one_group_and_finer_limits_take_more() {
        let cluster = cluster(53, 40);
        for (limit, groups) in [(2.0, 0..=0), (0.02, 1..=1), (1e-4, 2..=5)] {
            let fit = fit_offsets(cluster, wave, limit).unwrap();
            assert!(groups.contains(&fit.weights.len()), "{limit}: {}", fit.weights.len());
            assert!(worst(cluster, |frame, point| sum(&fit, frame, point).distance(wave(frame, point))) <= limit);
            assert!(fit.vectors.iter().all(|words| words[1] == words[51]), "points that move alike would crack apart");
        }
        assert_eq!(fit_offsets(Cluster { most_groups: 1, ..cluster }, wave, 1e-4), None);
        assert_eq!(fit_offsets(cluster, wave, 1e-9), None);
    }

    #[test]
    fn one_spike_is_held_to_the_limit_and_what_is_at_rest_stays_exactly_there() {
        let offset = |frame, point| match (frame, point) {
            (0, _) | (_, 0) => Vec3::ZERO,
            (17, 5) => Vec3::Z,
            _ => wave(frame, point),
        };
        let cluster = cluster(40, 30);
        let fit = fit_offsets(cluster, offset, 0.01).unwrap();
        assert!(worst(cluster, |frame, point| sum(&fit, frame, point).distance(offset(frame, point))) <= 0.01);
        assert_eq!([sum(&fit, 0, 9), sum(&fit, 9, 0)], [Vec3::ZERO; 2]);
    }

    #[test]
    fn directions_that_turn_right_round_are_held_to_their_angle() {
        let direction = |frame, point| Vec3::new(0.1 * frame as f32 * (1.0 + 0.02 * point as f32), 0.0, 0.0);
        let direction = |frame, point| glam::Quat::from_scaled_axis(direction(frame, point)) * Vec3::Y;
        let cluster = cluster(30, 70);
        let fit = fit_directions(cluster, direction, |_| Vec3::Y, 2.0).unwrap();
        let angle = |frame, point| (Vec3::Y + sum(&fit, frame, point)).angle_between(direction(frame, point));
        assert!(worst(cluster, angle).to_degrees() <= 2.0);
    }

    #[test]
    fn the_widest_instructions_give_the_bits_of_the_narrowest() {
        let cluster = cluster(53, 40);
        let narrow = Cluster { simd: Level::baseline(), ..cluster };
        assert_eq!(fit_offsets(cluster, wave, 1e-4).unwrap(), fit_offsets(narrow, wave, 1e-4).unwrap());
        let fit = |cluster| {
            fit_directions(cluster, |frame, point| (wave(frame, point) + Vec3::Z).normalize(), |_| Vec3::Z, 1.0)
        };
        assert_eq!(fit(cluster).unwrap(), fit(narrow).unwrap());
    }
}

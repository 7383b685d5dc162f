//! Cuts a set of points in two, again and again, across the direction in which they differ most.

use glam::Vec3;

/// How many frames stand for a point's motion.
pub const MOMENTS: usize = 8;
/// The place at rest, and then the offset at each moment.
const SIZE: usize = 3 * (1 + MOMENTS);
const POWER_ROUNDS: usize = 8;
/// A cut may move by this share of the points, to where they are farthest apart.
const CUT_LEEWAY: usize = 16;

type Key = [f32; SIZE];

/// Where each point is and how it moves.
#[derive(Debug)]
pub struct Traits(Vec<Key>);

impl Traits {
    /// Each point has its place at rest and its offsets from there. Motion counts as much as place, however small it is.
    pub fn new(points: impl Iterator<Item = (Vec3, [Vec3; MOMENTS])>) -> Self {
        let key = |(rest, offsets): (Vec3, [Vec3; MOMENTS])| {
            std::array::from_fn(|entry| if entry < 3 { rest[entry] } else { offsets[entry / 3 - 1][entry % 3] })
        };
        let mut traits = Self(points.map(key).collect());
        let mean = traits.mean(&(0..traits.0.len() as u32).collect::<Vec<_>>());
        let spread = |entries: std::ops::Range<usize>| {
            let squares =
                |key: &Key| entries.clone().map(|entry| square(f64::from(key[entry]) - mean[entry])).sum::<f64>();
            traits.0.iter().map(squares).sum::<f64>()
        };
        // Where all move alike, what is left of their differences is rounding, which must not be blown up.
        let gain = (spread(0..3) / spread(3..SIZE)).sqrt().min(100.0) as f32;
        traits.0.iter_mut().for_each(|key| key[3..].iter_mut().for_each(|value| *value *= gain.max(1e-3)));
        traits
    }

    /// Gives at most this many clusters of about equal size, each in rising order.
    ///
    /// Points that are in one place and move alike are never parted, since a crack would open between them.
    pub fn split(&self, mut points: Vec<u32>, clusters: usize) -> Vec<Vec<u32>> {
        let cut = (clusters > 1).then(|| self.cut(&mut points, clusters)).flatten();
        let Some(cut) = cut else {
            points.sort_unstable();
            return vec![points];
        };
        let second = points.split_off(cut);
        [self.split(points, clusters / 2), self.split(second, clusters - clusters / 2)].concat()
    }

    /// Sorts the points along their longest axis, and says where to part them.
    fn cut(&self, points: &mut [u32], clusters: usize) -> Option<usize> {
        let mean = self.mean(points);
        let axis = self.longest_axis(points, &mean);
        let mut placed: Vec<(f64, u32)> =
            points.iter().map(|&own| (dot(&self.centred(own, &mean), &axis), own)).collect();
        placed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        points.iter_mut().zip(&placed).for_each(|(point, &(_, own))| *point = own);
        let (even, leeway) = (points.len() * (clusters / 2) / clusters, points.len() / CUT_LEEWAY);
        let gap = |cut: usize| placed[cut].0 - placed[cut - 1].0;
        let distance = |cut: usize| cut.abs_diff(even).max(leeway);
        let cuts = (1..points.len()).filter(|&cut| gap(cut) > 0.0);
        cuts.min_by(|&a, &b| distance(a).cmp(&distance(b)).then(gap(b).total_cmp(&gap(a))))
    }

    fn longest_axis(&self, points: &[u32], mean: &[f64; SIZE]) -> [f64; SIZE] {
        let keys = || points.iter().map(|&point| self.centred(point, mean));
        let mut axis = keys().max_by(|a, b| dot(a, a).total_cmp(&dot(b, b))).unwrap_or([0.0; SIZE]);
        for _ in 0..POWER_ROUNDS {
            let length = dot(&axis, &axis).sqrt().max(f64::MIN_POSITIVE);
            axis = keys().fold([0.0; SIZE], |sum, key| {
                let along = dot(&key, &axis) / length;
                std::array::from_fn(|entry| sum[entry] + along * key[entry])
            });
        }
        axis
    }

    fn mean(&self, points: &[u32]) -> [f64; SIZE] {
        let sum = |entry: usize| points.iter().map(|&point| f64::from(self.0[point as usize][entry])).sum::<f64>();
        std::array::from_fn(|entry| sum(entry) / points.len().max(1) as f64)
    }

    fn centred(&self, point: u32, mean: &[f64; SIZE]) -> [f64; SIZE] {
        std::array::from_fn(|entry| f64::from(self.0[point as usize][entry]) - mean[entry])
    }
}

fn square(value: f64) -> f64 {
    value * value
}

fn dot(a: &[f64; SIZE], b: &[f64; SIZE]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn along_x(places: &[f32]) -> Traits {
        Traits::new(places.iter().map(|&x| (Vec3::X * x, [Vec3::Y; MOMENTS])))
    }

    fn sorted(mut clusters: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
        clusters.sort();
        clusters
    }

    #[test]
    fn neighbours_stay_together() {
        let traits = along_x(&[0.0, 10.0, 20.0, 1.0, 11.0, 21.0]);
        assert_eq!(sorted(traits.split((0..6).collect(), 3)), [[0, 3], [1, 4], [2, 5]]);
    }

    #[test]
    fn points_in_one_place_are_never_parted() {
        let traits = along_x(&[5.0, 5.0, 5.0, 9.0]);
        assert_eq!(sorted(traits.split((0..4).collect(), 4)), [vec![0, 1, 2], vec![3]]);
    }

    #[test]
    fn layers_that_lie_close_but_move_apart_are_parted() {
        let point = |index: u32| {
            (Vec3::new((index / 2 % 2) as f32, (index / 4) as f32, 0.0), [Vec3::Z * (index % 2) as f32; MOMENTS])
        };
        let traits = Traits::new((0..8).map(point));
        assert_eq!(sorted(traits.split((0..8).collect(), 2)), [[0, 2, 4, 6], [1, 3, 5, 7]]);
    }
}

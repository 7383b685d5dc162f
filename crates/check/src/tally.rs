//! What the pass over the frames measures. Nothing here depends on the order in which threads finish.

use vatforge_package::Kernels;

/// The bits of a squared distance that are dropped to give its bin, which is then under 1% of a distance wide.
const BIN_SHIFT: u32 = 17;

/// The angle between two unit vectors whose ends are this far apart, squared.
pub(crate) fn degrees(squared_chord: f32) -> f32 {
    (2.0 * glam::DVec2::new((4.0 - f64::from(squared_chord)).max(0.0).sqrt(), f64::from(squared_chord).sqrt())
        .to_angle())
    .to_degrees() as f32
}

/// What is measured of each vertex. All are squared: distances, or for directions, chords.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Measure {
    Position,
    Between,
    Normal,
    Tangent,
    /// Beyond the bounds.
    Outside,
}

pub(crate) const MEASURES: usize = 5;

/// The worst vertex at some moment.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Peak {
    pub squared: f32,
    pub vertex: usize,
    /// Seconds from the clip's start.
    pub time: f64,
}

impl Peak {
    pub fn distance(self) -> f64 {
        f64::from(self.squared).sqrt()
    }
}

/// One frame of one clip, and the instants up to the next.
#[derive(Debug, Clone, Default)]
pub(crate) struct Moment {
    pub clip: usize,
    pub k: u32,
    /// By [`Measure`], where it was taken.
    pub peaks: [Option<Peak>; MEASURES],
    /// Of the positions' distances.
    pub squares: f64,
    /// The diagonal of the source's bounding box, or without a source, of the decoded one.
    pub size: f64,
}

/// For each [`Measure`] and vertex, the worst of some frames. A measure that was never taken has an empty list.
#[derive(Debug, Clone, Default)]
pub(crate) struct Worst(pub [Vec<f32>; MEASURES]);

impl Worst {
    pub fn of(&self, measure: Measure) -> &[f32] {
        &self.0[measure as usize]
    }

    pub fn add(&mut self, kernels: Kernels, other: &Self) {
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            own.resize(own.len().max(other.len()), 0.0);
            kernels.raise(own, other);
        }
    }
}

/// How often each squared distance occurred.
#[derive(Debug, Clone)]
pub(crate) struct Histogram(Box<[u64; 1 << (31 - BIN_SHIFT)]>);

impl Default for Histogram {
    fn default() -> Self {
        Self(Box::new([0; _]))
    }
}

impl Histogram {
    pub fn count(&mut self, squares: &[f32]) {
        squares.iter().for_each(|square| self.0[(square.to_bits() << 1 >> (BIN_SHIFT + 1)) as usize] += 1);
    }

    pub fn take_from(&mut self, other: &mut Self) {
        self.0.iter_mut().zip(other.0.iter_mut()).for_each(|(own, other)| *own += std::mem::take(other));
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    /// A distance that this share of them does not exceed: the top of its bin.
    pub fn quantile(&self, share: f64) -> f64 {
        let (wanted, mut seen) = ((share * self.total() as f64).ceil() as u64, 0);
        let bin = self.0.iter().take_while(|&&count| {
            seen += count;
            seen < wanted
        });
        match bin.count() as u32 {
            0 => 0.0,
            bin => f64::from(f32::from_bits(((bin + 1) << BIN_SHIFT) - 1)).sqrt(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantile_is_within_a_hundredth_above_the_true_one() {
        let mut histogram = Histogram::default();
        histogram.count(&(1..=1000).map(|distance| (distance * distance) as f32).collect::<Vec<_>>());
        assert!((990.0..999.9).contains(&histogram.quantile(0.99)));
        assert!((500.0..505.0).contains(&histogram.quantile(0.5)));
    }

    #[test]
    fn a_chord_gives_its_angle() {
        assert_eq!([0.0, 1.0, 2.0, 4.0, 4.1].map(degrees), [0.0, 60.0, 90.0, 180.0, 180.0]);
    }
}

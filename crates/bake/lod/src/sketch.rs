//! All of a point's motion in a few numbers.
//!
//! Each number is a sum of the point's offsets over every frame and axis, with random signs. Such a projection keeps
//! lengths on average. So where the numbers blend linearly across a triangle, the motion does too, and what they miss by
//! is the root mean square of what the motion misses by. That lets a simplifier that sees one pose see them all.

use glam::Vec3;
use twox_hash::XxHash3_128;

/// With a normal and a UV, this stays within the simplifier's 32 attributes.
pub const WIDTH: usize = 24;

#[derive(Debug, Clone)]
pub struct Sketch {
    sums: Vec<[f32; WIDTH]>,
    frames: u64,
}

impl Sketch {
    pub fn new(points: usize) -> Self {
        Self { sums: vec![[0.0; WIDTH]; points], frames: 0 }
    }

    pub fn add_frame(&mut self, positions: &[Vec3], rest: &[Vec3]) {
        let signs = [0, 1, 2].map(|axis| signs(self.frames * 3 + axis));
        // Travel is the same for every point, and would only cost precision.
        let travel = positions[0] - rest[0];
        for ((sums, position), rest) in self.sums.iter_mut().zip(positions).zip(rest) {
            let offset = position - rest - travel;
            for (lane, sum) in sums.iter_mut().enumerate() {
                *sum += signs[0][lane] * offset.x + signs[1][lane] * offset.y + signs[2][lane] * offset.z;
            }
        }
        self.frames += 1;
    }

    /// Gives the few numbers that sum up a point's motion, in metres.
    pub(crate) fn of(&self, point: u32) -> [f32; WIDTH] {
        let scale = (self.frames.max(1) as f32 * WIDTH as f32).sqrt().recip();
        self.sums[point as usize].map(|sum| sum * scale)
    }

    /// Estimates the root mean square of how far two points drift from their places relative to each other.
    pub(crate) fn drift(&self, a: u32, b: u32) -> f32 {
        self.of(a).iter().zip(self.of(b)).map(|(a, b)| (a - b) * (a - b)).sum::<f32>().sqrt()
    }
}

fn signs(key: u64) -> [f32; WIDTH] {
    let bits = XxHash3_128::oneshot(&key.to_le_bytes());
    std::array::from_fn(|lane| if bits >> lane & 1 == 0 { 1.0 } else { -1.0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drift_is_near_the_true_root_mean_square_and_ignores_travel() {
        let mut sketch = Sketch::new(3);
        for frame in 0..200 {
            let (travel, angle) = (Vec3::X * frame as f32, frame as f32 * 0.1);
            let circling = Vec3::new(angle.cos(), angle.sin(), 0.0) * 2.0;
            sketch.add_frame(&[travel, travel, travel + circling], &[Vec3::ZERO; 3]);
        }
        assert_eq!(sketch.drift(0, 1), 0.0);
        assert!((1.4..2.6).contains(&sketch.drift(0, 2)), "{}", sketch.drift(0, 2));
    }
}

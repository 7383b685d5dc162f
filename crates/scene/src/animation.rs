//! Keyed tracks, and their value at a time as glTF defines it.

use std::sync::Arc;

use glam::DQuat;

#[derive(Debug, Clone, Default)]
pub struct Animation {
    /// As in the file: it may be empty, or repeat.
    pub name: String,
    /// The first key's time, in seconds.
    pub start: f64,
    /// The last key's time.
    pub end: f64,
    pub channels: Vec<Channel>,
    /// Which of the scene's sources holds it.
    pub file: usize,
    /// This is the animation's index in the file that it came from.
    pub index: usize,
    /// The rate of its frames, for a clip that is already baked and must keep each one.
    pub fps: Option<f64>,
    /// Whether it loops, if the file says so.
    pub looping: Option<bool>,
    /// It was made of several of the file's animations, and is the only one to bake.
    pub is_merged: bool,
}

#[derive(Debug, Clone)]
pub struct Channel {
    pub node: usize,
    pub property: Property,
    pub track: Track,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    /// One stepped number, which is 0 while the node is hidden and 1 while it is shown. It overrides
    /// [`Node::is_hidden`](crate::Node::is_hidden) of this node alone, so a hidden ancestor still hides it.
    Visibility,
}

impl Property {
    pub(crate) const OF_TRANSFORM: [Self; 3] = [Self::Translation, Self::Rotation, Self::Scale];

    /// Whether it is a part of a node's transform.
    pub fn is_of_transform(self) -> bool {
        Self::OF_TRANSFORM.contains(&self)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    /// Each key has an in-tangent, a value and an out-tangent.
    CubicSpline,
}

#[derive(Debug, Clone)]
pub struct Track {
    pub interpolation: Interpolation,
    pub times: Arc<[f32]>,
    pub values: Arc<[f32]>,
}

/// Many formats keep times as float32, so a moment that is this many seconds short of a key or a sample is on it.
pub(crate) fn key_slack(time: f64) -> f64 {
    1e-5 + 2e-7 * time.abs()
}

impl Track {
    /// A track of samples, cut down to one key if they are all the same.
    pub(crate) fn compact(interpolation: Interpolation, times: Arc<[f32]>, values: Vec<f32>) -> Self {
        let track = Self { interpolation, times, values: values.into() };
        if track.moves() {
            return track;
        }
        Self { interpolation, times: track.times[..1].into(), values: track.values[..track.width()].into() }
    }

    pub(crate) fn values_per_key(&self) -> usize {
        if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 }
    }

    /// Components in one value.
    pub fn width(&self) -> usize {
        self.values.len() / (self.times.len() * self.values_per_key())
    }

    /// The value at each key.
    pub fn keys(&self) -> impl Iterator<Item = &[f32]> {
        let per_key = self.values_per_key();
        self.values.chunks(self.width().max(1)).skip(per_key / 2).step_by(per_key)
    }

    /// Whether its value ever changes.
    pub fn moves(&self) -> bool {
        let first = self.keys().next();
        let mut rows = self.values.chunks(self.width().max(1)).enumerate();
        let has_slope = self.interpolation == Interpolation::CubicSpline
            && self.times.len() > 1
            && rows.any(|(row, values)| row % 3 != 1 && values.iter().any(|&slope| slope != 0.0));
        has_slope || self.keys().any(|key| Some(key) != first)
    }

    /// Writes the value at `time` into `out`, which has [`Self::width`] components. A rotation may need normalizing.
    pub fn sample(&self, property: Property, time: f64, out: &mut [f64]) {
        let (width, per_key) = (out.len(), self.values_per_key());
        let row = |row: usize| self.values[row * width..][..width].iter().map(|&value| f64::from(value));
        let key = |key: usize| row(key * per_key + per_key / 2);

        let reached = time + key_slack(time);
        let next = self.times.partition_point(|&at| f64::from(at) <= reached);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return fill(out, key(next.saturating_sub(1)));
        }
        let from = f64::from(self.times[next - 1]);
        let span = f64::from(self.times[next]) - from;
        let s = (time - from).max(0.0) / span;
        let ends = key(next - 1).zip(key(next));

        if self.interpolation == Interpolation::CubicSpline {
            let (s2, s3) = (s * s, s * s * s);
            let slopes = row(3 * next - 1).zip(row(3 * next));
            let hermite = |((a, b), (leaving, arriving)): ((f64, f64), (f64, f64))| {
                a + (3.0 * s2 - 2.0 * s3) * (b - a) + span * ((s3 - 2.0 * s2 + s) * leaving + (s3 - s2) * arriving)
            };
            fill(out, ends.zip(slopes).map(hermite));
        } else if property == Property::Rotation {
            let [a, b] = [next - 1, next].map(|index| {
                let mut components = [0.0; 4];
                fill(&mut components, key(index));
                unit(DQuat::from_array(components))
            });
            slerp(a, b, s).write_to_slice(out);
        } else {
            fill(out, ends.map(|(a, b)| a + s * (b - a)));
        }
    }
}

fn fill(out: &mut [f64], values: impl Iterator<Item = f64>) {
    out.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
}

/// Along the short arc. The result is not normalized.
pub(crate) fn slerp(a: DQuat, b: DQuat, s: f64) -> DQuat {
    let b = if a.dot(b) < 0.0 { -b } else { b };
    let angle = libm::acos(a.dot(b).min(1.0));
    if angle <= 1e-6 {
        return a + (b - a) * s;
    }
    a * libm::sin((1.0 - s) * angle) + b * libm::sin(s * angle)
}

/// Normalizes a rotation; a zero quaternion is no rotation.
pub(crate) fn unit(rotation: DQuat) -> DQuat {
    let length = rotation.length();
    if length > 1e-30 { rotation / length } else { DQuat::IDENTITY }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sampled<const N: usize>(
        interpolation: Interpolation,
        property: Property,
        values: &[f32],
        time: f64,
    ) -> [f64; N] {
        let mut out = [0.0; N];
        Track { interpolation, times: [1.0, 3.0].into(), values: values.into() }.sample(property, time, &mut out);
        out
    }

    #[test]
    fn a_track_holds_its_ends_and_steps_on_the_key() {
        let at = |mode, time| sampled::<1>(mode, Property::Weights, &[10.0, 20.0], time)[0];
        assert_eq!([0.0, 1.5, 9.0].map(|time| at(Interpolation::Linear, time)), [10.0, 12.5, 20.0]);
        assert_eq!([2.999, 2.999_995].map(|time| at(Interpolation::Step, time)), [10.0, 20.0]);
    }

    #[test]
    fn spline_tangents_are_scaled_by_the_key_spacing() {
        // Halfway: (0 + 4) / 2 + 2 s * (3 - -1) / 8.
        let values = [99.0, 0.0, 3.0, -1.0, 4.0, 99.0];
        assert_eq!(sampled(Interpolation::CubicSpline, Property::Weights, &values, 2.0), [3.0]);
    }

    #[test]
    fn rotations_take_the_short_arc_at_a_steady_rate() {
        // The second key is 120 degrees about Z, negated. A quarter of the way is 30 degrees.
        let values = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -0.866_025_4, -0.5];
        let [_, _, z, w] = sampled(Interpolation::Linear, Property::Rotation, &values, 1.5);
        assert!((2.0 * z.atan2(w).to_degrees() - 30.0).abs() < 1e-5);
    }
}

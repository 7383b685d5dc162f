//! Keyed tracks, and their value at a time as glTF defines it.

use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3};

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

/// Where a moment is among some key times.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cursor {
    /// The last key that has been reached, or else the first.
    key: usize,
    /// The seconds to the next key. They are 0 before the first key and from the last on.
    span: f64,
    /// How much of the span has passed.
    share: f64,
}

impl Cursor {
    pub fn new(times: &[f32], time: f64) -> Self {
        let reached = time + key_slack(time);
        let next = times.partition_point(|&at| f64::from(at) <= reached);
        if next == 0 || next == times.len() {
            return Self { key: next.saturating_sub(1), span: 0.0, share: 0.0 };
        }
        let from = f64::from(times[next - 1]);
        let span = f64::from(times[next]) - from;
        Self { key: next - 1, span, share: (time - from).max(0.0) / span }
    }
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
        let cursor = Cursor::new(&self.times, time);
        match property {
            Property::Rotation => self.rotation(cursor).write_to_slice(out),
            _ => self.numbers(cursor, out),
        }
    }

    /// The value of a track of translations or scales.
    #[inline]
    pub(crate) fn vector(&self, cursor: Cursor) -> DVec3 {
        match self.linear_ends(cursor) {
            Some(ends) => {
                let [from, to] = ends.map(DVec3::from_array);
                from + cursor.share * (to - from)
            }
            None => DVec3::from_array(self.array(cursor)),
        }
    }

    /// The value of a track of rotations, which may need normalizing.
    #[inline]
    pub(crate) fn rotation(&self, cursor: Cursor) -> DQuat {
        match self.linear_ends(cursor) {
            Some([from, to]) => slerp(unit(DQuat::from_array(from)), unit(DQuat::from_array(to)), cursor.share),
            None => DQuat::from_array(self.array(cursor)),
        }
    }

    /// The keys on both sides, if the track is on its way from one to the other in a straight line or an arc.
    #[inline]
    fn linear_ends<const N: usize>(&self, cursor: Cursor) -> Option<[[f64; N]; 2]> {
        if self.interpolation != Interpolation::Linear || cursor.span == 0.0 {
            return None;
        }
        let keys = &self.values.as_chunks::<N>().0[cursor.key..][..2];
        Some([keys[0].map(f64::from), keys[1].map(f64::from)])
    }

    fn array<const N: usize>(&self, cursor: Cursor) -> [f64; N] {
        let mut numbers = [0.0; N];
        self.numbers(cursor, &mut numbers);
        numbers
    }

    /// Interpolates each component by itself.
    #[inline]
    fn numbers(&self, Cursor { key: last, span, share: s }: Cursor, out: &mut [f64]) {
        let (width, per_key) = (out.len(), self.values_per_key());
        let row = |row: usize| self.values[row * width..][..width].iter().map(|&value| f64::from(value));
        let key = |key: usize| row(key * per_key + per_key / 2);
        if span == 0.0 || self.interpolation == Interpolation::Step {
            return fill(out, key(last));
        }
        let ends = key(last).zip(key(last + 1));
        if self.interpolation == Interpolation::Linear {
            return fill(out, ends.map(|(a, b)| a + s * (b - a)));
        }
        let (s2, s3) = (s * s, s * s * s);
        let slopes = row(3 * last + 2).zip(row(3 * last + 3));
        let hermite = |((a, b), (leaving, arriving)): ((f64, f64), (f64, f64))| {
            a + (3.0 * s2 - 2.0 * s3) * (b - a) + span * ((s3 - 2.0 * s2 + s) * leaving + (s3 - s2) * arriving)
        };
        fill(out, ends.zip(slopes).map(hermite));
    }
}

fn fill(out: &mut [f64], values: impl Iterator<Item = f64>) {
    out.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
}

/// Along the short arc. The result may not be normalized.
#[inline]
pub(crate) fn slerp(a: DQuat, b: DQuat, s: f64) -> DQuat {
    /// The series is good to 13 digits down to this cosine, which is a turn of 40 degrees between the two.
    const LEAST_COSINE: f64 = 0.94;
    const TERMS: [f64; 8] = [8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0];
    let dot = a.dot(b);
    let (sign, cosine) = (if dot < 0.0 { -1.0 } else { 1.0 }, dot.abs().min(1.0));
    if cosine < LEAST_COSINE {
        let angle = libm::acos(cosine);
        return a * libm::sin((1.0 - s) * angle) + b * (sign * libm::sin(s * angle));
    }
    // This is sin(share * angle) / sin(angle) as a power series in cosine - 1, which is far quicker than the sines.
    let shares = DVec2::new(1.0 - s, s);
    let (squares, mut sum) = (shares * shares, DVec2::ONE);
    for n in TERMS {
        sum = 1.0 + sum * ((squares - n * n) * ((cosine - 1.0) * (1.0 / (n * (2.0 * n + 1.0)))));
    }
    let weights = shares * sum;
    a * weights.x + b * (sign * weights.y)
}

/// Normalizes a rotation; a zero quaternion is no rotation.
#[inline]
pub(crate) fn unit(rotation: DQuat) -> DQuat {
    // Keys are of unit length but for their rounding, and then three terms of a series give the whole inverse root.
    let excess = rotation.length_squared() - 1.0;
    if excess.abs() < 1e-6 {
        return rotation * (1.0 + excess * (0.375 * excess - 0.5));
    }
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

    #[test]
    fn the_series_and_the_sines_both_turn_by_a_share_of_the_angle() {
        for degrees in [0.0, 1e-5, 3.0, 39.8, 40.0, 179.0] {
            for share in [0.0, 0.1, 0.5, 0.93, 1.0] {
                let about_x = |degrees: f64| DQuat::from_rotation_x(degrees.to_radians());
                let found = unit(slerp(about_x(20.0), about_x(20.0 + degrees) * -1.0, share));
                assert!(found.abs_diff_eq(about_x(20.0 + share * degrees), 1e-13), "{degrees} {share}");
            }
        }
    }

    #[test]
    fn a_rotation_of_any_length_gets_unit_length() {
        for length in [1e-9, 0.5, 1.0 - 4e-7, 1.0 + 4e-7, 1.000_001, 7.0] {
            let direction = DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8);
            assert!(unit(direction * length).abs_diff_eq(direction, 1e-15), "{length}");
        }
    }
}

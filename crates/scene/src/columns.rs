//! Joins tracks of single numbers into one wide track, without changing any of their curves.

use vatforge_core::Result;

use crate::{Interpolation, Track, limits};

/// Where one number of a wide track comes from.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Column<'a> {
    Constant(f32),
    /// One component of a track whose keys are in order and whole.
    Of(&'a Track, usize),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Side {
    Arriving,
    Leaving,
}

/// A curve's value, and its change in a second.
#[derive(Debug, Clone, Copy)]
struct Point {
    value: f32,
    slope: f32,
}

impl Column<'_> {
    fn track(&self) -> Option<&Track> {
        match self {
            Self::Constant(_) => None,
            Self::Of(track, _) => Some(track),
        }
    }

    pub fn moves(&self) -> bool {
        let Self::Of(track, column) = *self else { return false };
        let rows = track.values.iter().skip(column).step_by(track.width()).enumerate();
        let first = self.first();
        let is_slope = |row: usize| track.interpolation == Interpolation::CubicSpline && row % 3 != 1;
        track.times.len() > 1 && rows.into_iter().any(|(row, &value)| value != if is_slope(row) { 0.0 } else { first })
    }

    pub fn first(&self) -> f32 {
        self.at(f32::NEG_INFINITY, Side::Arriving).value
    }

    fn at(&self, time: f32, side: Side) -> Point {
        let (track, column) = match *self {
            Self::Constant(value) => return Point { value, slope: 0.0 },
            Self::Of(track, column) => (track, column),
        };
        let per_key = track.values_per_key();
        let row = |row: usize| track.values[row * track.width() + column];
        let key = |key: usize| row(key * per_key + per_key / 2);
        let next = track.times.partition_point(|&at| at < time || side == Side::Leaving && at == time);
        if next == 0 || next == track.times.len() || track.interpolation == Interpolation::Step {
            return Point { value: key(next.saturating_sub(1)), slope: 0.0 };
        }
        let span = track.times[next] - track.times[next - 1];
        let (s, from, to) = ((time - track.times[next - 1]) / span, key(next - 1), key(next));
        if track.interpolation == Interpolation::Linear {
            return Point { value: from * (1.0 - s) + to * s, slope: (to - from) / span };
        }
        let (leaving, arriving, eased) = (row(3 * next - 1), row(3 * next), s * s * (3.0 - 2.0 * s));
        Point {
            value: from * (1.0 - eased) + to * eased + span * s * (1.0 - s) * ((1.0 - s) * leaving - s * arriving),
            slope: 6.0 * s * (1.0 - s) * (to - from) / span
                + (1.0 - s) * (1.0 - 3.0 * s) * leaving
                + s * (3.0 * s - 2.0) * arriving,
        }
    }
}

/// The track has a key wherever a column has one, and two where a step meets columns that blend.
pub(crate) fn side_by_side(columns: &[Column<'_>]) -> Result<Track> {
    let tracks = || columns.iter().filter(|column| column.moves()).filter_map(Column::track);
    let has = |wanted| tracks().any(|track| track.interpolation == wanted);
    let interpolation = [Interpolation::CubicSpline, Interpolation::Linear]
        .into_iter()
        .find(|&it| has(it))
        .unwrap_or(Interpolation::Step);
    let mut moments: Vec<f32> = tracks().flat_map(|track| track.times.iter().copied()).collect();
    moments.sort_unstable_by(f32::total_cmp);
    moments.dedup();
    if moments.is_empty() {
        moments.push(0.0);
    }
    limits::check(moments.len().saturating_mul(columns.len()), limits::DEFORMER_ENTRIES / 8, "morph weight keys")?;

    let (mut times, mut values) = (Vec::new(), Vec::new());
    for time in moments {
        let [arriving, leaving] = [Side::Arriving, Side::Leaving]
            .map(|side| columns.iter().map(|column| column.at(time, side)).collect::<Vec<_>>());
        let steps = arriving.iter().zip(&leaving).any(|(before, after)| before.value != after.value);
        let before_step = (steps && interpolation != Interpolation::Step).then_some(&arriving);
        for key in before_step.into_iter().chain([&leaving]) {
            let is_spline = interpolation == Interpolation::CubicSpline;
            times.push(time);
            values.extend(arriving.iter().filter(|_| is_spline).map(|point| point.slope));
            values.extend(key.iter().map(|point| point.value));
            values.extend(leaving.iter().filter(|_| is_spline).map(|point| point.slope));
        }
    }
    Ok(Track { interpolation, times: times.into(), values: values.into() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Property;

    #[test]
    fn every_mix_of_interpolations_keeps_each_curve() {
        let track = |interpolation, times: &[f32], values: &[f32]| Track {
            interpolation,
            times: times.into(),
            values: values.into(),
        };
        let tracks = [
            track(Interpolation::Step, &[0.25, 0.5, 1.5], &[1.0, 3.0, -2.0]),
            track(Interpolation::Linear, &[0.0, 0.75, 1.0], &[0.0, 2.0, 1.0]),
            track(Interpolation::CubicSpline, &[0.125, 2.0], &[9.0, 0.0, 3.0, -1.0, 4.0, 9.0]),
        ];
        for count in 1..=3 {
            let mut columns: Vec<Column> = tracks[..count].iter().map(|track| Column::Of(track, 0)).collect();
            columns.push(Column::Constant(7.0));
            let joined = side_by_side(&columns).unwrap();
            for time in (-4..40).map(|step| f64::from(step) / 16.0) {
                let (mut all, mut own) = (vec![0.0; count + 1], [0.0]);
                joined.sample(Property::Weights, time, &mut all);
                for (track, found) in tracks.iter().zip(&all[..count]) {
                    track.sample(Property::Weights, time, &mut own);
                    assert!((found - own[0]).abs() < 1e-5, "{found} is not {own:?} at {time} s");
                }
                assert_eq!(all[count], 7.0);
            }
        }
    }
}

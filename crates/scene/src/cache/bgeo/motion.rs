//! Where a packed piece is on each frame, and the keys that take it there.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DAffine3, DMat3, DVec3, Vec3};
use vatforge_bgeo::Packing;
use vatforge_core::Result;

use crate::Trs;
use crate::cache::sampled::Key;
use crate::limits::check_magnitude;

/// A spin is believed if it is within this share of the turn that it would explain. The frame rate may be a guess.
const SPIN_SLACK: f64 = 0.35;
const MOST_TURNS: f64 = 16.0;
/// The axis of a turn below this many radians is lost in noise.
const LEAST_TURN: f64 = 0.05;

/// There is one for each piece and frame, so it is kept small.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Placement {
    matrix: [f32; 12],
    spin: [f32; 3],
}

#[derive(Default)]
pub(super) struct Motion {
    /// The point of the mesh that travels in straight lines from frame to frame.
    pub pivot: DVec3,
    /// Each with the sample from which it holds.
    changes: Vec<(u32, Placement)>,
}

impl Motion {
    pub fn record(&mut self, sample: usize, packing: &Packing) -> Result<()> {
        if self.changes.is_empty() {
            self.pivot = packing.pivot;
        }
        let matrix = (packing.transform * DAffine3::from_translation(self.pivot)).to_cols_array();
        check_magnitude(matrix, "the transform of a packed primitive")?;
        let spin = packing.spin.filter(|spin| spin.is_finite()).unwrap_or_default().as_vec3().into();
        let placement = Placement { matrix: matrix.map(|value| value as f32), spin };
        if self.changes.last().is_none_or(|(_, last)| *last != placement) {
            self.changes.push((sample as u32, placement));
        }
        Ok(())
    }

    /// The transform of the mesh with its pivot at the origin.
    pub fn keys(&self, times: &[f64]) -> Vec<Key> {
        let at = |sample: usize| {
            let change = self.changes.partition_point(|(from, _)| *from as usize <= sample).saturating_sub(1);
            let Placement { matrix, spin } = self.changes[change].1;
            let key = Key { time: times[sample], matrix: DAffine3::from_cols_array(&matrix.map(f64::from)) };
            (key, Vec3::from(spin).as_dvec3())
        };
        let (mut last, mut last_spin) = at(0);
        let mut keys = vec![last];
        for (key, spin) in (1..times.len()).filter(|_| self.changes.len() > 1).map(at) {
            if let Some((axis, angle)) = long_turn(&last, &key, [last_spin, spin]) {
                keys.extend(steps(&last, &key, axis, angle));
            }
            keys.push(key);
            (last, last_spin) = (key, spin);
        }
        keys
    }
}

/// Two poses only show the short way from one to the other. This gives the true turn, where the spins at both ends
/// agree that it was more than half of one.
fn long_turn(from: &Key, to: &Key, spins: [DVec3; 2]) -> Option<(DVec3, f64)> {
    let turns = spins.map(|spin| spin * (to.time - from.time));
    if turns.iter().any(|turn| turn.length() < FRAC_PI_2) || from.matrix == to.matrix {
        return None;
    }
    let change = Trs::nearest(&to.matrix).rotation * Trs::nearest(&from.matrix).rotation.conjugate();
    let (axis, short) = if change.w < 0.0 { -change } else { change }.to_axis_angle();
    let (axis, short) = if short < LEAST_TURN { (turns[0].normalize(), 0.0) } else { (axis, short) };
    let whole = ((turns[0].midpoint(turns[1]).dot(axis) - short) / TAU).round();
    let angle = short + whole * TAU;
    let agree = turns.iter().all(|turn| turn.distance(axis * angle) <= SPIN_SLACK * angle.abs());
    (agree && (1.0..=MOST_TURNS).contains(&whole.abs())).then_some((axis, angle))
}

/// The keys inside a long turn, a quarter turn apart at most.
fn steps(from: &Key, to: &Key, axis: DVec3, angle: f64) -> impl Iterator<Item = Key> {
    let count = (angle.abs() / FRAC_PI_2).ceil();
    let unturned = DMat3::from_axis_angle(axis, -angle) * to.matrix.matrix3;
    (1..count as u32).map(move |step| {
        let share = f64::from(step) / count;
        let matrix3 =
            DMat3::from_axis_angle(axis, angle * share) * (from.matrix.matrix3 * (1.0 - share) + unturned * share);
        let translation = from.matrix.translation.lerp(to.matrix.translation, share);
        Key { time: from.time + (to.time - from.time) * share, matrix: DAffine3 { matrix3, translation } }
    })
}

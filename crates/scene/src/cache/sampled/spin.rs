//! Keys for a piece that turns more than half a turn from one frame to the next.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DAffine3, DMat3, DVec3};

use super::Key;
use crate::Trs;

/// A spin is believed if it is within this share of the turn that it would explain. The frame rate may be a guess.
const SPIN_SLACK: f64 = 0.35;
const MOST_TURNS: f64 = 16.0;
/// The axis of a turn below this many radians is lost in noise.
const LEAST_TURN: f64 = 0.05;

/// Each frame comes with the piece's spin on it, in radians a second, or with zero if that is not known.
pub(in crate::cache) fn with_long_turns(frames: impl Iterator<Item = (Key, DVec3)>) -> Vec<Key> {
    let (mut keys, mut last_spin) = (Vec::<Key>::new(), DVec3::ZERO);
    for (key, spin) in frames {
        if let Some(&last) = keys.last()
            && let Some((axis, angle)) = long_turn(&last, &key, [last_spin, spin])
        {
            keys.extend(steps(last, key, axis, angle));
        }
        keys.push(key);
        last_spin = spin;
    }
    keys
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
fn steps(from: Key, to: Key, axis: DVec3, angle: f64) -> impl Iterator<Item = Key> {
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

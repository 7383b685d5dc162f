//! Trigonometry through `libm`, so that every platform makes the same bytes.

use glam::{DQuat, DVec3};
use std::f64::consts::TAU;

/// Sine and cosine of an angle given in whole turns.
pub fn sin_cos(turns: f64) -> (f64, f64) {
    libm::sincos(turns * TAU)
}

pub fn sine(turns: f64) -> f64 {
    sin_cos(turns).0
}

pub fn cosine(turns: f64) -> f64 {
    sin_cos(turns).1
}

/// A rotation about a unit axis.
pub fn turn(axis: DVec3, degrees: f64) -> DQuat {
    let (sin, cos) = sin_cos(degrees / 720.0);
    DQuat::from_xyzw(axis.x * sin, axis.y * sin, axis.z * sin, cos)
}

/// Eases from 0 at `from` to 1 at `to`, whichever is the larger.
pub fn ease(from: f64, to: f64, value: f64) -> f64 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

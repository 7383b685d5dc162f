//! The parts of the scout and of its lantern. Lengths are metres from the part's joint.

use super::paint;
use super::part::Part;
use super::shape::Shape;
use super::skeleton::Joint::{Chest, Foot, Forearm, Hand, Head, Hips, Shin, Spine, Thigh, UpperArm};
use super::skeleton::Side::{Left, Right};
use super::skeleton::{SHIN_LENGTH, THIGH_LENGTH, UPPER_ARM_LENGTH};
use glam::DVec3;

pub fn body() -> Vec<Part> {
    head().into_iter().chain(trunk()).chain(arms()).chain(legs()).collect()
}

#[rustfmt::skip]
pub fn head() -> [Part; 5] {
    let hat = Shape::lathe(24, &[
        (0.0, 0.225), (0.07, 0.218), (0.13, 0.185), (0.175, 0.11), (0.205, 0.01), (0.205, 0.01),
        (0.28, 0.004), (0.35, 0.022), (0.35, 0.022), (0.354, 0.004), (0.354, 0.004), (0.28, -0.014), (0.0, -0.014),
    ]);
    [
        Part::new(Head, Shape::ball(24, [0.228, 0.21, 0.21]), paint::face).texels(304, 152).at(0.0, 0.19, 0.01),
        Part::new(Head, hat, paint::hat).texels(48, 152).turned(DVec3::X, -13.0).at(0.0, 0.33, -0.015),
        Part::new(Head, Shape::ball(12, [0.027, 0.04, 0.016]), paint::eye).texels(64, 32)
            .turned(DVec3::Y, 21.0).at(0.085, 0.192, 0.199).paired(),
        Part::new(Head, Shape::ball(10, [0.028, 0.022, 0.024]), |_, _| paint::BLUSH).at(0.0, 0.145, 0.216),
        Part::new(Head, Shape::ball(9, [0.03, 0.045, 0.022]), |_, _| paint::SKIN).at(0.228, 0.165, 0.03).paired(),
    ]
}

#[rustfmt::skip]
pub fn trunk() -> [Part; 5] {
    let torso = Shape::lathe(20, &[
        (0.0, 0.2), (0.08, 0.185), (0.15, 0.155), (0.185, 0.1), (0.195, 0.03), (0.2, -0.04), (0.202, -0.1),
        (0.2, -0.16), (0.196, -0.22), (0.188, -0.28), (0.15, -0.34), (0.0, -0.37),
    ]);
    let collar = Shape::lathe(16, &[(0.07, 0.05), (0.115, 0.042), (0.137, 0.012), (0.13, -0.02), (0.09, -0.035)]);
    let knot = Shape::lathe(4, &[(0.0, 0.02), (0.062, -0.025), (0.062, -0.025), (0.0, -0.115)]);
    let pack = Shape::lathe(16, &[
        (0.0, 0.15), (0.11, 0.147), (0.145, 0.11), (0.155, 0.0), (0.15, -0.12), (0.135, -0.15), (0.135, -0.15), (0.0, -0.15),
    ]);
    let bedroll = Shape::lathe(12, &[
        (0.0, 0.2), (0.062, 0.195), (0.062, 0.195), (0.058, 0.11), (0.064, 0.0), (0.058, -0.11), (0.062, -0.195), (0.062, -0.195), (0.0, -0.2),
    ]);
    [
        Part::new(Chest, torso.squared(2.3).deep(0.78), paint::torso).texels(256, 168)
            .then(Spine, 0.0, 0.07).then(Hips, -0.14, 0.07),
        Part::new(Chest, collar, paint::neckerchief).texels(96, 32).turned(DVec3::X, 8.0).at(0.0, 0.175, 0.008),
        Part::new(Chest, knot.faceted().deep(0.35), |_, _| paint::ORANGE).turned(DVec3::X, -20.0).at(0.0, 0.15, 0.135),
        Part::new(Chest, pack.squared(4.0).deep(0.55), paint::pack).texels(160, 104).at(0.0, 0.0, -0.22),
        Part::new(Chest, bedroll, paint::bedroll).texels(24, 104).turned(DVec3::Z, 90.0).at(0.0, -0.205, -0.225),
    ]
}

#[rustfmt::skip]
pub fn arms() -> [Part; 3] {
    let sleeve = Shape::lathe(12, &[
        (0.0, 0.065), (0.042, 0.05), (0.064, 0.01), (0.065, -0.06), (0.061, -0.13), (0.059, -0.165), (0.058, -0.2),
        (0.057, -0.235), (0.057, -0.27), (0.055, -0.325), (0.047, -0.34), (0.046, -0.385), (0.046, -0.385), (0.0, -0.385),
    ]);
    [
        Part::new(UpperArm(Left), sleeve, paint::arm).texels(96, 168).then(Forearm(Left), -UPPER_ARM_LENGTH, 0.07).paired(),
        Part::new(Hand(Left), Shape::ball(12, [0.043, 0.066, 0.056]), |_, _| paint::SKIN).at(0.0, -0.04, 0.0).paired(),
        Part::new(Hand(Left), Shape::ball(8, [0.02, 0.036, 0.02]), |_, _| paint::SKIN)
            .turned(DVec3::X, -50.0).at(-0.008, -0.035, 0.055).paired(),
    ]
}

#[rustfmt::skip]
pub fn legs() -> [Part; 3] {
    let leg = Shape::lathe(12, &[
        (0.0, 0.08), (0.07, 0.05), (0.09, -0.02), (0.092, -0.1), (0.09, -0.19), (0.09, -0.19), (0.062, -0.19), (0.062, -0.19),
        (0.06, -0.23), (0.059, -0.27), (0.057, -0.305), (0.056, -0.335), (0.062, -0.345), (0.058, -0.41), (0.048, -0.52),
    ]);
    let shaft = Shape::lathe(12, &[(0.0, 0.085), (0.07, 0.085), (0.07, 0.085), (0.062, 0.03), (0.064, -0.05)]);
    let shoe = Shape::lathe(16, &[
        (0.0, 0.008), (0.04, -0.003), (0.064, -0.03), (0.073, -0.075), (0.077, -0.085), (0.077, -0.11), (0.077, -0.11), (0.0, -0.11),
    ]);
    [
        Part::new(Thigh(Left), leg, paint::leg).texels(96, 168)
            .then(Shin(Left), -THIGH_LENGTH, 0.08).then(Foot(Left), -THIGH_LENGTH - SHIN_LENGTH, 0.04).paired(),
        Part::new(Shin(Left), shaft, paint::boot).texels(64, 64).at(0.0, -SHIN_LENGTH, 0.0).then(Foot(Left), 0.02, 0.06).paired(),
        Part::new(Foot(Left), shoe.squared(2.5).deep(1.6), paint::boot).texels(96, 64).at(0.0, 0.0, 0.045).paired(),
    ]
}

/// The lantern's metalwork, hanging from its ring at the origin.
#[rustfmt::skip]
pub fn lantern_frame() -> Vec<Part> {
    let ring = Shape::lathe(12, &[(0.036, 0.007), (0.046, 0.007), (0.046, -0.007), (0.036, -0.007), (0.036, 0.007)]);
    let roof = Shape::lathe(6, &[
        (0.0, -0.04), (0.025, -0.045), (0.025, -0.045), (0.088, -0.1), (0.088, -0.1), (0.088, -0.112), (0.088, -0.112), (0.0, -0.112),
    ]);
    let base = Shape::lathe(6, &[(0.0, -0.225), (0.062, -0.225), (0.062, -0.225), (0.072, -0.255), (0.072, -0.255), (0.0, -0.255)]);
    vec![
        Part::new(Hand(Right), ring, |_, _| paint::BRASS).turned(DVec3::X, 90.0),
        Part::new(Hand(Right), roof.faceted(), |_, _| paint::IRON),
        Part::new(Hand(Right), base.faceted(), |_, _| paint::IRON),
    ]
}

pub fn lantern_glass() -> Part {
    let glass = Shape::lathe(6, &[(0.07, -0.112), (0.052, -0.225)]);
    Part::new(Hand(Right), glass.faceted(), |_, _| paint::GLOW)
}

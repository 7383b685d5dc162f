//! The clips, each a pose for every phase of its loop.

use super::math::{cosine, ease, sine, turn};
use super::skeleton::Joint::{self, Chest, Foot, Forearm, Hand, Head, Hips, Shin, Spine, Thigh, UpperArm};
use super::skeleton::Side::{self, Left, Right};
use super::skeleton::{ANKLE_HEIGHT, JOINTS, SHIN_LENGTH, THIGH_LENGTH};
use glam::{DQuat, DVec3};

const X: DVec3 = DVec3::X;
const Y: DVec3 = DVec3::Y;
const Z: DVec3 = DVec3::Z;

/// Metres covered by one cycle of the walk, which is two steps.
const CYCLE_LENGTH: f64 = 0.75;
/// The share of the cycle for which a foot is on the ground.
const STANCE: f64 = 0.6;

pub struct Clip {
    pub name: &'static str,
    pub seconds: f64,
    /// The number of keys, less one.
    pub steps: usize,
    /// Metres along +Z by the end.
    travel: f64,
    pose: fn(f64) -> Pose,
}

pub const CLIPS: [Clip; 4] = [
    Clip { name: "Idle", seconds: 2.0, steps: 30, travel: 0.0, pose: idle },
    Clip { name: "Walk", seconds: 1.0, steps: 30, travel: 0.0, pose: walk },
    Clip { name: "Wave", seconds: 1.6, steps: 48, travel: 0.0, pose: wave },
    Clip { name: "Stride", seconds: 1.0, steps: 30, travel: CYCLE_LENGTH, pose: walk },
];

impl Clip {
    /// The pose at a key. The last is the first again, bit for bit, apart from the travel.
    pub fn key(&self, step: usize) -> Pose {
        let mut pose = (self.pose)((step % self.steps) as f64 / self.steps as f64);
        pose.hips.z += self.travel * step as f64 / self.steps as f64;
        pose
    }
}

pub struct Pose {
    pub hips: DVec3,
    pub rotations: [DQuat; JOINTS.len()],
}

impl Pose {
    fn with_hips(shift: DVec3, rotation: DQuat) -> Self {
        let mut pose = Self { hips: Hips.offset() + shift, rotations: [DQuat::IDENTITY; JOINTS.len()] };
        pose.set(Hips, rotation);
        pose
    }

    fn set(&mut self, joint: Joint, rotation: DQuat) {
        self.rotations[joint.index()] = rotation;
    }

    /// Bends a leg, knee forward, so that its ankle is `ahead` of and `above` its place at rest.
    fn place_foot(&mut self, side: Side, ahead: f64, above: f64, rotation: DQuat) {
        let hips = self.rotations[Hips.index()];
        let ankle = DVec3::new(0.105 * side.sign(), ANKLE_HEIGHT + above, ahead);
        let reach = ankle - (self.hips + hips * Thigh(side).offset());
        let span = reach.length();
        let angle = |a: f64, b: f64, opposite: f64| {
            libm::acos((a * a + b * b - opposite * opposite) / (2.0 * a * b)).to_degrees()
        };
        assert!(span < THIGH_LENGTH + SHIN_LENGTH, "the foot is out of reach");
        let thigh = DQuat::from_rotation_arc(-Y, reach / span) * turn(X, -angle(THIGH_LENGTH, span, SHIN_LENGTH));
        let knee = turn(X, 180.0 - angle(THIGH_LENGTH, SHIN_LENGTH, span));
        self.set(Thigh(side), hips.inverse() * thigh);
        self.set(Shin(side), knee);
        self.set(Foot(side), (thigh * knee).inverse() * rotation);
    }

    fn stand(&mut self) {
        for side in [Left, Right] {
            self.place_foot(side, 0.0, 0.0, turn(Y, 9.0 * side.sign()));
        }
    }

    /// Angles are in degrees: forward from the shoulder, and forward at the elbow.
    fn swing_arm(&mut self, side: Side, forward: f64, elbow: f64) {
        self.set(UpperArm(side), turn(X, -forward) * turn(Z, 19.0 * side.sign()));
        self.set(Forearm(side), turn(X, -elbow));
    }

    /// Holds the lantern out, with the wrist turned so that it hangs `sway` degrees from upright.
    fn carry_lantern(&mut self, forward: f64, sway: f64) {
        self.swing_arm(Right, forward, 42.0);
        let arm = self.rotations[UpperArm(Right).index()] * self.rotations[Forearm(Right).index()];
        self.set(Hand(Right), arm.inverse() * turn(X, -sway));
    }
}

fn idle(phase: f64) -> Pose {
    let (sway, breath) = (sine(phase), cosine(phase));
    let shift = DVec3::new(0.012 * sway, -0.014 + 0.005 * breath, 0.0);
    let mut pose = Pose::with_hips(shift, turn(Z, 1.5 * sway));
    pose.set(Spine, turn(Z, -2.0 * sway));
    pose.set(Chest, turn(X, -2.0 * breath) * turn(Y, 4.0 * sine(phase - 0.1)));
    pose.set(Head, turn(Y, 16.0 * sway) * turn(X, 2.0 * cosine(2.0 * phase) - 2.0));
    pose.swing_arm(Left, 3.0 * breath, 14.0 + 4.0 * cosine(phase - 0.1));
    pose.carry_lantern(6.0 + 2.0 * breath, 5.0 * sine(phase - 0.2));
    pose.stand();
    pose
}

fn wave(phase: f64) -> Pose {
    let beat = 2.0 * phase;
    let shift = DVec3::new(-0.02, -0.018 + 0.007 * cosine(beat), 0.0);
    let mut pose = Pose::with_hips(shift, turn(Z, 1.5 * sine(phase)));
    pose.set(Spine, turn(Z, 4.0 + 1.5 * sine(beat)));
    pose.set(Chest, turn(Z, 3.0) * turn(Y, -6.0));
    pose.set(Head, turn(Z, 3.0 + 4.0 * sine(phase)) * turn(X, -5.0));
    // Twisting the upper arm makes the elbow's hinge lift the forearm, palm forward.
    let raised = turn(Y, -28.0) * turn(Z, 84.0 + 7.0 * sine(beat + 0.1));
    pose.set(UpperArm(Left), raised * turn(Y, 90.0));
    pose.set(Forearm(Left), turn(X, -52.0 - 24.0 * sine(beat)));
    pose.set(Hand(Left), turn(X, -20.0 * sine(beat - 0.12)));
    pose.carry_lantern(4.0, 6.0 * sine(beat - 0.25));
    pose.stand();
    pose
}

fn walk(phase: f64) -> Pose {
    let swing = cosine(phase);
    let shift = DVec3::new(0.014 * sine(phase), -0.042 - 0.022 * cosine(2.0 * phase - 0.1), 0.0);
    let mut pose = Pose::with_hips(shift, turn(Y, -7.0 * swing));
    pose.set(Spine, turn(X, 4.0) * turn(Y, 6.0 * swing));
    pose.set(Chest, turn(Y, 7.0 * swing) * turn(Z, -2.0 * sine(phase)));
    pose.set(Head, turn(Y, -5.0 * swing) * turn(X, -5.0 + 2.0 * cosine(2.0 * phase - 0.25)));
    pose.swing_arm(Left, -32.0 * swing, 32.0 - 18.0 * cosine(phase - 0.08));
    pose.carry_lantern(6.0 + 14.0 * swing, 14.0 * cosine(phase - 0.18));
    for (side, phase) in [(Left, phase), (Right, (phase + 0.5) % 1.0)] {
        // Over the ground the foot is still until it lifts, then gains one cycle's length.
        let flight = ((phase - STANCE) / (1.0 - STANCE)).max(0.0);
        let ahead = CYCLE_LENGTH * (STANCE / 2.0 - phase + ease(0.0, 1.0, flight));
        let arc = sine(flight / 2.0);
        pose.place_foot(side, ahead, 0.085 * arc, turn(X, 26.0 * sine(flight) * arc));
    }
    pose
}

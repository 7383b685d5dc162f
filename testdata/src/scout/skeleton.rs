//! The joints and their rest pose. The scout faces +Z, so its left is +X.

use super::math::turn;
use glam::{DAffine3, DQuat, DVec3};

pub const THIGH_LENGTH: f64 = 0.27;
pub const SHIN_LENGTH: f64 = 0.26;
pub const ANKLE_HEIGHT: f64 = 0.11;
pub const UPPER_ARM_LENGTH: f64 = 0.2;
pub const FOREARM_LENGTH: f64 = 0.19;
const HIPS_TO_THIGH: f64 = 0.05;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub fn sign(self) -> f64 {
        if self == Side::Left { 1.0 } else { -1.0 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Joint {
    Hips,
    Spine,
    Chest,
    Head,
    UpperArm(Side),
    Forearm(Side),
    Hand(Side),
    Thigh(Side),
    Shin(Side),
    Foot(Side),
}

use Joint::{Chest, Foot, Forearm, Hand, Head, Hips, Shin, Spine, Thigh, UpperArm};
use Side::{Left, Right};

/// Every joint, parents first. A joint's place here is its index in the skin and among the nodes.
pub const JOINTS: [(Joint, &str); 16] = [
    (Hips, "hips"),
    (Spine, "spine"),
    (Chest, "chest"),
    (Head, "head"),
    (UpperArm(Left), "upper_arm.L"),
    (Forearm(Left), "forearm.L"),
    (Hand(Left), "hand.L"),
    (UpperArm(Right), "upper_arm.R"),
    (Forearm(Right), "forearm.R"),
    (Hand(Right), "hand.R"),
    (Thigh(Left), "thigh.L"),
    (Shin(Left), "shin.L"),
    (Foot(Left), "foot.L"),
    (Thigh(Right), "thigh.R"),
    (Shin(Right), "shin.R"),
    (Foot(Right), "foot.R"),
];

impl Joint {
    pub fn index(self) -> usize {
        let found = JOINTS.iter().position(|(joint, _)| *joint == self);
        found.expect("JOINTS lists every joint")
    }

    pub fn parent(self) -> Option<Joint> {
        match self {
            Hips => None,
            Spine | Thigh(_) => Some(Hips),
            Chest => Some(Spine),
            Head | UpperArm(_) => Some(Chest),
            Forearm(side) => Some(UpperArm(side)),
            Hand(side) => Some(Forearm(side)),
            Shin(side) => Some(Thigh(side)),
            Foot(side) => Some(Shin(side)),
        }
    }

    /// The same joint on the right side.
    pub fn on_right(self) -> Joint {
        match self {
            Hips | Spine | Chest | Head => self,
            UpperArm(_) => UpperArm(Right),
            Forearm(_) => Forearm(Right),
            Hand(_) => Hand(Right),
            Thigh(_) => Thigh(Right),
            Shin(_) => Shin(Right),
            Foot(_) => Foot(Right),
        }
    }

    /// Where the joint sits in its parent. Limbs run down their joint's Y axis.
    pub fn offset(self) -> DVec3 {
        let (x, y) = match self {
            Hips => (0.0, ANKLE_HEIGHT + SHIN_LENGTH + THIGH_LENGTH + HIPS_TO_THIGH),
            Spine => (0.0, 0.11),
            Chest => (0.0, 0.14),
            Head => (0.0, 0.2),
            UpperArm(side) => (0.195 * side.sign(), 0.1),
            Forearm(_) => (0.0, -UPPER_ARM_LENGTH),
            Hand(_) => (0.0, -FOREARM_LENGTH),
            Thigh(side) => (0.095 * side.sign(), -HIPS_TO_THIGH),
            Shin(_) => (0.0, -THIGH_LENGTH),
            Foot(_) => (0.0, -SHIN_LENGTH),
        };
        DVec3::new(x, y, 0.0)
    }

    pub fn rest_rotation(self) -> DQuat {
        match self {
            UpperArm(side) => turn(DVec3::Z, 22.0 * side.sign()),
            _ => DQuat::IDENTITY,
        }
    }

    /// From the joint's space to the model's, at rest.
    pub fn rest_frame(self) -> DAffine3 {
        let local = DAffine3::from_rotation_translation(self.rest_rotation(), self.offset());
        self.parent().map_or(local, |parent| parent.rest_frame() * local)
    }
}

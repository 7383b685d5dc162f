//! The joints that every humanoid may have, under the names that VRM gives them.

use std::collections::BTreeMap;
use std::fmt;

use crate::library::names::letters;

/// The node of each role that a rig has.
pub type Roles = BTreeMap<Role, usize>;

pub const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Little"];
pub const FINGER_JOINTS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub fn other(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Shoulder,
    UpperArm,
    LowerArm,
    Hand,
    /// One of [`FINGERS`], and its joint, counted from the hand.
    Finger(usize, usize),
    UpperLeg,
    LowerLeg,
    Foot,
    Toes,
}

impl Part {
    pub const ARM: [Self; 3] = [Self::UpperArm, Self::LowerArm, Self::Hand];
    pub const LEG: [Self; 3] = [Self::UpperLeg, Self::LowerLeg, Self::Foot];
}

/// Roles are ordered so that each comes after the one that carries it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Hips,
    Spine(usize),
    Neck(usize),
    Head,
    Limb(Side, Part),
}

impl Role {
    /// Case and punctuation do not count.
    pub fn named(name: &str) -> Option<Self> {
        let fingers = (0..FINGERS.len()).flat_map(|finger| (0..FINGER_JOINTS).map(move |at| Part::Finger(finger, at)));
        let parts = [Part::Shoulder, Part::Toes].into_iter().chain(Part::ARM).chain(Part::LEG).chain(fingers);
        let limbs = parts.flat_map(|part| Side::BOTH.map(|side| Self::Limb(side, part)));
        let trunk = [Self::Hips, Self::Spine(0), Self::Spine(1), Self::Spine(2), Self::Neck(0), Self::Head];
        let wanted = letters(name);
        trunk.into_iter().chain(limbs).find(|role| letters(&role.to_string()) == wanted)
    }

    /// The role that carries this one in a body, whatever the hierarchy of the file's nodes is.
    pub fn carrier(self, roles: &Roles) -> Option<Self> {
        let last_before = |role: Self| roles.range(..role).next_back().map(|(&found, _)| found);
        let Self::Limb(side, part) = self else { return last_before(self) };
        let above = match part {
            Part::Shoulder => return last_before(Self::Neck(0)),
            Part::UpperLeg => return Some(Self::Hips),
            Part::UpperArm => Part::Shoulder,
            Part::LowerArm => Part::UpperArm,
            Part::Hand => Part::LowerArm,
            Part::Finger(_, 0) => Part::Hand,
            Part::Finger(finger, joint) => Part::Finger(finger, joint - 1),
            Part::LowerLeg => Part::UpperLeg,
            Part::Foot => Part::LowerLeg,
            Part::Toes => Part::Foot,
        };
        let above = Self::Limb(side, above);
        if roles.contains_key(&above) { Some(above) } else { above.carrier(roles) }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = |side: Side| if side == Side::Left { "left" } else { "right" };
        match *self {
            Self::Hips => f.write_str("hips"),
            Self::Spine(joint @ 0..3) => f.write_str(["spine", "chest", "upperChest"][joint]),
            Self::Spine(joint) => write!(f, "upperChest{}", joint - 1),
            Self::Neck(0) => f.write_str("neck"),
            Self::Neck(joint) => write!(f, "neck{}", joint + 1),
            Self::Head => f.write_str("head"),
            Self::Limb(of, Part::Finger(0, joint)) => {
                write!(f, "{}Thumb{}", side(of), ["Metacarpal", "Proximal", "Distal"][joint])
            }
            Self::Limb(of, Part::Finger(finger, joint)) => {
                write!(f, "{}{}{}", side(of), FINGERS[finger], ["Proximal", "Intermediate", "Distal"][joint])
            }
            Self::Limb(of, part) => write!(f, "{}{part:?}", side(of)),
        }
    }
}

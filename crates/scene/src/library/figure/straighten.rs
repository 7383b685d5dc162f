//! Works out the turn of each joint that takes a humanoid from its reference pose to an exact T-pose.
//!
//! Limbs and fingers are laid along the axes. The trunk, the head and the thumbs of a neutral pose stay as they are, and so
//! do feet that stand, because their slopes belong to the character's build.

use glam::{DQuat, DVec3};

use super::stance::{Stance, has_square_axes};
use crate::library::humanoid::{Anatomy, FINGERS, Part, Role, Side};
use crate::library::maths::{angle_about, degrees_between, nearest_quarter_turn, rotation_of, swing};
use crate::library::reference::Reference;
use crate::library::rig::Rig;

/// A limb that is bent by fewer degrees than this does not show which way its hinge lies.
const CLEAR_BEND: f64 = 20.0;

struct Straightener<'a> {
    anatomy: &'a Anatomy,
    reference: &'a Reference,
    stance: Stance,
    /// For each side, where the arm and the leg end.
    ends: [[DVec3; 2]; 2],
}

pub(super) fn straightening(
    rig: &Rig,
    anatomy: &Anatomy,
    reference: &Reference,
    ends: [[DVec3; 2]; 2],
    stance: Stance,
) -> Vec<DQuat> {
    let straightener = Straightener { anatomy, reference, stance, ends };
    let mut own: Vec<Option<DQuat>> = vec![None; rig.scene.nodes.len()];
    for (&role, &node) in &anatomy.roles {
        let carried = role.carrier(&anatomy.roles).and_then(|carrier| own[anatomy.roles[&carrier]]).unwrap_or_default();
        own[node] = Some(straightener.turn(role, node, carried));
    }
    let mut all = vec![DQuat::IDENTITY; own.len()];
    for &node in rig.scene.parents_first() {
        all[node] = own[node].or(rig.scene.nodes[node].parent.map(|parent| all[parent])).unwrap_or_default();
    }
    all
}

impl Straightener<'_> {
    /// `carried` is the turn of the joint that carries this one.
    fn turn(&self, role: Role, node: usize, carried: DQuat) -> DQuat {
        let Role::Limb(side, part) = role else { return self.level(node, carried) };
        let outwards = if side == Side::Left { DVec3::X } else { DVec3::NEG_X };
        let from = self.reference.place(node);
        let joint = |part| self.anatomy.joint(side, part).map(|node| self.reference.place(node));
        let aimed = |to: DVec3, axis: DVec3| swing(carried * (to - from), axis) * carried;
        let [wrist, ankle] = self.ends[side as usize];
        let upper = |middle: Option<DVec3>, end: DVec3, axis: DVec3, bend: DVec3| match middle {
            Some(middle) => self.hinged(aimed(middle, axis), end - middle, axis, bend),
            None => aimed(end, axis),
        };
        match part {
            Part::UpperArm => upper(joint(Part::LowerArm), wrist, outwards, DVec3::Z),
            Part::UpperLeg => upper(joint(Part::LowerLeg), ankle, DVec3::NEG_Y, DVec3::NEG_Z),
            Part::LowerArm => aimed(wrist, outwards),
            Part::LowerLeg => aimed(ankle, DVec3::NEG_Y),
            Part::Hand => self.palm_down(side, from, outwards, carried),
            Part::Finger(0, _) | Part::Shoulder | Part::Toes => carried,
            Part::Finger(finger, at) => {
                joint(Part::Finger(finger, at + 1)).map_or(carried, |next| aimed(next, outwards))
            }
            Part::Foot if self.stance.is_standing => DQuat::IDENTITY,
            Part::Foot => carried,
        }
    }

    /// Takes the pose out of a joint of the trunk, where its own axes show how it would stand.
    fn level(&self, node: usize, carried: DQuat) -> DQuat {
        let rotation = |node: usize| rotation_of(&self.reference.body.world[node]);
        if self.stance.is_neutral || !has_square_axes(rotation(self.anatomy.roles[&Role::Hips]), DVec3::X) {
            return carried;
        }
        nearest_quarter_turn(carried * rotation(node)) * rotation(node).inverse()
    }

    /// Rolls a limb about its axis until its lower bone bends the way that knees or elbows do.
    fn hinged(&self, aimed: DQuat, lower: DVec3, axis: DVec3, bend: DVec3) -> DQuat {
        let roll = angle_about(axis, aimed * lower, bend);
        // A character that is built with its knees backwards keeps them so.
        let is_believed = !self.stance.is_neutral || roll.abs() < 50f64.to_radians();
        let is_bent = degrees_between(aimed * lower, axis) > CLEAR_BEND;
        if is_bent && is_believed { DQuat::from_axis_angle(axis, roll) * aimed } else { aimed }
    }

    /// Knuckles show how a hand is held. A small turn is more likely to be the hand's shape than its pose.
    fn palm_down(&self, side: Side, wrist: DVec3, outwards: DVec3, carried: DQuat) -> DQuat {
        let knuckles = (1..FINGERS.len()).filter_map(|finger| self.anatomy.joint(side, Part::Finger(finger, 0)));
        let knuckles: Vec<DVec3> = knuckles.map(|node| self.reference.place(node) - wrist).collect();
        let [first, .., last] = knuckles[..] else { return carried };
        let aimed = swing(carried * knuckles.iter().sum::<DVec3>(), outwards) * carried;
        let level = DQuat::from_axis_angle(outwards, angle_about(outwards, aimed * (first - last), DVec3::Z)) * aimed;
        if self.stance.is_neutral && level.angle_between(carried) < 30f64.to_radians() { carried } else { level }
    }
}

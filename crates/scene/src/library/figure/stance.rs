//! How a humanoid stands in one pose: which way it faces, and whether the pose is one to measure motion from.

use glam::{DMat3, DQuat, DVec3};

use crate::library::body::Body;
use crate::library::humanoid::{Anatomy, Part, Role, Side};
use crate::library::maths::{degrees_between, nearest_axis, rotation_of};

/// The joints of a pair mirror each other within this share of the body's length.
const MIRRORED: f64 = 0.04;

#[derive(Debug, Clone, Copy)]
pub(super) struct Stance {
    /// Takes +X to the body's left, +Y to its up and +Z to its front.
    pub frame: DQuat,
    /// It stands upright with both sides alike, as in a T-pose or an A-pose.
    pub is_neutral: bool,
    /// It stands upright on both feet, whatever its arms do.
    pub is_standing: bool,
    pub is_on_four_legs: bool,
    /// Its legs lie along its trunk.
    pub is_folded: bool,
}

/// The places of the left and right joints of a part.
pub(super) fn pair(anatomy: &Anatomy, part: Part, place: impl Fn(usize) -> DVec3) -> Option<[DVec3; 2]> {
    Some([anatomy.joint(Side::Left, part)?, anatomy.joint(Side::Right, part)?].map(place))
}

/// From between the legs to between the arms.
pub(super) fn trunk(anatomy: &Anatomy, place: impl Fn(usize) -> DVec3) -> DVec3 {
    let middle = |part| pair(anatomy, part, &place).map_or(DVec3::ZERO, |[left, right]| left.midpoint(right));
    middle(Part::UpperArm) - middle(Part::UpperLeg)
}

/// From the right leg to the left.
pub(super) fn across(anatomy: &Anatomy, place: impl Fn(usize) -> DVec3) -> DVec3 {
    let span = |part| pair(anatomy, part, &place).and_then(|[left, right]| (left - right).try_normalize());
    // Some motion capture starts both legs at one point.
    span(Part::UpperLeg).or(span(Part::UpperArm)).unwrap_or(DVec3::X)
}

/// The frame with this up, whose left is as near as can be to `left`.
pub(super) fn frame(left: DVec3, up: DVec3) -> DQuat {
    let up = up.normalize_or(DVec3::Y);
    let left = left.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(left, up, left.cross(up)))
}

impl Stance {
    pub fn of(anatomy: &Anatomy, body: &Body) -> Self {
        let place = |node| body.place(node);
        let (left, trunk) = (across(anatomy, place), trunk(anatomy, place));
        let reach = |[upper, lower, end]: [Part; 3]| {
            let middle = |part| pair(anatomy, part, place).map(|[left, right]| left.midpoint(right));
            Some(middle(end).or(middle(lower))? - middle(upper)?)
        };
        let (legs, arms) = (reach(Part::LEG), reach(Part::ARM));
        let standing = trunk - legs.unwrap_or_default();

        let centre = pair(anatomy, Part::UpperLeg, place).map_or(DVec3::ZERO, |[left, right]| left.midpoint(right));
        let mirrors = |[own, other]: [DVec3; 2]| {
            (own - centre).reflect(left).distance(other - centre) < MIRRORED * standing.length()
        };
        let are_mirrored = |parts: &[Part]| parts.iter().filter_map(|&part| pair(anatomy, part, place)).all(mirrors);
        let has_mirrored_legs = are_mirrored(&[Part::LowerLeg, Part::Foot, Part::Toes]);
        let is_mirrored = has_mirrored_legs && are_mirrored(&[Part::LowerArm, Part::Hand]);
        let stoop = legs.map_or(0.0, |legs| degrees_between(trunk, -legs));
        let up = nearest_axis(standing);
        let is_standing =
            has_mirrored_legs && stoop < 35.0 && degrees_between(up, standing) < 25.0 && left.dot(up).abs() < 0.1;
        let has_front_legs = legs.zip(arms).is_some_and(|(legs, arms)| degrees_between(legs, arms) < 40.0);

        let hips = rotation_of(&body.world[anatomy.roles[&Role::Hips]]);
        let pelvis_up = if has_square_axes(hips, left) { hips * nearest_axis(hips.inverse() * trunk) } else { trunk };
        Self {
            frame: frame(left, if is_standing { up } else { pelvis_up.reject_from_normalized(left) }),
            is_neutral: is_standing && is_mirrored,
            is_standing,
            is_on_four_legs: is_mirrored && stoop > 55.0 && has_front_legs,
            is_folded: stoop > 150.0,
        }
    }
}

/// Whether one of a joint's own axes runs across the body. Its other two then point up and forwards, or nearly.
pub(super) fn has_square_axes(joint: DQuat, left: DVec3) -> bool {
    let own = joint.inverse() * left;
    degrees_between(own, nearest_axis(own)) < 5.0
}

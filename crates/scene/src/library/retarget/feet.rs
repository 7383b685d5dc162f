//! Sets the feet down: each sole as high above the floor as the library's, and still while that one is planted.

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use super::contact::{self, Contacts, lowest, sole_points, uprightness};
use super::hold;
use super::plan::{Leg, Plan, Travel};
use super::take::{Footprint, Take};
use crate::library::maths::swing;
use crate::library::reference::Placed;

/// A knee snaps as it straightens, so the hips come down before a leg is longer than this share.
const LONGEST_REACH: f64 = 0.99;
/// A folded leg keeps its ankle this share of its shorter bone further from the hip than it could.
const TIGHTEST_FOLD: f64 = 0.1;
/// The most that the hips are raised or lowered for a foot, as a share of the leg's length.
const FURTHEST_LIFT: f64 = 0.3;
/// A leg without a knee puts its foot at most this share of its length to the side of its hip, while it stands.
/// Any steeper, and it would no longer count as upright.
const STEEPEST_STILT: f64 = 0.78;
const LEANING_ROUNDS: usize = 12;

pub fn set_down(plan: &Plan, contacts: &Contacts, take: &mut Take) {
    // A foot on a stiff leg tilts as it is moved, and then stands on another point.
    let passes = if plan.legs.iter().all(|leg| leg.limb.lower.is_some() && leg.limb.last.is_some()) { 1 } else { 3 };
    let mut turns = vec![DQuat::IDENTITY; plan.model.straightening.len()];
    let is_loop = take.is_loop(plan);
    for _ in 0..passes {
        let pushes: Vec<_> = contacts.steps(plan, take).iter().map(|steps| hold::pushes(steps, is_loop)).collect();
        for (at, moment) in take.moments.iter_mut().enumerate() {
            let goal = |(side, leg): (usize, &Leg)| {
                let rise = moment.footprints[side].height() - lowest(&sole_points(&leg.sole, &moment.pose));
                leg.limb.end.place(&moment.pose) + DVec3::new(pushes[side][at].x, rise, pushes[side][at].y)
            };
            let goals: Vec<DVec3> = plan.legs.iter().enumerate().map(goal).collect();
            let rooms = plan.legs.iter().zip(&goals).map(|(leg, &goal)| room(leg, &moment.pose, goal));
            let [up, down] = rooms.fold([0.0; 2], |[up, down]: [f64; 2], [rise, drop]| [up.max(rise), down.min(drop)]);
            shift(plan, &mut moment.pose, DVec3::Y * (up + down));
            lean_towards_feet(plan, &goals, &moment.footprints, &mut moment.pose);
            for (leg, goal) in plan.legs.iter().zip(goals) {
                reach(plan, leg, goal, &mut moment.pose, &mut turns);
            }
            stand_on_stiff_legs(plan, &moment.footprints, &mut moment.pose);
        }
    }
}

/// The least and the greatest distance from a hip at which its ankle may be put.
fn span(leg: &Leg, pose: &[Placed]) -> [f64; 2] {
    let (hip, ankle) = (pose[leg.limb.upper].position, leg.limb.end.place(pose));
    let knee = leg.limb.lower.map_or(ankle, |knee| pose[knee].position);
    let (thigh, shin, now) = (hip.distance(knee), knee.distance(ankle), hip.distance(ankle));
    [now.min((thigh - shin).abs() + TIGHTEST_FOLD * thigh.min(shin)), now.max(LONGEST_REACH * (thigh + shin))]
}

/// How far the hips must rise for a leg not to fold flat, and how far they must sink, as a negative rise, for it to reach.
fn room(leg: &Leg, pose: &[Placed], goal: DVec3) -> [f64; 2] {
    let (to_goal, [shortest, longest]) = (goal - pose[leg.limb.upper].position, span(leg, pose));
    let rise = |reach: f64| to_goal.y + (reach * reach - to_goal.xz().length_squared()).max(0.0).sqrt();
    let most = FURTHEST_LIFT * longest;
    let weight = if leg.limb.lower.is_some() { uprightness(leg, pose) } else { 0.0 };
    let least = if to_goal.xz().length() < shortest { rise(shortest).clamp(0.0, most) } else { 0.0 };
    [least * weight, rise(longest).clamp(-most, 0.0) * weight]
}

/// Moves the hips until the feet that are on the floor can be reached, where rising or sinking was not enough.
fn lean_towards_feet(plan: &Plan, goals: &[DVec3], footprints: &[Footprint], pose: &mut [Placed]) {
    let mut moved = DVec3::ZERO;
    for _ in 0..LEANING_ROUNDS {
        let pull = |((leg, goal), footprint): ((&Leg, &DVec3), &Footprint)| {
            let [shortest, longest] = span(leg, pose);
            let to_goal = *goal - pose[leg.limb.upper].position - moved;
            let missing = match leg.limb.lower {
                Some(_) => to_goal - to_goal.normalize_or_zero() * to_goal.length().clamp(shortest, longest),
                None => to_goal.with_y(0.0) - to_goal.with_y(0.0).clamp_length_max(STEEPEST_STILT * longest),
            };
            missing * uprightness(leg, pose) * contact::nearness_to_floor(footprint, longest)
        };
        let pulls: DVec3 = plan.legs.iter().zip(goals).zip(footprints).map(pull).sum();
        moved += pulls * 2.0 / (plan.legs.len() as f64 + 1.0);
    }
    shift(plan, pose, moved);
}

fn shift(plan: &Plan, pose: &mut [Placed], by: DVec3) {
    for drive in plan.drives.iter().filter(|drive| !matches!(drive.travel, Travel::OverTheFloor(_))) {
        pose[drive.node].position += by;
    }
}

/// Legs without knees cannot bend to the floor, so the body rises and falls over them, as on stilts.
fn stand_on_stiff_legs(plan: &Plan, footprints: &[Footprint], pose: &mut [Placed]) {
    let stiff = plan.legs.iter().zip(footprints).filter(|(leg, _)| leg.limb.lower.is_none());
    let Some(wanted) = stiff.clone().map(|(_, foot)| foot.height()).reduce(f64::min) else { return };
    let found = stiff.clone().map(|(leg, _)| lowest(&sole_points(&leg.sole, pose))).fold(f64::INFINITY, f64::min);
    let weight = stiff.map(|(leg, _)| uprightness(leg, pose)).fold(0.0, f64::max);
    shift(plan, pose, DVec3::Y * ((wanted - found) * weight).max(wanted.min(0.0) - found));
}

/// Turns a leg's bones so that its ankle is at `goal`, or as near as it reaches. The foot keeps its attitude.
fn reach(plan: &Plan, leg: &Leg, goal: DVec3, pose: &mut [Placed], turns: &mut [DQuat]) {
    let (hip, ankle) = (pose[leg.limb.upper].position, leg.limb.end.place(pose));
    let (upper, lower) = match leg.limb.lower {
        Some(knee) => bend([hip, pose[knee].position, ankle], pose[leg.limb.upper].attitude * DVec3::X, goal),
        None => {
            let (from, length) = (ankle - hip, hip.distance(ankle));
            let over = from.xz().lerp((goal - hip).xz(), uprightness(leg, pose)).clamp_length_max(length);
            let height = (length * length - over.length_squared()).max(0.0).sqrt().copysign(from.y);
            (swing(from, DVec3::new(over.x, height, over.y)), DQuat::IDENTITY)
        }
    };
    let mut moved: Vec<(usize, DVec3)> = Vec::new();
    for drive in &plan.drives {
        let carrier = moved.iter().find(|(node, _)| Some(*node) == drive.carrier).copied();
        if carrier.is_none() && drive.node != leg.limb.upper {
            continue;
        }
        let before = pose[drive.node].position;
        turns[drive.node] = match Some(drive.node) {
            node if node == Some(leg.limb.upper) => upper,
            node if node == leg.limb.lower => lower,
            node if node == leg.limb.last => DQuat::IDENTITY,
            _ => carrier.map_or(DQuat::IDENTITY, |(node, _)| turns[node]),
        };
        if let Some((node, its_before)) = carrier {
            pose[drive.node].position = pose[node].position + turns[node] * (before - its_before);
        }
        pose[drive.node].attitude = turns[drive.node] * pose[drive.node].attitude;
        moved.push((drive.node, before));
    }
}

/// The turns of the upper and the lower bone. `hinge` is the knee's axis, for a leg that is too straight to show it.
fn bend([hip, knee, ankle]: [DVec3; 3], hinge: DVec3, goal: DVec3) -> (DQuat, DQuat) {
    let (thigh, shin) = (knee - hip, ankle - knee);
    let (a, b) = (thigh.length(), shin.length());
    let Some(along) = (ankle - hip).try_normalize().filter(|_| a * b > 0.0) else { return Default::default() };
    let bulge = thigh.reject_from_normalized(along) + along.cross(hinge) * 0.05 * a;
    let bulge = bulge.normalize_or(along.any_orthonormal_vector());
    let distance = hip.distance(goal).clamp((a - b).abs() + 1e-3 * a.min(b), a + b);
    // A goal that is out of reach keeps its height before its place, since a foot in the floor shows the most.
    let height = (goal.y - hip.y).clamp(-distance, distance);
    let over = (goal - hip).xz().normalize_or(DVec2::Y) * (distance * distance - height * height).sqrt();
    let foot_of_knee = (distance * distance + a * a - b * b) / (2.0 * distance);
    let bent = along * foot_of_knee + bulge * (a * a - foot_of_knee * foot_of_knee).max(0.0).sqrt();
    let aimed = swing(along, DVec3::new(over.x, height, over.y));
    (aimed * swing(thigh, bent), aimed * swing(shin, along * distance - bent))
}

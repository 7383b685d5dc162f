//! Finds when a foot is planted, and how far it would then slide.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::hold::Step;
use super::plan::{Leg, Plan};
use super::take::{Footprint, Moment, Take};
use crate::library::figure::Sole;
use crate::library::maths::angle_about;
use crate::library::reference::Placed;

/// A sole within this share of its leg's length from the floor is on it.
const ON_THE_FLOOR: f64 = 0.04;
/// A foot that turns faster than this, in radians a second, is pivoting. Holding it would cross the legs.
const PIVOTING: f64 = 1.0;
/// A planted foot moves over the floor by less than this many lengths of its leg a second, plus this share of the floor's own speed.
const CREEPING: f64 = 0.25;

pub fn sole_points(sole: &Sole, pose: &[Placed]) -> [DVec3; 3] {
    sole.points.map(|point| point.place(pose))
}

pub fn lowest(points: &[DVec3; 3]) -> f64 {
    points[0].y.min(points[1].y).min(points[2].y)
}

/// 1 for a leg that points down, fading to 0 as it comes level.
pub fn uprightness(leg: &Leg, pose: &[Placed]) -> f64 {
    let down = -(leg.limb.end.place(pose) - pose[leg.limb.upper].position).normalize_or_zero().y;
    ((down - 0.2) / 0.4).clamp(0.0, 1.0)
}

/// 1 for a foot that is on the floor, fading to 0 as it lifts.
pub fn nearness_to_floor(footprint: &Footprint, leg_length: f64) -> f64 {
    (1.5 - 0.5 * footprint.height() / (ON_THE_FLOOR * leg_length)).clamp(0.0, 1.0)
}

/// For each leg and each step of a take, how far the library's foot moves, if it is planted.
pub struct Contacts(Vec<Vec<Option<DVec2>>>);

impl Contacts {
    pub fn new(plan: &Plan, take: &Take) -> Self {
        let floor = floor_velocity(plan, take);
        let of_leg = |(side, leg): (usize, &Leg)| {
            let creep = CREEPING * leg.limb.length(&plan.model);
            let is_planted = |velocity: &DVec2| {
                velocity.length() < creep || velocity.distance(floor) < creep + CREEPING * floor.length()
            };
            let step = |pair: &[Moment]| {
                // A leg that lies along the floor, or kneels, does not stand on its foot.
                let stands = pair.iter().all(|moment| uprightness(leg, &moment.pose) == 1.0);
                let velocity =
                    velocity_on_the_floor(plan, pair, side).filter(|velocity| stands && is_planted(velocity))?;
                Some(velocity * seconds(pair))
            };
            take.moments.windows(2).map(step).collect()
        };
        Self(plan.legs.iter().enumerate().map(of_leg).collect())
    }

    /// For each leg, how much further than the library's its foot now moves in each step.
    pub fn steps(&self, plan: &Plan, take: &Take) -> Vec<Vec<Step>> {
        let of_leg = |(leg, travels): (&Leg, &Vec<Option<DVec2>>)| {
            let step = |(pair, theirs): (&[Moment], &Option<DVec2>)| Step {
                seconds: seconds(pair),
                slide: theirs.map(|theirs| travel([0, 1].map(|end| sole_points(&leg.sole, &pair[end].pose))) - theirs),
            };
            take.moments.windows(2).zip(travels).map(step).collect()
        };
        plan.legs.iter().zip(&self.0).map(of_leg).collect()
    }
}

fn seconds(pair: &[Moment]) -> f64 {
    f64::from(pair[1].time - pair[0].time)
}

/// How far the point on which a foot stands moves between two poses.
fn travel([before, after]: [[DVec3; 3]; 2]) -> DVec2 {
    let height = |point: usize| before[point].y + after[point].y;
    let standing = (0..3).min_by(|&a, &b| height(a).total_cmp(&height(b))).unwrap_or(0);
    (after[standing] - before[standing]).xz()
}

/// The velocity of one of the library's feet between two moments, if it is on the floor and does not pivot.
fn velocity_on_the_floor(plan: &Plan, pair: &[Moment], side: usize) -> Option<DVec2> {
    let seconds = seconds(pair);
    let [before, after]: [Footprint; 2] = [0, 1].map(|end| pair[end].footprints[side]);
    let is_low = before.height().max(after.height()) < ON_THE_FLOOR * plan.legs[side].limb.length(&plan.model);
    let is_steady = angle_about(DVec3::Y, before.left, after.left).abs() < PIVOTING * seconds;
    (is_low && is_steady).then(|| travel([before.points, after.points]) / seconds)
}

/// Under a walk on the spot, the floor is a treadmill. It moves as the lowest foot mostly does.
fn floor_velocity(plan: &Plan, take: &Take) -> DVec2 {
    let of_lowest_foot = |pair: &[Moment]| {
        let height = |side: usize| pair[0].footprints[side].height() + pair[1].footprints[side].height();
        velocity_on_the_floor(plan, pair, (0..plan.legs.len()).min_by(|&a, &b| height(a).total_cmp(&height(b)))?)
    };
    let mut velocities: Vec<DVec2> = take.moments.windows(2).filter_map(of_lowest_foot).collect();
    DVec2::from([0, 1].map(|axis| {
        velocities.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        velocities.get(velocities.len() / 2).map_or(0.0, |middle| middle[axis])
    }))
}

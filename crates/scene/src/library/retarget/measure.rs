//! Measures how well a retargeted clip follows its source.

use glam::DVec2;

use super::contact::{Contacts, lowest, sole_points, uprightness};
use super::hold::Step;
use super::plan::Plan;
use super::take::{Moment, Take};
use crate::library::maths::degrees_between;

/// The widest angle between one of the model's bones and the library's.
pub fn limb_degrees(plan: &Plan, take: &Take) -> f64 {
    let of_moment = |moment: &Moment| {
        let own = plan.bones.iter().map(|bone| bone.own[1].place(&moment.pose) - bone.own[0].place(&moment.pose));
        own.zip(&moment.directions).map(|(own, &theirs)| degrees_between(own, theirs)).fold(0.0, f64::max)
    };
    take.moments.iter().map(of_moment).fold(0.0, f64::max)
}

/// The most that a sole is higher or lower than the library's, in metres.
///
/// A leg without a knee cannot lift its foot on its own, so of such legs only the lowest foot counts, while they stand.
pub fn foot_height(plan: &Plan, take: &Take) -> f64 {
    let of_moment = |Moment { pose, footprints, .. }: &Moment| {
        let heights = plan
            .legs
            .iter()
            .zip(footprints)
            .map(|(leg, theirs)| [lowest(&sole_points(&leg.sole, pose)), theirs.height()]);
        if plan.legs.iter().all(|leg| leg.limb.lower.is_some()) {
            return heights.map(|[own, theirs]| (own - theirs).abs()).fold(0.0, f64::max);
        }
        let [own, theirs] = heights.fold([f64::INFINITY; 2], |low, foot| [low[0].min(foot[0]), low[1].min(foot[1])]);
        if plan.legs.iter().any(|leg| uprightness(leg, pose) == 1.0) { (own - theirs).abs() } else { 0.0 }
    };
    take.moments.iter().map(of_moment).fold(0.0, f64::max)
}

/// The farthest that a planted foot drifts from where the library's goes, in metres.
pub fn foot_slide(plan: &Plan, contacts: &Contacts, take: &Take) -> f64 {
    let of_leg = |steps: Vec<Step>| {
        let drifts = steps.into_iter().scan(DVec2::ZERO, |drift, step| {
            *drift = step.slide.map_or(DVec2::ZERO, |slide| *drift + slide);
            Some(drift.length())
        });
        drifts.fold(0.0, f64::max)
    };
    contacts.steps(plan, take).into_iter().map(of_leg).fold(0.0, f64::max)
}

//! Finds the islands that move as one, such as the outside of a piece and its cut faces.

use glam::DVec3;

use super::body::Bodies;
use super::cloud::Cloud;
use crate::Ragged;

/// More joints than any package holds, so there is no point in going on.
const MOST_LEADERS: usize = 1 << 16;

/// Gives the points of each set of bodies that one of them carries to within `tolerance` of their own places.
pub(super) fn alike(cloud: &Cloud, bodies: &Bodies, tolerance: f64) -> Ragged<u32> {
    let Bodies { shapes, placements, .. } = bodies;
    // The largest go first, since their turns are known best.
    let mut order: Vec<usize> = (0..shapes.len()).collect();
    order.sort_by(|&a, &b| shapes[b].radius.total_cmp(&shapes[a].radius));
    let (mut leaders, mut leader_of) = (Vec::<usize>::new(), vec![0; cloud.rest.len()]);
    // The moment that last told two bodies apart will most likely tell the next two apart as well.
    let mut telling = placements.len() - 1;
    for body in order {
        let witnesses = shapes[body].witnesses.map(|point| cloud.rest[point as usize].as_dvec3());
        let own = |moment: usize, witness: DVec3| shapes[body].carry(placements[moment][body], witness);
        let strays = |leader: usize, moment: usize, witness: DVec3, own: DVec3| {
            shapes[leader].carry(placements[moment][leader], witness).distance_squared(own) > tolerance * tolerance
        };
        let mut expected = own(telling, witnesses[0]);
        let follows = |&leader: &usize| {
            if strays(leader, telling, witnesses[0], expected) {
                return false;
            }
            let differs = |&moment: &usize| witnesses.iter().any(|&it| strays(leader, moment, it, own(moment, it)));
            let Some(moment) = (0..placements.len()).rev().find(differs) else { return true };
            (telling, expected) = (moment, own(moment, witnesses[0]));
            false
        };
        let candidates = if leaders.len() < MOST_LEADERS { &leaders[..] } else { &[] };
        let leader = candidates.iter().copied().find(follows).unwrap_or(body);
        leaders.extend((leader == body).then_some(body));
        bodies.points[body].iter().for_each(|&point| leader_of[point as usize] = leader as u32);
    }
    super::grouped(leader_of.into_iter())
}

//! Finds a humanoid's limbs and head where names fail: two chains reach the floor, and two reach out from above them.

use glam::DVec3;

use super::role::{Part, Role, Roles, Side};
use crate::library::body::Body;
use crate::library::rig::Rig;

/// Legs meet above this share of the skeleton's height, and controls that lie on the floor do not.
const LOWEST_HIPS: f64 = 0.2;
/// The two limbs of a pair differ in length by less than this share.
const LOPSIDED: f64 = 0.15;
/// Looking at every pair of ends is slow in a file that is not one character.
const MOST_JOINTS: usize = 2048;

struct Shape<'a> {
    rig: &'a Rig<'a>,
    body: &'a Body,
}

/// The skeleton must stand upright. Its sides are guessed here, and put right once its feet show which way it faces.
pub(super) fn roles(rig: &Rig, body: &Body) -> Option<Roles> {
    let shape = Shape { rig, body };
    let has_any_flesh = body.has_flesh.contains(&true);
    let is_wanted = |&node: &usize| rig.may_be_joint(node) && (body.has_flesh[node] || !has_any_flesh);
    let mut joints: Vec<usize> = (0..rig.scene.nodes.len()).filter(is_wanted).collect();
    if joints.len() > MOST_JOINTS {
        return None;
    }
    joints.sort_by(|&a, &b| body.place(a).y.total_cmp(&body.place(b).y));
    let (floor, top) = (body.place(*joints.first()?).y, body.place(*joints.last()?).y);
    let is_high = |node: usize| body.place(node).y > floor + LOWEST_HIPS * (top - floor);

    let low = joints.iter().copied().take_while(|&node| !is_high(node)).take(32);
    let pairs = low.clone().flat_map(|first| low.clone().map(move |second| [first, second]));
    let is_a_pair_of_legs = |legs: &[Vec<usize>; 2]| legs.iter().all(|leg| is_high(leg[0]));
    let mut legs = pairs.filter_map(|ends| shape.limbs_to(ends)).find(is_a_pair_of_legs)?;

    let across = |legs: &[Vec<usize>; 2]| body.place(legs[0][0]) - body.place(legs[1][0]);
    if across(&legs).dot(DVec3::new(1.0, 0.0, -0.5)) < 0.0 {
        legs.reverse();
    }
    let left = across(&legs);
    let hips = rig.common_ancestor([legs[0][0], legs[1][0]])?;
    let is_outside =
        |node: usize, limbs: &[Vec<usize>; 2]| limbs.iter().all(|limb| node != limb[0] && !rig.is_under(node, limb[0]));
    let root = rig.ancestors(hips).next().unwrap_or(hips);
    joints.retain(|&node| is_outside(node, &legs) && rig.is_under(node, root) && rig.ancestors(node).nth(2).is_some());
    if joints.iter().any(|&node| rig.is_under(node, hips)) {
        joints.retain(|&node| rig.is_under(node, hips));
    }
    let farthest =
        |way: DVec3| joints.iter().copied().max_by(|&a, &b| (body.place(a) - body.place(b)).dot(way).total_cmp(&0.0));
    let arms = shape.limbs_to([farthest(left)?, farthest(-left)?].map(|end| shape.deepest_under(end, &joints)))?;

    let mut roles = Roles::new();
    for (side, (leg, arm)) in Side::BOTH.into_iter().zip(legs.iter().zip(&arms)) {
        let [leg_joints, arm_joints] = [leg, arm].map(|chain| shape.long_bones(chain));
        let limb = |(part, node): (Part, usize)| (Role::Limb(side, part), node);
        roles.extend(Part::LEG.into_iter().zip(leg_joints.map(|at| leg[at])).map(limb));
        roles.extend(Part::ARM.into_iter().zip(arm_joints.map(|at| arm[at])).map(limb));
        roles.extend(leg.get(leg_joints[2] + 1).map(|&toes| limb((Part::Toes, toes))));
        roles.extend(arm[..arm_joints[0]].last().map(|&shoulder| limb((Part::Shoulder, shoulder))));
    }
    let chest = rig.common_ancestor([arms[0][0], arms[1][0]])?;
    let crown = joints.iter().rev().find(|&&node| rig.is_under(node, chest) && is_outside(node, &arms));
    // The head is the second joint above the chest, or the only one. Hair and end markers come after it.
    roles.extend(
        crown.and_then(|&crown| rig.path(chest, crown).into_iter().take(2).next_back()).map(|head| (Role::Head, head)),
    );
    Some(roles)
}

impl Shape<'_> {
    /// The two chains from where two joints meet down to them, if they are alike and can bend.
    fn limbs_to(&self, ends: [usize; 2]) -> Option<[Vec<usize>; 2]> {
        let fork = self.rig.common_ancestor(ends)?;
        let chains = ends.map(|end| self.rig.path(fork, end));
        let [first, second] = [0, 1].map(|side| chains[side].windows(2).map(|bone| self.length(bone)).sum::<f64>());
        let can_bend = chains.iter().all(|chain| chain.len() >= 3);
        (can_bend && (first - second).abs() < LOPSIDED * first).then_some(chains)
    }

    /// An arm that hangs is widest at its elbow.
    fn deepest_under(&self, top: usize, joints: &[usize]) -> usize {
        let under = joints.iter().copied().filter(|&node| self.rig.is_under(node, top));
        under.max_by(|&a, &b| self.length(&[top, a]).total_cmp(&self.length(&[top, b]))).unwrap_or(top)
    }

    fn length(&self, chain: &[usize]) -> f64 {
        self.body.place(chain[0]).distance(self.body.place(chain[chain.len() - 1]))
    }

    /// The places in a chain of the three joints around its two longest bones. A bone may be halved by a twist joint.
    fn long_bones(&self, chain: &[usize]) -> [usize; 3] {
        let is_halved = |bone: &[usize]| {
            let half = self.length(bone) / 2.0;
            bone.windows(2).all(|piece| (self.length(piece) - half).abs() < 0.1 * half)
        };
        // Two bones in line could pass for one that is halved, but not beside another of about its length.
        let is_limb = |&[top, middle, end]: &[usize; 3]| {
            let bones = [&chain[top..=middle], &chain[middle..=end]];
            let [upper, lower] = bones.map(|bone| self.length(bone));
            let is_even = bones[0].len() == bones[1].len() || upper.max(lower) < 1.35 * upper.min(lower);
            is_even && bones.into_iter().all(|bone| bone.len() == 2 || is_halved(bone))
        };
        let from = |top: usize| [[1, 2], [1, 3], [2, 3], [2, 4]].map(|[middle, end]| [top, top + middle, top + end]);
        let limbs = (0..chain.len()).flat_map(from).filter(|limb| limb[2] < chain.len() && is_limb(limb));
        let score = |&[top, middle, end]: &[usize; 3]| {
            // A collar bone may be as long as half an upper arm, so of two halved limbs the outer one is the likelier.
            let favour = if end - top == 4 { 1.0 + 0.1 * top as f64 } else { 1.0 };
            favour * self.length(&chain[top..=middle]) * self.length(&chain[middle..=end])
        };
        limbs.max_by(|a, b| score(a).total_cmp(&score(b))).unwrap_or([0, 1, 2])
    }
}

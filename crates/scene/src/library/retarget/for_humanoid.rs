//! The plan for two humanoids, which may have other numbers of joints in the spine, the neck and the limbs.

use glam::DVec3;

use super::plan::{Aim, Drive, Leg, Plan, Travel, Turn};
use crate::library::figure::{Figure, Limb};
use crate::library::humanoid::{Part, Role, Roles, Side};
use crate::library::names::Pair;
use crate::library::reference::Point;
use crate::library::rig::Rig;

struct Planner<'a> {
    rig: &'a Rig<'a>,
    model: &'a Figure,
    library: &'a Figure,
    /// The library's joint that carries its legs. Some rigs turn that apart from the hips, which also carry the spine.
    their_pelvis: usize,
    drives: Vec<Drive>,
    is_driven: Vec<bool>,
}

/// `extras` pair the joints that no humanoid has, such as a tail or a weapon's slot.
pub fn plan(rigs: [&Rig; 2], model: &Figure, library: &Figure, extras: &[Pair]) -> Plan {
    let [rig, their_rig] = rigs;
    let by_bones = model.leg_length() / library.leg_length();
    // A tall foot adds to a stride as it rolls, which a leg on a small foot could not match.
    let to_the_floor = |figure: &Figure| figure.leg_length() + figure.ankle_height();
    let scale = DVec3::splat(by_bones.min(to_the_floor(model) / to_the_floor(library))).with_y(by_bones);
    let their_hips = library.anatomy.roles[&Role::Hips];
    let fork = their_rig.common_ancestor(library.legs.map(|leg| leg.upper));
    let their_pelvis = fork.filter(|&fork| their_rig.is_under(fork, their_hips)).unwrap_or(their_hips);
    let mut planner = Planner {
        rig,
        model,
        library,
        their_pelvis,
        drives: Vec::new(),
        is_driven: vec![false; rig.scene.nodes.len()],
    };
    for (&role, &node) in &model.anatomy.roles {
        let carrier = role.carrier(&model.anatomy.roles).map(|carrier| model.anatomy.roles[&carrier]);
        let drive = Drive::new(node, carrier, planner.turn(role));
        let travel = if role == Role::Hips { planner.hips(node, scale.y) } else { Travel::Carried };
        planner.add(Drive { travel, ..drive });
    }
    let limbs = model.arms.iter().chain(&model.legs).zip(library.arms.iter().chain(&library.legs));
    let bones: Vec<_> = limbs.flat_map(|(own, theirs)| bones(own, theirs)).collect();
    planner.aim(&bones);
    planner.add_extras(their_rig, extras);
    Side::BOTH.into_iter().for_each(|side| planner.add_twists(side));
    planner.add_strays();
    planner.add_root(their_rig);

    let leg = |side: usize| Leg { limb: model.legs[side], sole: model.soles[side], their_sole: library.soles[side] };
    let (model, library) = (model.reference.clone(), library.reference.clone());
    Plan { model, library, drives: planner.drives, legs: vec![leg(0), leg(1)], bones, scale }
}

/// A limb without an elbow or a knee stands for the whole of one that has one.
fn bones(own: &Limb, theirs: &Limb) -> Vec<Aim<[Point; 2]>> {
    let (own, theirs) = (own.points(), theirs.points());
    let whole = [theirs[0], theirs[theirs.len() - 1]];
    let bone = |at: usize| Aim {
        own: [own[at], own[at + 1]],
        theirs: if own.len() == theirs.len() { [theirs[at], theirs[at + 1]] } else { whole },
    };
    (0..own.len() - 1).map(bone).collect()
}

fn chain(roles: &Roles, is_wanted: fn(Role) -> bool) -> Vec<usize> {
    roles.iter().filter(|(role, _)| is_wanted(**role)).map(|(_, &node)| node).collect()
}

impl Planner<'_> {
    fn add(&mut self, drive: Drive) {
        if !std::mem::replace(&mut self.is_driven[drive.node], true) {
            self.drives.push(drive);
        }
    }

    fn turn(&self, role: Role) -> Turn {
        let (own, theirs) = (&self.model.anatomy.roles, &self.library.anatomy.roles);
        let is_spine: fn(Role) -> bool = |role| matches!(role, Role::Hips | Role::Spine(_));
        let is_neck: fn(Role) -> bool = |role| matches!(role, Role::Neck(_));
        let spine = chain(theirs, is_spine);
        let (chest, neck) = (spine[spine.len() - 1], chain(theirs, is_neck));
        let head = theirs.get(&Role::Head).or(neck.last()).copied().unwrap_or(chest);
        let place_in = |wanted| chain(own, wanted).iter().position(|&node| node == own[&role]).unwrap_or(0);
        let Role::Limb(side, part) = role else {
            return match role {
                Role::Spine(_) => along(&spine, place_in(is_spine), chain(own, is_spine).len() - 1),
                Role::Neck(_) if neck.is_empty() => {
                    along(&[chest, head], place_in(is_neck) + 1, chain(own, is_neck).len() + 1)
                }
                Role::Neck(_) => {
                    along(&[&[chest], &neck[..]].concat(), place_in(is_neck) + 1, chain(own, is_neck).len())
                }
                Role::Head => Turn::as_node(head),
                _ => Turn::as_node(self.their_pelvis),
            };
        };
        let above = theirs[&role.carrier(theirs).unwrap_or(Role::Hips)];
        let palm = self.library.anatomy.palms[side as usize];
        let is_one_piece = [Part::LowerLeg, Part::Foot].iter().all(|&part| !own.contains_key(&Role::Limb(side, part)));
        match (part, theirs.get(&role).copied()) {
            // A thigh rolls as its knee swings in and out, which would twist such a leg's foot on the floor.
            (Part::UpperLeg, Some(thigh)) if is_one_piece => {
                Turn::as_node(theirs.get(&Role::Limb(side, Part::Foot)).copied().unwrap_or(thigh))
            }
            (Part::Hand, Some(wrist)) => Turn::as_node(palm.unwrap_or(wrist)),
            (Part::Finger(_, 0), Some(node)) => Turn::Relative { node, above: palm.unwrap_or(above) },
            (Part::Finger(..) | Part::Toes, Some(node)) => Turn::Relative { node, above },
            (_, Some(node)) => Turn::as_node(node),
            (Part::LowerArm | Part::LowerLeg | Part::Foot, None) => Turn::as_node(above),
            (_, None) => Turn::Carried,
        }
    }

    /// The tops of the legs are the same place in every rig, which the joint called the hips is not.
    fn hips(&self, node: usize, scale: f64) -> Travel {
        let reference = &self.model.reference;
        let [left, right] = self.model.legs.map(|leg| reference.place(leg.upper));
        Travel::Hips {
            own: reference.point(node, left.midpoint(right)).offset,
            legs: self.library.legs.map(|leg| leg.upper),
            lift: self.model.ankle_height() - scale * self.library.ankle_height(),
        }
    }

    /// Stretchy and bendy rigs do not keep their bones where the joints' rotations alone would.
    fn aim(&mut self, bones: &[Aim<[Point; 2]>]) {
        let reference = &self.model.reference;
        for &Aim { own: [from, to], theirs } in bones {
            let own = if to.joint == from.joint {
                to.offset
            } else {
                reference.point(from.joint, reference.place(to.joint)).offset
            };
            self.drives
                .iter_mut()
                .filter(|drive| drive.node == from.joint)
                .for_each(|drive| drive.aim = Some(Aim { own, theirs }));
        }
    }

    /// A joint on the way to one that has a role is left alone, since its motion is already in that one's.
    fn add_extras(&mut self, their_rig: &Rig, extras: &[Pair]) {
        let leads_on = self.rig.above(&self.is_driven);
        let mut twins: Vec<Option<usize>> = vec![None; self.is_driven.len()];
        for (role, &node) in &self.model.anatomy.roles {
            twins[node] = self.library.anatomy.roles.get(role).copied();
        }
        for (own, theirs) in self.model.anatomy.palms.into_iter().zip(self.library.anatomy.palms) {
            // The wrist takes the whole turn of the hand, so what the hand holds is measured from there.
            own.and_then(|palm| self.rig.ancestors(palm).next())
                .into_iter()
                .for_each(|wrist| twins[wrist] = theirs.or(twins[wrist]));
        }
        for &Pair { model: node, library: twin } in extras {
            let carrier = self.rig.ancestors(node).find(|&up| self.is_driven[up]);
            let is_free = !leads_on[node] && !self.is_driven[node] && self.library.anatomy.role_of(twin).is_none();
            let above = carrier.and_then(|carrier| twins[carrier]).filter(|&above| their_rig.is_under(twin, above));
            if let Some(above) = above.filter(|_| is_free) {
                let travel = Travel::Sliding { node: twin, above: Some(above) };
                let drive = Drive::new(node, carrier, Turn::Relative { node: twin, above });
                self.add(Drive { travel, grows_as: Some(twin), ..drive });
                twins[node] = Some(twin);
            }
        }
    }

    /// Joints along a forearm share out the roll of the hand, so that the wrist does not wring.
    fn add_twists(&mut self, side: Side) {
        let Limb { lower: Some(forearm), last: Some(hand), end, .. } = self.model.arms[side as usize] else { return };
        let reference = &self.model.reference;
        for &node in self.rig.scene.parents_first() {
            let offset = reference.point(forearm, reference.place(node)).offset;
            let share = offset.dot(end.offset) / end.offset.length_squared();
            let is_on_the_bone =
                (0.1..1.0).contains(&share) && offset.distance(end.offset * share) < 0.1 * end.offset.length();
            let may_twist = self.rig.in_skin[node] && reference.body.has_flesh[node];
            if is_on_the_bone && may_twist && self.rig.is_under(node, forearm) && !self.rig.is_under(node, hand) {
                self.add(Drive::new(node, Some(forearm), Turn::Twist { hand, axis: end.offset.normalize(), share }));
            }
        }
    }

    /// A joint that moves vertices, but that a control rig has put under no driven joint, follows the nearest bone.
    fn add_strays(&mut self) {
        let (rig, reference, roles) = (self.rig, &self.model.reference, &self.model.anatomy.roles);
        let bones =
            roles.iter().map(|(role, &node)| [role.carrier(roles).map_or(node, |carrier| roles[&carrier]), node]);
        let bones: Vec<[usize; 2]> = bones.collect();
        for &node in rig.scene.parents_first() {
            let is_of_the_body = rig.in_skin[node] && reference.body.has_flesh[node] && !rig.has_mesh[node];
            if !is_of_the_body
                || rig.is_under(roles[&Role::Hips], node)
                || rig.ancestors(node).any(|up| self.is_driven[up])
            {
                continue;
            }
            let place = reference.place(node);
            let gap = |bone: &[usize; 2]| distance_to_bone(place, bone.map(|joint| reference.place(joint)));
            let nearest = bones.iter().min_by(|a, b| gap(a).total_cmp(&gap(b)));
            self.add(Drive::new(node, nearest.map(|bone| bone[0]), Turn::Carried));
        }
    }

    /// A root bone travels as the library's does, so that root motion can be extracted from it.
    fn add_root(&mut self, their_rig: &Rig) {
        let root_of = |rig: &Rig, figure: &Figure| {
            let hips = figure.anatomy.roles[&Role::Hips];
            let body = rig.common_ancestor(figure.anatomy.roles.values().copied())?;
            let is_on_the_floor = |&node: &usize| figure.reference.place(node).y < 0.25 * figure.leg_length();
            [body].into_iter().chain(rig.ancestors(body)).filter(|&node| node != hips).find(is_on_the_floor)
        };
        let own = root_of(self.rig, self.model).filter(|&node| self.rig.is_joint[node]);
        if let Some((node, theirs)) = own.zip(root_of(their_rig, self.library)) {
            self.add(Drive { travel: Travel::OverTheFloor(theirs), ..Drive::new(node, None, Turn::Heading(theirs)) });
        }
    }
}

/// The attitude that is `step` of `steps` along a chain of the library's joints.
fn along(chain: &[usize], step: usize, steps: usize) -> Turn {
    let place = step * (chain.len() - 1);
    let (joint, rest) = (place / steps, place % steps);
    Turn::Between([chain[joint], chain[joint + usize::from(rest > 0)]], rest as f64 / steps as f64)
}

fn distance_to_bone(place: DVec3, [from, to]: [DVec3; 2]) -> f64 {
    let share = (place - from).dot(to - from) / (to - from).length_squared().max(f64::MIN_POSITIVE);
    place.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

//! Where a humanoid's limbs end, and which points of its feet touch the floor.

use glam::DVec3;

use crate::library::humanoid::{Anatomy, Part, Side};
use crate::library::reference::{Point, Reference};
use crate::library::rig::Rig;

/// The length of a foot that has neither toes nor a mesh, and the height of its ankle, as shares of the leg's length.
const USUAL_FOOT: f64 = 0.2;
pub(super) const USUAL_ANKLE: f64 = 0.1;

/// An arm or a leg.
#[derive(Debug, Clone, Copy)]
pub struct Limb {
    pub upper: usize,
    /// A blocky character has no elbows or knees.
    pub lower: Option<usize>,
    /// The hand or the foot.
    pub last: Option<usize>,
    /// The wrist or the ankle, whether or not there is a joint there.
    pub end: Point,
}

impl Limb {
    pub(super) fn new(
        rig: &Rig,
        anatomy: &Anatomy,
        reference: &Reference,
        side: Side,
        parts: [Part; 3],
    ) -> Option<Self> {
        let [upper, lower, last] = parts.map(|part| anatomy.joint(side, part));
        let upper = upper?;
        let bone = lower.unwrap_or(upper);
        let from = reference.place(bone);
        let usual = match (lower, parts[0]) {
            (Some(_), _) => 2.0 * from - reference.place(upper),
            (None, Part::UpperLeg) => from.with_y(0.0),
            (None, _) => from + DVec3::X * from.y.abs().copysign(from.x),
        };
        let flesh = || reference.body.flesh(rig.scene, |node| node == bone || rig.is_under(node, bone));
        let by_flesh = || match parts[0] {
            Part::UpperLeg if lower.is_none() => {
                flesh().iter().map(|at| at.y).reduce(f64::min).map(|floor| from.with_y(floor))
            }
            _ => far_end(from, &flesh()),
        };
        let place =
            last.map(|last| reference.place(last)).or_else(|| among_children(rig, reference, bone)).or_else(by_flesh);
        Some(Self { upper, lower, last, end: reference.point(bone, place.unwrap_or(usual)) })
    }

    /// The points at which it starts, bends and ends.
    pub fn points(&self) -> Vec<Point> {
        [self.upper]
            .into_iter()
            .chain(self.lower)
            .map(Point::of)
            .chain([self.last.map_or(self.end, Point::of)])
            .collect()
    }

    pub fn length(&self, reference: &Reference) -> f64 {
        self.end.offset.length() + reference.place(self.upper).distance(reference.place(self.end.joint))
    }
}

/// The middle of the joints under a bone, such as an end marker, or fingers that have no hand.
fn among_children(rig: &Rig, reference: &Reference, bone: usize) -> Option<DVec3> {
    let children =
        (0..rig.scene.nodes.len()).filter(|&node| rig.scene.nodes[node].parent == Some(bone) && !rig.has_mesh[node]);
    let places: Vec<DVec3> = children.map(|child| reference.place(child)).collect();
    let middle = places.iter().sum::<DVec3>() / places.len() as f64;
    (middle.distance(reference.place(bone)) > 1e-6).then_some(middle)
}

fn far_end(from: DVec3, flesh: &[DVec3]) -> Option<DVec3> {
    let direction = flesh.iter().map(|&at| at - from).sum::<DVec3>().try_normalize()?;
    Some(from + direction * flesh.iter().map(|&at| (at - from).dot(direction)).fold(0.0, f64::max))
}

/// The underside of a foot.
#[derive(Debug, Clone, Copy)]
pub struct Sole {
    /// The heel, the ball and the tip.
    pub points: [Point; 3],
    /// How far the ankle is above them when it stands.
    pub ankle_height: f64,
}

impl Sole {
    /// `ankle_height` serves where there is no mesh to measure.
    pub fn new(rig: &Rig, reference: &Reference, leg: &Limb, toes: Option<usize>, ankle_height: f64) -> Self {
        let foot = leg.last.unwrap_or(leg.end.joint);
        let ankle = if leg.last.is_some() { DVec3::ZERO } else { leg.end.offset };
        let from_ankle = |place: DVec3| reference.point(foot, place).offset - ankle;
        let is_of_foot = |node: usize| [foot].into_iter().chain(toes).any(|top| node == top || rig.is_under(node, top));
        let mut flesh: Vec<DVec3> = reference.body.flesh(rig.scene, is_of_foot).into_iter().map(from_ankle).collect();
        let length = leg.length(reference);
        let depth = flesh.iter().map(|at| -at.y).reduce(f64::max).unwrap_or(ankle_height);
        flesh.retain(|at| at.y + depth < 0.03 * length);

        let toe_joint = toes.map(|toes| from_ankle(reference.place(toes)));
        let usual_tip = toe_joint.map_or(DVec3::Z * USUAL_FOOT * length, |ball| ball * 1.4);
        let forwards = toe_joint.and_then(|ball| ball.with_y(0.0).try_normalize()).unwrap_or(DVec3::Z);
        let lengthwise = || flesh.iter().map(|at| at.dot(forwards));
        let back = lengthwise().reduce(f64::min).unwrap_or(0.0);
        let front = lengthwise().reduce(f64::max).unwrap_or(usual_tip.dot(forwards));
        let middle = toe_joint.map_or(back.midpoint(front), |ball| ball.dot(forwards).min(front));
        let [heel, ball, tip] = [back, middle, front].map(|along| forwards * along - DVec3::Y * depth);

        let of_foot = |offset: DVec3| Point { joint: foot, offset: ankle + offset };
        let tip = toes.zip(toe_joint).map_or(of_foot(tip), |(joint, from)| Point { joint, offset: tip - from });
        Self { points: [of_foot(heel), of_foot(ball), tip], ankle_height: depth }
    }
}

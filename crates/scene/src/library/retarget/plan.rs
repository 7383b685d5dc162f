//! What each of the model's joints takes from the library, and the pose that this gives before the feet are set down.

use glam::{DQuat, DVec3};

use crate::animation::{slerp, unit};
use crate::library::figure::{Limb, Sole};
use crate::library::maths::{angle_about, swing};
use crate::library::reference::{Placed, Point, Reference};

/// Joints in a plan's poses are numbered by their nodes, in each rig.
pub struct Plan {
    pub model: Reference,
    pub library: Reference,
    /// Each comes after every joint that it refers to.
    pub drives: Vec<Drive>,
    pub legs: Vec<Leg>,
    /// The bones whose directions are compared.
    pub bones: Vec<Aim<[Point; 2]>>,
    /// What the library's distances are multiplied by, along each axis.
    pub scale: DVec3,
}

#[derive(Debug, Clone)]
pub struct Drive {
    pub node: usize,
    /// The joint that carries it, which need not be above it in the file.
    pub carrier: Option<usize>,
    pub turn: Turn,
    /// The direction from it along its bone in the matched pose, which is then made to point as the library's bone does.
    pub aim: Option<Aim<DVec3>>,
    pub travel: Travel,
    /// The library's node whose changes of size it repeats.
    pub grows_as: Option<usize>,
}

/// Something of the model's, and the ends of the bone that it stands for in the library.
#[derive(Debug, Clone, Copy)]
pub struct Aim<T> {
    pub own: T,
    pub theirs: [Point; 2],
}

/// Where a joint's attitude comes from. Nodes are the library's unless said otherwise.
#[derive(Debug, Clone, Copy)]
pub enum Turn {
    /// It stays on its carrier as it is in the reference pose.
    Carried,
    /// It is a share of the way from one joint's attitude to another's.
    Between([usize; 2], f64),
    /// It turns against its carrier as `node` does against `above`.
    Relative { node: usize, above: usize },
    /// It takes a share of the roll of the model's `hand` about the forearm's `axis`.
    Twist { hand: usize, axis: DVec3, share: f64 },
    /// It turns as a node does about the vertical.
    Heading(usize),
}

#[derive(Debug, Clone, Copy)]
pub enum Travel {
    /// Its bone keeps its length.
    Carried,
    /// It is also moved as far as `node` is from its place on `above`, or from its reference place.
    Sliding { node: usize, above: Option<usize> },
    /// The point `own` goes where the middle of the library's `legs` is, and is raised by `lift`.
    Hips { own: DVec3, legs: [usize; 2], lift: f64 },
    /// It moves over the floor as a node does.
    OverTheFloor(usize),
}

#[derive(Debug, Clone, Copy)]
pub struct Leg {
    pub limb: Limb,
    pub sole: Sole,
    pub their_sole: Sole,
}

impl Turn {
    pub fn as_node(node: usize) -> Self {
        Self::Between([node; 2], 0.0)
    }
}

impl Drive {
    pub fn new(node: usize, carrier: Option<usize>, turn: Turn) -> Self {
        Self { node, carrier, turn, aim: None, travel: Travel::Carried, grows_as: None }
    }

    /// The library's node that it mostly follows.
    pub fn source(&self) -> Option<usize> {
        match self.turn {
            _ if self.aim.is_some() => self.aim.map(|aim| aim.theirs[0].joint),
            Turn::Between(pair, share) => Some(pair[usize::from(share >= 0.5)]),
            Turn::Relative { node, .. } | Turn::Heading(node) => Some(node),
            Turn::Carried | Turn::Twist { .. } => None,
        }
    }
}

impl Plan {
    /// The library's nodes that are looked at, each once.
    pub fn watched(&self) -> Vec<usize> {
        let mut nodes = Vec::new();
        for drive in &self.drives {
            match drive.turn {
                Turn::Between(pair, _) => nodes.extend(pair),
                Turn::Relative { node, above } => nodes.extend([node, above]),
                Turn::Heading(node) => nodes.push(node),
                Turn::Carried | Turn::Twist { .. } => {}
            }
            match drive.travel {
                Travel::Sliding { node, above } => nodes.extend(above.into_iter().chain([node])),
                Travel::Hips { legs, .. } => nodes.extend(legs),
                Travel::OverTheFloor(node) => nodes.push(node),
                Travel::Carried => {}
            }
            nodes.extend(drive.aim.iter().flat_map(|aim| aim.theirs).map(|point| point.joint).chain(drive.grows_as));
        }
        let soles = self.legs.iter().flat_map(|leg| leg.their_sole.points);
        nodes.extend(soles.chain(self.bones.iter().flat_map(|bone| bone.theirs)).map(|point| point.joint));
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    /// Fills in the driven joints of `own`.
    pub fn pose(&self, theirs: &[Placed], own: &mut [Placed]) {
        for drive in &self.drives {
            let mut attitude = self.attitude(drive, theirs, own);
            if let Some(Aim { own: axis, theirs: [from, to] }) = drive.aim {
                attitude = swing(attitude * axis, to.place(theirs) - from.place(theirs)) * attitude;
            }
            let inherited = drive.carrier.map_or(1.0, |carrier| own[carrier].size);
            let size = drive.grows_as.map_or(inherited, |node| theirs[node].size);
            own[drive.node] = Placed { attitude, position: self.position(drive, attitude, theirs, own), size };
        }
    }

    fn attitude(&self, drive: &Drive, theirs: &[Placed], own: &[Placed]) -> DQuat {
        let carried = drive.carrier.map_or(DQuat::IDENTITY, |carrier| own[carrier].attitude);
        let as_in_reference =
            |carrier: usize| self.model.straightening[carrier] * self.model.straightening[drive.node].inverse();
        match drive.turn {
            Turn::Carried => carried * drive.carrier.map_or(DQuat::IDENTITY, as_in_reference),
            Turn::Between([from, to], _) if from == to => theirs[from].attitude,
            Turn::Between([from, to], share) => unit(slerp(theirs[from].attitude, theirs[to].attitude, share)),
            Turn::Relative { node, above } => carried * theirs[above].attitude.inverse() * theirs[node].attitude,
            Turn::Twist { hand, axis, share } => {
                let bent = carried.inverse() * own[hand].attitude;
                let rolled = swing(bent * axis, axis) * bent;
                // A half turn could go either way, so the share fades out towards it instead of flipping.
                let roll = angle_about(axis, DVec3::Z, rolled * DVec3::Z);
                let steady = roll.abs().min(3.0 * (std::f64::consts::PI - roll.abs())).copysign(roll);
                carried * DQuat::from_axis_angle(axis, share * steady)
            }
            Turn::Heading(node) => {
                DQuat::from_rotation_y(angle_about(DVec3::Y, DVec3::X, theirs[node].attitude * DVec3::X))
            }
        }
    }

    fn position(&self, drive: &Drive, attitude: DQuat, theirs: &[Placed], own: &[Placed]) -> DVec3 {
        let carried = on_carrier(&self.model, drive.node, drive.carrier, own);
        let moved =
            |node: usize, above: Option<usize>| theirs[node].position - on_carrier(&self.library, node, above, theirs);
        match drive.travel {
            Travel::Carried => carried,
            Travel::Sliding { node, above } => carried + moved(node, above) * self.scale,
            Travel::Hips { own, legs: [left, right], lift } => {
                theirs[left].position.midpoint(theirs[right].position) * self.scale + DVec3::Y * lift - attitude * own
            }
            Travel::OverTheFloor(node) => carried + moved(node, None).with_y(0.0) * self.scale,
        }
    }
}

/// Where a node would be if it were fixed to its carrier, or to the floor.
fn on_carrier(reference: &Reference, node: usize, carrier: Option<usize>, pose: &[Placed]) -> DVec3 {
    let place = reference.place(node);
    carrier.map_or(place, |carrier| reference.point(carrier, place).place(pose))
}

//! A rig's reference pose in the space that both rigs share: Y up from the floor, and facing +Z.
//!
//! Motion is carried over as *attitudes*. A joint's attitude is how far it has turned from the matched pose, which for a
//! humanoid is an exact T-pose. So it depends on neither the joint's own axes nor the pose that its file was saved in.

use glam::{DAffine3, DQuat, DVec3};

use super::body::Body;
use super::maths::{rotation_of, scale_of};

#[derive(Debug, Clone)]
pub(super) struct Reference {
    /// The pose, already moved into the shared space.
    pub body: Body,
    /// For each node, the turn from that pose to the matched one.
    pub straightening: Vec<DQuat>,
    /// From the shared space to the one in which the rig's clips play.
    pub to_world: DAffine3,
}

/// A joint at one moment, in the shared space.
#[derive(Debug, Clone, Copy)]
pub(super) struct Placed {
    pub attitude: DQuat,
    pub position: DVec3,
    /// Its scale, as a multiple of that in the reference pose.
    pub size: f64,
}

/// A place that a joint carries, such as a heel.
#[derive(Debug, Clone, Copy)]
pub(super) struct Point {
    pub joint: usize,
    /// From the joint to the place, in the matched pose.
    pub offset: DVec3,
}

impl Point {
    pub fn of(joint: usize) -> Self {
        Self { joint, offset: DVec3::ZERO }
    }

    pub fn place(self, pose: &[Placed]) -> DVec3 {
        let joint = pose[self.joint];
        joint.position + joint.attitude * self.offset * joint.size
    }
}

impl Reference {
    /// `frame` takes the shared space to the one that `body` is in.
    pub fn new(body: &Body, frame: DAffine3) -> Self {
        let straightening = vec![DQuat::IDENTITY; body.world.len()];
        Self { body: body.moved(frame.inverse()), straightening, to_world: frame }
    }

    pub fn place(&self, node: usize) -> DVec3 {
        self.body.place(node)
    }

    /// The point of a joint that is at `place` in the reference pose.
    pub fn point(&self, joint: usize, place: DVec3) -> Point {
        Point { joint, offset: self.straightening[joint] * (place - self.place(joint)) }
    }

    /// Gives a function from a node's transform in a clip to where it is in the shared space.
    pub fn reader(&self, node: usize) -> impl Fn(&DAffine3) -> Placed + use<> {
        let from_world = self.to_world.inverse();
        let unturn = (self.straightening[node] * rotation_of(&self.body.world[node])).inverse();
        let scale = scale_of(&self.body.world[node]);
        move |world| {
            let shared = from_world * *world;
            Placed {
                attitude: rotation_of(&shared) * unturn,
                position: shared.translation,
                size: scale_of(&shared) / scale,
            }
        }
    }
}

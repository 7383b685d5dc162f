//! What a cast needs to know of its first model's nodes.

use std::collections::BTreeSet;

use glam::{DAffine3, DVec3, Vec3};

use crate::{Part, Property, Scene};

/// A key that is this close to the rest pose, in the numbers of its matrix, only repeats it.
const SAME_AS_REST: f64 = 1e-5;

#[derive(Debug)]
pub(super) struct Skeleton<'a> {
    pub scene: &'a Scene,
    /// Each node's world transform at rest, with none collapsed.
    pub rest: Vec<DAffine3>,
    pub in_skin: Vec<bool>,
    /// Whether some clip takes the node out of its rest transform.
    pub is_animated: Vec<bool>,
    /// The farthest that a clip slides each node within its parent, in metres.
    pub slides: Vec<f64>,
    /// The diagonal of the box around the model at rest.
    pub size: f64,
}

impl<'a> Skeleton<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let rest = scene.unhidden_rest_pose().world;
        let mut is_animated: Vec<bool> = scene.nodes.iter().map(|node| node.constraint.is_some()).collect();
        let mut slides = vec![0f64; rest.len()];
        let channels = scene.animations.iter().flat_map(|clip| &clip.channels);
        for channel in channels.filter(|channel| channel.property.is_of_transform()) {
            let node = &scene.nodes[channel.node];
            let mut keyed = node.transform;
            keyed.play(channel.property, &channel.track, 0.0);
            is_animated[channel.node] |=
                channel.track.moves() || !keyed.matrix().abs_diff_eq(node.transform.matrix(), SAME_AS_REST);
            if channel.property == Property::Translation {
                let above = node.parent.map_or(scene.root, |parent| rest[parent]);
                let start = keyed.matrix().translation;
                let slide = |key| above.transform_vector3(Vec3::from_slice(key).as_dvec3() - start).length();
                slides[channel.node] = channel.track.keys().map(slide).fold(slides[channel.node], f64::max);
            }
        }
        Self { size: size(scene, &rest), in_skin: in_skin(scene), scene, rest, is_animated, slides }
    }
}

pub(super) fn in_skin(scene: &Scene) -> Vec<bool> {
    let mut marks = vec![false; scene.nodes.len()];
    scene.skins.iter().flat_map(|skin| &skin.joints).for_each(|&joint| marks[joint] = true);
    marks
}

/// The places in a skin's list of the joints that some vertex follows.
pub(super) fn weighted_joints(parts: &[Part], skin: usize) -> BTreeSet<usize> {
    let own = parts.iter().filter(|part| part.skin == Some(skin));
    own.flat_map(|part| part.geometry.influences.lists().items()).map(|influence| influence.joint as usize).collect()
}

/// Posing each vertex by one of its joints is near enough for a tolerance.
fn size(scene: &Scene, rest: &[DAffine3]) -> f64 {
    let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    for part in &scene.parts {
        for (vertex, &position) in part.geometry.vertices.positions.iter().enumerate() {
            let position = Vec3::from(position).as_dvec3();
            let place = match part.skin.map(|skin| &scene.skins[skin]) {
                Some(skin) => {
                    let joint = part.geometry.influences.lists()[vertex][0].joint as usize;
                    rest[skin.joints[joint]].transform_point3(skin.inverse_binds[joint].transform_point3(position))
                }
                None => rest[part.node].transform_point3(position),
            };
            (low, high) = (low.min(place), high.max(place));
        }
    }
    // The first model may be as little as a hat on the whole skeleton.
    for joint in scene.carriers() {
        (low, high) = (low.min(rest[joint].translation), high.max(rest[joint].translation));
    }
    (high - low).max(DVec3::ZERO).length()
}

//! A UsdSkel skeleton, as joint nodes with the tracks of its animation.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, Vec3};
use vatforge_core::{Context, Error, Result, excerpt};

use super::clock::Span;
use super::motion::as_pose;
use super::prim::Prim;
use super::tree::Tree;
use super::values::Typed;
use crate::{Property, Transform, Trs, limits};

pub(super) const ANIMATION: &str = "skel:animationSource";

pub(super) struct Skeleton {
    /// The node of the skeleton prim, which is above its joints.
    pub node: usize,
    pub joints: Vec<Joint>,
    /// Each joint's place in `joints`, by its path.
    pub numbers: HashMap<String, usize>,
    /// Whether it has bind transforms, without which it can still drive blend shapes.
    pub is_bound: bool,
    pub animation: Option<Prim>,
}

pub(super) struct Joint {
    pub node: usize,
    /// Where it was in the world when meshes were bound to it.
    pub bind: DAffine3,
}

/// The animation that a prim, or the nearest above it, names.
pub(super) fn animation_of(prim: &Prim) -> Result<Option<Prim>> {
    let Some(path) = prim.inherited_target(ANIMATION)? else { return Ok(None) };
    let missing = || {
        let cause = format!("its animation {} is not a SkelAnimation on the stage", excerpt(path.as_str()));
        Error::new(cause, "export the animation with the skeleton, or remove skel:animationSource")
    };
    prim.find(&path)?.filter(is_animation).ok_or_else(missing).map(Some)
}

fn is_animation(prim: &Prim) -> bool {
    matches!(&*prim.kind, "SkelAnimation" | "PackedJointAnimation")
}

pub(super) fn is_keyed_animation(prim: &Prim) -> bool {
    let is_keyed = |name| prim.attribute(name).is_ok_and(|attribute| attribute.is_keyed());
    is_animation(prim) && ["translations", "rotations", "scales", "blendShapeWeights"].into_iter().any(is_keyed)
}

impl Skeleton {
    pub fn add(prim: &Prim, node: usize, tree: &mut Tree) -> Result<Self> {
        let paths: Vec<String> = prim.constant("joints")?.unwrap_or_default();
        limits::check(tree.nodes.len() + paths.len(), limits::NODES, "prims and joints")?;
        let numbers: HashMap<String, usize> = paths.iter().cloned().zip(0..).collect();
        let parent_of =
            |path: &String| path.rmatch_indices('/').find_map(|(end, _)| numbers.get(&path[..end]).copied());
        let parents: Vec<Option<usize>> = paths.iter().map(parent_of).collect();
        let binds: Vec<DAffine3> = prim.constant("bindTransforms")?.unwrap_or_default();
        let is_bound = binds.len() == paths.len();
        let binds = if is_bound { binds } else { vec![DAffine3::IDENTITY; paths.len()] };
        let rests = prim.constant::<Vec<DAffine3>>("restTransforms")?.filter(|rests| rests.len() == paths.len());
        let from_bind = |joint: usize| parents[joint].map_or(binds[joint], |up| binds[up].inverse() * binds[joint]);
        let rests = rests.unwrap_or_else(|| (0..paths.len()).map(from_bind).collect());
        limits::check_magnitude(rests.iter().flat_map(DAffine3::to_cols_array), "a joint's rest transform")?;

        let first = tree.nodes.len();
        for ((path, parent), rest) in paths.iter().zip(parents).zip(rests) {
            let transform = as_pose(&rest).map_or(Transform::Matrix(rest), Transform::Trs);
            let name = path.rsplit('/').next().unwrap_or(path);
            tree.add_node(name, Some(parent.map_or(node, |parent| first + parent)), transform);
        }
        let joints = (first..).zip(binds).map(|(node, bind)| Joint { node, bind }).collect();
        let skeleton = Self { node, joints, numbers, is_bound, animation: animation_of(prim)? };
        if let Some(animation) = &skeleton.animation {
            skeleton.play(animation, tree).at(animation.place())?;
        }
        Ok(skeleton)
    }

    /// An animation has its own list of joints, which may be in another order, lack some, and have others.
    fn play(&self, animation: &Prim, tree: &mut Tree) -> Result<()> {
        let paths: Vec<String> = animation.constant("joints")?.unwrap_or_default();
        let node_of = |path: &String| self.numbers.get(path).map(|&joint| self.joints[joint].node);
        let nodes: Vec<Option<usize>> = paths.iter().map(node_of).collect();
        if !nodes.is_empty() && !self.joints.is_empty() && nodes.iter().all(Option::is_none) {
            let cause = format!("none of its joints, such as {}, is in the skeleton", excerpt(&paths[0]));
            return Err(Error::new(cause, "export the animation and the skeleton with the same joint paths"));
        }
        let mut player = Player { animation, nodes, tree };
        let widened = |vector: &[f32; 3]| Vec3::from(*vector).as_dvec3();
        player.play("translations", Property::Translation, |pose, place| pose.translation = widened(place))?;
        player.play("rotations", Property::Rotation, |pose, turn: &DQuat| pose.rotation = *turn)?;
        player.play("scales", Property::Scale, |pose, size| pose.scale = widened(size))
    }
}

struct Player<'a> {
    animation: &'a Prim,
    /// The node of each of the animation's joints.
    nodes: Vec<Option<usize>>,
    tree: &'a mut Tree,
}

impl Player<'_> {
    fn play<T>(&mut self, name: &str, property: Property, set: impl Fn(&mut Trs, &T)) -> Result<()>
    where
        Vec<T>: Typed,
    {
        let (attribute, clock) = (self.animation.attribute(name)?, self.tree.clock);
        let mut times = if attribute.times.is_empty() { vec![0.0] } else { clock.needed(&attribute.times).to_vec() };
        self.tree.check_room(4 * times.len() * self.nodes.len())?;
        let (mut tracks, mut rest) = (vec![Vec::new(); self.nodes.len()], None);
        for time in std::mem::take(&mut times) {
            let Some(values) = attribute.at::<Vec<T>>(time)?.filter(|values| !values.is_empty()) else { continue };
            if values.len() != self.nodes.len() {
                let cause = format!("it has {} joints, and {} {name} at frame {time}", self.nodes.len(), values.len());
                return Err(Error::malformed(cause));
            }
            for (track, value) in tracks.iter_mut().zip(&values) {
                let mut pose = Trs::default();
                set(&mut pose, value);
                track.extend(pose.components(property).map(|part| part as f32));
            }
            limits::check_magnitude(
                tracks.iter().flat_map(|track| &track[track.len() - 3..]).map(|&part| part.into()),
                name,
            )?;
            times.push(time);
            rest.get_or_insert(values);
        }
        let track_times = clock.track_times(&times);
        for ((node, track), first) in self.nodes.iter().zip(tracks).zip(rest.unwrap_or_default()) {
            let Some(node) = *node else { continue };
            let transform = &mut self.tree.nodes[node].transform;
            let mut pose = if let Transform::Trs(pose) = transform { *pose } else { Trs::nearest(&transform.matrix()) };
            // A stage that is only posed has no clip to play the pose in.
            if times.len() == 1 {
                set(&mut pose, &first);
            }
            *transform = Transform::Trs(pose);
            self.tree.add_track(node, property, track_times.clone(), track)?;
            self.tree.cover(node, Span::of(&times));
        }
        Ok(())
    }
}

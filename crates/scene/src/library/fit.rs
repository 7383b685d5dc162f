//! How the library's space and each of its nodes' own axes relate to the model's:
//!
//! ```text
//! model node's world matrix = Fit::shift * Fit::world * its twin's world matrix * Fit::frames[node]
//! ```
//!
//! A clip file's rest pose is often just some frame of the clip, so it is trusted only where it matches the model's.
//! Otherwise the evidence is the bones: where each joint sits in its parent's axes, which no pose changes.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DQuat, DVec3};

use super::binding::{Binding, Link};
use super::maths::{median, quarter_turns};
use super::names::Pair;

/// Shares of the skeleton's size: joints this close are in the same place, and a shorter bone has no direction.
const SAME_PLACE: f64 = 0.005;
const SHORT_BONE: f64 = 0.01;
/// A bone whose end is off by this share of its length is another bone. A few may be, such as a weapon's slot.
const FOREIGN_BONE: f64 = 0.25;
const FOREIGN_BONES_ALLOWED: f64 = 0.15;
/// Bones of one rig agree within this share of their length, and a fifth of a short bone.
const SAME_BONE: f64 = 0.01;
/// Axes that differ by fewer radians than this count as the same.
const SAME_AXES: f64 = 0.01;

/// A rotation and a uniform scale.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Frame {
    pub rotation: DQuat,
    pub scale: f64,
}

impl Frame {
    const IDENTITY: Self = Self { rotation: DQuat::IDENTITY, scale: 1.0 };

    pub fn matrix(self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(DVec3::splat(self.scale), self.rotation, DVec3::ZERO)
    }
}

/// How the joints' own axes differ.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Axes {
    /// All by this rotation, as when an exporter points bones along X instead of Y.
    Shared(DQuat),
    /// Each in its own way, which the common rest pose shows.
    FromRest,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Bone {
    pub joint: Pair,
    pub parent: Pair,
    /// The joint's place in its parent's axes, in metres.
    pub ours: DVec3,
    pub theirs: DVec3,
}

/// What two humanoids' bodies show of how their files relate.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Hint {
    /// The turn that makes the library face as the model does.
    pub turn: Option<DQuat>,
    /// The point between the ankles in the model and in the library, where each stands on its floor.
    pub standing: Option<[DVec3; 2]>,
    /// The library's place is that of its bind pose, and so is no frame of a clip.
    pub is_bind_pose: bool,
}

impl Hint {
    /// The turns worth trying: the hinted one, then each way to face under each up axis.
    pub fn turns(self) -> impl Iterator<Item = DQuat> {
        let facing =
            |quarters: i32| up_axis_turns().map(|up| DQuat::from_rotation_y(f64::from(quarters) * FRAC_PI_2) * up);
        let square = [0, 2, 1, 3].into_iter().flat_map(facing);
        let hinted =
            self.turn.map(|turn| square.clone().find(|own| own.angle_between(turn) < 0.1 * SAME_AXES).unwrap_or(turn));
        hinted.into_iter().chain(square)
    }
}

pub(super) struct Fit {
    pub world: Frame,
    pub shift: DVec3,
    /// There is a frame for each of the model's nodes.
    pub frames: Vec<Frame>,
    pub axes: Axes,
    pub bones: Vec<Bone>,
    /// The diagonal of the model's bound joints.
    pub size: f64,
}

impl Fit {
    fn unfitted(binding: &Binding) -> Self {
        let places = || binding.joints().map(|joint| binding.model.position(joint.model));
        let corners = places().reduce(DVec3::min).zip(places().reduce(DVec3::max));
        Self {
            world: Frame::IDENTITY,
            shift: DVec3::ZERO,
            frames: vec![Frame::IDENTITY; binding.model.scene.nodes.len()],
            axes: Axes::Shared(DQuat::IDENTITY),
            bones: bones(binding),
            size: corners.map_or(0.0, |(low, high)| low.distance(high)),
        }
    }

    /// For two rigs whose rest poses are known to be the same under `world`.
    pub fn of_like_poses(binding: &Binding, world: Frame, hint: Hint) -> Self {
        let world = Frame { scale: round_to_unit(world.scale), ..world };
        let mut fit = Self { world, axes: Axes::FromRest, ..Self::unfitted(binding) };
        for link in &binding.links {
            let scale = round_to_unit(fit.rest_scale(binding, link.nodes));
            fit.frames[link.nodes.model] = Frame { rotation: fit.rest_turn(binding, link.nodes), scale };
        }
        fit.stand(hint);
        fit
    }

    /// Gives nothing for rigs whose proportions or joint axes are plainly different.
    pub fn new(binding: &Binding, hint: Hint) -> Option<Self> {
        let mut fit = Self::unfitted(binding);
        fit.world.scale = fit.unit_ratio();
        // A file that does not declare its up axis is found out by its rest pose lying down.
        let upright = hint.turns().find(|&turn| fit.rests_alike(binding, turn));
        fit.world.rotation = upright.or(hint.turn.and_then(|_| hint.turns().next())).unwrap_or(DQuat::IDENTITY);
        if upright.is_some() || hint.is_bind_pose {
            fit.stand(hint);
        }
        let is_turned =
            |bone: &Bone| fit.rest_turn(binding, bone.parent).angle_between(DQuat::IDENTITY) > 10.0 * SAME_AXES;
        let has_other_axes = upright.is_some() && fit.long_bones().any(is_turned);
        fit.axes = if has_other_axes { Axes::FromRest } else { Axes::Shared(fit.shared_axes()?) };

        let joint_scale =
            median(binding.joints().map(|joint| fit.rest_scale(binding, joint))).map_or(1.0, round_to_unit);
        for link in &binding.links {
            let (rotation, scale) = (fit.node_rotation(binding, link), fit.node_scale(binding, link, joint_scale));
            fit.frames[link.nodes.model] = Frame { rotation, scale };
        }
        Some(fit)
    }

    /// Keeps the character on its own floor, and in its own place.
    fn stand(&mut self, hint: Hint) {
        let shift = hint.standing.map(|[own, theirs]| own - self.world.rotation * theirs * self.world.scale);
        self.shift = shift.filter(|shift| shift.length() > SAME_PLACE * self.size).unwrap_or_default();
    }

    /// How far the end of a bone is from the library's.
    pub fn gap(&self, bone: &Bone) -> f64 {
        (self.frames[bone.parent.model].rotation * bone.ours).distance(bone.theirs * self.world.scale)
    }

    /// Whether the bones that move any vertex are the same in both rigs.
    pub fn is_exact(&self, binding: &Binding, has_flesh: &[bool]) -> bool {
        let leads_to_flesh = binding.model.above(has_flesh);
        let parents = binding.joint_parents();
        let matters = |bone: &&Bone| {
            // From a root bone to the hips is no bone, but where the character happens to stand.
            let is_from_root = parents[bone.parent.model].is_none() && !has_flesh[bone.parent.model];
            !is_from_root && (has_flesh[bone.joint.model] || leads_to_flesh[bone.joint.model])
        };
        let is_same = |bone: &Bone| self.gap(bone) <= SAME_BONE * bone.ours.length() + 0.2 * SHORT_BONE * self.size;
        self.bones.iter().filter(matters).all(is_same)
    }

    fn long_bones(&self) -> impl Iterator<Item = &Bone> {
        self.bones.iter().filter(|bone| bone.ours.length() > SHORT_BONE * self.size)
    }

    /// One or two bones prove nothing, unless they are off by a whole unit.
    fn unit_ratio(&self) -> f64 {
        let ratio =
            median(self.long_bones().map(|bone| bone.ours.length() / bone.theirs.length())).map_or(1.0, round_to_unit);
        if self.long_bones().count() >= 3 || power_of_ten(ratio).is_some() { ratio } else { 1.0 }
    }

    fn rests_alike(&self, binding: &Binding, turn: DQuat) -> bool {
        let gap = |joint: Pair| {
            turn * binding.library.position(joint.library) * self.world.scale - binding.model.position(joint.model)
        };
        // Standing elsewhere is the same pose, but it is no proof of another up axis.
        let shift = binding.joints().next().filter(|_| (turn * DVec3::Y).y > 0.99).map_or(DVec3::ZERO, gap);
        self.size > 0.0 && binding.joints().all(|joint| gap(joint).distance(shift) <= SAME_PLACE * self.size)
    }

    fn rest_turn(&self, binding: &Binding, pair: Pair) -> DQuat {
        (self.world.rotation * binding.library.rotation(pair.library)).inverse() * binding.model.rotation(pair.model)
    }

    fn rest_scale(&self, binding: &Binding, pair: Pair) -> f64 {
        binding.model.scale(pair.model) / (self.world.scale * binding.library.scale(pair.library))
    }

    /// The one quarter-turn rotation under which the bones agree. None is tried if they agree as they are.
    fn shared_axes(&self) -> Option<DQuat> {
        let foreign = |turn: DQuat| {
            self.bones.iter().filter(move |bone| {
                let gap = (turn * bone.ours).distance(bone.theirs * self.world.scale);
                gap > FOREIGN_BONE * bone.ours.length() + SHORT_BONE * self.size
            })
        };
        let fits = |&turn: &DQuat| foreign(turn).count() as f64 <= FOREIGN_BONES_ALLOWED * self.bones.len() as f64;
        if fits(&DQuat::IDENTITY) {
            return Some(DQuat::IDENTITY);
        }
        let fitting: Vec<DQuat> = quarter_turns().filter(fits).collect();
        <[DQuat; 1]>::try_from(fitting).ok().map(|[only]| only)
    }

    fn node_rotation(&self, binding: &Binding, link: &Link) -> DQuat {
        let is_joint = |pair: Pair| binding.model.is_joint[pair.model];
        let shared = match self.axes {
            Axes::FromRest => return self.rest_turn(binding, link.nodes),
            Axes::Shared(shared) if is_joint(link.nodes) => return shared,
            Axes::Shared(shared) => shared,
        };
        // Exporters differ in whether they turn an object's own axes to Y up, or only the scene's. Measuring from the
        // anchor keeps its pose out of it.
        let above = |anchor: Pair| {
            let ours =
                self.world.rotation * binding.library.rotation(anchor.library) * self.frames[anchor.model].rotation;
            ours * binding.model.rotation(anchor.model).inverse()
        };
        let theirs = self.world.rotation * binding.library.rotation(link.nodes.library);
        let turn =
            theirs.inverse() * link.anchor.map_or(DQuat::IDENTITY, above) * binding.model.rotation(link.nodes.model);
        let known = up_axis_turns().into_iter().chain([shared]).find(|known| known.angle_between(turn) < SAME_AXES);
        known.or(link.anchor.map(|anchor| self.frames[anchor.model].rotation)).unwrap_or(DQuat::IDENTITY)
    }

    /// Exporters make up for centimetres with a scale on the armature, or on each mesh.
    fn node_scale(&self, binding: &Binding, link: &Link, joint_scale: f64) -> f64 {
        let (node, own) = (link.nodes.model, round_to_unit(self.rest_scale(binding, link.nodes)));
        let is_other_unit = matches!(power_of_ten(own / joint_scale), Some(2 | -2));
        let has_own_unit = !binding.model.is_joint[node] && (binding.model.is_above_joint[node] || is_other_unit);
        if has_own_unit && own.is_normal() { own } else { joint_scale }
    }
}

fn bones(binding: &Binding) -> Vec<Bone> {
    let parents = binding.joint_parents();
    let (model, library) = (binding.model, binding.library);
    let bone = |joint: Pair| {
        let parent = parents[joint.model]?;
        let ours =
            model.rotation(parent.model).inverse() * (model.position(joint.model) - model.position(parent.model));
        let offset = library.position(joint.library) - library.position(parent.library);
        Some(Bone { joint, parent, ours, theirs: library.rotation(parent.library).inverse() * offset })
    };
    binding.joints().filter(|joint| !library.slides[joint.library]).filter_map(bone).collect()
}

fn up_axis_turns() -> [DQuat; 3] {
    [DQuat::IDENTITY, DQuat::from_rotation_x(-FRAC_PI_2), DQuat::from_rotation_x(FRAC_PI_2)]
}

fn power_of_ten(ratio: f64) -> Option<i32> {
    let exponent = libm::log10(ratio);
    ((exponent - exponent.round()).abs() < 2e-4).then_some(exponent.round() as i32)
}

/// So that rounding in the files does not become a change of size.
fn round_to_unit(ratio: f64) -> f64 {
    power_of_ten(ratio).map_or(ratio, |exponent| libm::exp10(exponent.into()))
}

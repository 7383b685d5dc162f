//! Hides a part by drawing all of its points into one place.
//!
//! That place is a point of something that is shown. So a hidden part adds nothing to a frame's bounds, moves no faster than
//! the rest of the model, and closes a loop whenever the rest does, wherever its own keys take it meanwhile.

use glam::Vec3;
use vatforge_core::KdTree;
use vatforge_scene::{Pose, Scene};

use crate::control_point::{CachePoint, ControlPoint, ControlPoints};
use crate::rig::{Palette, Rig};
use crate::scalar;

/// Keeps a clip that never shows the model, but switches other nodes all the time, from being posed at every key.
const MOST_ENTRANCE_POSES: usize = 256;

/// One of a scene's parts, as a model is to draw it. A part that is mirrored only at times is drawn twice, once wound
/// each way, because a shader cannot turn a triangle over.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Drawing {
    /// An index into the scene's parts.
    pub part: usize,
    /// When it is shown, unless that is always.
    pub switch: Option<Switch>,
    /// It is wound for the poses that mirror it against the static mesh's.
    pub is_reversed: bool,
    /// Sections share no points, and their points come in the order of these numbers.
    pub section: u32,
}

impl From<usize> for Drawing {
    fn from(part: usize) -> Self {
        Self { part, ..Self::default() }
    }
}

/// What must hold for a drawing to be shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Switch {
    /// This node is not hidden.
    pub visible: Option<usize>,
    pub side: Option<Side>,
}

/// A node is mirrored in the world, or is not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Side {
    pub node: usize,
    pub is_mirrored: bool,
}

impl Switch {
    pub fn is_on(&self, pose: &Pose) -> bool {
        self.visible.is_none_or(|node| !pose.is_hidden(node))
            && self.side.is_none_or(|side| (pose.world[side.node].matrix3.determinant() < 0.0) == side.is_mirrored)
    }
}

/// Where each of a rig's switches puts its points while it is off. Both lists are by switch, and hold control points.
#[derive(Debug, Default)]
pub(crate) struct Hiding {
    /// A point that the switch shows.
    own: Vec<u32>,
    /// The point nearest to that at rest among those that are always shown. It is empty if none is.
    refuges: Vec<u32>,
    /// By animation, where the model is first seen, which is where it waits while all of it is hidden.
    entrances: Vec<Vec3>,
    /// The same for the rest pose.
    at_rest: Vec3,
    /// In a cast, the top joint takes the place of all these, since the members have one joint texture but no point in common.
    shared_refuge: Option<usize>,
}

impl Hiding {
    /// `rest` is the static mesh's pose.
    pub fn new(scene: &Scene, rig: &Rig, control_points: &ControlPoints, rest: &Palette) -> Self {
        if rig.switches.is_empty() {
            return Self::default();
        }
        let all = 0..control_points.len() as u32;
        let places: Vec<[f32; 3]> = all.clone().map(|point| place(control_points.get(point), rest).into()).collect();
        let (mut always, mut switched) = (Vec::new(), vec![Vec::new(); rig.switches.len()]);
        for point in all {
            let switch = rig.joints[control_points.get(point).strongest_joint() as usize].switch;
            switch.map_or(&mut always, |switch| &mut switched[switch as usize]).push(point);
        }
        let own: Vec<u32> = switched.iter().map(|points| most_central(points, &places)).collect();
        let mut hiding = Self { at_rest: places[own[0] as usize].into(), own, ..Self::default() };
        if let Some(casting) = &scene.casting {
            let mut nodes = scene.parents_first().iter().copied();
            hiding.shared_refuge = nodes.find(|node| casting.carriers.binary_search(node).is_ok());
        } else if always.is_empty() {
            let entrance = |animation| hiding.entrance(scene, rig, control_points, animation).unwrap_or(hiding.at_rest);
            hiding.entrances = (0..scene.animations.len()).map(entrance).collect();
        } else {
            let fallback = always[0];
            let tree = KdTree::of_some(&places, always);
            let nearest =
                |&point: &u32| tree.nearest_within(&places[point as usize], f32::INFINITY).unwrap_or(fallback);
            hiding.refuges = hiding.own.iter().map(nearest).collect();
        }
        hiding
    }

    fn entrance(&self, scene: &Scene, rig: &Rig, control_points: &ControlPoints, animation: usize) -> Option<Vec3> {
        let times = [scene.animations[animation].start].into_iter().chain(scene.switch_times(animation));
        times.take(MOST_ENTRANCE_POSES).map(|time| scene.pose(Some(animation), time)).find_map(|pose| {
            let shown = rig.switches.iter().position(|switch| switch.is_on(&pose))?;
            Some(place(control_points.get(self.own[shown]), &Palette::new(scene, rig, &pose).ok()?))
        })
    }

    /// Collapses the joints of the switches that are off. `cached` gives a cache's point in this pose, if it is known.
    pub fn apply(
        &self,
        rig: &Rig,
        control_points: &ControlPoints,
        pose: &Pose,
        palette: &mut Palette,
        cached: impl Fn(CachePoint) -> Option<Vec3>,
    ) {
        if self.own.is_empty() {
            return;
        }
        palette.switches = rig.switches.iter().map(|switch| switch.is_on(pose)).collect();
        let first_shown = palette.switches.iter().position(|&is_on| is_on).map(|switch| self.own[switch]);
        let waiting =
            pose.animation.and_then(|animation| self.entrances.get(animation).copied()).unwrap_or(self.at_rest);
        let refuge = |switch: usize| {
            if let Some(node) = self.shared_refuge {
                return pose.world[node].translation.as_vec3();
            }
            let Some(point) = self.refuges.get(switch).copied().or(first_shown) else { return waiting };
            let point = control_points.get(point);
            place(ControlPoint { position: point.cached.and_then(&cached).unwrap_or(point.position), ..point }, palette)
        };
        let places: Vec<Option<Vec3>> =
            palette.switches.iter().enumerate().map(|(switch, is_on)| (!is_on).then(|| refuge(switch))).collect();
        for (index, joint) in rig.joints.iter().enumerate() {
            if let Some(place) = joint.switch.and_then(|switch| places[switch as usize]) {
                palette.collapse(index, place);
            }
        }
    }
}

fn place(control_point: ControlPoint<'_>, palette: &Palette) -> Vec3 {
    scalar::deform(control_point, Vec3::Y, Vec3::X, palette)[0]
}

/// Of some points, which are not none, the one nearest to their mean.
fn most_central(points: &[u32], places: &[[f32; 3]]) -> u32 {
    let at = |point: &u32| Vec3::from(places[*point as usize]);
    let mean = points.iter().map(at).sum::<Vec3>() / points.len() as f32;
    points.iter().copied().min_by(|a, b| at(a).distance(mean).total_cmp(&at(b).distance(mean))).unwrap_or(0)
}

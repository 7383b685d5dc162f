//! What a few poses from a file's clips tell of its floor and its feet, for a reference pose that does not.

use glam::{DAffine3, DQuat, DVec3};

use super::stance;
use crate::Scene;
use crate::library::humanoid::Anatomy;
use crate::library::maths::rotation_of;

const MOST_CLIPS: usize = 16;
const POSES_IN_ALL: usize = 96;

pub(super) struct Glimpses {
    /// Every node's transform in each pose. The first is the start of the first clip.
    poses: Vec<Vec<DAffine3>>,
}

impl Glimpses {
    pub fn new(scene: &Scene) -> Self {
        let count = scene.animations.len();
        let clips = (0..count).step_by(count.div_ceil(MOST_CLIPS).max(1));
        let each = POSES_IN_ALL / clips.len().max(1);
        let of_clip = |clip: usize| {
            let (start, end) = (scene.animations[clip].start, scene.animations[clip].end);
            (0..each).map(move |at| scene.pose(Some(clip), start + (end - start) * at as f64 / each as f64).world)
        };
        Self { poses: clips.flat_map(of_clip).collect() }
    }

    /// The usual direction of the trunk.
    pub fn up(&self, anatomy: &Anatomy) -> DVec3 {
        self.poses.iter().map(|pose| stance::trunk(anatomy, |node| pose[node].translation)).sum()
    }

    pub fn left_at_start(&self, anatomy: &Anatomy) -> Option<DVec3> {
        self.poses.first().map(|pose| stance::across(anatomy, |node| pose[node].translation))
    }

    /// The quarter of the poses in which a joint is lowest. A foot is mostly flat on the floor in those.
    fn lowest(&self, node: usize, up: DVec3) -> Vec<&DAffine3> {
        let mut all: Vec<&DAffine3> = self.poses.iter().map(|pose| &pose[node]).collect();
        all.sort_by(|a, b| a.translation.dot(up).total_cmp(&b.translation.dot(up)));
        all.truncate(all.len().div_ceil(4));
        all
    }

    pub fn standing_height(&self, node: usize, up: DVec3) -> Option<f64> {
        let lowest = self.lowest(node, up);
        lowest.get(lowest.len() / 2).map(|world| world.translation.dot(up))
    }

    pub fn starting_height(&self, node: usize, up: DVec3) -> Option<f64> {
        self.poses.first().map(|pose| pose[node].translation.dot(up))
    }

    /// The direction that is up when a foot stands, in the foot's own axes.
    pub fn standing_up(&self, foot: usize, up: DVec3) -> Option<DVec3> {
        let ups: Vec<DVec3> =
            self.lowest(foot, up).into_iter().map(rotation_of).map(DQuat::inverse).map(|turn| turn * up).collect();
        let spread = |one: &DVec3| ups.iter().map(|other| one.distance(*other)).sum::<f64>();
        ups.iter().copied().min_by(|a, b| spread(a).total_cmp(&spread(b)))
    }
}

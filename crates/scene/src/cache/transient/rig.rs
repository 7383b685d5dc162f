//! When a file's objects are sampled, and where its transforms put them then.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3};
use vatforge_core::Result;

use crate::animation::key_slack;
use crate::{Animation, Channel, Node, Pose, Property, Scene, SceneData};

/// Samples that are more seconds apart than this have frames between them.
const LONGEST_FRAME: f64 = 0.11;

/// The sample that holds at a time, and the seconds for which it has been moving on since. The ends stand still.
pub(in crate::cache) fn sample_at(times: &[f64], time: f64) -> (usize, f64) {
    let next = times.partition_point(|&at| at <= time + key_slack(time));
    let is_between = next > 0 && next < times.len() && time - times[next - 1] > key_slack(time);
    (next.saturating_sub(1), if is_between { time - times[next - 1] } else { 0.0 })
}

/// Takes one object's sample to the world.
#[derive(Clone, Copy)]
pub(in crate::cache) struct Placing {
    pub matrix: Affine3A,
    /// How much the matrix changes in a second, if it does.
    pub rate: Option<Affine3A>,
    /// What turns the file's velocities into units for each of the scene's seconds.
    pub pace: f32,
    /// The file's seconds for which the points have followed their velocities since the sample.
    pub drift: f32,
}

impl Placing {
    pub const IN_PLACE: Self = Self { matrix: Affine3A::IDENTITY, rate: None, pace: 1.0, drift: 0.0 };

    /// For an object that has samples at these times. After the last of them, its points stand still.
    pub fn sampled(self, times: &[f64], time: f64, pace: f64) -> Self {
        let (sample, since) = sample_at(times, time);
        let is_running = time + key_slack(time) >= times[sample] && sample + 1 < times.len();
        Self { pace: if is_running { pace as f32 } else { 0.0 }, drift: (since * pace) as f32, ..self }
    }

    pub(super) fn velocity(&self, position: Vec3, own: Vec3) -> Vec3 {
        let carried = self.rate.map_or(Vec3::ZERO, |rate| rate.transform_point3(position));
        self.matrix.transform_vector3(own * self.pace) + carried
    }
}

/// A file's nodes with their motion, and nothing that they draw.
pub(in crate::cache) struct Rig {
    scene: Scene,
    /// The times of the simulation's samples.
    pub times: Vec<f64>,
}

/// The rig on one sample and on the next.
pub(in crate::cache) struct Moment {
    poses: [Pose; 2],
}

impl Rig {
    /// `drawn` are the nodes that count, and `times` those of their own samples, in any order.
    pub fn new(nodes: Vec<Node>, channels: Vec<Channel>, drawn: &[usize], mut times: Vec<f64>) -> Result<Self> {
        let lineage = |&node: &usize| std::iter::successors(Some(node), |&node| nodes[node].parent);
        let carriers: BTreeSet<usize> = drawn.iter().flat_map(lineage).collect();
        let keyed = channels.iter().filter(|channel| carriers.contains(&channel.node) && channel.track.moves());
        // Readers add keys between a transform's samples, so those count only where the geometry has none.
        times.sort_unstable_by(f64::total_cmp);
        let is_uncovered = |key: f64| {
            let next = times.partition_point(|&time| time < key);
            next == 0 || next == times.len() || times[next] - times[next - 1] > LONGEST_FRAME
        };
        let keys_of = |channel: &Channel| {
            let keys = channel.track.times.iter().map(|&time| f64::from(time));
            keys.filter(|&key| channel.property == Property::Visibility || is_uncovered(key)).collect::<Vec<_>>()
        };
        let is_new = |&key: &f64| {
            times
                .get(times.partition_point(|&time| time < key - key_slack(key)))
                .is_none_or(|&time| time > key + key_slack(key))
        };
        let keys: Vec<f64> = keyed.flat_map(keys_of).filter(is_new).collect();
        times.extend(keys);
        times.sort_unstable_by(f64::total_cmp);
        times.dedup_by(|next, kept| *next - *kept <= 2.0 * key_slack(*next));
        times.resize(times.len().max(1), 0.0);
        let animations = vec![Animation { channels, ..Animation::default() }];
        Ok(Self { scene: Scene::new(SceneData { nodes, animations, ..SceneData::default() })?, times })
    }

    pub fn at(&self, sample: usize) -> Moment {
        let next = (sample + 1).min(self.times.len() - 1);
        Moment { poses: [sample, next].map(|sample| self.scene.pose(Some(0), self.times[sample])) }
    }
}

impl Moment {
    /// Gives nothing for a node that is hidden.
    pub fn placing(&self, node: usize) -> Option<Placing> {
        let [now, next] = &self.poses;
        let [from, to] = [now, next].map(|pose| pose.world[node]);
        let rate = || {
            let per_second = 1.0 / (next.time - now.time);
            let (matrix3, translation) = (to.matrix3 - from.matrix3, to.translation - from.translation);
            glam::DAffine3 { matrix3: matrix3 * per_second, translation: translation * per_second }.as_affine3a()
        };
        (!now.is_hidden(node)).then(|| Placing {
            matrix: from.as_affine3a(),
            rate: (from != to).then(rate),
            ..Placing::IN_PLACE
        })
    }
}

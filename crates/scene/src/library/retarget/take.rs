//! One clip, as a list of the model's poses.

use glam::{DQuat, DVec3};
use vatforge_core::Result;

use super::plan::Plan;
use crate::library::figure::Sole;
use crate::library::reference::Placed;
use crate::library::sampling::{self, STEP_SECONDS};
use crate::{Interpolation, Property, Scene, Track, limits};

/// Sparse keys are filled in at this rate.
const RATE: f32 = 30.0;
/// A step in which a joint turns by more radians than this is halved, since the model's joints take other arcs.
const WIDEST_TURN: f64 = 0.3;
const MOST_HALVINGS: u32 = 3;
/// The poses of one clip times the nodes of the model. An hour of motion capture on 100 nodes has half as many.
const MOST_PLACES: usize = 20_000_000;

pub struct Take {
    pub moments: Vec<Moment>,
    pub interpolation: Interpolation,
}

pub struct Moment {
    pub time: f32,
    /// There is an entry for each of the model's nodes, but only those of the driven ones count.
    pub pose: Vec<Placed>,
    /// There is one for each leg.
    pub footprints: Vec<Footprint>,
    /// The direction of the library's bone, for each of those that are compared.
    pub directions: Vec<DVec3>,
}

/// Where one foot of the library is at one moment, at the model's scale.
#[derive(Debug, Clone, Copy)]
pub struct Footprint {
    pub points: [DVec3; 3],
    pub left: DVec3,
}

impl Footprint {
    fn new(sole: &Sole, theirs: &[Placed], scale: DVec3) -> Self {
        let points = sole.points.map(|point| point.place(theirs) * scale);
        Self { points, left: theirs[sole.points[0].joint].attitude * DVec3::X }
    }

    pub fn height(&self) -> f64 {
        self.points[0].y.min(self.points[1].y).min(self.points[2].y)
    }
}

const UNMOVED: Placed = Placed { attitude: DQuat::IDENTITY, position: DVec3::ZERO, size: 1.0 };

impl Take {
    pub fn new(plan: &Plan, library: &Scene, animation: usize) -> Result<Self> {
        let clip = &library.animations[animation];
        let channels = clip.channels.iter().filter(|channel| Property::OF_TRANSFORM.contains(&channel.property));
        let tracks: Vec<&Track> = channels.map(|channel| &channel.track).collect();
        let nodes = plan.model.straightening.len();
        let check =
            |poses: usize| limits::check(poses.saturating_mul(nodes), MOST_PLACES, "samples of a node in one clip");
        let (times, interpolation) = sampling::times(&tracks, clip, RATE, check)?;

        let readers: Vec<_> = plan.watched().into_iter().map(|node| (node, plan.library.reader(node))).collect();
        let mut theirs = vec![UNMOVED; library.nodes.len()];
        let mut moment_at = |time: f32| {
            let world = library.world_transforms(&library.locals(Some(animation), time.into()).0);
            readers.iter().for_each(|(node, read)| theirs[*node] = read(&world[*node]));
            let mut pose = vec![UNMOVED; nodes];
            plan.pose(&theirs, &mut pose);
            Moment {
                time,
                pose,
                footprints: plan.legs.iter().map(|leg| Footprint::new(&leg.their_sole, &theirs, plan.scale)).collect(),
                directions: plan
                    .bones
                    .iter()
                    .map(|bone| bone.theirs[1].place(&theirs) - bone.theirs[0].place(&theirs))
                    .collect(),
            }
        };
        let mut moments: Vec<Moment> = Vec::new();
        for &time in times.iter() {
            let mut waiting = vec![(moment_at(time), 0)];
            while let Some((next, halvings)) = waiting.pop() {
                let may_halve = interpolation == Interpolation::Linear && halvings < MOST_HALVINGS;
                match moments.last().filter(|last| may_halve && is_wide_step(plan, last, &next)) {
                    Some(last) => {
                        let middle = moment_at(last.time.midpoint(next.time));
                        waiting.extend([(next, halvings + 1), (middle, halvings + 1)]);
                    }
                    None => moments.push(next),
                }
            }
            check(moments.len())?;
        }
        Ok(Self { moments, interpolation })
    }

    /// Whether the legs end as they began.
    pub fn is_loop(&self, plan: &Plan) -> bool {
        let ends = [0, self.moments.len() - 1].map(|end| &self.moments[end].pose);
        plan.legs.iter().all(|leg| {
            let [first, last] = ends.map(|pose| leg.limb.end.place(pose) - pose[leg.limb.upper].position);
            first.distance(last) < 0.02 * leg.limb.length(&plan.model)
        })
    }
}

fn is_wide_step(plan: &Plan, from: &Moment, to: &Moment) -> bool {
    let is_wide = |node: usize| {
        from.pose[node].attitude.dot(to.pose[node].attitude).abs() < 1.0 - WIDEST_TURN * WIDEST_TURN / 8.0
    };
    to.time - from.time > 10.0 * STEP_SECONDS && plan.drives.iter().any(|drive| is_wide(drive.node))
}

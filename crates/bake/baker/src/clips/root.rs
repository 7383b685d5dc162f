//! A clip's travel and turn on the ground, from the path of its root joint.
//!
//! A joint on the ground was animated to be the root, and is followed exactly. Hips also sway, and pinning them would
//! make the feet slide, so their sway around a steady line or arc is left in the pose.

use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec2};
use vatforge_scene::{NodePath, Scene, Trs};

use super::ground::{Move, on_ground};
use super::nodes::Trunk;

/// The path is surveyed at this rate, whatever the bake's, but within a budget of nodes visited.
const RATE: f64 = 120.0;
const MOST_VISITS: usize = 200_000;
const MOST_CANDIDATES: usize = 8;
/// A joint this far up the skeleton is part of the body.
const BODY_HEIGHT: f64 = 0.2;
/// The most that is sway: a share of the joint's height, and radians.
const SWAY: (f64, f64) = (1.0 / 3.0, TAU / 6.0);
/// Likewise, the most that is only the seam of a cycle that should close.
const SEAM: (f64, f64) = (0.03, TAU / 72.0);

#[derive(Debug)]
pub(super) struct Root {
    pub joint: usize,
    path: NodePath,
    /// On the source's timeline.
    start: f64,
    duration: f64,
    origin: DVec2,
    unturn: DQuat,
    /// The yaw at even steps from start to end.
    yaws: Vec<f64>,
    /// The whole clip's move.
    total: Move,
    has_steady_turn: bool,
    has_steady_travel: bool,
}

impl Root {
    /// Without a `joint`, takes the highest node of the trunk that travels or turns, if any does.
    pub fn find(
        scene: &Scene,
        trunk: &Trunk,
        joint: Option<usize>,
        animation: usize,
        [start, end]: [f64; 2],
        closes: bool,
    ) -> Option<Self> {
        let world = scene.pose(Some(animation), start).world;
        let heights = || trunk.carriers.iter().map(|&node| world[node].translation.y);
        let (floor, top) = (heights().reduce(f64::min)?, heights().reduce(f64::max)?);
        let candidates = joint.map_or_else(|| trunk.candidates(scene, animation), |joint| vec![joint]);
        candidates.into_iter().take(MOST_CANDIDATES).find_map(|joint| {
            let mut root = Self::following(NodePath::new(scene, animation, joint), joint, start, end - start);
            let least = 1e-5 * (top - floor) + 1e-6;
            let moves =
                root.times().map(|time| root.at(time)).any(|at| at.shift.length() > least || at.yaw.abs() > 1e-4);
            let height = world[joint].translation.y - floor;
            if moves && height > BODY_HEIGHT * (top - floor) + least {
                root.leave_sway(height, closes);
            }
            moves.then_some(root)
        })
    }

    fn following(path: NodePath, joint: usize, start: f64, duration: f64) -> Self {
        let first = path.world(start);
        let steps = ((duration * RATE).ceil() as usize).min(MOST_VISITS / path.depth()).max(1);
        let mut root = Self {
            joint,
            path,
            start,
            duration,
            origin: on_ground(first.translation),
            unturn: Trs::nearest(&first).rotation.conjugate(),
            yaws: vec![0.0; steps + 1],
            total: Move::default(),
            has_steady_turn: false,
            has_steady_travel: false,
        };
        let headings: Vec<Option<f64>> =
            root.times().map(|time| root.heading(&root.path.world(start + time))).collect();
        root.yaws = unwound(&headings);
        root.total = root.at(duration);
        root
    }

    fn leave_sway(&mut self, height: f64, closes: bool) {
        let (mut end, mut yaw) = (self.total.apply(self.origin), self.total.yaw);
        if closes && yaw.abs() <= SEAM.1 {
            yaw = 0.0;
        }
        if closes && end.distance(self.origin) <= SEAM.0 * height {
            end = self.origin;
        }
        let total = Move::carrying(self.origin, end, yaw);
        let (mut has_steady_turn, mut has_steady_travel) = (true, true);
        for time in self.times() {
            let (real, steady) = (self.at(time), total.part(time / self.duration));
            has_steady_turn &= (real.yaw - steady.yaw).abs() <= SWAY.1;
            has_steady_travel &= real.apply(self.origin).distance(steady.apply(self.origin)) <= SWAY.0 * height;
        }
        (self.total, self.has_steady_turn) = (total, has_steady_turn);
        self.has_steady_travel = has_steady_travel;
    }

    fn times(&self) -> impl Iterator<Item = f64> + use<> {
        let (steps, duration) = (self.yaws.len() - 1, self.duration);
        (0..=steps).map(move |step| duration * step as f64 / steps as f64)
    }

    /// The twist about Y since the start. A joint that is tipped past its side, as in a somersault, has none to speak of.
    fn heading(&self, world: &DAffine3) -> Option<f64> {
        let turn = Trs::nearest(world).rotation * self.unturn;
        let is_upright = turn.y * turn.y + turn.w * turn.w >= 0.5 && world.matrix3.determinant() != 0.0;
        is_upright.then(|| 2.0 * libm::atan2(turn.y, turn.w))
    }

    /// The move from the clip's start to a time within it.
    pub fn at(&self, time: f64) -> Move {
        if time <= 0.0 || self.duration <= 0.0 {
            return Move::default();
        }
        let (share, world) = (time / self.duration, self.path.world(self.start + time));
        let steady = self.total.part(share);
        let place = if self.has_steady_travel { steady.apply(self.origin) } else { on_ground(world.translation) };
        if self.has_steady_turn {
            return Move::carrying(self.origin, place, steady.yaw);
        }
        let along = share * (self.yaws.len() - 1) as f64;
        let step = (along as usize).min(self.yaws.len() - 2);
        let guess = self.yaws[step] + (self.yaws[step + 1] - self.yaws[step]) * (along - step as f64);
        Move::carrying(self.origin, place, self.heading(&world).map_or(guess, |heading| nearest_turn(heading, guess)))
    }

    /// From where the joint starts to where it ends.
    pub fn mean_velocity(&self) -> DVec2 {
        (self.at(self.duration).apply(self.origin) - self.origin) / self.duration
    }

    /// The joint's mean speed over the ground, without its sway.
    pub fn speed(&self) -> f64 {
        let places: Vec<DVec2> = self.times().map(|time| self.at(time).apply(self.origin)).collect();
        places.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f64>() / self.duration
    }
}

/// The same direction as `heading`, within half a turn of `near`.
fn nearest_turn(heading: f64, near: f64) -> f64 {
    heading + TAU * ((near - heading) / TAU).round()
}

/// Counts whole turns, and goes evenly across the stretches that have no heading.
fn unwound(headings: &[Option<f64>]) -> Vec<f64> {
    let mut yaws = vec![0.0];
    for (step, heading) in headings.iter().enumerate().skip(1) {
        let Some(heading) = *heading else { continue };
        let (last, gap) = (yaws[yaws.len() - 1], step + 1 - yaws.len());
        let change = nearest_turn(heading, last) - last;
        yaws.extend((1..=gap).map(|done| last + change * done as f64 / gap as f64));
    }
    yaws.resize(headings.len(), yaws[yaws.len() - 1]);
    yaws
}

//! Tells a walk on the spot from other clips, and finds how fast the ground passes under it.
//!
//! In such a walk, at least two legs go to and fro along one line and end where they began. Each is low on its way back,
//! which is when it is planted, and none stands still for long. The ground moves as the planted feet do.

use glam::{DVec2, DVec3};
use vatforge_scene::Scene;

use super::feet::{Feet, Foot};
use super::ground::on_ground;

/// A foot steps if it goes this share as far as the one that goes farthest.
const STEPPING: f64 = 0.35;
/// A foot comes back if it ends within this share of its path from where it began.
const COMES_BACK: f64 = 0.2;

/// These are shares of the model's height. A foot is planted this near to its lowest point on the way back.
const PLANTED: f64 = 0.015;
/// Only the feet that come this near to the lowest give the speed, since a heel or a hand may roll or swing above them.
const SOLE: f64 = 0.04;
/// A foot is lifted on its way forward if it is on average twice this much higher than on its way back.
const LIFT: f64 = 0.004;
/// A stride this long counts even if it is sloppy, and one of a third of it if it is straight and steady.
const LONG_STRIDE: f64 = 0.15;

/// How far feet may stray from their line, as a share of their travel along it, when they are straight and when sloppy.
const STRAIGHT: f64 = 0.2;
const SLOPPY: f64 = 0.6;
/// A foot keeps pace if its velocity is within this share of the ground's, and stands still below this share of it.
const KEEPS_PACE: f64 = 0.35;
const STANDS_STILL: f64 = 0.15;

/// One step of one foot's path.
#[derive(Clone, Copy)]
struct Step {
    /// Which step of the clip it is.
    index: usize,
    velocity: DVec2,
    height: f64,
}

impl Feet {
    /// The velocity of the ground under a clip that walks on the spot. `span` is on the source's timeline.
    pub fn ground_velocity(&self, scene: &Scene, animation: usize, span: [f64; 2]) -> Option<DVec2> {
        let (feet, duration) = (self.follow(scene, animation, span), span[1] - span[0]);
        let farthest = feet.iter().map(Foot::reach).fold(0.0, f64::max);
        let stepping: Vec<&Foot> = feet.iter().filter(|foot| foot.reach() >= STEPPING * farthest).collect();
        if !has_two_legs(scene, &stepping) || !stepping.iter().all(|foot| comes_back(foot)) {
            return None;
        }
        let (line, stray) = line_of_travel(&stepping)?;
        let lowest = stepping.iter().map(|foot| foot.lowest()).fold(f64::INFINITY, f64::min);
        let soles = stepping.iter().filter(|foot| foot.lowest() <= lowest + SOLE * self.height);
        let steps: Vec<Vec<Step>> = soles.map(|foot| steps(foot, duration)).collect();
        let lift = lift(&steps, line);
        let backwards = if lift > 0.0 { -line } else { line };
        let planted: Vec<Step> = steps.iter().flat_map(|own| planted(own, backwards, PLANTED * self.height)).collect();
        let speed = median(planted.iter().map(|step| step.velocity.dot(backwards)))?;
        let ground = backwards * speed;

        let stride = median(stepping.iter().map(|foot| foot.reach()))?;
        let keeping_pace = planted.iter().filter(|step| step.velocity.distance(ground) <= KEEPS_PACE * speed).count();
        let is_long = stride >= LONG_STRIDE * self.height;
        let is_neat =
            stride >= LONG_STRIDE / 3.0 * self.height && stray <= STRAIGHT && 2 * keeping_pace >= planted.len();
        let is_lifted = lift.abs() >= LIFT * self.height;
        let is_gait = if alternate(&stepping, line) {
            // Legs that only swing, as those of a toy do, are as low on the way forward as on the way back.
            is_lifted || is_long && stray <= STRAIGHT
        } else {
            // Legs that move together are hopping only if they push along the ground, and not through the air.
            let back = |steps: &[Step]| steps.iter().map(|step| step.velocity.dot(backwards).max(0.0)).sum::<f64>();
            is_lifted && back(&planted) >= 0.75 * back(&steps.concat())
        };
        // A foot cannot go back farther than the ground does in the whole clip.
        let covers_stride = speed * duration >= 0.8 * stride;
        let walks = is_gait && (is_neat || is_long && stray <= SLOPPY) && covers_stride;
        (walks && !self.stands(&feet, &planted, ground, duration)).then_some(ground)
    }

    /// Whether the model spends much of the clip on a foot that stays where it is, as in a lunge or a jump on the spot.
    fn stands(&self, feet: &[Foot], planted: &[Step], ground: DVec2, duration: f64) -> bool {
        let mut is_pushing = vec![false; feet[0].path.len()];
        for step in planted.iter().filter(|step| step.velocity.dot(ground) > 0.4 * ground.length_squared()) {
            is_pushing[step.index] = true;
        }
        let mut is_standing = vec![false; is_pushing.len()];
        for foot in feet {
            let top = foot.lowest() + PLANTED * self.height;
            for step in steps(foot, duration).into_iter().filter(|step| step.height <= top && !is_pushing[step.index]) {
                is_standing[step.index] |= step.velocity.length() < STANDS_STILL * ground.length();
            }
        }
        let count = |marks: &[bool]| marks.iter().filter(|&&mark| mark).count() as f64;
        count(&is_standing) > 0.6 * count(&is_pushing)
    }
}

fn steps(foot: &Foot, duration: f64) -> Vec<Step> {
    let rate = (foot.path.len() - 1) as f64 / duration;
    let step = |(index, &[from, to]): (usize, &[DVec3; 2])| Step {
        index,
        velocity: on_ground(to - from) * rate,
        height: from.y.midpoint(to.y),
    };
    foot.path.array_windows().enumerate().map(step).collect()
}

/// An ankle and its toe are one leg.
fn has_two_legs(scene: &Scene, feet: &[&Foot]) -> bool {
    let carries = |upper: &Foot, lower: &Foot| scene.lineage(lower.node).any(|node| node == upper.node);
    feet.iter().any(|one| feet.iter().any(|other| !carries(one, other) && !carries(other, one)))
}

fn comes_back(foot: &Foot) -> bool {
    let length: f64 = foot.path.array_windows().map(|[from, to]| from.distance(*to)).sum();
    foot.path[0].distance(foot.path[foot.path.len() - 1]) <= COMES_BACK * length
}

/// A foot's path over the ground, from its middle.
fn centred(foot: &Foot) -> impl Iterator<Item = DVec2> {
    let middle = foot.path.iter().sum::<DVec3>() / foot.path.len() as f64;
    foot.path.iter().map(move |&place| on_ground(place - middle))
}

/// The direction in which the feet move most, and how far they move across it as a share of that.
fn line_of_travel(feet: &[&Foot]) -> Option<(DVec2, f64)> {
    let (mut squares, mut product) = (DVec2::ZERO, 0.0);
    for place in feet.iter().flat_map(|foot| centred(foot)) {
        squares += place * place;
        product += place.x * place.y;
    }
    // The eigenvalues of the covariance are its mean plus and minus this.
    let half_gap = DVec2::new((squares.x - squares.y) / 2.0, product).length();
    let [along, across] = [half_gap, -half_gap].map(|gap| squares.element_sum() / 2.0 + gap);
    let line = if squares.x > squares.y {
        DVec2::new(along - squares.y, product)
    } else {
        DVec2::new(product, along - squares.x)
    };
    Some((line.try_normalize()?, (across.max(0.0) / along).sqrt()))
}

/// Half of how much higher the feet are while they go along the line than while they go against it.
fn lift(feet: &[Vec<Step>], line: DVec2) -> f64 {
    let (mut moment, mut travel) = (0.0, 0.0);
    for steps in feet {
        let mean_height = steps.iter().map(|step| step.height).sum::<f64>() / steps.len() as f64;
        for step in steps {
            moment += step.velocity.dot(line) * (step.height - mean_height);
            travel += step.velocity.dot(line).abs();
        }
    }
    moment / travel
}

/// Whether some foot tends to be in front while another is behind.
fn alternate(feet: &[&Foot], line: DVec2) -> bool {
    let along: Vec<Vec<f64>> = feet.iter().map(|foot| centred(foot).map(|place| place.dot(line)).collect()).collect();
    let dot = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
    along.iter().any(|one| along.iter().any(|other| dot(one, other) < 0.0))
}

/// The steps of one foot that go backwards and are within `band` of the lowest, or else the lowest quarter of those.
fn planted(steps: &[Step], backwards: DVec2, band: f64) -> Vec<Step> {
    let mut back: Vec<Step> = steps.iter().copied().filter(|step| step.velocity.dot(backwards) > 0.0).collect();
    back.sort_by(|a, b| a.height.total_cmp(&b.height));
    let low = back.partition_point(|step| step.height <= back[0].height + band);
    back.truncate(low.max(back.len() / 4));
    back
}

/// The lower of the two middle values.
fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len().checked_sub(1)? / 2).copied()
}

//! How far the points that play are from those that should. A bake and a check both use this.

use glam::{Vec3, Vec4};
use vatforge_core::{Finding, Result, Rule, Severity, describe_length};
use vatforge_package::Manifest;
use vatforge_package::play::Points;

use super::plan::SimulationPlan;
use crate::search::WorstInPlay;
use crate::{attributes, colors, findings};

/// The worst of one frame's points.
#[derive(Debug, Clone, Copy, Default)]
pub struct Misses {
    /// In metres, at the vertex that is farthest off.
    pub position: f32,
    /// The same just before the next frame, where a fluid's velocities have taken it.
    pub end: f32,
    /// The distance between the tips of two unit normals.
    normal: f32,
    color: f32,
    attribute: f32,
    /// In steps of the UV texture.
    uv: f32,
    /// Whether it has another number of triangles or slots, so that nothing could be compared.
    is_unlike: bool,
}

/// The worst of some figure, and the frame that has it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Worst {
    pub value: f32,
    pub frame: usize,
}

/// A figure that is not a number is the worst.
fn largest(figures: impl Iterator<Item = f32>) -> f32 {
    f32::from_bits(figures.map(|figure| figure.abs().to_bits()).max().unwrap_or(0)).min(f32::INFINITY)
}

/// The largest gap between the entries of two lists. One that is played where the other is not has every gap.
fn gap<T: Copy>(wanted: &[T], played: &[T], pairs: Option<&[[u32; 2]]>, between: impl Fn(T, T) -> f32) -> f32 {
    match pairs {
        _ if wanted.is_empty() => 0.0,
        _ if played.is_empty() => f32::INFINITY,
        None => largest(wanted.iter().zip(played).map(|(&wanted, &played)| between(wanted, played))),
        Some(pairs) => largest(pairs.iter().map(|&[own, other]| between(wanted[own as usize], played[other as usize]))),
    }
}

impl SimulationPlan<'_> {
    /// Also leaves in `distances` how far off each of the played points is.
    pub fn compare(&self, manifest: &Manifest, wanted: &Points, played: &Points, distances: &mut Vec<f32>) -> Misses {
        distances.clear();
        if wanted.corners.len() != played.corners.len() || wanted.scales.len() != played.scales.len() {
            return Misses { is_unlike: true, ..Misses::default() };
        }
        // Points that are numbered in another way are compared corner by corner.
        let is_renumbered = wanted.corners != played.corners;
        let corners =
            || wanted.corners.iter().zip(&played.corners).map(|(&own, &other)| [own, other]).collect::<Vec<_>>();
        let pairs = is_renumbered.then(corners);
        let pairs = pairs.as_deref();
        self.measure(wanted, played, pairs, distances);
        let is_clamped = manifest.color.as_ref().is_some_and(|texture| !texture.format.is_float());
        let color =
            |wanted: Vec4, played| colors::difference(played, if is_clamped { wanted.min(Vec4::ONE) } else { wanted });
        let uv_range =
            self.survey.all.uvs.map_or(1.0, |[min, max]| (max - min).max(min.abs() / 64.0).max_element().max(1e-6));
        let ends = if played.ends.is_empty() { &played.positions } else { &played.ends };
        let carried = |carrying: &attributes::Carrying| {
            let gauge = carrying.gauge();
            gap(&wanted.attributes, &played.attributes, pairs, |wanted, played| gauge(played, wanted))
        };
        Misses {
            position: largest(distances.iter().copied()),
            end: gap(&wanted.ends, ends, pairs, Vec3::distance_squared).sqrt(),
            normal: gap(&wanted.normals, &played.normals, pairs, |wanted, played| {
                played.normalize_or_zero().distance_squared(wanted)
            })
            .sqrt(),
            color: gap(&wanted.colors, &played.colors, pairs, color),
            attribute: self.carrying.as_ref().map_or(0.0, carried),
            uv: gap(&wanted.uvs, &played.uvs, pairs, |wanted, played| (wanted - played).abs().max_element()) / uv_range
                * 65535.0,
            is_unlike: false,
        }
    }

    fn measure(&self, wanted: &Points, played: &Points, pairs: Option<&[[u32; 2]]>, distances: &mut Vec<f32>) {
        if let Some(pairs) = pairs {
            distances.resize(played.positions.len(), 0.0);
            for &[own, other] in pairs {
                let distance = wanted.positions[own as usize].distance(played.positions[other as usize]);
                distances[other as usize] = largest([distances[other as usize], distance].into_iter());
            }
            return;
        }
        distances.extend(wanted.positions.iter().zip(&played.positions).map(|(own, &other)| own.distance(other)));
        for (slot, (&scale, &other)) in wanted.scales.iter().zip(&played.scales).enumerate() {
            let [own, turned] =
                [wanted, played].map(|points| points.rotations.get(slot).map_or(Vec4::W, |&turn| turn.into()));
            let turn = 2.0 * own.distance(turned).min(own.distance(-turned));
            distances[slot] += self.reach * ((scale - other).abs() + scale * turn);
        }
    }
}

/// The worst of all frames.
#[derive(Debug, Clone)]
pub struct Tally {
    pub position: Worst,
    pub in_play: WorstInPlay,
    /// It is there when normals are played.
    pub normal_degrees: Option<f32>,
    /// The worst that can play from each frame up to the next.
    pub by_frame: Vec<f32>,
    misses: Vec<Misses>,
    /// Whether the frames are not the source's own, which accounts for most of the error in play.
    is_resampled: bool,
    /// Particles that live and die between two frames.
    unseen: usize,
    /// Whether its colour texture stops at 1.
    clips_colors: bool,
}

fn worst(figures: impl Iterator<Item = f32>) -> Worst {
    let each = figures.enumerate().map(|(frame, value)| Worst { value, frame });
    each.reduce(|worst, other| if other.value > worst.value { other } else { worst }).unwrap_or_default()
}

impl Tally {
    /// There is an entry of `misses` for each frame.
    pub fn new(plan: &SimulationPlan<'_>, manifest: &Manifest, misses: Vec<Misses>) -> Result<Self> {
        let skipped = plan.skipped_samples()?;
        // Points move in straight lines, so rounding is at its worst at one end.
        let rounding = |frame: usize| {
            let next = misses.get(frame + 1).filter(|_| plan.shape.is_some() && skipped[frame].metres > 0.0);
            misses[frame].position.max(misses[frame].end).max(next.map_or(0.0, |next| next.position))
        };
        let by_frame: Vec<f32> = (0..misses.len()).map(|frame| rounding(frame) + skipped[frame].metres).collect();
        let Worst { value, frame } = worst(by_frame.iter().copied());
        let at_end = f32::from(misses[frame].end > misses[frame].position);
        let share = if skipped[frame].metres > 0.0 { skipped[frame].share } else { at_end };
        let chord = worst(misses.iter().map(|misses| misses.normal)).value;
        Ok(Self {
            position: worst(misses.iter().map(|misses| misses.position)),
            in_play: WorstInPlay { metres: value.into(), place: plan.place(frame, share) },
            normal_degrees: manifest.normal.is_some().then(|| 2.0 * libm::asinf((chord / 2.0).min(1.0)).to_degrees()),
            by_frame,
            misses,
            is_resampled: skipped.iter().any(|skipped| skipped.metres > 0.0),
            clips_colors: manifest.color.as_ref().is_some_and(|texture| !texture.format.is_float()),
            unseen: skipped.iter().map(|skipped| skipped.unseen).sum(),
        })
    }

    fn worst_of(&self, figure: fn(&Misses) -> f32) -> Worst {
        worst(self.misses.iter().map(figure))
    }

    /// Holds the stored frames to a limit in metres, and the other figures to theirs.
    pub fn on_frames(&self, plan: &SimulationPlan<'_>, limit: f64, normal_limit: f64, fix: &str) -> Vec<Finding> {
        let place = |worst: Worst| plan.place(worst.frame, 0.0);
        let mut found = Vec::new();
        let unlike = self.misses.iter().filter(|misses| misses.is_unlike).count();
        if let Some(first) = self.misses.iter().position(|misses| misses.is_unlike) {
            let message = format!(
                "{unlike} frames have other triangles or slots than the source, first in {}",
                plan.place(first, 0.0)
            );
            found.push(Finding::new(Rule::Topology, unlike, message, fix));
        }
        let stored = self.worst_of(|misses| misses.position.max(misses.end));
        if f64::from(stored.value) > limit {
            let [distance, most] = [stored.value.into(), limit].map(describe_length);
            let count = self.misses.iter().filter(|misses| f64::from(misses.position.max(misses.end)) > limit).count();
            let message = format!(
                "a vertex is {distance} from the source in {}; the limit is {most}, exceeded on {count} frames",
                place(stored)
            );
            found.push(Finding::new(Rule::PositionError, count, message, fix));
        }
        if let Some(degrees) = self.normal_degrees.filter(|&degrees| f64::from(degrees) > normal_limit) {
            let place = place(self.worst_of(|misses| misses.normal));
            let message =
                format!("a normal is {degrees:.2} degrees from the source's in {place}; the limit is {normal_limit}");
            found.push(Finding::new(
                Rule::NormalError,
                1,
                message,
                "bake again, or allow it with --limit normal-error=DEGREES",
            ));
        }
        let (color, most) = (self.worst_of(|misses| misses.color), colors::FRAME_LIMIT);
        if color.value > most {
            let message =
                format!("a colour is {:.3} from the source's in {}; the limit is {most}", color.value, place(color));
            found.push(Finding::new(Rule::ColorError, 1, message, "bake the package again"));
        }
        let brightest = plan.survey.all.brightest;
        if self.clips_colors && brightest > 1.0 + most {
            let message = format!("colours of up to {brightest:.2} were cut off at 1, since a PNG holds no more");
            let fix = "scale the colours down in the source, or carry them to the material with --attribute";
            found.push(Finding::new(Rule::DroppedChannel, 1, message, fix).with_severity(Severity::Warning));
        }
        let uv = self.worst_of(|misses| misses.uv);
        if uv.value > 1.0 {
            let message = format!("a UV is not the source's in {}", place(uv));
            found.push(Finding::new(Rule::AttributeError, 1, message, "bake the package again"));
        }
        let attribute = self.worst_of(|misses| misses.attribute);
        found.extend(attributes::finding(attribute.value, &place(attribute)));
        found
    }

    /// Holds the instants between frames to a limit in metres, which it is an error to miss if it was promised.
    pub fn between_frames(&self, limit: f64, is_promised: bool) -> Vec<Finding> {
        let WorstInPlay { metres, place } = &self.in_play;
        let fix = "bake without --fps and --max-fps, so that each of the source's samples is a frame";
        let mut found = Vec::new();
        // Where the frames themselves are wrong, leaving samples out is not to blame.
        if *metres > limit && self.is_resampled && f64::from(self.position.value) <= limit {
            let finding = findings::between_frames(
                &[&place.clip],
                *metres,
                place,
                limit,
                format!("{fix}, and export them at an even rate"),
            );
            found.push(if is_promised { finding.with_severity(Severity::Error) } else { finding });
        }
        if self.unseen > 0 {
            let message = format!("{} particles live and die between two frames, so they are never drawn", self.unseen);
            found.push(Finding::new(Rule::DroppedGeometry, self.unseen, message, fix).with_severity(Severity::Warning));
        }
        found
    }
}

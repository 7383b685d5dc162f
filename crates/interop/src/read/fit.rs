//! Judges a reading of an export by its result: real surfaces keep their edge lengths roughly, agree with their baked
//! normals and stay inside their bounds.

use glam::Vec3;
use vatforge_core::Rule;

use super::{Log, Mesh, Normals, Reading, SoftTextures};
use crate::Axes;
use crate::axes::Bounds;

const SAMPLED_FRAMES: usize = 16;
const SAMPLED_TRIANGLES: usize = 4000;
/// An edge that grows by this factor is torn.
const TORN: f32 = 4.0;
/// A triangle that shrinks to this share of its size is hidden, and says nothing of the reading.
const COLLAPSED: f32 = 2e-3;
/// Unrelated normals are off by 0.5 to 1, and coarsely packed ones by 0.03.
const WRONG_NORMALS: f32 = 0.25;

/// Means over a sample of triangles and frames.
#[derive(Debug, Clone, Copy, Default)]
struct Fit {
    /// An edge's change of length, over the mean of its two lengths.
    stretch: f32,
    /// The share of edges that are torn.
    torn: f32,
    /// The change in the cosine between a face and its vertex normals.
    normals: Option<f32>,
    /// The share of vertices outside the bounds.
    outside: f32,
}

impl Fit {
    fn misfit(&self) -> f32 {
        self.stretch + self.normals.unwrap_or(0.0) + self.outside
    }

    /// A surface may really stretch, but then its normals still belong to it.
    fn is_torn(&self) -> bool {
        self.normals.map_or(self.torn > 0.1, |normals| normals > WRONG_NORMALS && self.stretch > 0.1)
    }

    fn is_plausible(&self) -> bool {
        !self.is_torn() && self.outside < 0.1
    }

    fn beats(&self, other: &Self) -> bool {
        1.15 * self.misfit() + 0.002 < other.misfit()
    }

    fn has_far_better_normals_than(&self, other: &Self) -> bool {
        self.normals.zip(other.normals).is_some_and(|(own, other)| own + 0.005 < 0.5 * other)
    }
}

/// What the files leave open.
pub(crate) struct Choices {
    /// The axes that a file or a flag states.
    pub stated: Option<Axes>,
    /// The readings of each possible scale, the usual one first; within one, a reading for each possible set of axes.
    pub scales: Vec<Vec<Reading>>,
    /// Where the export says that its vertices stay, in metres.
    pub bounds: Option<Bounds>,
}

type Judged = (Reading, Fit);

/// Picks the reading that the files support, and says how. Packed normals that turn out to be other data are dropped.
pub(crate) fn choose(mesh: &Mesh, textures: &mut SoftTextures, choices: &Choices, log: &mut Log) -> Reading {
    let judge = Judge::new(mesh, textures, choices.bounds);
    let judged = |readings: &Vec<Reading>| readings.iter().map(|reading| (*reading, judge.fit(reading))).collect();
    let scales: Vec<Vec<Judged>> = choices.scales.iter().map(judged).collect();
    let (mut candidates, mut chosen) = (&scales[0], best(&scales[0], choices.stated));
    for scale in &scales[1..] {
        // Shrinking the motion always spares the edges, so only a failure or the normals can speak for another scale.
        let other = best(scale, choices.stated);
        let is_better = !chosen.1.is_plausible() || other.1.has_far_better_normals_than(&chosen.1);
        if is_better && other.1.is_plausible() {
            (candidates, chosen) = (scale, other);
        }
    }
    let has_foreign_alpha = |(_, fit): &Judged| fit.normals > Some(2.0 * WRONG_NORMALS);
    if matches!(textures.normals, Normals::Packed(_))
        && candidates.iter().all(has_foreign_alpha)
        && chosen.1.torn < 0.01
    {
        textures.normals = Normals::None;
        log.dropped("the position texture's alpha does not hold normals, so they were recomputed from the faces");
        return choose(mesh, textures, choices, log);
    }
    report_axes(&judge, candidates, &chosen, choices.stated.is_some(), log);
    chosen.0
}

/// The earliest of those that no other beats.
fn best(candidates: &[Judged], stated: Option<Axes>) -> Judged {
    let is_unbeaten = |(_, fit): &&Judged| !candidates.iter().any(|(_, other)| other.beats(fit));
    let named = candidates.iter().find(|(reading, _)| Some(reading.axes) == stated);
    *named.or_else(|| candidates.iter().find(is_unbeaten)).unwrap_or(&candidates[0])
}

fn report_axes(judge: &Judge, candidates: &[Judged], (reading, fit): &Judged, is_stated: bool, log: &mut Log) {
    let (better, better_fit) = best(candidates, None);
    let has_wrong_axes = 2.0 * better_fit.misfit() + 0.01 < fit.misfit() && better_fit.is_plausible();
    if fit.is_torn() || has_wrong_axes {
        let message = format!(
            "read as {}, the textures do not fit the mesh: edges change length by {:.0}% on average, and {:.0}% grow over {TORN} times",
            reading.axes.title(),
            100.0 * fit.stretch,
            100.0 * fit.torn
        );
        let fix = if has_wrong_axes {
            format!("they fit as {}: give --export-axes {}", better.axes.title(), better.axes)
        } else {
            "use the mesh and textures of one export; if they are, check --export-units and --export-bounds".to_owned()
        };
        return log.note(Rule::StretchedEdges, 1, message, fix);
    }
    if is_stated {
        return;
    }
    let rivals = candidates.iter().filter(|(other, other_fit)| !fit.beats(other_fit) && judge.differ(reading, other));
    log.axes(reading.axes, "edge lengths and normals", rivals.map(|(rival, _)| rival.axes).collect());
}

struct Judge<'a> {
    textures: &'a SoftTextures,
    positions: Vec<Vec3>,
    /// Each with the cosine between its face and its vertex normals at rest.
    triangles: Vec<([usize; 3], f32)>,
    frames: Vec<usize>,
    bounds: Option<Bounds>,
}

impl<'a> Judge<'a> {
    fn new(mesh: &Mesh, textures: &'a SoftTextures, bounds: Option<Bounds>) -> Self {
        let (positions, normals, all) = (mesh.positions().collect::<Vec<_>>(), mesh.normals(), mesh.triangles());
        let with_cosine = |&corners: &[usize; 3]| {
            let cosine = normals.as_ref().and_then(|n| facing(corners.map(|c| positions[c]), corners.map(|c| n[c])));
            (corners, cosine.unwrap_or(1.0))
        };
        let triangles = all.iter().step_by(all.len() / SAMPLED_TRIANGLES + 1).map(with_cosine).collect();
        let frames = (0..textures.grid.frames).step_by(textures.grid.frames / SAMPLED_FRAMES + 1).collect();
        let bounds = bounds.map(|bounds| bounds.grown(0.02 * bounds.extent().length()));
        Self { textures, positions, triangles, frames, bounds }
    }

    fn posed(&self, reading: &Reading, vertex: usize, frame: usize) -> Vec3 {
        let rest = self.positions[vertex] * reading.mesh_scale;
        self.textures.position(reading, rest, self.textures.grid.at(vertex, frame))
    }

    fn fit(&self, reading: &Reading) -> Fit {
        // Rounding alone deforms a triangle that is only a few steps across.
        let noise = 3.0 * self.textures.step * reading.range.extent().max_element() / reading.units;
        let [mut stretch, mut torn, mut normals, mut outside] = [Mean::default(); 4];
        for &(corners, rest_cosine) in &self.triangles {
            let rest = edge_lengths(corners.map(|corner| self.positions[corner] * reading.mesh_scale));
            for &frame in &self.frames {
                let posed = corners.map(|corner| self.posed(reading, corner, frame));
                outside.add(f32::from(self.bounds.is_some_and(|bounds| !bounds.holds(posed[0]))));
                let lengths = edge_lengths(posed);
                let is_hidden = lengths.max_element() <= noise.max(COLLAPSED * rest.max_element());
                if is_hidden || rest.max(lengths).min_element() <= noise {
                    continue;
                }
                stretch.add((2.0 * (lengths - rest).abs() / (lengths + rest)).element_sum() / 3.0);
                torn.add(lengths.cmpgt(TORN * rest).bitmask().count_ones() as f32 / 3.0);
                let baked = corners.map(|c| self.textures.normal(reading.axes, self.textures.grid.at(c, frame)));
                if let Some(cosine) = facing(posed, baked.map(Option::unwrap_or_default)) {
                    normals.add((cosine - rest_cosine).abs());
                }
            }
        }
        let [stretch, torn, outside] = [stretch, torn, outside].map(|mean| mean.get().unwrap_or(0.0));
        Fit { stretch, torn, normals: normals.get(), outside }
    }

    /// Whether anyone could see which of two readings was used.
    fn differ(&self, a: &Reading, b: &Reading) -> bool {
        let visible = 1e-3 * a.mesh_scale * Bounds::around(self.positions.iter().copied()).extent().length();
        let differs_at = |vertex, frame| self.posed(a, vertex, frame).distance(self.posed(b, vertex, frame)) > visible;
        self.triangles.iter().any(|(corners, _)| self.frames.iter().any(|&frame| differs_at(corners[0], frame)))
    }
}

fn edge_lengths([a, b, c]: [Vec3; 3]) -> Vec3 {
    Vec3::new(a.distance(b), b.distance(c), c.distance(a))
}

/// The cosine between a face and the mean of its vertex normals.
fn facing([a, b, c]: [Vec3; 3], normals: [Vec3; 3]) -> Option<f32> {
    Some((b - a).cross(c - a).try_normalize()?.dot(normals.iter().sum::<Vec3>().try_normalize()?))
}

#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f64,
    count: u32,
}

impl Mean {
    fn add(&mut self, value: f32) {
        self.sum += f64::from(value);
        self.count += 1;
    }

    fn get(self) -> Option<f32> {
        (self.count > 0).then(|| (self.sum / f64::from(self.count)) as f32)
    }
}

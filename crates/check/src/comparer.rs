//! One thread's means of holding a decoded moment against the bounds and the source.

use std::ops::Range;

use glam::Vec3;
use vatforge_bake::SPAN;
use vatforge_core::Result;
use vatforge_deform::{Deformer, Detail, Span};
use vatforge_package::Kernels;
use vatforge_package::manifest::{Box3, Clip};
use vatforge_package::play::{Player, Posed, Texels, Wanted};

use crate::matching::Matched;
use crate::spans::{gather, span, straighten_tangents};
use crate::tally::{Histogram, Measure, Moment, Peak, Worst};

/// What all threads compare by.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a, 'p> {
    pub player: &'a Player<'p>,
    pub matched: Option<&'a Matched<'a>>,
    pub kernels: Kernels,
}

pub(crate) struct Comparer<'a, 'p> {
    subject: Subject<'a, 'p>,
    /// With shading for the frames, and without for the moments between them.
    deformers: Option<[Deformer<'a>; 2]>,
    gathered: Posed,
    squares: Vec<f32>,
    pub posed: Posed,
    pub worst: Worst,
    pub histogram: Histogram,
}

impl<'a, 'p> Comparer<'a, 'p> {
    pub fn new(subject: Subject<'a, 'p>) -> Self {
        let details = [Detail::Shading, Detail::Positions];
        Self {
            subject,
            deformers: subject
                .matched
                .map(|matched| details.map(|one| Deformer::new(&matched.reference.plan.model, one))),
            gathered: Posed::new(Wanted::Everything),
            squares: Vec::new(),
            posed: Posed::new(Wanted::Everything),
            worst: Worst::default(),
            histogram: Histogram::default(),
        }
    }

    pub fn on_frame(&mut self, moment: &mut Moment, texels: Texels<'_>) -> Result<()> {
        let clip = &self.subject.player.manifest.clips[moment.clip];
        self.posed.wanted = Wanted::Everything;
        self.subject.player.decode(clip, [texels; 2], 0.0, &mut self.posed);
        if self.subject.player.manifest.tangent.is_none() {
            straighten_tangents(&mut self.posed);
        }
        moment.size = self.hold_to_bounds(moment, clip).diagonal();
        self.hold_to_source(moment, clip.frame_time(moment.k), Measure::Position)
    }

    pub fn between(&mut self, moment: &mut Moment, texels: [Texels<'_>; 2]) -> Result<()> {
        let clip = &self.subject.player.manifest.clips[moment.clip];
        let planned = self.subject.matched.and_then(|matched| matched.reference.clips[moment.clip].as_ref());
        // A clip that steps in the source and in the package has no blending to measure.
        if planned.is_none_or(|planned| !planned.clip.interpolate && !clip.interpolate) {
            return Ok(());
        }
        self.posed.wanted = Wanted::Positions;
        self.subject.player.decode(clip, texels, if clip.interpolate { 0.5 } else { 0.0 }, &mut self.posed);
        self.hold_to_source(moment, clip.frame_time(moment.k).midpoint(clip.frame_time(moment.k + 1)), Measure::Between)
    }

    fn hold_to_bounds(&mut self, moment: &mut Moment, clip: &Clip) -> Box3 {
        let (count, whole) = (self.subject.player.vertices.list.len(), self.subject.player.manifest.bounds);
        let played = span(&self.posed, 0..count);
        let reach = self.subject.kernels.bounds(played.positions);
        let low = Vec3::from(clip.bounds.min).max(whole.min.into());
        let high = Vec3::from(clip.bounds.max).min(whole.max.into());
        if !(low.cmple(reach.min.into()).all() && high.cmpge(reach.max.into()).all()) {
            let beyond = |position: Vec3| {
                let rounding = position.abs() * 4.0 * f32::EPSILON;
                // One that is not finite is the texture's fault.
                let beyond = ((low - position).max(position - high) - rounding).max(Vec3::ZERO);
                if position.is_finite() { beyond.length_squared() } else { 0.0 }
            };
            let squares: Vec<f32> = (0..count).map(|vertex| beyond(played.position(vertex))).collect();
            record(self.subject, &mut self.worst, moment, Measure::Outside, 0..count, &squares);
        }
        reach
    }

    fn hold_to_source(&mut self, moment: &mut Moment, time: f64, measure: Measure) -> Result<()> {
        let Some((matched, deformers)) = self.subject.matched.zip(self.deformers.as_mut()) else { return Ok(()) };
        let Some(planned) = &matched.reference.clips[moment.clip] else { return Ok(()) };
        let (kernels, count, is_frame) = (self.subject.kernels, matched.points.len(), measure == Measure::Position);
        let deformer = &mut deformers[usize::from(!is_frame)];
        deformer.set_pose(&planned.pose(matched.reference.plan.model.scene, time))?;
        let mut reach = Box3::EMPTY;
        for vertices in (0..count).step_by(SPAN).map(|first| first..count.min(first + SPAN)) {
            let wanted = source_span(matched, deformer, vertices.clone(), &mut self.gathered);
            let got = span(&self.posed, vertices.clone());
            kernels.squared_distances(got.positions, wanted.positions, &mut self.squares);
            record(self.subject, &mut self.worst, moment, measure, vertices.clone(), &self.squares);
            if !is_frame {
                continue;
            }
            moment.squares += kernels.sum(&self.squares);
            self.histogram.count(&self.squares);
            reach = reach.union(kernels.bounds(wanted.positions));
            let directions = [
                (Measure::Normal, got.normals.zip(wanted.normals)),
                (Measure::Tangent, got.tangents.zip(wanted.tangents)),
            ];
            for (measure, (got, wanted)) in directions.into_iter().filter_map(|(measure, both)| Some((measure, both?)))
            {
                kernels.squared_chords(got, wanted, &mut self.squares);
                for vertex in self.posed.hidden.iter().filter(|vertex| vertices.contains(vertex)) {
                    self.squares[vertex - vertices.start] = 0.0;
                }
                record(self.subject, &mut self.worst, moment, measure, vertices.clone(), &self.squares);
            }
        }
        if is_frame {
            moment.size = reach.diagonal();
        }
        Ok(())
    }
}

/// The source's points for these vertices.
fn source_span<'s>(
    matched: &Matched<'_>,
    deformer: &'s mut Deformer<'_>,
    vertices: Range<usize>,
    scratch: &'s mut Posed,
) -> Span<'s> {
    if matched.is_in_order {
        return deformer.span(vertices);
    }
    gather(deformer.span(0..matched.reference.plan.model.point_count()), &matched.points[vertices.clone()], scratch);
    span(scratch, 0..vertices.len())
}

fn record(
    subject: Subject<'_, '_>,
    worst: &mut Worst,
    moment: &mut Moment,
    measure: Measure,
    vertices: Range<usize>,
    squares: &[f32],
) {
    let worst = &mut worst.0[measure as usize];
    worst.resize(subject.player.vertices.list.len(), 0.0);
    let largest = subject.kernels.raise(&mut worst[vertices.clone()], squares);
    let peak = moment.peaks[measure as usize].get_or_insert_default();
    if largest > peak.squared {
        let place = squares.iter().position(|&square| square == largest).unwrap_or(0);
        *peak = Peak { squared: largest, vertex: vertices.start + place };
    }
}

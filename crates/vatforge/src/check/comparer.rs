//! One thread's means of holding a decoded moment against the bounds and the source.

use std::ops::Range;

use glam::Vec3;
use vatforge_deform::{Deformer, Detail, Span};
use vatforge_package::manifest::{Box3, Clip};

use super::matching::Matched;
use super::pass::Pass;
use super::player::Posed;
use super::tally::{Histogram, Measure, Moment, Peak, Worst};
use super::texels::Texels;
use crate::Result;
use crate::plan::SPAN;

pub(super) struct Comparer<'a> {
    pass: &'a Pass<'a>,
    /// With shading for the frames, and without for the moments between them.
    deformers: Option<[Deformer<'a>; 2]>,
    gathered: Posed,
    squares: Vec<f32>,
    pub posed: Posed,
    pub worst: Worst,
    pub histogram: Histogram,
}

impl<'a> Comparer<'a> {
    pub fn new(pass: &'a Pass<'a>) -> Self {
        let details = [Detail::Shading, Detail::Positions];
        Self {
            pass,
            deformers: pass.matched.map(|matched| details.map(|one| Deformer::new(&matched.reference.plan.model, one))),
            gathered: Posed::default(),
            squares: Vec::new(),
            posed: Posed::default(),
            worst: Worst::default(),
            histogram: Histogram::default(),
        }
    }

    pub fn on_frame(&mut self, moment: &mut Moment, texels: Texels<'_>) -> Result<()> {
        let clip = &self.pass.package.manifest.clips[moment.clip];
        self.pass.player.on_frame(clip, texels, &mut self.posed);
        moment.size = self.hold_to_bounds(moment, clip).diagonal();
        self.hold_to_source(moment, clip.frame_time(moment.k), Measure::Position)
    }

    pub fn between(&mut self, moment: &mut Moment, texels: [Texels<'_>; 2]) -> Result<()> {
        let clip = &self.pass.package.manifest.clips[moment.clip];
        let planned = self.pass.matched.and_then(|matched| matched.reference.clips[moment.clip].as_ref());
        // A clip that steps in the source and in the package has no blending to measure.
        if planned.is_none_or(|planned| !planned.clip.interpolate && !clip.interpolate) {
            return Ok(());
        }
        self.pass.player.between(clip, texels, if clip.interpolate { 0.5 } else { 0.0 }, &mut self.posed);
        self.hold_to_source(moment, clip.frame_time(moment.k).midpoint(clip.frame_time(moment.k + 1)), Measure::Between)
    }

    fn hold_to_bounds(&mut self, moment: &mut Moment, clip: &Clip) -> Box3 {
        let (count, whole) = (self.pass.probes.list.len(), self.pass.package.manifest.bounds);
        let span = self.posed.span(0..count);
        let reach = self.pass.meter.bounds(span.positions);
        let low = Vec3::from(clip.bounds.min).max(whole.min.into());
        let high = Vec3::from(clip.bounds.max).min(whole.max.into());
        if !(low.cmple(reach.min.into()).all() && high.cmpge(reach.max.into()).all()) {
            let beyond = |position: Vec3| {
                let rounding = position.abs() * 4.0 * f32::EPSILON;
                // One that is not finite is the texture's fault.
                let beyond = ((low - position).max(position - high) - rounding).max(Vec3::ZERO);
                if position.is_finite() { beyond.length_squared() } else { 0.0 }
            };
            let squares: Vec<f32> = (0..count).map(|probe| beyond(span.position(probe))).collect();
            record(self.pass, &mut self.worst, moment, Measure::Outside, 0..count, &squares);
        }
        reach
    }

    fn hold_to_source(&mut self, moment: &mut Moment, time: f64, measure: Measure) -> Result<()> {
        let Some((matched, deformers)) = self.pass.matched.zip(self.deformers.as_mut()) else { return Ok(()) };
        let Some(planned) = &matched.reference.clips[moment.clip] else { return Ok(()) };
        let (meter, count, is_frame) = (self.pass.meter, matched.points.len(), measure == Measure::Position);
        let deformer = &mut deformers[usize::from(!is_frame)];
        deformer.set_pose(&planned.pose(matched.reference.plan.model.scene, time))?;
        let mut reach = Box3::EMPTY;
        for probes in (0..count).step_by(SPAN).map(|first| first..count.min(first + SPAN)) {
            let wanted = source_span(matched, deformer, probes.clone(), &mut self.gathered);
            let got = self.posed.span(probes.clone());
            meter.squared_distances(got.positions, wanted.positions, &mut self.squares);
            record(self.pass, &mut self.worst, moment, measure, probes.clone(), &self.squares);
            if !is_frame {
                continue;
            }
            moment.squares += meter.sum(&self.squares);
            self.histogram.count(&self.squares);
            reach = reach.union(meter.bounds(wanted.positions));
            let directions = [
                (Measure::Normal, got.normals.zip(wanted.normals)),
                (Measure::Tangent, got.tangents.zip(wanted.tangents)),
            ];
            for (measure, (got, wanted)) in directions.into_iter().filter_map(|(measure, both)| Some((measure, both?)))
            {
                meter.squared_chords(got, wanted, &mut self.squares);
                for probe in self.posed.hidden.iter().filter(|probe| probes.contains(probe)) {
                    self.squares[probe - probes.start] = 0.0;
                }
                record(self.pass, &mut self.worst, moment, measure, probes.clone(), &self.squares);
            }
        }
        if is_frame {
            moment.size = reach.diagonal();
        }
        Ok(())
    }
}

/// The source's points for these probes.
fn source_span<'s>(
    matched: &Matched<'_>,
    deformer: &'s mut Deformer<'_>,
    probes: Range<usize>,
    scratch: &'s mut Posed,
) -> Span<'s> {
    if matched.is_in_order {
        return deformer.span(probes);
    }
    scratch.gather(deformer.span(0..matched.reference.plan.model.point_count()), &matched.points[probes.clone()]);
    scratch.span(0..probes.len())
}

fn record(
    pass: &Pass<'_>,
    worst: &mut Worst,
    moment: &mut Moment,
    measure: Measure,
    probes: Range<usize>,
    squares: &[f32],
) {
    let worst = &mut worst.0[measure as usize];
    worst.resize(pass.probes.list.len(), 0.0);
    let largest = pass.meter.raise(&mut worst[probes.clone()], squares);
    let peak = moment.peaks[measure as usize].get_or_insert_default();
    if largest > peak.squared {
        let place = squares.iter().position(|&square| square == largest).unwrap_or(0);
        *peak = Peak { squared: largest, probe: probes.start + place };
    }
}

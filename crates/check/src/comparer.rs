//! One thread's means of holding a decoded moment against the bounds and the source.

use std::borrow::Cow;
use std::ops::Range;

use glam::Vec3;
use vatforge_bake::SPAN;
use vatforge_bake::instants::{Scrutiny, worst_instant};
use vatforge_core::Result;
use vatforge_deform::{Deformer, Detail, Gathered, Span};
use vatforge_package::Kernels;
use vatforge_package::manifest::{Box3, Clip};
use vatforge_package::play::{Channels, Player, Posed, Texels, Wanted};

use crate::matching::Matched;
use crate::spans::{span, straighten_tangents};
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
    gathered: Gathered,
    squares: Vec<f32>,
    /// The moment of the clip that `posed` holds.
    time: f64,
    /// Whether the points that the source hides are left unmeasured. That is so between two frames that hide them too.
    skips_hidden: bool,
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
            gathered: Gathered::default(),
            squares: Vec::new(),
            time: 0.0,
            skips_hidden: false,
            posed: Posed::new(Wanted::Everything),
            worst: Worst::default(),
            histogram: Histogram::default(),
        }
    }

    pub fn on_frame(&mut self, moment: &mut Moment, texels: Texels<'_>) -> Result<()> {
        let Subject { player, matched, .. } = self.subject;
        let clip = &player.manifest.clips[moment.clip];
        self.posed.wanted = Wanted::Everything;
        player.decode(clip, [texels; 2], 0.0, &mut self.posed);
        if player.manifest.bones.is_some() {
            straighten_tangents(&mut self.posed);
        }
        let planned = matched.and_then(|matched| matched.reference.clips[moment.clip].as_ref());
        let of_jump = moment.k.checked_sub(clip.frame_count).map(|extra| clip.jumps[extra as usize / 2]);
        self.time =
            planned.map_or(of_jump.unwrap_or(clip.frame_time(moment.k)), |planned| planned.timing().time(moment.k));
        moment.size = self.hold_to_bounds(moment, clip).diagonal();
        self.hold_to_source(moment, Measure::Position)?;
        // The frame is one of the instants that play.
        moment.peaks[Measure::Between as usize] = moment.peaks[Measure::Position as usize];
        Ok(())
    }

    /// Finds the worst instant up to the next regular frame. `known` is the worst that the clip has shown so far, and
    /// `positions` gives the position texture on any of the clip's frames.
    pub fn between<'t>(
        &mut self,
        moment: &mut Moment,
        known: f32,
        positions: impl Fn(u32) -> Option<&'t Channels>,
    ) -> Result<()> {
        let Subject { player, matched, .. } = self.subject;
        let clip = &player.manifest.clips[moment.clip];
        let Some(planned) = matched.and_then(|matched| matched.reference.clips[moment.clip].as_ref()) else {
            return Ok(());
        };
        let noise = moment.peaks[Measure::Position as usize].map_or(0.0, |peak| peak.squared.sqrt());
        // A package that steps where its source blends, or the other way round, is played as it says.
        let mut as_played = Cow::Borrowed(planned);
        if planned.clip.interpolate != clip.interpolate {
            as_played.to_mut().clip.interpolate = clip.interpolate;
        }
        let scrutiny =
            Scrutiny { known, enough: f32::INFINITY, noise, blends_straight: player.manifest.has_texel_per_point() };
        self.posed.wanted = Wanted::Positions;
        for stretch in planned.timing().stretches(moment.k) {
            let [Some(from), Some(to)] = stretch.frames.map(&positions) else { continue };
            self.skips_hidden =
                !planned.jumps().iter().any(|jump| (stretch.span[0]..stretch.end).contains(&jump.before));
            worst_instant(&as_played, &stretch, scrutiny, &mut |time, _| {
                let share = if clip.interpolate { stretch.share(time) as f32 } else { 0.0 };
                player.decode(
                    clip,
                    [from, to].map(|frame| [Some(frame), None, None, None, None]),
                    share,
                    &mut self.posed,
                );
                self.time = time;
                self.hold_to_source(moment, Measure::Between)
            })?;
        }
        Ok(())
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
            record(self.subject, &mut self.worst, moment, self.time, Measure::Outside, 0..count, &squares);
        }
        reach
    }

    /// Gives the distance of the vertex that is farthest off.
    fn hold_to_source(&mut self, moment: &mut Moment, measure: Measure) -> Result<f32> {
        let Some((matched, deformers)) = self.subject.matched.zip(self.deformers.as_mut()) else { return Ok(0.0) };
        let Some(planned) = &matched.reference.clips[moment.clip] else { return Ok(0.0) };
        let (kernels, count, is_frame) = (self.subject.kernels, matched.points.len(), measure == Measure::Position);
        let deformer = &mut deformers[usize::from(!is_frame)];
        deformer.set_pose(&planned.pose(matched.reference.plan.model.scene, self.time))?;
        let model = &matched.reference.plan.model;
        let hiding = (self.skips_hidden && !is_frame && deformer.palette().switches.contains(&false))
            .then(|| deformer.palette().clone());
        let mut largest = 0f32;
        let mut reach = Box3::EMPTY;
        for vertices in (0..count).step_by(SPAN).map(|first| first..count.min(first + SPAN)) {
            let wanted = source_span(matched, deformer, vertices.clone(), &mut self.gathered);
            let got = span(&self.posed, vertices.clone());
            kernels.squared_distances(got.positions, wanted.positions, &mut self.squares);
            if let Some(palette) = &hiding {
                let pairs = self.squares.iter_mut().zip(&matched.points[vertices.clone()]);
                pairs
                    .filter(|(_, point)| model.is_hidden(**point as usize, palette))
                    .for_each(|(square, _)| *square = 0.0);
            }
            largest = largest.max(record(
                self.subject,
                &mut self.worst,
                moment,
                self.time,
                measure,
                vertices.clone(),
                &self.squares,
            ));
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
                record(self.subject, &mut self.worst, moment, self.time, measure, vertices.clone(), &self.squares);
            }
        }
        if is_frame {
            moment.size = reach.diagonal();
        }
        Ok(largest.sqrt())
    }
}

/// The source's points for these vertices.
fn source_span<'s>(
    matched: &Matched<'_>,
    deformer: &'s mut Deformer<'_>,
    vertices: Range<usize>,
    scratch: &'s mut Gathered,
) -> Span<'s> {
    if matched.is_in_order {
        return deformer.span(vertices);
    }
    let points = matched.points[vertices.clone()].iter().map(|&point| point as usize);
    scratch.gather(deformer.span(0..matched.reference.plan.model.point_count()), points);
    scratch.span(0..vertices.len())
}

/// Keeps each vertex's worst square and the moment's peak, and gives the largest of these squares.
fn record(
    subject: Subject<'_, '_>,
    worst: &mut Worst,
    moment: &mut Moment,
    time: f64,
    measure: Measure,
    vertices: Range<usize>,
    squares: &[f32],
) -> f32 {
    let worst = &mut worst.0[measure as usize];
    worst.resize(subject.player.vertices.list.len(), 0.0);
    let largest = subject.kernels.raise(&mut worst[vertices.clone()], squares);
    let peak = moment.peaks[measure as usize].get_or_insert_default();
    if largest > peak.squared {
        let place = squares.iter().position(|&square| square == largest).unwrap_or(0);
        *peak = Peak { squared: largest, vertex: vertices.start + place, time };
    }
    largest
}

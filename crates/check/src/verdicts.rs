//! Turns what the pass measured into figures, and into the findings of the rules that have a length or an angle.

use vatforge_bake::settings::{Normals, Pace};
use vatforge_bake::{Place, findings};
use vatforge_core::{Finding, Result, Rule, Severity, describe_length, excerpt};
use vatforge_package::Manifest;
use vatforge_package::play::UniqueVertices;

use crate::matching::Matched;
use crate::pass::Tally;
use crate::rates;
use crate::standards::Standards;
use crate::tally::{Measure, Moment, Peak, degrees};
use crate::words::{REBAKE, vertex_count};

/// How close what plays is to its source. Lengths are in metres, and a figure that was not measured is `None`.
#[derive(Debug, Default)]
pub struct Accuracy {
    pub size: Option<f64>,
    pub error_limit: Option<f64>,
    pub error_limit_between_frames: Option<f64>,
    pub max_error: Option<f64>,
    pub p99_error: Option<f64>,
    pub rms_error: Option<f64>,
    pub max_error_between_frames: Option<f64>,
    pub max_normal_degrees: Option<f64>,
    pub max_tangent_degrees: Option<f64>,
    pub worst: Option<Place>,
    pub worst_between_frames: Option<Place>,
}

pub(crate) struct Verdicts<'a> {
    pub manifest: &'a Manifest,
    pub standards: &'a Standards<'a>,
    pub vertices: &'a UniqueVertices,
    pub tally: &'a Tally,
    pub matched: Option<&'a Matched<'a>>,
    /// Some other rule has found a file changed or damaged, which is then the likely cause.
    pub is_damaged: bool,
}

/// Gives the worst moment, and the earliest of equals.
pub(crate) fn worst(moments: &[Moment], measure: Measure) -> Option<(&Moment, Peak)> {
    let peaks = moments.iter().filter_map(|moment| Some((moment, moment.peaks[measure as usize]?)));
    peaks.reduce(|worst, other| if other.1.squared > worst.1.squared { other } else { worst })
}

pub(crate) fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

impl Verdicts<'_> {
    pub fn give(&self, findings: &mut Vec<Finding>) -> Result<Accuracy> {
        let sizes = self.tally.moments.iter().filter_map(|moment| finite(moment.size));
        let Some(size) = sizes.reduce(f64::max).filter(|_| self.tally.is_whole[0]) else {
            return Ok(Accuracy::default());
        };
        let of_bake = self.matched.map(|matched| matched.reference.size_on_other_frames()).transpose()?;
        let size = of_bake.flatten().unwrap_or(size);
        let size = self.manifest.cast.as_ref().map_or(size, |cast| cast.size);
        let mut accuracy = Accuracy { size: Some(size), ..Accuracy::default() };
        findings.extend(self.bounds(size).into_iter().chain(self.loop_seams(size)));
        findings.extend(self.positions(size, &mut accuracy));
        accuracy.max_normal_degrees = self.directions(Measure::Normal, findings);
        accuracy.max_tangent_degrees = self.directions(Measure::Tangent, findings);
        findings.extend(self.between_frames(size, &mut accuracy)?);
        Ok(accuracy)
    }

    fn count_over(&self, measure: Measure, limit: f64) -> usize {
        self.vertices.count_over(self.tally.worst.of(measure), limit * limit)
    }

    fn worst_place(&self, measure: Measure) -> Option<(Peak, Place)> {
        let ((moment, peak), matched) = worst(&self.tally.moments, measure).zip(self.matched)?;
        let clip = &self.manifest.clips[moment.clip];
        Some((peak, matched.reference.plan.place(&clip.name, peak.time, matched.points[peak.vertex])))
    }

    fn positions(&self, size: f64, accuracy: &mut Accuracy) -> Option<Finding> {
        let (peak, place) = self.worst_place(Measure::Position)?;
        let limit = self
            .standards
            .limits
            .position_error
            .map_or(self.standards.settings.search.max_error.metres(size), |limit| limit.metres(size));
        let histogram = &self.tally.histogram;
        let squares: f64 = self.tally.moments.iter().map(|moment| moment.squares).sum();
        accuracy.error_limit = Some(limit);
        accuracy.max_error = finite(peak.distance());
        accuracy.p99_error = finite(histogram.quantile(0.99).min(peak.distance()));
        accuracy.rms_error = finite((squares / histogram.total() as f64).sqrt());
        let count = self.count_over(Measure::Position, limit);
        let message = format!(
            "a vertex is {} from the source in {place}; the limit is {}, exceeded on {}",
            describe_length(peak.distance()),
            describe_length(limit),
            vertex_count(count)
        );
        accuracy.worst = Some(place);
        let fix = if self.is_damaged {
            REBAKE
        } else if self.standards.settings.skin.influences.is_some() && !self.manifest.has_texel_per_point() {
            "keep more --influences, or allow the error with --max-error"
        } else {
            "bake again with --position-format auto and no higher --max-error, or raise the limit"
        };
        (count > 0).then(|| Finding::new(Rule::PositionError, count, message, fix))
    }

    fn directions(&self, measure: Measure, findings: &mut Vec<Finding>) -> Option<f64> {
        let (noun, texture) = match measure {
            Measure::Normal => ("normal", self.manifest.normal_texture().map(|_| 1)),
            _ => ("tangent", self.manifest.tangent.as_ref().map(|_| 2)),
        };
        let (peak, place) =
            self.worst_place(measure).filter(|_| texture.is_none_or(|kind| self.tally.is_whole[kind]))?;
        let (widest, limit) = (
            degrees(peak.squared),
            self.standards.limits.normal_error.unwrap_or(self.standards.settings.search.normal_limit()),
        );
        if f64::from(widest) > limit {
            let angles: Vec<f32> = self.tally.worst.of(measure).iter().map(|&chord| degrees(chord)).collect();
            let count = self.vertices.count_over(&angles, limit);
            let message = format!(
                "a {noun} is {widest:.2} degrees from the source's in {place}; the limit is {limit}, exceeded on {}",
                vertex_count(count)
            );
            let is_coarse = self.standards.is_foreign && self.standards.settings.textures.normals == Normals::Packed;
            let fix = match self.manifest.has_texel_per_point() {
                _ if self.is_damaged => REBAKE,
                true if self.manifest.basis.is_some() => "bake again with this limit, or raise it",
                false => "bake again in soft mode, or allow it with --limit normal-error=DEGREES",
                true => "store normals in a texture of their own, or allow it with --limit normal-error=DEGREES",
            };
            let finding = Finding::new(Rule::NormalError, count, message, fix);
            let was_asked_for = (is_coarse
                || self.standards.settings.skin.skins_normals && !self.manifest.has_texel_per_point())
                && self.standards.limits.normal_error.is_none();
            findings.push(if was_asked_for && !self.is_damaged {
                finding.with_severity(Severity::Note)
            } else {
                finding
            });
        }
        finite(widest.into())
    }

    fn between_frames(&self, size: f64, accuracy: &mut Accuracy) -> Result<Option<Finding>> {
        let Some(((peak, place), matched)) = self.worst_place(Measure::Between).zip(self.matched) else {
            return Ok(None);
        };
        accuracy.max_error_between_frames = finite(peak.distance());
        accuracy.worst_between_frames = Some(place.clone());
        let search = &self.standards.settings.search;
        let limits = self.standards.limits;
        let is_rate_free = search.pace != Pace::Fixed && !self.standards.is_foreign;
        let max_error = limits.position_error.filter(|_| limits.is_max_error && is_rate_free);
        let limit = limits.between_frames.or(max_error).unwrap_or(search.between_limit).metres(size);
        accuracy.error_limit_between_frames = Some(limit);
        let on_frames = |moments: &[Moment]| worst(moments, Measure::Position).map_or(0.0, |(_, peak)| peak.distance());
        // Where the frames themselves are wrong, blending is not to blame.
        let clips = self.tally.moments.chunk_by(|a, b| a.clip == b.clip).filter(|moments| on_frames(moments) <= limit);
        let failing: Vec<(&Moment, Peak)> = clips
            .filter_map(|moments| worst(moments, Measure::Between))
            .filter(|(_, peak)| peak.distance() > limit)
            .collect();
        let Some(&(moment, peak)) = failing.iter().max_by(|a, b| a.1.squared.total_cmp(&b.1.squared)) else {
            return Ok(None);
        };
        let place = matched.reference.plan.place(
            &self.manifest.clips[moment.clip].name,
            peak.time,
            matched.points[peak.vertex],
        );
        let failing: Vec<usize> = failing.iter().map(|(moment, _)| moment.clip).collect();
        let names: Vec<&str> = failing.iter().map(|&clip| self.manifest.clips[clip].name.as_str()).collect();
        let room = 0.975 * limit - on_frames(&self.tally.moments).min(limit / 2.0);
        let fix = rates::advise(matched.reference, self.manifest, &failing, room)?;
        let finding = findings::between_frames(&names, peak.distance(), &place, limit, fix);
        let is_promised = search.is_between_stated || max_error.is_some();
        Ok(Some(if is_promised { finding.with_severity(Severity::Error) } else { finding }))
    }

    fn bounds(&self, size: f64) -> Option<Finding> {
        let (moment, peak) = worst(&self.tally.moments, Measure::Outside)?;
        let count =
            self.count_over(Measure::Outside, self.standards.limits.bounds.map_or(0.0, |limit| limit.metres(size)));
        let clip = &self.manifest.clips[moment.clip];
        let message = format!(
            "the bounds leave out {}, by up to {} in clip {} at {:.3} s, so an engine may cull the model while it is in view",
            vertex_count(count),
            describe_length(peak.distance()),
            excerpt(&clip.name),
            peak.time
        );
        (count > 0).then(|| Finding::new(Rule::Bounds, count, message, REBAKE))
    }

    fn loop_seams(&self, size: f64) -> Option<Finding> {
        let limit = self.standards.limits.loop_seam.unwrap_or(self.standards.settings.search.loop_seam);
        let loops = self.tally.seams.iter().map(|(&clip, &gap)| (&self.manifest.clips[clip], gap));
        findings::loop_seams(loops, limit.metres(size))
    }
}

//! Finds the least error that fits a budget.

use vatforge_core::{ByteSize, Finding, Result, Rule};
use vatforge_package::texture::Format;

use super::candidate::{Candidate, Limits, VISIBLE_SHARE};
use super::mode_search::{ModeSearch, unless_unfit};
use super::smallest::smallest;
use crate::clips::Timeline;
use crate::encoding::Tolerance;

/// Blend errors are searched from this share of the model's size to [`WIDEST`] times that size.
const FINEST: f64 = 1e-6;
const WIDEST: f64 = 100.0;
/// Halves that span, by ratio, until it is within 1%.
const STEPS: usize = 11;

pub(super) fn search<'a>(modes: &[ModeSearch<'a>], budget: ByteSize, mut limits: Limits) -> Result<Candidate<'a>> {
    if !modes[0].plan.settings.search.limits_blending() {
        limits.between = f64::INFINITY;
    }
    let mut best: Option<Candidate<'a>> = None;
    for mode in modes {
        let mut formats = mode.formats();
        formats.sort_by(|a, b| a.rounding_error().total_cmp(&b.rounding_error()));
        for format in formats {
            let to_beat = best.as_ref().filter(|best| best.is_within(limits)).map_or(f64::INFINITY, error);
            let Some(Some(candidate)) = unless_unfit(fitting(mode, format, budget, to_beat))? else { continue };
            let rank = |candidate: &Candidate<'_>| {
                (!candidate.is_within(limits), !has_good_normals(candidate, limits), error(candidate))
            };
            if best.as_ref().is_none_or(|best| rank(&candidate) < rank(best)) {
                best = Some(candidate);
            }
        }
    }
    match best {
        Some(best) if best.is_within(limits) => Ok(best),
        best => {
            // With no limit at all on blending, the smallest bake would have two frames a clip.
            let between =
                if limits.between.is_finite() { limits.between } else { VISIBLE_SHARE * modes[0].plan.size() };
            compromise(best, smallest(modes, Limits { between, ..limits })?, budget, limits)
        }
    }
}

/// A clip that has all its frames blends no better in any other bake, so its error between them does not count.
fn error(candidate: &Candidate<'_>) -> f64 {
    candidate.thinned_errors().map(|(_, error)| error).fold(candidate.stored_error(), f64::max)
}

/// No `--max-error` excuses the normals.
fn has_good_normals(candidate: &Candidate<'_>, limits: Limits) -> bool {
    candidate.is_within(Limits { stored: Tolerance { metres: f64::INFINITY, ..limits.stored }, ..Limits::NONE })
}

/// The best of one mode and format, unless it cannot fit or cannot beat an error.
fn fitting<'a>(mode: &ModeSearch<'a>, format: Format, budget: ByteSize, to_beat: f64) -> Result<Option<Candidate<'a>>> {
    let Some(timeline) = most_frames(mode, format, budget, to_beat)? else { return Ok(None) };
    let mut candidate = mode.candidate(format, timeline)?;
    if !candidate.measure(Tolerance { metres: to_beat, ..Tolerance::ANY })? {
        return Ok(None);
    }
    if mode.thinning.is_some() {
        candidate.measure_between()?;
    }
    Ok(Some(candidate))
}

/// Shares the frames out so that the worst clip is as good as it can be.
fn most_frames(mode: &ModeSearch<'_>, format: Format, budget: ByteSize, to_beat: f64) -> Result<Option<Timeline>> {
    let within = |room: f64| {
        let fits = |timeline: &Timeline| mode.gpu_bytes(format, timeline).is_some_and(|bytes| bytes <= budget.bytes());
        mode.timeline(|_| room).map(|timeline| Some(timeline).filter(fits))
    };
    if let Some(whole) = within(0.0)? {
        return Ok(Some(whole));
    }
    let (mut low, mut high) = (FINEST * mode.plan.size(), to_beat.min(WIDEST * mode.plan.size()));
    let Some(mut best) = within(high)? else { return Ok(None) };
    for _ in 0..STEPS {
        let middle = (low * high).sqrt().min(high);
        match within(middle)? {
            Some(timeline) => (best, high) = (timeline, middle),
            None => low = middle,
        }
    }
    Ok(Some(best))
}

/// Keeps the budget if anything does, and shows the nearest way on each side.
fn compromise<'a>(
    fitting: Option<Candidate<'a>>,
    mut exact: Candidate<'a>,
    budget: ByteSize,
    limits: Limits,
) -> Result<Candidate<'a>> {
    exact.measure(Tolerance::ANY)?;
    let (needed, is_exact) = (ByteSize::from(exact.trade_off().gpu_bytes), exact.is_within(limits));
    if is_exact && needed <= budget {
        return Ok(exact);
    }
    let describe = |candidate: &Candidate<'_>| {
        let way = candidate.trade_off();
        let size = ByteSize::from(way.gpu_bytes).rounded();
        let (mode, format, frames) = (way.mode, way.format, way.frames);
        let (stored, worst) = (way.max_error * 1e3, error(candidate) * 1e3);
        let between =
            if worst > stored { format!(" and {worst:.3} mm where frames were dropped") } else { String::new() };
        format!("{mode} {format} in {size}, with {stored:.3} mm on its {frames} frames{between}")
    };
    let sides = [
        fitting
            .as_ref()
            .map_or("nothing fits".into(), |best| format!("the least error that fits is {}", describe(best))),
        format!("the {} is {}", if is_exact { "smallest within the error" } else { "most exact" }, describe(&exact)),
    ];
    let message = format!(
        "no bake meets both {} and {:.3} mm: {}",
        budget.rounded(),
        limits.stored.metres * 1e3,
        sides.join("; ")
    );
    let cures = [
        is_exact.then(|| format!("--budget {}", needed.rounded())),
        fitting
            .as_ref()
            .filter(|best| has_good_normals(best, limits))
            .map(|best| format!("--max-error {}mm", (error(best) * 1.01e6).ceil() / 1e3)),
        Some("fewer clips".into()),
    ];
    let fix = format!("use {}", cures.into_iter().flatten().collect::<Vec<_>>().join(", or "));
    let nearest = fitting.iter().chain([&exact]).map(Candidate::trade_off).collect();
    let mut chosen = fitting.unwrap_or(exact);
    chosen.findings.push(Finding::new(Rule::Budget, 1, message, fix));
    chosen.nearest = nearest;
    Ok(chosen)
}

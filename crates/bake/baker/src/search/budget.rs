//! Finds the least error in play that fits a budget.

use vatforge_core::{ByteSize, Finding, Result, Rule};
use vatforge_package::texture::Format;

use super::candidate::{Candidate, Limits, SAFETY};
use super::fitted;
use super::mode_search::{ModeSearch, unless_unfit};
use super::smallest::smallest;
use crate::encoding::Tolerance;

pub(super) fn search<'a>(modes: &[ModeSearch<'a>], budget: ByteSize, limits: Limits) -> Result<Candidate<'a>> {
    // Only a stated error can clash with the budget. Otherwise whatever error is least is the answer.
    let search = &modes[0].plan.settings.search;
    let binding = Limits {
        stored: Tolerance {
            metres: if search.is_error_stated { limits.stored.metres } else { f64::INFINITY },
            ..limits.stored
        },
        between: if search.is_between_stated { limits.between } else { f64::INFINITY },
    };
    let mut best: Option<Candidate<'a>> = None;
    for mode in modes {
        let mut formats = mode.formats();
        formats.sort_by(|a, b| a.rounding_error().total_cmp(&b.rounding_error()));
        for format in formats {
            let to_beat = best.as_ref().filter(|best| best.is_within(binding)).map_or(f64::INFINITY, |best| {
                best.error_in_play() / if has_good_normals(best, limits) { SAFETY } else { 1.0 }
            });
            let Some(Some(candidate)) = unless_unfit(fitting(mode, format, budget, to_beat))? else { continue };
            let rank = |candidate: &Candidate<'_>, handicap: f64| {
                (
                    !candidate.is_within(binding),
                    !has_good_normals(candidate, limits),
                    handicap * candidate.error_in_play(),
                )
            };
            // A coarser format must win by more than the measure can be off.
            if best.as_ref().is_none_or(|best| rank(&candidate, SAFETY) < rank(best, 1.0)) {
                best = Some(candidate);
            }
        }
    }
    match best {
        Some(best) if best.is_within(binding) => Ok(best),
        best => compromise(best, smallest(modes, limits)?, budget, limits),
    }
}

/// No `--max-error` excuses the normals.
fn has_good_normals(candidate: &Candidate<'_>, limits: Limits) -> bool {
    candidate.is_within(Limits { stored: Tolerance { metres: f64::INFINITY, ..limits.stored }, ..Limits::NONE })
}

/// The best of one mode and format, unless it cannot fit or cannot beat an error.
fn fitting<'a>(mode: &ModeSearch<'a>, format: Format, budget: ByteSize, to_beat: f64) -> Result<Option<Candidate<'a>>> {
    if mode.is_fitted() {
        return fitted::within_budget(mode, budget.bytes(), to_beat);
    }
    let Some(timeline) = mode.most_frames(format, budget.bytes(), 0.0, to_beat)? else { return Ok(None) };
    let mut candidate = mode.candidate(format, timeline)?;
    // Other frames may show a point to move that was taken to be still.
    let fits = candidate.trade_off().gpu_bytes <= budget.bytes();
    if !fits || !candidate.measure(Tolerance { metres: to_beat, ..Tolerance::ANY })? {
        return Ok(None);
    }
    candidate.measure_between()?;
    Ok(Some(candidate))
}

/// Keeps the budget if anything does, and shows the nearest way on each side.
fn compromise<'a>(
    fitting: Option<Candidate<'a>>,
    mut exact: Candidate<'a>,
    budget: ByteSize,
    limits: Limits,
) -> Result<Candidate<'a>> {
    exact.measure(Tolerance::ANY)?;
    exact.measure_between()?;
    let (needed, is_exact) = (ByteSize::from(exact.trade_off().gpu_bytes), exact.is_within(limits));
    if is_exact && needed <= budget {
        return Ok(exact);
    }
    let describe = |candidate: &Candidate<'_>| {
        let way = candidate.trade_off();
        let size = ByteSize::from(way.gpu_bytes).rounded();
        let (mode, format, frames) = (way.mode, way.format, way.frames);
        let (stored, worst) = (way.max_error * 1e3, candidate.error_in_play() * 1e3);
        let between = if worst > stored { format!(" and {worst:.3} mm between them") } else { String::new() };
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
            .map(|best| format!("--max-error {}mm", (best.error_in_play() * 1.05e6).ceil() / 1e3)),
        Some("fewer clips".into()),
    ];
    let fix = format!("use {}", cures.into_iter().flatten().collect::<Vec<_>>().join(", or "));
    let nearest = fitting.iter().chain([&exact]).map(Candidate::trade_off).collect();
    let mut chosen = fitting.unwrap_or(exact);
    chosen.findings.push(Finding::new(Rule::Budget, 1, message, fix));
    chosen.nearest = nearest;
    Ok(chosen)
}

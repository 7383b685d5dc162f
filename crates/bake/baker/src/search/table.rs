//! The ways to bake a model side by side, each one measured.

use vatforge_core::{Length, Result};
use vatforge_package::manifest::ModeChoice;
use vatforge_package::texture::Format;

use super::candidate::{Candidate, Limits};
use super::fitted;
use super::mode_search::{ModeSearch, unless_unfit};
use super::trade_off::TradeOff;
use crate::encoding::Tolerance;
use crate::plan::Plan;
use crate::settings::{Pace, Settings};

/// The error that rows with fewer frames are searched for when the user states none.
const SHOWN_ERROR: Length = Length::Percent(1.0);
/// In the units of `Model::frame_cost`. Above it, a search for frames would keep `inspect` busy for many seconds.
const MOST_SEARCHED_WORK: u64 = 1_000_000_000;

/// For each mode that applies: every format at the usual rate, then the fewest frames in the first format that will do.
pub fn trade_offs(plan: &Plan<'_>) -> Result<Vec<TradeOff>> {
    let mut full = plan.settings.clone();
    full.search.mode = ModeChoice::Auto;
    full.search.budget = None;
    full.search.pace = Pace::Fixed;
    let mut thinned = full.clone();
    thinned.search.pace = Pace::Fewest;
    if !thinned.search.is_error_stated {
        thinned.search.max_error = SHOWN_ERROR;
    }
    thinned.search.between_limit = thinned.search.max_error;
    let is_quick = plan.timeline.frame_count().saturating_mul(plan.model.frame_cost() as u64) <= MOST_SEARCHED_WORK;
    let mut rows = Vec::new();
    let at_usual_rate = modes(plan, &full)?;
    // The survey and the still points do not depend on the pace, so they are found once.
    let surveyed = at_usual_rate.first().map_or(plan, |mode| &mode.plan).clone();
    for mode in at_usual_rate.into_iter().filter(|mode| !mode.is_fitted()) {
        // Blending costs about the same in every format but the coarsest, so it is measured in one.
        let mut wants_blends = is_quick;
        for format in mode.formats() {
            let Some(mut candidate) = unless_unfit(mode.unchecked(format, 0.0))? else { continue };
            if format != Format::Png8 && std::mem::take(&mut wants_blends) {
                candidate.measure_between()?;
            }
            rows.push(candidate.trade_off());
        }
    }
    for mode in if is_quick { modes(&surveyed, &thinned)? } else { Vec::new() } {
        let limit = mode.plan.error_limit();
        let limits = Limits { stored: Tolerance { metres: limit, ..Tolerance::ANY }, between: limit };
        if mode.is_fitted() {
            // A fit that is larger than every other row is of no interest, and knowing that lets it give up early.
            let most_bytes = rows.iter().map(|row| row.gpu_bytes).max().unwrap_or(u64::MAX);
            rows.extend(fitted::meeting(&mode, limits, most_bytes)?.as_ref().map(Candidate::trade_off));
            continue;
        }
        for format in mode.formats().into_iter().filter(|&format| format != Format::Png8) {
            if let Some(Some(mut candidate)) = unless_unfit(mode.meeting(format, limits))? {
                if candidate.stored.is_none() {
                    candidate.measure(Tolerance::ANY)?;
                }
                rows.push(candidate.trade_off());
                break;
            }
        }
    }
    rows.sort_by_key(|row| row.gpu_bytes);
    rows.dedup();
    Ok(rows)
}

/// Gives none when these settings rule out every mode.
fn modes<'a>(plan: &Plan<'a>, settings: &'a Settings) -> Result<Vec<ModeSearch<'a>>> {
    let mut plan = plan.clone();
    plan.settings = settings;
    Ok(unless_unfit(ModeSearch::all(plan))?.map(|(modes, _)| modes).unwrap_or_default())
}

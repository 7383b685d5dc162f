//! The ways to bake a model side by side, each one measured.

use vatforge_package::texture::Format;

use super::{Basis, Limits, unless_unfit};
use crate::plan::Plan;
use crate::{BakeOptions, Fps, Length, Mode, Result, TradeOff};

/// The error that rows with fewer frames are searched for when the user states none.
const SHOWN_ERROR: Length = Length::Percent(1.0);
/// In the units of `Model::frame_cost`. Above it, a search for frames would keep `inspect` busy for many seconds.
const MOST_SEARCHED_WORK: u64 = 1_000_000_000;

/// For each mode that applies: every format at the full rate, then the fewest frames in the first format that will do.
pub(crate) fn trade_offs(plan: &Plan<'_>) -> Result<Vec<TradeOff>> {
    let rate = plan.options.frame_rate();
    let open = BakeOptions { mode: Some(Mode::Auto), budget: None, ..plan.options.clone() };
    let full = BakeOptions { fps: Some(rate.into()), ..open.clone() };
    let max_error = open.max_error.or(Some(SHOWN_ERROR));
    let thinned = BakeOptions { fps: Some(Fps::Auto), max_fps: Some(rate), max_error, ..open };
    let bases = |options| {
        let all = unless_unfit(Basis::all(Plan { options, ..plan.clone() }, Mode::Auto));
        all.map(|all| all.map(|(bases, _)| bases).unwrap_or_default())
    };
    let is_quick = plan.timeline.frame_count().saturating_mul(plan.model.frame_cost() as u64) <= MOST_SEARCHED_WORK;
    let mut rows = Vec::new();
    for basis in bases(&full)? {
        // Blending costs about the same in every format but the coarsest, so it is measured in one.
        let mut wants_blends = is_quick;
        for format in basis.formats()? {
            let Some(mut candidate) = unless_unfit(basis.unchecked(format, 0.0))? else { continue };
            if format != Format::Png8 && std::mem::take(&mut wants_blends) {
                candidate.measure_between()?;
            }
            rows.push(candidate.trade_off());
        }
    }
    for basis in if is_quick { bases(&thinned)? } else { Vec::new() } {
        let limit = basis.survey.error_limit;
        for format in basis.formats()?.into_iter().filter(|&format| format != Format::Png8) {
            let limits = Limits { stored: limit, between: limit, ..Limits::NONE };
            if let Some(Some(mut candidate)) = unless_unfit(basis.meeting(format, limits))? {
                candidate.measure(Limits::NONE)?;
                rows.push(candidate.trade_off());
                break;
            }
        }
    }
    rows.sort_by_key(|row| row.gpu_bytes);
    rows.dedup();
    Ok(rows)
}

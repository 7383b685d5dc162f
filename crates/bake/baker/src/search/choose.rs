//! Starts the search that the settings ask for.

use std::sync::Arc;

use vatforge_core::Result;
use vatforge_package::manifest::ModeChoice;

use super::budget;
use super::candidate::{Candidate, Limits};
use super::mode_search::ModeSearch;
use super::smallest::smallest;
use crate::encoding::Tolerance;
use crate::plan::Plan;

pub(crate) fn choose(plan: Plan<'_>) -> Result<Candidate<'_>> {
    let settings = &plan.settings.search;
    let (modes, refusals) = ModeSearch::all(plan)?;
    let metres = modes[0].plan.error_limit();
    let chooses_mode = settings.mode == ModeChoice::Auto;
    let normal_degrees = if chooses_mode { settings.normal_limit() as f32 } else { f32::INFINITY };
    let limits = Limits { stored: Tolerance { metres, normal_degrees }, between: modes[0].plan.between_limit() };
    let mut chosen = match settings.budget {
        Some(budget) => budget::search(&modes, budget, limits)?,
        None => smallest(&modes, limits)?,
    };
    let bytes = chosen.trade_off().gpu_bytes;
    let losers = modes.iter().filter(|mode| !Arc::ptr_eq(&mode.encoding, &chosen.encoding));
    let passed_over = losers.filter_map(|mode| mode.passed_over.clone()).filter(|(own, _)| *own < bytes);
    chosen.findings.extend(refusals.into_iter().chain(passed_over.map(|(_, note)| note)));
    Ok(chosen)
}

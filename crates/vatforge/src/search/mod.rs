//! Chooses a bake's mode, format and frames, as far as the options leave them open.

mod basis;
mod budget;
mod candidate;
mod gauge;
mod table;
mod thinning;

use vatforge_core::Rule;

use self::basis::Basis;
pub(crate) use self::candidate::Candidate;
use self::candidate::Limits;
pub(crate) use self::table::trade_offs;
use crate::plan::Plan;
use crate::{ErrorKind, Finding, Mode, Result};

/// What `--mode auto` allows a normal.
const NORMAL_DEGREES: f32 = 1.0;

pub(crate) fn choose(plan: Plan<'_>) -> Result<Candidate<'_>> {
    let options = plan.options;
    let (bases, refusal) = Basis::all(plan, options.wanted_mode())?;
    let limit = bases[0].survey.error_limit;
    let normal_degrees = if options.wanted_mode() == Mode::Auto { NORMAL_DEGREES } else { f32::INFINITY };
    let limits = Limits { stored: limit, between: limit, normal_degrees };
    let mut chosen = match options.budget {
        Some(budget) => budget::search(&bases, budget, limits)?,
        None => smallest(&bases, limits)?,
    };
    chosen.findings.extend(refusal.map(|error| Finding::new(Rule::BoneRefused, 1, error.cause, error.remedy)));
    Ok(chosen)
}

/// The first way that meets the limits, or else the nearest. With a choice of modes, the smallest comes first.
fn smallest<'a>(bases: &[Basis<'a>], limits: Limits) -> Result<Candidate<'a>> {
    let options = bases[0].plan.options;
    let goes_by_size = options.wanted_mode() == Mode::Auto || options.budget.is_some();
    // Each way starts at the least that it could take, and its frames are searched only if that comes to the front.
    let mut ways = Vec::new();
    for basis in bases {
        let fewest = basis.timeline(|_| f64::INFINITY)?;
        let least = |format| if goes_by_size { basis.gpu_bytes(format, &fewest).unwrap_or(u64::MAX) } else { 0 };
        ways.extend(basis.formats()?.into_iter().map(|format| (least(format), !goes_by_size, basis, format)));
    }
    while let Some(next) = (0..ways.len()).min_by_key(|&way| ways[way].0) {
        let (_, is_settled, basis, format) = ways[next];
        if !is_settled {
            let bytes = basis.gpu_bytes(format, &basis.first_timeline(format, limits.between)?);
            ways[next] = (bytes.unwrap_or(u64::MAX), true, basis, format);
            continue;
        }
        ways.remove(next);
        if let Some(Some(candidate)) = unless_unfit(basis.meeting(format, limits))? {
            return Ok(candidate);
        }
    }
    nearest(bases, limits)
}

fn nearest<'a>(bases: &[Basis<'a>], limits: Limits) -> Result<Candidate<'a>> {
    let attempt = |basis: &Basis<'a>| basis.unchecked(basis.last_resort(limits.stored)?, limits.between);
    let mut candidates = Vec::new();
    for basis in bases {
        candidates.extend(unless_unfit(attempt(basis))?);
    }
    let least = candidates.into_iter().min_by(|a, b| a.stored_error().total_cmp(&b.stored_error()));
    // When nothing fits a texture, the first mode's error says what would.
    least.map_or_else(|| attempt(&bases[0]), Ok)
}

/// A way that these options rule out is no reason to end a search.
fn unless_unfit<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Options => Ok(None),
        other => other.map(Some),
    }
}

//! Finds the smallest way that meets the limits.

use vatforge_core::Result;
use vatforge_package::manifest::ModeChoice;
use vatforge_package::texture::Format;

use super::candidate::{Candidate, Limits};
use super::fitted;
use super::mode_search::{ModeSearch, unless_unfit};
use crate::encoding::Tolerance;
use crate::plan::Plan;

/// Pieces have scattered when some frame is this many times as large as the model at rest.
const SCATTERED: f64 = 2.0;

/// One mode in one format.
struct Way<'s, 'a> {
    mode: &'s ModeSearch<'a>,
    format: Format,
    /// The lowest rank is tried first. It says whether a stated limit is out of reach, and then gives the bytes.
    rank: (bool, u64),
    /// Whether its frames have been searched. Until then its rank is the best that it could have.
    is_settled: bool,
}

/// The first way that meets the limits, or else the nearest. With a choice of modes, the smallest comes first.
pub(super) fn smallest<'a>(modes: &[ModeSearch<'a>], limits: Limits) -> Result<Candidate<'a>> {
    for limits in scattered_limits(&modes[0].plan, limits).into_iter().chain([limits]) {
        let mut best = first_meeting(modes, limits)?;
        for mode in modes.iter().filter(|mode| mode.is_fitted()) {
            best = smaller_fit(mode, best, limits)?;
        }
        if let Some(candidate) = best {
            return Ok(candidate);
        }
    }
    nearest(modes, limits)
}

/// A fit wins if it is smaller, unless it alone blends too badly.
fn smaller_fit<'a>(
    mode: &ModeSearch<'a>,
    rival: Option<Candidate<'a>>,
    limits: Limits,
) -> Result<Option<Candidate<'a>>> {
    let most_bytes = rival.as_ref().map_or(u64::MAX, |rival| rival.trade_off().gpu_bytes - 1);
    let Some(fit) = fitted::meeting(mode, limits, most_bytes)? else { return Ok(rival) };
    let blends_badly = |candidate: &Candidate<'_>| candidate.clips_over(limits.between).next().is_some();
    if let Some(mut rival) = rival.filter(|_| blends_badly(&fit)) {
        rival.measure_between()?;
        if !blends_badly(&rival) {
            return Ok(Some(rival));
        }
    }
    Ok(Some(fit))
}

/// The usual limits are shares of the largest frame. One piece that falls far would make them so wide that those which stay
/// in view shake, so the same shares of the model at rest are tried first.
fn scattered_limits(plan: &Plan<'_>, limits: Limits) -> Option<Limits> {
    let (search, model) = (&plan.settings.search, &plan.model);
    let may_use_joints = matches!(search.mode, ModeChoice::Bone | ModeChoice::Auto) && model.rig.joints.len() > 1;
    let at_rest = Some(plan.rest_bounds().diagonal()).filter(|&size| size > 0.0 && SCATTERED * size < plan.size())?;
    let is_rigid = || (0..model.point_count()).all(|point| model.influences(point).len() == 1);
    (may_use_joints && !search.is_error_stated && is_rigid()).then(|| Limits {
        stored: Tolerance { metres: search.max_error.metres(at_rest), ..limits.stored },
        between: search.between_limit.metres(at_rest),
    })
}

fn first_meeting<'a>(modes: &[ModeSearch<'a>], limits: Limits) -> Result<Option<Candidate<'a>>> {
    let search = &modes[0].plan.settings.search;
    let modes: Vec<&ModeSearch<'a>> = modes.iter().filter(|mode| !mode.is_fitted()).collect();
    let mut ways = Vec::new();
    for &mode in &modes {
        let fewest = search.goes_by_size().then(|| mode.frames(&|_| f64::INFINITY)).transpose()?;
        ways.extend(mode.formats().into_iter().map(|format| {
            let bytes =
                fewest.as_ref().map_or(0, |fewest| mode.gpu_bytes(format, &fewest.timeline).unwrap_or(u64::MAX));
            Way { mode, format, rank: (false, bytes), is_settled: fewest.is_none() }
        }));
    }
    while let Some(next) = (0..ways.len()).min_by_key(|&way| ways[way].rank) {
        let way = &mut ways[next];
        if !way.is_settled {
            let frames = way.mode.likely_frames(way.format, limits.between)?;
            let is_out_of_reach = search.is_between_stated && frames.is_hopeless.contains(&true);
            way.rank = (is_out_of_reach, way.mode.gpu_bytes(way.format, &frames.timeline).unwrap_or(u64::MAX));
            way.is_settled = true;
            continue;
        }
        let Way { mode, format, .. } = ways.remove(next);
        match unless_unfit(mode.meeting(format, limits))? {
            Some(Some(candidate)) => return Ok(Some(candidate)),
            Some(None) => {}
            // The frames that the limit asks for do not fit, so this format gets those that do.
            None if modes.len() == 1 => {
                let cramped = unless_unfit(mode.unchecked(format, limits.between))?;
                if let Some(candidate) = cramped.filter(|candidate| candidate.is_within(limits)) {
                    return Ok(Some(candidate));
                }
            }
            None => {}
        }
    }
    Ok(None)
}

fn nearest<'a>(modes: &[ModeSearch<'a>], limits: Limits) -> Result<Candidate<'a>> {
    let attempt = |mode: &ModeSearch<'a>| mode.unchecked(mode.last_resort(limits.stored.metres), limits.between);
    let mut candidates = Vec::new();
    for mode in modes.iter().filter(|mode| !mode.is_fitted()) {
        candidates.extend(unless_unfit(attempt(mode))?);
    }
    let least = candidates.into_iter().min_by(|a, b| a.stored_error().total_cmp(&b.stored_error()));
    // When nothing fits a texture, the first mode's error says what would.
    least.map_or_else(|| attempt(&modes[0]), Ok)
}

//! The searches in a mode that fits itself to an error, and whose size is known only when it has.

use vatforge_core::Result;
use vatforge_package::texture::Format;

use super::candidate::{Candidate, Limits, SAFETY, blend_misses};
use super::mode_search::{ModeSearch, unless_unfit};
use crate::encoding::{Aim, Tolerance};
use crate::settings::Pace;
use crate::sockets::Sockets;

/// Where blending leaves the frames less than this share of the limit, a finer fit would gain little and cost much.
const LEAST_SHARE: f64 = 0.2;
/// A budget's error is searched down to this share of the model's size, until it is known to within a ratio.
const FINEST: f64 = 1e-6;
const CLOSE_ENOUGH: f64 = 1.15;

/// Gives a candidate that has been measured, unless none meets the limit on the frames in so few bytes.
pub(super) fn meeting<'a>(mode: &ModeSearch<'a>, limits: Limits, most_bytes: u64) -> Result<Option<Candidate<'a>>> {
    unless_unfit(fit(mode, limits, most_bytes)).map(Option::flatten)
}

fn fit<'a>(mode: &ModeSearch<'a>, limits: Limits, most_bytes: u64) -> Result<Option<Candidate<'a>>> {
    let Some(fitted) = mode.encoding.fitted() else { return Ok(None) };
    let (mut plan, is_retimed) = mode.plan_with(mode.likely_frames(Format::Exr32, limits.between)?.timeline)?;
    if is_retimed {
        plan.measure_reach(&[])?;
    }
    let (search, mut metres) = (&plan.settings.search, limits.stored.metres);
    // At a fixed rate, an error that the user allows on the frames is allowed between them too.
    if search.pace != Pace::Fixed || metres <= limits.between {
        let misses = blend_misses(&plan, &|| mode.encoding.replay(&plan))?;
        let blending = misses.iter().map(|miss| f64::from(miss.metres)).fold(0.0, f64::max);
        let room = limits.between / SAFETY - SAFETY * blending;
        metres = metres.min(room.max(LEAST_SHARE * limits.between));
    }
    let most_bytes = match most_bytes {
        u64::MAX => u64::MAX,
        most => most.saturating_sub(Sockets::gpu_bytes(plan.settings, plan.timeline.frame_count())),
    };
    let Some(encoded) = fitted.fit(&mut plan, Aim { metres, most_bytes })? else { return Ok(None) };
    let mut candidate = Candidate::new(plan, mode.encoding.clone(), encoded);
    if !candidate.measure(limits.stored)? {
        return Ok(None);
    }
    candidate.measure_between()?;
    Ok(Some(candidate))
}

/// The least error that fits in some bytes, unless that is no less than an error to beat.
pub(super) fn within_budget<'a>(mode: &ModeSearch<'a>, bytes: u64, to_beat: f64) -> Result<Option<Candidate<'a>>> {
    let within =
        |metres: f64| meeting(mode, Limits { stored: Tolerance { metres, ..Tolerance::ANY }, between: metres }, bytes);
    let mut high = (to_beat / SAFETY).min(mode.plan.size());
    let mut low = FINEST * mode.plan.size();
    let Some(mut best) = within(high)? else { return Ok(None) };
    while high > CLOSE_ENOUGH * low && best.error_in_play() > low {
        let middle = (low * high).sqrt();
        let Some(finer) = within(middle)? else {
            low = middle;
            continue;
        };
        high = middle;
        if finer.error_in_play() < best.error_in_play() {
            best = finer;
        }
    }
    Ok(Some(best))
}

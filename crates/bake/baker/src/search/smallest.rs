//! Finds the smallest way that meets the limits.

use vatforge_core::Result;

use super::candidate::{Candidate, Limits};
use super::mode_search::{ModeSearch, unless_unfit};

/// The first way that meets the limits, or else the nearest. With a choice of modes, the smallest comes first.
pub(super) fn smallest<'a>(modes: &[ModeSearch<'a>], limits: Limits) -> Result<Candidate<'a>> {
    let goes_by_size = modes[0].plan.settings.search.goes_by_size();
    // Each way starts at the least that it could take, and its frames are searched only if that comes to the front.
    let mut ways = Vec::new();
    for mode in modes {
        let fewest = mode.timeline(|_| f64::INFINITY)?;
        let least = |format| if goes_by_size { mode.gpu_bytes(format, &fewest).unwrap_or(u64::MAX) } else { 0 };
        ways.extend(mode.formats().into_iter().map(|format| (least(format), !goes_by_size, mode, format)));
    }
    while let Some(next) = (0..ways.len()).min_by_key(|&way| ways[way].0) {
        let (_, is_settled, mode, format) = ways[next];
        if !is_settled {
            let bytes = mode.gpu_bytes(format, &mode.first_timeline(format, limits.between)?);
            ways[next] = (bytes.unwrap_or(u64::MAX), true, mode, format);
            continue;
        }
        ways.remove(next);
        if let Some(Some(candidate)) = unless_unfit(mode.meeting(format, limits))? {
            return Ok(candidate);
        }
    }
    nearest(modes, limits)
}

fn nearest<'a>(modes: &[ModeSearch<'a>], limits: Limits) -> Result<Candidate<'a>> {
    let attempt = |mode: &ModeSearch<'a>| mode.unchecked(mode.last_resort(limits.stored.metres), limits.between);
    let mut candidates = Vec::new();
    for mode in modes {
        candidates.extend(unless_unfit(attempt(mode))?);
    }
    let least = candidates.into_iter().min_by(|a, b| a.stored_error().total_cmp(&b.stored_error()));
    // When nothing fits a texture, the first mode's error says what would.
    least.map_or_else(|| attempt(&modes[0]), Ok)
}

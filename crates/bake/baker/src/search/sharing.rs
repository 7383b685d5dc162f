//! Shares out among the clips the frames that fit in some bytes.

use vatforge_core::Result;
use vatforge_package::texture::Format;

use super::mode_search::ModeSearch;
use crate::clips::Timeline;

/// Blend errors are searched between these shares of the model's size, starting at the second.
const FINEST: f64 = 1e-6;
const FIRST_GUESS: f64 = 0.125;
const WIDEST: f64 = 100.0;
/// Until the answer is hemmed in, one error is at most and at least this many times the next.
const LONGEST_STEP: f64 = 8.0;
const SHORTEST_STEP: f64 = 1.1;
/// The search ends when an error that fits is within this ratio of one that does not.
const CLOSE_ENOUGH: f64 = 1.002;

impl ModeSearch<'_> {
    /// Shares out the frames that fit in some bytes, so that the worst clip is as good as it can be, but no better than
    /// `least` needs. It gives nothing when they cannot fit, or cannot beat an error.
    ///
    /// A small error takes many frames and long to measure, so the search comes down from the large ones.
    pub fn most_frames(&self, format: Format, bytes: u64, least: f64, to_beat: f64) -> Result<Option<Timeline>> {
        // It gives the frames if they fit, and the share of the bytes that they take.
        let within = |room: f64| -> Result<Option<(Timeline, f64)>> {
            let timeline = self.frames(&|_| room)?.timeline;
            let own = self.gpu_bytes(format, &timeline).filter(|&own| own <= bytes);
            Ok(own.map(|own| (timeline, own as f64 / bytes as f64)))
        };
        if let Some((whole, _)) = within(least)? {
            return Ok(Some(whole));
        }
        let size = self.plan.size();
        let (finest, widest) = (least.max(FINEST * size), to_beat.min(WIDEST * size));
        // The fewest frames are known without measuring, and often rule out a whole mode.
        if within(f64::INFINITY)?.is_none() {
            return Ok(None);
        }
        let (mut too_fine, mut room) = (None, widest.min(finest.max(FIRST_GUESS * size)));
        let (mut best, mut share) = loop {
            match within(room)? {
                Some(fitting) => break fitting,
                None if room >= widest => return Ok(None),
                None => (too_fine, room) = (Some(room), widest.min(room * LONGEST_STEP)),
            }
        };
        while room > too_fine.unwrap_or(finest) * CLOSE_ENOUGH {
            // Twice the frames leave about a quarter of the error.
            let step = (share * share).clamp(1.0 / LONGEST_STEP, 1.0 / SHORTEST_STEP);
            let next = too_fine.map_or(finest.max(room * step), |low| (low * room).sqrt());
            match within(next)? {
                Some(fitting) => ((best, share), room) = (fitting, next),
                None => too_fine = Some(next),
            }
        }
        Ok(Some(best))
    }
}

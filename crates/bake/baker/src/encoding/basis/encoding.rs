//! When basis mode can be used, and what it is asked for.

use vatforge_core::{Error, Result};
use vatforge_package::manifest::Basis;
use vatforge_package::texture::Format;

use super::collapses::hides_an_island;
use super::encoded::EncodedBasis;
use super::fitting::{self, Goal};
use super::tables::Tables;
use crate::encoding::contract::{Aim, Encoded, Encoding, Fitted, Replay};
use crate::encoding::plain_encoding;
use crate::plan::{Plan, farthest};

/// The limits on moving points, frames, and the two multiplied. The last takes some minutes.
const MAX_POINTS: u64 = 400_000;
const MAX_FRAMES: u64 = 1 << 16;
const MAX_SAMPLES: u64 = 1 << 28;
/// A search for the mode tries this one up to so many points times frames, which take some seconds.
const MAX_SEARCHED_SAMPLES: u64 = 1 << 24;
/// It seldom gets below a byte for this many of them, so a mode that does is not worth challenging.
const SAMPLES_PER_BYTE: u64 = 4;

fn refusal(reason: &str) -> Error {
    Error::options(format!("basis mode cannot play this model: {reason}"), "use --mode auto or --mode soft")
}

/// `rival_bytes` is the least that another mode takes at the usual frame rate.
pub(in crate::encoding) fn is_worth_trying(plan: &mut Plan<'_>, rival_bytes: u64) -> Result<bool> {
    if plan.settings.search.is_format_stated || !plan.settings.textures.is_normalized {
        return Ok(false);
    }
    plan.require_affordable()?;
    plan.survey(&[])?;
    let samples = moving_points(plan)? * plan.timeline.frame_count();
    Ok(samples <= MAX_SEARCHED_SAMPLES && samples / SAMPLES_PER_BYTE < rival_bytes)
}

pub(in crate::encoding) fn prepare(plan: &mut Plan<'_>) -> Result<Box<dyn Encoding>> {
    if plan.color_format.is_some() || plan.carrying.is_some() {
        return Err(refusal("its colours or attributes change, and only soft mode has textures for those"));
    }
    plan.require_affordable()?;
    plan.survey(&[])?;
    require_within_limits(plan)?;
    if hides_an_island(plan)? {
        return Err(refusal("some of it is hidden at times, and would show as specks as large as the error"));
    }
    Ok(Box::new(BasisEncoding(plain_encoding())))
}

fn moving_points(plan: &mut Plan<'_>) -> Result<u64> {
    Ok(plan.find_still_points()?.is_still.iter().filter(|&&is_still| !is_still).count() as u64)
}

fn require_within_limits(plan: &mut Plan<'_>) -> Result<()> {
    let (points, frames) = (moving_points(plan)?, plan.timeline.frame_count());
    if points <= MAX_POINTS && frames <= MAX_FRAMES && points * frames <= MAX_SAMPLES {
        return Ok(());
    }
    Err(refusal(&format!(
        "{points} points move on {frames} frames, and the limits are {MAX_POINTS} points, {MAX_FRAMES} frames, and \
         {MAX_SAMPLES} for the two multiplied"
    )))
}

/// Its points move in straight lines between frames, so it has soft mode choose those.
struct BasisEncoding(Box<dyn Encoding>);

impl Encoding for BasisEncoding {
    fn takes(&self, _: &Plan<'_>, format: Format) -> bool {
        format == Format::Exr32
    }

    /// Only a fit can tell more than that each frame takes a texel.
    fn gpu_bytes(&self, _: &Plan<'_>, format: Format, frames: u64) -> Option<u64> {
        (frames <= MAX_FRAMES).then(|| frames * format.gpu_bytes_per_texel())
    }

    fn fetches(&self, _: &Plan<'_>, _: Format) -> usize {
        Basis::fetches(1)
    }

    /// It spends all the error that it may.
    fn rounding_bounds(&self, plan: &Plan<'_>, _: Format) -> Vec<f64> {
        vec![plan.error_limit(); plan.timeline.clips.len()]
    }

    fn replay<'a>(&'a self, plan: &'a Plan<'a>) -> Box<dyn Replay + 'a> {
        self.0.replay(plan)
    }

    fn encode(&self, plan: &mut Plan<'_>, _: Format, is_retimed: bool) -> Result<Box<dyn Encoded>> {
        if is_retimed {
            plan.measure_reach(&[])?;
        }
        let metres = plan.error_limit();
        self.fit(plan, Aim { metres, most_bytes: u64::MAX })?.ok_or_else(|| {
            let search = &plan.settings.search;
            let cause = format!(
                "basis mode cannot hold this model within {:.3} mm and {} degrees in {} fetches",
                metres * 1e3,
                search.normal_limit(),
                search.max_fetches
            );
            Error::options(cause, "raise --max-error, --limit normal-error or --max-fetches, or use --mode auto")
        })
    }

    fn fitted(&self) -> Option<&dyn Fitted> {
        Some(self)
    }
}

impl Fitted for BasisEncoding {
    fn fit(&self, plan: &mut Plan<'_>, aim: Aim) -> Result<Option<Box<dyn Encoded>>> {
        require_within_limits(plan)?;
        let (stillness, search) = (plan.find_still_points()?, &plan.settings.search);
        let reach =
            plan.timeline.clips.iter().map(|planned| farthest(&planned.clip.bounds).length()).fold(0.0, f32::max);
        let most_groups = (0..=Basis::MAX_GROUPS).rfind(|&groups| Basis::fetches(groups) <= search.max_fetches);
        // Adding an offset to the mesh rounds once more. Far from the origin that may take the whole limit, but there a
        // sum that is off by a fraction of a step rounds to the source's very place.
        let (metres, step) = (aim.metres as f32, f32::EPSILON * reach);
        let goal = Goal {
            metres: (metres - step).max(metres.min(step) / 8.0),
            degrees: search.normal_limit() as f32,
            most_groups: most_groups.unwrap_or_default(),
            most_bytes: aim.most_bytes,
        };
        let Some(clusters) = fitting::fit(plan, &stillness, goal)? else { return Ok(None) };
        let tables = Tables::new(plan, &stillness, clusters)?;
        if tables.gpu_bytes() > aim.most_bytes {
            return Ok(None);
        }
        Ok(Some(Box::new(EncodedBasis::new(plan, tables)?)))
    }
}

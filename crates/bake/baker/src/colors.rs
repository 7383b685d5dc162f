//! Measures changing colours against the source. A bake and a check both use this, so they look at the same moments.
//!
//! Both the source and a player change colours at a steady rate from key to key, so the worst moment is on a key.

use glam::Vec4;
use vatforge_core::{Finding, Result, Rule, Severity};
use vatforge_deform::Model;

use crate::clips::{PlannedClip, Stretch, key_slack};
use crate::plan::{Place, Plan};
use crate::settings::{Pace, SearchSettings};

/// How far a stored channel may be from the source. Eight bits round by a fifth of this.
pub const FRAME_LIMIT: f32 = 0.01;
/// The same at any instant between two frames.
pub const BETWEEN_LIMIT: f32 = 0.04;

/// The worst colour of some moments.
#[derive(Debug, Clone, Copy, Default)]
pub struct ColorMiss {
    /// The largest [`difference`].
    pub gap: f32,
    /// Seconds from the clip's start.
    pub time: f64,
    pub point: u32,
}

impl ColorMiss {
    pub fn raise(&mut self, gap: f32, time: f64, point: u32) {
        if gap > self.gap {
            *self = Self { gap, time, point };
        }
    }
}

/// The largest difference in any channel. Above 1, where a texture rounds more coarsely, it is a share of the value.
pub fn difference(found: Vec4, wanted: Vec4) -> f32 {
    if found.is_finite() { ((found - wanted).abs() / wanted.max(Vec4::ONE)).max_element() } else { f32::INFINITY }
}

/// Every point's colour at a time that counts from the clip's start.
pub fn colors_at(model: &Model<'_>, planned: &PlannedClip, time: f64) -> Result<Vec<Vec4>> {
    model.colors(&planned.pose(model.scene, time))
}

/// The times of a clip's colour keys, counted from its start.
pub fn keys(model: &Model<'_>, planned: &PlannedClip) -> Vec<f64> {
    let keys = planned.animation.map(|animation| model.color_keys(animation)).unwrap_or_default();
    keys.into_iter().map(|key| key - planned.clip.source.start).collect()
}

/// The moments inside a stretch at which a colour can be at its worst. `keys` are those of [`keys`].
pub fn instants(keys: &[f64], planned: &PlannedClip, stretch: &Stretch) -> Vec<f64> {
    let slack = key_slack(planned.clip.source.start + stretch.end);
    let keys = &keys[keys.partition_point(|&key| key <= stretch.span[0] + slack)..];
    let inside = keys.iter().copied().take_while(|&key| key < stretch.end - slack);
    // A held frame is at its worst just before the next.
    inside.chain((!planned.clip.interpolate).then_some(stretch.end - slack)).collect()
}

/// How far the colours at one moment of a clip are from those at another.
pub(crate) fn change(model: &Model<'_>, planned: &PlannedClip, [from, to]: [f64; 2]) -> Result<f32> {
    if !model.has_changing_colors() {
        return Ok(0.0);
    }
    let pairs = colors_at(model, planned, from)?.into_iter().zip(colors_at(model, planned, to)?);
    Ok(pairs.map(|(from, to)| difference(from, to)).fold(0.0, f32::max))
}

/// Whether some colour changes in a clip.
pub(crate) fn changes_in(model: &Model<'_>, planned: &PlannedClip) -> Result<bool> {
    let duration = planned.clip.duration;
    for time in keys(model, planned).into_iter().filter(|&key| key > 0.0 && key < duration).chain([duration]) {
        if change(model, planned, [0.0, time])? > 0.0 {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The worst that blending a clip's frames does to a colour, before rounding. It stops once that is over `enough`.
pub(crate) fn blend_miss(model: &Model<'_>, planned: &PlannedClip, enough: f32) -> Result<ColorMiss> {
    let keys = keys(model, planned);
    let timing = planned.timing();
    let mut worst = ColorMiss::default();
    for stretch in (0..planned.clip.frame_count - 1).flat_map(|k| timing.stretches(k)) {
        let instants = instants(&keys, planned, &stretch);
        if instants.is_empty() {
            continue;
        }
        let from = colors_at(model, planned, timing.time(stretch.frames[0]))?;
        let to = colors_at(model, planned, timing.time(stretch.frames[1]))?;
        for time in instants {
            let share = if planned.clip.interpolate { stretch.share(time) as f32 } else { 0.0 };
            for (point, wanted) in colors_at(model, planned, time)?.into_iter().enumerate() {
                worst.raise(difference(from[point].lerp(to[point], share), wanted), time, point as u32);
            }
        }
        if worst.gap > enough {
            break;
        }
    }
    Ok(worst)
}

/// Finds the clip whose colours blend worst, if that is over the limit.
pub(crate) fn blend_finding(plan: &Plan<'_>) -> Result<Option<Finding>> {
    if !plan.model.has_changing_colors() {
        return Ok(None);
    }
    let misses = plan.for_each_clip("measuring colours", |planned| blend_miss(&plan.model, planned, f32::INFINITY))?;
    let misses = misses.into_iter().collect::<Result<Vec<_>>>()?;
    let over = plan.timeline.clips.iter().zip(misses).filter(|(_, miss)| miss.gap > BETWEEN_LIMIT);
    let count = over.clone().count();
    Ok(over.max_by(|a, b| a.1.gap.total_cmp(&b.1.gap)).map(|(planned, miss)| {
        let place = plan.place(&planned.clip.name, miss.time, miss.point);
        between_frames(count, miss.gap, &place, &plan.settings.search)
    }))
}

/// `clips` is how many are over the limit. It is only a warning where the user has chosen to have few frames.
pub fn between_frames(clips: usize, gap: f32, place: &Place, search: &SearchSettings) -> Finding {
    let message =
        format!("between frames, a colour is {gap:.3} from the source's in {place}; the limit is {BETWEEN_LIMIT}");
    let fix = "bake at the source's own frame rate with --fps, or allow more frames with --max-fps or --budget";
    let finding = Finding::new(Rule::ColorError, clips, message, fix);
    if search.pace == Pace::Fixed || search.budget.is_some() {
        finding.with_severity(Severity::Warning)
    } else {
        finding
    }
}

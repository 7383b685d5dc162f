//! An export's clips, and the change from its loop convention to ours.

use glam::Vec3;
use serde_json::Value;
use vatforge_core::{Error, Result, Rule};
use vatforge_scene::Animation;

use super::{Hints, Log};
use crate::axes::Bounds;
use crate::clip_list::{self, Span};

const DEFAULT_FPS: f64 = 24.0;
const FPS_RANGE: std::ops::RangeInclusive<f64> = 0.001..=100_000.0;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ExportClip {
    pub name: String,
    pub fps: f64,
    /// What the export says, if it does.
    pub looping: Option<bool>,
    /// The export's frame for each of ours.
    pub frames: Vec<usize>,
}

impl ExportClip {
    pub fn animation(&self, index: usize) -> Animation {
        let end = (self.frames.len() - 1) as f64 / self.fps;
        let (fps, looping) = (Some(self.fps), self.looping);
        Animation { name: self.name.clone(), end, index, fps, looping, ..Animation::default() }
    }
}

/// The two frames of the export that a pose lies between, and how far it is from the first to the second.
pub(crate) fn frames_at(clips: &[ExportClip], animation: Option<usize>, time: f64) -> (usize, usize, f32) {
    let clip = &clips[animation.unwrap_or(0)];
    let last = clip.frames.len() - 1;
    let place = (time * clip.fps).clamp(0.0, last as f64);
    let before = ((place + 1e-6) as usize).min(last);
    (clip.frames[before], clip.frames[(before + 1).min(last)], (place - before as f64).max(0.0) as f32)
}

/// What an export says about time.
pub(crate) struct Timing {
    pub fps: Option<f64>,
    /// A document that may have a clip list.
    pub clips: Value,
}

/// `pose` gives a sample of positions on a frame.
pub(crate) fn clips(
    name: &str,
    timing: &Timing,
    frames: usize,
    pose: impl Fn(usize) -> Vec<Vec3>,
    hints: &Hints,
    log: &mut Log,
) -> Result<Vec<ExportClip>> {
    let mut listed = clip_list::parse(&timing.clips, frames, hints.given.start_frame.map(i64::from))?;
    if let Some(start) = listed.assumed_start {
        let message = format!("the clips count scene frames, and the bake's first is not stored; {start} was used");
        log.assumed(message, "--export-start-frame");
    }
    if listed.spans.is_empty() {
        listed.spans.push(Span { name: name.to_owned(), first: 0, count: frames, fps: None, looping: None });
    }
    // Every frame is kept, so another rate would be another speed.
    let stated = |span: &Span| span.fps.or(timing.fps);
    let usable = |span: &Span| stated(span).filter(|fps| FPS_RANGE.contains(fps));
    let fps_of = |span: &Span| usable(span).or(hints.given.fps).or(stated(span));
    if let Some(fps) =
        listed.spans.iter().filter_map(usable).find(|&fps| hints.given.fps.is_some_and(|given| given != fps))
    {
        let message = format!("the export states {fps} fps, so --fps was not used");
        log.note(Rule::ExportInferred, 1, message, "drop --fps; to change the speed, set it in the player");
    }
    if listed.spans.iter().any(|span| fps_of(span).is_none()) {
        log.assumed(format!("the export does not state its frame rate; {DEFAULT_FPS} fps was used"), "--fps");
    }
    let clip = |(index, span): (usize, &Span)| {
        let fps = fps_of(span).unwrap_or(DEFAULT_FPS);
        if !FPS_RANGE.contains(&fps) {
            return Err(Error::new(format!("{fps} is not a usable frame rate"), "give --fps"));
        }
        let mut frames: Vec<_> = (span.first..span.first + span.count).collect();
        let looping = (hints.looping)(index, &span.name).or(span.looping);
        if needs_closing_frame(&frames, looping, &pose) {
            frames.push(span.first);
        }
        Ok(ExportClip { name: span.name.clone(), fps, looping, frames })
    };
    listed.spans.iter().enumerate().map(clip).collect()
}

/// These tools blend the last frame into the first, where we store the first again. Unless it is declared, a clip loops
/// when that step is no longer than those beside it.
fn needs_closing_frame(frames: &[usize], looping: Option<bool>, pose: impl Fn(usize) -> Vec<Vec3>) -> bool {
    let gap = |a: usize, b: usize| pose(a).iter().zip(pose(b)).map(|(a, b)| a.distance(b)).fold(0.0, f32::max);
    let [first, .., last] = *frames else { return false };
    let closing = gap(last, first);
    if closing <= 1e-5 * Bounds::around(pose(first)).extent().length() {
        return false;
    }
    looping.unwrap_or_else(|| frames.len() > 3 && closing <= 1.5 * gap(first, first + 1).max(gap(last - 1, last)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn closes(path: &[f32], looping: Option<bool>) -> bool {
        let frames: Vec<_> = (0..path.len()).collect();
        needs_closing_frame(&frames, looping, |frame| vec![Vec3::ZERO, Vec3::new(path[frame], 1.0, 0.0)])
    }

    #[test]
    fn only_a_loop_that_does_not_repeat_its_first_frame_is_closed() {
        assert!(closes(&[0.0, 1.0, 2.0, 1.0], None));
        assert!(!closes(&[0.0, 1.0, 2.0, 1.0, 0.0], Some(true)));
        assert!(!closes(&[0.0, 1.0, 2.0, 3.0], None));
        assert!(closes(&[0.0, 1.0, 2.0, 3.0], Some(true)));
        assert!(!closes(&[0.0, 1.0, 2.0, 1.0], Some(false)));
    }
}

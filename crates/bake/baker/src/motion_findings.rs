//! Findings about how clips move, which a bake and a check word alike.

use vatforge_core::names::list;
use vatforge_core::{Finding, Result, Rule, describe_length, excerpt};
use vatforge_deform::{Deformer, Detail};
use vatforge_package::Kernels;
use vatforge_package::manifest::Clip;

use crate::clips::PlannedClip;
use crate::plan::{Place, Plan};
use crate::{attributes, colors};

const JUMPS_LISTED: usize = 6;
/// A point that stays within this share of the model's size has only the noise of float32.
const STILL_SHARE: f64 = 1e-6;

/// `clips` are those that are over the limit, and the rest describes the worst moment of any.
pub fn between_frames(clips: &[&str], metres: f64, place: &Place, limit: f64, fix: String) -> Finding {
    let [distance, limit] = [metres, limit].map(describe_length);
    let message = format!(
        "between frames, a vertex is {distance} from the source in {place}; the limit is {limit}, exceeded in {}",
        list(clips)
    );
    Finding::new(Rule::BetweenFrames, clips.len(), message, fix)
}

/// Names the largest jump of each clip that has one.
pub fn jumps<'a>(clips: impl Iterator<Item = &'a PlannedClip>) -> Option<Finding> {
    let jumping: Vec<&PlannedClip> = clips.filter(|planned| !planned.jumps().is_empty()).collect();
    let describe = |planned: &&PlannedClip| {
        let jump = planned.jumps().iter().rev().max_by(|a, b| a.distance.total_cmp(&b.distance))?;
        let others = if planned.jumps().len() > 1 {
            format!(", the largest of {}", planned.jumps().len())
        } else {
            String::new()
        };
        let how =
            if jump.distance > 0.0 { format!("by {}", describe_length(jump.distance)) } else { "in colour".into() };
        Some(format!("clip {} jumps {how} at {:.3} s{others}", excerpt(&planned.clip.name), jump.time))
    };
    let mut said: Vec<String> = jumping.iter().take(JUMPS_LISTED).filter_map(describe).collect();
    said.extend((jumping.len() > JUMPS_LISTED).then(|| format!("{} more clips jump", jumping.len() - JUMPS_LISTED)));
    let count = jumping.iter().map(|planned| planned.jumps().len()).sum();
    (count > 0).then(|| {
        Finding::new(Rule::Jump, count, said.join("; "), "if a jump is not meant, smooth the keys at that time")
    })
}

/// `loops` gives each looping clip with the distance between its ends.
pub fn loop_seams<'a>(loops: impl Iterator<Item = (&'a Clip, f64)>, limit: f64) -> Option<Finding> {
    let open: Vec<(&Clip, f64)> = loops.filter(|&(_, gap)| gap > limit).collect();
    let &(widest, gap) = open.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let message = format!(
        "clip {} loops, but its ends are {} apart; the limit is {}, exceeded in {}",
        excerpt(&widest.name),
        describe_length(gap),
        describe_length(limit),
        list(&open.iter().map(|(clip, _)| &clip.name).collect::<Vec<_>>())
    );
    let fix = "give each clip the same pose at both ends, or bake it with --close-loop or --once";
    Some(Finding::new(Rule::LoopSeam, open.len(), message, fix))
}

/// Finds the source's clips in which no baked point moves or changes colour.
pub(crate) fn still_clips(plan: &Plan<'_>) -> Result<Option<Finding>> {
    let clips = &plan.timeline.clips;
    let deformers = || [(); 2].map(|()| Deformer::new(&plan.model, Detail::Positions));
    let verdicts = plan
        .workers
        .run("finding still clips", clips.len(), deformers, |own, clip| is_still(plan, own, &clips[clip]))?;
    let still = clips.iter().zip(verdicts).filter(|(_, is_still)| *is_still);
    let still: Vec<&PlannedClip> = still.map(|(planned, _)| planned).collect();
    let names: Vec<&String> = still.iter().map(|planned| &planned.clip.name).collect();
    let mut message = format!("nothing moves in {}", list(&names));
    let mut fix = "if it should move, export it again with its keys; otherwise leave it out with --clip".to_owned();
    if let Some((planned, other)) = still.iter().find_map(|planned| Some((planned, other_scene(plan, planned)?))) {
        message += &format!("; clip {} animates another scene, {}", excerpt(&planned.clip.name), excerpt(other));
        fix = format!("bake that scene with --scene {}, or leave the clip out with --clip", excerpt(other));
    }
    Ok((!names.is_empty()).then(|| Finding::new(Rule::StillClip, names.len(), message, fix)))
}

/// A scene other than the baked one in which a clip moves something.
fn other_scene<'a>(plan: &Plan<'a>, planned: &PlannedClip) -> Option<&'a str> {
    let scene = plan.model.scene;
    let mut moving = scene.animations[planned.animation?].channels.iter().filter(|channel| channel.track.moves());
    moving.find_map(|channel| scene.nodes[channel.node].other_scene.as_deref())
}

/// A clip that moves shows it at once, so only a still one costs a look at every key and between them.
fn is_still(plan: &Plan<'_>, [first, later]: &mut [Deformer<'_>; 2], planned: &PlannedClip) -> Result<bool> {
    if planned.animation.is_none() || colors::changes_in(&plan.model, planned)? {
        return Ok(false);
    }
    if plan.carrying.as_ref().map_or(Ok(false), |carrying| attributes::changes_in(carrying, &plan.model, planned))? {
        return Ok(false);
    }
    let model = &plan.model;
    let all = 0..model.point_count();
    let duration = planned.clip.duration;
    let keys = planned.course.keys.iter().copied().filter(|&key| key > 0.0 && key < duration);
    let corners: Vec<f64> = [0.0].into_iter().chain(keys).chain([duration]).collect();
    first.set_pose(&planned.unedited_pose(model.scene, 0.0))?;
    let mut squares = Vec::new();
    for time in corners.array_windows().flat_map(|&[from, to]| [from + (to - from) / 3.0, to]) {
        later.set_pose(&planned.unedited_pose(model.scene, time))?;
        if model.rig.caches.is_empty() && later.palette() == first.palette() {
            continue;
        }
        if later.palette().switches != first.palette().switches {
            return Ok(false);
        }
        let [from, to] = [&mut *first, &mut *later].map(|deformer| deformer.span(all.clone()).positions);
        Kernels(model.settings.level).squared_distances(from, to, &mut squares);
        if squares.iter().any(|&square| f64::from(square) > (STILL_SHARE * plan.size()).powi(2)) {
            return Ok(false);
        }
    }
    Ok(true)
}

//! Which clips are baked, under which names, and with which edits.

use std::collections::HashSet;
use std::sync::Arc;

use vatforge_core::names::{find_clips, glob, made_unique};
use vatforge_core::{Error, Result, excerpt};
use vatforge_package::manifest::{Clip, ClipSource, Event};
use vatforge_scene::{Animation, Interpolation, Scene};

use super::choice::ClipChoice;
use super::closing::Closing;
use super::edits::Edits;
use super::feet::Feet;
use super::nodes::{Trunk, find_node};
use super::planned::PlannedClip;
use super::root::Root;
use super::speed::Speeds;
use crate::settings::ClipSettings;

const REST_POSE_NAME: &str = "rest_pose";
/// People round the end of a clip when they type it.
const TYPING_SLACK: f64 = 0.05;
/// In metres a second. It leaves room for a model in millimetres.
const MAX_SPEED: f64 = 1e6;

/// Gives the clips in the order of the package's indices, with their frames not yet counted.
pub(super) fn select(scene: &Scene, settings: &ClipSettings) -> Result<Vec<PlannedClip>> {
    let merged = scene.animations.iter().position(|animation| animation.is_merged);
    let names =
        merged.map_or_else(|| animation_names(scene, settings), |index| vec![scene.animations[index].name.clone()]);
    let mut clips = match merged {
        Some(index) => merged_clips(scene, index, settings)?,
        None => chosen_clips(scene, &names, settings)?,
    };
    if settings.adds_rest_pose {
        let clip = Clip { name: REST_POSE_NAME.into(), interpolate: true, ..Clip::default() };
        clips.push(PlannedClip { clip, ..PlannedClip::default() });
    }
    if clips.is_empty() {
        let remedy = "export it with its clips, or add --clips-from FILE or --rest-pose";
        return Err(Error::new("the file has no animation clips", remedy));
    }
    let unique = made_unique(clips.iter().map(|planned| planned.clip.name.clone()).collect());
    clips.iter_mut().zip(unique).for_each(|(planned, name)| planned.clip.name = name);
    force_loops(&mut clips, names, settings)?;
    edit(scene, settings, &mut clips)?;
    Ok(clips)
}

/// Names every animation distinctly, and the same whichever clips are chosen.
///
/// A name such as `mixamo.com` gives way to the file's, unless the settings ask for the clip by it.
pub(super) fn animation_names(scene: &Scene, settings: &ClipSettings) -> Vec<String> {
    let name = |(index, animation): (usize, &Animation)| match animation.name.trim() {
        "" => format!("clip_{index}"),
        _ => animation.name.clone(),
    };
    let own = made_unique(scene.animations.iter().enumerate().map(name).collect());
    let patterns = settings.choices.iter().map(|choice| &choice.name);
    let patterns: Vec<_> =
        patterns.chain(&settings.looping).chain(&settings.once).chain(&settings.closed).map(|one| glob(one)).collect();
    let taken: HashSet<&String> = own.iter().collect();
    let better = |(old, animation): (&String, &Animation)| {
        let is_free = |new: &String| !taken.contains(new) && !patterns.iter().any(|finds| finds(old) && !finds(new));
        scene.name_after_file(animation).filter(is_free).unwrap_or_else(|| old.clone())
    };
    own.iter().zip(&scene.animations).map(better).collect()
}

fn chosen_clips(scene: &Scene, names: &[String], settings: &ClipSettings) -> Result<Vec<PlannedClip>> {
    let whole = |index: usize| plan_clip(scene, index, &names[index], &ClipChoice::default());
    if settings.choices.is_empty() {
        return (0..names.len()).map(whole).collect();
    }
    let mut clips: Vec<PlannedClip> = Vec::new();
    let mut places: Vec<Option<usize>> = vec![None; names.len()];
    for choice in &settings.choices {
        let found = find_clips("clip", &choice.name, names)?;
        if let Some(name) = &choice.rename {
            let cause = format!(
                "{} clips match {}, and only one can be called {}",
                found.len(),
                excerpt(&choice.name),
                excerpt(name)
            );
            if found.len() > 1 {
                return Err(Error::options(cause, "name one clip"));
            }
            if name.trim().is_empty() || clips.iter().any(|known| known.clip.name == *name) {
                return Err(Error::options(
                    format!("the clip name {} is empty or taken", excerpt(name)),
                    "choose another",
                ));
            }
        }
        for index in found {
            let planned = plan_clip(scene, index, &names[index], choice)?;
            let is_variant = choice.rename.is_some() || choice.start.is_some() || choice.end.is_some();
            match places[index] {
                // A clip that two choices match is baked once, and the one that says more about it counts.
                Some(_) if *choice == choice.name.as_str().into() => {}
                Some(place) if !is_variant => clips[place] = planned,
                _ => {
                    if choice.rename.is_none() {
                        places[index].get_or_insert(clips.len());
                    }
                    clips.push(planned);
                }
            }
        }
    }
    Ok(clips)
}

/// The other choices have picked the clips that were merged. Those that name the result cut it or give it events.
fn merged_clips(scene: &Scene, index: usize, settings: &ClipSettings) -> Result<Vec<PlannedClip>> {
    let name = &scene.animations[index].name;
    let plain = ClipChoice::from(name.as_str());
    let mut own: Vec<_> = settings.choices.iter().filter(|choice| choice.name == *name && **choice != plain).collect();
    if own.is_empty() {
        own.push(&plain);
    }
    own.into_iter().map(|choice| plan_clip(scene, index, name, choice)).collect()
}

fn plan_clip(scene: &Scene, index: usize, name: &str, choice: &ClipChoice) -> Result<PlannedClip> {
    let animation = &scene.animations[index];
    let (start, end) = (choice.start.unwrap_or(animation.start), choice.end.unwrap_or(animation.end));
    // People round the end of a clip when they type it, and start at 0 where the first key is a frame later.
    if !(start >= animation.start.min(0.0)
        && start <= end
        && start <= animation.end
        && end >= animation.start
        && end <= animation.end + TYPING_SLACK)
    {
        let cause = format!("clip {} cannot be cut from {start} s to {end} s", excerpt(name));
        let remedy =
            format!("give a start and an end between {:.3} and {:.3}, in that order", animation.start, animation.end);
        return Err(Error::options(cause, remedy));
    }
    if let Some(speed) = choice.speed.filter(|speed| !(0.0..=MAX_SPEED).contains(speed)) {
        let cause = format!("the speed of clip {}, {speed}, is out of range", excerpt(name));
        return Err(Error::options(
            cause,
            format!("give metres a second, from 0 to {MAX_SPEED}, in whatever direction"),
        ));
    }
    let (start, end) = (start.max(animation.start), end.min(animation.end));
    let clip = Clip {
        name: choice.rename.as_deref().unwrap_or(name).into(),
        duration: end - start,
        interpolate: !is_stepped(animation) || scene.has_cached_frames(index),
        source: ClipSource { file: animation.file, animation: Some(animation.index), start },
        events: choice.events.iter().map(|event| Event { name: event.name.clone(), time: event.time }).collect(),
        ..Clip::default()
    };
    Ok(PlannedClip {
        clip,
        animation: Some(index),
        forced_loop: choice.looping,
        closes: choice.close_loop,
        speeds: Speeds { stated: choice.speed, ..Speeds::default() },
        ..PlannedClip::default()
    })
}

fn is_stepped(animation: &Animation) -> bool {
    let mut moving = animation.channels.iter().map(|channel| &channel.track).filter(|track| track.moves()).peekable();
    moving.peek().is_some() && moving.all(|track| track.interpolation == Interpolation::Step)
}

/// A clip's own setting beats an exact name, which beats a glob; between equals, `--once` wins.
fn force_loops(clips: &mut [PlannedClip], source_names: Vec<String>, settings: &ClipSettings) -> Result<()> {
    // Naming a clip that the source has but this bake leaves out is no mistake.
    let baked: Vec<String> = clips.iter().map(|planned| planned.clip.name.clone()).collect();
    let find = |flag: &'static str, pattern: &str| {
        find_clips(flag, pattern, &baked).or_else(|_| find_clips(flag, pattern, &source_names).map(|_| Vec::new()))
    };
    for pattern in &settings.closed {
        find("close-loop", pattern)?.into_iter().for_each(|index| _ = clips[index].closes.get_or_insert(true));
    }
    let mut rules = Vec::new();
    for (flag, patterns, looping) in [("once", &settings.once, false), ("loop", &settings.looping, true)] {
        for pattern in patterns {
            rules.push((pattern.contains(['*', '?']), looping, find(flag, pattern)?));
        }
    }
    rules.sort_by_key(|rule| (rule.0, rule.1));
    for (_, looping, found) in rules {
        found.into_iter().for_each(|index| _ = clips[index].forced_loop.get_or_insert(looping));
    }
    Ok(())
}

/// Extracts root motion, closes loops, finds speeds, and puts events in order.
fn edit(scene: &Scene, settings: &ClipSettings, clips: &mut [PlannedClip]) -> Result<()> {
    let extracts = settings.extracts_root_motion;
    let joint = settings.root_joint.as_deref().map(|name| find_node(scene, "root-joint", name)).transpose()?;
    settings.sockets.iter().try_for_each(|name| find_node(scene, "socket", name).map(drop))?;
    let trunk = Trunk::new(scene);
    let feet = (trunk.carriers.len() > 1).then(|| Feet::new(scene, &trunk.carriers));
    for planned in clips {
        let closes = planned.closes == Some(true);
        let PlannedClip { clip, animation, speeds, .. } = planned;
        speeds.of_root = extracts.then_some(0.0);
        if let Some(animation) = animation.filter(|_| clip.duration > 0.0) {
            let (span, duration) = ([clip.source.start, clip.source.start + clip.duration], clip.duration);
            let root = extracts.then(|| Root::find(scene, &trunk, joint, animation, span, closes)).flatten();
            let closing = closes.then(|| Closing::new(scene, &trunk.carriers, animation, span, root.as_ref()));
            speeds.measure(root.as_ref(), feet.as_ref().and_then(|feet| feet.ground_velocity(scene, animation, span)));
            clip.duration += closing.as_ref().map_or(0.0, |closing| closing.bridge);
            planned.edits = (extracts || closes).then(|| Arc::new(Edits { root, closing, duration }));
        }
        clip.speed = speeds.chosen();
        if closes {
            planned.forced_loop.get_or_insert(true);
        }
        settle_events(&mut planned.clip)?;
    }
    Ok(())
}

fn settle_events(clip: &mut Clip) -> Result<()> {
    for Event { name, time } in &mut clip.events {
        if name.trim().is_empty() {
            return Err(Error::options(format!("an event of clip {} has no name", excerpt(&clip.name)), "give it one"));
        }
        if !(0.0..=clip.duration + TYPING_SLACK).contains(time) {
            return Err(Error::options(
                format!("the event {} at {time} s is outside clip {}", excerpt(name), excerpt(&clip.name)),
                format!("give seconds from the clip's start, from 0 to {:.3}", clip.duration),
            ));
        }
        *time = time.min(clip.duration);
    }
    clip.events.sort_by(|a, b| a.time.total_cmp(&b.time));
    Ok(())
}

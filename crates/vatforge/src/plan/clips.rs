//! Which clips are baked, under which names, and at which moments.

use std::ops::Range;
use std::sync::Arc;

use vatforge_core::excerpt;
use vatforge_package::manifest::{Clip, ClipSource};
use vatforge_scene::{Animation, Interpolation, Pose, Scene};

use crate::motion::{self, Edits};
use crate::{BakeOptions, ClipChoice, ClipInfo, Error, Result};
use vatforge_core::names::{find_clips, made_unique};

const REST_POSE_NAME: &str = "rest_pose";

#[derive(Debug, Clone)]
pub(crate) struct PlannedClip {
    /// Its range, bounds and loop flag wait for the survey.
    pub clip: Clip,
    /// An index into the scene's animations, or none for the rest pose.
    pub animation: Option<usize>,
    /// What the user said about looping.
    pub forced_loop: Option<bool>,
    /// What the user said about closing its loop.
    pub closes: Option<bool>,
    pub edits: Option<Arc<Edits>>,
}

impl PlannedClip {
    /// `time` counts from the clip's start.
    pub fn pose(&self, scene: &Scene, time: f64) -> Pose {
        match &self.edits {
            Some(edits) => edits.pose(scene, self, time),
            None => scene.pose(self.animation, self.clip.source.start + time),
        }
    }

    pub fn frame_pose(&self, scene: &Scene, k: u32) -> Pose {
        self.pose(scene, self.clip.frame_time(k))
    }

    /// Its frames of the texture.
    pub fn frames(&self) -> Range<usize> {
        self.clip.first_frame as usize..(self.clip.first_frame + self.clip.frame_count) as usize
    }
}

/// Both ends are stored. The count saturates, so that an endless clip can be measured and refused.
pub(crate) fn frame_count(duration: f64, fps: f64) -> u32 {
    if duration > 0.0 { ((duration * fps).round() + 1.0).max(2.0) as u32 } else { 1 }
}

/// The clips one after another, as the textures have them.
#[derive(Debug, Clone)]
pub(crate) struct Timeline {
    pub clips: Vec<PlannedClip>,
    /// The clips that have frames of their own. Each of the others plays the frames of one of these.
    stored: Vec<usize>,
    /// Of the first clip, if they differ.
    pub fps: f64,
}

impl Timeline {
    pub fn new(scene: &Scene, options: &BakeOptions) -> Result<Self> {
        let names = animation_names(scene);
        let mut clips = chosen_clips(scene, &names, options)?;
        if options.rest_pose {
            let clip = Clip { name: REST_POSE_NAME.into(), interpolate: true, ..Clip::default() };
            clips.push(PlannedClip { clip, animation: None, forced_loop: None, closes: None, edits: None });
        }
        if clips.is_empty() {
            return Err(Error::new(
                "the file has no animation clips",
                "export it with its clips, or add --clips-from FILE or --rest-pose",
            ));
        }
        let unique = made_unique(clips.iter().map(|planned| planned.clip.name.clone()).collect());
        clips.iter_mut().zip(unique).for_each(|(planned, name)| planned.clip.name = name);
        force_loops(&mut clips, names, options)?;
        motion::edit(scene, options, &mut clips)?;
        let mut first_frame = 0u32;
        let rate = |animation: Option<usize>| {
            animation.and_then(|index| scene.animations[index].fps).unwrap_or(options.frame_rate())
        };
        for PlannedClip { clip, animation, .. } in &mut clips {
            (clip.first_frame, clip.frame_count) = (first_frame, frame_count(clip.duration, rate(*animation)));
            first_frame = first_frame.saturating_add(clip.frame_count);
        }
        for planned in &mut clips {
            // What the file says of a clip does not hold for a cut of it.
            let animation = planned.animation.map(|index| &scene.animations[index]);
            let whole = animation.filter(|animation| planned.clip.duration == animation.end - animation.start);
            planned.forced_loop = planned.forced_loop.or(whole.and_then(|animation| animation.looping));
        }
        Ok(Self { fps: rate(clips[0].animation), stored: (0..clips.len()).collect(), clips })
    }

    pub fn frame_count(&self) -> u64 {
        self.stored().map(|planned| u64::from(planned.clip.frame_count)).sum()
    }

    /// The clips whose frames, end to end, are the texture's.
    pub fn stored(&self) -> impl Iterator<Item = &PlannedClip> {
        self.stored.iter().map(|&index| &self.clips[index])
    }

    /// With other frame counts. `owners` names, for each clip, the first clip that has the same frames.
    pub fn retimed(&self, counts: &[u32], owners: &[usize]) -> Self {
        let (mut clips, mut stored, mut end) = (self.clips.clone(), Vec::new(), 0);
        for (index, (&count, &owner)) in counts.iter().zip(owners).enumerate() {
            clips[index].clip.frame_count = count;
            clips[index].clip.first_frame = if owner == index { end } else { clips[owner].clip.first_frame };
            if owner == index {
                stored.push(index);
                end += count;
            }
        }
        Self { clips, stored, fps: self.fps }
    }

    /// The clip that stores a frame of the texture, and which of its frames that is.
    pub fn locate(&self, frame: u32) -> Option<(&PlannedClip, u32)> {
        let after = self.stored.partition_point(|&index| self.clips[index].clip.first_frame <= frame);
        let planned = &self.clips[self.stored[after - 1]];
        let k = frame - planned.clip.first_frame;
        (k < planned.clip.frame_count).then_some((planned, k))
    }

    /// For a timeline that was never surveyed, so that nothing is known about loops.
    pub fn describe(&self) -> Vec<ClipInfo> {
        self.clips
            .iter()
            .map(|planned| ClipInfo { looping: planned.forced_loop, ..ClipInfo::new(&planned.clip) })
            .collect()
    }
}

/// Distinct, and the same whichever clips are chosen.
fn animation_names(scene: &Scene) -> Vec<String> {
    let name = |(index, animation): (usize, &Animation)| match animation.name.trim() {
        "" => format!("clip_{index}"),
        _ => animation.name.clone(),
    };
    made_unique(scene.animations.iter().enumerate().map(name).collect())
}

/// In the order of the choices, which is the order of the package's clip indices.
fn chosen_clips(scene: &Scene, names: &[String], options: &BakeOptions) -> Result<Vec<PlannedClip>> {
    let whole = |index: usize| plan_clip(scene, index, &names[index], &ClipChoice::default());
    if options.clips.is_empty() {
        return (0..names.len()).map(whole).collect();
    }
    let mut clips: Vec<PlannedClip> = Vec::new();
    let mut places: Vec<Option<usize>> = vec![None; names.len()];
    for choice in &options.clips {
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

fn plan_clip(scene: &Scene, index: usize, name: &str, choice: &ClipChoice) -> Result<PlannedClip> {
    let animation = &scene.animations[index];
    let (start, end) = (choice.start.unwrap_or(animation.start), choice.end.unwrap_or(animation.end));
    // People round the end of a clip when they type it, and start at 0 where the first key is a frame later.
    if !(start >= animation.start.min(0.0)
        && start <= end
        && start <= animation.end
        && end >= animation.start
        && end <= animation.end + 0.05)
    {
        let cause = format!("clip {} cannot be cut from {start} s to {end} s", excerpt(name));
        let remedy =
            format!("give a start and an end between {:.3} and {:.3}, in that order", animation.start, animation.end);
        return Err(Error::options(cause, remedy));
    }
    let (start, end) = (start.max(animation.start), end.min(animation.end));
    let clip = Clip {
        name: choice.rename.as_deref().unwrap_or(name).into(),
        duration: end - start,
        interpolate: !is_stepped(animation),
        source: ClipSource { file: animation.file, animation: Some(animation.index), start },
        events: motion::events(&choice.events),
        ..Clip::default()
    };
    Ok(PlannedClip {
        clip,
        animation: Some(index),
        forced_loop: choice.looping,
        closes: choice.close_loop,
        edits: None,
    })
}

fn is_stepped(animation: &Animation) -> bool {
    let mut moving = animation.channels.iter().map(|channel| &channel.track).filter(|track| track.moves()).peekable();
    moving.peek().is_some() && moving.all(|track| track.interpolation == Interpolation::Step)
}

/// A clip's own setting beats an exact name, which beats a glob; between equals, `--once` wins.
fn force_loops(clips: &mut [PlannedClip], source_names: Vec<String>, options: &BakeOptions) -> Result<()> {
    // Naming a clip that the source has but this bake leaves out is no mistake.
    let baked: Vec<String> = clips.iter().map(|planned| planned.clip.name.clone()).collect();
    let find = |flag: &'static str, pattern: &str| {
        find_clips(flag, pattern, &baked).or_else(|_| find_clips(flag, pattern, &source_names).map(|_| Vec::new()))
    };
    for pattern in &options.close_loop {
        find("close-loop", pattern)?.into_iter().for_each(|index| _ = clips[index].closes.get_or_insert(true));
    }
    let mut rules = Vec::new();
    for (flag, patterns, looping) in [("once", &options.once, false), ("loop", &options.looping, true)] {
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

//! Gives each added clip a name that says what it is and that no other clip has.

use std::collections::{HashMap, HashSet};

use super::names::letters;
use crate::{Animation, Scene, SourceFile};

/// What tools call a clip that nobody named, without digits and punctuation.
const DEFAULT_NAMES: [&str; 17] = [
    "",
    "action",
    "anim",
    "animation",
    "animstack",
    "armature",
    "armatureaction",
    "baselayer",
    "cinemadmain",
    "clip",
    "default",
    "defaulttake",
    "layer",
    "mixamocom",
    "scene",
    "take",
    "unrealtake",
];

pub(super) fn choose(clips: &mut [Animation], own: &[Animation], sources: &[SourceFile]) {
    let (mut uses, mut per_file) = (HashMap::<String, usize>::new(), vec![0; sources.len()]);
    own.iter().chain(&*clips).for_each(|clip| *uses.entry(clip.name.clone()).or_default() += 1);
    clips.iter().for_each(|clip| per_file[clip.file] += 1);
    let keeps = |clip: &Animation| uses[&clip.name] == 1 && !says_nothing(&clip.name);
    let kept = own.iter().chain(clips.iter().filter(|clip| keeps(clip)));
    let mut taken: HashSet<String> = kept.map(|clip| clip.name.clone()).collect();

    let mut suffixes = HashMap::<String, usize>::new();
    for clip in clips.iter_mut().filter(|clip| !keeps(clip)) {
        let stem = stem(&sources[clip.file].name);
        let wanted = match (per_file[clip.file], says_nothing(&clip.name)) {
            (1, _) => stem.to_owned(),
            (_, true) => format!("{stem}_{}", clip.index),
            (_, false) => format!("{stem}_{}", clip.name),
        };
        clip.name = wanted.clone();
        while !taken.insert(clip.name.clone()) {
            let suffix = suffixes.entry(wanted.clone()).or_insert(1);
            *suffix += 1;
            clip.name = format!("{wanted}_{suffix}");
        }
    }
}

impl Scene {
    /// The name that one of the model's own clips takes from its file, if the one that it has says nothing.
    pub fn name_after_file(&self, clip: &Animation) -> Option<String> {
        // The clips of exports, caches and arrays are named by their readers.
        let is_keyed = clip.file == 0 && clip.fps.is_none() && !clip.channels.is_empty();
        let stem = stem(&self.sources.first().filter(|_| is_keyed && says_nothing(&clip.name))?.name);
        let is_alone = self.animations.iter().filter(|other| other.file == 0).nth(1).is_none();
        Some(if is_alone { stem.to_owned() } else { format!("{stem}_{}", clip.index) })
    }
}

/// Blender writes `object|action|layer`, and the object's name says nothing of the clip.
fn says_nothing(name: &str) -> bool {
    let parts = name.split_once('|').map_or(name, |(_, rest)| rest).split('|');
    parts
        .map(|part| letters(part).replace(|c: char| c.is_ascii_digit(), ""))
        .all(|part| DEFAULT_NAMES.contains(&&*part))
}

/// `hero@walk.fbx` is Unity's way to name the clip `walk`.
fn stem(file: &str) -> &str {
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    stem.rsplit('@').find(|part| !part.is_empty()).unwrap_or("clip")
}

//! Chooses the clips that `--merge-clips` plays together.

use vatforge_core::names::find_clips;
use vatforge_core::{Error, Result, excerpt};
use vatforge_scene::{NamedAnimation, Scene, merge_animations};

use super::selection::animation_names;
use crate::settings::ClipSettings;

impl ClipSettings {
    /// Gives the scene with the merged clip, `name`, which is then the only one that is baked.
    pub fn merge(&self, scene: Scene, name: &str) -> Result<Scene> {
        let names = animation_names(&scene, self);
        if name.trim().is_empty() {
            return Err(Error::of_option("merge-clips", "has no name", "give the merged clip one"));
        }
        let mut chosen = Vec::new();
        for choice in &self.choices {
            if choice.name == name && !names.contains(&choice.name) {
                continue;
            }
            if choice.name != name && *choice != choice.name.as_str().into() {
                let cause = format!("clip {} is merged, so it cannot have settings of its own", excerpt(&choice.name));
                return Err(Error::options(cause, format!("give them to the merged clip, {}", excerpt(name))));
            }
            chosen.extend(find_clips("clip", &choice.name, &names)?);
        }
        if chosen.is_empty() {
            chosen.extend(0..names.len());
        }
        chosen.sort_unstable();
        chosen.dedup();
        let chosen: Vec<_> = chosen.into_iter().map(|index| NamedAnimation { index, name: &names[index] }).collect();
        if chosen.is_empty() { Ok(scene) } else { merge_animations(scene, &chosen, name) }
    }
}

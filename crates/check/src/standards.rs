//! What a check is told.

use vatforge_bake::Settings;
use vatforge_core::Workers;
use vatforge_package::manifest::Source;
use vatforge_scene::Scene;
use vatforge_targets::Profile;

use crate::limits::Limits;

/// What something is held to.
#[derive(Debug)]
pub struct Standards<'a> {
    pub limits: &'a Limits,
    /// The settings that it was baked with.
    pub settings: &'a Settings,
    /// The engine that must be able to load it.
    pub profile: Option<Profile>,
    /// The texture size that the bake was told to use, which is then no surprise.
    pub chosen_side: Option<u32>,
    /// Whether it is in another tool's layout, which stores no root motion and packs normals coarsely.
    pub is_foreign: bool,
    /// Whether to keep each clip's errors, for drawing.
    pub keeps_clip_errors: bool,
    pub workers: Workers,
}

/// The model that something was made from.
#[derive(Debug)]
pub struct Original<'a> {
    pub scene: &'a Scene,
    /// Its files, as a manifest would list them.
    pub files: Vec<Source>,
}

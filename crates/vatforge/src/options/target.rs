//! The engine that a bake is for, and the options that it cannot play.

use vatforge_targets::{Engine, Profile};

use super::BakeOptions;
use crate::{Error, MeshFormat, Result};

/// An engine, whose importer decides which formats and sizes survive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Target {
    /// Unreal Engine 5.
    Unreal,
    /// Unity 6, with the Universal Render Pipeline.
    Unity,
    /// Godot 4.
    Godot,
    /// three.js and Babylon.js.
    Web,
    /// Bevy.
    Bevy,
}

impl Target {
    pub(crate) fn engine(self) -> Engine {
        match self {
            Self::Unreal => Engine::Unreal,
            Self::Unity => Engine::Unity,
            Self::Godot => Engine::Godot,
            Self::Web => Engine::Web,
            Self::Bevy => Engine::Bevy,
        }
    }
}

impl BakeOptions {
    pub(crate) fn profile(&self) -> Option<Profile> {
        self.target.map(|target| target.engine().profile())
    }

    pub(super) fn validate_for_target(&self) -> Result<()> {
        let Some(profile) = self.profile() else { return Ok(()) };
        let title = profile.title;
        if let Some(format) = self.position_format.fixed().filter(|&format| !profile.keeps(format)) {
            let cause = format!("--position-format {format} does not survive {title}, whose loaders cut it to 8 bits");
            return Err(Error::options(cause, "use --position-format png8x2, which holds the same 16 bits"));
        }
        if let Some(size) = self.max_size.filter(|&size| size > profile.max_size) {
            let cause = format!("--max-size {size} is more than {title} loads");
            return Err(Error::options(cause, format!("give at most {}", profile.max_size)));
        }
        if self.mesh_format == Some(MeshFormat::Fbx) && !profile.plays_fbx {
            return Err(Error::options(
                format!("the player for {title} cannot load an FBX mesh"),
                "drop --mesh-format",
            ));
        }
        if !profile.index_uv_sets.contains(&self.index_uv) {
            let (first, last) = profile.index_uv_sets.into_inner();
            let sets = if first == last { first.to_string() } else { format!("{first} to {last}") };
            let cause = format!("the player for {title} cannot read --index-uv {}", self.index_uv);
            return Err(Error::options(cause, format!("use --index-uv {sets}, or bake without --target")));
        }
        Ok(())
    }
}

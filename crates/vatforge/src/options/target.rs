//! Refuses the options that an engine, or another tool's shaders, cannot play.

use vatforge_core::{Error, Result};
use vatforge_package::MeshFormat;
use vatforge_package::manifest::ModeChoice;

use super::bake::BakeOptions;
use super::fps::Fps;

impl BakeOptions {
    pub(super) fn validate_for_target(&self) -> Result<()> {
        let Some(profile) = self.profile() else { return Ok(()) };
        let title = profile.title;
        if let Some(format) = self.position_format.fixed().filter(|&format| !profile.keeps(format)) {
            let fault = format!("{format} does not survive {title}, whose loaders cut it to 8 bits");
            return Err(Error::of_option(
                "position-format",
                fault,
                "use --position-format png8x2, which holds the same 16 bits",
            ));
        }
        if let Some(size) = self.max_size.filter(|&size| size > profile.max_size) {
            let fault = format!("{size} is more than {title} loads");
            return Err(Error::of_option("max-size", fault, format!("give at most {}", profile.max_size)));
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
            let fault = format!("{} is a set that the player for {title} cannot read", self.index_uv);
            return Err(Error::of_option(
                "index-uv",
                fault,
                format!("use --index-uv {sets}, or bake without --target"),
            ));
        }
        Ok(())
    }

    pub(super) fn validate_for_layout(&self) -> Result<()> {
        let Some(writing) = self.for_layout("any") else { return Ok(()) };
        let ours_only = [
            ("target", self.target.is_some()),
            ("index-uv", self.index_uv != Self::default().index_uv),
            ("mode", self.mode.is_some_and(|mode| mode != ModeChoice::Soft) && !writing.layout.has_other_modes()),
            ("mode", self.mode == Some(ModeChoice::Basis)),
            ("max-fetches", self.max_fetches.is_some()),
            ("budget", self.budget.is_some()),
            ("fps", self.fps == Some(Fps::Auto)),
            ("lods", !self.lods.is_empty()),
            ("socket", !self.sockets.is_empty()),
            ("part", !self.parts.is_empty()),
            ("untinted", !self.untinted.is_empty()),
            ("shadow-mesh", self.shadow_mesh),
            ("cull-distance", self.cull_distance.is_some()),
            ("no-normalize", self.no_normalize),
        ];
        if let Some((option, _)) = ours_only.into_iter().find(|(_, is_given)| *is_given) {
            let value = if option == "fps" { "auto " } else { "" };
            let fault = format!("{value}is for our own packages, and the other tool's shaders would not follow it");
            return Err(Error::of_option(option, fault, format!("drop --{option} or --layout")));
        }
        writing.check()
    }
}

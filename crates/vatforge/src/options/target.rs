//! The engine that a bake is for, and the options that it cannot play.

use vatforge_targets::Profile;

use super::BakeOptions;
use crate::{Error, MeshFormat, Result};

impl BakeOptions {
    pub(crate) fn profile(&self) -> Option<Profile> {
        self.target.map(|target| target.profile())
    }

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
}

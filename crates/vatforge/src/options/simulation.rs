//! The options of fluids, particles and attributes, and those that do not go with them.

use vatforge_core::{Error, Result, excerpt, require, require_within};
use vatforge_package::manifest::{Attributes, Mode, ModeChoice};
use vatforge_scene::Reading;
use vatforge_scene::simulation::Kind;

use super::bake::BakeOptions;
use super::choices::{RootMotion, Tangents};

impl BakeOptions {
    /// Unless an option settles it, a source whose triangles or particles come and go is read as what it is.
    pub(super) fn reading(&self) -> Reading {
        let needs_fixed_topology = !self.cache.is_empty() || !self.clips_from.is_empty() || !self.cast.is_empty();
        match self.mode {
            Some(ModeChoice::Fluid) => Reading::As(Kind::Surface),
            Some(ModeChoice::Sprite) => Reading::As(Kind::Particles),
            _ if self.particle_mesh.is_some() => Reading::As(Kind::Particles),
            None | Some(ModeChoice::Auto) if !needs_fixed_topology => Reading::Any,
            _ => Reading::Fixed,
        }
    }

    pub(super) fn validate_simulation(&self) -> Result<()> {
        require_within("particle-scale", self.particle_scale, 1e-6, 1e6)?;
        self.validate_attributes()?;
        match self.reading() {
            Reading::As(kind) => self.validate_for_mode(mode_of(kind)),
            _ => Ok(()),
        }
    }

    fn validate_attributes(&self) -> Result<()> {
        let names = &self.attributes;
        if names.is_empty() {
            return Ok(());
        }
        let most = Attributes::CHANNELS;
        require(
            names.len() <= most,
            "attribute",
            format!("names more than the {most} numbers that a texel holds"),
            "name fewer",
        )?;
        if let Some(twice) = (1..names.len()).find(|&index| names[..index].contains(&names[index])) {
            return Err(Error::of_option(
                "attribute",
                format!("names {} twice", excerpt(&names[twice])),
                "name it once",
            ));
        }
        let rivals = [
            ("--mode bone", self.mode == Some(ModeChoice::Bone)),
            ("--mode basis", self.mode == Some(ModeChoice::Basis)),
            ("--cast", !self.cast.is_empty()),
            ("--layout", self.layout.is_some()),
        ];
        for (rival, is_given) in rivals {
            require(!is_given, "attribute", format!("needs a texture that {rival} does not have"), "drop one of them")?;
        }
        Ok(())
    }

    /// Refuses what fluid or sprite mode cannot do.
    pub(crate) fn validate_for_mode(&self, mode: Mode) -> Result<()> {
        let is_fluid = mode == Mode::Fluid;
        let other_mode = self.mode.and_then(ModeChoice::fixed).filter(|&stated| stated != mode);
        if let Some(stated) = other_mode {
            let what = if is_fluid { "a mesh whose triangles change" } else { "particles" };
            return Err(Error::of_option("mode", format!("{stated} cannot play {what}"), format!("use --mode {mode}")));
        }
        if let Some(format) = self.position_format.fixed().filter(|format| format.only_mode().is_some()) {
            return Err(Error::of_option(
                "position-format",
                format!("{format} does not work in {mode} mode"),
                "drop it",
            ));
        }
        let idle = [
            ("particle-mesh", is_fluid && self.particle_mesh.is_some()),
            ("particle-scale", is_fluid && self.particle_scale.is_some()),
            ("clips-from", !self.clips_from.is_empty()),
            ("merge-clips", self.merge_clips.is_some()),
            ("cache", !self.cache.is_empty()),
            ("cast", !self.cast.is_empty()),
            ("rest-pose", self.rest_pose),
            ("close-loop", !self.close_loop.is_empty()),
            ("root-motion", self.root_motion == RootMotion::Extract),
            ("socket", !self.sockets.is_empty()),
            ("part", !self.parts.is_empty()),
            ("untinted", !self.untinted.is_empty()),
            ("hard-edge-angle", self.hard_edge_angle.is_some()),
            ("influences", self.influences.is_some()),
            ("skin-normals", self.skin_normals),
            ("tangents", self.tangents == Tangents::On && self.particle_mesh.is_none()),
            ("no-normalize", self.no_normalize),
            ("lods", !self.lods.is_empty()),
            ("shadow-mesh", self.shadow_mesh),
            ("cull-distance", self.cull_distance.is_some()),
        ];
        if let Some((option, _)) = idle.into_iter().find(|(_, is_given)| *is_given) {
            return Err(Error::of_option(option, format!("does not work in {mode} mode"), "drop it"));
        }
        let is_played = self.layout.is_none() || self.particle_mesh.is_none();
        require(
            is_played,
            "particle-mesh",
            "does not work with --layout, since Labs draws only cards",
            "drop one of them",
        )?;
        if self.layout.is_some_and(|layout| !layout.has_other_modes()) {
            return Err(Error::of_option(
                "layout",
                format!("has no {mode} mode"),
                "use --layout labs3-unreal or labs3-unity",
            ));
        }
        require(self.index_uv > 0, "index-uv", format!("0 is the set that {mode} mode draws with"), "use a higher one")
    }
}

pub(crate) fn mode_of(kind: Kind) -> Mode {
    if kind == Kind::Surface { Mode::Fluid } else { Mode::Sprite }
}

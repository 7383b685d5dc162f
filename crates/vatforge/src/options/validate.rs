//! Refuses options that no model could satisfy, before any file is read.

use vatforge_bake::Settings;
use vatforge_bake::settings::{Normals, Pace};
use vatforge_core::{Error, Length, Result, check_file_name, require, require_within};
use vatforge_package::MAX_SIDE;
use vatforge_package::manifest::ModeChoice;
use vatforge_package::texture::Format;

use super::bake::BakeOptions;
use super::choices::{RootMotion, Tangents};
use super::resolve::MAX_NAME_BYTES;

const MAX_FPS: f64 = 10_000.0;
/// No mode reads nearly so many.
const MAX_FETCHES: usize = 1000;
/// Unity and Unreal have eight UV sets.
const MAX_INDEX_UV: usize = 7;
/// Unity and Unreal have eight levels, the full mesh included.
const MAX_LODS: usize = 7;
/// Every member is in memory at once, and is measured on every frame.
const MAX_CAST: usize = 256;

impl BakeOptions {
    pub(crate) fn validate(&self) -> Result<()> {
        let settings = self.resolve();
        self.validate_size(&settings)?;
        require(
            self.joint_map.is_none() || !self.clips_from.is_empty(),
            "joint-map",
            "has no clip file to pair the model with",
            "add --clips-from",
        )?;
        require_within("cache-fps", self.cache_fps, 0.001, MAX_FPS)?;
        let is_unit = |unit| matches!(unit, Length::Metres(1e-9..=1e6));
        require(
            self.cache_unit.is_none_or(is_unit),
            "cache-unit",
            "is not a usable unit",
            "give a length such as 1cm",
        )?;
        require_within("scale", Some(self.scale), 1e-6, 1e6)?;
        require_within("hard-edge-angle", self.hard_edge_angle, 0.0, 180.0)?;
        require_within("index-uv", Some(self.index_uv), 0, MAX_INDEX_UV)?;
        require_within("max-size", self.max_size, 1, MAX_SIDE)?;
        self.for_exports().validate()?;
        require_within("columns", self.columns, 1, MAX_SIDE)?;
        require(self.max_error.is_none_or(Length::is_valid), "max-error", "is out of range", "give a length above 0")?;
        self.validate_lods()?;
        self.validate_cast()?;
        self.validate_simulation()?;
        if let Some(name) = &self.name {
            check_file_name(name).map_err(|error| Error::of_option("name", error.cause, error.remedy))?;
            require(
                name.len() <= MAX_NAME_BYTES,
                "name",
                "is too long",
                format!("use at most {MAX_NAME_BYTES} bytes"),
            )?;
        }
        require(
            self.root_joint.is_none() || self.root_motion == RootMotion::Extract,
            "root-joint",
            "does nothing while root motion is kept",
            "add --root-motion extract",
        )?;
        require(
            self.tangents != Tangents::On || self.normals != Normals::None,
            "tangents",
            "on is useless with --normals none",
            "drop one of them",
        )?;
        self.validate_for_target()?;
        if self.layout.is_some() {
            return self.validate_for_layout();
        }
        self.validate_format(&settings)
    }

    fn validate_cast(&self) -> Result<()> {
        let rivals = [
            ("--mode soft", self.mode == Some(ModeChoice::Soft)),
            ("--mode basis", self.mode == Some(ModeChoice::Basis)),
            ("--layout", self.layout.is_some()),
        ];
        for (rival, is_given) in rivals {
            let fault = format!("shares a joint texture, which {rival} does not have");
            require(
                self.cast.is_empty() || !is_given,
                "cast",
                fault,
                format!("drop {rival}, or bake each model alone"),
            )?;
        }
        require(
            self.cast.len() < MAX_CAST,
            "cast",
            "names too many models",
            format!("make casts of at most {MAX_CAST}"),
        )
    }

    fn validate_lods(&self) -> Result<()> {
        require_within("lod-fov", Some(self.lod_fov), 1.0, 179.0)?;
        require_within("lod-height", Some(self.lod_height), 1, 100_000)?;
        require(
            self.cull_distance.is_none_or(Length::is_valid),
            "cull-distance",
            "is out of range",
            "give a length above 0",
        )?;
        let shares = [&[1.0], &self.lods[..], &[0.0]].concat();
        require(
            self.lods.len() <= MAX_LODS && shares.is_sorted_by(|a, b| a > b),
            "lods",
            format!("{:?} is not a list of falling shares", self.lods),
            format!("give at most {MAX_LODS} numbers between 1 and 0, largest first, as 0.5,0.25,0.1"),
        )
    }

    fn validate_size(&self, settings: &Settings) -> Result<()> {
        require(
            self.max_fps.is_none() || settings.search.pace != Pace::Fixed,
            "max-fps",
            "limits a search for frames, and a fixed --fps leaves none",
            "drop --fps or --max-fps",
        )?;
        let option = if settings.search.pace == Pace::Fixed { "fps" } else { "max-fps" };
        require_within(option, Some(settings.clips.max_fps), 0.001, MAX_FPS)?;
        self.limits.validate()?;
        require_within("max-fetches", self.max_fetches, 2, MAX_FETCHES)?;
        if let Some(count) = self.influences {
            require(
                [1, 2, 4, 8].contains(&count),
                "influences",
                format!("{count} is out of range"),
                "give 1, 2, 4 or 8",
            )?;
        }
        for (flag, is_given) in [("influences", self.influences.is_some()), ("skin-normals", self.skin_normals)] {
            require(
                !is_given || !matches!(settings.search.mode, ModeChoice::Soft | ModeChoice::Basis),
                flag,
                "is for bone mode only",
                "use --mode bone or --mode auto, or drop it",
            )?;
        }
        Ok(())
    }

    fn validate_format(&self, settings: &Settings) -> Result<()> {
        require(
            !self.no_normalize || settings.search.mode != ModeChoice::Basis,
            "no-normalize",
            "does nothing in basis mode, whose texels are not offsets",
            "drop it, or use --mode soft",
        )?;
        let Some(format) = self.position_format.fixed() else { return Ok(()) };
        if let Some(own) = format.only_mode() {
            require(
                settings.search.mode.fixed().is_none_or(|mode| mode == own),
                "position-format",
                format!("{format} is for {own} mode only"),
                format!("use --mode {own}, or another format"),
            )?;
        }
        require(
            settings.search.mode != ModeChoice::Basis || format == Format::Exr32,
            "position-format",
            format!("{format} does not work in basis mode, whose textures are exr32"),
            "drop it, and give --max-error to say how exact the bake must be",
        )?;
        let fault = format!("cannot use {format}, which holds only values from 0 to 1");
        require(
            !self.no_normalize || format.is_float(),
            "no-normalize",
            fault,
            "use --position-format exr16 or exr32",
        )?;
        require(
            matches!(settings.search.mode, ModeChoice::Bone | ModeChoice::Sprite) || self.normals.fit(format),
            "normals",
            format!("packed needs 16 exact bits of alpha, and {format} has too few"),
            "use --position-format png16, png8x2 or exr32, or --normals texture",
        )
    }
}

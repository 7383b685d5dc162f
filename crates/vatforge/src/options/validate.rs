//! Refuses options that no model could satisfy, before any file is read.

use std::fmt::Display;
use vatforge_core::check_file_name;

use vatforge_core::Wording;
use vatforge_package::texture::Format;
use vatforge_package::{LayoutLimits, MAX_SIDE};

use super::{BakeOptions, Length, Mode, Normals, RootMotion, Tangents};
use crate::{Error, Result};

const AUTO_FORMATS: &[Format] = &[Format::Exr16, Format::Png8x2, Format::Exr32];
const DEFAULT_MAX_SIZE: u32 = 8192;
const DEFAULT_MAX_ERROR: Length = Length::Percent(0.05);
const MAX_FPS: f64 = 10_000.0;
/// Unity and Unreal have eight UV sets.
const MAX_INDEX_UV: usize = 7;
/// Unity and Unreal have eight levels, the full mesh included.
const MAX_LODS: usize = 7;
/// Leaves room for the longest suffix within a file name's 255 bytes.
const MAX_NAME_BYTES: usize = 200;

fn require(holds: bool, option: &'static str, fault: impl Display, remedy: impl Into<Wording>) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::of_option(option, fault, remedy)) }
}

fn require_within<T: PartialOrd + Display>(option: &'static str, value: Option<T>, least: T, most: T) -> Result<()> {
    let Some(value) = value else { return Ok(()) };
    let remedy = format!("give a number from {least} to {most}");
    require(value >= least && value <= most, option, format!("{value} is out of range"), remedy)
}

impl BakeOptions {
    pub(crate) fn validate(&self) -> Result<()> {
        self.validate_size()?;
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
        require_within("export-frames", self.export_frames, 1, 1_000_000)?;
        require_within("export-units", self.export_units, 1e-6, 1e6)?;
        require_within("columns", self.columns, 1, MAX_SIDE)?;
        require(self.max_error.is_none_or(Length::is_valid), "max-error", "is out of range", "give a length above 0")?;
        self.validate_lods()?;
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
        self.position_formats(self.wanted_mode()).map(drop)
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

    fn validate_size(&self) -> Result<()> {
        require(
            self.max_fps.is_none() || self.thins_frames(),
            "max-fps",
            "limits a search for frames, and there is none",
            "use --fps auto, or drop --max-fps",
        )?;
        require_within(self.rate_flag(), Some(self.frame_rate()), 0.001, MAX_FPS)?;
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
                !is_given || self.wanted_mode() != Mode::Soft,
                flag,
                "is for bone mode only",
                "use --mode bone or --mode auto, or drop it",
            )?;
        }
        Ok(())
    }

    /// The formats that a bake may use in a mode, best first.
    pub(crate) fn position_formats(&self, mode: Mode) -> Result<Vec<Format>> {
        let auto = self.profile().map_or(AUTO_FORMATS, |profile| profile.auto_formats);
        let mut formats = self.position_format.fixed().map_or(auto.to_vec(), |only| vec![only]);
        let first = formats[0];
        if self.position_format.fixed().is_none() && (self.wanted_mode() == Mode::Auto || self.budget.is_some()) {
            formats.insert(0, Format::Png8);
        }
        formats.retain(|format| !self.no_normalize || format.is_float());
        require(
            !formats.is_empty(),
            "no-normalize",
            format!("cannot use {first}, which holds only values from 0 to 1"),
            "use --position-format exr16 or exr32",
        )?;
        let is_packed = self.normals == Normals::Packed && mode != Mode::Bone;
        formats.retain(|format| !is_packed || !matches!(format, Format::Exr16 | Format::Png8));
        require(
            !formats.is_empty(),
            "normals",
            format!("packed needs 16 exact bits of alpha, and {first} has too few"),
            "use --position-format png16, png8x2 or exr32, or --normals texture",
        )?;
        Ok(formats)
    }

    pub(crate) fn layout_limits(&self) -> LayoutLimits {
        let max_size =
            self.max_size.or(self.profile().map(|profile| profile.default_max_size)).unwrap_or(DEFAULT_MAX_SIZE);
        LayoutLimits { columns: self.columns, max_size, power_of_two: self.power_of_two }
    }

    /// In metres, for a model of this size.
    pub(crate) fn error_limit(&self, size: f64) -> f64 {
        self.max_error.unwrap_or(DEFAULT_MAX_ERROR).metres(size)
    }

    /// The stem of the package's files. One taken from the source loses what some file system would refuse.
    pub(crate) fn package_name(&self, source_stem: &str) -> String {
        self.name.clone().unwrap_or_else(|| {
            let portable = |letter: char| if check_file_name(&format!("{letter}x")).is_ok() { letter } else { '_' };
            let name: String = source_stem.chars().map(portable).collect();
            name[..name.floor_char_boundary(MAX_NAME_BYTES)].to_owned()
        })
    }
}

//! What a user knows about an export, and its files may not say.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use vatforge_core::lenient::Numbers;
use vatforge_core::{Error, Result, require_within};

use crate::axes::{Axes, Bounds};

/// What a reader is told. Each hint but the rate overrules the files.
#[derive(Clone, Copy)]
pub struct Hints<'a> {
    pub given: &'a ExportOptions,
    /// Says whether the clip with this index and name loops.
    pub looping: &'a dyn Fn(usize, &str) -> Option<bool>,
}

impl Hints<'_> {
    pub(crate) fn units(&self) -> Option<f32> {
        self.given.units.map(|units| units as f32)
    }

    pub(crate) fn range(&self) -> Option<Bounds> {
        let [min, max] = self.given.bounds?.0.map(|corner| corner.map(|value| value as f32).into());
        Some(Bounds { min, max })
    }
}

/// What an export's files may leave out. Each field but `fps` overrules the files.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(
    feature = "clap",
    derive(clap::Args),
    command(about = None, long_about = None, next_help_heading = "Other tools' exports")
)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The export's frames a second, if its files do not state them.
    #[cfg_attr(feature = "clap", arg(long, allow_negative_numbers = true))]
    pub fps: Option<f64>,

    /// How many frames its textures hold.
    #[cfg_attr(feature = "clap", arg(long = "export-frames", value_name = "COUNT"))]
    #[serde(rename = "export-frames")]
    pub frames: Option<u32>,

    /// The axes of its textures.
    #[cfg_attr(feature = "clap", arg(long = "export-axes", value_enum))]
    #[serde(rename = "export-axes")]
    pub axes: Option<Axes>,

    /// How many of its units make a metre: 100 for centimetres.
    #[cfg_attr(feature = "clap", arg(long = "export-units", allow_negative_numbers = true))]
    #[serde(rename = "export-units")]
    pub units: Option<f64>,

    /// What texels of 0 and 1 stand for, in its axes and units: MIN,MAX, or three of each.
    #[cfg_attr(feature = "clap", arg(long = "export-bounds", value_name = "MIN,MAX", allow_hyphen_values = true))]
    #[serde(rename = "export-bounds")]
    pub bounds: Option<ExportBounds>,

    /// The scene frame on which an OpenVAT bake starts.
    #[cfg_attr(
        feature = "clap",
        arg(long = "export-start-frame", value_name = "FRAME", allow_negative_numbers = true)
    )]
    #[serde(rename = "export-start-frame")]
    pub start_frame: Option<i32>,
}

#[doc(hidden)]
impl ExportOptions {
    pub fn validate(&self) -> Result<()> {
        require_within("fps", self.fps, 0.001, 10_000.0)?;
        require_within("export-frames", self.frames, 1, 1_000_000)?;
        require_within("export-units", self.units, 1e-6, 1e6)
    }

    /// Refuses hints for a source that is no export, on which they would do nothing.
    pub fn require_none(&self) -> Result<()> {
        let hints = [
            ("export-frames", self.frames.is_some()),
            ("export-axes", self.axes.is_some()),
            ("export-units", self.units.is_some()),
            ("export-bounds", self.bounds.is_some()),
            ("export-start-frame", self.start_frame.is_some()),
        ];
        let Some((option, _)) = hints.into_iter().find(|(_, is_given)| *is_given) else { return Ok(()) };
        let fault = "describes a Labs or OpenVAT export that is being read, and this input is none";
        Err(Error::of_option(option, fault, "drop it; --layout and --target choose what is written"))
    }
}

/// The range of an export's normalized positions. It parses from `MIN,MAX` or `MINX,MINY,MINZ,MAXX,MAXY,MAXZ`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "Vec<f64>"))]
#[serde(try_from = "Numbers", into = "Vec<f64>")]
pub struct ExportBounds([[f64; 3]; 2]);

const BOUNDS_REMEDY: &str = "give MIN,MAX or MINX,MINY,MINZ,MAXX,MAXY,MAXZ";

impl TryFrom<Vec<f64>> for ExportBounds {
    type Error = Error;

    fn try_from(numbers: Vec<f64>) -> Result<Self> {
        let [min, max] = match numbers[..] {
            [min, max] => [[min; 3], [max; 3]],
            [a, b, c, x, y, z] => [[a, b, c], [x, y, z]],
            _ => return Err(Error::options("bounds are two numbers or six", BOUNDS_REMEDY)),
        };
        if !(0..3).all(|axis| -1e9 < min[axis] && min[axis] <= max[axis] && max[axis] < 1e9) {
            return Err(Error::options("a minimum is above its maximum, or a number is out of range", BOUNDS_REMEDY));
        }
        Ok(Self([min, max]))
    }
}

#[doc(hidden)]
impl TryFrom<Numbers> for ExportBounds {
    type Error = Error;

    fn try_from(numbers: Numbers) -> Result<Self> {
        numbers.0.try_into()
    }
}

impl From<ExportBounds> for Vec<f64> {
    fn from(bounds: ExportBounds) -> Self {
        bounds.0.concat()
    }
}

impl FromStr for ExportBounds {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers: Option<Vec<f64>> = text.split(',').map(|word| word.trim().parse().ok()).collect();
        numbers.ok_or_else(|| Error::options("bounds are numbers with commas between them", BOUNDS_REMEDY))?.try_into()
    }
}

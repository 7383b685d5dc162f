//! The options for other tools' exports: what their files may leave out, and which layout to write.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use vatforge_core::lenient::Numbers;
use vatforge_interop::Axes as ExportAxes;

use super::BakeOptions;
use crate::{Error, Result};

/// What an export's files may leave out, for the commands that do not bake. Each field overrules the files, and
/// [`BakeOptions`] has the same ones.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(
    feature = "clap",
    derive(clap::Args),
    command(about = None, long_about = None, next_help_heading = "Other tools' exports")
)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The export's frames a second.
    #[cfg_attr(feature = "clap", arg(long, allow_negative_numbers = true))]
    pub fps: Option<f64>,

    /// How many frames its textures hold.
    #[cfg_attr(feature = "clap", arg(long = "export-frames", value_name = "COUNT"))]
    pub frames: Option<u32>,

    /// The axes of its textures.
    #[cfg_attr(feature = "clap", arg(long = "export-axes", value_enum))]
    pub axes: Option<ExportAxes>,

    /// How many of its units make a metre: 100 for centimetres.
    #[cfg_attr(feature = "clap", arg(long = "export-units", allow_negative_numbers = true))]
    pub units: Option<f64>,

    /// What texels of 0 and 1 stand for, in its axes and units: MIN,MAX, or three of each.
    #[cfg_attr(feature = "clap", arg(long = "export-bounds", value_name = "MIN,MAX", allow_hyphen_values = true))]
    pub bounds: Option<ExportBounds>,

    /// The scene frame on which an OpenVAT bake starts.
    #[cfg_attr(
        feature = "clap",
        arg(long = "export-start-frame", value_name = "FRAME", allow_negative_numbers = true)
    )]
    pub start_frame: Option<i32>,
}

impl ExportOptions {
    pub(crate) fn for_bake(&self) -> BakeOptions {
        BakeOptions {
            fps: self.fps.map(Into::into),
            export_frames: self.frames,
            export_axes: self.axes,
            export_units: self.units,
            export_bounds: self.bounds,
            export_start_frame: self.start_frame,
            ..BakeOptions::default()
        }
    }
}

impl BakeOptions {
    /// For a source that is no export, on which they would do nothing.
    pub(crate) fn refuse_export_hints(&self) -> Result<()> {
        let hints = [
            ("frames", self.export_frames.is_some()),
            ("axes", self.export_axes.is_some()),
            ("units", self.export_units.is_some()),
            ("bounds", self.export_bounds.is_some()),
            ("start-frame", self.export_start_frame.is_some()),
        ];
        let Some((hint, _)) = hints.into_iter().find(|(_, is_given)| *is_given) else { return Ok(()) };
        let cause =
            format!("--export-{hint} describes a Labs or OpenVAT export that is being read, and this input is none");
        Err(Error::options(cause, "drop it; --layout and --target choose what is written"))
    }
}

/// The range of an export's normalized positions. It parses from `MIN,MAX` or `MINX,MINY,MINZ,MAXX,MAXY,MAXZ`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "Vec<f64>"))]
#[serde(try_from = "Numbers", into = "Vec<f64>")]
pub struct ExportBounds([[f64; 3]; 2]);

impl ExportBounds {
    pub(crate) fn corners(self) -> [[f32; 3]; 2] {
        self.0.map(|corner| corner.map(|value| value as f32))
    }
}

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

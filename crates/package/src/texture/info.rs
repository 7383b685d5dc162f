//! What the header of an image says.

use std::fmt::Display;

use vatforge_core::{Error, Result};

use crate::MAX_SIDE;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sample {
    U8,
    U16,
    F16,
    F32,
}

impl Sample {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::F16 => 2,
            Self::F32 => 4,
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::U8 => "8-bit integers",
            Self::U16 => "16-bit integers",
            Self::F16 => "half floats",
            Self::F32 => "32-bit floats",
        }
    }
}

/// What an image file says of itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ImageInfo {
    pub width: usize,
    pub height: usize,
    pub has_alpha: bool,
    pub sample: Sample,
    /// It has an sRGB, ICC or gamma tag that would make a decoder convert its values.
    pub color_tagged: bool,
}

impl ImageInfo {
    pub(super) fn check_size(&self) -> Result<()> {
        if self.width.max(self.height) <= MAX_SIDE as usize {
            return Ok(());
        }
        Err(damaged(format_args!("{} x {} is over the limit of {MAX_SIDE} texels a side", self.width, self.height)))
    }
}

pub(super) fn damaged(detail: impl Display) -> Error {
    Error::new(format!("the image cannot be decoded: {detail}"), "restore the file, or bake it again")
}

//! Which layout to write, and how.

use vatforge_core::{Error, Result, check_file_name};
use vatforge_package::texture::{Compression, Format};
use vatforge_package::{LayoutLimits, MAX_SIDE, MeshFormat};

vatforge_core::choice! {
    /// Another tool's way to arrange a VAT, which its own shaders play.
    #[non_exhaustive]
    Layout {
        /// SideFX Labs VAT 3, with its Unreal preset.
        Labs3Unreal,
        /// SideFX Labs VAT 3, with its Unity preset.
        Labs3Unity,
        /// Houdini's VAT 1 and 2 Soft, for Unreal.
        LabsLegacy,
        /// OpenVAT, the Blender add-on.
        Openvat,
    }
}

impl Layout {
    /// Whether it has modes besides Soft.
    #[doc(hidden)]
    pub fn has_other_modes(self) -> bool {
        matches!(self, Self::Labs3Unreal | Self::Labs3Unity)
    }

    /// The path, within the output folder, of the JSON file that stands for the whole export.
    #[doc(hidden)]
    pub fn metadata_file(self, name: &str) -> String {
        match self {
            Self::Labs3Unreal | Self::Labs3Unity => format!("data/{name}_data.json"),
            Self::LabsLegacy => format!("materials/{name}_data.json"),
            Self::Openvat => format!("{name}_vat/{name}-remap_info.json"),
        }
    }
}

#[derive(Debug, Clone)]
pub struct WriteOptions {
    pub layout: Layout,
    pub name: String,
    pub format: Format,
    /// None for the one that the tool writes.
    pub mesh_format: Option<MeshFormat>,
    /// Leaves out the texture of normals; Labs then takes them from the position's alpha.
    pub packed_normals: bool,
    pub limits: LayoutLimits,
    pub compression: Compression,
    /// Full floats replace `format` if it moves a point by more than this many metres.
    pub half_float_limit: Option<f64>,
}

impl WriteOptions {
    /// Refuses what the layout cannot hold, so that nobody waits for a bake first.
    pub fn check(&self) -> Result<()> {
        check_file_name(&self.name)?;
        let (cause, remedy) = match self.layout {
            _ if self.format.only_mode().is_some() => {
                ("the other tool's shaders cannot unpack this format", "use --position-format exr16 or exr32")
            }
            Layout::Openvat if self.format == Format::Png8x2 => {
                ("OpenVAT has no second position texture", "use --position-format png16 or exr32")
            }
            Layout::Openvat if self.packed_normals => ("OpenVAT has no normals in alpha", "use --normals texture"),
            Layout::Labs3Unity if self.limits.power_of_two => {
                ("the Labs shader for Unity misreads a padded texture's height", "leave out --power-of-two")
            }
            _ => return Ok(()),
        };
        Err(Error::options(cause, remedy))
    }

    /// The format of each texture. Two bytes of a position are two textures.
    pub(crate) fn plain_format(&self) -> Format {
        if self.format == Format::Png8x2 { Format::Png8 } else { self.format }
    }

    pub(crate) fn longest_side(&self) -> usize {
        let side = self.limits.max_size.clamp(1, MAX_SIDE) as usize;
        if self.limits.power_of_two { 1 << side.ilog2() } else { side }
    }

    pub(crate) fn padded(&self, size: [usize; 2]) -> [usize; 2] {
        size.map(|side| if self.limits.power_of_two { side.next_power_of_two() } else { side })
    }

    pub(crate) fn too_large(&self, points: usize, frames: usize) -> Error {
        let side = self.longest_side();
        let cause = format!("{points} points for {frames} frames do not fit this layout in {side} x {side} texels");
        Error::new(cause, "lower --fps, choose fewer clips with --clip, or raise --max-size or --columns")
    }
}

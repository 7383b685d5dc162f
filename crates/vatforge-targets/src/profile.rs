//! The formats and limits that survive each engine's importer.

use std::ops::RangeInclusive;

use vatforge_package::texture::Format::{self, Exr16, Exr32, Png8x2, Png16};

use crate::materials::Materials;

vatforge_core::choice! {
    /// An engine, whose importer decides which formats and sizes survive.
    #[non_exhaustive]
    Target {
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
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Profile {
    /// As it reads in a message.
    pub title: &'static str,
    /// What `--position-format auto` tries, in order.
    pub auto_formats: &'static [Format],
    /// The default for `--max-size`: a side that the engine's usual devices all load.
    pub default_max_size: u32,
    /// The longest side that the engine loads at all without shrinking it.
    pub max_size: u32,
    /// The UV sets from which our player can read the index.
    pub index_uv_sets: RangeInclusive<usize>,
    /// Whether our player takes an FBX mesh as well as a GLB.
    pub plays_fbx: bool,
    /// Whether the importer joins equal vertices whose UVs differ by 1/1024 or less.
    pub welds_close_uvs: bool,
    /// Whether meshes are compressed with meshopt, unless `--mesh-format` is given.
    pub compresses_meshes: bool,
    /// What our player draws of glTF's materials.
    pub materials: Materials,
    /// Whether the importer keeps all 16 bits of a PNG.
    keeps_png16: bool,
}

impl Profile {
    /// Whether a texture reaches the shader with all its bits.
    pub fn keeps(&self, format: Format) -> bool {
        format != Png16 || self.keeps_png16
    }
}

/// What both three.js and Babylon.js load.
const WEB_EXTENSIONS: &[&str] =
    &["anisotropy", "clearcoat", "dispersion", "ior", "iridescence", "sheen", "specular", "transmission", "volume"];
const BEVY_EXTENSIONS: &[&str] = &["anisotropy", "clearcoat", "ior", "specular", "transmission", "volume"];

impl Target {
    fn materials(self) -> Materials {
        let core = Materials {
            has_second_uv_set: true,
            transforms_each_map: true,
            rotates_textures: true,
            ..Materials::default()
        };
        match self {
            Self::Unreal | Self::Unity => core,
            Self::Godot => Materials { has_other_images: true, ..Materials::default() },
            Self::Web => {
                Materials { extensions: WEB_EXTENSIONS, has_extension_maps: true, has_other_images: true, ..core }
            }
            Self::Bevy => Materials { extensions: BEVY_EXTENSIONS, rotates_textures: true, ..Materials::default() },
        }
    }

    pub fn profile(self) -> Profile {
        let usual = |title| Profile {
            title,
            auto_formats: &[Exr16, Png8x2, Exr32],
            default_max_size: 8192,
            max_size: 16384,
            index_uv_sets: 1..=1,
            plays_fbx: false,
            welds_close_uvs: false,
            compresses_meshes: false,
            materials: self.materials(),
            keeps_png16: true,
        };
        match self {
            Self::Unreal => Profile { index_uv_sets: 0..=7, welds_close_uvs: true, ..usual("Unreal") },
            Self::Unity => Profile { plays_fbx: true, ..usual("Unity") },
            Self::Godot => Profile { keeps_png16: false, ..usual("Godot") },
            // Every web loader reads an 8-bit PNG, and png8x2 takes no more memory than exr16.
            Self::Web => Profile {
                auto_formats: &[Png8x2, Exr32],
                default_max_size: 4096,
                index_uv_sets: 0..=3,
                compresses_meshes: true,
                keeps_png16: false,
                ..usual("the web")
            },
            // Bevy widens every EXR to 32 bits, so exr16 would lose precision and save nothing.
            Self::Bevy => Profile { auto_formats: &[Png8x2, Exr32], ..usual("Bevy") },
        }
    }
}

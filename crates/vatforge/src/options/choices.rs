//! The options that take one of a few words.

use std::fmt;

use vatforge_package::manifest;
use vatforge_package::texture::{self, Format};

/// An enum that the command line and recipes spell alike.
macro_rules! choice {
    ($(#[$about:meta])* $name:ident { $($variants:tt)* }) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum $name { $($variants)* }
    };
}

choice! {
    /// What the textures hold.
    Mode {
        /// Every point on every frame, which plays any motion.
        #[default]
        Soft,
        /// Every joint on every frame, for the shader to skin with. Far smaller, but for skins and rigid parts only.
        Bone,
        /// The smallest mode and format that meet the error limit, and 1 degree in normals, on the stored frames.
        Auto,
    }
}

choice! {
    /// How positions are stored.
    PositionFormat {
        /// The first of exr16, png8x2 and exr32 that meets the error limit. The web and Bevy skip exr16.
        #[default]
        Auto,
        /// Half floats: 11 bits.
        Exr16,
        /// Full floats.
        Exr32,
        /// 16 bits, which some loaders cut to 8.
        Png16,
        /// 8 bits, for small or distant motion.
        Png8,
        /// 16 bits in two 8-bit files, which survive any loader.
        Png8x2,
    }
}

choice! {
    /// What becomes of a clip's travel.
    RootMotion {
        /// It stays in the pose.
        #[default]
        Keep,
        /// The clip is baked in place, and its travel and turn on the ground are stored beside it.
        Extract,
    }
}

choice! {
    /// Where normals are stored.
    Normals {
        /// In a texture of their own.
        #[default]
        Texture,
        /// In the position texture's alpha, which saves a fetch. Needs png16, png8x2 or exr32.
        Packed,
        /// Nowhere, for unlit materials.
        None,
    }
}

choice! {
    /// Whether tangents get a texture.
    Tangents {
        /// When a material has a normal map.
        #[default]
        Auto,
        /// Always.
        On,
        /// Never; shaders fall back on screen derivatives.
        Off,
    }
}

choice! {
    /// How hard texture files are compressed.
    Compression {
        /// Not at all: the quickest bake.
        None,
        /// Most of the saving for little time.
        #[default]
        Fast,
        /// The smallest files, many times slower.
        Max,
    }
}

choice! {
    /// Which way is up in a simulation cache.
    UpAxis {
        /// What the file says, or what fits the mesh, or else Y.
        #[default]
        Auto,
        /// As in Houdini and Maya.
        Y,
        /// As in Blender and 3ds Max.
        Z,
    }
}

#[doc(hidden)]
impl From<manifest::Mode> for Mode {
    fn from(mode: manifest::Mode) -> Self {
        match mode {
            manifest::Mode::Soft => Self::Soft,
            manifest::Mode::Bone => Self::Bone,
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}

impl PositionFormat {
    pub(crate) fn fixed(self) -> Option<Format> {
        match self {
            Self::Auto => None,
            Self::Exr16 => Some(Format::Exr16),
            Self::Exr32 => Some(Format::Exr32),
            Self::Png16 => Some(Format::Png16),
            Self::Png8 => Some(Format::Png8),
            Self::Png8x2 => Some(Format::Png8x2),
        }
    }
}

impl Compression {
    pub(crate) fn for_textures(self) -> texture::Compression {
        match self {
            Self::None => texture::Compression::None,
            Self::Fast => texture::Compression::Fast,
            Self::Max => texture::Compression::Max,
        }
    }
}

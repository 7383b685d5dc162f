//! What each stage of a bake is told, with every default already worked out.

use vatforge_core::{ByteSize, Error, Length};
use vatforge_package::fbx::Style;
use vatforge_package::manifest::{Mode, ModeChoice};
use vatforge_package::texture::{Compression, Format};
use vatforge_package::{LayoutLimits, MeshFormat, StaticMesh, octahedral};

pub use crate::clips::choice::ClipChoice;

/// The highest rate that a clip is raised to, unless the user names another.
pub const DEFAULT_MAX_FPS: f64 = 240.0;

#[derive(Debug, Clone)]
pub struct Settings {
    pub clips: ClipSettings,
    pub parts: PartSettings,
    pub sections: SectionSettings,
    pub mesh: MeshSettings,
    pub textures: TextureSettings,
    pub skin: SkinSettings,
    pub search: SearchSettings,
    pub lods: LodSettings,
    pub particles: ParticleSettings,
    /// The point attributes that are carried to the material. The source was read with the same ones.
    pub attributes: Vec<String>,
}

/// Which clips are baked, and what is done to their motion.
#[derive(Debug, Clone)]
pub struct ClipSettings {
    /// With no choices, every clip is baked.
    pub choices: Vec<ClipChoice>,
    pub adds_rest_pose: bool,
    /// The rate that every clip starts from.
    pub fps: f64,
    /// The highest rate that a search may give a clip.
    pub max_fps: f64,
    pub looping: Vec<String>,
    pub once: Vec<String>,
    pub closed: Vec<String>,
    pub extracts_root_motion: bool,
    pub root_joint: Option<String>,
    /// The names of the nodes that become sockets, each once.
    pub sockets: Vec<String>,
}

/// Globs that choose among the mesh nodes.
#[derive(Debug, Clone)]
pub struct PartSettings {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

/// Globs that name the nodes which each instance shows or hides, and those which its tint spares.
#[derive(Debug, Clone, Default)]
pub struct SectionSettings {
    pub parts: Vec<String>,
    pub untinted: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
pub struct MeshSettings {
    pub hard_edge_degrees: Option<f64>,
    /// Whether tangents are baked. Without an answer, they are when a material has a normal map.
    pub tangents: Option<bool>,
    pub index_uv: usize,
    pub format: MeshFormat,
    /// Whether the meshes are GLBs that are compressed with meshopt.
    pub is_compressed: bool,
}

impl MeshSettings {
    pub(crate) fn encode(&self, mesh: &StaticMesh) -> vatforge_core::Result<Vec<u8>> {
        if self.is_compressed { mesh.to_compressed_glb() } else { mesh.encode(self.format, Style::Metres) }
    }
}

vatforge_core::choice! {
    /// Where normals are stored.
    #[derive(Default)]
    #[non_exhaustive]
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

impl Normals {
    /// Whether a position texture in this format has room for them. Packing takes 16 exact bits of alpha.
    #[doc(hidden)]
    pub fn fit(self, format: Format) -> bool {
        self != Self::Packed || !matches!(format, Format::Exr16 | Format::Png8 | Format::Png11)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct TextureSettings {
    pub normals: Normals,
    /// Whether texels are shares of a range, instead of metres.
    pub is_normalized: bool,
    pub shares_range: bool,
    pub limits: LayoutLimits,
    /// The longest side that an error may suggest, because the engine loads no more.
    pub longest_loadable_side: u32,
    pub compression: Compression,
}

#[derive(Debug, Clone, Copy)]
pub struct ParticleSettings {
    /// What every particle's size is multiplied by.
    pub scale: f64,
    /// The scale of a particle's mesh, where the source gives none.
    pub mesh_scale: f64,
}

/// What a bake may give up to make a model skinnable.
#[derive(Debug, Clone, Copy)]
pub struct SkinSettings {
    /// The most influences that the user lets a vertex keep.
    pub influences: Option<usize>,
    pub skins_normals: bool,
}

/// How a bake chooses each clip's frame count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// Every clip has the rate that the user gave.
    Fixed,
    /// A clip keeps the usual rate, unless it needs a higher one.
    Raised,
    /// A clip has the fewest frames that will do.
    Fewest,
}

/// What a bake may choose, and by which limits.
#[derive(Debug, Clone)]
pub struct SearchSettings {
    pub mode: ModeChoice,
    /// The formats that may be used, best first.
    pub formats: Vec<Format>,
    pub is_format_stated: bool,
    pub budget: Option<ByteSize>,
    /// The most texels that a shader may read for one vertex.
    pub max_fetches: usize,
    pub are_fetches_stated: bool,
    /// Whether the mode was left to the bake, which may then pack a soft one as tightly as it can.
    pub may_pack: bool,
    pub max_error: Length,
    pub is_error_stated: bool,
    /// How far a point may be from the source at any instant.
    pub between_limit: Length,
    /// Whether that limit is the user's `max_error`, which it is an error to miss.
    pub is_between_stated: bool,
    /// How far a normal or a tangent may turn, if the user has said so.
    pub normal_degrees: Option<f64>,
    /// How far apart the ends of a loop may be.
    pub loop_seam: Length,
    pub pace: Pace,
    /// Whether all clips must have one frame rate.
    pub shares_rate: bool,
}

impl SearchSettings {
    /// Whether the smallest way wins, instead of the first format that will do.
    pub fn goes_by_size(&self) -> bool {
        self.mode == ModeChoice::Auto || self.budget.is_some()
    }

    /// How far a normal or a tangent may turn, in degrees.
    pub fn normal_limit(&self) -> f64 {
        self.normal_degrees.unwrap_or(1.0)
    }

    pub(crate) fn too_many_fetches(&self, mode: Mode, fewest: usize) -> Error {
        let cause = format!("{mode} mode reads {fewest} texels for a vertex, over the limit of {}", self.max_fetches);
        let other = if mode == Mode::Bone { ", or keep fewer --influences" } else { "" };
        Error::options(cause, format!("use --max-fetches {fewest}{other}"))
    }

    /// The option that lowers the frame rate.
    pub fn rate_option(&self) -> &'static str {
        if self.pace == Pace::Fewest { "max-fps" } else { "fps" }
    }
}

#[derive(Debug, Clone)]
pub struct LodSettings {
    /// Each simplified mesh's share of the triangles, the largest first.
    pub shares: Vec<f64>,
    pub has_shadow_mesh: bool,
    pub view: vatforge_package::manifest::LodView,
    pub cull_distance: Option<Length>,
}

impl Settings {
    /// Whether bone mode may use exr15. Otherwise it stores every joint and every list of influences as the source has it.
    pub(crate) fn packs_joints(&self) -> bool {
        self.formats().contains(&Format::Exr15)
    }

    /// Whether a soft bake in this format pairs its directions and leaves out what never changes.
    pub(crate) fn is_compact(&self, format: Format) -> bool {
        format == Format::Png11 || self.search.may_pack && self.suits_compact()
    }

    fn suits_compact(&self) -> bool {
        let takes_codes = self.search.normal_limit() >= octahedral::WORST_DEGREES.into();
        let has_room =
            self.textures.normals == Normals::None || self.textures.normals == Normals::Texture && takes_codes;
        has_room && self.textures.is_normalized && !self.search.is_format_stated
    }

    /// The formats that a search tries. Eight bits are only worth their error when size decides.
    pub(crate) fn formats(&self) -> Vec<Format> {
        let tries_bytes = self.search.goes_by_size() && !self.search.is_format_stated && self.textures.is_normalized;
        let tries_packed = self.search.mode == ModeChoice::Auto && self.suits_compact();
        let small = [tries_packed.then_some(Format::Png11), tries_bytes.then_some(Format::Png8)];
        small.into_iter().flatten().chain(self.search.formats.iter().copied()).collect()
    }
}

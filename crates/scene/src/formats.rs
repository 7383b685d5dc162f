//! The table of source formats. A new reader is one row here.

use std::path::Path;

use vatforge_core::{Error, Result, SideFiles, file_name};

use crate::cache::{CacheOptions, Clip, alembic, bgeo, is_houdini_geometry, obj, point_files};
use crate::simulation::Kind;
use crate::{SceneData, gltf};

pub(crate) struct Format {
    pub name: &'static str,
    extensions: &'static [&'static str],
    /// A file that starts with one of these has this format, whatever its name is.
    signatures: &'static [&'static [u8]],
    pub model: ModelReader,
    /// Reads the motion alone, to be played on another file's mesh.
    pub clip: Option<fn(&Path, &CacheOptions) -> Result<Clip>>,
}

pub(crate) enum ModelReader {
    /// Takes a file's name and bytes, so the model may be in memory.
    Bytes(fn(&str, &[u8], &dyn SideFiles) -> Result<SceneData>),
    /// Reads frames from the disk as they are needed.
    Disk {
        meshes: fn(&Path, &CacheOptions) -> Result<SceneData>,
        /// Gives nothing if the file has no geometry of that kind.
        simulation: fn(&Path, &CacheOptions, Kind) -> Result<Option<SceneData>>,
    },
    Refused {
        cause: &'static str,
        remedy: &'static str,
    },
}

const POINT_CACHE: ModelReader = ModelReader::Refused {
    cause: "a point cache has no faces, so it cannot be baked alone",
    remedy: "give its mesh (OBJ, FBX or glTF) as the input, and this file with --cache",
};

static FORMATS: [Format; 9] = [
    Format {
        name: "glTF",
        extensions: &["glb", "gltf", "vrm", "vrma"],
        signatures: &[b"glTF", b"{"],
        model: ModelReader::Bytes(gltf::read),
        clip: None,
    },
    Format {
        name: "FBX",
        extensions: &["fbx"],
        signatures: &[b"Kaydara FBX Binary", b"; FBX"],
        #[cfg(feature = "fbx")]
        model: ModelReader::Bytes(crate::fbx::read),
        #[cfg(not(feature = "fbx"))]
        model: ModelReader::Refused {
            cause: "this build cannot read FBX",
            remedy: "turn on the cargo feature \"fbx\", or export glTF",
        },
        clip: None,
    },
    Format {
        name: "BVH",
        extensions: &["bvh"],
        signatures: &[b"HIERARCHY"],
        model: ModelReader::Bytes(crate::bvh::read),
        clip: None,
    },
    Format {
        name: "USD",
        extensions: &["usd", "usda", "usdc", "usdz"],
        signatures: &[],
        #[cfg(feature = "usd")]
        model: ModelReader::Disk { meshes: crate::cache::usd::read, simulation: crate::cache::usd::simulation::read },
        #[cfg(not(feature = "usd"))]
        model: ModelReader::Refused { cause: "this build cannot read USD", remedy: "turn on the cargo feature `usd`" },
        clip: None,
    },
    Format {
        name: "OBJ",
        extensions: &["obj"],
        signatures: &[],
        model: ModelReader::Disk { meshes: obj::read, simulation: obj::simulation::read },
        clip: Some(obj::read_clip),
    },
    Format {
        name: "PC2",
        extensions: &["pc2"],
        signatures: &[point_files::PC2_MAGIC],
        model: POINT_CACHE,
        clip: Some(point_files::read_pc2),
    },
    Format {
        name: "MDD",
        extensions: &["mdd"],
        signatures: &[],
        model: POINT_CACHE,
        clip: Some(point_files::read_mdd),
    },
    Format {
        name: "Alembic",
        extensions: &["abc"],
        signatures: &[vatforge_alembic::OGAWA_MAGIC],
        model: ModelReader::Disk { meshes: alembic::read, simulation: alembic::simulation::read },
        clip: None,
    },
    Format {
        name: "Houdini geometry",
        extensions: &["bgeo.sc", "bgeo", "geo"],
        signatures: &[vatforge_bgeo::BINARY_MAGIC, vatforge_bgeo::BLOSC_MAGIC],
        model: ModelReader::Disk { meshes: bgeo::read, simulation: bgeo::simulation::read },
        clip: None,
    },
];

impl Format {
    /// Goes by the first bytes where they tell, and otherwise by the name.
    pub fn of(path: &Path, head: &[u8]) -> Result<Option<&'static Self>> {
        vatforge_gltf::refuse_placeholder(head)?;
        let name = file_name(path).to_ascii_lowercase();
        let is_signed = |format: &&Self| format.signatures.iter().any(|signature| head.starts_with(signature));
        let is_named = |format: &&Self| format.extensions.iter().any(|own| name.ends_with(&format!(".{own}")));
        Ok(FORMATS.iter().find(is_signed).or_else(|| FORMATS.iter().find(is_named)))
    }

    pub fn is_model(&self) -> bool {
        !matches!(self.model, ModelReader::Refused { .. })
    }

    /// The error for a file that is not `what`, which lists the formats that are.
    pub fn not_among(what: &str, is_wanted: fn(&Self) -> bool) -> Error {
        let describe = |format: &Self| format!("{} (.{})", format.name, format.extensions.join(", ."));
        let formats: Vec<_> = FORMATS.iter().filter(|format| is_wanted(format)).map(describe).collect();
        Error::new(format!("this is not {what}"), format!("use one of {}", formats.join(", ")))
    }
}

/// The extensions of the files that are a whole model each, and never one frame of a sequence.
pub fn model_extensions() -> impl Iterator<Item = &'static str> {
    let whole = FORMATS.iter().filter(|format| format.is_model() && format.clip.is_none());
    whole
        .flat_map(|format| format.extensions.iter().copied())
        .filter(|own| !is_houdini_geometry(format!("a.{own}").as_ref()))
}

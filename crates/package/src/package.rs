//! A package on disk.

use std::path::{Path, PathBuf};

use vatforge_core::{Context, Error, Result, read_file};

use crate::manifest::Manifest;
use crate::mesh::StaticMesh;
use crate::play::{FrameStream, Layer, Player, Textures, UniqueVertices};
use crate::texture::TextureReader;

const MAX_MANIFEST_BYTES: u64 = 256 << 20;
/// A row of frames is decoded at once. This is twice the row of a million points in the largest image.
const MAX_BAND_TEXELS: u64 = 1 << 26;

/// A package on disk. Its mesh and textures are read when they are asked for.
#[derive(Debug, Clone)]
pub struct Package {
    pub manifest: Manifest,
    /// Where the manifest is.
    pub path: PathBuf,
}

impl Package {
    pub fn open(path: &Path) -> Result<Self> {
        let manifest = Manifest::parse(&read_file(path, MAX_MANIFEST_BYTES)?).in_file(path)?;
        Ok(Self { manifest, path: path.to_owned() })
    }

    /// The path of a file that the manifest names.
    pub fn file(&self, name: &str) -> PathBuf {
        self.path.with_file_name(name)
    }

    /// Reads one of the package's meshes, be it GLB or FBX.
    pub fn read_mesh(&self, name: &str) -> Result<StaticMesh> {
        StaticMesh::read(&self.file(name))
    }

    /// Every file that the manifest names, and the manifest itself.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.manifest.files().map(|name| self.file(name)).chain([self.path.clone()]).collect()
    }

    /// Reads a level of detail, in the full mesh's materials. Level 0 is the full mesh.
    pub fn read_level(&self, level: usize) -> Result<StaticMesh> {
        let full = self.read_mesh(&self.manifest.mesh.file)?;
        let lods = &self.manifest.levels.lods;
        let Some(index) = level.checked_sub(1) else { return Ok(full) };
        let lod = lods.get(index).ok_or_else(|| {
            Error::options(format!("the package has no LOD {level}"), format!("use --lod {} or lower", lods.len()))
        })?;
        let mut primitives = self.read_mesh(&lod.file)?.primitives;
        let materials = full.primitives.iter().map(|primitive| primitive.material).chain(std::iter::repeat(None));
        primitives.iter_mut().zip(materials).for_each(|(primitive, material)| primitive.material = material);
        Ok(StaticMesh { primitives, ..full })
    }

    /// A player that reads this package's textures.
    pub fn player(&self, vertices: UniqueVertices) -> Result<Player<'static>> {
        Player::new(self.manifest.clone(), vertices, FilesBeside(self.path.clone()))
    }
}

/// The textures in the folder of a manifest, which is at this path.
struct FilesBeside(PathBuf);

impl<'a> Textures<'a> for FilesBeside {
    fn open(&self, layer: Layer<'_>) -> Result<Box<dyn FrameStream + 'a>> {
        let paths: Vec<_> = layer.texture.files.iter().map(|name| self.0.with_file_name(name)).collect();
        let reader = TextureReader::open(&paths, layer.texture.format, layer.channels, layer.layout)?;
        if u64::from(layer.layout.width) * u64::from(layer.layout.rows_per_frame) > MAX_BAND_TEXELS {
            let cause = format!("a row of frames has over {MAX_BAND_TEXELS} texels, too many to decode");
            return Err(Error::new(cause, "bake it again, with a smaller --max-size").in_file(&paths[0]));
        }
        Ok(Box::new(reader))
    }
}

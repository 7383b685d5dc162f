//! Picks the reader for a source.

use std::path::Path;

use vatforge_core::{Context, Folder, MAX_FILE_BYTES, Result, SideFiles, file_name, read_file};

#[cfg(feature = "fbx")]
use crate::fbx::read as read_fbx;
use crate::{Scene, gltf};

/// Reads a model and the side files beside it.
pub fn read(path: &Path) -> Result<Scene> {
    read_bytes(&file_name(path), &read_file(path, MAX_FILE_BYTES)?, &Folder::beside(path)).in_file(path)
}

/// Reads a model from memory. `name` is the file name that the scene records as its source.
pub fn read_bytes(name: &str, bytes: &[u8], files: &dyn SideFiles) -> Result<Scene> {
    Scene::new(if is_fbx(name, bytes) { read_fbx(name, bytes, files)? } else { gltf::read(name, bytes, files)? })
}

/// By content where that tells, and otherwise by name.
fn is_fbx(name: &str, bytes: &[u8]) -> bool {
    let is_named_so = Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("fbx"));
    bytes.starts_with(b"Kaydara FBX Binary")
        || bytes.starts_with(b"; FBX")
        || (is_named_so && !bytes.starts_with(b"glTF"))
}

#[cfg(not(feature = "fbx"))]
fn read_fbx(_: &str, _: &[u8], _: &dyn SideFiles) -> Result<crate::SceneData> {
    Err(vatforge_core::Error::new("this build cannot read FBX", "turn on the cargo feature \"fbx\", or export glTF"))
}

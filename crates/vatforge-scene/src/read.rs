//! Picks the reader for a source.

use std::path::Path;

use vatforge_input::{Context, Folder, MAX_FILE_BYTES, Result, SideFiles, file_name, read_file};

use crate::{Scene, gltf};

/// Reads a model and the side files beside it.
pub fn read(path: &Path) -> Result<Scene> {
    read_bytes(&file_name(path), &read_file(path, MAX_FILE_BYTES)?, &Folder::beside(path)).in_file(path)
}

/// Reads a model from memory. `name` is the file name that the scene records as its source.
pub fn read_bytes(name: &str, bytes: &[u8], files: &dyn SideFiles) -> Result<Scene> {
    Scene::new(gltf::read(name, bytes, files)?)
}

//! Reads the static mesh from either of its file formats.

use std::path::Path;

use vatforge_core::{Context, Folder, MAX_FILE_BYTES, Result, file_name, read_file};

use crate::{StaticMesh, fbx};

impl StaticMesh {
    /// Reads an FBX file if the name ends so, and otherwise a GLB.
    pub fn read(path: &Path) -> Result<Self> {
        let (bytes, files) = (read_file(path, MAX_FILE_BYTES)?, Folder::beside(path));
        let is_fbx = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("fbx"));
        if is_fbx { fbx::decode(&file_name(path), &bytes, &files) } else { Self::from_glb(&bytes, &files) }
            .in_file(path)
    }
}

//! Reads and writes the static mesh in either of its file formats.

use std::path::Path;

use vatforge_core::{Context, Folder, MAX_FILE_BYTES, Result, file_name, read_file};

use crate::{StaticMesh, fbx};

vatforge_core::choice! {
    /// The file format of the static mesh.
    #[non_exhaustive]
    MeshFormat {
        /// Binary glTF, which keeps materials whole.
        Glb,
        /// Binary FBX, which Unity imports without a plug-in.
        Fbx,
    }
}

impl StaticMesh {
    /// Gives the bytes of its file. `style` counts only for an FBX.
    pub fn encode(&self, format: MeshFormat, style: fbx::Style) -> Result<Vec<u8>> {
        if format == MeshFormat::Fbx { fbx::encode(self, style) } else { self.to_glb() }
    }

    /// Reads an FBX file if the name ends so, and otherwise a GLB.
    pub fn read(path: &Path) -> Result<Self> {
        let (bytes, files) = (read_file(path, MAX_FILE_BYTES)?, Folder::beside(path));
        let is_fbx = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("fbx"));
        if is_fbx { fbx::decode(&file_name(path), &bytes, &files) } else { Self::from_glb(&bytes, &files) }
            .in_file(path)
    }
}

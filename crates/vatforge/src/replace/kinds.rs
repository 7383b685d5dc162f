//! Tells kinds of file apart.

use std::path::Path;

use vatforge_core::{Error, OutputKind, Result, file_name, hash_file, head_has};
use vatforge_interop::Export;
use vatforge_package::{Manifest, Package, manifest};

/// What `sample` writes. Our other meshes start alike, but belong to a package or an export.
pub(crate) const POSE: OutputKind = OutputKind {
    name: "pose",
    recognises: |path, head| is_our_mesh(head) && !is_baked(path) && matches!(Export::find(path), Ok(None)),
};

pub(super) fn is_our_mesh(head: &[u8]) -> bool {
    head_has(head, r#""generator":"vatforge""#) || head_has(head, "CreatorS\u{8}\0\0\0vatforge")
}

/// Whether a package beside the file owns it.
pub(crate) fn is_baked(path: &Path) -> bool {
    let name = file_name(path);
    name.match_indices(['_', '.']).any(|(at, _)| {
        let package = path.with_file_name(format!("{}{}", &name[..at], manifest::SUFFIX));
        // A damaged manifest still owns its mesh, and the build will replace both.
        let is_mesh = || name[at..].starts_with("_mesh") && package.exists();
        Package::open(&package).map_or_else(|_| is_mesh(), |package| package.manifest.hashes.contains_key(&name))
    })
}

pub(super) fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, found)| extensions.contains(&found))
}

/// A script or shader that all the packages in a folder use.
pub(super) fn is_shared(name: &str) -> bool {
    name.starts_with("vatforge") && name.contains('/')
}

/// A scene, material, shader or script, which is the user's to edit.
pub(crate) fn is_engine_file(name: &str) -> bool {
    is_shared(name) || !has_extension(name, &["exr", "png", "glb", "fbx", "json"])
}

/// Godot and Unity rewrite these whenever they import the file beside them.
pub(super) const IMPORT_SETTINGS: [&str; 2] = ["import", "meta"];

/// Refuses to lose a file that a package was baked from. A manifest has no folders, so a name or a hash must do.
pub(crate) fn require_no_source(manifest: &Manifest, path: &Path) -> Result<()> {
    let (name, hash) = (file_name(path), hash_file(path).ok());
    let mut sources =
        (manifest.sources.iter()).flat_map(|source| source.side_files.iter().chain([(&source.name, &source.hash)]));
    if sources.any(|(known, its_hash)| file_name(known.as_ref()) == name || hash.as_ref() == Some(its_hash)) {
        let cause = "the output would overwrite this source of the package";
        return Err(Error::write(cause, "choose another output folder or name").in_file(path));
    }
    Ok(())
}

//! Finds the packages in a folder.

use std::path::{Path, PathBuf};

use vatforge_core::{Result, file_name, walk};
use vatforge_package::manifest;

/// Gives the manifests in a folder at any depth, sorted, and without those in hidden folders.
///
/// A file, or a folder with no package, is given back as it is, since it may be another tool's export.
pub fn find_packages(path: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let path = path.as_ref();
    let mut found: Vec<PathBuf> = if path.is_dir() { walk(path).collect::<Result<_>>()? } else { Vec::new() };
    found.retain(|file| file_name(file).ends_with(manifest::SUFFIX) && !file.is_dir());
    Ok(if found.is_empty() { vec![path.to_owned()] } else { found })
}

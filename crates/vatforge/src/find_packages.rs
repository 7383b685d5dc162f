//! Finds the packages and exports in a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vatforge_core::{Error, Result, file_name, walk_where};
use vatforge_interop::Export;
use vatforge_package::manifest;

/// Gives the manifests in a folder at any depth, and the position texture of each export of another tool, sorted.
///
/// Links are followed, and hidden folders passed over. A folder that cannot be read, or a link that leads nowhere, is an
/// error. A file is given back as it is, and so is a folder that is one export or holds nothing.
pub fn find_packages(path: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let path = path.as_ref();
    let mut found = Vec::new();
    if path.is_dir() {
        search(path, &mut BTreeSet::new(), &mut found)?;
    }
    found.sort();
    let is_whole = match &found[..] {
        [only] => !is_package(only) && matches!(Export::find(path), Ok(Some(_))),
        all => all.is_empty(),
    };
    Ok(if is_whole { vec![path.to_owned()] } else { found })
}

fn is_package(path: &Path) -> bool {
    file_name(path).ends_with(manifest::SUFFIX)
}

/// `seen` ends a loop of links.
fn search(folder: &Path, seen: &mut BTreeSet<PathBuf>, found: &mut Vec<PathBuf>) -> Result<()> {
    if !seen.insert(folder.canonicalize().unwrap_or_else(|_| folder.to_owned())) {
        return Ok(());
    }
    for path in walk_where(folder, 1, &[]) {
        let path = path?;
        let is_hidden = file_name(&path).starts_with('.');
        match path.metadata() {
            Ok(kind) if kind.is_dir() && !is_hidden => search(&path, seen, found)?,
            Ok(kind) if !kind.is_dir() && is_package(&path) => found.push(path),
            Err(error) if !is_hidden => {
                let cause = format!("it cannot be opened ({error}), and may hold packages");
                return Err(Error::new(cause, "check its permissions, or mend or remove the link").in_file(&path));
            }
            _ => {}
        }
    }
    found.extend(Export::all_in(folder).iter().map(|export| export.position().to_owned()));
    Ok(())
}

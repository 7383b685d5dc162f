//! Looks after the files that the packages of a cast share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use vatforge_core::names::list;
use vatforge_core::{Error, Result, file_name, walk_where};
use vatforge_package::Package;
use vatforge_package::manifest::{self, Cast};

/// Whether a file may be one of those. Only then is it worth reading the other manifests in its folder.
pub(super) fn is_cast_file(name: &str) -> bool {
    name.contains(&format!("{}_", Cast::SUFFIX))
}

/// The path and the hashes of each package in a folder, except for those whose manifests are `ignored`.
pub(super) fn packages_in(folder: &Path, ignored: &[PathBuf]) -> Vec<(PathBuf, BTreeMap<String, String>)> {
    let is_ignored = |path: &PathBuf| {
        let mut namesakes = ignored.iter().filter(|other| other.file_name() == path.file_name());
        namesakes.any(|other| other.canonicalize().ok() == path.canonicalize().ok())
    };
    let paths = walk_where(folder, 1, &[]).flatten();
    let manifests = paths.filter(|path| file_name(path).ends_with(manifest::SUFFIX) && !is_ignored(path));
    manifests.filter_map(|path| Some((path.clone(), Package::open(&path).ok()?.manifest.hashes))).collect()
}

/// Refuses to change a file while a package that stays behind plays it. `found` is the hash of the file as it is now.
pub(super) fn require_no_other_user(folder: &Path, name: &str, found: &str, replaced: &[PathBuf]) -> Result<()> {
    let packages = packages_in(folder, replaced);
    let users = packages.iter().filter(|(_, hashes)| hashes.get(name).is_some_and(|hash| hash == found));
    let mut users: Vec<String> = users.map(|(path, _)| file_name(path)).collect();
    if users.is_empty() {
        return Ok(());
    }
    users.sort();
    let cause = format!("this would change, but {} also plays it and is not in this cast", list(&users));
    let remedy = "add that model to --cast again, or first remove its package (in a build, `build --prune`)";
    Err(Error::write(cause, remedy).in_file(&folder.join(name)))
}

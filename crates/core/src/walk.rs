//! Lists what is in and below a folder.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::{Error, Result};

/// Gives the files and folders below `folder`, in the order of their names.
///
/// Hidden folders are passed over. Links to folders are listed but not entered, since they may form a loop.
pub fn walk(folder: &Path) -> impl Iterator<Item = Result<PathBuf>> {
    walk_where(folder, usize::MAX, &[])
}

/// Like [`walk`], but goes down only `depth` levels, and also passes over the folders with the `skipped` names.
pub fn walk_where(folder: &Path, depth: usize, skipped: &[&str]) -> impl Iterator<Item = Result<PathBuf>> {
    let root = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let is_wanted = move |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !entry.file_type().is_dir() || !(name.starts_with('.') || skipped.contains(&&*name))
    };
    let entries = WalkDir::new(root).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
    entries.filter_entry(is_wanted).map(move |entry| match entry {
        Ok(entry) => Ok(folder.join(entry.path().strip_prefix(root).unwrap_or(entry.path()))),
        Err(error) => {
            let cause =
                format!("the folder cannot be read ({})", error.io_error().map_or(String::new(), ToString::to_string));
            Err(Error::new(cause, "check its permissions").in_file(error.path().unwrap_or(root)))
        }
    })
}

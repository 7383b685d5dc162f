//! Finds the files that a pattern such as `characters/**/*.glb` matches.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use vatforge_core::yaml::{folded, typed_path};
use vatforge_core::{Error, Result, file_name};
use vatforge_package::{Package, manifest};
use wildmatch::WildMatch;

pub(super) fn has_wildcards(text: &str) -> bool {
    text.contains(['*', '?'])
}

/// Case does not count, so that a recipe finds the same files on every system.
fn matches_name(pattern: &str, name: &str) -> bool {
    WildMatch::new(&folded(pattern)).matches(&folded(name))
}

/// The files that a pattern matches from `base`, in order. Each folder that had to be listed is added to `listed`.
pub(super) fn expand(base: &Path, pattern: &str, listed: &mut BTreeSet<PathBuf>) -> Result<Vec<PathBuf>> {
    let pattern = pattern.replace('\\', "/");
    let plain = pattern.find(['*', '?']).map_or(pattern.len(), |at| pattern[..at].rfind('/').map_or(0, |at| at + 1));
    let mut found = BTreeSet::from([typed_path(base, &pattern[..plain])]);
    let mut steps: Vec<&str> = pattern[plain..].split('/').filter(|step| !step.is_empty()).collect();
    if steps.last() == Some(&"**") {
        steps.push("*");
    }
    for step in steps {
        let mut pending = Vec::from_iter(std::mem::take(&mut found));
        while let Some(path) = pending.pop() {
            if !has_wildcards(step) {
                found.insert(typed_path(&path, step));
            } else if step != "**" {
                found.extend(list(&path, listed)?.into_iter().filter(|path| matches_name(step, &file_name(path))));
            } else if found.insert(path.clone()) {
                // A link could lead in a circle.
                pending.extend(list(&path, listed)?.into_iter().filter(|path| path.is_dir() && !path.is_symlink()));
            }
        }
    }
    // A broken link stays, to be reported as a missing source.
    let is_file = |path: &PathBuf| !path.is_dir() && path.symlink_metadata().is_ok();
    Ok(found.into_iter().filter(|path| is_file(path) && !is_baked(path)).collect())
}

/// Without hidden files, such as the `._hero.glb` that macOS leaves on shared drives.
pub(super) fn list(folder: &Path, listed: &mut BTreeSet<PathBuf>) -> Result<Vec<PathBuf>> {
    let here = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let paths =
        fs::read_dir(here).and_then(|entries| entries.map(|entry| Ok(folder.join(entry?.file_name()))).collect());
    let mut paths: Vec<PathBuf> = match paths {
        Ok(paths) => paths,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(Vec::new()),
        Err(error) => {
            let cause = format!("the folder cannot be listed ({error})");
            return Err(Error::new(cause, "check its permissions, or narrow the pattern").in_file(here));
        }
    };
    listed.insert(here.to_owned());
    paths.retain(|path| !file_name(path).starts_with('.'));
    Ok(paths)
}

/// Whether a package beside the file owns it. Without this, a second build would bake the meshes of the first.
pub(super) fn is_baked(path: &Path) -> bool {
    let name = file_name(path);
    name.match_indices(['_', '.']).any(|(at, _)| {
        let package = path.with_file_name(format!("{}{}", &name[..at], manifest::SUFFIX));
        // A damaged manifest still owns its mesh, and the build will replace both.
        let is_mesh = || name[at..].starts_with("_mesh") && package.exists();
        Package::open(&package).map_or_else(|_| is_mesh(), |package| package.manifest.hashes.contains_key(&name))
    })
}

/// Takes out the files that any of `patterns` matches: by name, or by path when it has a slash.
pub(super) fn remove(files: &mut Vec<PathBuf>, base: &Path, patterns: &[String]) -> Result<()> {
    for pattern in patterns {
        if pattern.contains(['/', '\\']) {
            let matched = expand(base, pattern, &mut BTreeSet::new())?;
            let matched: BTreeSet<_> = matched.iter().map(|path| without_dot(path)).collect();
            files.retain(|file| !matched.contains(without_dot(file)));
        } else {
            files.retain(|file| !matches_name(pattern, &file_name(file)));
        }
    }
    Ok(())
}

fn without_dot(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

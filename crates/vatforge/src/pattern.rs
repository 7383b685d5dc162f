//! Finds the files that a pattern such as `characters/**/*.glb` matches.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vatforge_core::names::glob;
use vatforge_core::yaml::{folded, typed_path};
use vatforge_core::{Result, file_name, walk_where};

use crate::replace::is_baked;

/// Folders that tools fill with copies and with other people's models.
pub(crate) const GENERATED: [&str; 5] = ["node_modules", "target", "Library", "Intermediate", "Saved"];

pub(crate) fn has_wildcards(text: &str) -> bool {
    text.contains(['*', '?'])
}

/// Case does not count, so that a recipe finds the same files on every system.
fn name_matcher(pattern: &str) -> impl Fn(&Path) -> bool {
    let matches = glob(&folded(pattern));
    move |path| matches(&folded(&file_name(path)))
}

/// The files that a pattern matches from `base`, in order. Each folder that had to be listed is added to `listed`.
pub(crate) fn expand(base: &Path, pattern: &str, listed: &mut BTreeSet<PathBuf>) -> Result<Vec<PathBuf>> {
    let pattern = pattern.replace('\\', "/");
    let plain = pattern.find(['*', '?']).map_or(pattern.len(), |at| pattern[..at].rfind('/').map_or(0, |at| at + 1));
    let mut found = BTreeSet::from([typed_path(base, &pattern[..plain])]);
    let mut steps: Vec<&str> = pattern[plain..].split('/').filter(|step| !step.is_empty()).collect();
    if steps.last() == Some(&"**") {
        steps.push("*");
    }
    for step in steps {
        let matches = name_matcher(step);
        for folder in std::mem::take(&mut found).into_iter().filter(|path| or_here(path).is_dir()) {
            if !has_wildcards(step) {
                found.insert(typed_path(&folder, step));
                continue;
            }
            listed.insert(or_here(&folder).to_owned());
            let depth = if step == "**" { usize::MAX } else { 1 };
            for path in walk_where(&folder, depth, &[]) {
                let is_meant = |path: &PathBuf| match step {
                    "**" => path.is_dir() && !path.is_symlink(),
                    _ => !is_hidden(path) && matches(path),
                };
                found.extend(Some(path?).filter(is_meant));
            }
            found.extend((step == "**").then_some(folder));
        }
        if step == "**" {
            listed.extend(found.iter().map(|folder| or_here(folder).to_owned()));
        }
    }
    // A broken link stays, to be reported as a missing source.
    let is_file = |path: &PathBuf| !path.is_dir() && path.symlink_metadata().is_ok();
    // A second build must not bake the meshes of the first.
    Ok(found.into_iter().filter(|path| is_file(path) && !is_baked(path)).collect())
}

fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// Patterns pass over such files as the `._hero.glb` that macOS leaves on shared drives.
pub(crate) fn is_hidden(path: &Path) -> bool {
    file_name(path).starts_with('.')
}

/// Takes out the files that any of `patterns` matches: by name, or by path when it has a slash.
pub(crate) fn remove(files: &mut Vec<PathBuf>, base: &Path, patterns: &[String]) -> Result<()> {
    for pattern in patterns {
        if pattern.contains(['/', '\\']) {
            let matched = expand(base, pattern, &mut BTreeSet::new())?;
            let matched: BTreeSet<_> = matched.iter().map(|path| without_dot(path)).collect();
            files.retain(|file| !matched.contains(without_dot(file)));
        } else {
            let matches = name_matcher(pattern);
            files.retain(|file| !matches(file));
        }
    }
    Ok(())
}

fn without_dot(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

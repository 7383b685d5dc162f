//! Turns the folders and patterns among `--clips-from` into the files that they stand for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vatforge_core::{Error, Result, excerpt};
use vatforge_scene::CLIP_EXTENSIONS;

use crate::options::BakeOptions;
use crate::pattern;

/// A folder or a pattern passes over the model and its cast, which often lie among their clips. Each folder that had to be
/// listed is added to `listed`.
pub(crate) fn find(model: &Path, options: &BakeOptions, listed: &mut BTreeSet<PathBuf>) -> Result<Vec<PathBuf>> {
    let models = [model].into_iter().chain(options.cast.iter().map(PathBuf::as_path));
    let models: Vec<PathBuf> = models.filter_map(|model| model.canonicalize().ok()).collect();
    let is_clip_file = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default();
        CLIP_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
            && !path.canonicalize().is_ok_and(|path| models.contains(&path))
    };
    let mut files = Vec::new();
    for path in &options.clips_from {
        let text = path.to_string_lossy();
        let mut found = if path.is_dir() {
            pattern::expand(path, "**", listed)?
        } else if pattern::has_wildcards(&text) && !path.exists() {
            pattern::expand(Path::new(""), &text, listed)?
        } else {
            files.push(path.clone());
            continue;
        };
        found.retain(is_clip_file);
        if found.is_empty() {
            let remedy = format!("check the path; clips are read from .{} files", CLIP_EXTENSIONS.join(", ."));
            return Err(Error::of_option("clips-from", format!("{} has no clip file", excerpt(&text)), remedy));
        }
        found.retain(|file| !files.contains(file));
        files.append(&mut found);
    }
    Ok(files)
}

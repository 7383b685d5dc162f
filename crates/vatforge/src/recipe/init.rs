//! Writes a first recipe.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use vatforge_core::yaml::folded;
use vatforge_core::{Staging, file_name, walk_where};

use super::file::{FILE_NAMES, file_at};
use super::pattern;
use crate::{Error, Result};

const TEMPLATE: &str = include_str!("template.yaml");
/// Folders that tools fill with copies and with other people's models.
const GENERATED: [&str; 5] = ["node_modules", "target", "Library", "Intermediate", "Saved"];

/// Writes a commented recipe at a path, or as `vatforge.yaml` in a folder, and gives its path.
///
/// It lists the models in and below its folder. An existing file is never replaced.
pub fn init(path: impl AsRef<Path>) -> Result<PathBuf> {
    let mut path = file_at(path.as_ref());
    if path.extension().is_none() && !path.exists() {
        path.push(FILE_NAMES[0]);
    }
    if path.symlink_metadata().is_ok() {
        return Err(Error::write("the file exists", "edit it, or give another name").in_file(&path));
    }
    let text = TEMPLATE.replace("SOURCES", &sources(path.parent().unwrap_or(Path::new(""))));
    Staging::write_one(&path, text.as_bytes(), &[])?;
    Ok(path)
}

/// An entry for each folder and kind of model.
fn sources(base: &Path) -> String {
    let mut patterns: BTreeMap<(String, &str), BTreeSet<String>> = BTreeMap::new();
    for path in walk_where(base, usize::MAX, &GENERATED).flatten() {
        if let Some((stem, typed)) = folded(&file_name(&path)).rsplit_once('.')
            && let Some(extension) = vatforge_scene::model_extensions().find(|&extension| extension == typed)
            && !(path.is_dir() || pattern::is_hidden(&path) || pattern::is_baked(&path))
        {
            let folders = path.strip_prefix(base).ok().and_then(Path::parent).into_iter().flatten();
            let folder = folders.map(|name| format!("{}/", name.display())).collect();
            patterns.entry((folder, extension)).or_default().insert(stem.to_owned());
        }
    }
    if patterns.is_empty() {
        return "  - source: characters/*.glb   # No model was found here: put in the path of yours.\n".into();
    }
    let (mut text, mut taken) = (String::new(), BTreeSet::new());
    for ((folder, extension), stems) in patterns {
        text += &format!("  - source: {}\n", quoted(&format!("{folder}*.{extension}")));
        if taken.is_disjoint(&stems) {
            taken.extend(stems);
        } else {
            let output = quoted(&format!("baked/{folder}{extension}"));
            text += &format!("    output: {output}   # Some of these have the names of models above.\n");
        }
    }
    text
}

/// A JSON string is also a YAML one.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

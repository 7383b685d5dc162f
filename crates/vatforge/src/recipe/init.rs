//! Writes a first recipe.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vatforge_core::yaml::folded;
use vatforge_core::{Error, Result, Staging};

use super::file::{FILE_NAMES, file_at};
use super::pattern::expand;
use super::survey::{Found, extension, survey};

const TEMPLATE: &str = include_str!("template.yaml");

/// Writes a commented recipe at a path, or as `vatforge.yaml` in a folder, and gives its path.
///
/// It lists the models, sequences and exports in and below its folder, and gives clip files and caches to the models that
/// they fit. Files that cannot be built are named in comments. An existing file is never replaced.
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

/// A folder's models get one pattern if they are all of its files of that type, so that new ones are built too.
fn sources(base: &Path) -> String {
    let typed = |path: &Path| {
        let inside = path.strip_prefix(base).unwrap_or(path);
        inside.strip_prefix(".").unwrap_or(inside).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    };
    let (usable, unusable): (Vec<Found>, Vec<Found>) = survey(base).into_iter().partition(|one| one.obstacle.is_none());
    let is_plain = |one: &&Found| one.options.name.is_none() && one.options.clone().paths_mut().next().is_none();
    let plain: BTreeSet<&PathBuf> = usable.iter().filter(is_plain).map(|one| &one.path).collect();
    let (mut text, mut listed, mut taken) = (String::new(), BTreeSet::new(), BTreeSet::new());
    for Found { path, options, .. } in &usable {
        if listed.contains(path) {
            continue;
        }
        let pattern = typed(&path.with_file_name(format!("*.{}", extension(path))));
        let matched = plain.contains(path).then(|| expand(base, &pattern, &mut BTreeSet::new()).ok()).flatten();
        let (source, files) =
            match matched.filter(|files| files.contains(path) && files.iter().all(|file| plain.contains(file))) {
                Some(files) => (pattern, files),
                None => (typed(path), vec![path.clone()]),
            };
        text += &format!("  - source: {}\n", quoted(&source));
        text.extend(options.name.iter().map(|name| format!("    name: {}\n", quoted(name))));
        for (key, paths) in [("clips-from", &options.clips_from), ("cache", &options.cache)] {
            text.extend(paths.first().map(|_| format!("    {key}:\n")));
            text.extend(paths.iter().map(|path| format!("      - {}\n", quoted(&typed(path)))));
        }
        let name =
            |file: &PathBuf| folded(&options.package_name(&file.file_stem().unwrap_or_default().to_string_lossy()));
        let names: BTreeSet<String> = files.iter().map(name).collect();
        if taken.is_disjoint(&names) {
            taken.extend(names);
        } else {
            let output = quoted(&format!("baked/{}", typed(&path.with_file_name(extension(path)))));
            text += &format!("    output: {output}   # A model above has the same name.\n");
        }
        listed.extend(files);
    }
    if usable.is_empty() {
        text += "  - source: characters/*.glb   # No model was found here: put in the path of yours.\n";
    }
    for Found { path, obstacle, .. } in unusable {
        let reason = obstacle.unwrap_or_default().replace(char::is_control, " ");
        text += &format!("  # {} is left out: {reason}.\n", quoted(&typed(&path)));
    }
    text
}

/// A JSON string is also a YAML one.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

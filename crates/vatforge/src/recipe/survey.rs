//! Sorts the files below a folder into models, the clip files and caches that move them, sequences and exports.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vatforge_core::{Result, file_name, walk_where};
use vatforge_interop::Export;
use vatforge_scene::{is_houdini_geometry, model_extensions, sequence_files, source_name};

use super::pattern::{GENERATED, is_hidden};
use crate::options::BakeOptions;
use crate::replace::is_baked;
use crate::source::Source;

/// A file that is, or might have been, an asset's source.
pub(super) struct Found {
    pub path: PathBuf,
    /// The `name`, `clips_from` and `cache` that it needs.
    pub options: BakeOptions,
    /// Why it cannot be built.
    pub obstacle: Option<String>,
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn survey(base: &Path) -> Vec<Found> {
    let paths = walk_where(base, usize::MAX, &GENERATED).flatten().filter(|path| !is_hidden(path));
    let (folders, files): (Vec<_>, Vec<_>) = paths.partition(|path| path.is_dir());
    let (mut found, mut motions, mut claimed) = (Vec::new(), Vec::new(), BTreeSet::new());

    for export in folders.iter().chain([&base.join(".")]).flat_map(|folder| Export::all_in(folder)) {
        found.push(Found::examine(export.position(), Some(export.name())));
    }
    for path in files {
        let kind = extension(&path);
        if ["pc2", "mdd"].contains(&kind.as_str()) {
            motions.push(path);
        } else if kind == "obj" && !claimed.contains(&path) {
            let frames = sequence_files(&path).unwrap_or_default();
            claimed.extend(frames.iter().map(|frame| path.with_file_name(file_name(frame))));
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let name = stem.trim_end_matches(|letter: char| letter.is_ascii_digit() || "_-. ".contains(letter));
            found.push(Found::examine(&path, Some(name).filter(|name| !frames.is_empty() && !name.is_empty())));
        } else if is_houdini_geometry(&path) && !claimed.contains(&path) {
            claimed.extend(sequence_files(&path).unwrap_or_default());
            found.push(Found::examine(&path, Some(&source_name(&path))));
        } else if kind == "abc" {
            found.push(Found::examine(&path, None));
        } else if model_extensions().any(|known| known == kind) && !is_baked(&path) && !is_export(&path) {
            let scene = vatforge_scene::read(&path);
            let side_files = scene.iter().flat_map(|scene| &scene.sources).flat_map(|source| &source.side_files);
            claimed.extend(side_files.map(|side| path.with_file_name(&side.path)));
            match scene {
                Ok(scene) if scene.parts.is_empty() && !scene.animations.is_empty() => motions.push(path),
                Ok(scene) if !scene.animations.is_empty() => found.push(Found::new(&path)),
                _ => found.push(Found::examine(&path, None)),
            }
        }
    }
    // An FBX reads its own caches.
    motions.retain(|motion| !claimed.contains(motion));
    let homeless: Vec<PathBuf> = motions.into_iter().filter(|motion| !attach(motion, &mut found)).collect();
    let obstacle = Some("it has motion and no mesh, and fits no model here".to_owned());
    found.extend(homeless.iter().map(|path| Found { obstacle: obstacle.clone(), ..Found::new(path) }));
    found
}

fn is_export(path: &Path) -> bool {
    matches!(Export::find(path), Ok(Some(_)))
}

impl Found {
    fn new(path: &Path) -> Self {
        Self { path: path.components().collect(), options: BakeOptions::default(), obstacle: None }
    }

    fn examine(path: &Path, name: Option<&str>) -> Self {
        let mut found = Self::new(path);
        found.options.name = name.map(str::to_owned);
        found.obstacle = match has_clips(path, &found.options) {
            Ok(has_clips) => (!has_clips).then(|| "it has no animation".into()),
            Err(error) => Some(format!("{}; {}", &*error.cause, &*error.remedy)),
        };
        found
    }
}

fn has_clips(path: &Path, options: &BakeOptions) -> Result<bool> {
    Ok(!Source::load(path, options)?.scene.animations.is_empty())
}

/// Gives a clip file or a cache to the nearest models that it fits, and says whether there were any.
fn attach(motion: &Path, found: &mut [Found]) -> bool {
    let is_cache = ["pc2", "mdd"].contains(&extension(motion).as_str());
    let add = |options: &mut BakeOptions| {
        if is_cache { &mut options.cache } else { &mut options.clips_from }.push(motion.to_owned());
    };
    // `hero@walk.fbx` and `cloth.pc2` name their models.
    let owner = |path: &Path| Some(path.file_stem()?.to_str()?.split('@').next()?.to_owned());
    let nearness = |model: &Found| {
        let shared = model.path.components().zip(motion.components()).take_while(|(a, b)| a == b).count();
        Reverse((shared, owner(&model.path) == owner(motion)))
    };
    // Exports and sequences have a name, and take no further motion. A cache replaces a model's clips.
    let is_open = |model: &&mut Found| {
        let is_still = model.obstacle.is_some() || !model.options.cache.is_empty();
        model.options.name.is_none() && if is_cache { is_still } else { model.options.cache.is_empty() }
    };
    let mut models: Vec<&mut Found> = found.iter_mut().filter(is_open).collect();
    models.sort_by_key(|model| nearness(model));
    let mut nearest = None;
    for model in models {
        if nearest.is_some_and(|nearest| nearest != nearness(model)) {
            break;
        }
        let mut trial = BakeOptions::default();
        add(&mut trial);
        if has_clips(&model.path, &trial) == Ok(true) {
            add(&mut model.options);
            model.obstacle = None;
            nearest = Some(nearness(model));
        }
    }
    nearest.is_some()
}

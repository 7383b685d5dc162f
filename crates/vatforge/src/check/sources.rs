//! Finds a package's sources among the files and folders that were given.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use vatforge_core::{Error, Result, excerpt, file_name, hash_file, open_file, walk, walk_where};
use vatforge_package::{Manifest, manifest};
use vatforge_scene::{first_frame, sequence_start};

use crate::cast::Models;
use crate::options::BakeOptions;
use crate::pattern::GENERATED;
use crate::source::Source;

/// Deep enough for `clips/walks/walk.fbx`, without searching a whole drive from a model at its top.
const CLIP_FOLDER_DEPTH: usize = 3;

pub(crate) struct Sources {
    /// Those that were named one by one, and their hashes once they are needed.
    files: Vec<(PathBuf, OnceLock<Option<String>>)>,
    /// Those and the ones in the folders.
    by_name: HashMap<String, Vec<PathBuf>>,
    is_empty: bool,
    /// They are for one package, so a file that matches nothing can only be meant as its model.
    is_for_one: bool,
}

impl Sources {
    pub fn new(given: &[PathBuf], is_for_one: bool) -> Result<Self> {
        let mut sources = Self { files: Vec::new(), by_name: HashMap::new(), is_empty: given.is_empty(), is_for_one };
        for path in given {
            if path.is_dir() {
                for file in walk(path).filter(|found| !found.as_ref().is_ok_and(|path| path.is_dir())) {
                    let file = file?;
                    sources.by_name.entry(file_name(&file)).or_default().push(file);
                }
            } else {
                let path = &first_frame(path)?;
                open_file(path)?;
                sources.files.push((path.clone(), OnceLock::new()));
                sources.by_name.entry(file_name(path)).or_default().push(path.clone());
                // A package names a sequence by its first frame, whichever one its bake was given.
                if let Some(start) = sequence_start(path).filter(|start| start != path) {
                    sources.by_name.entry(file_name(&start)).or_default().push(start);
                }
            }
        }
        Ok(sources)
    }

    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// Reads the package's model, if it is among these, and points `settings` at the other files that the bake read.
    pub fn load(&self, manifest: &Manifest, settings: &mut BakeOptions) -> Result<Option<Source>> {
        let own = manifest.cast.as_ref().map_or(0, |cast| cast.source);
        let others = manifest.sources.iter().enumerate().filter(|&(index, _)| index != own);
        let mut unused: Vec<&manifest::Source> = others.map(|(_, other)| other).collect();
        let model = manifest.model_source().and_then(|model| self.find(model));
        let Some(model) = model.or_else(|| self.unclaimed(&unused).filter(|_| self.is_for_one)) else {
            return Ok(None);
        };
        // A further model of a cast has the skeleton and the clips of the first.
        let lead =
            if own == 0 { model.to_owned() } else { self.locate(&manifest.sources[0].name, &mut unused, model)? };
        for path in settings.paths_mut() {
            *path = self.locate(&file_name(path), &mut unused, &lead)?;
        }
        settings.validate().map_err(|error| {
            Error::new(format!("its settings are not a bake's: {}", error.cause), vatforge_check::REBAKE)
        })?;
        let source = Source::load(&lead, settings)?;
        if manifest.cast.is_none() {
            return Ok(Some(source));
        }
        Models::member(&source, Some(model).filter(|_| own > 0), settings).map(Some)
    }

    /// Finds another file that the bake read, among these or in or below a model's folder, and takes it out of `unused`.
    fn locate(&self, name: &str, unused: &mut Vec<&manifest::Source>, model: &Path) -> Result<PathBuf> {
        let wanted = unused.iter().position(|other| other.name == name).map(|place| unused.remove(place));
        let given = wanted.and_then(|wanted| self.find(wanted)).map(Path::to_owned);
        let beside = model.with_file_name(name);
        let below = || wanted.filter(|_| !beside.exists()).and_then(|wanted| find_below(model, wanted));
        let path = given.or_else(below).unwrap_or(beside);
        if !path.exists() {
            let cause = format!("the bake also read {}, which is not in or below the model's folder", excerpt(name));
            return Err(Error::new(cause, "add it with another --source"));
        }
        Ok(path)
    }

    /// By its name, or else, among the files that were named, by its hash.
    fn find(&self, wanted: &manifest::Source) -> Option<&Path> {
        let named = self.by_name.get(&wanted.name).map_or(&[][..], Vec::as_slice);
        let is_same = |path: &&PathBuf| named.len() == 1 || hash_file(path).is_ok_and(|hash| hash == wanted.hash);
        let renamed = || {
            let mut hashes = self.files.iter().map(|(path, hash)| (path, hash.get_or_init(|| hash_file(path).ok())));
            hashes.find(|(_, hash)| hash.as_ref() == Some(&wanted.hash)).map(|(path, _)| path)
        };
        named.iter().find(is_same).or_else(renamed).or(named.first()).map(PathBuf::as_path)
    }

    /// The first named file that is none of these sources.
    fn unclaimed(&self, others: &[&manifest::Source]) -> Option<&Path> {
        let claimed: Vec<&Path> = others.iter().filter_map(|other| self.find(other)).collect();
        self.files.iter().map(|(path, _)| path.as_path()).find(|path| !claimed.contains(path))
    }
}

/// Clips are often kept in a folder beside the model. Only the very file that was baked is taken from there.
fn find_below(model: &Path, wanted: &manifest::Source) -> Option<PathBuf> {
    let is_wanted =
        |path: &PathBuf| file_name(path) == wanted.name && hash_file(path).is_ok_and(|it| it == wanted.hash);
    walk_where(model.parent()?, CLIP_FOLDER_DEPTH, &GENERATED).flatten().find(is_wanted)
}

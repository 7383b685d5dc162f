//! What a build remembers of an asset, in `.vatforge/NAME.json` beside its package.
//!
//! A file for each asset lets shards share a folder, or be merged by copying. None holds a time or a machine's path.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::Vacant;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vatforge_core::{Result, Rule, Staging, hash_bytes, hash_file, parse_json, path_from, read_file};
use vatforge_package::{Package, manifest};

use crate::cast::load_member;
use crate::recipe::{Job, Recipe};
use crate::replace::is_engine_file;
use crate::report::Asset;
use crate::source::Source;

pub(super) const FOLDER: &str = ".vatforge";
const MAX_RECORD_BYTES: u64 = 256 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Record {
    /// The hash of the program's version, the settings, and the paths of the models and clip files.
    key: String,
    /// The path of the recipe from the output folder, which other recipes may share.
    #[serde(default)]
    recipe: Option<String>,
    pub inputs: Inputs,
    /// The hash of the manifest, which has those of the other files.
    manifest: String,
    /// The hashes of the files of another tool's layout, which has no manifest to list them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub layout_files: BTreeMap<String, String>,
    pub asset: Asset,
}

/// Hashes by path from the recipe's folder.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Inputs(BTreeMap<String, String>);

impl Inputs {
    pub fn add(&mut self, paths: &[PathBuf], base: &Path) -> Result<()> {
        // An export may be named by its folder, and its files are added once they are known.
        for path in paths.iter().filter(|path| !path.is_dir()) {
            if let Vacant(entry) = self.0.entry(relative(path, base)) {
                entry.insert(hash_file(path)?);
            }
        }
        Ok(())
    }

    pub fn paths(&self, base: &Path) -> Vec<PathBuf> {
        self.0.keys().map(|path| base.join(path)).collect()
    }
}

impl Record {
    pub fn new(
        job: &Job<'_>,
        recipe: &Recipe,
        inputs: Inputs,
        layout_files: BTreeMap<String, String>,
        asset: &Asset,
    ) -> Result<Self> {
        let asset = Asset { path: String::new(), ..asset.clone() };
        let (key, recipe) = (key(job, recipe.folder()), path_from(&job.entry.output, recipe.path()));
        Ok(Self { key, recipe, inputs, manifest: hash_file(&job.manifest())?, layout_files, asset })
    }

    pub fn folder(job: &Job<'_>) -> PathBuf {
        job.entry.output.join(FOLDER)
    }

    fn path(job: &Job<'_>) -> PathBuf {
        Self::folder(job).join(format!("{}.json", job.name))
    }

    /// A record that is missing or damaged only costs a bake.
    pub fn read(job: &Job<'_>) -> Option<Self> {
        Self::read_at(&Self::path(job))
    }

    pub fn read_at(path: &Path) -> Option<Self> {
        parse_json(&read_file(path, MAX_RECORD_BYTES).ok()?).ok()
    }

    /// Whether this recipe wrote it. That is unknown if the record names none, or one that has been renamed or deleted.
    pub fn is_of(&self, recipe: &Recipe, output: &Path) -> Option<bool> {
        let named = output.join(self.recipe.as_ref()?).canonicalize().ok()?;
        Some(recipe.path().canonicalize().is_ok_and(|own| own == named))
    }

    /// The path of a layout's metadata, from the output folder.
    pub fn layout_index(&self) -> Option<&String> {
        self.layout_files.iter().find(|(_, hash)| **hash == self.manifest).map(|(name, _)| name)
    }

    pub fn write(&self, job: &Job<'_>) -> Result<()> {
        Staging::write_one(&Self::path(job), &manifest::to_readable_json(self), &[])
    }

    /// Whether a bake would write the files that are there already.
    pub fn holds(&self, job: &Job<'_>, base: &Path) -> bool {
        // The records of a cast have the same inputs, so only the first model's needs to hash them.
        self.key == key(job, base)
            && (job.is_member || self.inputs.0.iter().all(|(path, hash)| has_hash(&base.join(path), hash)))
            && has_hash(&job.manifest(), &self.manifest)
            && self.has_whole_files(job)
            && !self.has_gained_inputs(job, base)
            && !self.has_gained_frames(job, base)
    }

    fn has_whole_files(&self, job: &Job<'_>) -> bool {
        match job.entry.bake.layout {
            Some(_) => damaged_file(&job.entry.output, &self.layout_files).is_none(),
            None => Package::open(&job.manifest())
                .is_ok_and(|package| damaged_file(&job.entry.output, &package.manifest.hashes).is_none()),
        }
    }

    /// An OBJ sequence is whatever its folder holds.
    fn has_gained_frames(&self, job: &Job<'_>, base: &Path) -> bool {
        let caches = &job.entry.bake.cache;
        let is_known = |path: &PathBuf| self.inputs.0.contains_key(&relative(path, base));
        let mut named = caches.iter().chain(caches.is_empty().then_some(&job.source));
        !named.all(|path| vatforge_scene::sequence_files(path).is_ok_and(|frames| frames.iter().all(is_known)))
    }

    /// An image that was missing may be there now, and only reading the source tells where it would be.
    fn has_gained_inputs(&self, job: &Job<'_>, base: &Path) -> bool {
        let mut findings = self.asset.findings.iter();
        let is_known = |path: &PathBuf| self.inputs.0.contains_key(&relative(path, base));
        let load = if job.is_member { load_member } else { Source::load };
        findings.any(|finding| finding.rule == Rule::DroppedTexture)
            && !load(&job.source, &job.options()).is_ok_and(|source| source.inputs.iter().all(is_known))
    }
}

/// The first of a package's files that is missing or not as it was written.
pub(super) fn damaged_file<'a>(folder: &Path, hashes: &'a BTreeMap<String, String>) -> Option<&'a String> {
    let is_whole = |name: &str, hash: &str| {
        // Engine files are the user's to edit, and a bake would keep them.
        if is_engine_file(name) { folder.join(name).is_file() } else { has_hash(&folder.join(name), hash) }
    };
    hashes.iter().find(|(name, hash)| !is_whole(name, hash)).map(|(name, _)| name)
}

fn has_hash(path: &Path, hash: &str) -> bool {
    hash_file(path).is_ok_and(|found| found == hash)
}

fn relative(path: &Path, base: &Path) -> String {
    path.strip_prefix(base).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn key(job: &Job<'_>, base: &Path) -> String {
    let files = job.packages().map(|package| &package.source).chain(&job.clip_files);
    let files: Vec<String> = files.map(|file| relative(file, base)).collect();
    let parts = (env!("CARGO_PKG_VERSION"), &job.entry.settings, files);
    hash_bytes(&manifest::to_readable_json(&parts))
}

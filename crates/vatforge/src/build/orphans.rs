//! Finds the packages that a recipe once made and no longer does.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use vatforge_core::names::list;
use vatforge_core::{Finding, Rule, Severity, Stamp, file_name, walk_where};
use vatforge_package::manifest::SUFFIX;

use super::options::BuildOptions;
use super::record::{FOLDER, Record};
use crate::recipe::{GENERATED, Job, Jobs, Recipe, identity};
use crate::replace::{BY_BAKE, Earlier, remove_unchanged};
use crate::report::{Asset, BuildState};

/// How far below the recipe and its outputs a folder that it no longer names is looked for.
const DEPTH: usize = 3;

pub(super) struct Orphan {
    folder: PathBuf,
    /// Its manifest, or a layout's metadata.
    pub index: PathBuf,
    /// The path of its record, and the files that this lists for a layout.
    record: Option<(PathBuf, BTreeMap<String, String>)>,
}

impl Recipe {
    pub(super) fn orphans(&self, jobs: &Jobs<'_>) -> Vec<Orphan> {
        let outputs: BTreeSet<&Path> = jobs.list.iter().map(|job| job.entry.output.as_path()).collect();
        let tops = || outputs.iter().copied().chain([self.folder()]);
        let below = tops().flat_map(|top| walk_where(top, DEPTH, &GENERATED).flatten());
        let folders = tops().map(Path::to_owned).chain(below.filter(|path| path.join(FOLDER).is_dir()));
        let expected: BTreeSet<PathBuf> = jobs.packages().map(Job::manifest).collect();
        let (mut orphans, mut seen) = (Vec::new(), BTreeSet::new());
        for folder in folders.filter(|folder| seen.insert(identity(&folder.join(FOLDER)))) {
            orphans.extend(self.unexpected(&folder, outputs.contains(folder.as_path()), &expected));
        }
        if !orphans.is_empty() {
            let made: BTreeSet<String> = expected.iter().map(|path| identity(path)).collect();
            orphans.retain(|orphan| !made.contains(&identity(&orphan.index)));
        }
        orphans
    }

    /// In an output folder a package is the recipe's unless something says otherwise, since records may not be committed.
    /// Elsewhere, a record must say so.
    fn unexpected(&self, folder: &Path, is_output: bool, expected: &BTreeSet<PathBuf>) -> Vec<Orphan> {
        let names_in = |folder: PathBuf, suffix: &str| -> BTreeSet<String> {
            let paths = walk_where(&folder, 1, &[]).flatten();
            paths.filter_map(|path| Some(file_name(&path).strip_suffix(suffix)?.to_owned())).collect()
        };
        let orphan = |name: &String| {
            let manifest = Some(folder.join(format!("{name}{SUFFIX}"))).filter(|path| !expected.contains(path))?;
            let path = folder.join(FOLDER).join(format!("{name}.json"));
            let record = Record::read_at(&path);
            let layout = record.as_ref().and_then(Record::layout_index).map(|index| folder.join(index));
            let index = Some(layout.unwrap_or(manifest)).filter(|index| index.is_file())?;
            let is_own = record.as_ref().and_then(|record| record.is_of(self, folder)).unwrap_or(is_output);
            let is_by_hand = Stamp::read(&index).is_some_and(|stamp| stamp.kind == BY_BAKE);
            let record = record.map(|record| (path, record.layout_files));
            (is_own && !is_by_hand).then(|| Orphan { folder: folder.to_owned(), index, record })
        };
        names_in(folder.to_owned(), SUFFIX).union(&names_in(folder.join(FOLDER), ".json")).filter_map(orphan).collect()
    }
}

impl Orphan {
    /// Names it, or removes it if that was asked for. None of `inputs` is removed.
    pub fn settle(self, options: &BuildOptions, inputs: &[&PathBuf]) -> Asset {
        let message = "the recipe no longer makes this package";
        let finding = Finding::new(Rule::Orphaned, 1, message, "remove it with `vatforge build --prune`");
        let asset = Asset::new(&self.index);
        let (state, finding) = match options {
            BuildOptions { verify: true, .. } => (BuildState::Outdated, Some(finding.with_severity(Severity::Error))),
            BuildOptions { prune: true, .. } => self.remove(inputs),
            _ => (BuildState::Orphaned, Some(finding)),
        };
        Asset { build: Some(state), findings: finding.into_iter().collect(), ..asset }
    }

    fn remove(self, inputs: &[&PathBuf]) -> (BuildState, Option<Finding>) {
        let (record, recorded) = self.record.unzip();
        let mut hashes = Earlier::at(&self.folder, &self.index, recorded.unwrap_or_default()).hashes;
        let inputs: BTreeSet<String> = inputs.iter().map(|input| identity(input)).collect();
        hashes.retain(|name, _| !inputs.contains(&identity(&self.folder.join(name))));
        let kept = remove_unchanged(&self.folder, &hashes, std::slice::from_ref(&self.index));
        // The manifest goes after its files, so that an interrupted run leaves a package to be found again.
        if file_name(&self.index).ends_with(SUFFIX) && !hashes.is_empty() {
            fs::remove_file(&self.index).ok();
        }
        if self.index.exists() {
            let message = "the recipe no longer makes this package, but it is damaged, edited or cannot be removed";
            return (BuildState::Orphaned, Some(Finding::new(Rule::Orphaned, 1, message, "remove it by hand")));
        }
        record.iter().for_each(|path| _ = fs::remove_file(path));
        let message = format!("these files were changed after the bake, and were kept: {}", list(&kept));
        let finding = Finding::new(Rule::Orphaned, kept.len(), message, "remove them, if they are of no more use");
        (BuildState::Removed, (!kept.is_empty()).then(|| finding.with_severity(Severity::Note)))
    }
}

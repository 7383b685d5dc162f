//! From a recipe's entries to one job for each package, or for each cast.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};

use vatforge_core::yaml::folded;
use vatforge_core::{Error, Result, excerpt};
use vatforge_package::manifest;
use vatforge_scene::{first_frame, is_houdini_geometry, sequence_files, source_name};

use super::entry::Entry;
use super::{Recipe, pattern};
use crate::cast::member_name;
use crate::clip_files;
use crate::options::BakeOptions;

#[derive(Debug)]
pub(crate) struct Job<'a> {
    pub entry: &'a Entry,
    pub source: PathBuf,
    /// The stem of the package's files.
    pub name: String,
    /// The files that the folders and patterns of its `clips-from` stand for.
    pub clip_files: Vec<PathBuf>,
    /// Other jobs' inputs that have a name which one of its files might get, as `a_mesh.glb` beside `a.glb`.
    pub neighbours: Vec<PathBuf>,
    /// The further models of its cast, which are built with it.
    pub members: Vec<Self>,
    /// Whether it is one of those.
    pub is_member: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Jobs<'a> {
    /// In the recipe's order, and a pattern's files in theirs.
    pub list: Vec<Job<'a>>,
    /// Where a new file could add a job, or a clip.
    pub folders: BTreeSet<PathBuf>,
}

impl<'a> Jobs<'a> {
    /// Each job, followed by the members of its cast.
    pub fn packages(&self) -> impl Iterator<Item = &Job<'a>> {
        self.list.iter().flat_map(Job::packages)
    }
}

impl<'a> Job<'a> {
    fn new(entry: &'a Entry, source: PathBuf, name: String) -> Self {
        Self {
            entry,
            source,
            name,
            clip_files: Vec::new(),
            neighbours: Vec::new(),
            members: Vec::new(),
            is_member: false,
        }
    }

    /// Itself, and then the members of its cast.
    pub fn packages(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.members)
    }

    pub fn manifest(&self) -> PathBuf {
        let of_package = || format!("{}{}", self.name, manifest::SUFFIX);
        self.entry
            .output
            .join(self.entry.bake.layout.map_or_else(of_package, |layout| layout.metadata_file(&self.name)))
    }

    /// The inputs that are known without opening any.
    pub fn named_inputs(&self) -> Vec<PathBuf> {
        let models = self.packages().map(|package| package.source.clone());
        let mut options = BakeOptions { clips_from: self.clip_files.clone(), ..self.entry.bake.clone() };
        models.chain(options.paths_mut().map(std::mem::take)).collect()
    }

    /// The entry's options, with the cast that its patterns found.
    pub fn options(&self) -> BakeOptions {
        let cast = self.members.iter().map(|member| member.source.clone()).collect();
        BakeOptions { cast, ..self.entry.bake.clone() }
    }
}

impl Recipe {
    /// The recipe itself, the sources that its patterns match, and the other files that it names.
    pub fn inputs(&self) -> Result<Vec<PathBuf>> {
        Ok([self.path.clone()].into_iter().chain(self.jobs()?.list.iter().flat_map(Job::named_inputs)).collect())
    }

    pub(crate) fn jobs(&self) -> Result<Jobs<'_>> {
        let (mut jobs, mut owners) = (Jobs::default(), HashMap::new());
        for entry in &self.entries {
            let blame = |error| self.yaml.locate(&entry.key, error);
            for source in self.sources(entry, &mut jobs.folders).map_err(blame)? {
                let name = entry.bake.package_name(&source_name(&source));
                let members = self.members(entry, &source, &mut jobs.folders).map_err(blame)?;
                let mut job = Job { members, ..Job::new(entry, source, name) };
                // A folder without clips fails this asset when it is baked, and not the whole build now.
                job.clip_files = clip_files::find(&job.source, &job.options(), &mut jobs.folders).unwrap_or_default();
                for package in job.packages() {
                    if let Some(first) = owners.insert(identity(&package.manifest()), (entry, package.source.clone())) {
                        return Err(blame(self.clash(first.0, &first.1, package)));
                    }
                }
                jobs.list.push(job);
            }
        }
        let inputs: BTreeMap<String, PathBuf> =
            jobs.list.iter().flat_map(Job::named_inputs).map(|input| (identity(&input), input)).collect();
        for job in &mut jobs.list {
            let alike = |package: &Job<'_>| {
                let stem = identity(&package.entry.output.join(format!("{}_", package.name)));
                inputs.range(stem.clone()..).take_while(move |(identity, _)| identity.starts_with(&stem))
            };
            job.neighbours = job.packages().flat_map(alike).map(|(_, input)| input.clone()).collect();
        }
        Ok(jobs)
    }

    /// A plain path stays even when no file has it, so that the other assets are still built.
    fn sources(&self, entry: &Entry, folders: &mut BTreeSet<PathBuf>) -> Result<Vec<PathBuf>> {
        let typed = &entry.source;
        if !pattern::has_wildcards(typed) {
            let path = self.yaml.path(typed);
            return Ok(vec![first_frame(&path).unwrap_or(path)]);
        }
        let mut files = pattern::expand(self.folder(), typed, folders)?;
        let remedy = match files.len() {
            0 => "check the pattern, which starts from the recipe's folder",
            _ => "\"except\" leaves out all that it finds, so loosen that",
        };
        pattern::remove(&mut files, self.folder(), &entry.except)?;
        if files.is_empty() {
            return Err(Error::new(format!("{} matches no file", excerpt(typed)), remedy));
        }
        // The frames of a sequence of Houdini's geometry are one source.
        let mut taken = BTreeSet::new();
        files.retain(|file| {
            let is_new = !taken.contains(file);
            if is_new && is_houdini_geometry(file) {
                taken.extend(sequence_files(file).unwrap_or_default());
            }
            is_new
        });
        Ok(files)
    }

    /// A pattern may also find the first model, which is not a member twice.
    fn members<'a>(&self, entry: &'a Entry, lead: &Path, folders: &mut BTreeSet<PathBuf>) -> Result<Vec<Job<'a>>> {
        let mut files = Vec::new();
        for typed in entry.bake.cast.iter().map(|path| path.to_string_lossy()) {
            if !pattern::has_wildcards(&typed) {
                files.push(self.yaml.path(&typed));
                continue;
            }
            let mut found = pattern::expand(self.folder(), &typed, folders)?;
            pattern::remove(&mut found, self.folder(), &entry.except)?;
            found.retain(|path| identity(path) != identity(lead));
            if found.is_empty() {
                let remedy = "check the pattern, which starts from the recipe's folder, and \"except\"";
                return Err(Error::new(format!("{} in \"cast\" matches no other model", excerpt(&typed)), remedy));
            }
            files.append(&mut found);
        }
        let member = |path: PathBuf| Job { is_member: true, ..Job::new(entry, path.clone(), member_name(&path)) };
        Ok(files.into_iter().map(member).collect())
    }

    fn clash(&self, first: &Entry, its_source: &Path, second: &Job<'_>) -> Error {
        let cause = format!(
            "{} (line {}) and {} would both be written as {}",
            its_source.display(),
            self.yaml.line(&first.key),
            second.source.display(),
            second.manifest().display(),
        );
        Error::new(cause, "give one its own \"name\" or \"output\", or leave it out of a pattern with \"except\"")
    }
}

/// The same for any two paths that are one file on some system.
pub(crate) fn identity(path: &Path) -> String {
    let mut resolved = PathBuf::new();
    for step in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if step == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(step);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    folded(&resolved.to_string_lossy())
}

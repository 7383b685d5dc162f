//! Puts a bake's files in place of an earlier one's.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use vatforge_core::names::list;
use vatforge_core::{
    Error, Finding, Result, Rule, Severity, Staging, Stamp, excerpt, hash_file, head_has, in_the_way, path_from,
    read_head,
};
use vatforge_package::Manifest;
use vatforge_targets::later_defines;

use super::cast_files::{is_cast_file, packages_in, require_no_other_user};
use super::earlier::{BY_BAKE, Earlier};
use super::kinds::{IMPORT_SETTINGS, has_extension, is_engine_file, is_shared, require_no_source};

/// How a bake goes into its folder.
pub(crate) struct Placing<'a> {
    /// The files that it read, the model first.
    pub inputs: &'a [PathBuf],
    pub force: bool,
    /// The kind of its stamps.
    pub writer: &'static str,
    /// A recipe has written here before, so a change of source is its author's wish.
    pub may_change_source: bool,
    /// The hashes of an earlier layout's files, if a build recorded them.
    pub recorded: BTreeMap<String, String>,
    /// The package that is being rewritten, whose sources are not read but must not be lost.
    pub rewritten: Option<&'a Manifest>,
    /// The manifests that this run replaces or removes, which will have no more use for a cast's earlier files.
    pub replaced: &'a [PathBuf],
}

/// A bake that may go into its folder.
pub(crate) struct Cleared {
    folder: PathBuf,
    /// The earlier bake's files that this one does not write.
    leftovers: BTreeMap<String, String>,
    /// It is about edited files that are kept, and are now out of date.
    outdated: Option<Finding>,
}

impl Cleared {
    /// Removes what is left of the earlier bake, once the new files are in place.
    pub fn tidy(self) -> Option<Finding> {
        // The new manifest may name a cast's file that another member staged, so it is not ignored.
        remove_unchanged(&self.folder, &self.leftovers, &[]);
        self.outdated
    }
}

impl<'a> Placing<'a> {
    pub fn new(inputs: &'a [PathBuf], force: bool) -> Self {
        Self {
            inputs,
            force,
            writer: BY_BAKE,
            may_change_source: false,
            recorded: BTreeMap::new(),
            rewritten: None,
            replaced: &[],
        }
    }

    /// `index` is the path of the manifest, or of a layout's metadata. The staging is then ready to commit.
    pub fn clear(&self, staging: &mut Staging, index: &Path, manifest: Option<&Manifest>) -> Result<Cleared> {
        let earlier = Earlier::at(&staging.path(""), index, self.recorded.clone());
        let occupied = staging.occupied();
        let is_unlisted_layout = manifest.is_none() && earlier.is_unlisted_layout(staging);
        let (mut foreign, mut edited) = (Vec::new(), Vec::new());
        for (name, found) in &occupied {
            let (path, written) = (staging.path(name), earlier.written(name));
            let is_ours = if manifest.is_some() && path == index {
                !written.is_empty() || earlier.manifest.is_some() || head_has(&read_head(&path), r#""vatforge""#)
            } else if written.is_empty() {
                // Our material for Unity names no textures, and the first thing that its user does is to assign them.
                is_unlisted_layout && (!is_engine_file(name) || head_has(&read_head(&path), "m_TexEnvs: []"))
            } else {
                found.as_ref().is_some_and(|found| written.contains(found)) || earlier.is_damaged(name)
            };
            if is_ours || has_extension(name, &IMPORT_SETTINGS) {
                continue;
            }
            match written.into_iter().next().filter(|_| is_engine_file(name)) {
                Some(hash) => edited.push((name, hash)),
                None => foreign.push(path),
            }
        }
        if let Some(package) = self.rewritten {
            foreign.iter().try_for_each(|path| require_no_source(package, path))?;
        }
        if self.force {
            edited.clear();
        } else if !foreign.is_empty() {
            return Err(in_the_way(&foreign));
        } else if !occupied.is_empty() && !self.may_change_source {
            self.require_same_source(&earlier, index, manifest)?;
        }
        for (name, found) in
            occupied.iter().filter(|(name, _)| !self.force && is_cast_file(name) && !is_engine_file(name))
        {
            found.iter().try_for_each(|found| require_no_other_user(&earlier.folder, name, found, self.replaced))?;
        }

        let (mut outdated, mut unfit) = (Vec::new(), Vec::new());
        for (name, hash) in edited {
            if hash != staging.hashes()[name] {
                outdated.push(name);
                unfit.extend(manifest.is_some_and(|manifest| cannot_play(staging, name, manifest)).then_some(name));
            }
            staging.withdraw(name);
            // The new manifest has the hash of the file that was not written, so only a stamp can tell the next bake.
            Stamp { kind: self.writer.into(), hash, source: None }.write(&staging.path(name));
        }
        staging.stamp(self.writer, self.inputs.first().and_then(|model| path_from(&earlier.folder, model)));
        let mut leftovers = earlier.manifest.map(|manifest| manifest.hashes).unwrap_or_default();
        let is_needed = |name: &str| staging.hashes().contains_key(name) || staging.is_input(&staging.path(name));
        leftovers.retain(|name, _| !is_needed(name) && !name.contains('/'));

        Ok(Cleared { folder: earlier.folder, leftovers, outdated: outdated_finding(&outdated, &unfit) })
    }

    /// A source that has been edited, moved or renamed is still the same one.
    fn require_same_source(&self, earlier: &Earlier, index: &Path, manifest: Option<&Manifest>) -> Result<()> {
        let models = earlier.manifest.as_ref().zip(manifest).and_then(|(old, new)| {
            let shares_a_clip = old.clips.iter().any(|clip| new.clips.iter().any(|other| other.name == clip.name));
            let is_alike = shares_a_clip || old.position_layout().points == new.position_layout().points;
            Some((old.model_source()?, new.model_source()?, is_alike))
        });
        let stamped = Stamp::read(index).and_then(|stamp| stamp.source).filter(|_| !self.inputs.is_empty());
        let is_read =
            |path: &PathBuf| self.inputs.iter().any(|input| input.canonicalize().is_ok_and(|own| own == *path));
        let other = match (stamped, models) {
            (_, Some((old, new, _))) if old.hash == new.hash && old.side_files == new.side_files => None,
            (Some(path), _) => {
                let path = earlier.folder.join(path).canonicalize().ok();
                path.filter(|path| !is_read(path)).map(|path| path.display().to_string())
            }
            // Without a stamp, only the names and the contents are left to go by.
            (None, Some((old, new, is_alike))) if old.name != new.name || !is_alike => Some(excerpt(&old.name)),
            (None, _) => None,
        };
        let Some(other) = other else { return Ok(()) };
        let remedy = "choose another --name or folder, or replace it with --force (in a build, `build --overwrite`)";
        Err(Error::write(format!("this was baked from another source, {other}"), remedy).in_file(index))
    }
}

/// Removes those of a bake's files that nobody has changed, each with its import settings. Shared scripts stay, and
/// so do a cast's files while a package names them whose manifest is not among those `removed`.
///
/// Gives the names of the others that are still there, since a leftover is no reason to fail.
pub(crate) fn remove_unchanged<'a>(
    folder: &Path,
    hashes: &'a BTreeMap<String, String>,
    removed: &[PathBuf],
) -> Vec<&'a String> {
    let others = if hashes.keys().any(|name| is_cast_file(name)) { packages_in(folder, removed) } else { Vec::new() };
    let is_in_use = |name: &str| is_cast_file(name) && others.iter().any(|(_, hashes)| hashes.contains_key(name));
    let is_within = |name: &str| name.split('/').all(|step| vatforge_core::check_file_name(step).is_ok());
    let own = || hashes.iter().filter(|(name, _)| is_within(name) && !is_shared(name) && !is_in_use(name));
    for (name, hash) in own() {
        let path = folder.join(name);
        if hash_file(&path).is_ok_and(|found| found == *hash) {
            fs::remove_file(&path).ok();
        }
        for extension in IMPORT_SETTINGS.iter().filter(|_| !path.exists()) {
            fs::remove_file(path.with_added_extension(extension)).ok();
        }
    }
    own().map(|(name, _)| name).filter(|name| folder.join(name).exists()).collect()
}

/// Whether a kept file of the player's lacks code that ours has for this package. A package's own shader does not count,
/// since the player corrects its defines.
fn cannot_play(staging: &Staging, name: &str, manifest: &Manifest) -> bool {
    let texts = staging.text(name).zip(fs::read_to_string(staging.path(name)).ok()).filter(|_| name.contains('/'));
    texts.is_some_and(|(ours, kept)| {
        later_defines(manifest).any(|define| ours.contains(define) && !kept.contains(define))
    })
}

fn outdated_finding(outdated: &[&String], unfit: &[&String]) -> Option<Finding> {
    let (names, what, severity) = match unfit {
        [] => (outdated, "are out of date", Severity::Warning),
        _ => (unfit, "are too old to play this package", Severity::Error),
    };
    let message = format!("these edited files were kept, but {what}: {}", list(names));
    let fix = "move them away, bake again and carry your edits over, or replace them with --force";
    (!names.is_empty()).then(|| Finding::new(Rule::EditedFile, names.len(), message, fix).with_severity(severity))
}

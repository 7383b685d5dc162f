//! Decides whether an asset is up to date when no record says so, as in a fresh clone that has only the packages.

use vatforge_core::names::list;
use vatforge_core::{Error, Finding, Result, Rule, Staging};
use vatforge_package::manifest::to_readable_json;
use vatforge_package::{Manifest, Package};

use super::job::{Outcome, Share};
use super::record::damaged_file;
use crate::bake::stage;
use crate::recipe::Job;
use crate::report::{Asset, BuildState};
use crate::source::Source;

/// Stages a bake in the system's temporary folder and compares, so that only a change that reaches the files counts.
pub(super) fn verify(job: &Job<'_>, share: &Share) -> Result<Outcome> {
    let (source, options) = share.load(job)?;
    let outdated = |reason: String| {
        let message = format!("the package is out of date: {reason}");
        let findings = vec![Finding::new(Rule::Stale, 1, message, "run `vatforge build`")];
        Ok(Outcome::new(Asset { findings, ..Asset::default() }, job, BuildState::Outdated, source.inputs.clone()))
    };
    if !job.manifest().exists() {
        return outdated("it has not been built".into());
    }
    let package = match options.layout.is_none().then(|| Package::open(&job.manifest())).transpose() {
        Ok(package) => package,
        Err(error) => return outdated(error.cause.into()),
    };
    if let Some(reason) = package.as_ref().and_then(|package| evident_change(job, &package.manifest, &source)) {
        return outdated(reason);
    }
    let scratch = tempfile::tempdir().map_err(|error| {
        Error::write(format!("cannot make a temporary folder ({error})"), "set TMPDIR to a writable one")
    })?;
    let mut staging = Staging::new(scratch.path(), &[]);
    let staged = stage(&source, &mut staging, &options)?;
    let reason = match package.zip(staged.manifest) {
        // A setting such as 1.0 is read back as 1, so the new manifest is compared as its file would be.
        Some((old, new)) => difference(&old.manifest, &Manifest::parse(&to_readable_json(&new))?),
        None => {
            damaged_file(&job.entry.output, staging.hashes()).map(|name| format!("{name} is missing or would change"))
        }
    };
    if let Some(reason) = reason {
        return outdated(reason);
    }
    let baked = Asset { path: job.manifest().display().to_string(), ..staged.asset };
    Ok(Outcome::new(share.check(job, &source, baked, &options)?, job, BuildState::Unchanged, source.inputs.clone()))
}

/// A reason that shows without baking.
fn evident_change(job: &Job<'_>, manifest: &Manifest, source: &Source) -> Option<String> {
    if let Some(name) = damaged_file(&job.entry.output, &manifest.hashes) {
        return Some(format!("{name} is missing or was changed"));
    }
    let changed = source.for_manifest().into_iter().find(|file| !manifest.sources.contains(file))?;
    Some(format!("the source {} has changed", changed.name))
}

fn difference(old: &Manifest, new: &Manifest) -> Option<String> {
    let keys = new.settings.keys().chain(old.settings.keys().filter(|key| !new.settings.contains_key(*key)));
    let changed: Vec<&String> = keys.filter(|key| old.settings.get(*key) != new.settings.get(*key)).collect();
    if !changed.is_empty() {
        return Some(format!("it was baked with other settings for {}", list(&changed)));
    }
    (old != new).then(|| "it was edited, or baked by a version of vatforge that wrote other files".into())
}

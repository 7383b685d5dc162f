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
pub(super) fn verify(job: &Job<'_>, share: &Share) -> Result<Vec<Outcome>> {
    let (models, options) = share.load(job)?;
    let packages = || job.packages().zip(&models.sources);
    let outdated = |package: &Job<'_>, reason: &str| {
        let message = format!("the package is out of date: {reason}");
        let findings = vec![Finding::new(Rule::Stale, 1, message, "run `vatforge build`")];
        Outcome::new(Asset { findings, ..Asset::default() }, package, BuildState::Outdated, models.inputs())
    };
    let built: Vec<_> = packages().map(|(package, source)| open(package, source)).collect();
    if built.iter().any(|one| one.is_err()) {
        let reasons =
            built.iter().map(|one| one.as_ref().err().map_or("another package of its cast is", String::as_str));
        return Ok(job.packages().zip(reasons).map(|(package, reason)| outdated(package, reason)).collect());
    }
    let scratch = tempfile::tempdir().map_err(|error| {
        Error::write(format!("cannot make a temporary folder ({error})"), "set TMPDIR to a writable one")
    })?;
    let staged = stage(&models, &options, &|| Staging::new(scratch.path(), &[]))?;
    let mut outcomes = Vec::new();
    for (((package, source), old), new) in packages().zip(built.into_iter().flatten()).zip(staged) {
        let reason = match old.zip(new.manifest) {
            // A setting such as 1.0 is read back as 1, so the new manifest is compared as its file would be.
            Some((old, new)) => difference(&old, &Manifest::parse(&to_readable_json(&new))?),
            None => damaged_file(&job.entry.output, new.staging.hashes())
                .map(|name| format!("{name} is missing or would change")),
        };
        outcomes.push(match reason {
            Some(reason) => outdated(package, &reason),
            None => {
                let baked = Asset { path: package.manifest().display().to_string(), ..new.asset };
                let asset = share.check(package, source, baked, &options)?;
                Outcome::new(asset, package, BuildState::Unchanged, models.inputs())
            }
        });
    }
    Ok(outcomes)
}

/// Gives the manifest that was built, unless it is a layout, or else the reason why it is evidently out of date.
fn open(job: &Job<'_>, source: &Source) -> std::result::Result<Option<Manifest>, String> {
    if !job.manifest().exists() {
        return Err("it has not been built".into());
    }
    if job.entry.bake.layout.is_some() {
        return Ok(None);
    }
    let manifest = Package::open(&job.manifest()).map_err(|error| String::from(error.cause))?.manifest;
    evident_change(job, &manifest, source).map_or(Ok(Some(manifest)), Err)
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

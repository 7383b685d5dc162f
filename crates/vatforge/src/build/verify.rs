//! Decides whether a package is up to date when no record says so, as in a fresh clone that has only the packages.

use vatforge_core::Rule;
use vatforge_package::{Manifest, Package};

use super::record::damaged_file;
use super::{BuildState, Outcome, Share, bake_and_check, settled};
use crate::recipe::Job;
use crate::source::Source;
use crate::{Asset, Error, Finding, Result};
use vatforge_core::names::list;

/// Bakes into the system's temporary folder and compares, so that only a change that reaches the files counts.
pub(super) fn verify(job: &Job<'_>, share: &Share) -> Result<Outcome> {
    let source = Source::load(&job.source, &share.for_bake(job))?;
    let outdated = |reason: String| {
        let message = format!("the package is out of date: {reason}");
        let findings = vec![Finding::new(Rule::Stale, 1, message, "run `vatforge build`")];
        let asset = settled(Asset { findings, ..Asset::default() }, job, BuildState::Outdated);
        Ok(Outcome { asset, inputs: source.inputs.clone() })
    };
    let package = match Package::open(&job.manifest()) {
        Ok(package) => package,
        Err(_) if !job.manifest().exists() => return outdated("it has not been built".into()),
        Err(error) => return outdated(error.cause.into()),
    };
    if let Some(name) = damaged_file(&package) {
        return outdated(format!("{name} is missing or was changed"));
    }
    if let Some(changed) = source.for_manifest().iter().find(|file| !package.manifest.sources.contains(file)) {
        return outdated(format!("the source {} has changed", changed.name));
    }
    let scratch = tempfile::tempdir().map_err(|error| {
        Error::write(format!("cannot make a temporary folder ({error})"), "set TMPDIR to a writable one")
    })?;
    let asset = bake_and_check(job, &source, scratch.path(), share)?;
    match difference(&package.manifest, &Package::open(asset.path.as_ref())?.manifest) {
        Some(reason) => outdated(reason),
        None => Ok(Outcome { asset: settled(asset, job, BuildState::Unchanged), inputs: source.inputs }),
    }
}

fn difference(old: &Manifest, new: &Manifest) -> Option<String> {
    let keys = new.settings.keys().chain(old.settings.keys().filter(|key| !new.settings.contains_key(*key)));
    let changed: Vec<&String> = keys.filter(|key| old.settings.get(*key) != new.settings.get(*key)).collect();
    if !changed.is_empty() {
        return Some(format!("it was baked with other settings for {}", list(&changed)));
    }
    (old != new).then(|| "it was edited, or baked by a version of vatforge that wrote other files".into())
}

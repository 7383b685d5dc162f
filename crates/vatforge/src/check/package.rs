//! Checks one of our packages.

use std::collections::BTreeSet;

use vatforge_check::{ClipErrors, Standards, examine_package};
use vatforge_core::{Finding, Result, Rule, excerpt, relative_path};
use vatforge_package::Package;
use vatforge_targets::Target;

use super::options::CheckOptions;
use super::sources::Sources;
use crate::options::BakeOptions;
use crate::report::Asset;
use crate::source::Source;

pub(crate) struct Checked {
    pub asset: Asset,
    /// Each clip's errors, if they were asked for and there was a source.
    pub clip_errors: Option<Vec<ClipErrors>>,
}

/// Finds the package's source among those given, examines it, and judges the findings.
pub(crate) fn check_package(
    package: &Package,
    sources: &Sources,
    options: &CheckOptions,
    keeps_clip_errors: bool,
) -> Result<Checked> {
    let mut baked_with = BakeOptions::from_record(&package.manifest);
    let source = sources.load(&package.manifest, &mut baked_with).map_err(|error| error.in_file(&package.path))?;
    let mut checked = examine(package, source.as_ref(), options, keeps_clip_errors)?;
    let findings = &mut checked.asset.findings;
    if source.is_none() && !sources.is_empty() {
        let name = package.manifest.model_source().map_or("its source".into(), |source| excerpt(&source.name));
        let message = format!("none of the sources is {name}, so the package was not compared with it");
        findings.push(Finding::new(Rule::NoSource, 1, message, "add that file, or its folder, with --source"));
    }
    options.judge(&mut checked.asset);
    Ok(checked)
}

pub(super) fn examine(
    package: &Package,
    source: Option<&Source>,
    options: &CheckOptions,
    keeps_clip_errors: bool,
) -> Result<Checked> {
    let baked_with = BakeOptions::from_record(&package.manifest);
    let standards = Standards {
        limits: &options.limits,
        settings: &baked_with.resolve(),
        profile: options.target.or(baked_with.target).map(Target::profile),
        chosen_side: baked_with.max_size.filter(|_| options.target.is_none()),
        is_foreign: false,
        keeps_clip_errors,
        workers: options.workers(),
    };
    let examined = examine_package(package, source.map(Source::original).as_ref(), &standards)?;
    let mut asset = Asset::of_package(&package.path, &package.manifest, examined.mesh.as_ref());
    asset.metrics.gpu_bytes = Some(examined.gpu_bytes);
    asset.metrics.file_bytes = Some(file_bytes(package));
    asset.set_accuracy(examined.accuracy);
    asset.add_findings(examined.findings);
    if let Some(source) = source {
        asset.describe_retargeting(&source.scene, &package.manifest.clips);
    }
    Ok(Checked { asset, clip_errors: examined.clip_errors })
}

/// Counts the engine files too, as a bake does.
pub(crate) fn file_bytes(package: &Package) -> u64 {
    let manifest = &package.manifest;
    let others = manifest.hashes.keys().filter(|name| relative_path(name).is_ok() && !name.contains("../"));
    let names: BTreeSet<&String> = manifest.files().chain(others).collect();
    let paths = names.into_iter().map(|name| package.file(name)).chain([package.path.clone()]);
    paths.filter_map(|path| Some(path.metadata().ok()?.len())).sum()
}

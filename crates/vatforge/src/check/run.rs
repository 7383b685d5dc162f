//! The ways to start a check.

use std::path::{Path, PathBuf};

use vatforge_core::{ErrorKind, Finding, Result, Rule};
use vatforge_package::Package;

use super::options::CheckOptions;
use super::sources::Sources;
use super::{export, package};
use crate::bake::bake_models;
use crate::cast::Models;
use crate::input::Input;
use crate::options::BakeOptions;
use crate::report::{Asset, Report};
use crate::source::{Source, not_an_export};

/// The rules of a bake that a check measures again, from the files.
const REMEASURED: [Rule; 5] =
    [Rule::ColorError, Rule::NormalError, Rule::PositionError, Rule::UvHalfPrecision, Rule::Weights];

/// Checks the package whose `NAME.vat.json` is `package`, or another tool's export given by its folder or any file.
///
/// `sources` are the files that it was baked from, or folders that hold them. With them, every vertex is compared on
/// every frame and between frames; with none, only the rules that need no source run. A damaged mesh or texture is a
/// finding. Only a manifest or source that cannot be read is an error.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let model = std::path::PathBuf::from(vatforge_testdata::scout::PATH);
/// # let package = vatforge::bake(&model, folder.path(), &Default::default())?.path;
/// let mut options = vatforge::CheckOptions::default();
/// options.limits.position_error = Some("1mm".parse()?);
/// let asset = vatforge::check(&package, &[model], &options)?;
/// assert!(asset.findings.iter().all(|finding| finding.severity < vatforge::Severity::Error));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(package: impl AsRef<Path>, sources: &[PathBuf], options: &CheckOptions) -> Result<Asset> {
    let path = package.as_ref();
    options.validate()?;
    let mut asset = match Source::find_export(path, &options.export)? {
        Some(found) => export::check_export(&found, sources, options, false)?.asset,
        None => package::check_package(&Package::open(path)?, &Sources::new(sources, true)?, options, false)?.asset,
    };
    options.judge_waivers(std::slice::from_mut(&mut asset));
    Ok(asset)
}

/// Checks several packages, each against those of `sources` that have the names or hashes in its manifest.
///
/// One that cannot be checked has the finding `cannot-check`, and does not stop the others.
pub fn check_all(packages: &[PathBuf], sources: &[PathBuf], options: &CheckOptions) -> Result<Report> {
    options.validate()?;
    let sources = Sources::new(sources, packages.len() == 1)?;
    let one = |path: &PathBuf| {
        // An export names no source, so among several assets it cannot be told which is its own.
        let checked = Source::find_export(path, &options.export).and_then(|found| match found {
            Some(found) => Ok(export::check_export(&found, &[], options, false)?.asset),
            None => Ok(package::check_package(&Package::open(path)?, &sources, options, false)?.asset),
        });
        match checked {
            Ok(asset) => Ok(asset),
            Err(error) if error.kind() == ErrorKind::Cancelled => Err(error),
            Err(error) => {
                let findings = vec![Finding::of_error(Rule::CannotCheck, error)];
                Ok(Asset { findings, ..Asset::new(path) })
            }
        }
    };
    let mut assets = packages.iter().map(one).collect::<Result<Vec<_>>>()?;
    options.judge_waivers(&mut assets);
    Ok(Report { assets })
}

/// Does what [`bake`](crate::bake) and then [`check`] do, but reads the source once and gives one result.
///
/// The bake holds itself to the check's limits. The check takes the bake's threads and monitor unless it has its own. A cancel or failure during the check leaves the
/// finished package in place.
pub fn bake_and_check(
    source: impl Into<Input>,
    output: impl AsRef<Path>,
    bake: &BakeOptions,
    check: &CheckOptions,
) -> Result<Asset> {
    bake.validate()?;
    check.validate()?;
    let bake = &bake.held_to(&check.limits);
    let models = Models::gather(Source::of(source.into(), bake)?, bake)?;
    let baked = Report::from(bake_models(&models, output.as_ref(), bake)?).assets;
    let checked = models.sources.iter().zip(baked).map(|(source, baked)| check_baked(source, baked, bake, check));
    let mut asset = Asset::of_cast(checked.collect::<Result<_>>()?);
    check.judge_waivers(std::slice::from_mut(&mut asset));
    Ok(asset)
}

/// Checks what a bake has just written, and keeps what only the bake could know.
pub(crate) fn check_baked(source: &Source, baked: Asset, bake: &BakeOptions, options: &CheckOptions) -> Result<Asset> {
    let threads = if options.threads == 0 { bake.threads } else { options.threads };
    let options = &CheckOptions { threads, monitor: options.monitor.or(&bake.monitor), ..options.clone() };
    let path = Path::new(&baked.path);
    let mut asset = if bake.layout.is_some() {
        let written = Source::find_export(path, &options.export)?.ok_or_else(|| not_an_export(path))?;
        export::examine(&written, Some(source), &bake.resolve(), options, false)?.asset
    } else {
        package::examine(&Package::open(path)?, Some(source), options, false)?.asset
    };
    asset.metrics.splits = baked.metrics.splits;
    asset.parts = baked.parts;
    asset.trade_offs = baked.trade_offs;
    asset.metrics.dimensions = baked.metrics.dimensions;
    // For the other rules that both have, the bake's finding is kept, since only it knows what its search has tried.
    let kept: Vec<Finding> = baked.findings.into_iter().filter(|one| !REMEASURED.contains(&one.rule)).collect();
    let is_about_files = |one: &Finding| matches!(one.rule, Rule::Bounds | Rule::IndexUv | Rule::Texture);
    asset.findings.retain(|one| is_about_files(one) || kept.iter().all(|other| other.rule != one.rule));
    asset.findings.extend(kept);
    options.judge(&mut asset);
    Ok(asset)
}

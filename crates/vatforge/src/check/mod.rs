//! Proves a package: decodes its files as a GPU would, and holds them against the rules and the source.

mod bone_player;
mod comparer;
mod errors;
mod examine;
mod export;
mod images;
mod matching;
mod mesh;
mod options;
mod pass;
mod player;
mod probes;
mod rates;
mod reference;
mod sources;
mod stale;
mod tally;
mod texels;
mod verdicts;
mod words;

use std::path::{Path, PathBuf};

use vatforge_core::{Rule, excerpt};
use vatforge_interop::Export;
use vatforge_package::Package;

pub(crate) use self::errors::ClipErrors;
use self::examine::Examination;
pub use self::options::{Baseline, CheckOptions, Limits, Waiver};
use self::sources::Sources;
use crate::bake::bake_source;
use crate::open::Opened;
use crate::source::Source;
use crate::{Asset, BakeOptions, ErrorKind, Finding, Input, Report, Result};

const BETWEEN: &str = "between-frames";
/// The rules of a bake that a check measures again, from the files.
const REMEASURED: [&str; 5] = [BETWEEN, "budget", "position-error", "uv-half-precision", "weights"];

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
    if is_export(path)? {
        return Ok(export::check(path, sources, options, false)?.0);
    }
    Ok(check_package(&Package::open(path)?, sources, options, false)?.0)
}

/// What [`check`] gives, with the package or conversion that plays it and, given a source, every clip's errors.
pub(crate) fn check_to_play(
    path: &Path,
    sources: &[PathBuf],
    options: &CheckOptions,
) -> Result<(Asset, Opened, Option<Vec<ClipErrors>>)> {
    let open = || {
        Opened::new(path, &options.export, |convert| {
            (convert.threads, convert.monitor) = (options.threads, options.monitor.clone())
        })
    };
    if is_export(path)? {
        return Ok(match export::check(path, sources, options, true)? {
            (asset, Some((opened, errors))) => (asset, opened, errors),
            (asset, None) => (asset, open()?, None),
        });
    }
    let opened = open()?;
    let (asset, errors) = check_package(&opened.package, sources, options, true)?;
    Ok((asset, opened, errors))
}

/// A folder can only be meant as one.
fn is_export(path: &Path) -> Result<bool> {
    match Export::find(path)? {
        None if path.is_dir() => Err(crate::export::not_an_export(path)),
        found => Ok(found.is_some()),
    }
}

/// Checks several packages, each against those of `sources` that have the names or hashes in its manifest.
///
/// One that cannot be checked has the finding `cannot-check`, and does not stop the others.
pub fn check_all(packages: &[PathBuf], sources: &[PathBuf], options: &CheckOptions) -> Result<Report> {
    options.validate()?;
    let sources = Sources::new(sources, packages.len() == 1)?;
    let one = |path: &PathBuf| {
        // An export names no source, so among several assets it cannot be told which is its own.
        let checked = is_export(path).and_then(|is_export| match is_export {
            true => export::check(path, &[], options, false).map(|(asset, _)| asset),
            false => Ok(check_among(&Package::open(path)?, &sources, options, false)?.0),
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
    Ok(Report { assets: packages.iter().map(one).collect::<Result<_>>()? })
}

/// Does what [`bake`](crate::bake) and then [`check`] do, but reads the source once and gives one result.
///
/// The check takes the bake's threads and monitor unless it has its own. A cancel or failure during the check leaves the
/// finished package in place.
pub fn bake_and_check(
    source: impl Into<Input>,
    output: impl AsRef<Path>,
    bake: &BakeOptions,
    check: &CheckOptions,
) -> Result<Asset> {
    bake.validate()?;
    check.validate()?;
    let source = Source::of(source.into(), bake)?;
    let baked = bake_source(&source, output.as_ref(), bake).map_err(|error| error.in_file(&source.path))?;
    check_baked(&source, baked, bake, check)
}

/// With `by_clip` and a source, also gives every clip's errors.
fn check_package(
    package: &Package,
    sources: &[PathBuf],
    options: &CheckOptions,
    by_clip: bool,
) -> Result<(Asset, Option<Vec<ClipErrors>>)> {
    options.validate()?;
    check_among(package, &Sources::new(sources, true)?, options, by_clip)
}

fn check_among(
    package: &Package,
    sources: &Sources,
    options: &CheckOptions,
    by_clip: bool,
) -> Result<(Asset, Option<Vec<ClipErrors>>)> {
    let mut settings = BakeOptions::from_settings(&package.manifest);
    let source = sources.load(&package.manifest, &mut settings).map_err(|error| error.in_file(&package.path))?;
    let (mut asset, errors) =
        Examination { package, source: source.as_ref(), settings: &settings, options, by_clip }.run()?;
    if source.is_none() && !sources.is_empty() {
        let name = package.manifest.sources.first().map_or("its source".into(), |source| excerpt(&source.name));
        let message = format!("none of the sources is {name}, so the package was not compared with it");
        asset.findings.push(Finding::new(Rule::NoSource, 1, message, "add that file, or its folder, with --source"));
    }
    if sources.is_empty() && options.limits.need_source() {
        let message = "a limit on the error was given, but errors are measured only against the source";
        asset.findings.push(Finding::new(Rule::NoSource, 1, message, "add the source with --source"));
    }
    options.judge(&mut asset);
    Ok((asset, errors))
}

/// Checks what `bake_source` has just written, and keeps what only the bake could know.
pub(crate) fn check_baked(source: &Source, baked: Asset, bake: &BakeOptions, options: &CheckOptions) -> Result<Asset> {
    let threads = if options.threads == 0 { bake.threads } else { options.threads };
    let options = &CheckOptions { threads, monitor: options.monitor.or(&bake.monitor), ..options.clone() };
    let path = Path::new(&baked.path);
    let mut asset = if bake.layout.is_some() {
        export::examine(path, Some((source, bake)), options, false)?.0
    } else {
        let package = Package::open(path)?;
        let settings = BakeOptions::from_settings(&package.manifest);
        Examination { package: &package, source: Some(source), settings: &settings, options, by_clip: false }.run()?.0
    };
    asset.metrics.splits = baked.metrics.splits;
    asset.parts = baked.parts;
    asset.trade_offs = baked.trade_offs;
    // Only the bake knows that a package which fits its budget had to give up its error limit for that.
    if let Some(clash) = baked.findings.iter().find(|finding| finding.rule == Rule::Budget) {
        asset.findings.retain(|finding| finding.rule != clash.rule);
        asset.findings.push(clash.clone());
    }
    // A search for frames aims at a tighter limit than the rule's own, and its miss is still news.
    let keeps_miss = options.limits.between_frames.is_none() && asset.findings.iter().all(|one| one.rule != BETWEEN);
    let is_news = |one: &Finding| !REMEASURED.contains(&one.rule.id()) || keeps_miss && one.rule == BETWEEN;
    asset.findings.extend(baked.findings.into_iter().filter(is_news));
    options.judge(&mut asset);
    Ok(asset)
}

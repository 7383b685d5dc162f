//! Writes a page that plays a package and shows what a check found in it.

use std::path::{Path, PathBuf};

use serde_json::json;
use vatforge_bake::{Bake, Provenance};
use vatforge_check::ClipErrors;
use vatforge_core::{Error, OutputKind, Result, Staging, file_name, head_has, read_file};
use vatforge_package::manifest::SUFFIX;
use vatforge_package::{MAX_SIDE, Manifest, Package};
use vatforge_targets::{ClipPlots, ErrorPlot, Preview};

use crate::check::{CheckOptions, Sources, check_export, check_package};
use crate::options::BakeOptions;
use crate::report::Asset;
use crate::source::Source;

/// In base64 this is still below the longest string that Chromium can hold.
const MAX_BYTES: u64 = 350 << 20;
const PAGE: OutputKind =
    OutputKind { name: "preview", recognises: |_, head| head_has(head, "<title>vatforge preview</title>") };

/// Checks a package or an export, and writes one HTML page that plays it offline. Returns the check's result.
///
/// `sources` and `options` are those of [`check`](crate::check()). With a source, the page has an error heat map and a
/// plot of error over time. A damaged mesh or texture is a finding, and the page is still written.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let package = vatforge::bake(vatforge_testdata::scout::PATH, folder.path(), &Default::default())?.path;
/// let page = folder.path().join("scout.html");
/// vatforge::preview(&package, &page, &[], &Default::default())?;
/// assert!(page.is_file());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn preview(
    package: impl AsRef<Path>,
    output: impl AsRef<Path>,
    sources: &[PathBuf],
    options: &CheckOptions,
) -> Result<Asset> {
    let (path, output) = (package.as_ref(), output.as_ref());
    // This also keeps the page from replacing a file that a source refers to.
    if !output.extension().is_some_and(|found| ["html", "htm"].iter().any(|name| found.eq_ignore_ascii_case(name))) {
        return Err(
            Error::options("a browser would not open this as a page", "end the name with .html").in_file(output)
        );
    }
    options.validate()?;
    let contents = match Source::find_export(path, &options.export)? {
        Some(export) => of_export(&export, sources, options),
        None => of_package(&Package::open(path)?, sources, options),
    };
    let Contents { asset, name, manifest, files, clip_errors, inputs } =
        contents.map_err(|error| error.in_file(path))?;
    let (names, contents): (Vec<String>, Vec<Vec<u8>>) = files.into_iter().unzip();
    let page = Preview {
        name: &name,
        manifest: &manifest,
        files: &names.iter().map(String::as_str).zip(contents).collect::<Vec<_>>(),
        report: json!({
            "findings": asset.findings,
            "metrics": asset.metrics,
            "worst": asset.worst,
            "worstBetweenFrames": asset.worst_between_frames,
            "export": asset.export,
        }),
        errors: clip_errors.map(|clips| clips.iter().map(plots).collect()),
    };
    PAGE.write(output, page.to_html().as_bytes(), &[&inputs[..], sources].concat(), options.force)?;
    Ok(asset)
}

/// What a page holds.
struct Contents {
    asset: Asset,
    name: String,
    manifest: Manifest,
    files: Vec<(String, Vec<u8>)>,
    clip_errors: Option<Vec<ClipErrors>>,
    /// The user's files, none of which the page may replace.
    inputs: Vec<PathBuf>,
}

fn of_package(package: &Package, sources: &[PathBuf], options: &CheckOptions) -> Result<Contents> {
    let manifest = &package.manifest;
    require_room(manifest.files().filter_map(|name| Some(package.file(name).metadata().ok()?.len())).sum())?;
    let checked = check_package(package, &Sources::new(sources, true)?, options, true)?;
    // Meshes are written anew, so that the page reads one kind of GLB. The check reports each file that is left out.
    let read = |name: &String| {
        if manifest.mesh_files().any(|mesh| mesh == name) {
            package.read_mesh(name).ok()?.to_glb().ok()
        } else {
            read_file(&package.file(name), MAX_BYTES).ok()
        }
    };
    let file = file_name(&package.path);
    Ok(Contents {
        asset: checked.asset,
        name: file.strip_suffix(SUFFIX).unwrap_or(&file).into(),
        manifest: manifest.clone(),
        files: manifest.files().filter_map(|name| Some((name.clone(), read(name)?))).collect(),
        clip_errors: checked.clip_errors,
        inputs: package.paths(),
    })
}

/// A browser plays only our packages, so the page holds the export's conversion.
fn of_export(export: &Source, sources: &[PathBuf], options: &CheckOptions) -> Result<Contents> {
    let checked = check_export(export, sources, options, true)?;
    let conversion = export.suit(&BakeOptions { max_size: Some(MAX_SIDE), ..BakeOptions::default() });
    let settings =
        checked.comparison.as_ref().map_or_else(|| conversion.resolve(), |compared| compared.settings.clone());
    let name = conversion.package_name(&export.stem());
    let mut staging = Staging::in_memory();
    let written = if export.scene.simulation.is_some() {
        crate::simulation::decide(export, &name, &conversion, &settings)?.write(Provenance::default(), &mut staging)?
    } else {
        Bake::new(export.plan(&settings, None, &options.workers())?, &name)?
            .write(Provenance::default(), &mut staging)?
    };
    let mut manifest = written.manifest;
    require_room(staging.bytes())?;
    let mut clip_errors = None;
    if let Some(compared) = checked.comparison {
        manifest.clips = compared.clips;
        clip_errors = compared.clip_errors;
    }
    let files = staging.take_files().into_iter().collect();
    Ok(Contents { asset: checked.asset, name, manifest, files, clip_errors, inputs: export.inputs.clone() })
}

fn require_room(bytes: u64) -> Result<()> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    let cause = format!("its files take {} MiB, and a page holds {} MiB", bytes.div_ceil(1 << 20), MAX_BYTES >> 20);
    Err(Error::new(cause, "bake a package with fewer clips, or with --mode bone"))
}

fn plots(ClipErrors { on_frames, between_frames }: &ClipErrors) -> ClipPlots {
    ClipPlots {
        on_frames: ErrorPlot::new(&on_frames.worst, &on_frames.points),
        between_frames: ErrorPlot::new(&between_frames.worst, &between_frames.points),
    }
}

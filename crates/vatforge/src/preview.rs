//! Writes a page that plays a package and shows what a check found in it.

use std::path::{Path, PathBuf};

use serde_json::json;
use vatforge_core::{Staging, file_name, read_file};
use vatforge_package::Package;
use vatforge_targets::{ClipPlots, ErrorPlot, Preview};

use crate::check::{ClipErrors, check_to_play};
use crate::{Asset, CheckOptions, Error, Result};

/// In base64 this is still below the longest string that Chromium can hold.
const MAX_BYTES: u64 = 350 << 20;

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
    let (asset, opened, errors) = check_to_play(path, sources, options)?;
    let package = &opened.package;
    require_room(package).map_err(|error| error.in_file(path))?;
    let manifest_name = file_name(&package.path);
    let page = Preview {
        name: manifest_name.strip_suffix(".vat.json").unwrap_or(&manifest_name),
        manifest: &package.manifest,
        files: &readable_files(package),
        report: json!({ "findings": asset.findings, "metrics": asset.metrics, "export": asset.export }),
        errors: errors.map(|clips| clips.iter().map(plots).collect()),
    };
    Staging::write_one(output, page.to_html().as_bytes(), &[&opened.inputs[..], sources].concat())?;
    Ok(asset)
}

fn require_room(package: &Package) -> Result<()> {
    let bytes: u64 = package.manifest.files().filter_map(|name| Some(package.file(name).metadata().ok()?.len())).sum();
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    let cause = format!("its files take {} MiB, and a page holds {} MiB", bytes.div_ceil(1 << 20), MAX_BYTES >> 20);
    Err(Error::new(cause, "bake a package with fewer clips, or with --mode bone"))
}

/// The check has a finding for each file that is left out. Meshes are written anew, so the page reads one kind of GLB.
fn readable_files(package: &Package) -> Vec<(&str, Vec<u8>)> {
    let manifest = &package.manifest;
    let read = |name: &String| {
        if manifest.mesh_files().any(|mesh| mesh == name) {
            package.read_mesh(name).ok()?.to_glb().ok()
        } else {
            read_file(&package.file(name), MAX_BYTES).ok()
        }
    };
    manifest.files().filter_map(|name| Some((name.as_str(), read(name)?))).collect()
}

fn plots(ClipErrors { on_frames, between_frames }: &ClipErrors) -> ClipPlots {
    ClipPlots {
        on_frames: ErrorPlot::new(&on_frames.worst, &on_frames.points),
        between_frames: ErrorPlot::new(&between_frames.worst, &between_frames.points),
    }
}

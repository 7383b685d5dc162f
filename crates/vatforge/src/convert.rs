//! Converts other tools' exports, and writes finished packages in their layouts.

use std::path::Path;

use vatforge_core::{Error, Result, Staging, file_name};
use vatforge_interop::Export;
use vatforge_package::Package;
use vatforge_package::manifest::SUFFIX;
use vatforge_package::play::UniqueVertices;

use crate::bake::{Staged, bake_models, commit};
use crate::cast::Models;
use crate::check::{CheckOptions, bake_and_check, check_export};
use crate::options::BakeOptions;
use crate::options::record::ERROR_LIMIT;
use crate::replace::Placing;
use crate::report::Asset;
use crate::source::{Source, is_manifest, not_an_export};
use crate::{layout, simulated_layout};

/// Turns another tool's export into a package in the folder `output`, or with [`BakeOptions::layout`], an export or a
/// package into that tool's files.
///
/// `input` is an export's folder or any of its files, or a package's `NAME.vat.json`. SideFX Labs VAT 3 in all its modes,
/// VAT 1 and 2 Soft, and OpenVAT are read. Every frame is kept; [`BakeOptions::fps`] is their rate if no file states one.
pub fn convert(input: impl AsRef<Path>, output: impl AsRef<Path>, options: &BakeOptions) -> Result<Asset> {
    let input = input.as_ref();
    options.validate()?;
    let converted = match Export::find(input)? {
        Some(_) => bake_models(&Models::gather(Source::load(input, options)?, options)?, output.as_ref(), options),
        None if is_manifest(input) => rewrite(&Package::open(input)?, output.as_ref(), options),
        None => Err(not_an_export(input)),
    };
    converted.map_err(|error| error.in_file(input))
}

/// Does what [`convert`] does, and then checks the written files.
///
/// They are compared with the export, as [`bake_and_check`] compares them with a model. A layout that was written from a
/// package is held to the rules that need no source, and the result gives its error against that package.
pub fn convert_and_check(
    input: impl AsRef<Path>,
    output: impl AsRef<Path>,
    options: &BakeOptions,
    check: &CheckOptions,
) -> Result<Asset> {
    let input = input.as_ref();
    if Export::find(input)?.is_some() {
        return bake_and_check(input, output, options, check);
    }
    check.validate()?;
    let mut asset = convert(input, output, options)?;
    let path = Path::new(&asset.path);
    let written = Source::find_export(path, &check.export)?.ok_or_else(|| not_an_export(path))?;
    let mut found = check_export(&written, &[], check, false)?.asset.findings;
    check.judge(&mut asset);
    found.retain(|finding| asset.findings.iter().all(|known| known.rule != finding.rule));
    asset.add_findings(found);
    check.judge_waivers(std::slice::from_mut(&mut asset));
    Ok(asset)
}

/// Writes a package that is already on disk in the layout that `options` name.
fn rewrite(package: &Package, output: &Path, options: &BakeOptions) -> Result<Asset> {
    let manifest = &package.manifest;
    options.require_only_layout_options()?;
    let file = file_name(&package.path);
    let writing = options.for_layout(&options.package_name(file.strip_suffix(SUFFIX).unwrap_or(&file)));
    let writing = writing.ok_or_else(|| {
        Error::options("this is already a vatforge package", "give --layout to write it for another tool's shaders")
    })?;
    let settings = options.resolve();
    let search = &settings.search;
    let size = manifest.clips.iter().map(|clip| clip.bounds.diagonal()).fold(0.0, f64::max);
    let own_limit = manifest.settings.get(ERROR_LIMIT).and_then(|limit| limit.as_f64());
    let mut asset = Asset::of_package(&package.path, manifest, None);
    asset.metrics.error_limit =
        Some(own_limit.filter(|_| !search.is_error_stated).unwrap_or(search.max_error.metres(size)));

    let mut staging = Staging::new(output, &package.paths());
    let asset = if manifest.mode.is_transient() {
        simulated_layout::rewrite(&package.player(UniqueVertices::default())?, asset, writing, &settings, &mut staging)?
    } else {
        let mesh = package.read_level(0)?;
        let player = package.player(UniqueVertices::at_origin(manifest, &mesh))?;
        layout::stage(player, mesh, asset, writing, search, &mut staging)?
    };
    let inputs = std::slice::from_ref(&package.path);
    let placing = Placing { rewritten: Some(manifest), ..Placing::new(inputs, options.force) };
    commit(vec![Staged { asset, manifest: None, staging }], &[placing]).map(Asset::of_cast)
}

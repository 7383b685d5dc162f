//! The bake from end to end: read, plan, encode, and write a package or another tool's layout.

use std::collections::BTreeMap;
use std::path::Path;

use vatforge_bake::{Bake, Provenance, findings};
use vatforge_core::{Result, Staging};
use vatforge_package::Manifest;
use vatforge_package::manifest;

use crate::input::Input;
use crate::layout;
use crate::options::BakeOptions;
use crate::replace::Placing;
use crate::report::Asset;
use crate::source::Source;

/// Bakes a model into a package in the folder `output`, which is made if need be.
///
/// Findings do not make it fail. When it does fail, it has written nothing, and an earlier package there is whole.
/// Without [`BakeOptions::force`] it replaces only its own earlier files, and keeps engine files that were edited.
pub fn bake(source: impl Into<Input>, output: impl AsRef<Path>, options: &BakeOptions) -> Result<Asset> {
    options.validate()?;
    let source = Source::of(source.into(), options)?;
    bake_source(&source, output.as_ref(), options).map_err(|error| error.in_file(&source.path))
}

/// A package that is not on disk.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Baked {
    /// The bake's result. Its `path` is the name, among the files, of the manifest or of a layout's metadata.
    pub asset: Asset,
    /// What [`bake`] would have written, by path within the output folder, with forward slashes.
    pub files: BTreeMap<String, Vec<u8>>,
}

/// Does what [`bake`] does, but gives the files instead of writing them.
///
/// ```
/// # let glb = std::fs::read(vatforge_testdata::scout::PATH)?;
/// let baked = vatforge::bake_to_memory(vatforge::Input::bytes("scout.glb", glb), &Default::default())?;
/// assert!(baked.files["scout_mesh.glb"].starts_with(b"glTF"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn bake_to_memory(source: impl Into<Input>, options: &BakeOptions) -> Result<Baked> {
    options.validate()?;
    let source = Source::of(source.into(), options)?;
    let mut staging = Staging::in_memory();
    let staged = stage(&source, &mut staging, options).map_err(|error| error.in_file(&source.path))?;
    Ok(Baked { asset: staged.asset, files: staging.take_files() })
}

pub(crate) fn bake_source(source: &Source, output: &Path, options: &BakeOptions) -> Result<Asset> {
    let mut staging = Staging::new(output, &source.inputs);
    stage(source, &mut staging, options)?.commit(staging, &Placing::new(&source.inputs, options.force))
}

/// A bake whose files are written, but not yet in place.
pub(crate) struct Staged {
    pub asset: Asset,
    /// Another tool's layout has none.
    pub manifest: Option<Manifest>,
}

impl Staged {
    pub fn commit(mut self, staging: Staging, placing: &Placing<'_>) -> Result<Asset> {
        let files: Vec<_> = staging.hashes().keys().map(|name| staging.path(name)).collect();
        let outdated = placing.commit(staging, self.asset.path.as_ref(), self.manifest.as_ref())?;
        let strays = self.manifest.is_none().then(|| vatforge_interop::leftovers(&files)).flatten();
        self.asset.add_findings(outdated.into_iter().chain(strays));
        Ok(self.asset)
    }
}

pub(crate) fn stage(source: &Source, staging: &mut Staging, options: &BakeOptions) -> Result<Staged> {
    let name = options.package_name(&source.stem());
    let mut staged = match options.for_layout(&name) {
        Some(writing) => Staged { asset: layout::bake(source, writing, options, staging)?, manifest: None },
        None => stage_package(source, &name, &source.suit(options), staging)?,
    };
    staged.asset.export = source.export.as_ref().map(|export| export.kind.clone());
    Ok(staged)
}

fn stage_package(source: &Source, name: &str, options: &BakeOptions, staging: &mut Staging) -> Result<Staged> {
    let settings = options.resolve();
    let mut bake = Bake::new(source.plan(&settings, options.target, &options.workers())?, name)?;
    let provenance =
        Provenance { sources: source.for_manifest(), settings: options.to_record(bake.plan().error_limit()) };
    let written = bake.write(provenance, staging)?;
    if let Some(target) = options.target {
        vatforge_targets::write_files(target, name, &written.manifest, staging)?;
    }
    let manifest = Manifest { hashes: staging.hashes().clone(), ..written.manifest };
    let manifest_name = format!("{name}{}", manifest::SUFFIX);
    staging.write(&manifest_name, &manifest::to_readable_json(&manifest))?;

    let stored = written.proof.stored;
    let mut asset = Asset::of_bake(&staging.path(&manifest_name), &bake, &manifest, written.proof);
    let baked = bake.plan().model.settings;
    asset.metrics.file_bytes = Some(staging.bytes());
    asset.metrics.max_normal_degrees = baked.normals.then_some(stored.normal_degrees.into());
    asset.metrics.max_tangent_degrees = baked.tangents.then_some(stored.tangent_degrees.into());
    asset.add_findings(
        findings::half_uvs(&manifest, &bake.mesh).into_iter().chain(options.doubts(bake.plan(), &manifest)),
    );
    Ok(Staged { asset, manifest: Some(manifest) })
}

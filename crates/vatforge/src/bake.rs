//! The bake from end to end: read, plan, encode, and write a package or another tool's layout.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use vatforge_bake::{Bake, Provenance, findings};
use vatforge_core::{Result, Staging};
use vatforge_package::Manifest;
use vatforge_package::manifest;

use crate::cast::{Models, stage_cast};
use crate::input::Input;
use crate::options::BakeOptions;
use crate::options::record::NORMAL_LIMIT;
use crate::replace::{Cleared, Placing};
use crate::report::Asset;
use crate::source::Source;
use crate::{layout, simulation};

/// Bakes a model into a package in the folder `output`, which is made if need be.
///
/// Findings do not make it fail. When it does fail, it has written nothing, and an earlier package there is whole.
/// Without [`BakeOptions::force`] it replaces only its own earlier files, and keeps engine files that were edited.
///
/// With [`BakeOptions::cast`] it writes a package for each model. The result is the first model's, and has the others in
/// [`Asset::cast`]. Turn it into a [`Report`](crate::Report) to see the worst finding of them all.
pub fn bake(source: impl Into<Input>, output: impl AsRef<Path>, options: &BakeOptions) -> Result<Asset> {
    options.validate()?;
    bake_models(&Models::gather(Source::of(source.into(), options)?, options)?, output.as_ref(), options)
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
    let models = Models::gather(Source::of(source.into(), options)?, options)?;
    let staged = stage(&models, options, &Staging::in_memory).map_err(|error| error.in_file(&models.lead().path))?;
    let (assets, files): (Vec<_>, Vec<_>) = staged.into_iter().map(|one| (one.asset, one.staging.take_files())).unzip();
    Ok(Baked { asset: Asset::of_cast(assets), files: files.into_iter().flatten().collect() })
}

pub(crate) fn bake_models(models: &Models, output: &Path, options: &BakeOptions) -> Result<Asset> {
    let inputs = models.inputs();
    let write = || {
        let staged = stage(models, options, &|| Staging::new(output, &inputs))?;
        let replaced: Vec<PathBuf> = staged.iter().map(|one| one.asset.path.as_str().into()).collect();
        let placings = models
            .sources
            .iter()
            .map(|own| Placing { replaced: &replaced, ..Placing::new(&own.inputs, options.force) });
        commit(staged, &placings.collect::<Vec<_>>())
    };
    write().map(Asset::of_cast).map_err(|error| error.in_file(&models.lead().path))
}

/// A package or a layout whose files are written, but not yet in place.
pub(crate) struct Staged {
    pub asset: Asset,
    /// Another tool's layout has none.
    pub manifest: Option<Manifest>,
    pub staging: Staging,
}

/// What a package has in common with the others of its cast.
pub(crate) struct Shared<'a> {
    pub cast: manifest::Cast,
    /// The hashes of the files that all of them name.
    pub files: &'a BTreeMap<String, String>,
}

/// Puts all of a bake's packages in place, or none. There is one placing for each.
pub(crate) fn commit(staged: Vec<Staged>, placings: &[Placing<'_>]) -> Result<Vec<Asset>> {
    let (mut stagings, mut cleared) = (Vec::new(), Vec::new());
    for (Staged { asset, manifest, mut staging }, placing) in staged.into_iter().zip(placings) {
        let layout_files: Option<Vec<_>> =
            manifest.is_none().then(|| staging.hashes().keys().map(|name| staging.path(name)).collect());
        cleared.push((placing.clear(&mut staging, asset.path.as_ref(), manifest.as_ref())?, asset, layout_files));
        stagings.push(staging);
    }
    Staging::commit_all(stagings)?;
    let finish = |(cleared, mut asset, layout_files): (Cleared, Asset, Option<Vec<PathBuf>>)| {
        let outdated = cleared.tidy();
        asset.add_findings(
            outdated.into_iter().chain(layout_files.and_then(|files| vatforge_interop::leftovers(&files))),
        );
        asset
    };
    Ok(cleared.into_iter().map(finish).collect())
}

/// Gives one for each model.
pub(crate) fn stage(models: &Models, options: &BakeOptions, new_staging: &dyn Fn() -> Staging) -> Result<Vec<Staged>> {
    if let Some(ensemble) = &models.ensemble {
        return stage_cast(models, ensemble, options, new_staging);
    }
    let source = models.lead();
    let name = options.package_name(&source.stem());
    let mut staging = new_staging();
    let mut staged = match options.for_layout(&name) {
        None if source.scene.simulation.is_some() => simulation::stage(source, &name, options, staging)?,
        Some(writing) => {
            Staged { asset: layout::bake(source, writing, options, &mut staging)?, manifest: None, staging }
        }
        None => {
            let options = source.suit(options);
            let settings = options.resolve();
            let bake = Bake::new(source.plan(&settings, options.target, &options.workers())?, &name)?;
            stage_package(bake, &name, source, &options, None, staging)?
        }
    };
    staged.asset.export = source.export.as_ref().map(|export| export.kind.clone());
    Ok(vec![staged])
}

pub(crate) fn stage_package(
    mut bake: Bake<'_>,
    name: &str,
    source: &Source,
    options: &BakeOptions,
    shared: Option<Shared<'_>>,
    mut staging: Staging,
) -> Result<Staged> {
    if let Some(target) = options.target {
        let pose = |mesh, clip, time| bake.pose(mesh, clip, time);
        vatforge_targets::write_probes(target, name, &bake.manifest(), &bake.mesh, pose, &mut staging)?;
    }
    let mut settings = options.to_record(bake.plan().error_limit());
    let spent_degrees = options.limits.normal_error.filter(|_| bake.manifest().basis.is_some());
    settings.extend(spent_degrees.map(|degrees| (NORMAL_LIMIT.into(), degrees.into())));
    let provenance = Provenance { sources: source.for_manifest(), settings };
    let written = bake.write(provenance, &mut staging)?;
    let (manifest, path) = stage_manifest(written.manifest, name, options, shared, &mut staging)?;

    let stored = written.proof.stored;
    let mut asset = Asset::of_bake(&path, &bake, &manifest, written.proof);
    let baked = bake.plan().model.settings;
    asset.metrics.file_bytes = Some(staging.bytes());
    asset.metrics.max_normal_degrees = baked.normals.then_some(stored.normal_degrees.into());
    asset.metrics.max_tangent_degrees = baked.tangents.then_some(stored.tangent_degrees.into());
    asset.add_findings(
        findings::half_uvs(&manifest, &bake.mesh).into_iter().chain(options.doubts(bake.plan(), &manifest)),
    );
    asset.add_findings(vatforge_check::uv_welds(
        &manifest,
        &bake.mesh,
        options.target.map(vatforge_targets::Target::profile).as_ref(),
    ));
    let dropped = options.target.map(|target| target.profile().dropped_materials(&bake.mesh, manifest.mesh.index_uv));
    asset.add_findings(dropped.into_iter().flatten());
    Ok(Staged { asset, manifest: Some(manifest), staging })
}

/// Stages an engine's files, and then the manifest with every file's hash. Gives that manifest and its path.
pub(crate) fn stage_manifest(
    written: Manifest,
    name: &str,
    options: &BakeOptions,
    shared: Option<Shared<'_>>,
    staging: &mut Staging,
) -> Result<(Manifest, PathBuf)> {
    if let Some(target) = options.target {
        vatforge_targets::write_files(target, name, &written, staging)?;
    }
    let mut manifest = Manifest { hashes: staging.hashes().clone(), ..written };
    if let Some(Shared { cast, files }) = shared {
        manifest.hashes.extend(files.clone());
        manifest.cast = Some(cast);
    }
    let manifest_name = format!("{name}{}", manifest::SUFFIX);
    staging.write(&manifest_name, &manifest::to_readable_json(&manifest))?;
    Ok((manifest, staging.path(&manifest_name)))
}

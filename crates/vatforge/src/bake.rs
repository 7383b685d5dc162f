//! The bake from end to end: read, plan, write the textures, then the mesh, then the manifest.

use std::collections::BTreeMap;
use std::path::Path;

use vatforge_core::Staging;
use vatforge_deform::Deviation;
use vatforge_package::manifest;
use vatforge_package::{Manifest, Package, StaticMesh};

use crate::lods::Lods;
use crate::plan::{Plan, Survey, farthest};
use crate::source::Source;
use crate::store::Store;
use crate::{Asset, BakeOptions, Error, Finding, Input, Result, TradeOff, export, findings, motion, search};

/// Bakes a model into a package in the folder `output`, which is made if need be.
///
/// Findings do not make it fail. When it does fail, it has written nothing, and an earlier package there is whole.
pub fn bake(source: impl Into<Input>, output: impl AsRef<Path>, options: &BakeOptions) -> Result<Asset> {
    options.validate()?;
    let source = Source::of(source.into(), options)?;
    bake_source(&source, output.as_ref(), options).map_err(|error| error.in_file(&source.path))
}

/// A package that is not on disk.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Baked {
    /// Its `path` is the manifest's name among the files.
    pub asset: Asset,
    /// What [`bake`] would have written, by path within the output folder, with forward slashes.
    pub files: BTreeMap<String, Vec<u8>>,
}

/// Does what [`bake`] does, but gives the files instead of writing them. It makes our own packages only, so it takes no
/// `layout`.
///
/// ```
/// # let glb = std::fs::read(vatforge_testdata::scout::PATH)?;
/// let baked = vatforge::bake_to_memory(vatforge::Input::bytes("scout.glb", glb), &Default::default())?;
/// assert!(baked.files["scout_mesh.glb"].starts_with(b"glTF"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn bake_to_memory(source: impl Into<Input>, options: &BakeOptions) -> Result<Baked> {
    options.validate()?;
    if options.layout.is_some() {
        return Err(Error::options("another tool's layout cannot be baked to memory", "bake it to a folder"));
    }
    let (source, mut staging) = (Source::of(source.into(), options)?, Staging::in_memory());
    let asset = stage(&source, &mut staging, options).map_err(|error| error.in_file(&source.path))?;
    Ok(Baked { asset, files: staging.take_files() })
}

pub(crate) fn bake_source(source: &Source, output: &Path, options: &BakeOptions) -> Result<Asset> {
    if options.layout.is_some() {
        return export::layout::bake(source, output, options);
    }
    let mut staging = Staging::new(output, &source.inputs);
    let asset = stage(source, &mut staging, options)?;
    let manifest = output.join(vatforge_core::file_name(asset.path.as_ref()));
    staging.commit_replacing(&Package::open(&manifest).map(|earlier| earlier.manifest.hashes).unwrap_or_default())?;
    Ok(asset)
}

fn stage(source: &Source, staging: &mut Staging, options: &BakeOptions) -> Result<Asset> {
    let options = &export::with_mode(source, options)?;
    let mut plan = Plan::new(&source.scene, options)?;
    let mut draft = Draft::new(source, &mut plan)?;
    let manifest_name = format!("{}{}", draft.name, manifest::SUFFIX);
    let path = staging.path(&manifest_name);

    let lods = Lods::new(&plan, &mut draft.mesh, draft.survey.size)?;
    draft.manifest.levels = lods.levels;

    for (file, mesh) in draft.manifest.mesh_files().zip([&draft.mesh].into_iter().chain(&lods.meshes)) {
        staging.write(file, &options.encode_mesh(mesh)?)?;
    }
    let errors = draft.store.write(&plan, &draft.name, staging)?.unwrap_or(draft.errors);
    if let Some(colors) = source.colors() {
        export::colors::write(colors, &plan, &draft.manifest.layout, &draft.name, staging)?;
    }
    motion::write_sockets(&draft.manifest, &draft.name, options, staging)?;
    widen_bounds(&mut draft.manifest, errors.position);
    if let Some(target) = options.target {
        vatforge_targets::write_files(target, &draft.name, &draft.manifest, staging)?;
    }
    draft.manifest.hashes = staging.hashes().clone();
    staging.write(&manifest_name, &manifest::to_readable_json(&draft.manifest))?;

    let mut asset = draft.describe(&path, &plan);
    asset.export = source.export.as_ref().map(|export| export.kind.clone());
    let (error, settings) = (f64::from(errors.position), plan.model.settings);
    asset.metrics.file_bytes = Some(staging.bytes());
    asset.metrics.max_error = Some(error);
    asset.metrics.max_normal_degrees = settings.normals.then_some(errors.normal_degrees.into());
    asset.metrics.max_tangent_degrees = settings.tangents.then_some(errors.tangent_degrees.into());
    asset.add_findings(findings::position_error(&draft.store, error, draft.survey.error_limit, options));
    asset.add_findings(lods.finding);
    Ok(asset)
}

/// A package that is decided but not yet written.
pub(crate) struct Draft {
    name: String,
    store: Store,
    survey: Survey,
    /// On the stored frames, in bone mode. A soft bake finds them as it writes.
    errors: Deviation,
    between_error: Option<f64>,
    findings: Vec<Finding>,
    trade_offs: Vec<TradeOff>,
    mesh: StaticMesh,
    /// Without hashes, and with bounds that do not yet allow for rounding.
    manifest: Manifest,
}

impl Draft {
    /// Leaves `plan` with the frames that were chosen.
    pub fn new(source: &Source, plan: &mut Plan<'_>) -> Result<Self> {
        let name = plan.options.package_name(&source.stem());
        let chosen = search::choose(plan.clone())?;
        let color = source.colors().map(|colors| export::colors::texture(colors, plan, &name));
        let mut manifest = Manifest { sources: source.for_manifest(), color, ..chosen.manifest(&name) };
        manifest.requires.extend(manifest.color.is_some().then(|| manifest::COLOR.into()));
        let (between_error, findings) = (chosen.between_error(), chosen.all_findings());
        let (store, survey, errors) = (chosen.store, chosen.survey, chosen.stored.unwrap_or_default());
        *plan = chosen.plan;
        motion::add_sockets(&mut manifest, plan, &name, |node| store.anchor(plan, node))?;
        let mesh = store.mesh(plan, &name);
        Ok(Self { name, store, survey, errors, between_error, findings, trade_offs: chosen.nearest, mesh, manifest })
    }

    pub fn describe(&self, path: &Path, plan: &Plan<'_>) -> Asset {
        let mut asset = Asset::of_package(path, &self.manifest, Some(&self.mesh));
        asset.metrics.splits = self.manifest.bones.is_none().then(|| plan.model.split_count());
        asset.metrics.size = Some(self.survey.size);
        asset.metrics.error_limit = Some(self.survey.error_limit);
        asset.metrics.max_error_between_frames = self.between_error;
        asset.trade_offs = self.trade_offs.clone();
        asset.add_findings(self.findings.clone());
        asset.parts = plan.parts.nodes.clone();
        asset.add_findings(findings::half_uvs(&self.manifest, &self.mesh).into_iter().chain(findings::of_plan(plan)));
        asset
    }
}

/// Makes the bounds hold every decoded position, also where a GPU rounds differently.
fn widen_bounds(manifest: &mut Manifest, error: f32) {
    for clip in &mut manifest.clips {
        let reach = farthest(&clip.bounds).max_element() + farthest(&clip.range).max_element();
        clip.bounds = clip.bounds.grown(error + 4.0 * f32::EPSILON * reach);
        manifest.bounds = manifest.bounds.union(clip.bounds);
    }
}

//! Bakes and describes the sources whose triangles or particles come and go.

use std::path::Path;

use vatforge_bake::simulation::{SimulationBake, SimulationPlan};
use vatforge_bake::{Proof, Provenance, Settings, findings};
use vatforge_core::{Error, ErrorKind, Finding, Result, Rule, Staging};
use vatforge_package::Manifest;
use vatforge_targets::Target;

use crate::bake::{Staged, stage_manifest};
use crate::options::BakeOptions;
use crate::report::Asset;
use crate::source::Source;

/// Decides how a source that is a simulation is stored. `options` suit the source, and `settings` are theirs.
pub(crate) fn decide<'a>(
    source: &'a Source,
    name: &str,
    options: &BakeOptions,
    settings: &'a Settings,
) -> Result<SimulationBake<'a>> {
    let plan = SimulationPlan::new(&source.scene, settings, &options.workers())?;
    let plan = plan.ok_or_else(|| Error::options("the source is neither a fluid nor particles", "leave out --mode"))?;
    // As in soft mode, these two take colours as PNG.
    SimulationBake::new(plan, name, !matches!(options.target, Some(Target::Web | Target::Bevy)))
}

pub(crate) fn stage(source: &Source, name: &str, options: &BakeOptions, mut staging: Staging) -> Result<Staged> {
    let options = source.suit_simulation(options)?;
    let settings = options.resolve();
    let bake = decide(source, name, &options, &settings)?;
    if let Some(target) = options.target {
        let pose = |mesh, clip, time| bake.pose(mesh, clip, time);
        vatforge_targets::write_probes(target, name, &bake.manifest, &bake.mesh, pose, &mut staging)?;
    }
    let provenance =
        Provenance { sources: source.for_manifest(), settings: options.to_record(bake.plan.error_limit()) };
    let written = bake.write(provenance, &mut staging)?;
    let (manifest, path) = stage_manifest(written.manifest, name, &options, None, &mut staging)?;
    let mut asset = describe(&path, &bake, &manifest, written.proof, &options);
    asset.metrics.file_bytes = Some(staging.bytes());
    Ok(Staged { asset, manifest: Some(manifest), staging })
}

pub(crate) fn inspect(source: &Source, options: &BakeOptions) -> Result<Asset> {
    let options = source.suit_simulation(options)?;
    let settings = options.resolve();
    let described = decide(source, &options.package_name(&source.stem()), &options, &settings)
        .and_then(|bake| Ok(describe(&source.path, &bake, &bake.manifest, bake.prove()?, &options)));
    let mut asset = match described {
        Ok(asset) => asset,
        Err(error) if error.kind() != ErrorKind::Options => return Err(error),
        Err(error) => {
            let mut asset = Asset { mode: options.mode, ..Asset::new(&source.path) };
            let obstacle = Finding::new(Rule::CannotBake, 1, error.cause, error.remedy);
            asset.add_findings(source.scene.notes.iter().cloned().chain([obstacle]));
            asset
        }
    };
    asset.export = source.export.as_ref().map(|export| export.kind.clone());
    Ok(asset)
}

fn describe(path: &Path, bake: &SimulationBake<'_>, manifest: &Manifest, proof: Proof, options: &BakeOptions) -> Asset {
    let plan = &bake.plan;
    let mut asset = Asset::of_package(path, manifest, Some(&bake.mesh));
    asset.metrics.size = Some(plan.size());
    asset.metrics.error_limit = Some(plan.error_limit());
    asset.metrics.error_limit_between_frames = Some(plan.between_limit());
    asset.metrics.dimensions = Some(plan.dimensions());
    asset.metrics.max_error = Some(proof.stored.position.into());
    asset.metrics.max_error_between_frames = Some(proof.in_play.metres);
    asset.metrics.max_normal_degrees = manifest.normal.is_some().then_some(proof.stored.normal_degrees.into());
    asset.worst_between_frames = Some(proof.in_play.place);
    asset.parts = plan.parts();
    let longest = plan.dimensions().into_iter().fold(0.0, f64::max) as f32;
    let is_unit_stated = options.scale != 1.0 || options.cache_unit.is_some();
    let units = findings::too_large_for_metres(longest, false, true).filter(|_| !is_unit_stated);
    asset.add_findings(proof.findings.into_iter().chain(findings::half_uvs(manifest, &bake.mesh)).chain(units));
    let dropped = options.target.map(|target| target.profile().dropped_materials(&bake.mesh, manifest.mesh.index_uv));
    asset.add_findings(dropped.into_iter().flatten());
    asset
}

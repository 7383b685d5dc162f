//! Describes a source or a package without writing anything.

use std::path::Path;

use vatforge_bake::{Bake, PartChoice, Plan, Timeline, findings, trade_offs};
use vatforge_core::{Error, ErrorKind, Finding, Result, Rule};
use vatforge_interop::Export;
use vatforge_package::Package;

use crate::check::file_bytes;
use crate::options::BakeOptions;
use crate::report::{Asset, ClipInfo};
use crate::source::{Source, is_manifest};

/// Lists what a file holds. For a source or an export, that is its clips and mesh nodes and what a bake with `options`
/// would cost, beside the other ways to bake it. A reason why that bake would fail is the finding `cannot-bake`. For a
/// package's `NAME.vat.json`, `options` are ignored.
pub fn inspect(file: impl AsRef<Path>, options: &BakeOptions) -> Result<Asset> {
    let path = file.as_ref();
    if is_manifest(path) && Export::find(path)?.is_none() {
        return inspect_package(&Package::open(path)?);
    }
    options.validate()?;
    if options.layout.is_some() {
        return Err(Error::options(
            "inspect gives the cost of our own packages only",
            "drop --layout, or bake with it",
        ));
    }
    if !options.cast.is_empty() {
        return Err(Error::options("inspect describes one model at a time", "drop --cast, or bake with it"));
    }
    inspect_source(&Source::load(path, options)?, options).map_err(|error| error.in_file(path))
}

fn inspect_package(package: &Package) -> Result<Asset> {
    let manifest = &package.manifest;
    let mesh = package.read_mesh(&manifest.mesh.file)?;
    let mut asset = Asset::of_package(&package.path, manifest, Some(&mesh));
    asset.metrics.file_bytes = Some(file_bytes(package));
    asset.add_findings(findings::half_uvs(manifest, &mesh));
    Ok(asset)
}

fn inspect_source(source: &Source, options: &BakeOptions) -> Result<Asset> {
    let scene = &source.scene;
    if scene.simulation.is_some() {
        return crate::simulation::inspect(source, options);
    }
    let options = source.suit(options);
    let mut settings = options.resolve();
    let timeline = Timeline::new(scene, &settings.clips);
    let parts = PartChoice::new(scene, &settings.parts, timeline.as_ref().map_or(&[], |timeline| &timeline.clips))?;
    if let Err(error) = &timeline
        && error.kind() == ErrorKind::Options
    {
        return Err(error.clone());
    }
    // Without clips, the cost of the rest pose is still worth knowing.
    settings.clips.adds_rest_pose |= timeline.is_err();
    let mut ways = Vec::new();
    let planned = source.plan(&settings, options.target, &options.workers()).and_then(|plan| {
        ways = match source.in_pieces(&settings, &plan.workers)? {
            Some(scene) => trade_offs(&Plan::new(&scene, &settings, &plan.workers)?)?,
            None => trade_offs(&plan)?,
        };
        let mut bake = Bake::new(plan, &options.package_name(&source.stem()))?;
        let proof = bake.prove()?;
        let manifest = bake.manifest();
        let mut asset = Asset::of_bake(&source.path, &bake, &manifest, proof);
        asset.add_findings(options.doubts(bake.plan(), &manifest));
        asset.add_findings(findings::half_uvs(&manifest, &bake.mesh));
        Ok(asset)
    });
    let (mut asset, obstacle) = match planned {
        Ok(asset) => (asset, timeline.err()),
        Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
        Err(error) => {
            let clips = timeline.map(|timeline| ClipInfo::unsurveyed(&timeline)).unwrap_or_default();
            let mut asset = Asset { clips, parts: parts.nodes, ..Asset::new(&source.path) };
            asset.add_findings(parts.findings.iter().chain(&scene.notes).cloned());
            (asset, Some(error))
        }
    };
    asset.trade_offs = ways;
    asset.add_findings(obstacle.map(|error: Error| Finding::new(Rule::CannotBake, 1, error.cause, error.remedy)));
    asset.export = source.export.as_ref().map(|export| export.kind.clone());
    Ok(asset)
}

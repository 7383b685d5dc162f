//! Describes a source or a package without writing anything.

use std::path::Path;

use vatforge_bake::{Bake, PartChoice, Plan, Settings, Timeline, TradeOff, findings, trade_offs};
use vatforge_core::{Error, ErrorKind, Finding, Result, Rule, choice};
use vatforge_interop::Export;
use vatforge_package::Package;

use crate::check::file_bytes;
use crate::options::BakeOptions;
use crate::options::record::Found;
use crate::report::{Asset, ClipInfo};
use crate::source::{Source, is_manifest};

choice! {
    /// How far an inspection goes. Each step takes longer than the one before.
    #[derive(Default)]
    #[non_exhaustive]
    InspectDepth {
        /// Only the clips and mesh nodes, as soon as the file is read.
        Clips,
        /// Also what a bake with these options would cost and find.
        Summary,
        /// Also the other ways to bake it.
        #[default]
        Table,
    }
}

/// Lists what a file holds. For a source or an export, that is its clips and mesh nodes and what a bake with `options`
/// would cost, beside the other ways to bake it. A reason why that bake would fail is the finding `cannot-bake`. For a
/// package's `NAME.vat.json`, `options` are ignored.
pub fn inspect(file: impl AsRef<Path>, options: &BakeOptions) -> Result<Asset> {
    inspect_to(file, options, InspectDepth::Table, |_| {})
}

/// Does as much of [`inspect`] as is wanted. If it goes on to measure the table, it first hands the summary to
/// `before_table`, which can show it meanwhile. A package, a fluid and particles always give their summary.
///
/// ```
/// use vatforge::InspectDepth;
/// # let path = vatforge_testdata::scout::PATH;
/// let listed = vatforge::inspect_to(path, &Default::default(), InspectDepth::Clips, |_| {})?;
/// assert!(listed.clips.iter().any(|clip| clip.name == "Wave"));
/// # Ok::<(), vatforge::Error>(())
/// ```
pub fn inspect_to(
    file: impl AsRef<Path>,
    options: &BakeOptions,
    depth: InspectDepth,
    before_table: impl FnOnce(&Asset),
) -> Result<Asset> {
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
    // A list of clips does not wait for a cache's rigid pieces to be looked for.
    let found = (depth == InspectDepth::Clips).then_some(Found { fps: None, has_pieces: false });
    let source = Source::load(path, &BakeOptions { found: found.or(options.found), ..options.clone() })?;
    inspect_source(&source, options, depth, before_table).map_err(|error| error.in_file(path))
}

fn inspect_package(package: &Package) -> Result<Asset> {
    let manifest = &package.manifest;
    let mesh = package.read_mesh(&manifest.mesh.file)?;
    let mut asset = Asset::of_package(&package.path, manifest, Some(&mesh));
    asset.metrics.file_bytes = Some(file_bytes(package));
    asset.add_findings(findings::half_uvs(manifest, &mesh));
    Ok(asset)
}

fn inspect_source(
    source: &Source,
    options: &BakeOptions,
    depth: InspectDepth,
    before_table: impl FnOnce(&Asset),
) -> Result<Asset> {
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
    let plan = (depth != InspectDepth::Clips).then(|| source.plan(&settings, options.target, &options.workers()));
    let summary = plan.clone().map(|plan| summarize(source, &options, plan?));
    let (mut asset, obstacle) = match summary.transpose() {
        Ok(Some(asset)) => (asset, timeline.err()),
        Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
        unmeasured => {
            let clips = timeline.as_ref().map(ClipInfo::unsurveyed).unwrap_or_default();
            let mut asset = Asset { clips, parts: parts.nodes, ..Asset::new(&source.path) };
            asset.add_findings(parts.findings.iter().chain(&scene.notes).cloned());
            (asset, unmeasured.err().or(timeline.err()))
        }
    };
    let cannot_bake = |error: Error| Finding::new(Rule::CannotBake, 1, error.cause, error.remedy);
    asset.add_findings(obstacle.clone().map(cannot_bake));
    asset.export = source.export.as_ref().map(|export| export.kind.clone());
    if let Some(Ok(plan)) = plan.filter(|_| depth == InspectDepth::Table) {
        before_table(&asset);
        match table(source, &settings, &plan) {
            Ok(ways) => asset.trade_offs = ways,
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) => asset.add_findings(obstacle.is_none().then(|| cannot_bake(error))),
        }
    }
    Ok(asset)
}

fn summarize(source: &Source, options: &BakeOptions, plan: Plan<'_>) -> Result<Asset> {
    let mut bake = Bake::new(plan, &options.package_name(&source.stem()))?;
    let proof = bake.prove()?;
    let manifest = bake.manifest();
    let mut asset = Asset::of_bake(&source.path, &bake, &manifest, proof);
    asset.add_findings(options.doubts(bake.plan(), &manifest));
    asset.add_findings(findings::half_uvs(&manifest, &bake.mesh));
    Ok(asset)
}

fn table(source: &Source, settings: &Settings, plan: &Plan<'_>) -> Result<Vec<TradeOff>> {
    match source.in_pieces(settings, &plan.workers)? {
        Some(scene) => trade_offs(&Plan::new(scene, settings, &plan.workers)?),
        None => trade_offs(plan),
    }
}

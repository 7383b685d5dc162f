//! Fluids and particles in the Labs layouts: writes them, and holds an export against its source.

use vatforge_bake::Settings;
use vatforge_bake::simulation::{Frames, SimulationPlan};
use vatforge_core::{Error, Finding, Result, Rule, Severity, Staging, Workers, describe_length};
use vatforge_interop::{Sampled, WriteOptions};
use vatforge_package::manifest::Clip;
use vatforge_package::play::{Player, PointReader, Points};

use crate::check::CheckOptions;
use crate::layout;
use crate::options::BakeOptions;
use crate::report::{Asset, ClipInfo};
use crate::source::Source;

/// Stages a source that is a simulation.
pub(crate) fn bake(
    source: &Source,
    writing: WriteOptions,
    options: &BakeOptions,
    staging: &mut Staging,
) -> Result<Asset> {
    let options = source.suit_simulation(options)?;
    let settings = options.resolve();
    let plan = plan(source, &settings, &options.workers())?;
    let sampled = sample(&plan, &|frame| Sampled::require_room(frame, plan.frame_count(), &writing))?;
    let clips = plan.clips.iter().map(ClipInfo::new).collect();
    let mut asset = Asset { mode: Some(plan.mode().into()), clips, parts: plan.parts(), ..Asset::new(&source.path) };
    asset.metrics.size = Some(plan.size());
    asset.metrics.error_limit = Some(plan.error_limit());
    asset.metrics.dimensions = Some(plan.dimensions());
    asset.add_findings(source.scene.notes.iter().cloned());
    stage(&sampled, &plan.clips, asset, writing, &settings, staging)
}

/// Stages a fluid or sprite package, which `asset` describes.
pub(crate) fn rewrite(
    player: &Player<'_>,
    asset: Asset,
    writing: WriteOptions,
    settings: &Settings,
    staging: &mut Staging,
) -> Result<Asset> {
    let manifest = &player.manifest;
    if manifest.sprite.as_ref().is_some_and(|sprite| !sprite.faces_camera) {
        return Err(Error::options(
            "Labs Sprite draws only cards",
            "bake the source with --layout, and without --particle-mesh",
        ));
    }
    let (mut reader, mut frames) = (PointReader::new(player)?, Vec::new());
    for clip in &manifest.clips {
        for frame in clip.first_frame..clip.first_frame + clip.frame_count {
            let points = reader.read(manifest, &clip.range, frame)?;
            Sampled::require_room(&points, frames.len() + 1, &writing)?;
            frames.push(points);
        }
    }
    stage(&Sampled { frames, fps: rate(&manifest.clips[0]) }, &manifest.clips, asset, writing, settings, staging)
}

fn stage(
    sampled: &Sampled,
    clips: &[Clip],
    mut asset: Asset,
    writing: WriteOptions,
    settings: &Settings,
    staging: &mut Staging,
) -> Result<Asset> {
    let loss = |message: &str, fix| Finding::new(Rule::LayoutLimit, 1, message, fix);
    let (has_any, package) =
        (|has: fn(&Points) -> bool| sampled.frames.iter().any(has), "use a package and our shaders");
    asset.add_findings(
        [
            (clips.len() > 1).then(|| {
                loss("Labs has no clips, so its shaders play them all in a row", "write one at a time with --clip")
            }),
            (!sampled.is_fluid() && !clips[0].interpolate).then(|| {
                loss(
                    "the particles have no ids, so a shader that blends its frames streaks them",
                    "turn the material's interpolation off",
                )
            }),
            has_any(|frame| !frame.attributes.is_empty()).then(|| loss("the attributes were left out", package)),
            has_any(|frame| !frame.ends.is_empty()).then(|| {
                loss("Labs Fluid holds each frame, so the velocities were left out", package)
                    .with_severity(Severity::Note)
            }),
        ]
        .into_iter()
        .flatten(),
    );
    let write =
        |staging: &mut Staging, writing: &WriteOptions| vatforge_interop::write_simulation(sampled, staging, writing);
    layout::stage_with(asset, writing, &settings.search, staging, write)
}

fn plan<'a>(source: &'a Source, settings: &'a Settings, workers: &Workers) -> Result<SimulationPlan<'a>> {
    SimulationPlan::new(&source.scene, settings, workers)?
        .ok_or_else(|| Error::new("the source is neither a fluid nor particles", "give the export's own source"))
}

/// `admit` may refuse a frame, before all of them have filled the memory.
fn sample(plan: &SimulationPlan<'_>, admit: &(dyn Fn(&Points) -> Result<()> + Sync)) -> Result<Sampled> {
    let planned = Frames::new(plan);
    let read = |(): &mut (), frame| planned.get(frame).and_then(|points| admit(&points).map(|()| points));
    Ok(Sampled {
        frames: plan.workers.run("reading frames", plan.frame_count(), || (), read)?,
        fps: rate(&plan.clips[0]),
    })
}

/// A clip of one frame has none, and any will do.
fn rate(clip: &Clip) -> f64 {
    ClipInfo::new(clip).fps.unwrap_or(24.0)
}

/// Compares what an export draws on each frame with what its source does. `settings` chose the source's frames.
pub(crate) fn compare(
    export: &Source,
    source: &Source,
    settings: &Settings,
    options: &CheckOptions,
    asset: &mut Asset,
) -> Result<()> {
    let (defaults, workers) = (BakeOptions::default().resolve(), options.workers());
    let (own, wanted) = (plan(export, &defaults, &workers)?, plan(source, settings, &workers)?);
    let limit = options.limits.position_error.map_or(wanted.error_limit(), |limit| limit.metres(wanted.size()));
    (asset.metrics.size, asset.metrics.error_limit) = (Some(wanted.size()), Some(limit));
    let shape = |plan: &SimulationPlan<'_>| format!("{} frames in {} mode", plan.frame_count(), plan.mode());
    if shape(&own) != shape(&wanted) {
        let message = format!("the export has {}, and the source {}", shape(&own), shape(&wanted));
        asset.add_findings([Finding::new(Rule::PositionError, 1, message, "export the whole source again")]);
        return Ok(());
    }
    let distances = sample(&own, &|_| Ok(()))?.distances(&sample(&wanted, &|_| Ok(()))?);
    let (frame, worst) =
        distances.iter().map(|&it| f64::from(it)).enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    (asset.metrics.max_error, asset.worst) = (Some(worst.min(wanted.size())), Some(wanted.place(frame, 0.0)));
    let missed = distances.iter().filter(|&&distance| f64::from(distance) > limit).count();
    if missed > 0 {
        let [worst, limit] = [worst.min(wanted.size()), limit].map(describe_length);
        let message = format!(
            "on {missed} frames the export is over {limit} from its source, and on frame {} it is {worst}",
            frame + 1
        );
        asset.add_findings([Finding::new(Rule::PositionError, missed, message, "export it again, with HDR textures")]);
    }
    Ok(())
}

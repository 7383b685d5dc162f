//! Checks another tool's export as its own shaders would play it.

use std::path::{Path, PathBuf};

use vatforge_core::excerpt;
use vatforge_package::manifest::Clip;

use super::examine::Examination;
use super::{ClipErrors, images};
use crate::open::Opened;
use crate::plan::Timeline;
use crate::source::Source;
use crate::{Asset, BakeOptions, CheckOptions, Error, Finding, Mode, PositionFormat, Result, Severity, Tangents};
use vatforge_core::names::list;

/// The rules that hold a package against its source, and so mean the same for an export.
const COMPARING: [&str; 5] = ["between-frames", "hard-edges", "normal-error", "position-error", "topology"];

/// The conversion that was held against a model, and its clips' errors if they were asked for.
pub(super) type Compared = (Opened, Option<Vec<ClipErrors>>);

/// `sources` is empty, or the one model that the export was made from.
pub(super) fn check(
    path: &Path,
    sources: &[PathBuf],
    options: &CheckOptions,
    by_clip: bool,
) -> Result<(Asset, Option<Compared>)> {
    options.validate()?;
    let settings = BakeOptions::default();
    let model = match sources {
        [] => None,
        [model] => Some(Source::load(model, &settings)?),
        _ => return Err(Error::options("an export names no source, so only one can be given", "give just its model")),
    };
    let (mut asset, compared) = examine(path, model.as_ref().map(|model| (model, &settings)), options, by_clip)?;
    options.judge(&mut asset);
    Ok((asset, compared))
}

/// `model` comes with the options that chose its parts and clips.
pub(super) fn examine(
    path: &Path,
    model: Option<(&Source, &BakeOptions)>,
    options: &CheckOptions,
    by_clip: bool,
) -> Result<(Asset, Option<Compared>)> {
    let hints = options.export.for_bake();
    hints.validate()?;
    let source = Source::load(path, &hints)?;
    let export = source.export.as_ref().ok_or_else(|| crate::export::not_an_export(path))?;
    let mut asset = Asset { clips: Timeline::new(&source.scene, &hints)?.describe(), ..Asset::new(path) };
    let mut conversion = None;
    if let Some((model, settings)) = model {
        let (compared, converted) =
            compare(&source, hints, model, settings, options, by_clip).map_err(|error| error.in_file(path))?;
        conversion = Some(converted);
        (asset.metrics, asset.worst) = (compared.metrics, compared.worst);
        asset.worst_between_frames = compared.worst_between_frames;
        asset.add_findings(compared.findings.into_iter().filter(|one| COMPARING.contains(&one.rule.id())));
    }
    asset.export = Some(export.kind.clone());
    let (metrics, geometries) = (&mut asset.metrics, || source.scene.parts.iter().map(|part| &part.geometry));
    metrics.gpu_bytes = Some(export.gpu_bytes);
    metrics.file_bytes = source.inputs.iter().map(|file| Some(file.metadata().ok()?.len())).sum();
    metrics.vertices = Some(geometries().map(|geometry| geometry.vertices.positions.len()).sum());
    metrics.triangles = Some(geometries().map(|geometry| geometry.triangles.len()).sum());
    (metrics.points, metrics.frames) = (Some(export.points), Some(export.frames as u64));

    // A texel at an end of the range may just have reached it. A range without 0 has certainly lost something.
    let weighed = |finding: Finding| match finding.rule.id() {
        "clipped-range" if export.is_shifted => finding.with_severity(Severity::Error),
        _ => finding,
    };
    asset.add_findings(source.scene.notes.iter().chain(&export.playback_notes).cloned().map(weighed));
    let profile = options.target.map(|target| target.profile());
    let too_large =
        images::too_large(export.longest_side as u32, options.limits.texture, profile.as_ref()).map(|finding| {
            Finding::new(finding.rule, 1, finding.message, "export with another texture width, or convert it")
                .with_severity(finding.severity)
        });
    asset.add_findings(images::over_budget(export.gpu_bytes, options.limits.budget).into_iter().chain(too_large));
    Ok((asset, conversion))
}

/// Converts the export without loss, and checks the result as if it had been baked from the model.
fn compare(
    export: &Source,
    hints: BakeOptions,
    model: &Source,
    settings: &BakeOptions,
    options: &CheckOptions,
    by_clip: bool,
) -> Result<(Asset, Compared)> {
    let mut caches = export.scene.parts.iter().filter_map(|part| part.geometry.cache.as_ref());
    let stores_tangents = caches.all(|binding| binding.cache.has_tangents());
    let exact = BakeOptions {
        mode: Some(Mode::Soft),
        position_format: PositionFormat::Exr32,
        // Made-up tangents would be blamed on the export.
        tangents: if stores_tangents { Tangents::Auto } else { Tangents::Off },
        max_error: settings.max_error,
        max_size: Some(vatforge_package::MAX_SIDE),
        ..hints
    };
    let (mut opened, _) = Opened::baked(export, &exact)?;
    let (manifest, wanted) = (&mut opened.package.manifest, Timeline::new(&model.scene, settings)?.clips);
    let are_single = manifest.clips.len() == 1 && wanted.len() == 1;
    for clip in &mut manifest.clips {
        let own = wanted.iter().find(|planned| are_single || planned.clip.name == clip.name).ok_or_else(|| {
            let names: Vec<&str> = wanted.iter().map(|planned| planned.clip.name.as_str()).collect();
            let cause = format!("the source has no clip {}, only {}", excerpt(&clip.name), list(&names));
            Error::new(cause, "give a source with that clip or with just one, or check the export without a source")
        })?;
        align(clip, &own.clip);
    }
    manifest.sources = model.for_manifest();
    let (asset, errors) =
        Examination { package: &opened.package, source: Some(model), settings, options, by_clip }.run()?;
    Ok((asset, (opened, errors)))
}

fn align(clip: &mut Clip, own: &Clip) {
    clip.source = own.source;
    // Exports round their frame rate.
    if (clip.duration - own.duration).abs() <= 1e-4 * own.duration {
        clip.duration = own.duration;
    }
    // A loop's closing frame is the conversion's, and not in the export.
    if clip.looping && clip.frame_count > 2 {
        clip.duration = clip.frame_time(clip.frame_count - 2);
        (clip.frame_count, clip.looping) = (clip.frame_count - 1, false);
    }
}

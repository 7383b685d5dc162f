//! Checks another tool's export as its own shaders would play it.

use std::path::PathBuf;

use vatforge_bake::settings::Pace;
use vatforge_bake::{Bake, Settings, Timeline};
use vatforge_check::{ClipErrors, Examined, Standards, examine_player, over_budget, too_large};
use vatforge_core::names::list;
use vatforge_core::{Error, Finding, Result, Rule, Severity, excerpt};
use vatforge_package::manifest::Clip;
use vatforge_package::play::UniqueVertices;
use vatforge_targets::Target;

use super::options::CheckOptions;
use crate::options::BakeOptions;
use crate::report::{Asset, ClipInfo};
use crate::simulated_layout;
use crate::source::{Source, lossless};

/// The rules that hold a player against its source, and so mean the same for an export.
const COMPARING: [Rule; 5] =
    [Rule::BetweenFrames, Rule::ColorError, Rule::NormalError, Rule::PositionError, Rule::Topology];

pub(crate) struct CheckedExport {
    pub asset: Asset,
    /// How it was held against its model, if it was.
    pub comparison: Option<Comparison>,
}

pub(crate) struct Comparison {
    /// The settings that it was played by, which number the points of the errors.
    pub settings: Settings,
    /// The clips that were played.
    pub clips: Vec<Clip>,
    pub clip_errors: Option<Vec<ClipErrors>>,
}

/// `sources` is empty, or the one model that the export was made from.
pub(crate) fn check_export(
    export: &Source,
    sources: &[PathBuf],
    options: &CheckOptions,
    keeps_clip_errors: bool,
) -> Result<CheckedExport> {
    // Rigid pieces turn between their frames, and so must those of a cache that they are held against.
    let usual = BakeOptions::default();
    let mode = export.suit(&usual).mode.or(export.suit_simulation(&usual)?.mode);
    let defaults = BakeOptions { mode, ..BakeOptions::default() };
    let model = match sources {
        [] => None,
        [model] => Some(Source::load(model, &defaults)?),
        _ => return Err(Error::options("an export names no source, so only one can be given", "give just its model")),
    };
    let mut checked = examine(export, model.as_ref(), &defaults.resolve(), options, keeps_clip_errors)?;
    options.judge(&mut checked.asset);
    Ok(checked)
}

/// `settings` chose the model's parts and clips.
pub(super) fn examine(
    export: &Source,
    model: Option<&Source>,
    settings: &Settings,
    options: &CheckOptions,
    keeps_clip_errors: bool,
) -> Result<CheckedExport> {
    let mut asset = Asset::new(&export.path);
    asset.clips = ClipInfo::unsurveyed(&Timeline::new(&export.scene, &BakeOptions::default().resolve().clips)?);
    let mut comparison = None;
    if let Some(model) = model.filter(|model| [export, model].iter().any(|one| one.scene.simulation.is_some())) {
        simulated_layout::compare(export, model, settings, options, &mut asset)
            .map_err(|error| error.in_file(&export.path))?;
    } else if let Some(model) = model {
        let standards = Standards {
            limits: &options.limits,
            settings,
            profile: None,
            chosen_side: None,
            is_foreign: true,
            keeps_clip_errors,
            workers: options.workers(),
        };
        let (examined, compared) = compare(export, model, &standards).map_err(|error| error.in_file(&export.path))?;
        asset.set_accuracy(examined.accuracy);
        asset.add_findings(examined.findings.into_iter().filter(|one| COMPARING.contains(&one.rule)));
        comparison = Some(compared);
    }
    describe(export, options, &mut asset);
    Ok(CheckedExport { asset, comparison })
}

/// Adds what the export's own files show.
fn describe(source: &Source, options: &CheckOptions, asset: &mut Asset) {
    let Some(export) = &source.export else { return };
    asset.export = Some(export.kind.clone());
    let geometries = || source.scene.parts.iter().map(|part| &part.geometry);
    let metrics = &mut asset.metrics;
    metrics.gpu_bytes = Some(export.gpu_bytes);
    metrics.file_bytes = source.inputs.iter().map(|file| Some(file.metadata().ok()?.len())).sum();
    metrics.vertices = geometries().map(|geometry| geometry.vertices.positions.len()).reduce(usize::saturating_add);
    metrics.triangles = geometries().map(|geometry| geometry.triangles.len()).reduce(usize::saturating_add);
    metrics.points = Some(export.points);
    metrics.frames = Some(export.frames as u64);

    // A texel at an end of the range may just have reached it. A range without 0 has certainly lost something.
    let weighed = |finding: Finding| match finding.rule {
        Rule::ClippedRange if export.is_shifted => finding.with_severity(Severity::Error),
        _ => finding,
    };
    asset.add_findings(source.scene.notes.iter().chain(&export.playback_notes).cloned().map(weighed));
    let profile = options.target.map(Target::profile);
    let mut oversize = too_large(export.longest_side as u32, options.limits.texture, profile.as_ref());
    oversize.iter_mut().for_each(|finding| finding.fix = "export with another texture width, or convert it".into());
    asset.add_findings(over_budget(export.gpu_bytes, options.limits.budget).into_iter().chain(oversize));
}

/// Plays the export's frames, and holds each clip against the model's clip of that name.
fn compare(export: &Source, model: &Source, standards: &Standards<'_>) -> Result<(Examined, Comparison)> {
    let mut settings = lossless(export.suit(&BakeOptions::default()).resolve());
    settings.search.pace = Pace::Fixed;
    let mut caches = export.scene.parts.iter().filter_map(|part| part.geometry.cache.as_ref());
    if !caches.all(|binding| binding.cache.has_tangents()) {
        // Made-up tangents would be blamed on the export.
        settings.mesh.tangents = Some(false);
    }
    let frames = Bake::new(export.plan(&settings, None, &standards.workers)?, "export")?;
    let mut manifest = frames.manifest();
    let wanted = Timeline::new(&model.scene, &standards.settings.clips)?.clips;
    let are_single = manifest.clips.len() == 1 && wanted.len() == 1;
    for clip in &mut manifest.clips {
        let own = wanted.iter().find(|planned| are_single || planned.clip.name == clip.name).ok_or_else(|| {
            let names: Vec<&str> = wanted.iter().map(|planned| planned.clip.name.as_str()).collect();
            let cause = format!("the source has no clip {}, only {}", excerpt(&clip.name), list(&names));
            Error::new(cause, "give a source with that clip or with just one, or check the export without a source")
        })?;
        align(clip, &own.clip);
    }
    let clips = manifest.clips.clone();
    let vertices = UniqueVertices::of_mesh(&manifest, &frames.mesh);
    let mut examined = examine_player(&frames.player(manifest, vertices)?, &frames.mesh, &model.original(), standards)?;
    let clip_errors = examined.clip_errors.take();
    Ok((examined, Comparison { settings: settings.clone(), clips, clip_errors }))
}

fn align(clip: &mut Clip, own: &Clip) {
    clip.source = own.source;
    // Exports round their frame rate.
    if (clip.duration - own.duration).abs() <= 1e-4 * own.duration {
        clip.duration = own.duration;
    }
    // A loop's closing frame was added when the export was read, and is not in its textures.
    if clip.looping && clip.frame_count > 2 {
        clip.duration = clip.frame_time(clip.frame_count - 2);
        clip.frame_count -= 1;
        clip.looping = false;
    }
}

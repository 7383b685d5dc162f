//! Writes one pose of a package, as the reference decoder sees it.

use std::path::Path;

use vatforge_bake::Bake;
use vatforge_bake::settings::Pace;
use vatforge_core::names::find_clips;
use vatforge_core::{Error, Result, excerpt, require, require_within};
use vatforge_interop::ExportOptions;
use vatforge_package::manifest::{Clip, PartMask};
use vatforge_package::play::{Playback, Player, UniqueVertices};
use vatforge_package::{Manifest, Package, StaticMesh};

use crate::options::BakeOptions;
use crate::replace::{POSE, require_no_source};
use crate::source::{Source, lossless};

/// Which pose [`sample`] writes. The default is the start of the first clip.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[non_exhaustive]
pub struct SampleOptions {
    /// The clip, by name, index or a glob that matches one. By default, the first.
    #[cfg_attr(feature = "clap", arg(long, allow_hyphen_values = true))]
    pub clip: Option<String>,

    /// Seconds from the clip's start. Past its end, time wraps or clamps as in playback.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_negative_numbers = true)
    )]
    pub time: f64,

    /// Cross-fade to this clip.
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", allow_hyphen_values = true))]
    pub blend_clip: Option<String>,

    /// Seconds from the start of the clip that is faded to. By default, 0.
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS", allow_negative_numbers = true))]
    pub blend_time: Option<f64>,

    /// How far the cross-fade has come, from 0 to 1. By default, halfway.
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE", allow_negative_numbers = true))]
    pub blend: Option<f64>,

    /// Show only these of the package's parts. By default, all of them.
    #[cfg_attr(feature = "clap", arg(long = "part", value_name = "GLOB"))]
    pub parts: Vec<String>,

    /// Hide these parts, even when they are chosen. "*" hides them all.
    #[cfg_attr(feature = "clap", arg(long = "hide", value_name = "GLOB"))]
    pub hidden_parts: Vec<String>,

    /// The level of detail; 0 is the full mesh.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = 0))]
    pub lod: usize,

    /// Replace a file that vatforge did not write, or that was changed since.
    #[cfg_attr(feature = "clap", arg(long))]
    pub force: bool,

    /// For another tool's export, which is sampled as [`convert`](crate::convert) would play it.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub export: ExportOptions,
}

/// Decodes a package or an export at one moment, and writes the posed mesh, with its materials and UVs, as a GLB file.
pub fn sample(package: impl AsRef<Path>, output: impl AsRef<Path>, options: &SampleOptions) -> Result<()> {
    let path = package.as_ref();
    let output = output.as_ref();
    let written = match Source::find_export(path, &options.export)? {
        Some(export) => {
            draw_export(&export, options).and_then(|glb| POSE.write(output, &glb, &export.inputs, options.force))
        }
        None => {
            let package = Package::open(path)?;
            if POSE.is_blocked(output) {
                require_no_source(&package.manifest, output)?;
            }
            draw_package(&package, options).and_then(|glb| POSE.write(output, &glb, &package.paths(), options.force))
        }
    };
    written.map_err(|error| error.in_file(path))
}

fn draw_package(package: &Package, options: &SampleOptions) -> Result<Vec<u8>> {
    let mesh = package.read_level(options.lod)?;
    draw(package.player(UniqueVertices::of_mesh(&package.manifest, &mesh))?, mesh, options)
}

fn draw_export(export: &Source, options: &SampleOptions) -> Result<Vec<u8>> {
    if options.lod > 0 {
        return Err(Error::of_option("lod", "is for packages, since an export is read without its LODs", "drop it"));
    }
    let defaults = export.suit(&BakeOptions::default());
    let mut settings = lossless(defaults.resolve());
    if export.scene.simulation.is_some() {
        let bake = crate::simulation::decide(export, "export", &defaults, &settings)?;
        return draw(bake.player()?, bake.mesh.clone(), options);
    }
    settings.search.pace = Pace::Fixed;
    let bake = Bake::new(export.plan(&settings, None, &defaults.workers())?, &defaults.package_name(&export.stem()))?;
    let manifest = bake.manifest();
    let vertices = UniqueVertices::of_mesh(&manifest, &bake.mesh);
    draw(bake.player(manifest, vertices)?, bake.mesh.clone(), options)
}

fn draw(player: Player<'_>, mesh: StaticMesh, options: &SampleOptions) -> Result<Vec<u8>> {
    let chosen = find_mask(&player.manifest, &options.parts)?;
    let hidden = find_mask(&player.manifest, &options.hidden_parts)?;
    let is_shown = |&part: &usize| (options.parts.is_empty() || chosen.shows(Some(part))) && !hidden.shows(Some(part));
    let mask = (0..player.manifest.parts.len()).filter(is_shown).collect();
    let mut playback = Playback::new(player)?;
    let mut drawn = pose(&mut playback, mesh, options)?;
    drawn.show_parts(&playback.player.manifest, mask);
    if drawn.primitives.is_empty() && !options.hidden_parts.is_empty() {
        return Err(Error::of_option("hide", "leaves no triangle to write", "hide fewer parts"));
    }
    drawn.to_glb()
}

/// The parts that a user means, each by its name or by a glob.
pub(crate) fn find_mask(manifest: &Manifest, wanted: &[impl AsRef<str>]) -> Result<PartMask> {
    let found: Result<Vec<_>> = wanted.iter().map(|one| manifest.find_parts(one.as_ref())).collect();
    Ok(found?.into_iter().flatten().collect())
}

fn pose(playback: &mut Playback<'_>, mesh: StaticMesh, options: &SampleOptions) -> Result<StaticMesh> {
    let clips = &playback.player.manifest.clips;
    let clip = find_moment(clips, options.clip.as_deref(), options.time, ["clip", "time"])?;
    let Some(other) = &options.blend_clip else {
        for (option, value) in [("blend", options.blend), ("blend-time", options.blend_time)] {
            require(value.is_none(), option, "needs a clip to fade to", "add --blend-clip")?;
        }
        return playback.draw(mesh, clip, options.time);
    };
    let mode = playback.player.manifest.mode;
    require(
        !mode.is_transient(),
        "blend-clip",
        format!("does not work in {mode} mode, which has no cross-fades"),
        "drop it",
    )?;
    require_within("blend", options.blend, 0.0, 1.0)?;
    let other_time = options.blend_time.unwrap_or(0.0);
    let other = find_moment(clips, Some(other), other_time, ["blend-clip", "blend-time"])?;
    let mut drawn = playback.draw(mesh.clone(), clip, options.time)?;
    drawn.fade_to(&playback.draw(mesh, other, other_time)?, options.blend.unwrap_or(0.5) as f32);
    Ok(drawn)
}

/// The index of the one clip that a user means, provided that `time` is a time. Errors name these two options.
pub(crate) fn find_moment(
    clips: &[Clip],
    wanted: Option<&str>,
    time: f64,
    [clip_option, time_option]: [&'static str; 2],
) -> Result<usize> {
    if !time.is_finite() {
        return Err(Error::of_option(time_option, format!("{time} is not a time"), "give a number of seconds"));
    }
    let Some(wanted) = wanted else { return Ok(0) };
    let names: Vec<String> = clips.iter().map(|clip| clip.name.clone()).collect();
    match find_clips(clip_option, wanted, &names)?[..] {
        [index] => Ok(index),
        ref several => Err(Error::of_option(
            clip_option,
            format!("{} matches {} clips", excerpt(wanted), several.len()),
            "name one",
        )),
    }
}

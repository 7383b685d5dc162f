//! Writes one pose of a package, as the reference decoder sees it.

use std::path::Path;

use vatforge_bake::Bake;
use vatforge_core::names::find_clips;
use vatforge_core::{Error, Result, excerpt};
use vatforge_interop::ExportOptions;
use vatforge_package::manifest::Clip;
use vatforge_package::play::{Playback, Player, UniqueVertices};
use vatforge_package::{Package, StaticMesh};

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
    let defaults = export.suit(&BakeOptions::default())?;
    let settings = lossless(defaults.resolve());
    let bake = Bake::new(export.plan(&settings, None, &defaults.workers())?, &defaults.package_name(&export.stem()))?;
    let manifest = bake.manifest();
    let vertices = UniqueVertices::of_mesh(&manifest, &bake.mesh);
    draw(bake.player(manifest, vertices)?, bake.mesh.clone(), options)
}

fn draw(player: Player<'_>, mesh: StaticMesh, options: &SampleOptions) -> Result<Vec<u8>> {
    let clip = find_moment(&player.manifest.clips, options.clip.as_deref(), options.time)?;
    Playback::new(player)?.draw(mesh, clip, options.time)?.to_glb()
}

/// The index of the one clip that a user means, provided that `time` is a time.
pub(crate) fn find_moment(clips: &[Clip], wanted: Option<&str>, time: f64) -> Result<usize> {
    if !time.is_finite() {
        return Err(Error::of_option("time", format!("{time} is not a time"), "give a number of seconds"));
    }
    let Some(wanted) = wanted else { return Ok(0) };
    let names: Vec<String> = clips.iter().map(|clip| clip.name.clone()).collect();
    match find_clips("clip", wanted, &names)?[..] {
        [index] => Ok(index),
        ref several => {
            Err(Error::of_option("clip", format!("{} matches {} clips", excerpt(wanted), several.len()), "name one"))
        }
    }
}

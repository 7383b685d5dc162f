//! Writes one pose of a package, as the reference decoder sees it.

use std::path::Path;

use vatforge_core::{Staging, excerpt};
use vatforge_package::manifest::Clip;

use crate::open::Opened;
use crate::{Error, ExportOptions, PositionFormat, Result, lods};
use vatforge_core::names::find_clips;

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

    /// For another tool's export, which is sampled as [`convert`](crate::convert) would play it.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub export: ExportOptions,
}

/// Decodes a package or an export at one moment, and writes the posed mesh, with its materials and UVs, as a GLB file.
pub fn sample(package: impl AsRef<Path>, output: impl AsRef<Path>, options: &SampleOptions) -> Result<()> {
    let path = package.as_ref();
    let opened = Opened::new(path, &options.export, |convert| convert.position_format = PositionFormat::Exr32)?;
    write_pose(&opened, output.as_ref(), options).map_err(|error| error.in_file(path))
}

fn write_pose(Opened { package, inputs, .. }: &Opened, output: &Path, options: &SampleOptions) -> Result<()> {
    let manifest = &package.manifest;
    let clip = find_moment(&manifest.clips, options.clip.as_deref(), options.time)?;
    let mut mesh = lods::read(package, options.lod)?;
    package.pose(&mut mesh, clip, options.time)?;
    Ok(Staging::write_one(output, &mesh.to_glb()?, inputs)?)
}

/// The one clip that a user means, provided that `time` is a time.
pub(crate) fn find_moment<'a>(clips: &'a [Clip], wanted: Option<&str>, time: f64) -> Result<&'a Clip> {
    if !time.is_finite() {
        return Err(Error::options(format!("--time {time} is not a time"), "give a number of seconds"));
    }
    let Some(wanted) = wanted else { return Ok(&clips[0]) };
    let names: Vec<String> = clips.iter().map(|clip| clip.name.clone()).collect();
    match find_clips("clip", wanted, &names)?[..] {
        [index] => Ok(&clips[index]),
        ref several => {
            Err(Error::options(format!("--clip {} matches {} clips", excerpt(wanted), several.len()), "name one"))
        }
    }
}

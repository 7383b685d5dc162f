//! Writes another tool's layout. It is encoded from an exact package, so every source and bake option works with it.

use std::path::{Path, PathBuf};

use vatforge_core::Rule;
use vatforge_interop::{WriteOptions, Written};
use vatforge_package::Package;
use vatforge_package::manifest::{self, SUFFIX};
use vatforge_package::texture::Format;

use crate::open::Opened;
use crate::options::settings::ERROR_LIMIT;
use crate::source::Source;
use crate::{Asset, BakeOptions, Error, Finding, Mode, Normals, PositionFormat, Result, Severity, TextureInfo};

impl BakeOptions {
    /// None unless a layout was asked for.
    pub(crate) fn for_layout(&self, name: String) -> Option<WriteOptions> {
        let layout = self.layout?;
        let limits = self.layout_limits();
        Some(WriteOptions {
            layout,
            name,
            format: self.position_format.fixed().unwrap_or(Format::Exr16),
            mesh_format: self.mesh_format,
            packed_normals: self.normals == Normals::Packed,
            columns: limits.columns,
            max_size: limits.max_size,
            power_of_two: limits.power_of_two,
            compression: self.compression,
            half_float_limit: None,
        })
    }

    pub(crate) fn validate_for_layout(&self) -> Result<()> {
        let Some(writing) = self.for_layout("any".into()) else { return Ok(()) };
        let ours_only = [
            ("target", self.target.is_some()),
            ("index-uv", self.index_uv != Self::default().index_uv),
            ("mode", self.mode.is_some_and(|mode| mode != Mode::Soft)),
            ("budget", self.budget.is_some()),
            ("fps", self.thins_frames()),
            ("lods", !self.lods.is_empty()),
            ("socket", !self.sockets.is_empty()),
            ("shadow-mesh", self.shadow_mesh),
            ("cull-distance", self.cull_distance.is_some()),
            ("no-normalize", self.no_normalize),
        ];
        if let Some((flag, _)) = ours_only.into_iter().find(|(_, is_given)| *is_given) {
            let fault = "as given is for our own packages, and the other tool's shaders would not follow it";
            return Err(Error::of_option(flag, fault, format!("drop --{flag} or --layout")));
        }
        writing.check().map_err(|error| Error::options(error.cause, error.remedy))
    }
}

pub(crate) fn bake(source: &Source, output: &Path, options: &BakeOptions) -> Result<Asset> {
    let exact = BakeOptions {
        layout: None,
        mode: Some(Mode::Soft),
        mesh_format: None,
        position_format: PositionFormat::Exr32,
        normals: if options.normals == Normals::None { Normals::None } else { Normals::Texture },
        columns: None,
        power_of_two: false,
        ..options.clone()
    };
    let (opened, mut baked) = Opened::baked(source, &exact)?;
    baked.findings.retain(|finding| !["uv-half-precision", "position-error"].contains(&finding.rule.id()));
    write(&opened.package, baked, output, &source.inputs, options)
}

/// Writes a package that is already on disk in the layout that `options` name.
pub(super) fn rewrite(package: &Package, output: &Path, options: &BakeOptions) -> Result<Asset> {
    if package.manifest.mode != manifest::Mode::Soft {
        return Err(Error::new("the other tools' layouts hold soft bakes only", "bake its source with --layout"));
    }
    let kept = BakeOptions {
        name: options.name.clone(),
        layout: options.layout,
        mesh_format: options.mesh_format,
        position_format: options.position_format,
        max_error: options.max_error,
        normals: if options.normals == Normals::Packed { Normals::Packed } else { Normals::Texture },
        columns: options.columns,
        max_size: options.max_size,
        power_of_two: options.power_of_two,
        compression: options.compression,
        ..BakeOptions::default()
    };
    let possible = kept.to_settings(0.0);
    if let Some((key, _)) = options.to_settings(0.0).iter().find(|(key, value)| possible.get(*key) != Some(value)) {
        let cause = format!("the option {key} changes a bake, and this package is already baked");
        return Err(Error::options(cause, "drop it, or bake the source with --layout"));
    }
    let mut asset = Asset::of_package(&package.path, &package.manifest, None);
    let size = package.manifest.clips.iter().map(|clip| clip.bounds.diagonal()).fold(0.0, f64::max);
    asset.metrics.error_limit = Some(match options.max_error {
        None if let Some(own) = package.manifest.settings.get(ERROR_LIMIT).and_then(|limit| limit.as_f64()) => own,
        _ => options.error_limit(size),
    });
    write(package, asset, output, &Opened::files_of(package), options)
}

/// `asset` describes the package, and comes back describing what was written.
fn write(
    package: &Package,
    mut asset: Asset,
    output: &Path,
    inputs: &[PathBuf],
    options: &BakeOptions,
) -> Result<Asset> {
    let file = vatforge_core::file_name(&package.path);
    let name = options.package_name(file.strip_suffix(SUFFIX).unwrap_or(&file));
    let mut writing = options.for_layout(name).ok_or_else(|| {
        Error::options("this is already a vatforge package", "give --layout to write it for another tool's shaders")
    })?;
    let limit = asset.metrics.error_limit.unwrap_or(f64::INFINITY);
    writing.half_float_limit = (options.position_format == PositionFormat::Auto).then_some(limit);
    let written = vatforge_interop::write(package, output, inputs, &writing)?;
    // What the package had lost and what the layout loses may add up.
    let error = written.max_error + asset.metrics.max_error.unwrap_or(0.0);
    let too_far = (error > limit).then(|| position_error(written.format, error, limit, options));
    asset.add_findings(written.notes.iter().cloned().chain(too_far));
    asset.metrics.max_error = Some(error);
    Ok(described(asset, written, output))
}

/// Only a warning when the user chose the format and stated no limit.
fn position_error(format: Format, error: f64, limit: f64, options: &BakeOptions) -> Finding {
    let (error, limit) = (error * 1e3, limit * 1e3);
    let message = format!("{format} in this layout moves a vertex by {error:.3} mm, over the limit of {limit:.3} mm");
    let finding =
        Finding::new(Rule::PositionError, 1, message, "use --position-format exr32, or allow it with --max-error");
    let was_asked_for = options.position_format != PositionFormat::Auto && options.max_error.is_none();
    if was_asked_for { finding.with_severity(Severity::Warning) } else { finding }
}

fn described(mut asset: Asset, written: Written, output: &Path) -> Asset {
    let [width, height] = written.texture_size.map(|side| side as u32);
    let texture =
        |(file, format): (String, Format)| TextureInfo { files: vec![file], format: format.to_string(), width, height };
    asset.path = output.join(written.metadata_file).display().to_string();
    asset.textures = written.textures.into_iter().map(texture).collect();
    asset.clips.iter_mut().zip(&written.clip_frames).for_each(|(clip, &frames)| clip.frames = frames as u32);
    let metrics = &mut asset.metrics;
    (metrics.gpu_bytes, metrics.file_bytes) = (Some(written.gpu_bytes), Some(written.file_bytes));
    metrics.frames = Some(written.clip_frames.iter().sum::<usize>() as u64);
    (metrics.max_normal_degrees, metrics.max_tangent_degrees) = (None, None);
    asset
}

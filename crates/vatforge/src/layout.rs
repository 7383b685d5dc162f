//! Writes another tool's layout from whatever a player plays: posed frames, or a finished package.

use vatforge_bake::settings::SearchSettings;
use vatforge_core::{Finding, Result, Rule, Severity, Staging};
use vatforge_interop::{WriteOptions, Written};
use vatforge_package::StaticMesh;
use vatforge_package::play::Player;
use vatforge_package::texture::Format;

use crate::report::{Asset, TextureInfo};

/// `asset` describes what is played, and comes back describing what was staged.
pub(crate) fn stage(
    player: Player<'_>,
    mesh: StaticMesh,
    mut asset: Asset,
    writing: WriteOptions,
    search: &SearchSettings,
    staging: &mut Staging,
) -> Result<Asset> {
    let limit = asset.metrics.error_limit.unwrap_or(f64::INFINITY);
    let writing = WriteOptions { half_float_limit: (!search.is_format_stated).then_some(limit), ..writing };
    let written = vatforge_interop::write(player, mesh, staging, &writing)?;
    let too_far = (written.max_error > limit).then(|| position_error(&written, limit, search));
    asset.add_findings(written.notes.iter().cloned().chain(too_far));
    asset.path = staging.path(&writing.layout.metadata_file(&writing.name)).display().to_string();
    asset.metrics.file_bytes = Some(staging.bytes());
    Ok(described(asset, written))
}

/// It is only a warning when the user chose the format and stated no limit.
fn position_error(written: &Written, limit: f64, search: &SearchSettings) -> Finding {
    let message = format!(
        "{} in this layout moves a vertex by {:.3} mm, over the limit of {:.3} mm",
        written.format,
        written.max_error * 1e3,
        limit * 1e3
    );
    let finding =
        Finding::new(Rule::PositionError, 1, message, "use --position-format exr32, or allow it with --max-error");
    if search.is_format_stated && !search.is_error_stated { finding.with_severity(Severity::Warning) } else { finding }
}

fn described(mut asset: Asset, written: Written) -> Asset {
    let [width, height] = written.texture_size.map(|side| side as u32);
    let texture =
        |(file, format): (String, Format)| TextureInfo { files: vec![file], format: format.to_string(), width, height };
    asset.textures = written.textures.into_iter().map(texture).collect();
    asset.clips.iter_mut().zip(&written.clip_frames).for_each(|(clip, &frames)| clip.frames = frames as u32);
    asset.metrics.gpu_bytes = Some(written.gpu_bytes);
    asset.metrics.frames = Some(written.clip_frames.iter().sum::<usize>() as u64);
    asset.metrics.max_error = Some(written.max_error);
    asset
}

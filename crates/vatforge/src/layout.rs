//! Writes another tool's layout from whatever a player plays: posed frames, or a finished package.

use vatforge_bake::settings::SearchSettings;
use vatforge_bake::{Bake, Jump, Plan, PlannedClip, Proof, WorstInPlay, findings, frame_count, ladder};
use vatforge_core::{ErrorKind, Finding, Result, Rule, Severity, Staging};
use vatforge_interop::{WriteOptions, Written};
use vatforge_package::StaticMesh;
use vatforge_package::manifest::{Clip, ModeChoice};
use vatforge_package::play::{Player, UniqueVertices};
use vatforge_package::texture::Format;

use crate::options::BakeOptions;
use crate::report::{Asset, TextureInfo};
use crate::source::{Source, lossless};

/// Stages a source in a layout. Pieces are written as Rigid where the layout has that mode, unless the user wants Soft.
pub(crate) fn bake(
    source: &Source,
    writing: WriteOptions,
    options: &BakeOptions,
    staging: &mut Staging,
) -> Result<Asset> {
    if source.scene.simulation.is_some() {
        return crate::simulated_layout::bake(source, writing, options, staging);
    }
    let suited = source.suit(options);
    let in_mode = |mode| BakeOptions { mode: Some(mode), ..suited.clone() };
    let was_rigid = source.export.as_ref().is_some_and(|export| export.is_rigid) && options.mode.is_none();
    let obstacle = if !writing.layout.has_other_modes() {
        "this layout has no other mode".into()
    } else if was_rigid || matches!(options.mode, Some(ModeChoice::Bone | ModeChoice::Auto)) {
        match bake_in_mode(source, writing.clone(), &in_mode(ModeChoice::Bone), staging) {
            Err(error) if error.kind == ErrorKind::Options && options.mode != Some(ModeChoice::Bone) => {
                error.cause.to_string()
            }
            rigid => return rigid,
        }
    } else {
        String::new()
    };
    staging.discard();
    let mut asset = bake_in_mode(source, writing, &in_mode(ModeChoice::Soft), staging)?;
    let message = format!("the rigid pieces were written as Soft, with a texel for every point: {obstacle}");
    let fix = "convert the export to a package instead, or add --mode soft if this is what you want";
    asset.add_findings(was_rigid.then(|| Finding::new(Rule::LayoutLimit, 1, message, fix)));
    Ok(asset)
}

/// The frames are posed as they are written.
fn bake_in_mode(source: &Source, writing: WriteOptions, options: &BakeOptions, staging: &mut Staging) -> Result<Asset> {
    let wanted = options.resolve();
    let settings = lossless(wanted.clone());
    let mut plan = source.plan(&settings, None, &options.workers())?;
    let is_rigid = settings.search.mode == ModeChoice::Bone;
    let texels = if is_rigid { plan.model.rig.joints.len() } else { plan.model.point_count() };
    let fits = |&fps: &f64| {
        let frames = plan.timeline.clips.iter().map(|planned| frame_count(planned.clip.duration, fps) as usize).sum();
        vatforge_interop::fits(&writing, texels, frames, plan.model.settings.normals)
    };
    plan.max_fps = ladder(settings.clips.fps, plan.max_fps).into_iter().rfind(fits).unwrap_or(settings.clips.fps);
    let mut bake = Bake::new(plan, &writing.name)?;
    let mut proof = bake.prove()?;
    slide_over_jumps(bake.plan(), &mut proof);
    let manifest = bake.manifest();
    let mut asset = Asset::of_bake(&source.path, &bake, &manifest, proof);
    asset.add_findings(options.doubts(bake.plan(), &manifest));
    let points = UniqueVertices::at_origin(&manifest, &bake.mesh);
    stage(bake.player(manifest, points)?, bake.mesh.clone(), asset, writing, &wanted.search, staging)
}

/// The other tools' shaders blend across every jump, so on one side of it they are off by at least half of it.
fn slide_over_jumps(plan: &Plan<'_>, proof: &mut Proof) {
    let slide = |planned: &PlannedClip, jump: &Jump| {
        let place = planned.clip.place_of(jump.time);
        let share = place - (place - Clip::MARGIN).floor();
        jump.distance * share.max(1.0 - share)
    };
    let clips = plan.timeline.clips.iter();
    let slides =
        clips.flat_map(|planned| planned.jumps().iter().map(move |jump| (slide(planned, jump), planned, jump)));
    let Some((metres, planned, jump)) = slides.clone().max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    let place = plan.place(&planned.clip.name, jump.time, jump.point);
    let limit = plan.between_limit();
    if metres > limit {
        let mut names: Vec<&str> = slides.filter(|one| one.0 > limit).map(|one| one.1.clip.name.as_str()).collect();
        names.dedup();
        let fix = "this layout slides over a jump, so cut the clip in two there, or bake without --layout".into();
        let finding = findings::between_frames(&names, metres, &place, limit, fix);
        let is_promised = plan.settings.search.is_between_stated;
        proof.findings.push(if is_promised { finding.with_severity(Severity::Error) } else { finding });
    }
    if metres > proof.in_play.metres {
        proof.in_play = WorstInPlay { metres, place };
    }
}

/// `asset` describes what is played, and comes back describing what was staged.
pub(crate) fn stage(
    player: Player<'_>,
    mesh: StaticMesh,
    mut asset: Asset,
    writing: WriteOptions,
    search: &SearchSettings,
    staging: &mut Staging,
) -> Result<Asset> {
    let manifest = &player.manifest;
    if asset.metrics.max_error_between_frames.is_none() && manifest.clips.iter().any(|clip| !clip.jumps.is_empty()) {
        let fix = "cut the clip in two at each jump, or play the package itself";
        asset.add_findings([Finding::new(Rule::LayoutLimit, 1, "this layout slides over the package's jumps", fix)]);
    }
    // Joints may have missed the source a little already, where points are exact.
    asset.metrics.max_error = asset.metrics.max_error.filter(|_| manifest.bones.is_some());
    stage_with(asset, writing, search, staging, |staging, writing| {
        vatforge_interop::write(player, mesh, staging, writing)
    })
}

/// The error that `write` makes is added to those that `asset` has.
pub(crate) fn stage_with(
    mut asset: Asset,
    writing: WriteOptions,
    search: &SearchSettings,
    staging: &mut Staging,
    write: impl FnOnce(&mut Staging, &WriteOptions) -> Result<Written>,
) -> Result<Asset> {
    let (missed, blending) = (asset.metrics.max_error.unwrap_or(0.0), asset.metrics.max_error_between_frames);
    let mut limit = asset.metrics.error_limit.unwrap_or(f64::INFINITY);
    // A limit that holds at every instant leaves rounding only what blending has not taken.
    limit -= blending.filter(|&blending| search.is_between_stated && blending < limit).unwrap_or(0.0);
    let writing = WriteOptions { half_float_limit: (!search.is_format_stated).then_some(limit - missed), ..writing };
    let mut written = write(staging, &writing)?;
    asset.metrics.max_error_between_frames = blending.map(|blending| blending + written.max_error);
    written.max_error += missed;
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
    let texture = |(file, format, size): (String, Format, [usize; 2])| {
        let [width, height] = size.map(|side| side as u32);
        TextureInfo { files: vec![file], format: format.to_string(), width, height }
    };
    asset.textures = written.textures.into_iter().map(texture).collect();
    if asset.clips.len() == written.clip_frames.len() {
        asset.clips.iter_mut().zip(&written.clip_frames).for_each(|(clip, &frames)| clip.frames = frames as u32);
    }
    asset.metrics.gpu_bytes = Some(written.gpu_bytes);
    asset.metrics.frames = Some(written.clip_frames.iter().sum::<usize>() as u64);
    asset.metrics.max_error = Some(written.max_error);
    asset
}

//! Runs every rule. A fault that stops some rules leaves the others running.

use std::collections::BTreeSet;

use vatforge_bake::findings::half_uvs;
use vatforge_core::{Error, Finding, Result, Rule};
use vatforge_package::play::{Layer, Player, UniqueVertices};
use vatforge_package::{Manifest, Package, StaticMesh};
use vatforge_targets::Profile;

use crate::errors::{self, ClipErrors};
use crate::matching::Matched;
use crate::pass::Pass;
use crate::reference::{Reference, posing_attempts};
use crate::standards::{Original, Standards};
use crate::uv_welds::uv_welds;
use crate::verdicts::{Accuracy, Verdicts};
use crate::{attributes, colors, images, index_uv, lods, mesh, motion, parts, simulation, stale};

/// Twice what a bake allows. Clips may share frames, so a small package can claim any number.
const MAX_FRAMES: u64 = 2_000_000;
const MAX_VERTEX_FRAMES: u64 = 100_000_000_000;
/// The frames of jumps are held in memory. This is a whole texture of 8192 x 8192.
const MAX_JUMP_TEXELS: u64 = 1 << 26;

/// What a check found.
#[derive(Debug, Default)]
pub struct Examined {
    pub findings: Vec<Finding>,
    pub accuracy: Accuracy,
    /// Each clip's errors, if they were asked for and there was a source.
    pub clip_errors: Option<Vec<ClipErrors>>,
    /// A package's mesh, unless it could not be read.
    pub mesh: Option<StaticMesh>,
    /// What a package's textures take on a GPU, by their own headers.
    pub gpu_bytes: u64,
}

/// Looks at a package's files, and then plays it.
pub fn examine_package(
    package: &Package,
    original: Option<&Original<'_>>,
    standards: &Standards<'_>,
) -> Result<Examined> {
    let manifest = &package.manifest;
    let limits = standards.limits;
    let mut findings = Vec::new();
    let images = images::examine(package, &mut findings);
    let mesh = mesh::read(package, &manifest.mesh.file, limits, &mut findings);
    let vertices =
        mesh.as_ref().map(|mesh| index_uv::examine(manifest, &manifest.mesh.file, mesh, limits, &mut findings));
    findings.extend(mesh.iter().filter_map(|mesh| half_uvs(manifest, mesh)));
    findings.extend(mesh.iter().filter_map(|mesh| uv_welds(manifest, mesh, standards.profile.as_ref())));
    findings.extend(mesh.iter().filter_map(|mesh| parts::torn_triangles(manifest, &manifest.mesh.file, mesh)));
    let mut lightened = Vec::new();
    for (level, file) in manifest.mesh_files().skip(1).enumerate() {
        let Some(lighter) = mesh::read(package, file, limits, &mut findings) else { continue };
        findings.extend(parts::torn_triangles(manifest, file, &lighter));
        let own = index_uv::examine(manifest, file, &lighter, limits, &mut findings);
        match manifest.levels.lods.get(level).filter(|lod| lod.influences.is_some() && manifest.bones.is_some()) {
            Some(lod) => lightened.push((lod, own)),
            None => findings.extend(vertices.as_ref().and_then(|full| index_uv::strays(&own, full, file))),
        }
    }
    let changed_files = stale::changed_files(package, &standards.workers);
    findings.extend(stale::of_files(&changed_files));

    // When nothing can be played, the texels are still looked at.
    let player = package.player(vertices.unwrap_or_default()).or_else(|error| {
        images::add_failure(manifest, &manifest.position, &error, &mut findings);
        package.player(UniqueVertices::default())
    })?;
    let stale_source = original.and_then(|original| stale::of_source(manifest, &original.files));
    let play =
        Play { player: &player, mesh: mesh.as_ref(), changed_files, is_stale: stale_source.is_some(), standards };
    findings.extend(stale_source);
    let mut examined = play.run(original, findings).map_err(|error| error.in_file(&package.path))?;

    examined.findings.extend(lods::examine(package, &player.vertices, &lightened, &standards.workers)?);
    let budget = limits.budget.or(standards.settings.search.budget);
    examined.findings.extend(images.unloadable(manifest, standards));
    examined.findings.extend(images::over_budget(images.gpu_bytes, budget));
    examined.findings.extend(standards.profile.iter().flat_map(|profile| unplayable(manifest, profile)));
    Ok(Examined { mesh, gpu_bytes: images.gpu_bytes, ..examined })
}

/// Plays something that has no package's files, such as another tool's export.
pub fn examine_player(
    player: &Player<'_>,
    mesh: &StaticMesh,
    original: &Original<'_>,
    standards: &Standards<'_>,
) -> Result<Examined> {
    let play = Play { player, mesh: Some(mesh), changed_files: BTreeSet::new(), is_stale: false, standards };
    play.run(Some(original), Vec::new())
}

fn unplayable(manifest: &Manifest, profile: &Profile) -> impl Iterator<Item = Finding> {
    let fbx = (!profile.plays_fbx && manifest.mesh.file.ends_with(".fbx")).then(|| {
        let message = format!("the player for {} cannot load an FBX mesh", profile.title);
        Finding::new(Rule::StaticMesh, 1, message, "bake the package again, without --mesh-format")
    });
    let index_uv = (!profile.index_uv_sets.contains(&manifest.mesh.index_uv)).then(|| {
        let message = format!("the player for {} cannot read TEXCOORD_{}", profile.title, manifest.mesh.index_uv);
        Finding::new(Rule::IndexUv, 1, message, "bake the package again, with --target")
    });
    fbx.into_iter().chain(index_uv)
}

/// The part of a check that decodes every frame.
struct Play<'a, 'p> {
    player: &'a Player<'p>,
    mesh: Option<&'a StaticMesh>,
    changed_files: BTreeSet<String>,
    /// Whether the source has changed since the bake.
    is_stale: bool,
    standards: &'a Standards<'a>,
}

impl Play<'_, '_> {
    /// `findings` are those about the files, which may explain an error.
    fn run(&self, original: Option<&Original<'_>>, mut findings: Vec<Finding>) -> Result<Examined> {
        let Self { player, standards, .. } = *self;
        let manifest = &player.manifest;
        require_affordable(player)?;
        if manifest.mode.is_transient() {
            return simulation::examine(player, self.mesh, original, standards, findings);
        }
        let attempts = posing_attempts(standards.settings, manifest);
        let mut find =
            |scene| Reference::find(scene, &attempts, manifest, self.is_stale, &standards.workers, &mut findings);
        let reference = original.map(|original| find(original.scene)).transpose()?.flatten();
        let matched = reference.as_ref().filter(|_| !player.vertices.list.is_empty());
        let matched = matched.map(|reference| Matched::new(reference, player)).transpose()?;
        let matched = matched.as_ref();
        let pass = Pass::new(player, matched, &self.changed_files, standards.keeps_clip_errors);
        let tally = &pass.run(&standards.workers, &mut findings)?;

        let is_damaged = findings.iter().any(|one| matches!(one.rule, Rule::Stale | Rule::IndexUv | Rule::Texture));
        let verdicts = Verdicts { manifest, standards, vertices: &player.vertices, tally, matched, is_damaged };
        let accuracy = verdicts.give(&mut findings)?;
        if let Some(matched) = matched {
            colors::compare(player, matched, standards, &mut findings)?;
            attributes::compare(player, matched, standards, &mut findings)?;
        }
        if let Some((reference, limit)) = reference.as_ref().zip(accuracy.error_limit).filter(|_| !standards.is_foreign)
        {
            findings.extend(motion::differences(manifest, reference.plan.model.scene, &reference.clips, limit));
        }
        if accuracy.max_error.is_some() && findings.iter().all(|one| one.rule != Rule::PositionError) {
            findings
                .extend(matched.zip(self.mesh).and_then(|(matched, mesh)| matched.topology(mesh, &player.vertices)));
            if let Some((matched, limit)) = matched.zip(accuracy.error_limit).filter(|_| !standards.is_foreign) {
                findings.extend(parts::differences(player, matched, limit)?);
            }
        }
        let has_clip_errors = standards.keeps_clip_errors && accuracy.worst.is_some();
        let clip_errors = has_clip_errors.then(|| errors::by_clip(manifest, &player.vertices, tally));
        Ok(Examined { findings, accuracy, clip_errors, ..Examined::default() })
    }
}

fn require_affordable(player: &Player<'_>) -> Result<()> {
    let played: u64 = player.manifest.clips.iter().map(|clip| u64::from(clip.stored_frames())).sum();
    let of_jumps: u64 = player.manifest.clips.iter().map(|clip| 2 * clip.jumps.len() as u64).sum();
    let jump_texels = of_jumps * Layer::positions(&player.manifest).block_texels() as u64;
    let frames = played.max(player.manifest.frame_count.into());
    let vertices = player.vertices.list.len() as u64;
    if frames <= MAX_FRAMES && frames * vertices <= MAX_VERTEX_FRAMES && jump_texels <= MAX_JUMP_TEXELS {
        return Ok(());
    }
    let cause = format!("{frames} frames of {vertices} vertices are more than a check takes");
    Err(Error::new(cause, "bake the package again, with fewer clips or a lower --fps"))
}

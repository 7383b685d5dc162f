//! Runs every rule on one package. A fault that stops some rules leaves the others running.

use vatforge_deform::Level;
use vatforge_package::{BoneDecoder, Manifest, Meter, Package, StaticMesh};

use super::matching::Matched;
use super::pass::Pass;
use super::probes::{KEEP_UVS, Probes};
use super::reference::Reference;
use super::verdicts::Verdicts;
use super::words::REBAKE;
use super::{ClipErrors, errors, images, mesh, player, stale};
use crate::source::Source;
use crate::{Asset, BakeOptions, CheckOptions, Error, ErrorKind, Finding, Result, findings, motion};
use vatforge_core::{Rule, Workers};

/// Twice what a bake allows. Clips may share frames, so a small package can claim any number.
const MAX_FRAMES: u64 = 2_000_000;
const MAX_VERTEX_FRAMES: u64 = 100_000_000_000;

pub(super) struct Examination<'a> {
    pub package: &'a Package,
    pub source: Option<&'a Source>,
    /// The bake's.
    pub settings: &'a BakeOptions,
    pub options: &'a CheckOptions,
    pub by_clip: bool,
}

impl Examination<'_> {
    pub fn run(&self) -> Result<(Asset, Option<Vec<ClipErrors>>)> {
        let (package, manifest, limits) = (self.package, &self.package.manifest, &self.options.limits);
        let mut findings = Vec::new();
        let profile = self.options.target.or(self.settings.target).map(|target| target.profile());
        // A size that the bake was told to use is no surprise.
        let chosen_side = self.settings.max_size.filter(|_| self.options.target.is_none());
        let gpu_bytes = images::examine(package, limits, profile.as_ref(), chosen_side, &mut findings);
        findings.extend(images::over_budget(gpu_bytes, limits.budget.or(self.settings.budget)));
        if let Some(profile) =
            profile.as_ref().filter(|profile| !profile.plays_fbx && manifest.mesh.file.ends_with(".fbx"))
        {
            let message = format!("the player for {} cannot load an FBX mesh", profile.title);
            findings.push(Finding::new(Rule::StaticMesh, 1, message, "bake the package again, without --mesh-format"));
        }
        if let Some(profile) = profile.filter(|profile| !profile.index_uv_sets.contains(&manifest.mesh.index_uv)) {
            let message = format!("the player for {} cannot read TEXCOORD_{}", profile.title, manifest.mesh.index_uv);
            findings.push(Finding::new(Rule::IndexUv, 1, message, "bake the package again, with --target"));
        }

        let mesh = mesh::read(package, &manifest.mesh.file, limits, &mut findings);
        let probes = mesh.as_ref().map(|mesh| Probes::new(manifest, &manifest.mesh.file, mesh, limits, &mut findings));
        findings.extend(mesh.iter().filter_map(|mesh| findings::half_uvs(manifest, mesh)));
        for file in manifest.mesh_files().skip(1) {
            let Some(lighter) = mesh::read(package, file, limits, &mut findings) else { continue };
            let own = Probes::new(manifest, file, &lighter, limits, &mut findings);
            findings.extend(probes.as_ref().and_then(|full| own.strays_from(full, file)));
        }
        let mut asset = Asset::of_package(&package.path, manifest, mesh.as_ref());
        asset.metrics.gpu_bytes = Some(gpu_bytes);
        asset.metrics.file_bytes = Some(file_bytes(package));

        let errors = self
            .play(mesh.as_ref(), &probes.unwrap_or_default(), &mut asset, &mut findings)
            .map_err(|error| error.in_file(&package.path))?;
        asset.add_findings(findings);
        Ok((asset, errors))
    }

    fn play(
        &self,
        mesh: Option<&StaticMesh>,
        probes: &Probes,
        asset: &mut Asset,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<Vec<ClipErrors>>> {
        let (package, manifest, meter) = (self.package, &self.package.manifest, Meter(Level::new()));
        require_affordable(manifest, probes)?;
        let changed_files = &stale::changed_files(package);
        let stale_source = self.source.and_then(|source| stale::of_source(manifest, source));
        let (is_stale, attempts) = (stale_source.is_some(), self.posing_options());
        findings.extend(stale::of_files(changed_files).into_iter().chain(stale_source));
        let reference = self.reference(&attempts, is_stale, findings)?;

        let bones = manifest.bones.as_ref().map(|bones| BoneDecoder::new(package, bones)).transpose();
        if let Err(error) = &bones {
            let is_culprit = |name: &String| error.file.as_ref().is_some_and(|path| path.ends_with(name));
            let culprit =
                manifest.textures().map(|(texture, _)| texture).find(|texture| texture.files.iter().any(is_culprit));
            images::add_failure(culprit.unwrap_or(&manifest.position), error, findings);
        }
        // Without its pivots and influences nothing can be played, but the texels are still looked at.
        let probes = if bones.is_ok() { probes } else { &Probes::default() };
        let player = &*player::for_package(package, bones.unwrap_or_default(), probes, meter);
        let matched = reference.as_ref().filter(|_| !probes.list.is_empty());
        let matched = matched.map(|reference| Matched::new(reference, package, probes, player)).transpose()?;
        let matched = matched.as_ref();
        let workers = Workers::new(self.options.threads, &self.options.monitor);
        let pass = Pass { package, probes, player, matched, changed_files, meter, by_clip: self.by_clip };
        let tally = &pass.run(&workers, findings)?;

        let is_damaged =
            findings.iter().any(|one| one.rule == Rule::Stale || one.fix == KEEP_UVS || one.fix == images::KEEP_AWAY);
        let (settings, limits) = (self.settings, &self.options.limits);
        Verdicts { manifest, settings, limits, probes, tally, matched, is_damaged }.give(asset, findings)?;
        if let (Some(Reference { plan, clips, .. }), Some(limit)) = (&reference, asset.metrics.error_limit)
            // Other tools' layouts store no track.
            && settings.layout.is_none()
        {
            findings.extend(motion::differences(manifest, plan.model.scene, clips, limit));
        }
        if asset.metrics.max_error.is_some() && findings.iter().all(|one| one.rule != Rule::PositionError) {
            findings.extend(matched.zip(mesh).and_then(|(matched, mesh)| matched.topology(mesh, probes)));
        }
        Ok((self.by_clip && asset.worst.is_some()).then(|| errors::by_clip(manifest, probes, tally)))
    }

    /// The bake's options, and then the same without its choice of clips, which a changed source may not satisfy.
    fn posing_options(&self) -> [BakeOptions; 2] {
        let clips = &self.package.manifest.clips;
        let exact = BakeOptions {
            threads: self.options.threads,
            monitor: self.options.monitor.clone(),
            rest_pose: clips.iter().any(|clip| clip.source.animation.is_none()),
            looping: Vec::new(),
            once: Vec::new(),
            ..self.settings.clone()
        };
        [exact.clone(), BakeOptions { clips: Vec::new(), rest_pose: true, ..exact }]
    }

    fn reference<'r>(
        &'r self,
        attempts: &'r [BakeOptions; 2],
        is_stale: bool,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<Reference<'r>>> {
        let Some(source) = self.source else { return Ok(None) };
        let manifest = &self.package.manifest;
        let attempt = |options| Reference::new(&source.scene, options, manifest, is_stale);
        match attempt(&attempts[0]).or_else(|_| attempt(&attempts[1])) {
            Ok(reference) => {
                findings.extend(reference.findings(manifest));
                Ok(Some(reference))
            }
            Err(error) if error.kind() == ErrorKind::Cancelled => Err(error),
            Err(error) => {
                let message = format!("the source can no longer be posed as the bake did: {}", error.cause);
                findings.push(Finding::new(Rule::PositionError, 1, message, REBAKE));
                Ok(None)
            }
        }
    }
}

fn require_affordable(manifest: &Manifest, probes: &Probes) -> Result<()> {
    let played: u64 = manifest.clips.iter().map(|clip| u64::from(clip.frame_count)).sum();
    let (frames, vertices) = (played.max(manifest.frame_count.into()), probes.list.len() as u64);
    if frames <= MAX_FRAMES && frames * vertices <= MAX_VERTEX_FRAMES {
        return Ok(());
    }
    let cause = format!("{frames} frames of {vertices} vertices are more than a check takes");
    Err(Error::new(cause, "bake the package again, with fewer clips or a lower --fps"))
}

/// With the engine files, as a bake counts them.
fn file_bytes(package: &Package) -> u64 {
    let manifest = &package.manifest;
    let others =
        manifest.hashes.keys().filter(|name| vatforge_core::relative_path(name).is_ok() && !name.contains("../"));
    let names: std::collections::BTreeSet<&String> = manifest.files().chain(others).collect();
    let paths = names.into_iter().map(|name| package.file(name)).chain([package.path.clone()]);
    paths.filter_map(|path| Some(path.metadata().ok()?.len())).sum()
}

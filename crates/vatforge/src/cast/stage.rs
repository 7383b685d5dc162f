//! Bakes a cast: chooses the frames and joints for all members at once, then measures and writes each.

use std::collections::BTreeMap;

use vatforge_bake::settings::Normals;
use vatforge_bake::{CastBake, PartChoice, Plan, Settings, named_nodes};
use vatforge_core::names::glob;
use vatforge_core::{Context, Result, Rule, Staging};
use vatforge_package::manifest;
use vatforge_scene::Scene;

use super::models::{Models, member_name};
use crate::bake::{Shared, Staged, stage_package};
use crate::options::BakeOptions;

/// These are about the clips, which all members have in common, so only the first model's report has them.
const OF_CLIPS: [Rule; 3] = [Rule::Jump, Rule::NoRootMotion, Rule::StillClip];

/// Gives a package for each model. The first holds the files that they share.
pub(crate) fn stage_cast(
    models: &Models,
    ensemble: &Scene,
    options: &BakeOptions,
    new_staging: &dyn Fn() -> Staging,
) -> Result<Vec<Staged>> {
    let lead_name = options.package_name(&models.lead().stem());
    let names: Vec<String> =
        [lead_name.clone()].into_iter().chain(options.cast.iter().map(|path| member_name(path))).collect();
    let own_options = member_options(models, options)?;
    let own_settings: Vec<Settings> = own_options.iter().map(BakeOptions::resolve).collect();
    let workers = options.workers();
    let mut plans = Vec::new();
    for (source, settings) in models.sources.iter().zip(&own_settings) {
        let plan = source.plan(settings, options.target, &workers).in_file(&source.path)?;
        CastBake::check_member(&plan).in_file(&source.path)?;
        plans.push(plan);
    }

    // Only positions decide the frames and the format. Each member's normals are measured afterwards.
    let mut settings = options.resolve();
    settings.textures.normals = Normals::None;
    settings.mesh.tangents = Some(false);
    settings.sections = Default::default();
    let cast =
        CastBake::new(Plan::of_cast(ensemble, &settings, &plans)?, &format!("{lead_name}{}", manifest::Cast::SUFFIX))?;

    let (mut files, mut shared_bytes) = (BTreeMap::new(), 0);
    // On failure, the first staging must be dropped last, since it is the one that removes the folders that it made.
    let mut staged: Vec<Staged> = Vec::new();
    for (index, (plan, source)) in plans.into_iter().zip(&models.sources).enumerate() {
        let mut staging = new_staging();
        if index == 0 {
            cast.write_shared(&mut staging)?;
            (files, shared_bytes) = (staging.hashes().clone(), staging.bytes());
        }
        let own_file = if index == 0 { 0 } else { source.scene.sources.len() - 1 };
        let entry = manifest::Cast { members: names.clone(), source: own_file, size: cast.size() };
        let bake = cast.member(plan, &names[index]).in_file(&source.path)?;
        let shared = Some(Shared { cast: entry, files: &files });
        let mut package =
            stage_package(bake, &names[index], source, &own_options[index], shared, staging).in_file(&source.path)?;
        if index == 0 {
            package.asset.add_findings(cast.findings().iter().cloned());
        } else {
            package.asset.metrics.file_bytes = Some(package.staging.bytes() + shared_bytes);
            package.asset.findings.retain(|finding| !OF_CLIPS.contains(&finding.rule));
        }
        staged.insert(0, package);
    }
    staged.reverse();
    Ok(staged)
}

/// A pattern for mesh nodes need only match in one member, so each keeps those that concern it.
fn member_options(models: &Models, options: &BakeOptions) -> Result<Vec<BakeOptions>> {
    let of_member = |index: usize| BakeOptions {
        name: options.name.clone().filter(|_| index == 0),
        mode: Some(manifest::ModeChoice::Bone),
        cast: Vec::new(),
        ..options.clone()
    };
    let count = models.sources.len();
    let mut all: Vec<BakeOptions> = (0..count).map(of_member).collect();
    let choose = |index: usize, options: &BakeOptions| {
        let source = &models.sources[index];
        PartChoice::new(&source.scene, &options.resolve().parts, &[]).in_file(&source.path)
    };

    let unfiltered: Vec<_> = (0..count).map(|index| choose(index, &BakeOptions::default())).collect::<Result<_>>()?;
    let has_node =
        |index: usize, pattern: &str| unfiltered[index].nodes.iter().map(|node| &*node.name).any(glob(pattern));
    for (index, own) in all.iter_mut().enumerate() {
        own.exclude = concerning(&options.exclude, index, count, &has_node);
        // To keep no pattern would include everything, so a model that has nothing included is left to be refused.
        let include = concerning(&options.include, index, count, &has_node);
        if !include.is_empty() {
            own.include = include;
        }
    }

    let chosen: Vec<_> = (0..count).map(|index| choose(index, &all[index])).collect::<Result<_>>()?;
    let bakes_node =
        |index: usize, pattern: &str| !named_nodes(&models.sources[index].scene, &chosen[index], pattern).is_empty();
    for (index, own) in all.iter_mut().enumerate() {
        own.parts = concerning(&options.parts, index, count, &bakes_node);
        own.untinted = concerning(&options.untinted, index, count, &bakes_node);
    }
    Ok(all)
}

/// The patterns that match in one of `count` members. The first also keeps those that match nowhere, and reports them.
fn concerning(patterns: &[String], member: usize, count: usize, matches: &dyn Fn(usize, &str) -> bool) -> Vec<String> {
    let concerns =
        |pattern: &&String| matches(member, pattern) || member == 0 && !(1..count).any(|other| matches(other, pattern));
    patterns.iter().filter(concerns).cloned().collect()
}

//! The reasons why a model cannot be played by skinning.

use std::collections::HashSet;

use vatforge_core::{Error, Result, excerpt};
use vatforge_deform::Palette;
use vatforge_package::manifest::Bones;
use vatforge_scene::{CacheBinding, Property};

use super::layouts::joint_layout;
use crate::plan::Plan;
use crate::settings::{Normals, Pace};

/// Joints times frames. Each takes about 130 bytes of memory while it is baked.
pub(super) const MAX_JOINT_FRAMES: u64 = 1 << 24;
/// Exporters leave about this much noise in a weight that was never keyed.
const WEIGHT_NOISE: f32 = 1e-5;
const USE_SOFT: &str = "use --mode soft";

fn refusal(reason: String, remedy: &str) -> Result<()> {
    Err(Error::options(format!("bone mode cannot play this model: {reason}"), remedy))
}

/// Checks what can be told without posing a frame.
pub(super) fn check_rig(plan: &Plan<'_>) -> Result<()> {
    let scene = plan.model.scene;
    let joints = plan.model.rig.joints.len();
    if let Some(part) = plan.baked_parts().find(|part| part.geometry.colors.is_some()) {
        let name = excerpt(&scene.node_label(part.node));
        return refusal(format!("the colours of {name} change, and only soft mode has a colour texture"), USE_SOFT);
    }
    if plan.carrying.is_some() {
        return refusal("only soft mode has a texture of attributes".into(), "drop --attribute, or use --mode soft");
    }
    let moves_freely = |binding: &CacheBinding| !binding.cache.is_residual();
    if let Some(part) = plan.baked_parts().find(|part| part.geometry.cache.as_ref().is_some_and(moves_freely)) {
        let name = excerpt(&scene.node_label(part.node));
        return refusal(
            format!(
                "{name} moves point by point, by a cache or a deformer, and not as rigid pieces within --max-error"
            ),
            USE_SOFT,
        );
    }
    if joints > Bones::MAX_JOINTS {
        return refusal(format!("it has {joints} joints, and the limit is {}", Bones::MAX_JOINTS), USE_SOFT);
    }
    // A cast has fewer joints in its texture than in its rig, by a number that is not known yet.
    if plan.settings.search.pace != Pace::Fewest && scene.casting.is_none() {
        joint_layout(plan, joints, if plan.settings.packs_joints() { 1 } else { 2 })?;
    }
    check_frames(plan)
}

pub(super) fn check_frames(plan: &Plan<'_>) -> Result<()> {
    plan.require_affordable()?;
    let joints = plan.model.rig.joints.len();
    let frames = plan.timeline.frame_count();
    if joints as u64 * frames > MAX_JOINT_FRAMES {
        let reason = format!("{joints} joints times {frames} frames is over the limit of {MAX_JOINT_FRAMES}");
        return refusal(reason, "use a lower --fps, fewer clips or --mode soft");
    }
    Ok(())
}

/// Normals come last, so that the flag for them is offered only when it is enough.
pub(super) fn check_motion(plan: &Plan<'_>, palettes: &[Palette]) -> Result<()> {
    check_morphs(plan, palettes)?;
    check_normals(plan)
}

pub(super) fn has_keyed_morphs(plan: &Plan<'_>) -> bool {
    let animations = plan.timeline.clips.iter().filter_map(|planned| planned.animation);
    let mut channels = animations.flat_map(|index| &plan.model.scene.animations[index].channels);
    !plan.model.rig.morphs.is_empty()
        && channels.any(|channel| channel.property == Property::Weights && channel.track.moves())
}

pub(super) fn check_normals(plan: &Plan<'_>) -> Result<()> {
    let settings = plan.settings;
    if settings.textures.normals == Normals::None || settings.skin.skins_normals || !plan.model.has_deforming_faces() {
        return Ok(());
    }
    let why =
        if settings.mesh.hard_edge_degrees.is_some() { "--hard-edge-angle asks for it" } else { "the source has none" };
    let reason = format!("its normals are recomputed from faces that change shape, because {why}");
    refusal(reason, "add --skin-normals to skin the rest pose's normals instead, or use --mode soft")
}

fn check_morphs(plan: &Plan<'_>, palettes: &[Palette]) -> Result<()> {
    let scene = plan.model.scene;
    let mut shaping = HashSet::new();
    for part in plan.baked_parts() {
        let targets = part.geometry.morphs.iter().enumerate().filter(|(_, deltas)| !deltas.is_empty());
        shaping.extend(targets.map(|(target, _)| (part.node, target)));
    }
    for (morph, &(node, target)) in plan.model.rig.morphs.iter().enumerate().filter(|(_, key)| shaping.contains(key)) {
        let first = palettes[0].morph_weights[morph];
        let frame = palettes.iter().position(|palette| (palette.morph_weights[morph] - first).abs() > WEIGHT_NOISE);
        if let Some((planned, _)) = frame.and_then(|frame| plan.timeline.locate(frame as u32)) {
            let target = scene.nodes[node].morph_names.get(target).map_or(target.to_string(), |name| excerpt(name));
            let (node, clip) = (excerpt(&scene.node_label(node)), excerpt(&planned.clip.name));
            let remedy = "use --mode soft, or leave out that clip with --clip or that node with --exclude";
            return refusal(format!("morph target {target} of {node} moves in clip {clip}"), remedy);
        }
    }
    Ok(())
}

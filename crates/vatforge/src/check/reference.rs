//! The source, made ready to be posed as the bake posed it.

use vatforge_core::Rule;
use vatforge_deform::{Binding, Model, Span};
use vatforge_package::Manifest;
use vatforge_package::manifest::Clip;
use vatforge_scene::{Part, Scene};

use super::words::REBAKE;
use crate::plan::{Plan, PlannedClip};
use crate::{BakeOptions, Finding, Place, Result, findings};
use vatforge_core::names::list;

pub(super) struct Reference<'a> {
    pub plan: Plan<'a>,
    /// For each of the manifest's clips, with its times but the source's `interpolate`. None if the source lacks it.
    pub clips: Vec<Option<PlannedClip>>,
    /// It has changed since the bake.
    pub is_stale: bool,
    /// For a package in bone mode, whose mesh is in the bind pose.
    binding: Option<Binding>,
}

impl<'a> Reference<'a> {
    pub fn new(scene: &'a Scene, options: &'a BakeOptions, manifest: &Manifest, is_stale: bool) -> Result<Self> {
        let plan = Plan::new(scene, options)?;
        let planned = &plan.timeline.clips;
        let counterpart = |(index, clip): (usize, &Clip)| {
            let has_name = |planned: &&PlannedClip| planned.clip.name == clip.name;
            let has_number = |PlannedClip { clip: Clip { source, .. }, .. }: &&PlannedClip| {
                (source.file, source.animation) == (clip.source.file, clip.source.animation)
            };
            // A new export may have reordered the clips, and a hand may have renamed those of the manifest.
            let found = (planned.get(index).filter(|one| has_name(one) && has_number(one)))
                .or_else(|| planned.iter().filter(has_name).find(|one| is_stale || has_number(one)))
                .or_else(|| planned.iter().find(has_number))?;
            let mut own = found.clone();
            (own.clip.source.start, own.clip.duration, own.clip.frame_count) =
                (clip.source.start, clip.duration, clip.frame_count);
            Some(own)
        };
        let clips = manifest.clips.iter().enumerate().map(counterpart).collect();
        let bind = |model: &Model<'_>| {
            Binding::new(model, &model.palette(&planned[0].frame_pose(scene, 0))?, |point| model.influences(point))
        };
        let binding = manifest.bones.as_ref().map(|_| bind(&plan.model)).transpose()?;
        Ok(Self { plan, clips, is_stale, binding })
    }

    /// Every point as the package's mesh should have it.
    pub fn rest(&self) -> Span<'_> {
        self.binding.as_ref().map_or_else(|| self.plan.model.rest(0..self.plan.model.point_count()), Binding::shape)
    }

    pub fn findings(&self, manifest: &Manifest) -> impl Iterator<Item = Finding> {
        let scene = self.plan.model.scene;
        let parts: Vec<&Part> = self.plan.parts.baked.iter().map(|&part| &scene.parts[part]).collect();
        let lost = manifest.clips.iter().zip(&self.clips).filter(|(_, planned)| planned.is_none());
        let lost: Vec<&String> = lost.map(|(clip, _)| &clip.name).collect();
        let message = format!("the source has no clip for {}", list(&lost));
        let lost = (!lost.is_empty()).then(|| Finding::new(Rule::PositionError, lost.len(), message, REBAKE));
        lost.into_iter().chain(findings::repaired_weights(scene, &parts))
    }

    pub fn place(&self, clip: &Clip, time: f64, point: u32) -> Place {
        let (model, scene) = (&self.plan.model, self.plan.model.scene);
        let owner = model.parts.iter().find(|part| part.vertices.iter().any(|vertex| vertex.point == point));
        let part = &scene.parts[owner.unwrap_or(&model.parts[0]).part];
        let joint = || scene.node_label(model.rig.joints[model.strongest_joint(point as usize) as usize].node);
        Place {
            clip: clip.name.clone(),
            time,
            part: scene.node_label(part.node),
            joint: part.skin.is_some().then(joint),
        }
    }
}

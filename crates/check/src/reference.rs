//! The source, made ready to be posed as the bake posed it.

use vatforge_bake::findings::{jumps, repaired_weights};
use vatforge_bake::{Plan, PlannedClip, Settings, bind_pose};
use vatforge_core::names::list;
use vatforge_core::{ErrorKind, Finding, Result, Rule, Workers};
use vatforge_deform::{Binding, Span};
use vatforge_package::Manifest;
use vatforge_package::manifest::Clip;
use vatforge_scene::{Part, Scene};

use crate::words::REBAKE;

pub(crate) struct Reference<'a> {
    pub plan: Plan<'a>,
    /// For each of the manifest's clips, with its times but the source's `interpolate`. None if the source lacks it.
    pub clips: Vec<Option<PlannedClip>>,
    /// Whether the source has changed since the bake.
    pub is_stale: bool,
    /// The mesh's shape, in a mode where that is not the rest pose.
    binding: Option<Binding>,
}

/// The bake's settings, and then the same without its choice of clips, which a changed source may not satisfy.
pub(crate) fn posing_attempts(settings: &Settings, manifest: &Manifest) -> [Settings; 2] {
    let mut exact = settings.clone();
    exact.clips.adds_rest_pose = manifest.clips.iter().any(|clip| clip.source.animation.is_none());
    exact.clips.looping.clear();
    exact.clips.once.clear();
    let mut lenient = exact.clone();
    lenient.clips.choices.clear();
    lenient.clips.adds_rest_pose = true;
    [exact, lenient]
}

impl<'a> Reference<'a> {
    /// Uses the first of the attempts that works. When neither does, that is a finding.
    pub fn find(
        scene: &'a Scene,
        attempts: &'a [Settings; 2],
        manifest: &Manifest,
        is_stale: bool,
        workers: &Workers,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<Self>> {
        let attempt = |settings| Self::new(Plan::new(scene, settings, workers)?, manifest, is_stale);
        match attempt(&attempts[0]).or_else(|_| attempt(&attempts[1])) {
            Ok(reference) => {
                findings.extend(reference.findings(manifest));
                Ok(Some(reference))
            }
            Err(error) if error.kind == ErrorKind::Cancelled => Err(error),
            Err(error) => {
                let message = format!("the source can no longer be posed as the bake did: {}", error.cause);
                findings.push(Finding::new(Rule::PositionError, 1, message, REBAKE));
                Ok(None)
            }
        }
    }

    fn new(plan: Plan<'a>, manifest: &Manifest, is_stale: bool) -> Result<Self> {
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
            own.follow(clip);
            Some(own)
        };
        let clips = manifest.clips.iter().enumerate().map(counterpart).collect();
        let binding = bind_pose(manifest.mode, &plan)?;
        Ok(Self { plan, clips, is_stale, binding })
    }

    /// The size that the bake took its limits from, if a search has since moved the frames that would show it.
    pub fn size_on_other_frames(&self) -> Result<Option<f64>> {
        let usual = self.plan.timeline.clips.iter().map(|planned| planned.clip.frame_count);
        let stored = self.clips.iter().flatten().map(|planned| planned.clip.frame_count);
        let is_retimed = !self.is_stale && self.clips.len() == usual.len() && !usual.eq(stored);
        is_retimed.then(|| self.plan.size_before_search()).transpose()
    }

    /// Every point as the package's mesh should have it.
    pub fn rest(&self) -> Span<'_> {
        self.binding.as_ref().map_or_else(|| self.plan.model.rest(0..self.plan.model.point_count()), Binding::shape)
    }

    fn findings(&self, manifest: &Manifest) -> impl Iterator<Item = Finding> {
        let scene = self.plan.model.scene;
        let parts: Vec<&Part> = self.plan.baked_parts().collect();
        let lost = manifest.clips.iter().zip(&self.clips).filter(|(_, planned)| planned.is_none());
        let lost: Vec<&String> = lost.map(|(clip, _)| &clip.name).collect();
        let message = format!("the source has no clip for {}", list(&lost));
        let lost = (!lost.is_empty()).then(|| Finding::new(Rule::PositionError, lost.len(), message, REBAKE));
        lost.into_iter().chain(jumps(self.clips.iter().flatten())).chain(repaired_weights(scene, &parts))
    }
}

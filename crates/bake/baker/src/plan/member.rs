//! The plan of a whole cast, and what the plan of each member takes from it.

use vatforge_core::Result;
use vatforge_deform::{Drawing, Palette};
use vatforge_scene::Scene;

use super::frames::Plan;
use super::parts::PartChoice;
use crate::clips::Timeline;
use crate::settings::Settings;

impl<'a> Plan<'a> {
    /// Plans just those parts that the members have chosen. `ensemble` has the parts of each member's scene in turn.
    pub fn of_cast(ensemble: &'a Scene, settings: &'a Settings, members: &[Plan<'_>]) -> Result<Self> {
        let (mut drawings, mut baked, mut first) = (Vec::new(), Vec::new(), 0);
        for member in members {
            baked.extend(member.parts.baked.iter().map(|part| first + part));
            drawings.extend(member.parts.drawings.iter().map(|own| Drawing { part: first + own.part, ..*own }));
            first += member.model.scene.parts.len();
        }
        let parts = PartChoice { baked, drawings, nodes: Vec::new(), idle_excludes: Vec::new(), findings: Vec::new() };
        Self::of_parts(ensemble, settings, parts, Timeline::new(ensemble, &settings.clips)?, &members[0].workers)
    }

    /// Members play together, so they loop, jump and travel alike. They are also seen together, so the limits of each are
    /// shares of the whole cast's size: a hat needs no finer frames than the head that it sits on.
    pub(crate) fn take_frames_of(&mut self, ensemble: &Plan<'_>) {
        self.timeline = ensemble.timeline.clone();
        self.timeline.clips.iter_mut().for_each(|planned| planned.forced_loop = Some(planned.clip.looping));
        self.size = ensemble.size;
    }

    /// Finds each clip's own bounds and seam, but keeps the range that its texels are shares of.
    pub(crate) fn measure_bounds(&mut self, palettes: &[Palette]) -> Result<()> {
        let ranges: Vec<_> = self.timeline.clips.iter().map(|planned| planned.clip.range).collect();
        self.measure_reach(palettes)?;
        self.timeline.clips.iter_mut().zip(ranges).for_each(|(planned, range)| planned.clip.range = range);
        Ok(())
    }
}

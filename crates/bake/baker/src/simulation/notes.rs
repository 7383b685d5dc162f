//! What a bake has to say about a simulation's source.

use vatforge_core::{Finding, Rule, Severity, describe_length};

use super::plan::SimulationPlan;

impl SimulationPlan<'_> {
    pub(super) fn notes(&self) -> Vec<Finding> {
        let all = &self.survey.all;
        let warning =
            |rule, message: &str, fix: &str| Finding::new(rule, 1, message, fix).with_severity(Severity::Warning);
        let untracked = (!self.has_lives).then(|| {
            let message =
                "particles come and go, and no lasting id tells them apart, so each frame is held until the next";
            warning(Rule::CacheAssumption, message, "export an id that each particle keeps for its whole life")
        });
        let unnamed = (self.has_lives && all.doubts.lacks_ids && self.frame_count() > self.clips.len()).then(|| {
            let message = "the particles have no ids, so they were taken to keep their order";
            Finding::new(Rule::CacheAssumption, 1, message, "if any are born or die, export an id for each")
        });
        let unsized_cards = (self.faces_camera() && all.lacks_radii).then(|| {
            let across = describe_length(2.0 * f64::from(self.scale_of(None)));
            let message = format!("particles that have no pscale or width were made {across} across");
            Finding::new(
                Rule::CacheAssumption,
                1,
                message,
                "export a pscale, or change their size with --particle-scale",
            )
        });
        let uneven = all.doubts.has_uneven_scales.then(|| {
            let message = "particles that are scaled unevenly were given their largest scale along every axis";
            warning(
                Rule::DroppedChannel,
                message,
                "put the stretch in the --particle-mesh, or bake them as packed pieces",
            )
        });
        let misfits = all.doubts.has_misfits.then(|| {
            let message = "on some frames an attribute is missing, or has too many or too few values, and was left out";
            warning(Rule::DroppedChannel, message, "export every attribute on every frame")
        });
        let is_held = self.shape.is_none() && !all.has_velocities && self.frame_count() > self.clips.len();
        let held = is_held.then(|| {
            let message =
                "the source has no velocities, so each frame is held until the next, and slow motion will step";
            Finding::new(Rule::CacheAssumption, 1, message, "export the point velocities, which Houdini calls v")
        });
        let own = [untracked, unnamed, unsized_cards, uneven, misfits, held].into_iter().flatten();
        own.chain(self.scene.notes.iter().cloned()).collect()
    }
}

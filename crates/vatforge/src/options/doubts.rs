//! Findings about what the user has left unsaid.

use vatforge_bake::{Plan, findings};
use vatforge_core::Finding;
use vatforge_package::Manifest;
use vatforge_package::manifest::ModeChoice;

use super::bake::BakeOptions;

impl BakeOptions {
    /// Doubts the default scale and the default mode, but not ones that were chosen.
    pub(crate) fn doubts(&self, plan: &Plan<'_>, manifest: &Manifest) -> Vec<Finding> {
        let is_soft_by_default =
            self.mode.is_none() && self.layout.is_none() && plan.settings.search.mode == ModeChoice::Soft;
        let units = (self.scale == 1.0).then(|| findings::units(plan));
        let mode = is_soft_by_default.then(|| findings::smaller_mode(plan, manifest.gpu_bytes()));
        [units, mode].into_iter().flatten().flatten().collect()
    }
}

//! Findings about what the user has left unsaid.

use vatforge_bake::{Plan, findings};
use vatforge_core::Finding;
use vatforge_package::Manifest;
use vatforge_package::manifest::ModeChoice;

use super::bake::BakeOptions;

/// The last extensions of the models that `--cache-unit` scales.
const TAKE_CACHE_UNIT: [&str; 9] = ["obj", "usd", "usda", "usdc", "usdz", "abc", "bgeo", "geo", "sc"];

impl BakeOptions {
    /// Doubts the default scale and the default mode, but not ones that were chosen.
    pub(crate) fn doubts(&self, plan: &Plan<'_>, manifest: &Manifest) -> Vec<Finding> {
        let is_soft_by_default =
            self.mode.is_none() && self.layout.is_none() && plan.settings.search.mode == ModeChoice::Soft;
        let extension = plan.model.scene.sources.first().and_then(|source| source.name.rsplit('.').next());
        let is_cache = extension.is_some_and(|own| TAKE_CACHE_UNIT.iter().any(|known| own.eq_ignore_ascii_case(known)));
        let units = (self.scale == 1.0).then(|| findings::units(plan, is_cache));
        let mode = is_soft_by_default.then(|| findings::smaller_mode(plan, manifest.gpu_bytes()));
        [units, mode].into_iter().flatten().flatten().collect()
    }
}

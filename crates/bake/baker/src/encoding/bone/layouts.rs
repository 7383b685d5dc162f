//! Where the joints and the influences go in their textures.

use vatforge_core::{Error, Result};
use vatforge_package::{Layout, LayoutLimits};

use super::influences::InfluenceLists;
use crate::plan::Plan;

/// The choice of columns is for the index UV, which does not address the joint texture.
pub(super) fn joint_limits(plan: &Plan<'_>) -> LayoutLimits {
    LayoutLimits { columns: None, ..plan.settings.textures.limits }
}

/// Has room for one frame more than the clips have, which holds the pivots.
pub(super) fn joint_layout(plan: &Plan<'_>, joints: usize, texels_per_joint: u32) -> Result<Layout> {
    plan.layout_within(joint_limits(plan), joints * texels_per_joint as usize, 1)
}

pub(super) fn influence_layout(plan: &Plan<'_>, influences: &InfluenceLists) -> Result<Layout> {
    let lists = influences.lists.len();
    let slots = influences.longest;
    plan.settings.textures.limits.fit(lists as u32, slots as u64).ok_or_else(|| {
        let cause = format!("{lists} different lists of up to {slots} influences do not fit one texture");
        Error::options(cause, "use a larger --max-size, other --columns or fewer --influences")
    })
}

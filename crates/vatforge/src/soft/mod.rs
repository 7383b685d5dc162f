//! The soft bake: one texel for each point and frame.

mod measure;
mod textures;

use std::collections::HashSet;

use vatforge_core::Staging;
use vatforge_package::Layout;
use vatforge_package::manifest::{Box3, Normals, Texture};
use vatforge_package::texture::Format;

pub(crate) use self::textures::Errors;
use crate::plan::{Plan, PlannedClip};
use crate::{Result, options};

/// What a soft bake will store.
#[derive(Debug)]
pub(crate) struct SoftPlan {
    pub layout: Layout,
    pub format: Format,
    /// For each clip, an error that it cannot exceed.
    rounding: Vec<f64>,
}

/// The manifest's entries for a soft bake's textures.
#[derive(Debug)]
pub(crate) struct SoftTextures {
    pub position: Texture,
    pub normal: Option<Normals>,
    pub tangent: Option<Texture>,
}

impl SoftPlan {
    /// Leaves each clip of a surveyed plan with the range that its texels will be shares of.
    pub fn new(plan: &mut Plan<'_>, format: Format) -> Result<Self> {
        let (layout, rounding) = (plan.layout(plan.model.point_count())?, Self::rounding_bounds(plan, format));
        plan.settle_ranges(format)?;
        Ok(Self { layout, format, rounding })
    }

    pub fn rounding_bounds(plan: &Plan<'_>, format: Format) -> Vec<f64> {
        let ranges: Vec<Box3> = plan.timeline.clips.iter().map(|planned| planned.clip.range).collect();
        plan.rounding_bounds(&ranges, format)
    }

    /// Poses only the clips that could miss the limit, which is usually none.
    pub fn meets(&self, plan: &Plan<'_>, limit: f64) -> Result<bool> {
        let clips = plan.timeline.clips.iter().zip(&self.rounding);
        let doubtful: HashSet<u32> =
            clips.filter(|(_, bound)| **bound > limit).map(|(planned, _)| planned.clip.first_frame).collect();
        let is_doubtful = |planned: &PlannedClip| doubtful.contains(&planned.clip.first_frame);
        Ok(measure::position_error(plan, self.format, limit, is_doubtful)?.is_some())
    }

    /// The worst on the stored frames, unless that is over `limit`.
    pub fn position_error(&self, plan: &Plan<'_>, limit: f64) -> Result<Option<f32>> {
        measure::position_error(plan, self.format, limit, |_| true)
    }

    pub fn textures(&self, plan: &Plan<'_>, name: &str) -> SoftTextures {
        let texture =
            |suffix: &str, format: Format| Texture { files: format.file_names(&format!("{name}_{suffix}")), format };
        SoftTextures {
            position: texture("pos", self.format),
            normal: match plan.options.normals {
                options::Normals::Texture => Some(Normals::Texture(texture("nrm", Format::Png8))),
                options::Normals::Packed => Some(Normals::PositionAlpha),
                options::Normals::None => None,
            },
            tangent: plan.model.settings.tangents.then(|| texture("tan", Format::Png8)),
        }
    }

    /// Writes the files that [`Self::textures`] names, and measures what storing cost.
    pub fn write(&self, plan: &Plan<'_>, name: &str, staging: &mut Staging) -> Result<Errors> {
        textures::write(plan, self, name, staging)
    }
}

//! The soft bake: one texel for each point and frame.

mod format;
mod textures;

use vatforge_package::manifest::{Box3, Normals, Texture};
use vatforge_package::texture::Format;
use vatforge_package::{Layout, Staging};

pub(crate) use self::textures::Errors;
use crate::plan::{Plan, Survey};
use crate::{Result, options};

/// What a soft bake will store.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SoftPlan {
    pub layout: Layout,
    pub survey: Survey,
    pub format: Format,
}

/// The manifest's entries for a soft bake's textures.
#[derive(Debug)]
pub(crate) struct SoftTextures {
    pub position: Texture,
    pub normal: Option<Normals>,
    pub tangent: Option<Texture>,
}

impl SoftPlan {
    /// Surveys the clips, and leaves each with the range that its texels will be shares of.
    pub fn new(plan: &mut Plan<'_>) -> Result<Self> {
        let layout = plan.layout(plan.model.point_count())?;
        let survey = plan.survey()?;
        if plan.options.shared_range {
            let shared = plan.timeline.clips.iter().fold(Box3::EMPTY, |all, planned| all.union(planned.clip.range));
            plan.timeline.clips.iter_mut().for_each(|planned| planned.clip.range = shared);
        }
        let format = format::choose(plan, survey.error_limit)?;
        if plan.options.no_normalize {
            plan.timeline.clips.iter_mut().for_each(|planned| planned.clip.range = Box3::UNIT);
        }
        Ok(Self { layout, survey, format })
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

//! The ways to store motion, behind one face, so that the rest of a bake is the same for each.

use glam::DVec3;
use vatforge_core::Staging;
use vatforge_deform::{Deviation, Span};
use vatforge_package::manifest::{Bones, Mode, Normals, Texture};
use vatforge_package::texture::Format;
use vatforge_package::{Layout, StaticMesh};

use crate::Result;
use crate::bone::BonePlan;
use crate::mesh::static_mesh;
use crate::plan::Plan;
use crate::soft::{SoftPlan, SoftTextures};

#[derive(Debug)]
pub(crate) enum Store {
    Soft(SoftPlan),
    Bone(Box<BonePlan>),
}

/// The manifest's entries that depend on the mode.
#[derive(Debug)]
pub(crate) struct Textures {
    pub mode: Mode,
    pub layout: Layout,
    pub position: Texture,
    pub normal: Option<Normals>,
    pub tangent: Option<Texture>,
    pub bones: Option<Bones>,
}

impl Store {
    pub fn textures(&self, plan: &Plan<'_>, name: &str) -> Textures {
        match self {
            Self::Soft(soft) => {
                let SoftTextures { position, normal, tangent } = soft.textures(plan, name);
                Textures { mode: Mode::Soft, layout: soft.layout, position, normal, tangent, bones: None }
            }
            Self::Bone(bone) => {
                let (position, bones) = bone.textures(name);
                Textures {
                    mode: Mode::Bone,
                    layout: bone.layout,
                    position,
                    normal: None,
                    tangent: None,
                    bones: Some(bones),
                }
            }
        }
    }

    /// Every point as the static mesh has it.
    pub fn shape<'a>(&'a self, plan: &'a Plan<'_>) -> Span<'a> {
        match self {
            Self::Soft(_) => plan.model.rest(0..plan.model.point_count()),
            Self::Bone(bone) => bone.shape(),
        }
    }

    /// In bone mode, the points that have the same influences have the same one.
    pub fn index_uv(&self, point: u32) -> [f32; 2] {
        match self {
            Self::Soft(soft) => soft.layout.index_uv(point),
            Self::Bone(bone) => bone.index_uv(point),
        }
    }

    pub fn mesh(&self, plan: &Plan<'_>, name: &str) -> StaticMesh {
        static_mesh(&plan.model, self.shape(plan), name, plan.options.index_uv, |point| self.index_uv(point))
    }

    /// The point of a node's space that moves in a straight line between frames, as the mesh around it does.
    pub fn anchor(&self, plan: &Plan<'_>, node: usize) -> DVec3 {
        match self {
            Self::Soft(_) => DVec3::ZERO,
            Self::Bone(bone) => bone.motion.skeleton.pivot_near(plan, node).unwrap_or_default(),
        }
    }

    pub fn format(&self) -> Format {
        match self {
            Self::Soft(soft) => soft.format,
            Self::Bone(bone) => bone.format,
        }
    }

    /// Writes the files that [`Self::textures`] names. A soft bake measures as it writes, and gives its worst errors.
    pub fn write(&self, plan: &Plan<'_>, name: &str, staging: &mut Staging) -> Result<Option<Deviation>> {
        match self {
            Self::Soft(soft) => soft.write(plan, name, staging).map(|errors| Some(errors.deviation())),
            Self::Bone(bone) => bone.write(plan, name, staging).map(|()| None),
        }
    }
}

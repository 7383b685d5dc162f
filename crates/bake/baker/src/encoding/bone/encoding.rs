//! How bone mode makes itself ready for a model, and sizes itself.

use std::sync::Arc;

use vatforge_core::Result;
use vatforge_deform::Binding;
use vatforge_package::manifest::Bones;
use vatforge_package::texture::Format;

use super::encoded::EncodedJoints;
use super::influences::InfluenceLists;
use super::joint_frames::{JointFrames, palettes};
use super::layouts::{influence_layout, joint_layout, joint_limits};
use super::obstacles;
use super::replay::JointReplay;
use super::skeleton::Skeleton;
use crate::encoding::contract::{Encoded, Encoding, Replay};
use crate::plan::Plan;

pub(in crate::encoding) fn prepare(plan: &mut Plan<'_>) -> Result<Box<dyn Encoding>> {
    obstacles::check_rig(plan)?;
    let palettes = palettes(plan)?;
    obstacles::check_motion(plan, &palettes)?;
    plan.survey(&palettes)?;
    let skeleton = Skeleton::new(plan, &palettes)?;
    Ok(Box::new(BoneEncoding(JointFrames::new(plan, skeleton.into(), palettes)?.into())))
}

/// Refuses a member of a cast that cannot be skinned, before the whole cast is searched.
pub(crate) fn check_member(plan: &Plan<'_>) -> Result<()> {
    obstacles::check_rig(plan)?;
    obstacles::check_normals(plan)
}

pub(in crate::encoding) fn bind_pose(plan: &Plan<'_>) -> Result<Binding> {
    let model = &plan.model;
    let first = model.palette(&plan.timeline.clips[0].frame_pose(model.scene, 0))?;
    Binding::new(model, &first, |point| model.influences(point))
}

/// About what the textures would take for the plan's frames, found without posing any. It gives nothing when this mode
/// may not be able to play the model.
pub(in crate::encoding) fn estimate(plan: &Plan<'_>) -> Option<u64> {
    obstacles::check_rig(plan).and_then(|()| obstacles::check_normals(plan)).ok()?;
    let influences = InfluenceLists::new(&plan.model, Bones::MAX_INFLUENCES);
    if obstacles::has_keyed_morphs(plan) || influences.cut_points > 0 {
        return None;
    }
    let joints =
        joint_layout(plan, plan.model.rig.joints.len(), 2).ok()?.texels() * Format::Exr16.gpu_bytes_per_texel();
    Some(joints + influence_layout(plan, &influences).ok()?.texels() * Format::Png8.gpu_bytes_per_texel())
}

/// Holds the joints on the frames that it was made ready for.
struct BoneEncoding(Arc<JointFrames>);

impl Encoding for BoneEncoding {
    fn gpu_bytes(&self, plan: &Plan<'_>, format: Format, frames: u64) -> Option<u64> {
        let skeleton = &self.0.skeleton;
        if plan.model.rig.joints.len() as u64 * frames > obstacles::MAX_JOINT_FRAMES {
            return None;
        }
        let joints = joint_limits(plan).fit(skeleton.pivots.len() as u32 * self.0.texels_per_joint, frames + 1)?;
        let influences = influence_layout(plan, &skeleton.skin.influences).ok()?;
        Some(joints.texels() * format.gpu_bytes_per_texel() + influences.texels() * Format::Png8.gpu_bytes_per_texel())
    }

    fn rounding_bounds(&self, plan: &Plan<'_>, format: Format) -> Vec<f64> {
        self.0.rounding_bounds(plan, format)
    }

    fn is_lossy(&self) -> bool {
        self.0.skeleton.skin.has_cut_influences()
    }

    fn replay<'a>(&'a self, plan: &'a Plan<'a>) -> Box<dyn Replay + 'a> {
        let skeleton = &self.0.skeleton;
        Box::new(JointReplay::new(plan.extents(), &skeleton.skin, &skeleton.pivots, move |planned, k| {
            Ok(skeleton.poses(&plan.model.palette(&planned.frame_pose(plan.model.scene, k))?).collect())
        }))
    }

    fn encode(&self, plan: &mut Plan<'_>, format: Format, is_retimed: bool) -> Result<Box<dyn Encoded>> {
        let mut frames = self.0.clone();
        if is_retimed {
            obstacles::check_frames(plan)?;
            let palettes = palettes(plan)?;
            plan.measure_reach(&palettes)?;
            frames = frames.retimed(plan, palettes)?.into();
        }
        Ok(Box::new(EncodedJoints::new(plan, frames, format)?))
    }
}

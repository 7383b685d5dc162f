//! How bone mode makes itself ready for a model, and sizes itself.

use std::sync::Arc;

use vatforge_core::Result;
use vatforge_deform::{Binding, Palette};
use vatforge_package::manifest::Bones;
use vatforge_package::texture::Format;

use super::encoded::EncodedJoints;
use super::influences::InfluenceLists;
use super::joint_frames::{JointFrames, palettes};
use super::layouts::{influence_layout, joint_layout, joint_limits};
use super::obstacles;
use super::replay::JointReplay;
use super::skeleton::Skeleton;
use super::skin::Skin;
use super::still::still_joints;
use crate::encoding::contract::{Encoded, Encoding, Replay};
use crate::plan::Plan;

pub(in crate::encoding) fn prepare(plan: &mut Plan<'_>) -> Result<Box<dyn Encoding>> {
    obstacles::check_rig(plan)?;
    let palettes = palettes(plan)?;
    obstacles::check_motion(plan, &palettes)?;
    plan.survey(&palettes)?;
    let palettes: Arc<[Palette]> = palettes.into();
    let frames = |skin| JointFrames::new(plan, Skeleton::new(plan, &palettes, skin)?.into(), palettes.clone());
    let skin = Skin::new(plan, &palettes[0], &vec![false; plan.model.rig.joints.len()])?;
    let still = plan.settings.packs_joints().then(|| still_joints(plan, &skin, &palettes)).transpose()?;
    let is_of_use = |still: &Vec<bool>| {
        skin.influences.lists.iter().any(|list| list.iter().all(|influence| still[influence.joint as usize]))
    };
    let sparing = still.filter(is_of_use).map(|still| frames(Skin::new(plan, &palettes[0], &still)?)).transpose()?;
    let plain = Arc::new(frames(skin)?);
    Ok(Box::new(BoneEncoding { packed: sparing.map_or_else(|| plain.clone(), Arc::new), plain }))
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
    let joints = plan.model.rig.joints.len();
    let influences = InfluenceLists::new(&plan.model, Bones::MAX_INFLUENCES, &vec![false; joints], false);
    if obstacles::has_keyed_morphs(plan) || influences.cut_points > 0 {
        return None;
    }
    let joints = joint_layout(plan, joints, 1).ok()?.texels() * Format::Exr15.gpu_bytes_per_texel();
    Some(joints + influence_layout(plan, &influences).ok()?.texels() * Format::Png8.gpu_bytes_per_texel())
}

/// Holds the joints on the frames that it was made ready for.
struct BoneEncoding {
    /// For exr15, in which what never moves follows no joint.
    packed: Arc<JointFrames>,
    /// For the other formats. It is the same when everything moves.
    plain: Arc<JointFrames>,
}

impl BoneEncoding {
    fn frames(&self, format: Format) -> &Arc<JointFrames> {
        if format == Format::Exr15 { &self.packed } else { &self.plain }
    }

    /// Whether the limits are so tight that one more bit might be what meets them.
    fn may_need_16_bits(&self, plan: &Plan<'_>) -> bool {
        let search = &plan.settings.search;
        // A search tries the limits of the model at rest first, if its pieces scatter.
        let size = plan.size().min(plan.rest_bounds().diagonal());
        let limit = search.max_error.metres(size).min(search.between_limit.metres(size));
        self.packed.rounding_bounds(plan, Format::Exr15).into_iter().any(|bound| bound > limit)
    }
}

impl Encoding for BoneEncoding {
    /// The formats of 16 bits take the memory that exr15 does, and more fetches.
    fn takes(&self, plan: &Plan<'_>, format: Format) -> bool {
        match format {
            // Eight bits would shake what never moves, which exr15 plays exactly. A budget may have room for no more.
            Format::Png8 => Arc::ptr_eq(&self.packed, &self.plain) || plan.settings.search.budget.is_some(),
            Format::Exr16 => !plan.settings.packs_joints(),
            Format::Png8x2 => !plan.settings.packs_joints() || self.may_need_16_bits(plan),
            _ => true,
        }
    }

    fn gpu_bytes(&self, plan: &Plan<'_>, format: Format, frames: u64) -> Option<u64> {
        let (skeleton, codec) = (&self.frames(format).skeleton, self.frames(format).codec(format));
        if plan.model.rig.joints.len() as u64 * frames > obstacles::MAX_JOINT_FRAMES {
            return None;
        }
        let joints = joint_limits(plan).fit(skeleton.pivots.len() as u32 * codec.texels_per_joint(), frames + 1)?;
        let influences = influence_layout(plan, &skeleton.skin.influences).ok()?;
        Some(joints.texels() * format.gpu_bytes_per_texel() + influences.texels() * Format::Png8.gpu_bytes_per_texel())
    }

    fn fetches(&self, _: &Plan<'_>, format: Format) -> usize {
        let frames = self.frames(format);
        Bones::fetches(frames.skeleton.skin.influences.longest, frames.codec(format).texels_per_joint(), format)
    }

    /// A joint's eight roundings are seldom all at their worst, and hardly ever on the one frame and vertex that blending
    /// misses most. So exr15 sets aside only what 16 bits do, and its last bit costs no frames.
    fn rounding_bounds(&self, plan: &Plan<'_>, format: Format) -> Vec<f64> {
        self.frames(format).rounding_bounds(plan, if format == Format::Exr15 { Format::Png8x2 } else { format })
    }

    fn is_lossy(&self) -> bool {
        self.plain.skeleton.skin.has_cut_influences()
    }

    fn replay<'a>(&'a self, plan: &'a Plan<'a>) -> Box<dyn Replay + 'a> {
        let skeleton = &self.packed.skeleton;
        Box::new(JointReplay::new(plan.extents(), &skeleton.skin, &skeleton.pivots, move |planned, k| {
            Ok(skeleton.poses(&plan.model.palette(&planned.frame_pose(plan.model.scene, k))?).collect())
        }))
    }

    fn encode(&self, plan: &mut Plan<'_>, format: Format, is_retimed: bool) -> Result<Box<dyn Encoded>> {
        let mut frames = self.frames(format).clone();
        if is_retimed {
            obstacles::check_frames(plan)?;
            let palettes = palettes(plan)?;
            plan.measure_reach(&palettes)?;
            frames = frames.retimed(plan, palettes)?.into();
        }
        Ok(Box::new(EncodedJoints::new(plan, frames, format)?))
    }
}

//! The manifest's description of bone mode.

use serde::{Deserialize, Serialize};

use super::{Box3, Manifest, Mode, Texture};
use crate::texture::Format;
use crate::{JointCodec, Layout};

/// Eight influences for each of eight million points.
const MAX_ROW_TEXELS: u64 = 1 << 26;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Bones {
    pub joints: u32,
    /// 2, or 1 in exr15. It is twice that when some joint is scaled unevenly.
    pub texels_per_joint: u32,
    pub influences: u32,
    pub max_stretch: f32,
    pub pivot_range: Box3,
    /// Of the joint texture, whose extra last frame holds the pivots.
    pub layout: Layout,
    pub influence_texture: Texture,
}

impl Bones {
    /// A joint's number takes two bytes.
    pub const MAX_JOINTS: usize = 1 << 16;
    pub const MAX_INFLUENCES: usize = 8;

    /// Each influence has its own texel, two frames of its joint, and the joint's pivot.
    pub fn fetches(influences: usize, texels_per_joint: u32, format: Format) -> usize {
        influences * (1 + (2 * texels_per_joint as usize + 1) * format.file_count())
    }
}

/// What a decoder would trip over.
pub(super) fn fault(manifest: &Manifest) -> Option<&'static str> {
    let Some(bones) = &manifest.bones else {
        return (manifest.mode == Mode::Bone).then_some("bone mode needs this field");
    };
    let texels = u64::from(bones.joints) * u64::from(bones.texels_per_joint);
    let row = |layout: &Layout| u64::from(layout.width) * u64::from(layout.rows_per_frame);
    let codec = JointCodec::of(bones, manifest.position.format);
    let rules = [
        (manifest.mode == Mode::Bone, "only bone mode has this field"),
        (manifest.normal.is_none() && manifest.tangent.is_none(), "bone mode has no normal or tangent texture"),
        (bones.texels_per_joint == codec.texels_per_joint(), "texelsPerJoint is not 2 or 4, or in exr15, 1 or 2"),
        ((1..=Bones::MAX_INFLUENCES).contains(&(bones.influences as usize)), "influences is not from 1 to 8"),
        (bones.influence_texture.format == Format::Png8, "the influence texture is not png8"),
        (texels == u64::from(bones.layout.points), "the layout does not have texelsPerJoint points for each joint"),
        (bones.layout.holds(manifest.frame_count.saturating_add(1)), "the joints and frames do not fit the image"),
        (row(&bones.layout).max(row(&manifest.layout)) <= MAX_ROW_TEXELS, "a row of frames is too large to decode"),
        (bones.max_stretch.is_finite(), "maxStretch is not finite"),
        (bones.pivot_range.extent().iter().all(|extent| extent.is_finite()), "pivotRange is not finite"),
    ];
    rules.into_iter().find(|rule| !rule.0).map(|rule| rule.1)
}

//! How the joint texture holds a joint: as two or four parts, with one or two of those in each texel.

use glam::{Quat, Vec3, Vec4};

use crate::joint::JointPose;
use crate::manifest::{Bones, Box3};
use crate::texture::Format;
use crate::word;

/// The level that stands for 1 in `exr15`. It is even, so that a signed value of 0 is exact.
const TOP_LEVEL: f32 = 32766.0;
const LEVEL_BITS: u32 = 15;

#[derive(Debug, Clone, Copy)]
pub struct JointCodec {
    is_packed: bool,
    /// Whether each joint has a whole symmetric matrix, instead of one scale for all axes.
    pub has_uneven_scale: bool,
    max_stretch: f32,
}

impl JointCodec {
    pub fn new(format: Format, has_uneven_scale: bool, max_stretch: f32) -> Self {
        Self { is_packed: format == Format::Exr15, has_uneven_scale, max_stretch }
    }

    /// The codec of a package whose joint texture has this format.
    pub fn of(bones: &Bones, format: Format) -> Self {
        let even = Self::new(format, false, bones.max_stretch);
        Self { has_uneven_scale: bones.texels_per_joint != even.texels_per_joint(), ..even }
    }

    pub fn texels_per_joint(self) -> u32 {
        (if self.has_uneven_scale { 4 } else { 2 }) / if self.is_packed { 2 } else { 1 }
    }

    /// `texel` gives any texel of one frame, and `range` is the clip's.
    pub fn pose(self, joint: usize, range: &Box3, texel: impl Fn(usize) -> Vec4) -> JointPose {
        let [place, turn] = self.pair(joint, 0, &texel);
        let signed = |part: Vec4| part * 2.0 - 1.0;
        let [scale, shear] = match self.has_uneven_scale {
            true => self.pair(joint, 1, &texel).map(|part| signed(part).truncate()),
            false => [Vec3::splat(signed(place).w), Vec3::ZERO],
        };
        JointPose {
            translation: range.at(place.truncate()),
            rotation: Quat::from_vec4(signed(turn).normalize_or(Vec4::W)),
            scale: scale * self.max_stretch,
            shear: shear * self.max_stretch,
        }
    }

    /// `texel` gives any texel of the texture's last frame.
    pub fn pivot(self, joint: usize, range: &Box3, texel: impl Fn(usize) -> Vec4) -> Vec3 {
        range.at(self.pair(joint, 0, &texel)[0].truncate())
    }

    /// A joint's first two parts or its last two, from 0 to 1.
    fn pair(self, joint: usize, pair: usize, texel: &impl Fn(usize) -> Vec4) -> [Vec4; 2] {
        let first = joint * self.texels_per_joint() as usize;
        if !self.is_packed {
            return [0, 1].map(|part| texel(first + 2 * pair + part));
        }
        let words = texel(first + pair).to_array().map(word::from_float);
        [LEVEL_BITS, 0]
            .map(|shift| Vec4::from(words.map(|word| ((word >> shift) % (1 << LEVEL_BITS)) as f32)) / TOP_LEVEL)
    }

    /// One joint's texels on one frame. A format that does not pack them has yet to round them.
    pub fn pose_texels(self, pose: &JointPose, range: &Box3) -> impl Iterator<Item = Vec4> + use<> {
        let unsigned = |value: Vec4| (value * 0.5 + 0.5).clamp(Vec4::ZERO, Vec4::ONE);
        let [scale, shear] = [pose.scale, pose.shear].map(|part| unsigned((part / self.max_stretch).extend(1.0)));
        // Either sign is the same turn. This one keeps alpha high, where image loaders do least harm.
        let rotation = Vec4::from(pose.rotation) * pose.rotation.w.signum();
        let uniform = scale.truncate().element_sum() / 3.0;
        self.texels([range.shares(pose.translation).extend(uniform), unsigned(rotation), scale, shear])
    }

    /// The same for the texture's last frame.
    pub fn pivot_texels(self, pivot: Vec3, range: &Box3) -> impl Iterator<Item = Vec4> + use<> {
        self.texels([range.shares(pivot).extend(1.0), Vec4::W, Vec4::W, Vec4::W])
    }

    fn texels(self, parts: [Vec4; 4]) -> impl Iterator<Item = Vec4> {
        (0..self.texels_per_joint() as usize).map(move |texel| {
            if self.is_packed { packed(parts[2 * texel], parts[2 * texel + 1]) } else { parts[texel] }
        })
    }
}

fn packed(high: Vec4, low: Vec4) -> Vec4 {
    let level = |share: f32| (share.clamp(0.0, 1.0) * TOP_LEVEL + 0.5) as u32;
    Vec4::from([0, 1, 2, 3].map(|channel| word::to_float(level(high[channel]) << LEVEL_BITS | level(low[channel]))))
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANGE: Box3 = Box3 { min: [0.0; 3], max: [6.0; 3] };

    /// The float whose bits the format gives two levels.
    fn float(high: u32, low: u32) -> f32 {
        f32::from_bits(0x0080_0000 + 32768 * high + low)
    }

    #[test]
    fn a_packed_texel_has_the_place_in_its_high_bits_and_the_turn_in_its_low_bits() {
        let rotation = Quat::from_xyzw(0.0, -0.6, 0.0, 0.8);
        let pose = JointPose { translation: Vec3::new(0.0, 1.0, 6.0), rotation, scale: Vec3::ONE, shear: Vec3::ZERO };
        // A turn's parts are 0.5, 0.2, 0.5 and 0.9 of 32766, and half of the largest scale is 0.75 of it, rounded up.
        let texel = Vec4::new(float(0, 16383), float(5461, 6553), float(32766, 16383), float(24575, 29489));
        let codec = JointCodec::new(Format::Exr15, false, 2.0);
        assert_eq!(codec.pose_texels(&pose, &RANGE).collect::<Vec<_>>(), [texel]);
        let read = codec.pose(1, &RANGE, |at| [Vec4::ZERO, texel][at]);
        assert!(read.translation.abs_diff_eq(pose.translation, 1e-6) && read.rotation.abs_diff_eq(rotation, 3e-5));
        assert!(read.scale.abs_diff_eq(Vec3::ONE, 7e-5) && read.rotation.x == 0.0);
    }

    #[test]
    fn the_second_packed_texel_has_the_scale_and_the_shear() {
        let first = Vec4::new(float(0, 16383), float(0, 16383), float(0, 16383), float(0, 32766));
        let second = Vec4::new(float(32766, 16383), float(0, 32766), float(16383, 0), float(0, 0));
        let read = JointCodec::new(Format::Exr15, true, 3.0).pose(0, &RANGE, |at| [first, second][at]);
        assert_eq!((read.scale, read.shear), (Vec3::new(3.0, -3.0, 0.0), Vec3::new(0.0, 3.0, -3.0)));
        assert_eq!(read.rotation, Quat::IDENTITY);
    }
}

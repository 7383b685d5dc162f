//! The manifest's root motion, events and sockets, and how they play.

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};
use vatforge_core::{Context, Result};

use super::expect::expect;
use super::{Clip, Manifest, Texture};
use crate::Layout;
use crate::texture::Format;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Event {
    pub name: String,
    /// Seconds from the clip's start.
    pub time: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Socket {
    pub name: String,
    /// The point of the socket's own space that travels in straight lines between frames.
    pub anchor: [f32; 3],
    /// The node's scale at rest, which `frames` leave out. A player has no need of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rest_scale: Option<[f32; 3]>,
    /// For each frame of the texture: the anchor's place, a quaternion, and a scale.
    pub frames: Vec<[f32; 10]>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SocketTexture {
    #[serde(flatten)]
    pub texture: Texture,
    pub layout: Layout,
}

impl Socket {
    /// Translation, rotation, scale and anchor.
    pub const TEXELS: usize = 4;

    /// One of its [`Self::TEXELS`] in a frame of the socket texture.
    pub fn texel(&self, frame: usize, part: usize) -> [f32; 4] {
        let ([tx, ty, tz, x, y, z, w, sx, sy, sz], [ax, ay, az]) = (self.frames[frame], self.anchor);
        [[tx, ty, tz, 1.0], [x, y, z, w], [sx, sy, sz, 1.0], [ax, ay, az, 1.0]][part]
    }

    /// From the socket's space to the mesh's, at a time in a clip.
    pub fn matrix(&self, clip: &Clip, time: f64) -> Affine3A {
        let blend = clip.frames_at(time);
        let [from, to] = [blend.from, blend.to].map(|frame| &self.frames[frame as usize]);
        let vector = |at: usize| Vec3::from_slice(&from[at..]).lerp(Vec3::from_slice(&to[at..]), blend.share);
        let rotation = Quat::from_slice(&from[3..]).lerp(Quat::from_slice(&to[3..]), blend.share);
        Affine3A::from_scale_rotation_translation(vector(7), rotation, vector(0))
            * Affine3A::from_translation(-Vec3::from(self.anchor))
    }
}

impl Clip {
    /// The move that takes the baked pose at a time to where the source has it.
    pub fn root_motion(&self, time: f64) -> Affine3A {
        let blend = self.frames_at(time);
        let entry = |frame: u32| self.track.get((frame - self.first_frame) as usize).copied().unwrap_or_default();
        let [x, z, yaw] = Vec3::from(entry(blend.from)).lerp(entry(blend.to).into(), blend.share).to_array();
        Affine3A::from_rotation_translation(Quat::from_rotation_y(yaw), Vec3::new(x, 0.0, z))
    }
}

impl Manifest {
    pub(super) fn validate_motion(&self) -> Result<()> {
        for (index, clip) in self.clips.iter().enumerate() {
            let fits = clip.track.is_empty() || clip.track.len() == clip.stored_frames() as usize;
            expect(fits, "it does not have one entry for each frame").at(format_args!("clips[{index}].track"))?;
        }
        for (index, socket) in self.sockets.iter().enumerate() {
            let fits = socket.frames.len() == self.frame_count as usize;
            expect(fits, "it does not have one entry for each frame").at(format_args!("sockets[{index}].frames"))?;
        }
        let Some(SocketTexture { texture, layout }) = &self.socket_texture else { return Ok(()) };
        let fits = layout.holds(self.frame_count) && layout.points as usize == Socket::TEXELS * self.sockets.len();
        expect(fits && texture.format == Format::Exr32, "it is not an exr32 image that holds every socket and frame")
            .at("socketTexture")
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::{FRAC_1_SQRT_2, PI};

    use super::*;

    fn clip() -> Clip {
        Clip { first_frame: 1, frame_count: 2, duration: 2.0, interpolate: true, ..Clip::default() }
    }

    #[test]
    fn a_socket_turns_about_its_anchor_the_short_way() {
        let still = [0.0, 5.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0];
        let turned = [0.0, 5.0, 0.0, 0.0, 0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2, 3.0, 3.0, 3.0];
        let socket = Socket {
            name: "hand".into(),
            anchor: [-1.0, 0.0, 0.0],
            rest_scale: None,
            frames: vec![[0.0; 10], still, turned],
        };
        let origin = socket.matrix(&clip(), 1.0).transform_point3(Vec3::ZERO);
        assert!(origin.abs_diff_eq(Vec3::new(2f32.sqrt(), 5.0 + 2f32.sqrt(), 0.0), 1e-6), "{origin}");
    }

    #[test]
    fn root_motion_turns_and_then_moves() {
        let walking = Clip { track: vec![[0.0; 3], [2.0, 4.0, PI]], ..clip() };
        let nose = walking.root_motion(1.0).transform_point3(Vec3::Z);
        assert!(nose.abs_diff_eq(Vec3::new(2.0, 0.0, 2.0), 1e-6), "{nose}");
        assert_eq!(clip().root_motion(1.0), Affine3A::IDENTITY);
    }

    #[test]
    fn root_motion_leaps_at_a_jump() {
        let track = [0.0, 12.0, 1.0, 11.0].map(|x| [x, 0.0, 0.0]).into();
        let leaping = Clip { jumps: vec![1.0], track, ..clip() };
        assert_eq!([0.5, 1.0, 1.5].map(|time| leaping.root_motion(time).translation.x), [0.5, 11.0, 11.5]);
    }
}

//! The components that say what to play.

use bevy::prelude::*;

use crate::{VatPackage, VatPlayback};

/// An animated character. Any change to it starts `clip` again at `from`.
#[derive(Component, Clone)]
#[require(Transform, Visibility, VatPlayback, VatLook)]
#[non_exhaustive]
pub struct VatPlayer {
    /// Read once: spawn another player for another package.
    pub package: Handle<VatPackage>,
    pub clip: usize,
    /// Seconds into the clip.
    pub from: f32,
    pub speed: f32,
    /// Seconds over which the clip before fades out.
    pub fade: f32,
    /// Shades the player in place of the standard fragment shader. Beside Bevy's `VertexOutput`, its `fragment` may
    /// take the baked attributes as `@location(10) attributes: vec4f`. Read once.
    pub fragment_shader: Option<Handle<Shader>>,
}

impl VatPlayer {
    /// Plays a clip from its start, at normal speed.
    pub fn new(package: Handle<VatPackage>, clip: usize) -> Self {
        Self { package, clip, from: 0.0, speed: 1.0, fade: 0.0, fragment_shader: None }
    }
}

/// What a player wears.
#[derive(Component, Clone, Default)]
pub struct VatLook {
    /// Multiplies the base colour, except on what was baked with `--untinted`.
    pub tint: Color,
    /// The names of the parts to show. `None` is all of them.
    pub parts: Option<Vec<String>>,
}

/// Moves and turns a player's `Transform` as the roots of its clips did in the source.
#[derive(Component, Clone, Copy, Default)]
pub struct VatRootMotion;

/// A mesh in a socket. Spawn it as a child of a [`VatPlayer`].
#[derive(Component, Clone)]
pub struct VatProp {
    /// An index into [`VatPackage::sockets`].
    pub socket: usize,
    pub mesh: Handle<Mesh>,
    pub material: Handle<StandardMaterial>,
}

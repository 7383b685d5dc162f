//! An export once its layout has been decoded.

use vatforge_scene::simulation::{Kind, Snapshot};

use super::{Image, Mesh, TextureAnimation, Timing};
use crate::axes::Bounds;

/// What a layout's `read` gives.
pub(crate) enum Contents {
    Fixed(Box<Decoded>),
    Simulated(Box<Simulated>),
}

/// An export whose triangles or particles come and go.
pub(crate) struct Simulated {
    /// The tool, its mode and the texture's encoding, for people.
    pub title: String,
    pub kind: Kind,
    /// One for each frame.
    pub snapshots: Vec<Snapshot>,
    /// It only addresses the textures.
    pub mesh: Mesh,
    /// How many texels it addresses in one frame.
    pub points: usize,
    pub timing: Timing,
    /// The box by which engines cull it.
    pub bounds: Option<Bounds>,
}

/// An export whose triangles are the same on every frame.
pub(crate) struct Decoded {
    pub kind: String,
    /// In metres, without helper triangles or the UV sets that the layout uses.
    pub mesh: Mesh,
    pub motion: TextureAnimation,
    pub colors: Option<Image>,
    pub timing: Timing,
    /// The box by which engines cull it.
    pub bounds: Option<Bounds>,
}

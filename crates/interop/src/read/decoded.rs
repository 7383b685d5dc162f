//! An export once its layout has been decoded.

use super::{Image, Mesh, TextureAnimation, Timing};
use crate::axes::Bounds;

/// What a layout's `read` gives.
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

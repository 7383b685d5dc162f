//! Where every node is at one moment.

#[cfg(any(feature = "fbx", feature = "usd"))]
pub(crate) mod dual_quaternion;

use glam::DAffine3;

#[derive(Debug, Clone)]
pub struct Pose {
    /// An index into the scene's animations, or none for the rest pose.
    pub animation: Option<usize>,
    /// The time is in seconds on the source's own timeline.
    pub time: f64,
    /// Each node's transform in the world.
    pub world: Vec<DAffine3>,
    /// Each node's morph weights.
    pub morph_weights: Vec<Vec<f64>>,
    /// Whether each node is hidden, by itself or by an ancestor. It may be empty when none is.
    pub hidden: Vec<bool>,
    /// [`Self::sample_cache`] adds this share of a loop's seam to the caches.
    pub cache_seam: Option<CacheSeam>,
}

/// A loop's seam for vertex caches: `share` of their difference between two times is added.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CacheSeam {
    pub(crate) start: f64,
    pub(crate) end: f64,
    pub(crate) share: f32,
}

//! The options that take one of a few words.

use vatforge_core::choice;

choice! {
    /// What becomes of a clip's travel.
    #[derive(Default)]
    #[non_exhaustive]
    RootMotion {
        /// It stays in the pose.
        #[default]
        Keep,
        /// The clip is baked in place, and its travel and turn on the ground are stored beside it.
        Extract,
    }
}

choice! {
    /// Whether tangents get a texture.
    #[derive(Default)]
    #[non_exhaustive]
    Tangents {
        /// When a material has a normal map.
        #[default]
        Auto,
        /// Always.
        #[serde(alias = "true", alias = "yes")]
        On,
        /// Never; shaders fall back on screen derivatives.
        #[serde(alias = "false", alias = "no")]
        Off,
    }
}

use serde::{Deserialize, Serialize};
use vatforge_package::manifest::ModeChoice;

/// One way to bake a source: what it costs, and its measured error in metres.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TradeOff {
    /// Soft, bone or basis.
    pub mode: ModeChoice,
    /// The format of the texture of positions, joints or weights, such as `exr16`.
    pub format: String,
    /// How many frames the textures hold.
    pub frames: u64,
    /// The textures as a GPU holds them.
    pub gpu_bytes: u64,
    /// The most texels that the shader reads for one vertex, apart from the clip table and outside a cross-fade.
    pub fetches_per_vertex: usize,
    /// The worst error on the stored frames.
    pub max_error: f64,
    /// The worst error between frames, if that was measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_error_between_frames: Option<f64>,
}

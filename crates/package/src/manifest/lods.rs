//! The meshes beside the full one. A player may ignore them all.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Levels {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lods: Vec<Lod>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shadow_mesh: Option<ShadowMesh>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cull_distance: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lod_view: Option<LodView>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Lod {
    pub file: String,
    pub triangles: usize,
    pub error: f64,
    pub distance: f64,
    /// In bone mode, the most joints that one of its vertices follows. With this field, a vertex may have a shorter list
    /// than it has in the full mesh.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub influences: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ShadowMesh {
    pub file: String,
    pub triangles: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LodView {
    pub fov_degrees: f64,
    pub height_pixels: u32,
}

impl LodView {
    /// From how far a length covers one pixel at the centre of the view.
    pub fn one_pixel_distance(&self, length: f64) -> f64 {
        length * f64::from(self.height_pixels) / (2.0 * libm::tan(self.fov_degrees.to_radians() / 2.0))
    }
}

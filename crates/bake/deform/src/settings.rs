//! What a model is built with.

use fearless_simd::Level;

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// Without normals a hard edge splits no point. The static mesh has its normals either way.
    pub normals: bool,
    /// Tangents need `normals`.
    pub tangents: bool,
    /// Discards the source's normals and recomputes them, split where faces meet more sharply than this.
    pub hard_edge_degrees: Option<f64>,
    /// The instructions to use. Every level gives the same bits.
    pub level: Level,
}

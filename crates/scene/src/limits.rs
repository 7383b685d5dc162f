//! What a source may hold. Each is far above real use, and keeps a bad file from exhausting memory.

use vatforge_core::{Error, Result};

/// Vertices in the scene, counting every copy of an instanced mesh.
pub const VERTICES: usize = 8_000_000;
/// A triangle counts once for each node that draws it.
pub const TRIANGLES: usize = 16_000_000;
/// Skin influences and non-zero morph deltas together, counted likewise.
pub const DEFORMER_ENTRIES: usize = 64_000_000;
/// Primitives, counted likewise, and also morph targets.
pub const PARTS: usize = 1_000_000;
pub const NODES: usize = 1_000_000;
/// Stored frames in one cache.
pub const CACHE_FRAMES: usize = 1_000_000;
/// Joints that may move one vertex.
pub const INFLUENCES: usize = 64;
/// The size of any coordinate, scale or weight; products of a few of these still fit a float32.
pub const MAGNITUDE: f64 = 1e10;

pub fn check(count: usize, limit: usize, what: &str) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    Err(Error::new(format!("{count} {what} are too many: the limit is {limit}"), "split or simplify the model"))
}

/// Refuses values that are too large to pose, or are NaN.
pub fn check_magnitude(values: impl IntoIterator<Item = f64>, what: &str) -> Result<()> {
    match values.into_iter().find(|value| value.is_nan() || value.abs() > MAGNITUDE) {
        None => Ok(()),
        Some(value) => Err(Error::new(
            format!("{what} holds {value:e}, which is too large: the limit is {MAGNITUDE:e}"),
            "check the model's units and scales, and export again",
        )),
    }
}

/// The same for a long list. Without an early exit, the usual case vectorizes.
pub fn check_floats(values: &[f32], what: &str) -> Result<()> {
    let is_sane = values.iter().fold(true, |is_sane, value| is_sane & (value.abs() <= MAGNITUDE as f32));
    if is_sane { Ok(()) } else { check_magnitude(values.iter().map(|&value| value.into()), what) }
}

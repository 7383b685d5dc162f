//! The extensions that compress a glTF file.

use crate::json;

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const MESHOPT: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];

/// Extensions that an open [`Document`] has already applied, or has a plain copy of the data for.
pub const COMPRESSION_EXTENSIONS: [&str; 3] = [DRACO, MESHOPT[0], MESHOPT[1]];

/// Whether a buffer only repeats compressed data for readers that cannot decode it. People leave such files behind.
pub(crate) fn is_unneeded_fallback(buffer: &json::Buffer) -> bool {
    let mut extensions = MESHOPT.iter().filter_map(|&name| buffer.extensions.get(name));
    extensions.any(|extension| extension["fallback"] == true)
}

//! Compresses buffer views with `EXT_meshopt_compression`. No filter is used, so every bit comes back.

use meshoptimizer_rs::codec::{self, IndexEncoding, VertexEncoding};
use meshoptimizer_rs::{Limits, Workspace};

use crate::Target;

pub(crate) const EXTENSION: &str = super::names::MESHOPT[1];

/// The extension's `mode` and the stream, unless the extension has none for such data.
pub(crate) fn pack(bytes: &[u8], stride: usize, target: Target) -> Option<(&'static str, Vec<u8>)> {
    let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
    match target {
        Target::Vertices => {
            // Version 1 belongs to the newer KHR extension, which fewer loaders have.
            let encoding = VertexEncoding::new(0, 0).ok()?;
            let stream = codec::encode_vertex_buffer(bytes, bytes.len() / stride, stride, encoding, workspace);
            Some(("ATTRIBUTES", stream.ok()?))
        }
        // The mode for triangles is smaller, but it may start a triangle at another corner.
        Target::Indices if stride > 1 => {
            let index = |bytes: &[u8]| bytes.iter().rfold(0, |high, &low| high << 8 | u32::from(low));
            let indices: Vec<u32> = bytes.chunks(stride).map(index).collect();
            Some(("INDICES", codec::encode_index_sequence(&indices, IndexEncoding::DEFAULT, workspace).ok()?))
        }
        Target::Indices | Target::Other => None,
    }
}

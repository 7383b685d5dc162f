//! Buffer views compressed with `EXT_meshopt_compression`, or with `KHR_meshopt_compression`, which extends it.

use meshoptimizer_rs::{Limits, Workspace, codec};
use serde::Deserialize;
use serde_json::Value;
use vatforge_core::{Context, Result};

use super::errors::{check_room, damaged, parse_extension};
use super::names::MESHOPT;
use crate::Document;
use crate::json::{BufferView, Whole};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    buffer: Whole,
    #[serde(default)]
    byte_offset: Whole,
    byte_length: Whole,
    byte_stride: Whole,
    count: Whole,
    mode: Mode,
    filter: Option<Filter>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

pub(super) fn decompress(document: &mut Document) -> Result<()> {
    for index in 0..document.root.buffer_views.len() {
        let view = &document.root.buffer_views[index];
        let Some((name, extension)) = MESHOPT.iter().find_map(|&name| view.extensions.get_key_value(name)) else {
            continue;
        };
        let byte_stride = view.byte_stride;
        let bytes = expand(document, extension).at(format_args!("bufferViews[{index}], {name}"))?;
        document.root.buffer_views[index] = BufferView { byte_stride, ..document.adopt(bytes) };
    }
    Ok(())
}

fn expand(document: &Document, extension: &Value) -> Result<Vec<u8>> {
    let stream: Stream = parse_extension(extension)?;
    let source = document.buffer_range(stream.buffer, stream.byte_offset, stream.byte_length)?;
    check_room((stream.count.0 as u64).saturating_mul(stream.byte_stride.0 as u64), document.room_to_decompress())?;
    decode(&stream, source).map_err(damaged)
}

fn decode(stream: &Stream, source: &[u8]) -> std::result::Result<Vec<u8>, meshoptimizer_rs::Error> {
    let (count, stride) = (stream.count.0, stream.byte_stride.0);
    // The size has been checked against our own limit.
    let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
    let mut bytes = match stream.mode {
        Mode::Attributes => codec::decode_vertex_buffer(count, stride, source, workspace),
        Mode::Triangles => codec::decode_index_buffer(count, stride, source, workspace),
        Mode::Indices => codec::decode_index_sequence(count, stride, source, workspace),
    }?;
    match stream.filter {
        None | Some(Filter::None) => Ok(()),
        Some(Filter::Octahedral) => codec::decode_filter_oct(&mut bytes, count, stride, workspace),
        Some(Filter::Quaternion) => codec::decode_filter_quat(&mut bytes, count, stride, workspace),
        Some(Filter::Exponential) => codec::decode_filter_exp(&mut bytes, count, stride, workspace),
        Some(Filter::Color) => codec::decode_filter_color(&mut bytes, count, stride, workspace),
    }?;
    Ok(bytes)
}

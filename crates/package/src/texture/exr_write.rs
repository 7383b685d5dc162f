//! Scan-line OpenEXR, uncompressed or ZIP, with only the attributes that the format requires.

use fearless_simd::{Level, dispatch};

use super::rows::Rows;
use super::{Compression, Format, STRIP_ROW_MULTIPLE, TextureSpec, deflate};

/// A chunk starts with its first row and its length.
const CHUNK_HEADER: usize = 8;

pub(super) fn header(spec: &TextureSpec) -> Vec<u8> {
    let words = |values: &[u32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
    let pixel_type = if spec.format == Format::Exr16 { 1 } else { 2 };
    let channel = |&name: &u8| [vec![name, 0], words(&[pixel_type, 0, 1, 1])].concat();
    let channels = b"ABGR"[4 - spec.channels..].iter().flat_map(channel).chain([0]).collect();
    let window = words(&[0, 0, spec.width as u32 - 1, spec.height as u32 - 1]);
    let one = 1f32.to_le_bytes().to_vec();
    let attributes = [
        ("channels", "chlist", channels),
        ("compression", "compression", vec![if spec.compression == Compression::None { 0 } else { 3 }]),
        ("dataWindow", "box2i", window.clone()),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", vec![0]),
        ("pixelAspectRatio", "float", one.clone()),
        ("screenWindowCenter", "v2f", vec![0; 8]),
        ("screenWindowWidth", "float", one),
    ];
    let mut bytes = words(&[20_000_630, 2]);
    for (name, kind, value) in attributes {
        bytes.extend([name.as_bytes(), b"\0", kind.as_bytes(), b"\0", &words(&[value.len() as u32]), &value].concat());
    }
    bytes.push(0);
    bytes
}

fn rows_per_chunk(spec: &TextureSpec) -> usize {
    if spec.compression == Compression::None { 1 } else { STRIP_ROW_MULTIPLE }
}

/// Each chunk's length if nothing is compressed.
pub(super) fn plain_chunk_lengths(spec: &TextureSpec) -> Vec<usize> {
    vec![CHUNK_HEADER + rows_per_chunk(spec) * spec.row_bytes(); spec.height.div_ceil(rows_per_chunk(spec))]
}

/// The table that follows the header and says where each chunk starts.
pub(super) fn offset_table(header_length: usize, chunk_lengths: &[usize]) -> Vec<u8> {
    let first = (header_length + 8 * chunk_lengths.len()) as u64;
    let starts = chunk_lengths.iter().scan(first, |next, &length| Some(std::mem::replace(next, *next + length as u64)));
    starts.flat_map(u64::to_le_bytes).collect()
}

pub(super) fn encode(level: Level, spec: &TextureSpec, first_row: usize, rows: &mut Rows) {
    let Rows { raw, filtered, encoded, chunk_lengths, .. } = rows;
    chunk_lengths.clear();
    for (index, block) in raw.chunks(rows_per_chunk(spec) * spec.row_bytes()).enumerate() {
        let start = encoded.len();
        let data = start + CHUNK_HEADER;
        encoded.extend([((first_row + index * rows_per_chunk(spec)) as u32).to_le_bytes(), [0; 4]].as_flattened());
        if spec.compression != Compression::None {
            append_zipped(level, spec.compression, block, filtered, encoded);
        }
        // A reader takes a chunk that is no shorter than its rows to be uncompressed.
        if !(1..block.len()).contains(&(encoded.len() - data)) {
            encoded.truncate(data);
            encoded.extend_from_slice(block);
        }
        let length = (encoded.len() - data) as u32;
        encoded[data - 4..data].copy_from_slice(&length.to_le_bytes());
        chunk_lengths.push(encoded.len() - start);
    }
}

fn append_zipped(level: Level, compression: Compression, block: &[u8], filtered: &mut Vec<u8>, out: &mut Vec<u8>) {
    filtered.resize(block.len(), 0);
    let (low, high) = filtered.split_at_mut(block.len() / 2);
    dispatch!(level, _ => predict(block.as_chunks().0, low, high));
    out.extend(deflate::ZLIB_HEADER);
    // Low bytes are noise and high bytes nearly constant, so each half gets its own code.
    deflate::append_piece(level, compression, low, out);
    deflate::append_piece(level, compression, high, out);
    out.extend(deflate::LAST_BLOCK);
    out.extend(simd_adler32::adler32(&filtered.as_slice()).to_be_bytes());
}

/// ZIP's filter: all even bytes, then all odd ones, each as its difference from the one before plus 128.
#[inline(always)]
fn predict(pairs: &[[u8; 2]], low: &mut [u8], high: &mut [u8]) {
    let step = |value: u8, before: u8| value.wrapping_sub(before).wrapping_add(128);
    low[0] = pairs[0][0];
    high[0] = step(pairs[0][1], pairs[pairs.len() - 1][0]);
    for ((low, high), (pair, before)) in low[1..].iter_mut().zip(&mut high[1..]).zip(pairs[1..].iter().zip(pairs)) {
        *low = step(pair[0], before[0]);
        *high = step(pair[1], before[1]);
    }
}

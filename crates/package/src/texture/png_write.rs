//! PNG with no colour chunks, so that nothing invites a decoder to convert the values. Each strip is one IDAT.

use fearless_simd::{Level, dispatch};

use super::rows::Rows;
use super::{Compression, TextureSpec, deflate};

const NO_FILTER: u8 = 0;
const FROM_LEFT: u8 = 1;
const FROM_ABOVE: u8 = 2;

pub(super) fn header(spec: &TextureSpec) -> Vec<u8> {
    let mut bytes = b"\x89PNG\r\n\x1A\n".to_vec();
    append_chunk(&mut bytes, b"IHDR", |out| {
        out.extend([(spec.image_width() as u32).to_be_bytes(), (spec.height as u32).to_be_bytes()].as_flattened());
        out.extend([8 * spec.format.sample().bytes() as u8, if spec.image_channels() == 4 { 6 } else { 2 }, 0, 0, 0]);
    });
    append_chunk(&mut bytes, b"IDAT", |out| out.extend(deflate::ZLIB_HEADER));
    bytes
}

pub(super) fn trailer(adler: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    append_chunk(&mut bytes, b"IDAT", |out| out.extend(deflate::LAST_BLOCK.into_iter().chain(adler.to_be_bytes())));
    append_chunk(&mut bytes, b"IEND", |_| {});
    bytes
}

fn append_chunk(out: &mut Vec<u8>, kind: &[u8; 4], fill: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    out.extend([[0; 4], *kind].as_flattened());
    fill(out);
    let length = (out.len() - start - 8) as u32;
    out[start..start + 4].copy_from_slice(&length.to_be_bytes());
    out.extend(crc32fast::hash(&out[start + 4..]).to_be_bytes());
}

pub(super) fn encode(level: Level, spec: &TextureSpec, rows: &mut Rows) {
    let Rows { raw, filtered, encoded, adler, .. } = rows;
    filtered.resize(raw.len() + raw.len() / spec.row_bytes(), 0);
    dispatch!(level, _ => filter(spec, raw, filtered));
    *adler = simd_adler32::adler32(&filtered.as_slice());
    append_chunk(encoded, b"IDAT", |out| deflate::append_piece(level, spec.compression, filtered, out));
}

#[inline(always)]
fn filter(spec: &TextureSpec, raw: &[u8], filtered: &mut [u8]) {
    let (width, texel) = (spec.row_bytes(), spec.pixel_bytes());
    let best = if spec.compression == Compression::None { NO_FILTER } else { choose_filter(raw, width, texel) };
    for (y, (row, out)) in raw.chunks(width).zip(filtered.chunks_mut(width + 1)).enumerate() {
        // The row above a strip is another thread's.
        out[0] = if y == 0 { best.min(FROM_LEFT) } else { best };
        match out[0] {
            FROM_ABOVE => subtract(&mut out[1..], row, &raw[(y - 1) * width..]),
            FROM_LEFT => {
                out[1..=texel].copy_from_slice(&row[..texel]);
                subtract(&mut out[1 + texel..], &row[texel..], row);
            }
            _ => out[1..].copy_from_slice(row),
        }
    }
}

/// Above is the same point a frame earlier when a frame is one row, and an unrelated point otherwise.
#[inline(always)]
fn choose_filter(raw: &[u8], width: usize, texel: usize) -> u8 {
    let middle = raw.len() / width / 2;
    let row = &raw[middle * width..][..width];
    let cost = |a: &[u8], b: &[u8]| -> u32 {
        a.iter().zip(b).map(|(a, b)| u32::from((a.wrapping_sub(*b) as i8).unsigned_abs())).sum()
    };
    if middle > 0 && cost(row, &raw[(middle - 1) * width..]) < cost(&row[texel..], row) {
        FROM_ABOVE
    } else {
        FROM_LEFT
    }
}

#[inline(always)]
fn subtract(out: &mut [u8], values: &[u8], predictions: &[u8]) {
    for (out, (value, prediction)) in out.iter_mut().zip(values.iter().zip(predictions)) {
        *out = value.wrapping_sub(*prediction);
    }
}

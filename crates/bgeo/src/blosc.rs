//! The `.sc` wrapper: a header, Blosc chunks end to end, and an index of them.

use vatforge_core::{Error, Result};

use crate::MAX_BYTES;
use crate::value::damaged;

pub const BLOSC_MAGIC: &[u8] = b"scf1";
const END_MAGIC: &[u8] = b"1fcs";
const CHUNK_HEADER_BYTES: usize = 16;
/// Houdini's chunks hold 1 MiB each.
const MAX_CHUNK_BYTES: usize = 64 << 20;

/// `bytes` follow the magic number.
pub(crate) fn decompress(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut rest = chunks_of(bytes).ok_or_else(|| damaged("the compressed file is cut short"))?;
    let mut whole = Vec::new();
    for number in 1.. {
        if rest.is_empty() {
            break;
        }
        let broken = || damaged(format!("compressed chunk {number} cannot be unpacked"));
        let header: &[u8; CHUNK_HEADER_BYTES] = rest.first_chunk().ok_or_else(broken)?;
        let [size, packed_size] = [1, 3].map(|word| u32::from_le_bytes(header.as_chunks().0[word]) as usize);
        let is_sane = packed_size >= CHUNK_HEADER_BYTES && size <= MAX_CHUNK_BYTES;
        let chunk = rest.split_off(..packed_size).filter(|_| is_sane).ok_or_else(broken)?;
        let start = whole.len();
        if start + size > MAX_BYTES {
            let cause = format!("the file unpacks to more than the limit of {MAX_BYTES} bytes");
            return Err(Error::new(cause, "delete the attributes that are not needed, or split the model"));
        }
        whole.resize(start + size, 0);
        if usize::try_from(blusc::blosc1_decompress(chunk, &mut whole[start..])) != Ok(size) {
            return Err(broken());
        }
    }
    Ok(whole)
}

/// What lies between the metadata at the start and the index at the end.
fn chunks_of(bytes: &[u8]) -> Option<&[u8]> {
    let length = |word: &[u8; 8]| usize::try_from(u64::from_be_bytes(*word)).ok();
    let (metadata_bytes, rest) = bytes.split_first_chunk()?;
    let (rest, index_bytes) = rest.strip_suffix(END_MAGIC)?.split_last_chunk()?;
    rest.get(length(metadata_bytes)?..rest.len().checked_sub(length(index_bytes)?)?)
}

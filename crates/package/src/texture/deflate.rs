//! Deflate in pieces that can be made on different threads and joined.
//!
//! Filtered texels are small noisy numbers with few repeats, so searching for matches costs ten times the time and
//! gains little. The fast level only Huffman-codes bytes and collapses long runs.

use fearless_simd::{Level, Simd, dispatch};
use miniz_oxide::deflate::core::{CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params};

use super::{Compression, huffman, wide_codes::WideCodes};

pub(super) const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
/// An empty last block, which closes a run of pieces. The Adler-32 of the data follows it.
pub(super) const LAST_BLOCK: [u8; 5] = [1, 0, 0, 0xFF, 0xFF];

/// Bytes that are coded, or found to continue a run, together.
const GROUP: usize = 32;
const END_OF_BLOCK: usize = 256;
const SYMBOLS: usize = 285;
/// The length symbol, extra bits and their count for a run of 1 to 8 groups (RFC 1951, 3.2.5).
const RUNS: [(usize, u64, u32); 8] =
    [(272, 1, 2), (276, 5, 3), (278, 13, 4), (280, 13, 4), (281, 29, 5), (282, 29, 5), (283, 29, 5), (284, 29, 5)];
/// About how many groups are counted to choose a code.
const SAMPLED_GROUPS: usize = 128;
/// Below this a block's table would outweigh its gain, and searching for matches costs no time worth saving.
const SMALL_PIECE: usize = 4096;

/// Appends blocks that refer to no earlier data, are not the last, and end on a byte boundary.
pub(super) fn append_piece(level: Level, compression: Compression, data: &[u8], out: &mut Vec<u8>) {
    match compression {
        Compression::None => append_stored(data, out),
        Compression::Fast if data.len() < SMALL_PIECE => append_searched(data, 1, out),
        Compression::Fast => append_coded(level, data, out),
        Compression::Max => {
            // On noisy data the fast coder can win, since it spends no bits on short matches.
            let mut coded = Vec::new();
            append_piece(level, Compression::Fast, data, &mut coded);
            let start = out.len();
            append_searched(data, 7, out);
            if coded.len() < out.len() - start {
                out.splice(start.., coded);
            }
        }
    }
}

fn append_stored(data: &[u8], out: &mut Vec<u8>) {
    for block in data.chunks(u16::MAX.into()) {
        let length = block.len() as u16;
        out.push(0);
        out.extend([length.to_le_bytes(), (!length).to_le_bytes()].as_flattened());
        out.extend_from_slice(block);
    }
}

fn append_searched(data: &[u8], effort: i32, out: &mut Vec<u8>) {
    let mut compressor = CompressorOxide::new(create_comp_flags_from_zip_params(effort, -15, 0));
    compress_to_output(&mut compressor, data, TDEFLFlush::Sync, |bytes| {
        out.extend_from_slice(bytes);
        true
    });
}

fn append_coded(level: Level, data: &[u8], out: &mut Vec<u8>) {
    let counts = sample_counts(data);
    let lengths = huffman::code_lengths(&counts);
    let bits: u32 = counts[..256].iter().zip(lengths).map(|(count, length)| count * u32::from(length)).sum();
    let has_runs = counts[RUNS[0].0] > 0;
    if !has_runs && f64::from(bits) > 7.8 * f64::from(counts[..256].iter().sum::<u32>()) {
        return append_stored(data, out);
    }
    let codes = huffman::codes(&lengths);
    let mut writer = BitWriter { out, bits: 0, count: 0 };
    writer.put_table(&lengths);
    // The bytes are the same at every level. Narrower registers cannot hold the codes, and gain only variable shifts.
    dispatch!(level, simd => writer.put_data(data, &codes, &lengths, WideCodes::new(simd, &codes, &lengths)));
    writer.put(codes[END_OF_BLOCK].into(), lengths[END_OF_BLOCK].into());
    // An empty stored block reaches the byte boundary.
    writer.put(0, 3);
    writer.put(0, (8 - writer.count) % 8);
    out.extend([0, 0, 0xFF, 0xFF]);
}

fn sample_counts(data: &[u8]) -> [u32; SYMBOLS] {
    let groups = data.as_chunks::<GROUP>().0;
    let mut counts = [0; SYMBOLS];
    for group in groups.iter().step_by((groups.len() / SAMPLED_GROUPS) | 1) {
        if *group == [group[0]; GROUP] {
            counts[RUNS[0].0] += 1;
            counts[RUNS[7].0] += 1;
            counts[usize::from(group[0])] += 1;
        } else {
            group.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
        }
    }
    counts
}

struct BitWriter<'a> {
    out: &'a mut Vec<u8>,
    bits: u64,
    /// Fewer than 8 between calls.
    count: u32,
}

impl BitWriter<'_> {
    fn put(&mut self, bits: u64, count: u32) {
        self.bits |= bits << self.count;
        self.count += count;
        while self.count >= 8 {
            self.out.push(self.bits as u8);
            self.bits >>= 8;
            self.count -= 8;
        }
    }

    /// A dynamic block's header (RFC 1951, 3.2.7), with every code length spelt in four bits and two distance codes.
    fn put_table(&mut self, lengths: &[u8; SYMBOLS]) {
        self.put(0b100, 3);
        self.put(SYMBOLS as u64 - 257, 5);
        self.put(2 - 1, 5);
        self.put(19 - 4, 4);
        (0..19).for_each(|place| self.put(if place < 3 { 0 } else { 4 }, 3));
        lengths.iter().chain(&[1, 1]).for_each(|length| self.put((length.reverse_bits() >> 4).into(), 4));
    }

    #[inline(always)]
    fn put_data<S: Simd>(
        &mut self,
        data: &[u8],
        codes: &[u16; SYMBOLS],
        lengths: &[u8; SYMBOLS],
        wide: Option<WideCodes<S>>,
    ) {
        let (groups, tail) = data.as_chunks::<GROUP>();
        let mut batch = Batch { bytes: &mut [0; Batch::ROOM], length: 0, bits: self.bits, count: self.count };
        let symbol = |symbol: usize| (u64::from(codes[symbol]), u32::from(lengths[symbol]));
        let mut next = 0;
        while let Some(group) = groups.get(next) {
            let repeated = [groups[next.saturating_sub(1)][GROUP - 1]; GROUP];
            if next > 0 && *group == repeated {
                let run = groups[next..].iter().take(RUNS.len()).take_while(|group| **group == repeated).count();
                let (length_symbol, extra, extra_count) = RUNS[run - 1];
                // The one bit after the extra bits is the code for a distance of 1.
                batch.put(join(symbol(length_symbol), (extra, extra_count + 1)));
                next += run;
            } else if let Some(wide) = &wide
                && let Some(both) = groups[next..].as_flattened().first_chunk()
            {
                let takes_both = groups[next + 1] != [group[GROUP - 1]; GROUP];
                wide.put(both, takes_both, &mut batch);
                next += 1 + usize::from(takes_both);
            } else {
                for &[a, b, c, d] in group.as_chunks::<4>().0 {
                    batch.put(join(join(symbol(a.into()), symbol(b.into())), join(symbol(c.into()), symbol(d.into()))));
                }
                next += 1;
            }
            if batch.length > Batch::FULL {
                self.out.extend_from_slice(&batch.bytes[..std::mem::take(&mut batch.length)]);
            }
        }
        self.out.extend_from_slice(&batch.bytes[..batch.length]);
        (self.bits, self.count) = (batch.bits, batch.count);
        tail.iter().map(|&byte| symbol(byte.into())).for_each(|(bits, count)| self.put(bits, count));
    }
}

#[inline(always)]
fn join(first: (u64, u32), second: (u64, u32)) -> (u64, u32) {
    (first.0 | second.0 << first.1, first.1 + second.1)
}

/// A small fixed buffer, so that the inner loop stores whole words with no capacity or bounds check.
pub(super) struct Batch<'a> {
    /// They are borrowed, so that the other fields can stay in registers.
    bytes: &'a mut [u8; Batch::ROOM],
    pub length: usize,
    pub bits: u64,
    pub count: u32,
}

impl Batch<'_> {
    const SPAN: usize = 4096;
    const ROOM: usize = Self::SPAN + 64;
    /// Leaves room for two more groups of the longest codes.
    const FULL: usize = Self::SPAN - 4 * GROUP;

    #[inline(always)]
    pub fn next_bytes<const N: usize>(&mut self) -> &mut [u8] {
        // The length is always below the span; the remainder only proves that to the compiler.
        &mut self.bytes[self.length % Self::SPAN..][..N]
    }

    #[inline(always)]
    fn put(&mut self, (bits, count): (u64, u32)) {
        self.bits |= bits << self.count;
        self.count += count;
        let word = self.bits.to_le_bytes();
        self.next_bytes::<8>().copy_from_slice(&word);
        self.length += self.count as usize / 8;
        self.bits >>= self.count & !7;
        self.count &= 7;
    }
}

/// The Adler-32 of two pieces joined, from each one's own and the second's length.
pub(super) fn join_adler(first: u32, second: u32, second_length: usize) -> u32 {
    const MODULUS: u64 = 65521;
    let split = |sum: u32| (u64::from(sum & 0xFFFF), u64::from(sum >> 16));
    let ((a1, b1), (a2, b2)) = (split(first), split(second));
    let carried = a1 + MODULUS - 1;
    (((b1 + b2 + second_length as u64 % MODULUS * carried) % MODULUS) << 16 | ((carried + a2) % MODULUS)) as u32
}

//! Huffman-codes 64 bytes at once, on a CPU whose registers can hold the whole table.
//!
//! Everything is `inline(always)` and free of closures, or it would be compiled without the wide instructions.

use fearless_simd::prelude::*;
use fearless_simd::{Level, u8x64, u16x32, u32x16, u64x8};

use super::deflate::Batch;

/// Each byte's place within its 16.
const PLACES: [u8; 64] = {
    let (mut places, mut byte) = ([0; 64], 0);
    while byte < 64 {
        places[byte] = byte as u8 % 16;
        byte += 1;
    }
    places
};

/// One byte for each of the 256 literals.
type Table<S> = [u8x64<S>; 4];

pub(super) struct WideCodes<S: Simd> {
    simd: S,
    low_bytes: Table<S>,
    high_bytes: Table<S>,
    lengths: Table<S>,
}

impl<S: Simd> WideCodes<S> {
    /// Gives nothing where looking up one byte at a time is quicker.
    #[inline(always)]
    pub fn new(simd: S, codes: &[u16], lengths: &[u8]) -> Option<Self> {
        if !has_wide_lookups(simd.level()) {
            return None;
        }
        let low_bytes: [u8; 256] = std::array::from_fn(|literal| codes[literal] as u8);
        let high_bytes: [u8; 256] = std::array::from_fn(|literal| (codes[literal] >> 8) as u8);
        Some(Self {
            simd,
            low_bytes: table(simd, &low_bytes),
            high_bytes: table(simd, &high_bytes),
            lengths: table(simd, lengths),
        })
    }

    /// Puts the codes of the first 32 literals, and if it `takes_all`, of the others too.
    #[inline(always)]
    pub fn put(&self, literals: &[u8; 64], takes_all: bool, batch: &mut Batch<'_>) {
        let simd = self.simd;
        let (low, high, lengths) = self.join_eights(literals);
        let mut ends = lengths + lengths.shift_elements_right::<1>(0);
        ends += ends.shift_elements_right::<2>(0);
        ends += ends.shift_elements_right::<4>(0);
        let ends = ends + u64::from(batch.count);
        // Each lane moves up to start within a byte, and takes in the bits that the lane before has in that byte.
        let shifts = (ends - lengths) & 7;
        let (low, high) = (low << shifts, (high << shifts) | ((low >> 1) >> (shifts ^ 63)));
        let whole_bits = (shifts + lengths) & !7;
        let spills = whole_bits.simd_lt(64).select(low, high) >> (whole_bits & 63);
        let low = low | spills.shift_elements_right::<1>(batch.bits);

        let whole_bytes = whole_bits >> 3;
        let places = u8x64::from_slice(simd, &PLACES);
        let halves = [
            (low.zip_low(high), whole_bytes.zip_low(whole_bytes), 3),
            (low.zip_high(high), whole_bytes.zip_high(whole_bytes), 7),
        ];
        let start = batch.length;
        for (bits, whole_bytes, last_lane) in halves {
            let counts: u8x64<S> = whole_bytes.bitcast();
            let is_whole = places.simd_lt(counts.swizzle_dyn_within_blocks(u8x64::splat(simd, 0)));
            bits.bitcast::<u8x64<S>>().compress(is_whole).store_slice(batch.next_bytes::<64>());
            batch.length = start + ends[last_lane] as usize / 8;
            (batch.bits, batch.count) = (spills[last_lane], ends[last_lane] as u32 % 8);
            if !takes_all {
                break;
            }
        }
    }

    /// Gives each lane the codes of eight literals: their low 64 bits, the rest, and their length, which is at least 8.
    #[inline(always)]
    fn join_eights(&self, literals: &[u8; 64]) -> (u64x8<S>, u64x8<S>, u64x8<S>) {
        let literals = u8x64::from_slice(self.simd, literals);
        let low: u16x32<S> = look_up(&self.low_bytes, literals).bitcast();
        let high: u16x32<S> = look_up(&self.high_bytes, literals).bitcast();
        let lengths: u32x16<S> = look_up(&self.lengths, literals).bitcast();
        // Each lane of 32 bits has four literals. These are the codes of its first and third, and its second and fourth.
        let evens: u32x16<S> = ((low & 0xFF) | (high << 8)).bitcast();
        let odds: u32x16<S> = ((low >> 8) | (high & 0xFF00)).bitcast();
        let front: u64x8<S> = ((evens & 0xFFFF) | ((odds & 0xFFFF) << (lengths & 0xFF))).bitcast();
        let back: u64x8<S> = ((evens >> 16) | ((odds >> 16) << ((lengths >> 16) & 0xFF))).bitcast();
        let pair_lengths = (lengths + (lengths >> 8)) & 0x00FF_00FF;
        let shifts: u64x8<S> = (pair_lengths & 0xFF).bitcast();
        let even_quads = (front & 0xFFFF_FFFF) | ((back & 0xFFFF_FFFF) << (shifts & 0xFF));
        let odd_quads = (front >> 32) | ((back >> 32) << (shifts >> 32));
        let quad_lengths: u64x8<S> = ((pair_lengths + (pair_lengths >> 16)) & 0xFF).bitcast();
        let shifts = quad_lengths & 0xFF;
        (even_quads | (odd_quads << shifts), (odd_quads >> 1) >> (shifts ^ 63), shifts + (quad_lengths >> 32))
    }
}

#[inline(always)]
fn has_wide_lookups(level: Level) -> bool {
    match level {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(_) => true,
        _ => false,
    }
}

#[inline(always)]
fn table<S: Simd>(simd: S, bytes: &[u8]) -> Table<S> {
    [
        u8x64::from_slice(simd, &bytes[..64]),
        u8x64::from_slice(simd, &bytes[64..128]),
        u8x64::from_slice(simd, &bytes[128..192]),
        u8x64::from_slice(simd, &bytes[192..256]),
    ]
}

#[inline(always)]
fn look_up<S: Simd>(&[a, b, c, d]: &Table<S>, literals: u8x64<S>) -> u8x64<S> {
    let within_half = literals & 127;
    literals.simd_lt(128).select(a.concat_swizzle_dyn(b, within_half), c.concat_swizzle_dyn(d, within_half))
}

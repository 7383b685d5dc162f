//! Looks up the Huffman codes of 64 bytes at once, on a CPU whose registers can hold the whole table.
//!
//! Everything is `inline(always)` and free of closures, or it would be compiled without the wide instructions.

use fearless_simd::prelude::*;
use fearless_simd::{Level, u8x64, u16x32, u32x16, u64x8};

use super::deflate::Batch;

/// One byte for each of the 256 literals.
type Table<S> = [u8x64<S>; 4];

pub(super) struct WideCodes<S: Simd> {
    simd: S,
    low_bytes: Table<S>,
    high_bytes: Table<S>,
    lengths: Table<S>,
}

/// The joined codes of every four bytes, and their lengths. Even and odd fours take turns.
pub(super) struct Quads {
    bits: [[u64; 8]; 2],
    lengths: [u32; 16],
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

    #[inline(always)]
    pub fn quads(&self, literals: &[u8; 64]) -> Quads {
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
        let lengths = (pair_lengths + (pair_lengths >> 16)) & 0xFF;
        Quads { bits: [even_quads.to_array(), odd_quads.to_array()], lengths: lengths.to_array() }
    }
}

impl Quads {
    /// Puts the codes of the first 32 bytes, or the second.
    #[inline(always)]
    pub fn put(&self, half: usize, batch: &mut Batch) {
        // Reading them back from memory is quicker than taking each out of its register.
        let Self { bits, lengths } = std::hint::black_box(self);
        for quad in 8 * half..8 * half + 8 {
            batch.put((bits[quad % 2][quad / 2], lengths[quad]));
        }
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

//! Undoes EXR's ZIP compression, which is the largest part of a check. `fdeflate` reads two literals at a step, and our
//! files hold little else, so this is quicker on them than the `exr` crate's own.

use fdeflate::Decompressor;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};
use vatforge_core::Result;

use super::info::damaged;

/// Gives a block's `length` bytes, which is an even number. `filtered` is only a buffer.
pub(super) fn unzip(level: Level, zipped: &[u8], length: usize, filtered: &mut Vec<u8>) -> Result<Vec<u8>> {
    // A byte to spare lets the inflater reach the checksum, and shows a block that is too long.
    filtered.resize(length + 1, 0);
    let mut inflater = Decompressor::new();
    let inflated = inflater.read(zipped, filtered, 0, true).map(|(_, written)| written);
    if inflated != Ok(length) || !inflater.is_done() {
        return Err(damaged("a block's compressed data is malformed"));
    }
    let (low, high) = filtered[..length].split_at(length / 2);
    let mut block = vec![0; length];
    dispatch!(level, simd => unfilter(simd, low, high, &mut block));
    Ok(block)
}

/// The filter has all even bytes, then all odd ones, each as its difference from the one before plus 128.
#[inline(always)]
fn unfilter<S: Simd>(simd: S, low: &[u8], high: &[u8], block: &mut [u8]) {
    // The first byte is stored as it is, which is its difference from 128.
    let last_low = low.iter().fold(128u8, |sum, step| sum.wrapping_add(step ^ 128));
    let (mut even, mut odd) = (u8x16::splat(simd, 128), u8x16::splat(simd, last_low));
    let ((lows, low_tail), (highs, high_tail)) = (low.as_chunks::<16>(), high.as_chunks::<16>());
    let (pairs, tail) = block.as_chunks_mut::<32>();
    for (pairs, (low, high)) in pairs.iter_mut().zip(lows.iter().zip(highs)) {
        (even, odd) = (running_sums(simd, even, low), running_sums(simd, odd, high));
        even.zip_low(odd).store_slice(&mut pairs[..16]);
        even.zip_high(odd).store_slice(&mut pairs[16..]);
    }
    let mut last = [even[15], odd[15]];
    for (pair, (low, high)) in tail.as_chunks_mut().0.iter_mut().zip(low_tail.iter().zip(high_tail)) {
        last = [last[0].wrapping_add(low ^ 128), last[1].wrapping_add(high ^ 128)];
        *pair = last;
    }
}

/// Goes on from the last of the sums before.
#[inline(always)]
fn running_sums<S: Simd>(simd: S, before: u8x16<S>, steps: &[u8; 16]) -> u8x16<S> {
    let mut sums = u8x16::from_slice(simd, steps) ^ 128;
    sums += sums.shift_elements_right::<1>(0);
    sums += sums.shift_elements_right::<2>(0);
    sums += sums.shift_elements_right::<4>(0);
    sums += sums.shift_elements_right::<8>(0);
    sums + before.swizzle_dyn_within_blocks(u8x16::splat(simd, 15))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_read_only_if_it_is_whole_and_of_its_length() {
        // The even bytes are 7, 9, 11 and so on up to 45, and the odd ones go down from 44.
        let filtered = [vec![7], vec![130; 19], vec![127; 20]].concat();
        let zipped = miniz_oxide::deflate::compress_to_vec_zlib(&filtered, 6);
        let read = |zipped: &[u8], length| unzip(Level::new(), zipped, length, &mut Vec::new()).ok();
        assert_eq!(read(&zipped, 40), Some((0..20).flat_map(|pair| [7 + 2 * pair, 44 - pair]).collect()));
        let (last, cut) = zipped.split_last().unwrap();
        let with_wrong_sum = [cut, &[last ^ 1]].concat();
        for (zipped, length) in [(&zipped[..], 38), (&zipped, 42), (cut, 40), (&with_wrong_sum, 40)] {
            assert_eq!(read(zipped, length), None);
        }
    }
}

//! Converts runs of half floats. The `half` crate makes a call for every eight, which takes several times as long.

use fearless_simd::Level;
use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

/// Stores the nearest half of each value, and replaces the value with that.
pub(super) fn round(level: Level, values: &mut [f32], bits: &mut [u16]) {
    let done = wide::round(level, values, bits);
    let (values, halves): (_, &mut [f16]) = (&mut values[done..], bits[done..].reinterpret_cast_mut());
    halves.convert_from_f32_slice(values);
    halves.convert_to_f32_slice(values);
}

/// Appends the halves that some pairs of bytes hold, in the CPU's own order.
pub(super) fn append(level: Level, halves: &[[u8; 2]], values: &mut Vec<f32>) {
    let start = values.len();
    values.resize(start + halves.len(), 0.0);
    let done = wide::widen(level, halves, &mut values[start..]);
    let left: Vec<f16> = halves[done..].iter().copied().map(f16::from_ne_bytes).collect();
    left.convert_to_f32_slice(&mut values[start + done..]);
}

/// Each of these does as many whole registers as it can, and says how many values that was.
#[cfg(target_arch = "x86_64")]
mod wide {
    use std::arch::x86_64::{_MM_FROUND_TO_NEAREST_INT, _mm256_cvtph_ps, _mm256_cvtps_ph};

    use fearless_simd::prelude::*;
    use fearless_simd::{Level, f32x8, kernel, u8x16, u16x8};

    pub fn round(level: Level, values: &mut [f32], bits: &mut [u16]) -> usize {
        kernel!(
            fn eights(avx2: Avx2, values: &mut [[f32; 8]], bits: &mut [[u16; 8]]) -> usize {
                for (values, bits) in values.iter_mut().zip(bits) {
                    let halves = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(f32x8::from_slice(avx2, values).into());
                    u16x8::simd_from(avx2, halves).store_slice(bits);
                    f32x8::simd_from(avx2, _mm256_cvtph_ps(halves)).store_slice(values);
                }
                8 * values.len()
            }
        );
        level.as_avx2().map_or(0, |avx2| eights(avx2, values.as_chunks_mut().0, bits.as_chunks_mut().0))
    }

    pub fn widen(level: Level, halves: &[[u8; 2]], values: &mut [f32]) -> usize {
        kernel!(
            fn eights(avx2: Avx2, halves: &[[u8; 16]], values: &mut [[f32; 8]]) -> usize {
                for (halves, values) in halves.iter().zip(values) {
                    f32x8::simd_from(avx2, _mm256_cvtph_ps(u8x16::from_slice(avx2, halves).into())).store_slice(values);
                }
                8 * halves.len()
            }
        );
        level.as_avx2().map_or(0, |avx2| eights(avx2, halves.as_flattened().as_chunks().0, values.as_chunks_mut().0))
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod wide {
    use fearless_simd::Level;

    pub fn round(_: Level, _: &mut [f32], _: &mut [u16]) -> usize {
        0
    }

    pub fn widen(_: Level, _: &[[u8; 2]], _: &mut [f32]) -> usize {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_go_to_the_even_half_at_every_level() {
        // Halves from 1 to 2 are 1/1024 apart, and the least above 0 is 2^-24.
        let (step, least) = (1.0 / 1024.0, 1.0 / 16_777_216.0);
        let exact = [1.0 + 0.5 * step, 1.0 + 1.5 * step, -0.6 * least].repeat(7);
        let wanted = [1.0, 1.0 + 2.0 * step, -least].repeat(7);
        for level in [Level::new(), Level::baseline()] {
            let (mut values, mut bits, mut read) = (exact.clone(), vec![0; 21], Vec::new());
            round(level, &mut values, &mut bits);
            append(level, &bits.iter().map(|half| half.to_ne_bytes()).collect::<Vec<_>>(), &mut read);
            assert_eq!((&values, &read, bits), (&wanted, &wanted, [0x3C00, 0x3C02, 0x8001].repeat(7)));
        }
    }
}

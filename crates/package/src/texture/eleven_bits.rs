//! `png11`: red, green and blue have the high 8 bits of each axis, and alpha has the 3, 3 and 2 that are left.

/// The steps from 0 to 1 on each axis. They are powers of two, so that every level is an exact float. The last is not stored.
pub(super) const STEPS: [f32; 3] = [2048.0, 2048.0, 1024.0];
/// For each axis, how many of its bits are in alpha, and how far up.
const LOW_BITS: [(u32, u32); 3] = [(3, 5), (3, 2), (2, 0)];

#[inline(always)]
pub(super) fn store(pixels: &mut [[u8; 4]], [x, y, z, _]: &[Vec<u16>; 4]) {
    for (pixel, ((&x, &y), &z)) in pixels.iter_mut().zip(x.iter().zip(y).zip(z)) {
        *pixel = [(x >> 3) as u8, (y >> 3) as u8, (z >> 2) as u8, ((x & 7) << 5 | (y & 7) << 2 | z & 3) as u8];
    }
}

/// `pixels` are RGBA from 0 to 1.
pub(super) fn unpack(pixels: &[Vec<f32>], axes: &mut [Vec<f32>]) {
    // Adding 2^23 leaves the nearest whole number in the low bits. Unlike `as u8`, that vectorises.
    let byte = |value: f32| (value * 255.0 + 8_388_608.0).to_bits() as i32 & 255;
    for (axis, values) in axes.iter_mut().enumerate() {
        let ((bits, shift), step) = (LOW_BITS[axis], 1.0 / STEPS[axis]);
        let level = |(&high, &low): (&f32, &f32)| byte(high) << bits | byte(low) >> shift & ((1 << bits) - 1);
        values.clear();
        values.extend(pixels[axis].iter().zip(&pixels[3]).map(|pixel| level(pixel) as f32 * step));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alpha_has_the_low_bits_of_x_then_y_then_z() {
        let mut pixels = [[0; 4]];
        store(&mut pixels, &[vec![8 * 200 + 5], vec![8 * 3 + 2], vec![4 * 255 + 3], Vec::new()]);
        assert_eq!(pixels, [[200, 3, 255, 5 * 32 + 2 * 4 + 3]]);
        let mut axes = vec![Vec::new(); 3];
        unpack(&pixels[0].map(|byte| vec![f32::from(byte) / 255.0]), &mut axes);
        assert_eq!(axes, [[1605.0 / 2048.0], [26.0 / 2048.0], [1023.0 / 1024.0]]);
    }
}

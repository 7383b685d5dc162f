//! Whole numbers of 30 bits, each held in a float32.
//!
//! Every engine imports an EXR of floats intact, and none takes a texture of integers. The floats are positive and below
//! 4, and none is a denormal or a NaN, so nothing on the way has a reason to change one.

/// The bits of the smallest float that is not a denormal.
const OFFSET: u32 = 0x0080_0000;
/// Every float that holds a word is below this.
pub const FLOAT_LIMIT: f32 = 4.0;

#[inline(always)]
pub fn to_float(word: u32) -> f32 {
    f32::from_bits(word + OFFSET)
}

/// A float that holds no word gives one that means nothing.
#[inline(always)]
pub fn from_float(value: f32) -> u32 {
    value.to_bits().wrapping_sub(OFFSET) & 0x3FFF_FFFF
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_and_the_greatest_word_are_ordinary_floats() {
        assert_eq!([0, 0x3F00_0000, 0x3FFF_FFFF].map(to_float), [f32::MIN_POSITIVE, 1.0, FLOAT_LIMIT.next_down()]);
        assert_eq!([f32::MIN_POSITIVE, 1.0, FLOAT_LIMIT.next_down()].map(from_float), [0, 0x3F00_0000, 0x3FFF_FFFF]);
    }
}

//! Random numbers that are a function of a place, so that nothing depends on the order of the work.

/// SplitMix64.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// An independent stream for each key.
    #[must_use]
    pub fn branch(mut self, key: u64) -> Self {
        Self(Self(self.bits() ^ key).bits())
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// Draws a number from 0 up to, but not including, 1.
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as i64 as f64 / (1u64 << 53) as f64
    }

    pub fn between(&mut self, [low, high]: [f64; 2]) -> f64 {
        low + (high - low) * self.unit()
    }
}

/// Lays the shares end to end, and gives the index of the one under `target`.
pub(crate) fn pick(shares: &[f64], mut target: f64) -> Option<usize> {
    shares.iter().position(|share| {
        target -= share;
        target < 0.0
    })
}

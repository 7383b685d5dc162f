//! The inner loops, on sixteen points at a time.
//!
//! Sums are taken in sixteen lanes whatever the CPU has, and multiplies and adds stay apart, so that every CPU gives the
//! same bits. Everything is `inline(always)` and free of closures, or it would be compiled without the wide instructions.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use vatforge_package::basis::GROUP;

pub(crate) const LANES: usize = 16;

/// The x, the y and the z of a vector for each of sixteen points.
pub(crate) type Block = [[f32; LANES]; 3];
pub(crate) const ZERO: Block = [[0.0; LANES]; 3];

/// A direction is normalized when it is played, so its sum may be this much shorter than 1, or this much longer.
const FREE_SHORTFALL: f32 = 0.25;
const FREE_EXCESS: f32 = 0.5;
/// A sum that is shorter than this would swing wildly between frames, wherever it points.
const SHORTEST: f32 = 0.4;
const TINY: f32 = 1e-30;

#[derive(Clone, Copy)]
struct Wide<S: Simd>(f32x16<S>, f32x16<S>, f32x16<S>);

impl<S: Simd> Wide<S> {
    #[inline(always)]
    fn load(simd: S, [x, y, z]: &Block) -> Self {
        Self(f32x16::from_slice(simd, x), f32x16::from_slice(simd, y), f32x16::from_slice(simd, z))
    }

    #[inline(always)]
    fn store(self, [x, y, z]: &mut Block) {
        self.0.store_slice(x);
        self.1.store_slice(y);
        self.2.store_slice(z);
    }

    #[inline(always)]
    fn dot(self, other: Self) -> f32x16<S> {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    #[inline(always)]
    fn plus(self, other: Self, times: f32x16<S>) -> Self {
        Self(self.0 + other.0 * times, self.1 + other.1 * times, self.2 + other.2 * times)
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

#[inline(always)]
fn total<S: Simd>(lanes: f32x16<S>) -> f32 {
    let mut values = [0.0; LANES];
    lanes.store_slice(&mut values);
    let mut sum = 0.0;
    for value in values {
        sum += value;
    }
    sum
}

/// Adds a group's vectors to `sum`, each times its weight.
#[inline(always)]
fn weighted<S: Simd>(simd: S, mut sum: Wide<S>, vectors: &[Block; GROUP], weights: [f32; GROUP]) -> Wide<S> {
    for (vector, weight) in vectors.iter().zip(weights) {
        sum = sum.plus(Wide::load(simd, vector), f32x16::splat(simd, weight));
    }
    sum
}

/// What one frame still lacks. `directions` are the unit vectors that are wanted, or empty if these are offsets.
#[derive(Clone, Copy)]
pub(crate) struct Lack<'a> {
    pub misses: &'a [Block],
    pub directions: &'a [Block],
}

/// Says what a group should add to one frame: what it adds now, and `stride` times the part of each miss that is then
/// still over `slack`. A miss within the slack pulls no more, which leaves the group's few vectors to the worst ones.
#[inline(always)]
pub(crate) fn aim<S: Simd>(
    simd: S,
    lack: Lack<'_>,
    vectors: &[[Block; GROUP]],
    weights: [f32; GROUP],
    [slack, stride]: [f32; 2],
    out: &mut [Block],
) {
    let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
    for (block, ((out, miss), vectors)) in out.iter_mut().zip(lack.misses).zip(vectors).enumerate() {
        let mut added = weighted(simd, Wide(zero, zero, zero), vectors, weights);
        let mut left = Wide::load(simd, miss).minus(added);
        let mut slack = f32x16::splat(simd, slack);
        if let Some(direction) = lack.directions.get(block) {
            let direction = Wide::load(simd, direction);
            let shortfall = left.dot(direction);
            let free = shortfall.min(f32x16::splat(simd, FREE_SHORTFALL)).max(f32x16::splat(simd, -FREE_EXCESS));
            added = added.plus(direction, (shortfall - free) * stride);
            left = left.plus(direction, zero - shortfall);
            slack *= one - free;
        }
        let share_over = (one - slack / (left.dot(left) + TINY).sqrt()).max(zero);
        added.plus(left, share_over * stride).store(out);
    }
}

/// The square of the longest miss, or for directions, of the tangent of the widest angle.
#[inline(always)]
pub(crate) fn worst<S: Simd>(simd: S, lack: Lack<'_>) -> f32 {
    let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
    let (mut worst, mut shortest) = (zero, one);
    for (block, miss) in lack.misses.iter().enumerate() {
        let miss = Wide::load(simd, miss);
        let Some(direction) = lack.directions.get(block) else {
            worst = worst.max(miss.dot(miss));
            continue;
        };
        let direction = Wide::load(simd, direction);
        let shortfall = miss.dot(direction);
        let (across, length) = (miss.plus(direction, zero - shortfall), one - shortfall);
        worst = worst.max(across.dot(across) / (length * length + TINY));
        shortest = shortest.min(length);
    }
    let mut lanes = [[0.0; LANES]; 2];
    worst.store_slice(&mut lanes[0]);
    shortest.store_slice(&mut lanes[1]);
    let mut most = 0f32;
    for (&worst, &shortest) in lanes[0].iter().zip(&lanes[1]) {
        most = most.max(if shortest < SHORTEST { f32::INFINITY } else { worst });
    }
    most
}

/// The dot product of one frame with each of a group's vectors.
#[inline(always)]
pub(crate) fn project<S: Simd>(simd: S, frame: &[Block], vectors: &[[Block; GROUP]]) -> [f32; GROUP] {
    let mut sums = [f32x16::splat(simd, 0.0); GROUP];
    for (block, vectors) in frame.iter().zip(vectors) {
        let block = Wide::load(simd, block);
        for (sum, vector) in sums.iter_mut().zip(vectors) {
            *sum += block.dot(Wide::load(simd, vector));
        }
    }
    [total(sums[0]), total(sums[1]), total(sums[2]), total(sums[3])]
}

/// Adds one frame to each of a group's vectors, times that vector's weight.
#[inline(always)]
pub(crate) fn spread<S: Simd>(simd: S, frame: &[Block], weights: [f32; GROUP], vectors: &mut [[Block; GROUP]]) {
    for (block, vectors) in frame.iter().zip(vectors) {
        let block = Wide::load(simd, block);
        for (vector, weight) in vectors.iter_mut().zip(weights) {
            Wide::load(simd, vector).plus(block, f32x16::splat(simd, weight)).store(vector);
        }
    }
}

/// Adds a group's vectors to one frame.
#[inline(always)]
pub(crate) fn add<S: Simd>(simd: S, frame: &mut [Block], vectors: &[[Block; GROUP]], weights: [f32; GROUP]) {
    for (block, vectors) in frame.iter_mut().zip(vectors) {
        weighted(simd, Wide::load(simd, block), vectors, weights).store(block);
    }
}

/// Puts a group's vectors at right angles, and gives them unit length. One that the earlier ones explain becomes zero.
#[inline(always)]
pub(crate) fn orthonormalize<S: Simd>(simd: S, vectors: &mut [[Block; GROUP]]) {
    for own in 0..GROUP {
        let before = inner(simd, vectors, own, own);
        // The second round takes out what rounding left of the first.
        for earlier in (0..own).chain(0..own) {
            let overlap = f32x16::splat(simd, -inner(simd, vectors, own, earlier));
            for block in vectors.iter_mut() {
                Wide::load(simd, &block[own]).plus(Wide::load(simd, &block[earlier]), overlap).store(&mut block[own]);
            }
        }
        let after = inner(simd, vectors, own, own);
        let scale = if after > (1e-12 * before).max(TINY) { 1.0 / after.sqrt() } else { 0.0 };
        for block in vectors.iter_mut() {
            for value in block[own].as_flattened_mut() {
                *value *= scale;
            }
        }
    }
}

#[inline(always)]
fn inner<S: Simd>(simd: S, vectors: &[[Block; GROUP]], first: usize, second: usize) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for block in vectors {
        sum += Wide::load(simd, &block[first]).dot(Wide::load(simd, &block[second]));
    }
    total(sum)
}

//! Finds the four vectors that do most for the worst misses that are left.
//!
//! It is subspace iteration, on a target that is made anew in each round from the misses that are still too large. Least
//! squares alone would spend a quarter more vectors on points that are good enough already.

use fearless_simd::Simd;
use vatforge_package::basis::GROUP;

use crate::blocks::{self, Block, Lack, ZERO};

/// A miss stops pulling at this share of the limit, so that it ends up inside the limit and not just near it.
const SLACK: f32 = 0.8;
/// Each round goes this far past its target, which halves the rounds. From 2 on it would diverge.
const STRIDE: f32 = 1.8;
/// Until the worst miss is within this many limits, plain least squares does as well, in fewer rounds. It also leaves
/// nothing of a motion that four vectors explain.
const NEAR: f32 = 16.0;
const FAR_ROUNDS: usize = 3;
const NEAR_ROUNDS: usize = 7;

/// Every frame of a cluster, end to end.
pub(crate) struct Remainder {
    pub blocks_per_frame: usize,
    /// What is wanted, less the groups so far.
    pub misses: Vec<Block>,
    /// The unit vectors that are wanted, or nothing if offsets are.
    pub directions: Vec<Block>,
}

impl Remainder {
    #[inline(always)]
    fn frame(&self, frame: usize) -> Lack<'_> {
        let own = frame * self.blocks_per_frame..(frame + 1) * self.blocks_per_frame;
        Lack { misses: &self.misses[own.clone()], directions: self.directions.get(own).unwrap_or_default() }
    }

    #[inline(always)]
    pub fn worst<S: Simd>(&self, simd: S) -> f32 {
        blocks::worst(simd, Lack { misses: &self.misses, directions: &self.directions }).sqrt()
    }
}

pub(crate) struct Group {
    /// They have unit length, over all points together.
    pub vectors: Vec<[Block; GROUP]>,
    /// By frame.
    pub weights: Vec<[f32; GROUP]>,
}

/// `targets` is scratch space, as large as the remainder.
#[inline(always)]
pub(crate) fn find<S: Simd>(simd: S, remainder: &Remainder, worst: f32, limit: f32, targets: &mut [Block]) -> Group {
    let size = remainder.blocks_per_frame;
    let mut group = Group { vectors: vec![[ZERO; GROUP]; size], weights: vec![[0.0; GROUP]; targets.len() / size] };
    let mut random = fastrand::Rng::with_seed(0);
    let (rounds, slack, stride) =
        if worst > NEAR * limit { (FAR_ROUNDS, 0.0, 1.0) } else { (NEAR_ROUNDS, SLACK, STRIDE) };
    for round in 0..rounds {
        let steps = [slack * limit, if round > 1 { stride } else { 1.0 }];
        let mut next = vec![[ZERO; GROUP]; size];
        for (frame, target) in targets.chunks_mut(size).enumerate() {
            blocks::aim(simd, remainder.frame(frame), &group.vectors, group.weights[frame], steps, target);
            let shares = match round {
                0 => [(); GROUP].map(|()| random.f32() - 0.5),
                _ => blocks::project(simd, target, &group.vectors),
            };
            blocks::spread(simd, target, shares, &mut next);
        }
        blocks::orthonormalize(simd, &mut next);
        group.vectors = next;
        for (weights, target) in group.weights.iter_mut().zip(targets.chunks(size)) {
            *weights = blocks::project(simd, target, &group.vectors);
        }
    }
    group
}

//! Skin weights arranged for SIMD: each block of points lists the joints that any of them uses.
//!
//! Points are sorted by their joints, so a block seldom has more joints than one of its points, and a joint's matrix is
//! broadcast to all lanes instead of being gathered.

use vatforge_scene::{Influence, Ragged};

/// The lanes of the widest register.
pub(crate) const BLOCK: usize = 16;

#[derive(Debug, Clone, Copy)]
pub(crate) struct JointWeights {
    pub joint: u32,
    pub weights: [f32; BLOCK],
}

pub(crate) fn weight_blocks<'a>(points: usize, influences: impl Fn(usize) -> &'a [Influence]) -> Ragged<JointWeights> {
    let mut blocks = Ragged::default();
    let mut block: Vec<JointWeights> = Vec::new();
    for first in (0..points).step_by(BLOCK) {
        for point in first..points.min(first + BLOCK) {
            for &Influence { joint, weight } in influences(point) {
                let place = block.binary_search_by_key(&joint, |known| known.joint).unwrap_or_else(|place| {
                    block.insert(place, JointWeights { joint, weights: [0.0; BLOCK] });
                    place
                });
                block[place].weights[point - first] = weight;
            }
        }
        blocks.push(block.drain(..));
    }
    blocks
}

//! A fluid or particles as the other layouts see them: one run of frames.

use glam::Vec3;
use vatforge_core::{KdTree, Result, squared_distance};
use vatforge_package::play::Points;

use super::WriteOptions;
use super::labs::Grid;

/// It has at least one frame. A sprite's frames all have the same slots.
pub struct Sampled {
    pub frames: Vec<Points>,
    pub fps: f64,
}

impl Sampled {
    /// Refuses a frame that is too large for the layout to hold this many of.
    pub fn require_room(frame: &Points, frames: usize, options: &WriteOptions) -> Result<()> {
        Grid::fit(frame.corners.len().max(frame.scales.len()).max(1), frames, options).map(drop)
    }

    pub fn is_fluid(&self) -> bool {
        self.frames[0].scales.is_empty()
    }

    /// For each frame that both have, how far anything that one draws is from the nearest such thing of the other.
    /// Another tool numbers its triangles and slots as it likes, so only places can be compared.
    pub fn distances(&self, other: &Self) -> Vec<f32> {
        let one_way = |from: &[[f32; 4]], to: &[[f32; 4]]| {
            let tree = KdTree::new(to);
            let farther = |worst: f32, key: &[f32; 4]| {
                let to_point = |point: u32| to.get(point as usize).map_or(f32::MAX, |near| squared_distance(key, near));
                // The quick search may miss the nearest, so it can only show that a key is no worse.
                if to_point(tree.nearest(key)) <= worst {
                    return worst;
                }
                worst.max(tree.nearest_within(key, f32::INFINITY).map_or(f32::MAX, to_point))
            };
            from.iter().fold(0.0, farther).sqrt()
        };
        let both_ways = |(ours, theirs): (&Points, &Points)| {
            let (ours, theirs) = (drawn(ours), drawn(theirs));
            one_way(&ours, &theirs).max(one_way(&theirs, &ours))
        };
        self.frames.iter().zip(&other.frames).map(both_ways).collect()
    }
}

/// Each card's centre and half side, and each triangle's corners and centre.
fn drawn(frame: &Points) -> Vec<[f32; 4]> {
    let cards = frame.positions.iter().zip(&frame.scales).filter(|(_, scale)| **scale > 0.0);
    let mut keys: Vec<[f32; 4]> = cards.map(|(centre, &scale)| centre.extend(scale).into()).collect();
    let mut is_known = vec![false; frame.positions.len()];
    for corners in frame.corners.as_chunks().0.iter().filter(|[a, b, c]| a != b && b != c && a != c) {
        let new = corners.iter().filter(|&&point| !std::mem::replace(&mut is_known[point as usize], true));
        let centre = corners.iter().map(|&point| frame.positions[point as usize]).sum::<Vec3>() / 3.0;
        keys.extend(
            new.map(|&point| frame.positions[point as usize]).chain([centre]).map(|place| place.extend(0.0).to_array()),
        );
    }
    keys
}

//! Skin weights as the influence texture has them: the strongest few, in 16 bits, each list once.

use std::cmp::Reverse;
use std::collections::HashMap;

use vatforge_deform::Model;
use vatforge_package::manifest::Bones;
use vatforge_scene::{Influence, Ragged};

use crate::encoding::TIERS;

const WHOLE: f32 = 65535.0;
/// The most influences that a point has in each tier of a LOD.
const TIER_INFLUENCES: [usize; TIERS] = [1, 2, 4, Bones::MAX_INFLUENCES];
/// The weights of a shortened list are whole multiples of one in this many.
const COARSE_STEPS: u16 = 8;

#[derive(Debug, Default)]
pub(super) struct InfluenceLists {
    /// Strongest first. The list of a point that never moves is empty.
    pub lists: Ragged<Influence>,
    /// By point.
    pub list_of: Vec<u32>,
    /// By list, the one that stands for it in each tier.
    tiers: Vec<[u32; TIERS]>,
    /// The length of the longest list, and at least 1.
    pub longest: usize,
    /// The most influences that a point has in the source.
    pub longest_in_source: usize,
    /// Points that lost an influence.
    pub cut_points: usize,
    /// Whether there are shorter lists for LODs.
    pub has_tiers: bool,
}

impl InfluenceLists {
    /// `still` says for each of the rig's joints whether its points may do without it.
    pub fn new(model: &Model<'_>, most: usize, still: &[bool], has_tiers: bool) -> Self {
        let mut all = Self { longest: 1, has_tiers, ..Self::default() };
        let points: Vec<usize> = (0..model.point_count()).collect();
        // A player tells a vertex's section by its list, so each section's lists are a run of their own.
        for section in points.chunk_by(|&a, &b| model.section_of(a) == model.section_of(b)) {
            let (first, mut numbers) = (all.lists.len(), HashMap::new());
            let mut number = |all: &mut Self, mut levels: Vec<(u32, u16)>| {
                if levels.iter().all(|&(joint, _)| still[joint as usize]) {
                    levels.clear();
                }
                *numbers.entry(levels).or_insert_with_key(|levels| all.push(levels))
            };
            for alike in section.chunk_by(|&a, &b| model.influences(a) == model.influences(b)) {
                let own = model.influences(alike[0]);
                all.longest_in_source = all.longest_in_source.max(own.len());
                all.cut_points += if own.len() > most { alike.len() } else { 0 };
                let list = number(&mut all, rounded(own, most));
                all.list_of.extend(alike.iter().map(|_| list));
            }
            for list in (first..all.lists.len()).filter(|_| has_tiers) {
                let mut own = all.lists[list].to_vec();
                // Two skins may number one node differently, and must still drop the same of two equal weights.
                own.sort_by_key(|influence| model.rig.joints[influence.joint as usize].node);
                let shorter = |most| if own.len() > most { number(&mut all, coarse(&own, most)) } else { list as u32 };
                all.tiers[list] = TIER_INFLUENCES.map(shorter);
            }
        }
        all
    }

    fn push(&mut self, levels: &[(u32, u16)]) -> u32 {
        let number = self.lists.len() as u32;
        self.longest = self.longest.max(levels.len());
        self.lists.push(levels.iter().map(|&(joint, level)| Influence { joint, weight: f32::from(level) / WHOLE }));
        self.tiers.push([number; TIERS]);
        number
    }

    /// The numbers of a point's lists, from the shortest to its own.
    pub fn tiers_of(&self, point: u32) -> [u32; TIERS] {
        self.tiers[self.list_of[point as usize] as usize]
    }

    pub fn of_point(&self, point: usize) -> &[Influence] {
        &self.lists[self.list_of[point] as usize]
    }

    /// RGBA from 0 to 1. It is zero past the end of a list, and past the last list. `columns` number the joints.
    pub fn texel(&self, list: usize, slot: usize, columns: &[Option<u32>]) -> [f32; 4] {
        let influence = (list < self.lists.len()).then(|| self.lists[list].get(slot)).flatten();
        influence.map_or([0.0; 4], |influence| {
            let joint = columns[influence.joint as usize].unwrap_or_default();
            let level = (influence.weight * WHOLE).round() as u32;
            [joint >> 8, joint & 255, level >> 8, level & 255].map(|byte| byte as f32 / 255.0)
        })
    }
}

/// The levels sum to exactly 65535, or a model far from the origin would be pulled towards it.
fn rounded(influences: &[Influence], most: usize) -> Vec<(u32, u16)> {
    shared_out(influences, most, u16::MAX)
}

/// The same with weights in a few steps, so that many lists become one.
fn coarse(influences: &[Influence], most: usize) -> Vec<(u32, u16)> {
    let steps = shared_out(influences, most, COARSE_STEPS);
    let mut steps: Vec<_> = steps.into_iter().map(|(joint, steps)| Influence { joint, weight: steps.into() }).collect();
    steps.sort_by_key(|influence| influence.joint);
    rounded(&steps, most)
}

/// Shares some levels out among the strongest influences, and gives those that get any, the strongest first.
fn shared_out(influences: &[Influence], most: usize, whole: u16) -> Vec<(u32, u16)> {
    let mut kept = influences.to_vec();
    kept.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    kept.truncate(most);
    let total: f64 = kept.iter().map(|influence| f64::from(influence.weight)).sum();
    let (mut sum, mut given) = (0.0, 0);
    let level = |influence: &Influence| {
        sum += f64::from(influence.weight);
        let due = (sum / total * f64::from(whole)).round() as u16;
        (influence.joint, due - std::mem::replace(&mut given, due))
    };
    let mut levels: Vec<_> = kept.iter().map(level).filter(|level| level.1 > 0).collect();
    levels.sort_by_key(|level| Reverse(level.1));
    levels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_strongest_weights_are_kept_and_sum_to_the_whole() {
        let influences = [(0, 0.1), (1, 0.6), (2, 0.3), (3, 1e-9)].map(|(joint, weight)| Influence { joint, weight });
        assert_eq!(rounded(&influences, 1), [(1, 65535)]);
        assert_eq!(rounded(&influences, 2), [(1, 43690), (2, 21845)]);
        let all = rounded(&influences, 8);
        assert_eq!((all.len(), all.iter().map(|level| u32::from(level.1)).sum()), (3, 65535));
    }

    #[test]
    fn lists_that_are_nearly_alike_are_shortened_to_the_same_eighths() {
        let short =
            |weights: [f32; 3]| coarse(&[0, 1, 2].map(|joint| Influence { joint, weight: weights[joint as usize] }), 2);
        // Three quarters of 65535 is 49151.25.
        assert_eq!([[0.2, 0.1, 0.7], [0.25, 0.05, 0.7]].map(short), [[(2, 49151), (0, 16384)]; 2]);
        assert_eq!(short([0.46, 0.44, 0.1]), short([0.44, 0.46, 0.1]));
        assert_eq!(short([0.02, 0.95, 0.03]), [(1, 65535)]);
    }
}

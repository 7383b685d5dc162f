//! Skin weights as the influence texture has them: the strongest few, in 16 bits, each list once.

use std::cmp::Reverse;
use std::collections::HashMap;

use vatforge_deform::Model;
use vatforge_scene::{Influence, Ragged};

const WHOLE: f32 = 65535.0;

#[derive(Debug, Default)]
pub(super) struct InfluenceLists {
    /// Strongest first.
    pub lists: Ragged<Influence>,
    /// By point.
    pub list_of: Vec<u32>,
    /// The length of the longest list.
    pub longest: usize,
    /// The most influences that a point has in the source.
    pub longest_in_source: usize,
    /// Points that lost an influence.
    pub cut_points: usize,
}

impl InfluenceLists {
    pub fn new(model: &Model<'_>, most: usize) -> Self {
        let (mut all, mut numbers) = (Self::default(), HashMap::new());
        for point in 0..model.point_count() {
            let own = model.influences(point);
            all.longest_in_source = all.longest_in_source.max(own.len());
            all.cut_points += usize::from(own.len() > most);
            // A player tells a vertex's section by its list, so no list is shared between sections.
            let section = model.section_of(point);
            let number = match all.list_of.last() {
                Some(&last) if model.influences(point - 1) == own && model.section_of(point - 1) == section => last,
                _ => *numbers.entry((section, rounded(own, most))).or_insert_with_key(|(_, levels)| all.push(levels)),
            };
            all.list_of.push(number);
        }
        all
    }

    fn push(&mut self, levels: &[(u32, u16)]) -> u32 {
        self.longest = self.longest.max(levels.len());
        self.lists.push(levels.iter().map(|&(joint, level)| Influence { joint, weight: f32::from(level) / WHOLE }));
        self.lists.len() as u32 - 1
    }

    pub fn of_point(&self, point: usize) -> &[Influence] {
        &self.lists[self.list_of[point] as usize]
    }

    /// RGBA from 0 to 1. It is zero past the end of a list, and past the last list. `columns` number the joints.
    pub fn texel(&self, list: usize, slot: usize, columns: &[u32]) -> [f32; 4] {
        let influence = (list < self.lists.len()).then(|| self.lists[list].get(slot)).flatten();
        influence.map_or([0.0; 4], |influence| {
            let (joint, level) = (columns[influence.joint as usize], (influence.weight * WHOLE).round() as u32);
            [joint >> 8, joint & 255, level >> 8, level & 255].map(|byte| byte as f32 / 255.0)
        })
    }
}

/// The levels sum to exactly 65535, or a model far from the origin would be pulled towards it.
fn rounded(influences: &[Influence], most: usize) -> Vec<(u32, u16)> {
    let mut kept = influences.to_vec();
    kept.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    kept.truncate(most);
    let total: f64 = kept.iter().map(|influence| f64::from(influence.weight)).sum();
    let (mut sum, mut given) = (0.0, 0);
    let level = |influence: &Influence| {
        sum += f64::from(influence.weight);
        let due = (sum / total * f64::from(WHOLE)).round() as u16;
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
}

//! Keeps each particle in one slot for its whole life, and gives that slot to another afterwards.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use vatforge_scene::simulation::Snapshot;

use super::pairing::pair;

/// A slot is also taken on the frame before its particle's first and on the one after its last, where it has no size.
#[derive(Default)]
pub(super) struct Slots {
    pub shown: Snapshot,
    /// The slot of each particle that is shown.
    pub of_particle: Vec<u32>,
    /// Those whose particles have just died.
    leaving: Vec<u32>,
    free: BinaryHeap<Reverse<u32>>,
    pub count: u32,
}

impl Slots {
    /// Goes on to the next frame, and gives the particles that are born on it.
    pub fn advance(&mut self, next: Snapshot) -> Vec<usize> {
        let mut earlier: Vec<Option<u32>> = self.of_particle.drain(..).map(Some).collect();
        let mut born = Vec::new();
        for (particle, place) in pair(&self.shown, &next).into_iter().enumerate() {
            let slot = place.and_then(|place| earlier[place as usize].take()).unwrap_or_else(|| {
                born.push(particle);
                self.free.pop().map_or_else(
                    || {
                        self.count += 1;
                        self.count - 1
                    },
                    |Reverse(slot)| slot,
                )
            });
            self.of_particle.push(slot);
        }
        self.free.extend(self.leaving.drain(..).map(Reverse));
        self.leaving.extend(earlier.into_iter().flatten());
        self.shown = next;
        born
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_is_reused_once_it_has_had_a_frame_to_shrink_and_one_to_grow() {
        let mut slots = Slots::default();
        let taken = [&[1, 2][..], &[2, 3], &[4, 2], &[2, 5]].map(|ids| {
            slots.advance(Snapshot { ids: ids.into(), ..Snapshot::default() });
            slots.of_particle.clone()
        });
        assert_eq!(taken, [[0, 1], [1, 2], [3, 1], [1, 0]]);
    }
}

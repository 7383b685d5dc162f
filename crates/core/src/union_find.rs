//! Joins numbered items into groups.

/// The leader of a group is always its lowest item, so no result depends on the order of the joins.
#[derive(Debug, Default)]
pub struct UnionFind {
    parents: Vec<u32>,
}

impl UnionFind {
    /// Each item starts in a group of its own.
    pub fn new(items: usize) -> Self {
        Self { parents: (0..items as u32).collect() }
    }

    pub fn leader(&mut self, mut item: u32) -> u32 {
        while self.parents[item as usize] != item {
            self.parents[item as usize] = self.parents[self.parents[item as usize] as usize];
            item = self.parents[item as usize];
        }
        item
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }
}

//! Numbers items as they are added, and finds them again among the few that share a key.

/// A search gives up after this many, so that the tip of a cone with a million faces does not take quadratic time.
/// The price is a duplicate, never a wrong match.
const SEARCH_DEPTH: usize = 64;

#[derive(Debug)]
pub(crate) struct Chains {
    newest: Vec<Option<u32>>,
    older: Vec<Option<u32>>,
}

impl Chains {
    pub fn new(keys: usize) -> Self {
        Self { newest: vec![None; keys], older: Vec::new() }
    }

    pub fn find(&self, key: u32, matches: impl Fn(usize) -> bool) -> Option<u32> {
        let chain = std::iter::successors(self.newest[key as usize], |&item| self.older[item as usize]);
        chain.take(SEARCH_DEPTH).find(|&item| matches(item as usize))
    }

    /// Gives the new item's number.
    pub fn push(&mut self, key: u32) -> u32 {
        let item = self.older.len() as u32;
        self.older.push(self.newest[key as usize].replace(item));
        item
    }
}

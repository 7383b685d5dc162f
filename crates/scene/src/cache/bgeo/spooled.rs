//! Keeps values in a temporary file, and only when they change.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use vatforge_core::Result;

use crate::cache::frames::{Frames, POINT_BYTES, Spool, Store};
use crate::cache::sampled::{Change, Stream};

/// The one file that all the tracks of a sequence share.
pub(super) struct Shelf {
    spool: Spool,
    length: u64,
    /// Where this frame's values went, by their hashes, so that copies of a mesh are stored once.
    of_this_frame: HashMap<u64, u64>,
}

impl Default for Shelf {
    fn default() -> Self {
        Self { spool: Spool::new(), length: 0, of_this_frame: HashMap::default() }
    }
}

impl Shelf {
    pub fn start_frame(&mut self) {
        self.of_this_frame.clear();
    }

    /// Gives the address.
    fn put(&mut self, hash: u64, values: impl FnOnce() -> Vec<[f32; 3]>) -> Result<u64> {
        if let Some(&address) = self.of_this_frame.get(&hash) {
            return Ok(address);
        }
        let (address, values) = (self.length, values());
        self.spool.push(&values)?;
        self.length += (values.len() * POINT_BYTES) as u64;
        self.of_this_frame.insert(hash, address);
        Ok(address)
    }

    pub fn finish(self, path: &Path) -> Arc<Store> {
        self.spool.finish(path.to_owned())
    }
}

/// One list of values over the frames.
#[derive(Default)]
pub(super) struct Spooled {
    pub changes: Vec<Change>,
    last_hash: Option<u64>,
}

impl Spooled {
    pub fn record(
        &mut self,
        shelf: &mut Shelf,
        sample: usize,
        hash: u64,
        values: impl FnOnce() -> Vec<[f32; 3]>,
    ) -> Result<()> {
        if self.last_hash.replace(hash) != Some(hash) {
            self.changes.push(Change { sample, address: shelf.put(hash, values)? });
        }
        Ok(())
    }

    /// `count` is the length of each list that was recorded.
    pub fn into_stream(self, store: &Arc<Store>, times: &Arc<[f64]>, count: usize) -> Stream {
        let store = store.clone();
        let read = move |offset| Frames { store: store.clone(), offset, points: count, times: vec![0.0] }.frame(0);
        Stream { times: times.clone(), changes: self.changes, read: Arc::new(read) }
    }
}

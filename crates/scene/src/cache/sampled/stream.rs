//! One list of triples over time, which stays on the disk.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;
use vatforge_core::Result;

use crate::animation::key_slack;
use crate::cache::frames::blend;

type Reader = dyn Fn(u64) -> Result<Vec<[f32; 3]>> + Send + Sync;

/// Every sample has the same length.
#[derive(Clone)]
pub(in crate::cache) struct Stream {
    /// In seconds. They rise.
    pub times: Arc<[f64]>,
    /// There is at least one, and the first also holds before its sample.
    pub changes: Vec<Change>,
    /// Gives the values at an address.
    pub read: Arc<Reader>,
}

/// Values that hold from one sample until the next change.
#[derive(Debug, Clone, Copy)]
pub(in crate::cache) struct Change {
    pub sample: usize,
    pub address: u64,
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("changes", &self.changes.len()).finish_non_exhaustive()
    }
}

impl Stream {
    pub fn moves(&self) -> bool {
        self.changes.len() > 1
    }

    /// The times between which it changes at a steady rate.
    pub fn key_times(&self) -> &[f64] {
        if self.moves() { &self.times } else { &[] }
    }

    pub fn first(&self) -> Result<Vec<[f32; 3]>> {
        (self.read)(self.changes[0].address)
    }

    /// The values of each change in turn.
    pub fn all(&self) -> impl Iterator<Item = Result<Vec<[f32; 3]>>> {
        self.changes.iter().map(|change| (self.read)(change.address))
    }

    fn address(&self, sample: usize) -> u64 {
        self.changes[self.changes.partition_point(|change| change.sample <= sample).saturating_sub(1)].address
    }

    /// Blends the samples on either side of a time, and holds the ends. Without a time, it gives the first.
    pub fn at(&self, time: Option<f64>) -> Result<Vec<[f32; 3]>> {
        let Some(time) = time.filter(|_| self.moves()) else { return self.first() };
        let slack = key_slack(time);
        let next = self.times.partition_point(|&at| at <= time + slack);
        let before = next.saturating_sub(1);
        let mut values = (self.read)(self.address(before))?;
        if next < self.times.len() && time - self.times[before] > slack && self.address(next) != self.address(before) {
            let share = (time - self.times[before]) / (self.times[next] - self.times[before]);
            blend(&mut values, &(self.read)(self.address(next))?, share as f32);
        }
        Ok(values)
    }

    /// A number for each element, which two share only if they are within `1 / steps` of each other at all times.
    pub fn histories(&self, steps: f32) -> Result<Vec<u64>> {
        let mut histories = Vec::new();
        for values in self.all() {
            let values = values?;
            histories.resize(values.len(), 0);
            for (history, value) in histories.iter_mut().zip(values) {
                let [x, y, z] = value.map(|part| (part * steps) as i32);
                *history = FixedState::default().hash_one((*history, x, y, z));
            }
        }
        Ok(histories)
    }
}

//! Runs jobs side by side, as many as the threads and the memory allow.

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use vatforge_core::{ByteSize, Monitor, Result, Workers};

use super::job::Share;
use super::options::BuildOptions;
use crate::recipe::Job;

const DEFAULT_MEMORY: u64 = 1 << 30;
/// A bake streams its frames, so what it holds grows with its source and not with its textures.
const BYTES_PER_SOURCE_BYTE: u64 = 12;
const BYTES_PER_JOB: u64 = 24 << 20;

/// Gives the results in the order of `jobs`.
pub(super) fn run<T: Send>(
    jobs: &[&Job<'_>],
    options: &BuildOptions,
    work: impl Fn(&Job<'_>, &Share) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let workers = Workers::new(options.threads, &Monitor::default());
    let bound = options.memory.map_or(DEFAULT_MEMORY, ByteSize::bytes).max(1);
    let slots = plan(&jobs.iter().map(|job| estimate(job)).collect::<Vec<_>>(), workers.threads(), bound);
    let (gate, done) = (Gate::new(bound), Arc::new(AtomicUsize::new(0)));
    let monitor = counting_assets(&options.monitor, &done, jobs.len());
    let run_one = |(): &mut (), index: usize| {
        let slot = &slots[index];
        let _pass = gate.enter(slot.bytes);
        let result = work(jobs[slot.job], &Share { threads: slot.threads, monitor: monitor.clone() })?;
        options.monitor.tell("building", done.fetch_add(1, Relaxed) + 1, jobs.len())?;
        Ok((slot.job, result))
    };
    let mut results = workers.run("building", slots.len(), || (), run_one)?;
    results.sort_unstable_by_key(|result| result.0);
    Ok(results.into_iter().map(|result| result.1).collect())
}

/// Passes on no job's own progress, but lets the caller cancel in the middle of one.
fn counting_assets(outer: &Monitor, done: &Arc<AtomicUsize>, total: usize) -> Monitor {
    let (outer, done) = (outer.clone(), Arc::clone(done));
    Monitor::new(move |_| match outer.tell("building", done.load(Relaxed), total) {
        Ok(()) => ControlFlow::Continue(()),
        Err(_) => ControlFlow::Break(()),
    })
}

/// Of the memory that a job needs, from the size of its files.
fn estimate(job: &Job<'_>) -> u64 {
    // A .gltf is small beside its buffer, which is usually called the same.
    let files = job.named_inputs().into_iter().chain([job.source.with_extension("bin")]);
    let bytes = files.filter_map(|file| file.metadata().ok()).fold(0, |sum: u64, file| sum.saturating_add(file.len()));
    BYTES_PER_JOB + bytes.min(1 << 40) * BYTES_PER_SOURCE_BYTE
}

#[derive(Debug, PartialEq)]
struct Slot {
    job: usize,
    bytes: u64,
    threads: usize,
}

/// The largest go first. A job gets threads for its share of the work that is left, or of the memory if that is more,
/// so that neither a giant nor the last few leave cores idle.
fn plan(estimates: &[u64], threads: usize, bound: u64) -> Vec<Slot> {
    let mut order: Vec<usize> = (0..estimates.len()).collect();
    order.sort_by_key(|&job| Reverse(estimates[job]));
    let mut left: u128 = estimates.iter().copied().map(u128::from).sum();
    let slot = |job: usize| {
        let bytes = estimates[job];
        let share = (threads as u128 * u128::from(bytes)).div_ceil(left.min(bound.into()));
        left -= u128::from(bytes);
        Slot { job, bytes, threads: share.min(threads as u128) as usize }
    };
    order.into_iter().map(slot).collect()
}

/// Lets jobs in while their bytes stay within a bound. One that is over the bound by itself runs alone.
struct Gate {
    bound: u64,
    used: Mutex<u64>,
    freed: Condvar,
}

struct Pass<'a>(&'a Gate, u64);

impl Gate {
    fn new(bound: u64) -> Self {
        Self { bound, used: Mutex::new(0), freed: Condvar::new() }
    }

    fn enter(&self, bytes: u64) -> Pass<'_> {
        let used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        let is_full = |used: &mut u64| *used > 0 && *used + bytes > self.bound;
        *self.freed.wait_while(used, is_full).unwrap_or_else(PoisonError::into_inner) += bytes;
        Pass(self, bytes)
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        *self.0.used.lock().unwrap_or_else(PoisonError::into_inner) -= self.1;
        self.0.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order_and_threads(estimates: &[u64], bound: u64) -> Vec<(usize, usize)> {
        plan(estimates, 4, bound).iter().map(|slot| (slot.job, slot.threads)).collect()
    }

    #[test]
    fn a_giant_the_last_few_and_those_short_of_memory_get_more_threads() {
        assert_eq!(order_and_threads(&[10, 10, 900, 10, 10], 5000), [(2, 4), (0, 1), (1, 2), (3, 2), (4, 4)]);
        assert_eq!(order_and_threads(&[10; 8], 20)[..2], [(0, 2), (1, 2)]);
    }

    #[test]
    fn the_gate_keeps_to_its_bound_and_a_job_over_it_runs_alone() {
        let (gate, inside) = (Gate::new(100), AtomicUsize::new(0));
        let visit = |(): &mut (), job: usize| {
            let bytes = [30, 60, 150, 40][job % 4];
            let _pass = gate.enter(bytes as u64);
            let together = inside.fetch_add(bytes, Relaxed) + bytes;
            std::thread::yield_now();
            inside.fetch_sub(bytes, Relaxed);
            Ok(together <= 100 || together == bytes)
        };
        assert_eq!(Workers::new(8, &Monitor::default()).run("testing", 200, || (), visit).unwrap(), [true; 200]);
    }
}

//! Spreads numbered jobs over threads, so that no result depends on how many there are.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::{Monitor, Result};

/// Each thread has buffers of its own, and beyond this many the disk sets the pace.
const MOST_THREADS: usize = 64;

#[derive(Debug, Clone)]
pub struct Workers {
    threads: usize,
    monitor: Monitor,
}

impl Workers {
    /// Zero threads means one for each core.
    pub fn new(threads: usize, monitor: &Monitor) -> Self {
        let threads = if threads == 0 { thread::available_parallelism().map_or(1, NonZero::get) } else { threads };
        Self { threads: threads.min(MOST_THREADS), monitor: monitor.clone() }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Gives `(0..jobs).map(work)`, for jobs that neither report progress nor stop one another.
    pub fn map<T: Send>(threads: usize, jobs: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let results = Self::new(threads, &Monitor::default()).run("", jobs, || (), |(), job| Ok(work(job)));
        results.expect("no job fails, and nobody can cancel")
    }

    /// Reports the progress of work that is not shared out, and fails if the caller has cancelled.
    pub fn tell(&self, stage: &'static str, done: usize, total: usize) -> Result<()> {
        self.monitor.tell(stage, done, total)
    }

    /// Gives each job's result in order, or the error of the first that failed. Jobs start in order, and every thread
    /// has its own `scratch`.
    pub fn run<S, T: Send>(
        &self,
        stage: &'static str,
        jobs: usize,
        scratch: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (next, done, failed) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
        let work_until_done = || {
            let (mut scratch, mut results) = (scratch(), Vec::new());
            while !failed.load(Relaxed)
                && let job = next.fetch_add(1, Relaxed)
                && job < jobs
            {
                let tell = |value| self.monitor.tell(stage, done.fetch_add(1, Relaxed) + 1, jobs).map(|()| value);
                let result = work(&mut scratch, job).and_then(tell);
                failed.fetch_or(result.is_err(), Relaxed);
                results.push((job, result));
            }
            results
        };
        let mut results = thread::scope(|scope| {
            // A thread that the system refuses only makes the job slower.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work_until_done).ok();
            let others: Vec<_> = (1..self.threads.min(jobs)).filter_map(spawn).collect();
            let mut results = work_until_done();
            for other in others {
                results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            results
        });
        results.sort_unstable_by_key(|result| result.0);
        results.into_iter().map(|result| result.1).collect()
    }
}

/// Lets the jobs of one [`Workers::run`] use a value in the order of their numbers, as when appending to a file.
pub struct InOrder<T> {
    /// The job whose turn it is, and the value.
    state: Mutex<(usize, T)>,
    turn_passed: Condvar,
}

impl<T> InOrder<T> {
    pub fn new(value: T) -> Self {
        Self { state: Mutex::new((0, value)), turn_passed: Condvar::new() }
    }

    /// Every job must take its turn before anything in it can fail. Dropping the turn passes it on.
    pub fn turn(&self, job: usize) -> Turn<'_, T> {
        Turn { queue: self, job }
    }

    pub fn into_inner(self) -> T {
        self.state.into_inner().unwrap_or_else(PoisonError::into_inner).1
    }
}

pub struct Turn<'a, T> {
    queue: &'a InOrder<T>,
    job: usize,
}

impl<T> Turn<'_, T> {
    pub fn take<R>(self, use_value: impl FnOnce(&mut T) -> R) -> R {
        use_value(&mut self.wait().1)
    }

    fn wait(&self) -> MutexGuard<'_, (usize, T)> {
        let state = self.queue.state.lock().unwrap_or_else(PoisonError::into_inner);
        self.queue.turn_passed.wait_while(state, |state| state.0 != self.job).unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Drop for Turn<'_, T> {
    fn drop(&mut self) {
        self.wait().0 += 1;
        self.queue.turn_passed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[test]
    fn turns_come_in_order_and_a_failed_job_blocks_nobody() {
        let log = InOrder::new(Vec::new());
        let result = Workers::new(4, &Monitor::default()).run(
            "testing",
            500,
            || (),
            |(), job| {
                let turn = log.turn(job);
                if job >= 300 {
                    return Err(Error::new(job.to_string(), ""));
                }
                turn.take(|log| log.push(job));
                Ok(())
            },
        );
        assert_eq!(result.unwrap_err().cause(), "300");
        assert_eq!(log.into_inner(), (0..300).collect::<Vec<_>>());
    }
}

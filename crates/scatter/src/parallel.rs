use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

/// `(0..count).map(work)` on several threads, with the results in order.
pub(crate) fn map<T: Send>(count: usize, threads: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let run = || -> Vec<_> {
        let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < count);
        std::iter::from_fn(claim).map(|index| (index, work(index))).collect()
    };
    let mut results = thread::scope(|scope| {
        // A thread that the system refuses only leaves more for the others.
        let helpers: Vec<_> =
            (1..threads.min(count)).filter_map(|_| thread::Builder::new().spawn_scoped(scope, run).ok()).collect();
        let mut results = run();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
        }
        results
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

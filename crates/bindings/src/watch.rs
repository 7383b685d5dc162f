//! Runs a job on another thread and calls back on this one, because editors allow their API on no other.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use vatforge::{Monitor, Progress};

use crate::Failure;

/// How long `watch` goes without a call when the job says nothing.
const TICK: Duration = Duration::from_millis(50);
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

enum Event {
    /// The job waits until the sender is dropped, so that a cancel takes effect at this very step.
    Step(Progress, Sender<()>),
    Ended,
}

/// `watch` gets the start of each stage and each further hundredth of it, and `None` now and then. Once it breaks, it is not
/// called again. A panic in the job becomes a failure.
pub fn watched<T: Send>(
    job: impl FnOnce(Monitor) -> Result<T, Failure> + Send,
    mut watch: impl FnMut(Option<Progress>) -> ControlFlow<()>,
) -> Result<T, Failure> {
    let (sender, events) = mpsc::channel();
    let is_cancelled = Arc::new(AtomicBool::new(false));
    let monitor = monitor(sender.clone(), is_cancelled.clone());
    thread::scope(|scope| {
        let work = move || {
            let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| job(monitor)));
            sender.send(Event::Ended).ok();
            result.unwrap_or_else(|payload| Err(Failure::of_panic(&*payload)))
        };
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let worker = worker.map_err(|error| Failure::internal(format!("no thread can be started ({error})")))?;
        loop {
            let (progress, _release) = match events.recv_timeout(TICK) {
                Ok(Event::Step(progress, release)) => (Some(progress), Some(release)),
                Err(RecvTimeoutError::Timeout) => (None, None),
                Ok(Event::Ended) | Err(RecvTimeoutError::Disconnected) => break,
            };
            if !is_cancelled.load(Relaxed) && watch(progress).is_break() {
                is_cancelled.store(true, Relaxed);
            }
        }
        worker.join().unwrap_or_else(|payload| Err(Failure::of_panic(&*payload)))
    })
}

fn monitor(sender: Sender<Event>, is_cancelled: Arc<AtomicBool>) -> Monitor {
    Monitor::new(move |progress| {
        let hundredths = |done: usize| done * 100 / progress.total.max(1);
        if progress.done == 1 || hundredths(progress.done) > hundredths(progress.done.saturating_sub(1)) {
            let (release, released) = mpsc::channel();
            sender.send(Event::Step(progress, release)).ok();
            released.recv().ok();
        }
        if is_cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_comes_back_as_a_failure() {
        let failure = watched::<()>(|_| panic!("broken {}", 7), |_| ControlFlow::Continue(())).unwrap_err();
        assert_eq!((failure.kind, failure.cause.as_str()), ("internal", "broken 7"));
    }
}
